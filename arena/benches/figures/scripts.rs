//! How fast each form of script plays, beside the builtin of the same formula.

use crate::measure::{figure, median};
use crate::support::TestDir;

const ROUNDS: usize = 9;

/// For each contestant, its pieces a second of its own clock, in each round.
fn speeds(dir: &TestDir, contestants: [&str; 2], flags: &str) -> [Vec<f64>; 2] {
    let [script, builtin] = contestants;
    dir.copy(&format!("scripts/{script}"));
    let games = dir.games(&format!("{script} {builtin} --games {ROUNDS} --jobs 1 {flags}"));
    let speed = |game: &serde_json::Value| {
        assert!(game["detail"].is_null(), "{game}");
        game["pieces"].as_f64().unwrap() * 1000.0 / game["think_ms"].as_f64().unwrap()
    };
    [0, 1].map(|first| games.iter().skip(first).step_by(2).map(speed).collect())
}

pub fn run() {
    let dir = TestDir::new();
    for (script, builtin, flags, target) in [
        ("weights.rhai", "bcts", "--rules research --time 200ms", "at least 0.9x"),
        ("weights.rhai", "bcts", "--rules challenge --time 200ms", "at least 0.9x"),
        ("quality.rhai", "dellacherie", "--rules research --time 100ms", "none"),
        ("place.rhai", "dellacherie", "--rules research --time 100ms", "none"),
        ("tick.rhai", "dellacherie", "--rules challenge --time 100ms", "none"),
        ("lookahead.rhai", "lookahead", "--rules homework --time 100ms", "none"),
    ] {
        let [own, native] = speeds(&dir, [script, builtin], flags);
        let ratio = median(own.iter().zip(native).map(|(own, native)| own / native));
        figure(
            &format!("scripts/{script}, {flags}"),
            format!("{:.0} pieces a second, {ratio:.3}x {builtin}", median(own)),
            target,
        );
    }
}
