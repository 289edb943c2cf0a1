//! The builtins' speed and points, beside `baseline.c` and `dellacherie`, all on AVX2.

use serde_json::Value;
use tetris_sdk::Simd;

use crate::measure::{Reference, figure, median, timed};
use crate::support::{Ran, TestDir};

/// The two sides take turns, so that drift in the machine's speed hits both.
const ROUNDS: u64 = 3;

pub fn run() {
    let dir = TestDir::new();
    let Reference { baseline, .. } = Reference::build(&dir);
    let baseline = |params: &str| format!("{baseline:?} --params {params}");
    speed("10x10", &baseline("weights=dt10"), "--height 10 --games 30", "at least 8x");
    speed("10x20", &baseline("weights=dt10"), "--games 1 --max-pieces 400000", "none");
    let name = "points of champion over baseline.c with danger=12";
    points(name, &baseline("danger=12"), "--games 1", "at least 10x");
    let name = "points of champion over dellacherie";
    points(
        &format!("{name}, pentominoes"),
        "dellacherie",
        "--pieces pentominoes --games 4",
        "above 1x",
    );
    points(
        &format!("{name}, 40x60"),
        "dellacherie",
        "--width 40 --height 60 --time 250ms --games 1",
        "above 1x",
    );
}

/// The wall time in seconds and the games of `arena run`, on seeds that belong to this round.
fn play(contestant: &str, scenario: &str, round: u64) -> (f64, Vec<Value>) {
    let arguments = format!("{contestant} {scenario} --seed {} --jobs 1", 1 + 1000 * round);
    timed(|| games(&arguments))
}

fn games(arguments: &str) -> Vec<Value> {
    let dir = TestDir::new();
    let mut command = dir.command(&format!("run {arguments} --json"));
    let output = Ran::of(command.env(Simd::VARIABLE, "avx2")).ok().json();
    output["games"].as_array().unwrap().clone()
}

fn total(games: &[Value], key: &str) -> f64 {
    games.iter().map(|game| game[key].as_f64().unwrap()).sum()
}

/// Reports a quantity of both sides, from the rounds' pairs.
fn report(name: &str, unit: &str, target: &str, rounds: &[[f64; 2]]) {
    let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])) / 1e6);
    let ratio = median(rounds.iter().map(|[ours, theirs]| ours / theirs));
    figure(name, format!("{ratio:.1}x ({ours:.3} against {theirs:.3} million {unit})"), target);
}

fn speed(size: &str, baseline: &str, scenario: &str, target: &str) {
    let scenario = format!("--rules research {scenario}");
    let rounds =
        (0..ROUNDS).map(|round| ["dt10", baseline].map(|side| play(side, &scenario, round)));
    let (by_think, by_wall): (Vec<_>, Vec<_>) = rounds
        .map(|sides| {
            let think = sides
                .each_ref()
                .map(|(_, games)| 1e3 * total(games, "pieces") / total(games, "think_ms"));
            (think, sides.map(|(seconds, games)| total(&games, "pieces") / seconds))
        })
        .unzip();
    let name = format!("speed of dt10 over baseline.c, {size}");
    report(&format!("{name}, by thinking time"), "pieces per second", target, &by_think);
    report(
        &format!("{name}, by the whole command's wall time"),
        "pieces per second",
        "none",
        &by_wall,
    );
}

fn points(name: &str, other: &str, scenario: &str, target: &str) {
    let mean = |side, round| {
        let games = play(side, scenario, round).1;
        total(&games, "points") / games.len() as f64
    };
    let rounds: Vec<_> =
        (0..ROUNDS).map(|round| [mean("champion", round), mean(other, round)]).collect();
    report(name, "points", target, &rounds);
}
