//! The cache, local headers, folders and bad paths, all tried with C.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::utf16;
use crate::support::{Ran, TestDir};

/// It turns each piece as often as `TURNS` says, and plays it at the left wall.
const BOT: &str = r#"#include "TETRIS.h"
#include "parts/Choice.h"
void InitTetris(short w, short h, short n, const Piece p[], long t) {}
Placement PlaceTetris(const Board b, short p, short n, long s, long t) { return (Placement){TURNS, 0}; }
void TermTetris(void) {}
const char *where = __FILE__ __TIME__;
"#;

pub const ONE_GAME: &str = "--rules research --pieces '####' --games 1";

fn write_bot(dir: &TestDir, folder: &str, turns: u8) {
    dir.write(&format!("{folder}/src/bot.c"), BOT);
    dir.write(&format!("{folder}/src/parts/choice.h"), utf16("#include \"../../turns.h\"\n"));
    dir.write(&format!("{folder}/turns.h"), format!("#define TURNS {turns}\n"));
}

/// Plays a bot, with the dir's folder `cache` for a cache. Gives its pieces and its version.
pub fn play(dir: &TestDir, bot: &str, cache: &str) -> (u64, String) {
    let mut arena = dir.command(&format!("run {bot} {ONE_GAME} --fresh"));
    Ran::of(arena.env("ARENA_CACHE", dir.path(cache))).ok();
    let listed = dir.arena("games -n 1 --json").ok().json();
    let game = &listed[0];
    (game["pieces"].as_u64().unwrap(), game["version"].as_str().unwrap().into())
}

/// A `cc` that runs this line first.
fn write_compiler(dir: &TestDir, line: &str) {
    let path = dir.write("compiler", format!("#!/bin/sh\n{line}\nexec cc \"$@\"\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn with_compiler(dir: &TestDir, arguments: &str) -> std::process::Command {
    let mut arena = dir.command(&format!("run a/src {ONE_GAME} --confine-build=false {arguments}"));
    arena.env("ARENA_CACHE", dir.path("cache")).env("CC", dir.path("compiler"));
    arena.env("LOG", dir.path("log"));
    arena
}

#[test]
fn a_local_header_counts_and_a_place_does_not() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 0);
    write_bot(&dir, "far/away", 0);
    let flat = play(&dir, "a/src/bot.c --build-files a", "cache");
    assert_eq!(flat.0, 20);
    assert_eq!(play(&dir, "far/away/src/bot.c --build-files far/away", "another cache"), flat);

    write_bot(&dir, "a", 1);
    let upright = play(&dir, "a/src/bot.c --build-files a", "cache");
    assert_eq!(upright.0, 5);
    assert_ne!(upright.1, flat.1);
}

#[test]
fn arenas_that_build_at_once_compile_once_with_the_flags_of_the_manual() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 0);
    write_compiler(&dir, r#"echo "$@" >> "$LOG"; sleep 0.3"#);
    let start = |n| {
        let mut arena = with_compiler(&dir, &format!("--db {n}.db"));
        arena.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for arena in [1, 2, 3].map(start) {
        Ran::from(arena.wait_with_output().unwrap()).ok();
    }
    let log = dir.read("log");
    assert_eq!(log.lines().count(), 1, "{log}");

    let manual = std::fs::read_to_string(crate::support::checkout("docs/languages.md")).unwrap();
    let (flags, _) = log.split_once(" -I ").unwrap();
    for flag in flags.split(' ') {
        assert!(manual.contains(&flag.replace("-mcpu", "-march")), "{flag} is not in the manual");
    }
}

#[test]
fn a_build_for_a_cluster_assumes_nothing_of_this_processor() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 0);
    write_compiler(&dir, r#"echo "$@" > "$LOG""#);
    for (flags, is_native) in [("", true), ("--shard 1/1", false)] {
        Ran::of(&mut with_compiler(&dir, flags)).ok();
        assert_eq!(dir.read("log").contains("=native"), is_native);
    }
}

#[test]
fn a_build_that_was_killed_leaves_nothing_in_the_way() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 0);
    let once =
        r#"[ -e "$LOG" ] || { touch "$LOG"; echo half > contestant.so; kill -9 $PPID; exit; }"#;
    write_compiler(&dir, once);
    assert_eq!(Ran::of(&mut with_compiler(&dir, "")).status, None);
    assert_eq!(Ran::of(&mut with_compiler(&dir, "--json")).ok().json()["games"][0]["pieces"], 20);
}

#[test]
fn a_compiler_that_passes_its_time_costs_only_its_own_contestant() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 0);
    dir.write("b.rs", "");
    // It notes the limit that it was given, and runs into a shorter one.
    let spin = r#"case "$*" in *contestant*) ;; *sdk.rlib*) touch sdk.rlib; exit;; *) exit;; esac
        ulimit -t >> "$LOG"; ulimit -S -t 0; while :; do :; done"#;
    write_compiler(&dir, spin);
    let mut arena = with_compiler(&dir, "b.rs lowest --max-pieces 9 --keep-going --json");
    let ran = Ran::of(arena.env("RUSTC", dir.path("compiler"))).ok();
    assert_eq!(ran.stderr.matches("stopped after 5 minutes").count(), 2, "{}", ran.stderr);
    assert_eq!(ran.json()["standings"][0]["contestant"], "lowest");
    assert!(dir.read("log").lines().all(|seconds| seconds == "300"));
}

#[test]
fn a_file_name_is_never_an_option() {
    let dir = TestDir::new();
    let source = BOT.replace("#include \"parts/Choice.h\"", "#define TURNS 0");
    for name in ["-oout.c", "@options.c", "a b;$(c)'.C"] {
        dir.write(name, &source);
        dir.write("match.yaml", format!("contestants: [{{name: a, path: {name:?}}}]"));
        assert_eq!(dir.games(&format!("match.yaml {ONE_GAME}"))[0]["pieces"], 20);
    }
}

#[test]
fn an_entrys_own_function_wins_over_the_systems() {
    let dir = TestDir::new();
    let own = "__attribute__((noinline)) long random(void) { return 1; }\n#define TURNS random()";
    dir.write("bot.c", BOT.replace("#include \"parts/Choice.h\"", own));
    assert_eq!(dir.games(&format!("bot.c {ONE_GAME}"))[0]["pieces"], 5);
}

#[test]
fn a_folder_plays_its_bot_and_not_a_stale_library_or_a_helper() {
    let dir = TestDir::new();
    write_bot(&dir, "a", 1);
    dir.write("a/src/bot.so", "stale");
    dir.write("a/src/plot.py", "");
    assert_eq!(dir.games(&format!("a/src --build-files a {ONE_GAME}"))[0]["pieces"], 5);
}

#[test]
fn what_cannot_be_built_is_refused_with_the_cause() {
    let dir = TestDir::new();
    dir.write("typo.c", "\nint a = oops;");
    dir.write("unlinked.c", "void nowhere(void);\nvoid TermTetris(void) { nowhere(); }");
    dir.write("headless.c", "#include \"gone.h\"");
    dir.write("flood.c", "int a = ;\n".repeat(500));
    dir.write("notes.txt", "text");
    dir.write("empty/notes.txt", "");
    dir.write("two/a.c", "");
    dir.write("two/b.rhai", "");
    let cases: [(&str, &[&str]); 9] = [
        ("typo.c", &["typo.c does not compile", "typo.c:2:", "oops"]),
        ("unlinked.c", &["nowhere"]),
        ("headless.c", &["gone.h"]),
        ("flood.c", &["flood.c:1:", "more lines"]),
        ("tpyo.c", &["tpyo.c"]),
        ("notes.txt", &["notes.txt is not a library", ".rhai", "`command: "]),
        ("empty", &["holds no contestant"]),
        ("two", &["holds no contestant", "Found a.c, b.rhai"]),
        ("/dev/null", &["/dev/null"]),
    ];
    for (path, words) in cases {
        dir.write("match.yaml", format!("contestants: [{{path: {path}}}]"));
        dir.arena("run match.yaml").refused(words);
    }
}
