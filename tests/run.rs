//! `arena run`: the plan, resuming, versions and what is printed where.

use serde_json::json;

use crate::store::tools::{SHORT, column, finish, games_of, outcomes, wait_until};
use crate::support::{TestDir, assert_has, exact};

const CUP: &str = "games: 3
seed: 7
contestants: [{builtin: random}, {builtin: dellacherie}]
scenarios:
  - {name: ticks, time: none, max_pieces: 40}
  - {name: rows, rules: research, width: 6, height: 8, max_pieces: 60}
";

fn cup() -> TestDir {
    let dir = TestDir::new();
    dir.write("cup.yaml", CUP);
    dir
}

#[test]
fn games_are_planned_seed_by_seed() {
    let games = cup().games("cup.yaml");
    let mut expected = Vec::new();
    for seed in 7..10 {
        for scenario in ["ticks", "rows"] {
            expected.extend(["random", "dellacherie"].map(|name| json!([seed, scenario, name])));
        }
    }
    let found =
        games.iter().map(|game| json!([game["seed"], game["scenario"], game["contestant"]]));
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn one_job_plays_in_the_plans_order() {
    let dir = cup();
    let games = dir.games("cup.yaml --jobs 1");
    assert_eq!(column(&dir.listed("games --sort oldest"), "id"), column(&games, "id"));
}

#[test]
fn standings_go_to_standard_output_and_progress_to_standard_error() {
    let dir = cup();
    let ran = dir.arena("run cup.yaml").ok();
    assert_has(&ran.stdout, &["dellacherie", "random", "First prize"]);
    assert_has(&ran.stderr, &["cup: 12 games to play"]);
    assert!(!ran.stdout.contains("to play") && !ran.stderr.contains(['\x1b', '\r']));
    assert_eq!(dir.names(""), ["arena.db", "cup.yaml"]);
}

#[test]
fn with_no_argument_it_plays_a_match_of_builtins() {
    let games = TestDir::new().games("--games 1 --max-pieces 5");
    assert!(column(&games, "contestant").contains(&json!("dellacherie")));
}

#[test]
fn runners_and_worker_threads_give_the_same_games() {
    let dir = cup();
    dir.copy("plugins/c/classic.c");
    dir.column_bot("column.so", 2);
    dir.write("low.rhai", "fn compute_move_quality(board, piece, at, next) { 1.0 }");
    for arguments in
        ["cup.yaml --path column.so --path low.rhai", "classic.c --time none --max-pieces 50"]
    {
        let apart = dir.games(&format!("{arguments} --db apart.db"));
        let within = dir.games(&format!("{arguments} --db within.db --in-process"));
        assert_eq!(outcomes(&apart), outcomes(&within));
    }
}

#[test]
fn a_second_run_plays_only_what_is_missing() {
    let dir = cup();
    let first = dir.games("cup.yaml");
    let again = dir.arena("run cup.yaml --json").ok();
    assert_has(&again.stderr, &["every game is stored"]);
    assert_eq!(games_of(&again), first);
    let longer = dir.arena("run cup.yaml --games 5 --json").ok();
    assert_has(&longer.stderr, &["8 games to play, and 12 stored"]);
    assert_eq!(games_of(&longer)[..12], first);
    assert_eq!(dir.stored("arena.db"), 20);
}

#[test]
fn fresh_plays_all_again_and_the_newest_game_counts() {
    let dir = cup();
    let first = dir.games("cup.yaml");
    // As if they came from a machine whose clock is a year ahead.
    dir.sql("arena.db", "UPDATE games SET played = played + 31536000000000");
    let fresh = dir.games("cup.yaml --fresh");
    assert_eq!(outcomes(&fresh), outcomes(&first));
    assert!(column(&fresh, "id").iter().all(|id| !column(&first, "id").contains(id)));
    assert_eq!(dir.stored("arena.db"), 24);
    assert_eq!(dir.games("cup.yaml"), fresh);
}

#[test]
fn settings_and_limits_are_part_of_a_key_but_names_are_not() {
    let dir = TestDir::new();
    let base = "linear --games 1 --time none --max-pieces 5";
    dir.games(base);
    let changes = [
        "--width 9",
        "--height 19",
        "--rules homework",
        "--order bag",
        "--pieces pentominoes",
        "--seed 2",
        "--memory 900MiB",
        "--startup 6s",
        "--grace 2s",
        "--params holes=-1",
    ];
    for (count, change) in (2..).zip(changes) {
        dir.games(&format!("{base} {change}"));
        assert_eq!(dir.stored("arena.db"), count, "{change}");
    }
    dir.write(
        "renamed.yaml",
        "games: 1\nranking: relative\ncontestants: [{name: a, builtin: linear, author: b}]\n\
         scenarios: [{name: c, time: none, max_pieces: 5}]",
    );
    assert_eq!(dir.games("renamed.yaml")[0]["contestant"], "a");
    assert_eq!(dir.stored("arena.db"), 1 + changes.len());
}

#[test]
fn entries_of_one_version_share_their_games() {
    let dir = TestDir::new();
    dir.write(
        "twins.yaml",
        "games: 2\ncontestants: [{name: a, builtin: random}, {name: b, builtin: random}]\n\
         scenarios: [{name: x, rules: homework}, {name: y, rules: homework}]",
    );
    let ids = column(&dir.games("twins.yaml"), "id");
    assert_eq!(ids, [vec![ids[0].clone(); 4], vec![ids[4].clone(); 4]].concat());
    assert_eq!(dir.stored("arena.db"), 2);
}

#[test]
fn a_game_that_the_clock_ended_counts_only_on_its_kind_of_machine() {
    let dir = TestDir::new();
    let arguments = format!("random {SHORT} --games 3");
    let first = dir.games(&arguments);
    dir.sql(
        "arena.db",
        "UPDATE games SET end = 'out_of_time' WHERE seed = 1;
         UPDATE games SET end = 'hung' WHERE seed = 2",
    );
    assert_eq!(column(&dir.games(&arguments), "id"), column(&first, "id"));
    dir.sql("arena.db", "UPDATE series SET machine = 'an abacus'");
    let second = dir.games(&arguments);
    let kept: Vec<_> = first.iter().zip(&second).map(|(a, b)| a["id"] == b["id"]).collect();
    assert_eq!(kept, [false, false, true]);
}

#[test]
fn a_full_record_is_missing_until_it_is_whole() {
    let dir = TestDir::new();
    let arguments = "random dellacherie --rules homework --max-pieces 500 --games 1";
    let ends = dir.games(arguments);
    let full = dir.games(&format!("{arguments} --record full"));
    assert_eq!(full[0]["id"], ends[0]["id"], "a short game's record is whole anyway");
    assert_ne!(full[1]["id"], ends[1]["id"]);
    assert_eq!(dir.games(arguments), full);
}

#[test]
fn a_random_seed_is_kept_until_a_fresh_run() {
    let dir = TestDir::new();
    let arguments = format!("random {SHORT} --seed random --games 2");
    let first = dir.games(&arguments);
    dir.games(&format!("random {SHORT} --seed 5 --games 1"));
    assert_eq!(dir.games(&arguments), first);
    assert_ne!(dir.games(&format!("{arguments} --db other.db"))[0]["seed"], first[0]["seed"]);
    let fresh = dir.games(&format!("{arguments} --fresh"));
    assert_ne!(fresh[0]["seed"], first[0]["seed"]);
    assert_eq!(dir.games(&arguments), fresh);
}

#[test]
fn a_rebuilt_library_is_a_new_version_and_its_opponent_is_not_played_again() {
    let dir = TestDir::new();
    let arguments = format!("mine.so lowest {SHORT} --games 2");
    dir.column_bot("mine.so", 0);
    let first = dir.games(&arguments);
    dir.column_bot("mine.so", 99);
    let second = dir.games(&arguments);
    assert!(first[0]["points"] != 0 && second[0]["points"] == 0);
    assert_eq!(second[1], first[1]);
    assert_eq!(dir.stored("arena.db"), 6);
}

#[test]
fn a_library_rebuilt_during_a_run_does_not_change_it() {
    let dir = TestDir::new();
    dir.column_bot("mine.so", 0);
    dir.column_bot("next.so", 99);
    let run = dir.start(&format!("run mine.so --params nap_ms=10 {SHORT} --games 15 -j 1 --json"));
    wait_until("a game is stored", || dir.stored("arena.db") > 0);
    dir.write("mine.so", dir.bytes("next.so"));
    assert!(dir.stored("arena.db") < 15);
    assert!(games_of(&finish(run).ok()).iter().all(|game| game["points"] != 0));
}

#[test]
fn a_stored_version_plays_from_the_result_file_alone() {
    let dir = TestDir::new();
    dir.column_bot("mine.so", 99);
    let old = dir.games(&format!("mine.so {SHORT} --games 1"));
    let hash = dir.listed("history mine")[0]["version"].as_str().unwrap()[..8].to_uppercase();
    dir.column_bot("mine.so", 0);
    // The first time, the new version is not stored yet; the second time it is the latest.
    for bots in ["mine.so mine@prev", "mine.so mine@prev", "lowest mine@prev"] {
        assert_eq!(dir.games(&format!("{bots} {SHORT} --games 1"))[1]["id"], old[0]["id"]);
    }
    let mut run = dir.command(&format!("run mine@{hash} {SHORT} --games 1 --fresh --json"));
    let ran = crate::support::Ran::of(run.env("ARENA_CACHE", dir.path("empty"))).ok();
    assert_eq!(exact(&games_of(&ran)[0]), exact(&old[0]));
    assert_eq!(dir.listed("history mine").len(), 2);
}

#[test]
fn a_library_path_with_no_folder_is_the_file_beside_the_manifest() {
    let dir = TestDir::new();
    dir.write("cup/cup.yaml", "games: 1\ncontestants: [{path: libm.so.6}, {path: bot.so}]");
    dir.column_bot("cup/libm.so.6", 0);
    dir.column_bot("cup/bot.so", 1);
    dir.column_bot("bot.so", 99);
    let games = dir.games(&format!("cup/cup.yaml {SHORT}"));
    assert!(games.iter().all(|game| game["points"] != 0));
}

#[test]
fn a_contestant_that_prints_leaves_the_json_valid() {
    let dir = TestDir::new();
    dir.column_bot("noisy.so", 0);
    for mode in ["", "--in-process"] {
        let games = dir.games(&format!("noisy.so --params say=hello {SHORT} --fresh {mode}"));
        assert_eq!(games.len(), 10);
    }
    assert_eq!(dir.listed("games --sort oldest")[0]["output"], "hello\n");
}

#[test]
fn a_crash_is_a_result_and_keeps_its_points() {
    let dir = TestDir::new();
    dir.column_bot("fragile.so", 0);
    let games = dir.games(&format!("fragile.so dellacherie --params crash_at=3 {SHORT} --games 1"));
    assert_eq!(column(&games, "end"), ["crashed", "piece_limit"]);
    assert_eq!(column(&games, "points"), [3, 30]);
}

#[test]
fn more_jobs_than_cores_get_a_warning_and_nobody_is_called_hung() {
    let jobs = 4 * std::thread::available_parallelism().unwrap().get();
    let ran = TestDir::new()
        .arena(&format!("run dellacherie --time 20ms --games {} --jobs {jobs} --json", 2 * jobs))
        .ok();
    assert_has(&ran.stderr, &["warning", "timed results will suffer"]);
    assert!(!column(&games_of(&ran), "end").contains(&json!("hung")));
}
