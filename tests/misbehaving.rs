//! A contestant that crashes, hangs or floods ends only its own game, and keeps its points.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{TestDir, assert_has, checkout, exact};

/// With only O pieces, three drops in one column earn 20 + 18 + 16 points, and four 14 more.
const SCENARIO: &str = "--pieces '##/##' --max-pieces 4 --games 1";
const BEFORE_THE_FOURTH: u64 = 54;
const WHOLE_GAME: u64 = 68;

/// Each deed that is fatal wherever it is done, with its end and a word of its detail.
const FATAL: &[(&str, &str, &str)] = &[
    ("segfault", "crashed", "SIGSEGV"),
    ("abort", "crashed", "SIGABRT"),
    ("exit", "crashed", "exited with status 0"),
    ("kill", "crashed", "SIGKILL"),
    ("overflow", "crashed", "stack overflow"),
    ("hog", "crashed", "limits.memory is 64 MiB"),
    ("loop", "hung", "stopped"),
    ("block", "hung", "stopped"),
    ("sleep", "hung", "stopped"),
    ("flood", "hung", "stopped"),
];

fn fixture(name: &str) -> String {
    checkout("tests/fixtures/misbehaving").join(name).display().to_string()
}

/// A manifest with a rogue for each deed, named after it, and then `dellacherie`.
fn rogues(when: &str, deeds: &[&str], limits: &str) -> TestDir {
    let rogue = |what| {
        format!(
            "- {{name: {what}, path: {:?}, params: {{when: {when}, what: {what}}}}}\n",
            fixture("rogue.c")
        )
    };
    let dir = TestDir::new();
    let rogues: String = deeds.iter().map(rogue).collect();
    dir.write(
        "m.yaml",
        format!(
            "contestants:\n{rogues}- builtin: dellacherie\nlimits: {{memory: 64MiB, {limits}}}\n"
        ),
    );
    dir
}

fn fatal_deeds() -> Vec<&'static str> {
    FATAL.iter().map(|(deed, ..)| *deed).collect()
}

fn detail(game: &Value) -> &str {
    game["detail"].as_str().unwrap_or_default()
}

fn output(dir: &TestDir, game: &Value) -> String {
    let shown = dir.arena(&format!("games {} --json", game["id"].as_str().unwrap())).ok().json();
    shown[0]["output"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_untouched(bystander: &Value) {
    let alone = TestDir::new().games(&format!("dellacherie {SCENARIO} --time none"));
    assert_eq!(exact(bystander), exact(&alone[0]));
}

#[test]
fn a_fatal_deed_in_a_game_ends_that_game_and_keeps_its_points() {
    for (when, place, points) in
        [("init", "in InitTetris", 0), ("game", "in mid-game", BEFORE_THE_FOURTH)]
    {
        let dir = rogues(when, &fatal_deeds(), "grace: 100ms");
        let games = dir.games(&format!("m.yaml {SCENARIO} --time 600ms --jobs 4"));
        for (game, (deed, end, word)) in games.iter().zip(FATAL) {
            assert_eq!(
                (game["end"].as_str(), game["points"].as_u64()),
                (Some(*end), Some(points)),
                "{game}"
            );
            assert_has(detail(game), &[word, place]);
            assert!(*end != "hung" || game["think_ms"].as_f64().unwrap() >= 600.0, "{game}");
            assert_has(
                &output(&dir, game),
                &[if *deed == "flood" { "flood flood" } else { "about to" }],
            );
        }
        assert_untouched(&games[FATAL.len()]);
    }
}

#[test]
fn a_fatal_deed_in_term_tetris_leaves_the_result_standing() {
    let games = rogues("term", &fatal_deeds(), "startup: 700ms")
        .games(&format!("m.yaml {SCENARIO} --time none --jobs 4"));
    for (game, (_, _, word)) in games.iter().zip(FATAL) {
        assert_eq!(
            (game["end"].as_str(), game["points"].as_u64()),
            (Some("piece_limit"), Some(WHOLE_GAME)),
            "{game}"
        );
        assert_has(detail(game), &[word, "in TermTetris"]);
    }
    assert_untouched(&games[FATAL.len()]);
}

#[test]
fn a_fatal_deed_on_load_is_refused_at_its_line_before_any_game() {
    let dir = rogues("load", &fatal_deeds(), "startup: 700ms");
    let ran = dir.arena("run m.yaml --jobs 4").refused(&[
        "on load",
        "limits.startup",
        "about to segfault",
    ]);
    for (line, (_, _, word)) in (2..).zip(FATAL) {
        assert_has(&ran.stderr, &[word, &format!("m.yaml:{line}")]);
    }
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn a_crash_in_a_librarys_initialiser_is_refused() {
    let dir = TestDir::new();
    dir.write(
        "early.c",
        "__attribute__((constructor)) static void early(void) { __builtin_abort(); }",
    );
    dir.arena("run early.c").refused(&["early", "SIGABRT", "on load"]);
}

#[test]
fn a_rust_panic_gives_its_message_wherever_it_strikes() {
    let run =
        |when| format!("{:?} --params when={when} {SCENARIO} --time none", fixture("panics.rs"));
    let dir = TestDir::new();
    dir.arena(&format!("run {}", run("load"))).refused(&["no idea what to do at load"]);
    for mode in ["", "--in-process --fresh"] {
        for (when, end, points) in [
            ("init", "crashed", 0),
            ("game", "crashed", BEFORE_THE_FOURTH),
            ("term", "piece_limit", WHOLE_GAME),
        ] {
            let game = &dir.games(&format!("{} {mode}", run(when)))[0];
            assert_eq!(
                (game["end"].as_str(), game["points"].as_u64()),
                (Some(end), Some(points)),
                "{game}"
            );
            assert_has(detail(game), &[&format!("panicked: no idea what to do at {when}")]);
        }
    }
}

#[test]
fn a_late_answer_is_charged_and_not_applied() {
    let game = &rogues("game", &["late"], "grace: 30s")
        .games(&format!("m.yaml {SCENARIO} --time 500ms"))[0];
    assert_eq!(
        (game["end"].as_str(), game["points"].as_u64()),
        (Some("out_of_time"), Some(BEFORE_THE_FOURTH))
    );
    assert_eq!(game["ticks"], 6);
    assert!(game["think_ms"].as_f64().unwrap() >= 699.0, "{game}");
    assert_has(detail(game), &["after the budget was spent"]);
}

#[test]
fn init_tetris_is_charged_but_loading_and_term_tetris_are_not() {
    for (when, end) in [("load", "piece_limit"), ("init", "out_of_time"), ("term", "piece_limit")] {
        let game = &rogues(when, &["late"], "grace: 30s")
            .games(&format!("m.yaml {SCENARIO} --time 600ms"))[0];
        assert_eq!(game["end"], end, "{when}: {game}");
    }
}

#[test]
fn an_untimed_call_is_stopped_after_ten_seconds() {
    let game = &rogues("game", &["sleep"], "grace: 10ms")
        .games(&format!("m.yaml {SCENARIO} --time none"))[0];
    assert_eq!(
        (game["end"].as_str(), game["points"].as_u64()),
        (Some("hung"), Some(BEFORE_THE_FOURTH))
    );
    assert!(game["think_ms"].as_f64().unwrap() >= 10_000.0, "{game}");
}

#[test]
fn a_write_to_the_board_is_caught() {
    let game =
        &rogues("game", &["scribble"], "").games(&format!("m.yaml {SCENARIO} --time none"))[0];
    assert_eq!(
        (game["end"].as_str(), game["points"].as_u64()),
        (Some("crashed"), Some(BEFORE_THE_FOURTH))
    );
    assert_has(detail(game), &["wrote to the board"]);
}

#[test]
fn closed_streams_chatter_and_a_fork_do_not_change_the_game() {
    for when in ["load", "init", "game", "term"] {
        let dir = rogues(when, &["close", "fork", "chatter"], "");
        // Long enough for several batches of answers to go to the worker.
        let games =
            dir.games("m.yaml --pieces '##/##' --width 2 --max-pieces 70000 --games 1 --time none");
        for game in &games {
            assert_eq!(exact(game), exact(&games[3]), "{when}");
            assert_eq!((game["pieces"].as_u64(), detail(game)), (Some(70_000), ""), "{when}");
        }
        let tail = output(&dir, &games[2]);
        assert!(tail.ends_with("line 20000\n") && tail.len() <= 4096, "{tail}");
        assert_eq!(processes_in(&dir), Vec::<String>::new());
    }
}

#[test]
fn every_game_starts_with_clean_globals_and_the_json_stays_valid() {
    for mode in ["", "--in-process"] {
        let games = TestDir::new()
            .games(&format!("{:?} --games 5 --jobs 1 --time none {mode}", fixture("remembers.rs")));
        assert_eq!(games.len(), 5);
        assert!(
            games.iter().all(|game| game["end"] == "topped_out" && game.get("detail") == Some(&Value::Null)),
            "{games:?}"
        );
    }
}

#[test]
fn thinking_off_the_clock_is_flagged() {
    let dir = rogues("init", &["cheat"], "");
    let games =
        dir.games("m.yaml --pieces '##/##' --width 2 --max-pieces 1500000 --games 1 --time none");
    assert_has(detail(&games[0]), &["flagged"]);
    assert_eq!((&games[0]["flagged"], &games[1]["flagged"]), (&true.into(), &false.into()));
}

/// The names of the living processes that were started for this dir, by their temporary folder.
pub fn processes_in(dir: &TestDir) -> Vec<String> {
    let mark = format!("TMPDIR={}", dir.path("").display());
    let processes = std::fs::read_dir("/proc").unwrap().flatten().map(|entry| entry.path());
    let read = |path: std::path::PathBuf| {
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
    };
    let ours = processes.filter(|process| read(process.join("environ")).contains(&mark));
    ours.map(|process| read(process.join("cmdline")).replace('\0', " ")).collect()
}

#[track_caller]
fn wait_until(what: &str, is_so: impl Fn() -> bool) {
    let since = Instant::now();
    while !is_so() {
        assert!(since.elapsed() < Duration::from_secs(60), "still not so: {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn no_process_outlives_a_killed_arena() {
    let library = rogues("game", &["block"], "");
    let command = TestDir::new();
    command.write("m.yaml", "contestants: [{name: c, command: [sh, -c, 'sleep 777 & sleep 777']}]\nlimits: {startup: 1h}");
    for (dir, name, count) in [(library, "__runner", 2), (command, "sleep 777 ", 2)] {
        let mut arena = dir
            .command("run m.yaml --time 1h --games 1 --jobs 2")
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let started =
            || processes_in(&dir).iter().filter(|process| process.contains(name)).count() >= count;
        wait_until("the contestant runs", started);
        arena.kill().unwrap();
        arena.wait().unwrap();
        wait_until("every process has gone", || processes_in(&dir).is_empty());
    }
}

#[test]
fn a_commands_children_go_when_it_does() {
    let dir = TestDir::new();
    dir.arena("run --command \"sh -c 'sleep 777 & exit 3'\" --startup 1h")
        .refused(&["exited with status 3"]);
    assert_eq!(processes_in(&dir), Vec::<String>::new());
}
