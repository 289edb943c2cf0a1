//! A failure of the machine ends the run with an error, and is never stored as a contestant's.

#![cfg(target_os = "linux")]

use std::fs;
use std::process::Stdio;

use crate::store::tools::wait_until;
use crate::support::{ARENA, Ran, TestDir, assert_has, checkout};

const COMMAND: &str = r#"read -r line; echo '{"protocol":1,"level":"place"}'; read -r line; echo '{}'
    read -r line; echo '{"turns":0,"column":0}'"#;
const KINDS: &str = "
games: 1
scenarios: [{rules: research, max_pieces: 1, time: 1h}]
contestants: [{builtin: lowest}, {path: bot.so}, {path: place.rhai}, {command: sh bot.sh, name: sh}]";

/// A contestant of each kind, and a cache of their own.
fn every_kind() -> TestDir {
    let dir = TestDir::new();
    dir.column_bot("bot.so", 0);
    dir.copy("scripts/place.rhai");
    dir.write("bot.sh", COMMAND);
    dir.write("m.yaml", KINDS);
    dir
}

/// Asserts that the run played every game properly, or else stopped without blaming anybody. Says
/// whether it played.
#[track_caller]
fn blames_nobody(dir: &TestDir, db: &str, ran: &Ran) -> bool {
    assert!(!ran.stderr.contains("panicked") && !ran.stderr.contains("refused"), "{db}: {ran:?}");
    let listed = dir.arena(&format!("games --db {db} --json"));
    let games = if listed.status == Some(0) {
        listed.json().as_array().unwrap().clone()
    } else {
        Vec::new()
    };
    assert!(games.iter().all(|game| game["end"] == "piece_limit"), "{db}: {games:?}");
    assert!(ran.status != Some(0) || games.len() == 4, "{db}: {ran:?}");
    ran.status == Some(0)
}

#[test]
fn a_failure_at_each_step_of_starting_a_game_is_an_error_about_the_machine() {
    let dir = every_kind();
    let source = checkout("tests/fixtures/misbehaving/failing_call.c");
    Ran::of(dir.program("cc").arg(source).args(["-o", "failing_call"])).ok();
    let steps = [
        ("the worker", libc::SYS_clone3, libc::EAGAIN),
        ("the shared memory", libc::SYS_memfd_create, libc::ENOMEM),
        ("the socket", libc::SYS_socketpair, libc::ENFILE),
        ("the pipe", libc::SYS_pipe2, libc::ENFILE),
        ("the process group", libc::SYS_setpgid, libc::EAGAIN),
        ("the fault handler", libc::SYS_sigaltstack, libc::ENOMEM),
        ("the parent's signal", libc::SYS_prctl, libc::ENOMEM),
        ("the readable files", libc::SYS_landlock_add_rule, libc::ENOMEM),
        ("the sandbox", libc::SYS_landlock_restrict_self, libc::ENOMEM),
        ("the capabilities", libc::SYS_capset, libc::ENOMEM),
        ("the wait", libc::SYS_waitid, libc::ENOMEM),
    ];
    for (step, call, error) in steps {
        let (mut run, db) = (dir.program("./failing_call"), format!("{call}.db"));
        run.args([call.to_string(), error.to_string()]);
        let ran = Ran::of(run.args([ARENA, "run", "m.yaml", "--keep-going", "--db", &db]));
        assert_eq!(ran.status, Some(1), "{step}: {ran:?}");
        blames_nobody(&dir, &db, &ran);
    }
}

/// Each further descriptor takes the run a step further, up to its games.
#[test]
fn too_few_file_descriptors_never_make_a_crash() {
    let dir = every_kind();
    let plays = |files: &u32| {
        let line = format!(
            "ulimit -n {files}; exec \"$0\" run m.yaml --keep-going --jobs 1 --db {files}.db"
        );
        blames_nobody(
            &dir,
            &format!("{files}.db"),
            &Ran::of(dir.program("sh").args(["-c", &line, ARENA])),
        )
    };
    let enough = (5..64).find(plays);
    assert!(enough.is_some_and(|files| files > 8), "{enough:?}");
}

#[test]
fn a_cache_that_is_deleted_or_emptied_during_a_run_stops_it_and_the_next_run_goes_on() {
    for (bot, empties) in [
        ("bot.so", false),
        ("bot.so", true),
        ("place.rhai", true),
        ("--command 'sh bot.sh'", false),
    ] {
        let dir = every_kind();
        let run = |games: u32| {
            let mut run = dir.command(&format!(
                "run {bot} --rules research --max-pieces 1 --jobs 1 --games {games}"
            ));
            run.env("ARENA_CACHE", dir.path("cache")).stdout(Stdio::piped()).stderr(Stdio::piped());
            run
        };
        let stored = || dir.arena("games --json --limit 1000000");
        let running = run(1_000_000).spawn().unwrap();
        wait_until("a game is stored", || stored().stdout.contains("piece_limit"));
        for file in walkdir::WalkDir::new(dir.path("cache")).into_iter().flatten() {
            if file.file_type().is_file() {
                fs::remove_file(file.path()).unwrap();
                if empties {
                    fs::write(file.path(), "").unwrap();
                }
            }
        }
        let ran = Ran::from(running.wait_with_output().unwrap()).exits(1);
        assert_has(&ran.stderr, &["fault of the machine"]);
        let count = stored().ok().json().as_array().unwrap().len() as u32;
        Ran::of(&mut run(count + 5)).ok();
        let games = stored().ok().json();
        assert!(
            games.as_array().unwrap().iter().all(|game| game["end"] == "piece_limit"),
            "{bot}: {games}"
        );
    }
}
