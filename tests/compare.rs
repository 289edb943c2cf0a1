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

#[test]
fn a_fixed_number_of_games_gives_students_interval() {
    let dir = TestDir::new();
    let settings = "--rules research --height 8 --max-pieces 300";
    let fixed =
        dir.arena(&format!("compare dellacherie lowest {settings} --games 40 --json")).ok().json();
    assert_eq!((&fixed["games"], &fixed["verdict"]), (&40.into(), &"better".into()));
    let games = dir.games(&format!("dellacherie lowest {settings} --games 40"));
    let lead = |pair: &[serde_json::Value]| {
        pair[0]["points"].as_f64().unwrap() - pair[1]["points"].as_f64().unwrap()
    };
    let leads: Vec<_> = games.chunks(2).map(lead).collect();
    let mean = leads.iter().sum::<f64>() / 40.0;
    let variance = leads.iter().map(|lead| (lead - mean).powi(2)).sum::<f64>() / 39.0;
    // 2.0227 is Student's t for 39 degrees of freedom.
    assert!(
        (fixed["ci95"].as_f64().unwrap() / (variance / 40.0).sqrt() - 2.0227).abs() < 1e-3,
        "{fixed}"
    );
    for (pair, verdict, fails) in [
        ("dellacherie lowest", "not-better", false),
        ("lowest dellacherie", "worse", true),
        ("lowest lowest", "worse", false),
        ("lowest lowest", "not-better", true),
    ] {
        let status = dir
            .command(&format!("compare {pair} {settings} --games 40 --fail-if {verdict}"))
            .output()
            .unwrap()
            .status;
        assert_eq!(status.code(), Some(fails.into()), "{pair} {verdict}");
    }
}

#[test]
fn scenarios_weigh_the_same_in_a_comparison_and_in_tuning() {
    let dir = TestDir::new();
    // Both reach the limit in the first scenario, where all the points are.
    dir.write("suite.yaml", "scenarios:\n- {name: rich, time: none, max_pieces: 4, height: 256, pieces: '#'}\n- {name: poor, rules: research, max_pieces: 200}");
    let json = dir
        .arena("compare dellacherie random --scenarios suite.yaml --games 12 --json")
        .ok()
        .json();
    assert_eq!(
        (&json["scenarios"][1]["scenario"], &json["unit"]),
        (&"poor".into(), &"relative_percent".into())
    );
    assert!((48.0..52.0).contains(&json["difference"].as_f64().unwrap()), "{json}");

    dir.write("bot.rhai", "const W = #{ holes: 1.0, height: -1 };
        fn compute_move_quality(b, p, at, n) { let a = b.after(p, at); W.holes * a.holes + W.height * a.landing_height }");
    let json = dir
        .arena("tune bot.rhai --scenarios suite.yaml --generations 6 --spread 1 --json")
        .ok()
        .json();
    assert!(json["params"]["W.holes"].as_str().unwrap().starts_with('-'), "{json}");
    let mean = |side: &str| json["scenarios"][1][side]["mean"].as_f64().unwrap();
    assert!(mean("tuned") > mean("start"), "{json}");
}

#[test]
fn history_tells_unnamed_scenarios_apart() {
    let dir = TestDir::new();
    for flags in ["", "--width 12", "--rules research --time 1s", "--memory 2GiB"] {
        dir.arena(&format!("run lowest --games 1 {flags}")).ok();
    }
    let rows = dir.arena("history lowest --format json").ok().json();
    let mut names: Vec<_> =
        rows.as_array().unwrap().iter().map(|row| row["scenario"].as_str().unwrap()).collect();
    names.sort_unstable();
    assert_eq!(names, ["12x20", "classic", "classic-2", "research"]);
    assert_eq!(
        dir.arena("history lowest --scenario 12x20 --format json")
            .ok()
            .json()
            .as_array()
            .unwrap()
            .len(),
        1
    );
}
