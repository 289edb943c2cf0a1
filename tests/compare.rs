//! `arena compare`. Its stopping rule is simulated in `arena/src/tools/compare/simulation.rs`.

use serde_json::Value;

use crate::support::{TestDir, assert_has};
use crate::tune::{NARROW, with_hill};

const LOW: &str = "--rules research --height 6 --in-process";
const GOOD: &str = "fn weights() { #{ holes: -4, landing_height: -1, row_transitions: -1 } }";
const BAD: &str = "fn weights() { #{ holes: 1 } }";

fn compare(dir: &TestDir, arguments: &str) -> Value {
    dir.arena(&format!("compare {arguments} --json")).ok().json()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn versions(result: &Value) -> [Value; 2] {
    [0, 1].map(|side| result["contestants"][side]["version"].clone())
}

#[test]
fn a_clear_lead_is_found_early_and_printed_with_its_interval() {
    let dir = TestDir::new();
    let text = dir.arena(&format!("compare dellacherie random {LOW}")).ok().stdout;
    assert_has(&text, &["Difference: +", " ± ", "Verdict: dellacherie is better than random."]);
    assert_has(&text, &["This assumes that neither has a rare score"]);

    let result = compare(&dir, &format!("random dellacherie {LOW}"));
    assert_eq!(result["verdict"], "worse");
    assert!(number(&result["difference"]) + number(&result["ci95"]) < 0.0, "{result}");
    assert!(number(&result["games"]) < 60.0, "{result}");
}

#[test]
fn its_pairs_are_the_games_of_arena_run_whatever_the_jobs() {
    let result = compare(&TestDir::new(), &format!("dellacherie lowest {LOW} --seed 7 --jobs 1"));
    assert_eq!(
        result,
        compare(&TestDir::new(), &format!("dellacherie lowest {LOW} --seed 7 --jobs 4"))
    );

    let games = TestDir::new()
        .games(&format!("dellacherie lowest {LOW} --seed 7 --games {}", result["games"]));
    let lead: f64 =
        games.chunks(2).map(|pair| number(&pair[0]["points"]) - number(&pair[1]["points"])).sum();
    assert!((lead / number(&result["games"]) - number(&result["difference"])).abs() < 1e-9);
}

#[test]
fn a_difference_within_the_margin_is_the_same() {
    // 980 points against 1000, in every game.
    let (dir, rivals) = (with_hill(), "hill.c hill.c --params x=4,n=7,hill-2:x=3,hill-2:n=7");
    for (margin, points) in [("20%", 200.0), ("150", 150.0)] {
        let result = compare(&dir, &format!("{rivals} {NARROW} --margin {margin}"));
        assert_eq!(result["verdict"], "same");
        assert_eq!([&result["difference"], &result["margin"]], [-20.0, points]);
        assert!(20.0 + number(&result["ci95"]) <= points, "{result}");
    }
    let text = dir.arena(&format!("compare {rivals} {NARROW} --margin 20%")).ok().stdout;
    assert_has(&text, &["-20.0 ± ", "(-2.0% ± ", "hill and hill-2 are the same, to within 20%."]);
}

#[test]
fn at_max_games_it_is_undecided_and_a_second_run_goes_on_from_the_stored_games() {
    let dir = TestDir::new();
    let run = |flags: &str| dir.arena(&format!("compare dt10 dt20 {LOW} {flags}")).ok();
    let few = run("--max-games 3 --json").json();
    assert_eq!((&few["verdict"], &few["games"]), (&"undecided".into(), &3.into()));
    assert_eq!(few.get("ci95"), Some(&Value::Null));
    assert_has(&run("--max-games 12").stdout, &["12 pairs", "6 games stored before", "undecided"]);
    assert!(!run("--max-games 12 --fresh").stdout.contains("stored before"));
    dir.games(&format!("dt10 dt20 {LOW} --games 13"));
    assert_has(&run("--max-games 13").stdout, &["26 games stored before"]);
}

#[test]
fn timed_games_are_paired_only_if_they_were_played_together() {
    let (dir, timed) = (TestDir::new(), "--time 1h --max-pieces 5");
    let run = |games: u32| {
        dir.arena(&format!("compare dt10 dt20 {timed} --max-games {games}")).ok().stdout
    };
    for alone in ["dt10", "dt20"] {
        dir.games(&format!("{alone} {timed} --games 4"));
    }
    assert!(!run(2).contains("stored before"));
    assert_has(&run(3), &["(4 games stored before)"]);
    // The first pair is broken up, and the other two stay.
    dir.games(&format!("dt10 {timed} --games 1 --fresh"));
    assert_has(&run(4), &["(4 games stored before)"]);
    dir.games(&format!("dt10 dt20 {timed} --games 5 --fresh"));
    assert_has(&run(5), &["(10 games stored before)"]);
}

#[test]
fn it_leaves_the_last_match_on_the_leaderboard() {
    let dir = TestDir::new();
    dir.games(&format!("lowest {LOW} --name cup --games 1"));
    compare(&dir, &format!("dt10 dt20 {LOW} --max-games 1"));
    assert_eq!(dir.arena("leaderboard --json").ok().json()["match"], "cup");
}

#[test]
fn one_contestant_meets_its_previous_version_whether_or_not_the_edit_has_been_run() {
    let dir = TestDir::new();
    dir.write("mine.rhai", BAD);
    dir.arena(&format!("compare mine.rhai {LOW}")).refused(&["no earlier version", "kept now"]);

    dir.write("mine.rhai", GOOD);
    let edited = compare(&dir, &format!("mine.rhai {LOW}"));
    assert_eq!(edited["verdict"], "better");
    assert_eq!(edited["contestants"][1]["contestant"], "mine@prev");
    dir.games(&format!("mine.rhai {LOW} --games 1"));
    for rivals in ["mine.rhai", "mine", "mine.rhai mine@prev", "mine mine@prev"] {
        assert_eq!(compare(&dir, &format!("{rivals} {LOW}")), edited, "{rivals}");
    }

    dir.write("mine.rhai", BAD);
    let [bad, good] = versions(&compare(&dir, &format!("mine.rhai {LOW}")));
    assert_eq!([good, bad], versions(&edited));
}

#[test]
fn a_name_from_a_manifest_means_its_file_as_it_is_now_with_its_params() {
    let dir = TestDir::new();
    dir.write("bots/v.rhai", BAD);
    dir.write("cup.yaml", "contestants: [{name: mine, path: bots/v.rhai, params: {wells: -1}}]");
    let run = || dir.arena(&format!("run cup.yaml {LOW} --games 1 --json")).ok().json();
    let old = run()["standings"][0]["version"].clone();
    dir.write("bots/v.rhai", GOOD);
    let compared = versions(&compare(&dir, &format!("mine {LOW}")));
    assert_eq!(compared, [run()["standings"][0]["version"].clone(), old]);

    std::fs::remove_file(dir.path("bots/v.rhai")).unwrap();
    assert_eq!(versions(&compare(&dir, &format!("mine {LOW}"))), compared);
}

#[test]
fn crashes_count_and_are_reported() {
    let flags = "--params x=99,hill-2:x=3,hill-2:n=7";
    let ran = with_hill().arena(&format!("compare hill.c hill.c {NARROW} {flags}")).ok();
    assert_has(&ran.stdout, &["crashed", "hill is worse"]);
    assert_has(&ran.stderr, &["crashed", "SIGABRT"]);
}

#[test]
fn two_that_never_score_are_the_same() {
    let arguments = "lowest lowest --rules research --max-pieces 1 --in-process --margin 50%";
    let ran = TestDir::new().arena(&format!("compare {arguments}")).ok();
    assert_has(&ran.stdout, &["are the same"]);
    assert!(!ran.stdout.contains("NaN") && !ran.stdout.contains("inf"), "{}", ran.stdout);
}

#[test]
fn bad_input_is_refused_with_the_fix() {
    let dir = TestDir::new();
    dir.write("cup.yaml", "contestants: [{builtin: lowest}]");
    let cases: [(&str, &[&str]); 9] = [
        ("", &["BOT"]),
        ("lowest dellacheri", &["did you mean `dellacherie`"]),
        ("lowest random dt10", &["two contestants, not 3"]),
        ("cup.yaml", &["is a manifest"]),
        ("lowest@prev", &["second contestant"]),
        ("lowest random --margin -2", &["such as 2%"]),
        ("lowest random --max-games 0", &["--max-games"]),
        ("lowest random --ranking relative", &["mean points"]),
        ("linear random --params hoels=1", &["linear", "hoels"]),
    ];
    for (arguments, words) in cases {
        dir.arena(&format!("compare {arguments}")).refused(words);
    }
    assert!(!dir.path("arena.db").exists());
}
