//! `arena tune`, and the examples of `docs/improving.md`.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::{Ran, TestDir, assert_has, code_blocks};

/// Games of a few dozen pieces.
const LOW: &str = "--rules research --height 5";
/// Where the fixture's points follow from its params alone.
pub const NARROW: &str = "--rules homework --width 1 --pieces '#'";

pub fn with_hill() -> TestDir {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/tune/hill.c");
    dir
}

fn tune(dir: &TestDir, arguments: &str) -> Value {
    dir.arena(&format!("tune {arguments} --json")).ok().json()
}

fn param(found: &Value, key: &str) -> f64 {
    found["params"][key].as_str().unwrap().parse().unwrap()
}

fn keys(found: &Value) -> Vec<&str> {
    found["params"].as_object().unwrap().keys().map(String::as_str).collect()
}

fn mean(games: &[Value]) -> f64 {
    games.iter().map(|game| game["points"].as_f64().unwrap()).sum::<f64>() / games.len() as f64
}

/// The log's rows, without their seconds.
fn log(dir: &TestDir, name: &str) -> Vec<Vec<String>> {
    let row = |line: &str| {
        let mut cells: Vec<_> = line.split(',').map(String::from).collect();
        cells.remove(1);
        cells
    };
    dir.read(name).lines().map(row).collect()
}

fn wait_for_a_generation(dir: &TestDir, name: &str) {
    let began = Instant::now();
    while !dir.path(name).exists() || log(dir, name).len() < 2 {
        assert!(began.elapsed() < Duration::from_secs(120), "no generation was logged");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn from_zero_weights_it_learns_to_play_and_its_params_paste_into_flags_and_manifests() {
    let dir = TestDir::new();
    let ran = dir.arena(&format!("tune linear {LOW} --generations 40")).ok();
    assert_has(&ran.stderr, &["tuning 9 params of linear", "generation 1, 16 games"]);
    let [summary, yaml, flags] = ran.stdout.trim().split("\n\n").collect::<Vec<_>>()[..] else {
        panic!("{}", ran.stdout)
    };
    assert_has(summary, &["40 generations", "validation seeds", "start", "tuned"]);

    let tuned = dir.games(&format!("linear {LOW} --games 100 --in-process {flags}"));
    let published = dir.games(&format!("dellacherie {LOW} --games 100 --in-process"));
    assert!(mean(&tuned) > mean(&published), "{} {}", mean(&tuned), mean(&published));

    let entry = format!("builtin: linear\n{yaml}").replace('\n', "\n    ");
    dir.write("cup.yaml", format!("contestants:\n  - {entry}\n"));
    assert_eq!(dir.games(&format!("cup.yaml {LOW} --games 100")), tuned);
}

#[test]
fn it_finds_the_best_params_of_a_library_and_keeps_whole_numbers_whole() {
    let arguments = "--range x=-5..5 --range n=0..10 --params \"label=it's: #1\" --generations 16";
    let dir = with_hill();
    let found = tune(&dir, &format!("hill.c {NARROW} {arguments}"));
    assert!((param(&found, "x") - 3.0).abs() < 0.3, "{found}");
    assert_eq!([&found["params"]["n"], &found["params"]["label"]], ["7", "it's: #1"]);
    assert_eq!(found["validation"]["start"]["mean"], 1000.0 - 20.0 * 9.0 - 20.0 * 4.0);
    assert!(found["validation"]["tuned"]["mean"].as_f64().unwrap() >= 998.0, "{found}");

    let text = dir.arena(&format!("tune hill.c {NARROW} {arguments}")).ok().stdout;
    assert_has(&text, &["  label: \"it's: #1\"\n"]);
    let pasted = dir.games(&format!("hill.c {NARROW} --games 1 {}", text.lines().last().unwrap()));
    assert_eq!(found["validation"]["tuned"]["mean"], mean(&pasted));
}

#[test]
fn a_param_stays_in_its_range_though_the_best_lies_beyond() {
    let arguments = format!("hill.c {NARROW} --params n=7 --range x=-2..1.5 --generations 6");
    let found = tune(&with_hill(), &arguments);
    assert!((1.3..=1.5).contains(&param(&found, "x")), "{found}");
    assert_eq!(found["params"]["n"], "7");
}

#[test]
fn a_start_that_nothing_beats_is_given_back() {
    let arguments = "--params x=3,n=7 --spread 1 --generations 1";
    let ran = with_hill().arena(&format!("tune hill.c {NARROW} {arguments}")).ok();
    assert_has(&ran.stdout, &["Nothing better than the start", "--params x=3.0,n=7\n"]);
}

#[test]
fn a_candidate_that_crashes_is_reported_once_and_the_search_goes_on() {
    let arguments = "--params n=7,x=8 --range x=0..200 --generations 2";
    let ran = with_hill().arena(&format!("tune hill.c {NARROW} {arguments}")).ok();
    assert_eq!(ran.stderr.matches("a candidate crashed").count(), 1, "{}", ran.stderr);
    assert_has(&ran.stdout, &["2 generations"]);
}

#[test]
fn it_searches_the_weights_of_a_script_and_leaves_the_file_alone() {
    let (dir, script) = (TestDir::new(), "fn weights() { #{ holes: 0.1, max_height: 0.1 } }");
    dir.write("mine.rhai", script);
    let found = tune(&dir, &format!("mine.rhai {LOW} --generations 10 --spread 1"));
    assert_eq!(keys(&found), ["holes", "max_height"]);
    assert!(param(&found, "holes") < 0.0, "{found}");
    assert_eq!(dir.read("mine.rhai"), script);
}

#[test]
fn flags_choose_the_params() {
    let dir = TestDir::new();
    let held = tune(&dir, &format!("linear {LOW} --generations 1 --hold wells,diversity"));
    assert!(keys(&held).len() == 7 && !keys(&held).contains(&"wells"), "{held}");
    let named =
        tune(&dir, &format!("linear {LOW} --generations 3 --range holes,bumpiness --whole holes"));
    assert_eq!(keys(&named), ["holes", "bumpiness"]);
    assert!(!named["params"]["holes"].as_str().unwrap().contains('.'), "{named}");
}

#[test]
fn the_log_has_a_row_a_generation_whatever_the_jobs_and_the_seed_changes_it() {
    let dir = TestDir::new();
    for (name, flags) in [("a", "--jobs 1"), ("b", "--jobs 3"), ("c", "--jobs 1 --seed 2")] {
        tune(&dir, &format!("linear {LOW} --generations 5 --log {name}.csv {flags}"));
    }
    assert!(dir.read("a.csv").starts_with(
        "generation,seconds,games,candidates,training_mean,validation_mean,spread,params.landing_height,"
    ));
    let rows = log(&dir, "a.csv");
    assert_eq!(rows.iter().skip(1).map(|row| row[0].as_str()).collect::<String>(), "12345");
    assert_eq!(rows, log(&dir, "b.csv"));
    assert_ne!(rows, log(&dir, "c.csv"));
}

#[test]
fn after_a_kill_it_resumes_and_ends_as_an_unbroken_search_does() {
    let dir = TestDir::new();
    let mut endless = dir.command(&format!("tune linear {LOW} --generations 9999 --log a.csv"));
    let mut child = endless.stderr(Stdio::null()).spawn().unwrap();
    wait_for_a_generation(&dir, "a.csv");
    child.kill().unwrap();
    child.wait().unwrap();

    // The state may be ahead of the log.
    let state: Value = serde_json::from_str(&dir.read("a.csv.state")).unwrap();
    let done = state["generations"].as_array().unwrap().len();
    let command = format!("tune linear {LOW} --generations {} --json --log", done + 3);
    let resumed = dir.arena(&format!("{command} a.csv")).ok();
    assert_has(&resumed.stderr, &[&format!("resuming after generation {done};")]);
    let unbroken = dir.arena(&format!("{command} b.csv")).ok().json();
    assert_eq!(log(&dir, "a.csv"), log(&dir, "b.csv"));
    for key in ["params", "validation"] {
        assert_eq!(resumed.json()[key], unbroken[key]);
    }
}

#[test]
fn ctrl_c_prints_the_params_so_far() {
    let dir = TestDir::new();
    let mut endless = dir.command(&format!("tune linear {LOW} --time-limit 1h --log a.csv"));
    let child = endless.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    wait_for_a_generation(&dir, "a.csv");
    Ran::of(dir.program("sh").args(["-c", &format!("kill -INT {}", child.id())])).ok();
    let ran = Ran::from(child.wait_with_output().unwrap()).exits(1);
    assert_has(&ran.stdout, &["not been validated", "--params landing_height="]);
    assert_has(&ran.stderr, &["the same command resumes"]);
}

#[test]
fn the_time_limit_stops_even_games_that_never_end() {
    let ran =
        TestDir::new().arena("tune dt10 --rules research --pieces '#' --time-limit 300ms").ok();
    assert_has(&ran.stderr, &["time for only 0 generations", "--max-pieces"]);
}

#[test]
fn another_search_or_another_file_is_not_overwritten() {
    let dir = TestDir::new();
    let tune = |flags: &str| dir.arena(&format!("tune linear {LOW} --generations 1 {flags}"));
    dir.write("notes.csv", "mine");
    tune("--log notes.csv").refused(&["notes.csv exists", "--fresh"]);
    assert_eq!(dir.read("notes.csv"), "mine");

    tune("--log a.csv").ok();
    let before = dir.read("a.csv");
    tune("--log a.csv --width 9").refused(&["other settings", "--fresh"]);
    dir.write("a.csv.state", "{");
    tune("--log a.csv").refused(&["a.csv.state is damaged"]);
    assert_eq!(dir.read("a.csv"), before);
    tune("--log a.csv --fresh").ok();

    let name = |flags| tune(flags).ok().json()["log"].clone();
    assert_ne!(name("--json"), name("--json --width 9"));
}

#[test]
fn bad_input_is_refused_with_the_fix() {
    let dir = with_hill();
    let cases: [(&str, &[&str]); 12] = [
        ("lowest", &["no numeric param", "--range"]),
        ("linear --range holes=5..1", &["LOW must be less"]),
        ("linear --range holes=1-5", &["KEY=LOW..HIGH"]),
        ("linear --range holes,Holes", &["twice"]),
        ("linear --range hoels=0.1..0.9", &["hoels", "not a feature"]),
        ("linear --hold hoels", &["did you mean `holes`"]),
        ("linear --range holes=0.1..0.9 --whole holes", &["no whole number"]),
        ("linear --time-limit 60", &["with its unit"]),
        ("linear --log .", &["not a plain file"]),
        ("linear --log no/such/folder.csv", &["cannot write", "--log"]),
        ("hill.c --range x=-200..5", &["x=-200", "refused"]),
        ("hill.c --params label=a --range label", &["not a number"]),
    ];
    for (arguments, words) in cases {
        dir.arena(&format!("tune {arguments} --generations 1")).refused(words);
    }
}

#[test]
fn the_commands_of_the_manual_run() {
    let (dir, mut commands) = (TestDir::new(), 0);
    let edit = |holes| dir.write("mine.rhai", format!("fn weights() {{ #{{ holes: {holes} }} }}"));
    edit(-1);
    dir.games("mine.rhai --games 1 --max-pieces 10");
    edit(-2);
    let blocks = code_blocks("docs/improving.md", "sh").concat();
    for line in blocks.lines() {
        let mut words = shlex::split(line.strip_prefix("arena ").unwrap()).unwrap();
        let effort: &[_] = match words[0].as_str() {
            "tune" => &[("--generations", "1"), ("--max-pieces", "20")],
            "check" => &[],
            "compare" => &[("--max-games", "2"), ("--max-pieces", "20")],
            _ => &[("--games", "2"), ("--max-pieces", "20")],
        };
        for &(flag, value) in effort {
            match words.iter().position(|word| word == flag) {
                Some(at) => words[at + 1] = value.into(),
                None => words.extend([flag.into(), value.into()]),
            }
        }
        Ran::of(dir.command("").args(words)).ok();
        commands += 1;
    }
    assert!(commands >= 5);
}

#[test]
#[ignore = "needs python3"]
fn a_command_is_tuned_by_the_params_that_it_is_given() {
    let dir = TestDir::new();
    let source = r#"import json, sys
for line in sys.stdin:
    message, answer = json.loads(line), {}
    if message["type"] == "hello":
        last = float(message["params"]["last"])
        answer = {"protocol": 1, "level": "place"}
    elif message["type"] == "place":
        answer = {"turns": 0, "column": int(message["points"] > last)}
    print(json.dumps(answer), flush=True)"#;
    dir.write("bot.py", source);
    let flags = format!("--command 'python3 bot.py' {NARROW} --generations 2 --candidates 8");
    let found = tune(&dir, &format!("{flags} --params last=20 --validation-games 2"));
    assert!(param(&found, "last") > 20.0, "{found}");
    dir.arena(&format!("tune {flags} --params last=a")).refused(&["bot.py"]);
}

#[test]
fn a_scripts_params_are_found_and_start_from_their_defaults() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/scripts/nonlinear.rhai");
    // The first steps are too small to leave the start.
    let effort = "--generations 1 --candidates 2 --validation-games 2 --max-pieces 5 --spread 1e-4";
    let found = tune(&dir, &format!("nonlinear.rhai {effort} --params well=-7"));
    assert_eq!(keys(&found).len(), 3);
    for (key, start) in [("danger", -0.5), ("holes", -4.0), ("well", -7.0)] {
        assert!((param(&found, key) - start).abs() < 0.01, "{found}");
    }

    let source = r#"const STYLE = params.style ?? "flat";
        const DEPTH = params.depth ?? 2;
        const SCALE = params["scale"] ?? 3;
        fn place(game) { let sum = 0.0; for i in 0..DEPTH { sum += SCALE; } [0, 0] }"#;
    dir.write("loops.rhai", source);
    let found = tune(&dir, &format!("loops.rhai {effort}"));
    let has_fraction = |key: &str| found["params"][key].as_str().unwrap().contains('.');
    assert_eq!(
        (keys(&found).len(), has_fraction("depth"), has_fraction("scale")),
        (2, false, true)
    );
}

#[test]
fn a_search_that_the_first_release_began_is_converted_and_resumes() {
    let dir = TestDir::new();
    let log = "tune-tuned-b83cdf7f.csv";
    for name in ["tuned.rhai", log, &format!("{log}.state")] {
        dir.copy(&format!("tests/fixtures/release/{name}"));
    }
    let tune = "tune tuned.rhai --params holes=-3.0 --rules research --height 8 --max-pieces 10 --candidates 4 \
                --validation-games 2 --json --generations";
    for done in [2, 3] {
        let ran = dir.arena(&format!("{tune} {}", done + 1)).ok();
        assert_has(
            &ran.stderr,
            &["tuning 1 param ", &format!("resuming after generation {done};")],
        );
        assert_eq!(dir.read(ran.json()["log"].as_str().unwrap()).lines().count(), done + 2);
    }
    assert!(!dir.path(log).exists());
}
