//! Manifests and their flags, as `arena run` takes them. The reader's own tests try each spelling.

use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::Value;

use crate::support::{Ran, TestDir, assert_has, checkout, code_blocks, exact};

const PAGE: &str = "docs/manifest.md";
const BRIEFLY: &str = "--games 1 --time none --max-pieces 20";

fn column<'a>(games: &'a [Value], key: &str) -> Vec<&'a str> {
    games.iter().map(|game| game[key].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_nobody_failed(games: &[Value]) {
    assert!(!games.is_empty());
    for game in games {
        assert!(game["end"] == "piece_limit" || game["end"] == "topped_out", "{game}");
    }
}

#[test]
fn the_committed_schema_is_the_one_that_the_arena_prints() {
    let committed = fs::read_to_string(checkout("matches/manifest.schema.json")).unwrap();
    let printed = TestDir::new().arena("schema").ok().stdout;
    assert!(printed == committed, "run `cargo run -- schema > matches/manifest.schema.json`");
}

#[test]
fn the_example_matches_play() {
    for name in ["homework", "research"] {
        let manifest = checkout(&format!("matches/{name}.yaml"));
        assert_nobody_failed(&TestDir::new().games(&format!("'{}' {BRIEFLY}", manifest.display())));
    }
}

#[test]
fn the_first_match_builds_its_contestants_and_gives_both_prizes() {
    let (dir, manifest) = (TestDir::new(), checkout("matches/first.yaml"));
    let arguments = format!("'{}' {BRIEFLY}", manifest.display());
    assert_nobody_failed(&dir.games(&arguments));
    let table = dir.arena(&format!("run {arguments}")).ok().stdout.to_lowercase();
    assert_has(&table, &["first prize", "second prize"]);
}

#[test]
fn the_manifest_with_every_key_plays() {
    let manifest = checkout("tests/fixtures/release/every-key.yaml");
    let games = TestDir::new().games(&format!("'{}'", manifest.display()));
    assert_eq!(games.len(), 3 * 3 * 2);
    assert_nobody_failed(&games);
    assert!(games.iter().all(|game| game["seed"] == 7 || game["seed"] == 8));
}

#[test]
fn a_path_may_start_at_the_home_folder() {
    let dir = TestDir::new();
    dir.write("home/bots/mine.rhai", "fn weights() { #{landing_height: -1, holes: -4} }");
    dir.write("matches/cup.yaml", "contestants: [{path: ~/bots/mine.rhai}]");
    let mut arena = dir.command(&format!("run matches/cup.yaml {BRIEFLY} --json"));
    let games = &Ran::of(arena.env("HOME", dir.path("home"))).ok().json()["games"];
    assert_eq!((&games[0]["contestant"], &games[0]["pieces"]), (&"mine".into(), &20.into()));
}

#[test]
fn the_manuals_manifests_and_commands_play() {
    let (dir, manifests) = (TestDir::new(), code_blocks(PAGE, "yaml"));
    for manifest in &manifests {
        dir.write("cup.yaml", manifest);
        assert_nobody_failed(&dir.games(&format!("cup.yaml {BRIEFLY}")));
    }
    dir.write("cup.yaml", &manifests[0]);
    for line in code_blocks(PAGE, "sh")[0].lines() {
        assert_nobody_failed(&dir.games(line.strip_prefix("arena run ").unwrap()));
    }
}

#[test]
fn the_manuals_error_is_what_the_arena_says_and_nothing_is_stored() {
    let dir = TestDir::new();
    dir.write("cup.yaml", format!("gmes: 20\n{}", code_blocks(PAGE, "yaml")[0]));
    assert_eq!(dir.arena("run cup.yaml").exits(2).stderr, code_blocks(PAGE, "text")[0]);
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn the_manual_has_a_row_for_every_key() {
    let page = fs::read_to_string(checkout(PAGE)).unwrap();
    let schema = TestDir::new().arena("schema").ok().json();
    let top = &schema["properties"];
    for map in [&schema, &top["contestants"]["items"], &top["scenarios"]["items"], &top["limits"]] {
        for key in map["properties"].as_object().unwrap().keys().filter(|key| *key != "<<") {
            assert!(page.contains(&format!("\n| `{key}` |")), "`{key}` is not in {PAGE}");
        }
    }
}

#[test]
fn a_manifest_from_windows_a_pipe_or_flags_plays_the_same_games() {
    let text = "Games: \"2\"\ncontestants:\n  - builtin: Lowest\nscenarios:\n  - rules: Homework\n";
    let results = |games: &[Value]| Vec::from_iter(games.iter().map(exact));
    let expected = results(&TestDir::new().games("lowest --games 2 --rules homework"));

    let (dir, saved) = (TestDir::new(), format!("\u{feff}{}", text.replace('\n', "\r\n")));
    dir.write("Coupe d'été.YML", Vec::from_iter(saved.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(results(&dir.games("\"Coupe d'été.YML\"")), expected);

    let mut command = dir.command("run /dev/stdin --json --db piped.db");
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut arena = piped.spawn().unwrap();
    arena.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
    let printed = Ran::from(arena.wait_with_output().unwrap()).ok().json();
    assert_eq!(results(printed["games"].as_array().unwrap()), expected);
}

#[test]
fn a_missing_contestant_is_shown_at_its_line_and_the_rest_can_play() {
    let dir = TestDir::new();
    dir.write("cup.yaml", "contestants:\n- path: gone.c\n- builtin: lowest\n- builtin: delacherie");
    let places = ["cup.yaml:2:9", "cup.yaml:4:12", "did you mean `dellacherie`?"];
    dir.arena("run cup.yaml").refused(&places);
    let games = dir.games(&format!("cup.yaml --keep-going {BRIEFLY}"));
    assert_eq!(column(&games, "contestant"), ["lowest"]);
}

#[test]
fn a_path_wins_over_a_builtin_of_its_name() {
    let dir = TestDir::new();
    dir.write("lowest", "this is no contestant");
    dir.arena(&format!("run lowest {BRIEFLY}")).refused(&["lowest"]);
    assert_eq!(
        column(&dir.games(&format!("--builtin lowest {BRIEFLY}")), "contestant"),
        ["lowest"]
    );
}

#[test]
fn no_argument_plays_builtins_in_an_empty_folder() {
    let games = TestDir::new().games(BRIEFLY);
    assert_eq!(column(&games, "contestant"), ["dellacherie", "lookahead", "lowest", "random"]);
}
