//! A damaged cache, or a machine that has run out of something, is never the entry's fault.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{ONE_GAME, TURNED, bot};
use crate::support::{Ran, TestDir, assert_has};

/// The arena, with a cache of its own and a `cc` that runs this line first.
fn with_compiler(dir: &TestDir, line: &str) -> Command {
    dir.write("a.c", bot("#define turns() 1"));
    let compiler = dir.write("compiler", format!("#!/bin/sh\n{line}\nexec cc \"$@\"\n"));
    std::fs::set_permissions(&compiler, PermissionsExt::from_mode(0o755)).unwrap();
    let mut arena =
        dir.command(&format!("run a.c {ONE_GAME} --fresh --json --confine-build=false"));
    arena.env("ARENA_CACHE", dir.path("cache")).env("CC", compiler).env("LOG", dir.path("log"));
    arena
}

#[track_caller]
fn assert_plays(arena: &mut Command) {
    assert_eq!(Ran::of(arena).ok().json()["games"][0]["pieces"], TURNED);
}

#[test]
fn a_damaged_build_is_made_again() {
    let dir = TestDir::new();
    let mut arena = with_compiler(&dir, r#"echo >> "$LOG""#);
    assert_plays(&mut arena);
    let damages: [fn(&mut Vec<u8>); 3] = [Vec::clear, |bytes| bytes.truncate(999), |_| {}];
    for damage in damages {
        for file in dir.path("cache/builds").read_dir().unwrap().map(|file| file.unwrap().path()) {
            let mut bytes = std::fs::read(&file).unwrap();
            damage(&mut bytes);
            std::fs::write(file, bytes).unwrap();
        }
        assert_plays(&mut arena);
    }
    assert_eq!(dir.read("log").lines().count(), 3);
}

#[test]
fn a_build_starts_again_if_the_cache_is_deleted_or_emptied_under_it() {
    for damage in
        [r#"rm -r "$ARENA_CACHE""#, r#"find "$ARENA_CACHE" -type f -exec cp /dev/null {} \;"#]
    {
        let once = format!(r#"[ -e "$LOG" ] || {{ touch "$LOG"; {damage}; }}"#);
        assert_plays(&mut with_compiler(&TestDir::new(), &once));
        let ran = Ran::of(&mut with_compiler(&TestDir::new(), damage)).exits(1);
        assert_has(&ran.stderr, &["fault of the machine"]);
    }
}

#[test]
fn a_build_without_descriptors_is_the_machines_fault() {
    let dir = TestDir::new();
    dir.write("a.c", bot("#define turns() 1"));
    let mut statuses = Vec::new();
    for limit in [5, 6, 7, 8, 10, 12, 16] {
        let script = format!(r#"ulimit -n {limit}; exec "$0" run a.c {ONE_GAME} --db {limit}.db"#);
        let mut shell = dir.program("sh");
        shell.args(["-c", &script, crate::support::ARENA]).env("ARENA_CACHE", dir.path("cache"));
        let ran = Ran::of(&mut shell);
        assert!(matches!(ran.status, Some(0 | 1)), "with {limit} descriptors: {ran:?}");
        statuses.push(ran.status);
    }
    assert!(statuses.contains(&Some(1)));
}

#[test]
fn an_entry_cannot_pass_its_error_off_as_the_machines() {
    let dir = TestDir::new();
    dir.write("a.c", "#error No space left on device. Too many open files");
    dir.arena("run a.c").refused(&["does not compile"]);
}
