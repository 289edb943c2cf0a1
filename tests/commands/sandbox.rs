//! What the sandbox must let through, what it must not, and whom it blames.

use serde_json::json;

use super::{FLAT, UPRIGHT, pieces, run, shell_bot, write_program};
use crate::support::{ARENA, Ran, TestDir, assert_has, exact};

#[test]
fn the_c_library_answers_as_it_does_outside() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/commands/libc.c");
    Ran::of(dir.program("cc").args(["libc.c", "-o", "program"])).ok();
    Ran::of(dir.program("cc").args(["libc.c", "-shared", "-fPIC", "-o", "library.so"])).ok();
    let outside = Ran::of(&mut dir.program("./program")).stderr;
    assert_has(&outside, &["failures=0>", "truncates=1 rewrites=1"]);
    let report = outside.lines().next().unwrap();
    for contestant in ["library.so --params a=b", "--command ./program"] {
        dir.arena(&format!("run {contestant}")).refused(&[report, "truncates=0 rewrites=1"]);
    }
}

#[test]
fn qsort_orders_equal_elements_the_same_way_confined_or_not() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/commands/as-sent/qsort.c");
    let play = |flags: &str| -> Vec<_> {
        let games = dir.games(&format!("qsort.c --games 3 --time none --max-pieces 20 {flags}"));
        games.iter().map(exact).collect()
    };
    assert_eq!(play("--db confined.db"), play("--db free.db --in-process"));
}

#[test]
fn an_interpreter_in_a_personal_folder_reads_only_its_own_files() {
    for prefix in ["home/.local", "home"] {
        let dir = TestDir::new();
        dir.write("home/.profile", "");
        let [own, secrets @ ..] =
            ["share/lang3/turns", "share/keyrings/key", "lib/other/key", "bin/deploy"]
                .map(|name| dir.write(&format!("{prefix}/{name}"), "1").display().to_string());
        let turns = format!("$(cat {own} {} 2> /dev/null)", secrets.join(" "));
        let program = write_program(&dir, &format!("{prefix}/bin/lang"), shell_bot(&turns));
        assert_eq!(pieces(&dir, json!({"command": [program]})), UPRIGHT, "{prefix}");
    }
}

#[test]
fn a_commands_shared_memory_is_its_own() {
    let (dir, theirs) = (TestDir::new(), tempfile::NamedTempFile::new_in("/dev/shm").unwrap());
    std::fs::write(&theirs, "1").unwrap();
    let path = theirs.path().display();
    let turns = format!("$(cat {path} || echo 0; (echo 0 > {path}.new) 2> /dev/null)");
    dir.write("contest/bot.sh", shell_bot(&turns));
    assert_eq!(pieces(&dir, json!({"command": "sh bot.sh"})), FLAT);
    assert!(!std::fs::exists(format!("{path}.new")).unwrap());
    assert_eq!(std::fs::read(&theirs).unwrap(), b"1");
}

#[test]
fn the_cap_on_instructions_reaches_a_command() {
    let dir = TestDir::new();
    dir.write("bot.sh", "echo \"cap=$ARENA_SIMD\" >&2");
    let mut arena = dir.command("run --command 'sh bot.sh'");
    Ran::of(arena.env("ARENA_SIMD", "portable")).refused(&["cap=portable"]);
}

#[test]
fn a_command_cannot_pass_its_failure_off_as_the_machines() {
    let dir = TestDir::new();
    for status in [127, 250, 252] {
        dir.write("contest/bot.sh", format!("exit {status}"));
        run(&dir, json!({"command": "sh bot.sh"})).refused(&["exited with"]);
    }
    write_program(&dir, "contest/bot", "#!/no/such/interpreter\n");
    run(&dir, json!({"command": "./bot"})).refused(&["cannot run"]);
}

#[test]
fn a_lack_of_descriptors_is_never_the_commands_fault() {
    let dir = TestDir::new();
    // It needs more descriptors than any of these limits allows.
    let hungry = "for n in $(seq 10 30); do eval \"exec $n< /dev/null\" || exit 1; done";
    dir.write("bot.sh", shell_bot("0").replace("#!/bin/sh", hungry));
    let flags = "--command 'bash bot.sh' --rules research --games 1 --jobs 1";
    for limit in [12, 16, 20, 24, 28] {
        let line = format!("ulimit -n {limit} && exec \"$0\" run {flags}");
        let ran = Ran::of(dir.program("sh").args(["-c", &line, ARENA])).exits(1);
        assert!(limit < 24 || ran.stderr.contains("fault of the machine"), "{}", ran.stderr);
    }
    assert_eq!(dir.games(flags)[0]["end"], "topped_out");
}
