//! The example plugins and those of the manual, built and played by the real binary.

use std::fs;

use serde_json::Value;
use tetris_sdk::Piece;

use crate::support::{Ran, TestDir, assert_has, checkout, code_blocks, exact};

const RUST_EXAMPLES: [&str; 3] = ["rust-tick", "rust-place", "rust-quality"];

fn example(path: &str) -> String {
    shlex::try_quote(checkout(&format!("plugins/{path}")).to_str().unwrap()).unwrap().into_owned()
}

#[track_caller]
fn assert_all_end(games: &[Value], end: &str) {
    assert!(!games.is_empty() && games.iter().all(|game| game["end"] == end), "{games:#?}");
}

#[test]
fn a_rust_example_is_at_most_30_lines_of_safe_code() {
    for name in RUST_EXAMPLES {
        let source = fs::read_to_string(checkout(&format!("plugins/{name}/src/lib.rs"))).unwrap();
        assert!(source.lines().count() <= 30 && !source.contains("unsafe"), "{name}");
    }
}

#[test]
fn every_example_lasts_under_the_rules_that_its_level_plays() {
    let (dir, flags) = (TestDir::new(), "--games 2 --time none --max-pieces 500");
    let [tick, place, quality] = RUST_EXAMPLES.map(example);
    let all = format!("{tick} {place} {quality} {} {flags}", example("c/classic.c"));
    let games = dir.games(&all);
    assert_all_end(&games, "piece_limit");
    let in_process = dir.games(&format!("{all} --in-process --fresh"));
    assert!(games.iter().map(exact).eq(in_process.iter().map(exact)));
    for rules in ["homework", "research"] {
        assert_all_end(
            &dir.games(&format!("{place} {quality} {flags} --rules {rules}")),
            "piece_limit",
        );
    }
    dir.arena(&format!("run {tick} --rules research")).refused(&["rust-tick", "research"]);
}

#[test]
fn the_c_example_clears_rows_on_any_board() {
    let (dir, classic) = (TestDir::new(), example("c/classic.c"));
    for (scenario, min_rows) in [
        ("--width 1 --height 1 --pieces '#'", 300),
        ("--width 4 --height 256", 200),
        ("--width 30 --height 60", 30),
        ("--width 14 --height 40 --pieces pentominoes", 70),
        ("--width 9 --height 30 --pieces '#.#,#../...,##'", 45),
    ] {
        let games =
            dir.games(&format!("{classic} {scenario} --games 1 --time none --max-pieces 300"));
        assert_all_end(&games, "piece_limit");
        assert!(games[0]["rows"].as_u64().unwrap() >= min_rows, "{scenario}: {}", games[0]);
    }
    let largest = "--width 256 --height 256 --games 1 --time none --max-pieces 5";
    assert_all_end(&dir.games(&format!("{classic} {largest}")), "piece_limit");
}

#[test]
fn the_manuals_plugins_beat_their_opponents() {
    let dir = TestDir::new();
    dir.write("flat.rs", &code_blocks("docs/plugins.md", "rust")[0]);
    dir.write("deepest.c", &code_blocks("docs/plugins.md", "c")[0]);
    let strict =
        ["-Wall", "-Wextra", "-Werror", "-fsigned-char", "-fsyntax-only", "deepest.c", "-I"];
    Ran::of(dir.program("cc").args(strict).arg(checkout("sdk/include"))).ok();
    let commands = code_blocks("docs/plugins.md", "sh");
    assert_eq!(commands.len(), 2);
    for command in commands {
        let games = dir
            .games(&format!("{} --time none", command.trim().strip_prefix("arena run ").unwrap()));
        let pieces = |first| {
            games
                .iter()
                .skip(first)
                .step_by(2)
                .filter_map(|game| game["pieces"].as_u64())
                .sum::<u64>()
        };
        assert!(pieces(0) > pieces(1), "{games:#?}");
    }
    dir.arena("run flat.rs --params wells=1").refused(&["the only param is `holes`"]);
}

#[test]
fn the_manual_lists_the_named_sets_in_order() {
    let page = fs::read_to_string(checkout("docs/rules.md")).unwrap();
    for (name, pieces) in
        [("tetrominoes", Piece::tetrominoes()), ("pentominoes", Piece::pentominoes())]
    {
        let drawings: Vec<_> = pieces.iter().map(|piece| format!("`{piece}`")).collect();
        assert_has(&page, &[&format!("| `{name}` | {} |", drawings.join(" "))]);
    }
}
