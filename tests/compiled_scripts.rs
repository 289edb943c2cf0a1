//! Compiled scripts, played by the binary in its confined runners.

use crate::support::{Ran, TestDir, assert_has, exact};

#[test]
fn scripts_play_the_same_games_compiled_and_interpreted() {
    let (dir, mut names) = (TestDir::new(), String::new());
    for name in ["nonlinear", "branches", "own-feature", "every-cell", "infinity", "two-pieces"] {
        dir.copy(&format!("tests/fixtures/scripts/{name}.rhai"));
        names += &format!("{name}.rhai ");
    }
    // A timed run has a note for each script that is interpreted.
    let timed =
        |names: &str| dir.arena(&format!("run {names} --games 1 --max-pieces 1")).ok().stderr;
    dir.copy("scripts/tick.rhai");
    assert_has(&timed("tick.rhai"), &["is interpreted"]);
    assert!(!timed(&names).contains("is interpreted"), "{}", timed(&names));
    let [compiled, interpreted] = ["", "--interpret"]
        .map(|flag| dir.games(&format!("{names} --games 1 --time none --max-pieces 12 {flag}")));
    assert_eq!((compiled.len(), interpreted.len()), (6, 6));
    for (compiled, interpreted) in compiled.iter().zip(&interpreted) {
        assert_eq!(compiled["end"], "piece_limit", "{compiled}");
        assert_eq!(exact(compiled), exact(interpreted));
    }
}

#[test]
fn compiled_code_plays_alike_with_each_instruction_set() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/scripts/branches.rhai");
    let [usual, portable] = ["avx512", "portable"].map(|simd| {
        let mut run =
            dir.command("run branches.rhai --games 1 --time none --max-pieces 300 --fresh --json");
        Ran::of(run.env("ARENA_SIMD", simd)).ok().json()["games"][0].clone()
    });
    assert_eq!(usual["pieces"], 300);
    assert_eq!(exact(&usual), exact(&portable));
}

#[test]
fn every_rating_is_above_minus_infinity() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/scripts/infinity.rhai");
    // Always playing the first candidate tops out within 30 pieces.
    let games = dir.games("infinity.rhai --rules research --games 1 --time none --max-pieces 40");
    assert_eq!(games[0]["end"], "piece_limit");
}

#[test]
fn a_million_nested_closures_crash_at_their_line() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/scripts/closures.rhai");
    let game = dir.games("closures.rhai --games 1 --time none --max-pieces 1").remove(0);
    assert_eq!(game["end"], "crashed");
    assert_has(game["detail"].as_str().unwrap(), &["closures.rhai, line 1: ", "nested"]);
}
