//! How fast each form of script plays on AVX2, beside a builtin and beside the interpreter.

use serde_json::Value;

use crate::measure::{figure, median, timed};
use crate::support::{Ran, TestDir};

const ROUNDS: usize = 9;
const FIXTURES: &str = "tests/fixtures/scripts";

fn games(dir: &TestDir, arguments: &str) -> Vec<Value> {
    let mut command = dir.command(&format!("run {arguments} --jobs 1 --fresh --json"));
    let output = Ran::of(command.env("ARENA_SIMD", "avx2")).ok().json();
    output["games"].as_array().unwrap().clone()
}

fn nanoseconds_per_piece(game: &Value) -> f64 {
    assert!(game["detail"].is_null(), "{game}");
    game["think_ms"].as_f64().unwrap() * 1e6 / game["pieces"].as_f64().unwrap()
}

/// Copies a script into the folder, and returns its name there.
fn copied<'a>(dir: &TestDir, path: &'a str) -> &'a str {
    dir.copy(path);
    path.rsplit('/').next().unwrap()
}

fn against_builtins(dir: &TestDir) {
    let research = "--rules research --time 40ms";
    for (folder, name, builtin, flags, target) in [
        ("scripts", "weights", "bcts", research, "at most 1.1x"),
        ("scripts", "weights", "bcts", "--rules challenge --time 40ms", "at most 1.1x"),
        ("scripts", "quality", "dellacherie", research, "at most 2x"),
        (FIXTURES, "nonlinear", "dellacherie", research, "at most 2.5x"),
        (FIXTURES, "branches", "dellacherie", research, "at most 2.5x"),
        (FIXTURES, "own-feature", "dellacherie", research, "at most 10x"),
        (FIXTURES, "every-cell", "dellacherie", research, "at most 30x"),
        ("scripts", "place", "dellacherie", research, "none"),
        ("scripts", "tick", "dellacherie", "--rules challenge --time 40ms", "none"),
        ("scripts", "lookahead", "lookahead", "--rules homework --time 40ms", "none"),
    ] {
        let path = format!("{folder}/{name}.rhai");
        let games =
            games(dir, &format!("{} {builtin} --games {ROUNDS} {flags}", copied(dir, &path)));
        let times: Vec<_> = games.iter().map(nanoseconds_per_piece).collect();
        let ratio = median(times.chunks(2).map(|pair| pair[0] / pair[1]));
        let own = median(times.iter().step_by(2).copied());
        let measured = format!("{own:.0} ns per piece, {ratio:.2}x the time of {builtin}");
        figure(&format!("{path}, {flags}"), measured, target);
    }
}

fn against_the_interpreter(dir: &TestDir) {
    for (folder, name, rules, target) in [
        ("scripts", "quality", "research", "none"),
        ("scripts", "place", "research", "at least 50x"),
        (FIXTURES, "two-pieces", "challenge", "at least 50x"),
        (FIXTURES, "two-pieces", "homework", "at least 50x"),
    ] {
        let path = format!("{folder}/{name}.rhai");
        let arguments = format!("{} --rules {rules} --games 5 --time 100ms", copied(dir, &path));
        let [compiled, interpreted] = ["", "--interpret"].map(|flag| {
            median(games(dir, &format!("{arguments} {flag}")).iter().map(nanoseconds_per_piece))
        });
        let ratio = interpreted / compiled;
        let measured =
            format!("{compiled:.0} ns per piece, {interpreted:.0} ns interpreted, {ratio:.0}x");
        figure(&format!("{path} under {rules}, compiled"), measured, target);
    }
}

/// Games of one piece take little time but for starting.
fn compiling(dir: &TestDir) {
    const GAMES: u32 = 40;
    for name in ["quality", "nonlinear", "own-feature", "every-cell", "two-pieces"] {
        let [compiled, interpreted] = ["", "--interpret"].map(|flag| {
            let arguments =
                format!("{name}.rhai --games {GAMES} --time none --max-pieces 1 {flag}");
            median((0..3).map(|_| timed(|| games(dir, &arguments)).0))
        });
        let added = (compiled - interpreted) * 1000.0 / f64::from(GAMES);
        figure(
            &format!("compiling {name}.rhai"),
            format!("adds {added:.1} ms to a game"),
            "at most 10 ms",
        );
    }
}

pub fn run() {
    let dir = TestDir::new();
    against_builtins(&dir);
    against_the_interpreter(&dir);
    compiling(&dir);
}
