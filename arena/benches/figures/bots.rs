//! The points of `champion` beside `baseline.c` and `careful.c`, and `learned`, all on AVX2.

use serde_json::Value;
use tetris_sdk::Simd;

use crate::measure::{Reference, figure, median};
use crate::support::{Ran, TestDir, checkout};

/// The two sides take turns, so that drift in the machine's speed hits both.
const ROUNDS: u64 = 3;

pub fn run() {
    let dir = TestDir::new();
    let Reference { baseline, .. } = Reference::build(&dir);
    let baseline = format!("{baseline:?} --params danger=12");
    let name = "points of champion over baseline.c with danger=12";
    points(name, &baseline, "--games 1", "at least 15x");
    learned_speed();
}

/// Each scenario of `matches/challenge.yaml`. `ARENA_OLD_CHAMPION` names a build of an earlier
/// release's `plugins/rust-champion`, which then plays too.
pub fn challenge() {
    let old = std::env::var("ARENA_OLD_CHAMPION")
        .map(|path| format!("--path {path:?}"))
        .unwrap_or_default();
    let (manifest, careful) =
        (checkout("matches/challenge.yaml"), checkout("arena/benches/reference/careful.c"));
    let dir = TestDir::new();
    let mut command = dir.command(&format!("run {manifest:?} --path {careful:?} {old} --json"));
    let standings = Ran::of(command.env(Simd::VARIABLE, "avx2")).ok().json();
    for scenario in standings["scenarios"].as_array().unwrap() {
        let mean = |row: &Value| row["mean"].as_f64().unwrap();
        let rows = scenario["standings"].as_array().unwrap();
        let ours = rows.iter().find(|row| row["contestant"] == "champion").unwrap();
        let rivals = rows.iter().filter(|row| row["contestant"] != "champion" && mean(row) > 0.0);
        let against = rivals.map(|row| {
            format!("{:.1}x {} ({:.0})", mean(ours) / mean(row), row["contestant"], mean(row))
        });
        let measured = format!(
            "{:.0} points, {}; {}",
            mean(ours),
            ours["ends"],
            Vec::from_iter(against).join(", ")
        );
        figure(
            scenario["name"].as_str().unwrap(),
            measured,
            "at least 2x, except in the standard game",
        );
    }
}

fn learned_speed() {
    let microseconds = (0..ROUNDS).map(|round| {
        let scenario = "--rules research --height 10 --games 2 --max-pieces 200000";
        let games = play("learned", scenario, round);
        1e3 * total(&games, "think_ms") / total(&games, "pieces")
    });
    let measured = format!("{:.2} µs", median(microseconds));
    figure("thinking time of learned per piece, 10x10", measured, "under 5 µs");
}

/// Whole games, which take about half an hour of processor time.
pub fn survival() {
    let champion = games("champion --games 100 --seed 1001");
    let lost = champion.iter().filter(|game| game["end"] != "out_of_time").count();
    figure("games that champion loses, of 100", lost, "0");

    let learned = games("learned --rules research --height 10 --games 300 --seed 1001");
    let (count, mean) = (learned.len() as f64, total(&learned, "rows") / learned.len() as f64);
    let squares = learned.iter().map(|game| (game["rows"].as_f64().unwrap() - mean).powi(2));
    let margin = 1.96 * (squares.sum::<f64>() / (count - 1.0) / count).sqrt();
    let measured = format!("{mean:.0} ± {margin:.0} (95%)");
    figure("mean rows of learned, 10x10, 300 games", measured, "at least 200,000");
}

/// The games of `arena run`, on seeds that belong to this round.
fn play(contestant: &str, scenario: &str, round: u64) -> Vec<Value> {
    let arguments = format!("{contestant} {scenario} --seed {} --jobs 1", 1 + 1000 * round);
    games(&arguments)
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

/// Reports the points of both sides, from the rounds' pairs.
fn report(name: &str, target: &str, rounds: &[[f64; 2]]) {
    let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])) / 1e6);
    let ratio = median(rounds.iter().map(|[ours, theirs]| ours / theirs));
    figure(name, format!("{ratio:.1}x ({ours:.3} against {theirs:.3} million points)"), target);
}

fn points(name: &str, other: &str, scenario: &str, target: &str) {
    let mean = |side, round| {
        let games = play(side, scenario, round);
        total(&games, "points") / games.len() as f64
    };
    let rounds: Vec<_> =
        (0..ROUNDS).map(|round| [mean("champion", round), mean(other, round)]).collect();
    report(name, target, &rounds);
}
