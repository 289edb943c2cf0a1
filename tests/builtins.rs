//! The builtins, as a user meets them. Their long games are tested in `plugins/bots`.

use serde_json::Value;
use tetris_bots::BUILTINS;
use tetris_sdk::Feature;

use crate::support::{TestDir, assert_has, checkout, code_blocks, exact};

const PAGE: &str = "docs/controllers.md";

fn results(dir: &TestDir, arguments: &str) -> Vec<Value> {
    dir.games(&format!("{arguments} --time none --games 2 --max-pieces 300"))
        .iter()
        .map(exact)
        .collect()
}

#[test]
fn every_builtin_plays_every_rule_set() {
    let names: Vec<_> = BUILTINS.iter().map(|builtin| builtin.name).collect();
    for rules in ["challenge", "homework", "research"] {
        let arguments =
            format!("{} --rules {rules} --time none --games 1 --max-pieces 40", names.join(" "));
        let games = TestDir::new().games(&arguments);
        assert_eq!(games.len(), names.len());
        for game in games {
            let is_aimless =
                ["random", "lowest", "linear"].iter().any(|name| game["contestant"] == *name);
            assert!(
                game["end"] == "piece_limit" || is_aimless && game["end"] == "topped_out",
                "{game}"
            );
        }
    }
}

#[test]
fn a_builtin_given_its_default_params_plays_as_without_them() {
    let dir = TestDir::new();
    for builtin in BUILTINS.iter().filter(|builtin| !(builtin.numeric_params)().is_empty()) {
        let params = (builtin.numeric_params)().into_iter();
        let flags: Vec<_> = params.map(|(key, value)| format!("--params {key}={value}")).collect();
        let with_params = format!("{} {}", builtin.name, flags.join(" "));
        assert_eq!(results(&dir, &with_params), results(&dir, builtin.name), "{}", builtin.name);
    }
}

#[test]
fn linear_with_dellacheries_weights_is_dellacherie() {
    let (dir, example) = (TestDir::new(), &code_blocks(PAGE, "yaml")[0]);
    dir.write("match.yaml", example);
    let played = results(&dir, "match.yaml");
    assert_eq!(played, results(&dir, "dellacherie"));
    assert_ne!(played, results(&dir, "dellacherie --params holes=4"));
}

#[test]
fn a_wrong_param_is_refused_with_what_would_be_right() {
    let dir = TestDir::new();
    dir.arena("run linear --params hole=-4").refused(&["hole", "rows_with_holes"]);
    dir.arena("run dt10 --params holes=inf").refused(&["holes", "a number"]);
    dir.arena("run champion --params top_hole=1").refused(&["top_hole", "top_holes"]);
    dir.arena("run champion --params table_height=high").refused(&["table_height", "a number"]);
}

#[test]
fn the_champion_plays_the_same_as_a_plugin() {
    let (dir, plugin) = (TestDir::new(), checkout("plugins/rust-champion"));
    assert_eq!(results(&dir, &format!("{plugin:?}")), results(&dir, "champion"));
}

#[test]
fn the_manual_names_every_builtin_and_feature() {
    let page = std::fs::read_to_string(checkout(PAGE)).unwrap();
    let builtins = BUILTINS.iter().map(|builtin| builtin.name);
    for name in builtins.chain(Feature::ALL.iter().map(|feature| feature.name())) {
        assert_has(&page, &[&format!("| `{name}` |")]);
    }
}

/// With fewer games and generations than the manual asks for.
#[test]
fn the_manuals_commands_run() {
    let dir = TestDir::new();
    let commands = code_blocks(PAGE, "sh").concat().replace("\\\n", " ");
    // The trainers have tests of their own.
    let commands: Vec<_> = commands.lines().filter(|line| !line.starts_with("cargo ")).collect();
    assert!(commands.len() >= 3);
    for command in commands {
        let mut words: Vec<&str> = command.split_whitespace().skip(1).collect();
        for at in 1..words.len() {
            let counts = ["--games", "--generations", "--validation-games", "--max-pieces"];
            if counts.contains(&words[at - 1]) {
                words[at] = "2";
            }
        }
        if words[0] == "run" && !words.contains(&"--rules") {
            words.extend(["--time", "10ms"]);
        }
        // The lists of params are brace expansions.
        let line = format!("\"$0\" {}", words.join(" "));
        crate::support::Ran::of(dir.program("bash").args(["-c", &line, crate::support::ARENA]))
            .ok();
    }
}
