//! Compiled scripts, played by the binary in its confined runners.

use crate::support::{Ran, TestDir, assert_has, exact};

#[test]
fn scripts_play_the_same_games_compiled_and_interpreted() {
    let (dir, mut names) = (TestDir::new(), String::new());
    for name in ["nonlinear", "branches", "own-feature", "every-cell", "infinity", "two-pieces"] {
        dir.copy(&format!("tests/fixtures/scripts/{name}.rhai"));
        names += &format!("{name}.rhai ");
    }
    let [compiled, interpreted] = ["", "--interpret"]
        .map(|flag| dir.games(&format!("{names} --games 1 --time none --max-pieces 12 {flag}")));
    assert_eq!((compiled.len(), interpreted.len()), (6, 6));
    for (compiled, interpreted) in compiled.iter().zip(&interpreted) {
        assert_eq!(compiled["end"], "piece_limit", "{compiled}");
        assert_eq!(exact(compiled), exact(interpreted));
    }
}

#[test]
fn the_standings_name_a_script_that_is_mostly_interpreted() {
    let dir = TestDir::new();
    let rating = "let a = b.after(p, at); -a.landing_height - 4 * a.holes - a.row_transitions";
    for (name, extra) in [("native", ""), ("strings", " + `${at}`.len")] {
        dir.write(
            &format!("{name}.rhai"),
            format!("fn compute_move_quality(b, p, at, n) {{ {rating}{extra} }}"),
        );
    }
    let run = dir.arena("run native.rhai strings.rhai --games 1 --time none --max-pieces 100").ok();
    let note = run.stdout.split("interpreted").nth(1).expect("there is a note");
    assert!(note.contains("strings (") && !note.contains("native"), "{note}");
    assert_has(&run.stdout, &["per piece"]);
    // The measure is stored with the games, and goes where they go.
    dir.arena("merge arena.db --db copy.db").ok();
    assert_has(&dir.arena("leaderboard --db copy.db").ok().stdout, &["strings ("]);
    dir.arena("verify --db copy.db").ok();
}

#[test]
fn a_param_overrules_a_number_in_a_constant_map() {
    let dir = TestDir::new();
    dir.write(
        "bot.rhai",
        "const W = #{ at: #{ column: 1 }, turns: 0 }; const TWICE = 2 * W.at.column;
        fn place(game) { throw `${TWICE} ${W.turns}`; }",
    );
    assert_has(
        dir.games("bot.rhai --games 1 --params W.at.column=-2.5")[0]["detail"].as_str().unwrap(),
        &["-5.0 0"],
    );
    assert_has(
        &dir.arena("run bot.rhai --params W.turns=many").stderr,
        &["W.turns", "give a number"],
    );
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
