//! How fast each form of script plays on AVX2, beside a builtin and beside the interpreter.

use serde_json::Value;

use crate::measure::{figure, median, timed};
use crate::support::{Ran, TestDir, checkout};

const ROUNDS: usize = 9;
const FIXTURES: &str = "tests/fixtures/scripts";
const CASES: &str = "tests/fixtures/scripts/cases";
const DRAFTS: &str = "tests/fixtures/scripts/drafts";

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
        (CASES, "state", "dellacherie", research, "at most 3x"),
        (CASES, "rare-print", "dellacherie", research, "at most 3x"),
        (CASES, "ticks", "dellacherie", "--rules challenge --time 40ms", "at most 3x"),
        ("scripts", "place", "dellacherie", research, "none"),
        ("scripts", "tick", "dellacherie", "--rules challenge --time 40ms", "none"),
        ("scripts", "lookahead", "lookahead", "--rules homework --time 40ms", "none"),
    ] {
        let path = format!("{folder}/{name}.rhai");
        side_by_side(dir, copied(dir, &path), builtin, flags, target);
    }
}

fn side_by_side(dir: &TestDir, first: &str, second: &str, flags: &str, target: &str) {
    let games = games(dir, &format!("{first} {second} --games {ROUNDS} {flags}"));
    let times: Vec<_> = games.iter().map(nanoseconds_per_piece).collect();
    let ratio = median(times.chunks(2).map(|pair| pair[0] / pair[1]));
    let own = median(times.iter().step_by(2).copied());
    let measured = format!("{own:.0} ns per piece, {ratio:.2}x the time of {second}");
    figure(&format!("{first}, {flags}"), measured, target);
}

fn against_plugins(dir: &TestDir) {
    let flags = "--rules challenge --time 40ms";
    for (name, player) in [("beam", "Beam"), ("library", "Library"), ("sorts", "Sorts")] {
        let plugin = format!("{name}_twin.rs");
        dir.write(
            &plugin,
            format!("{}export!(place: {player});", include_str!("../reference/twins.rs")),
        );
        side_by_side(
            dir,
            copied(dir, &format!("{CASES}/{name}.rhai")),
            &plugin,
            flags,
            "at most 3x",
        );
    }
    let example = checkout("plugins/rust-quality").display().to_string();
    side_by_side(dir, &example, "dellacherie", "--rules research --time 40ms", "at most 2x");
}

/// The widths are those after which the compiler or the evaluator changes its method.
fn one_column_wider(dir: &TestDir) {
    const WIDTHS: [usize; 9] = [10, 12, 16, 20, 23, 32, 64, 128, 255];
    for name in ["state", "beam", "ticks", "rare-print", "library", "pairs", "sorts"] {
        let script = copied(dir, &format!("{CASES}/{name}.rhai")).to_owned();
        let step = |width: usize| {
            let scenario =
                |width| format!("{{width: {width}, height: {}, time: 40ms}}", 20 + width / 2);
            let both = format!(
                "contestants: [{{path: {script}}}]\nscenarios: [{}, {}]",
                scenario(width),
                scenario(width + 1)
            );
            dir.write("widths.yaml", both);
            let times: Vec<_> =
                games(dir, "widths.yaml --games 3").iter().map(nanoseconds_per_piece).collect();
            (median(times.chunks(2).map(|pair| pair[1] / pair[0])), width)
        };
        let (ratio, width) =
            WIDTHS.map(step).into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        figure(
            &format!("{script}, one column wider"),
            format!("at worst {ratio:.2}x, after {width}"),
            "at most 2x",
        );
    }
}

fn against_the_interpreter(dir: &TestDir) {
    let drafts =
        "expectimax grid learner logger memo modes planner regions rules slider student".split(' ');
    let drafts = drafts.map(|name| {
        (DRAFTS, name, if name == "student" { "homework" } else { "challenge" }, "at least 20x")
    });
    let others = [
        ("scripts", "quality", "research", "none"),
        ("scripts", "place", "research", "at least 50x"),
        (FIXTURES, "two-pieces", "challenge", "at least 50x"),
        (FIXTURES, "two-pieces", "homework", "at least 50x"),
    ];
    for (folder, name, rules, target) in others.into_iter().chain(drafts) {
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
    for name in
        ["quality", "nonlinear", "own-feature", "every-cell", "two-pieces", "beam", "expectimax"]
    {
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
    against_plugins(&dir);
    against_the_interpreter(&dir);
    compiling(&dir);
}

pub fn widths() {
    one_column_wider(&TestDir::new());
}
