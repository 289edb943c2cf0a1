//! The evaluator's speed on AVX2: `dt10` against `baseline.c`, and the starters against the builtin.

use crate::measure::{Reference, figure, median};
use crate::support::{Ran, TestDir};

/// The sides take turns, so that drift in the machine's speed affects both.
const ROUNDS: u64 = 7;

pub fn run() {
    let dir = TestDir::new();
    let baseline = format!("{:?} --params weights=dt10", Reference::build(&dir).baseline);
    for (size, scenario, target) in [
        ("10x10", "--height 10 --games 30", "at least 8x"),
        ("10x20", "--games 2 --max-pieces 100000", "none"),
    ] {
        let name = format!("pieces per second of dt10 over baseline.c, {size}");
        compare(&name, [&baseline, "dt10"], scenario, target);
    }
    for (language, target) in [("rust", "at most 1.5x"), ("c", "none")] {
        dir.arena(&format!("new {language} --lang {language}")).ok();
        let name = format!("thinking time of the {language} starter over dellacherie, 10x20");
        let starter = format!("{:?}", dir.path(language));
        compare(&name, [&starter, "dellacherie"], "--games 2 --max-pieces 200000", target);
    }
    let sides = ["dellacherie --width 256 --height 256", "dellacherie"];
    let name = "thinking time of dellacherie on 256x256 over 10x20";
    compare(name, sides, "--games 1 --max-pieces 20000", "at most 21x");
}

/// Reports the first side's thinking time per piece over the second side's.
fn compare(name: &str, sides: [&str; 2], scenario: &str, target: &str) {
    let rounds: Vec<_> =
        (0..ROUNDS).map(|round| sides.map(|side| ns_per_piece(side, scenario, round))).collect();
    let [slow, fast] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
    let ratio = median(rounds.iter().map(|[slow, fast]| slow / fast));
    figure(name, format!("{ratio:.2}x ({slow:.0} and {fast:.0} ns per piece)"), target);
}

fn ns_per_piece(contestant: &str, scenario: &str, round: u64) -> f64 {
    let (dir, seed) = (TestDir::new(), 1 + 1000 * round);
    let flags = format!("--rules research {scenario} --seed {seed} --jobs 1 --json");
    let mut run = dir.command(&format!("run {contestant} {flags}"));
    let result = Ran::of(run.env("ARENA_SIMD", "avx2")).ok().json();
    let games = result["games"].as_array().unwrap();
    let total = |key| games.iter().map(|game| game[key].as_f64().unwrap()).sum::<f64>();
    1e6 * total("think_ms") / total("pieces")
}
