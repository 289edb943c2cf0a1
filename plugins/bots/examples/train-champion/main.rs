//! Generates the tables of the builtin `champion`.
//!
//! `docs/champion.md` has the command.

mod curves;
#[path = "../common/options.rs"]
mod options;
#[expect(dead_code, reason = "only the builtin asks for the placement")]
#[path = "../../src/champion/tables/mod.rs"]
mod tables;
#[cfg(test)]
mod tests;
mod train;

use std::process::ExitCode;

use options::Options;

const TABLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/champion/tables.bin");

fn main() -> ExitCode {
    options::exit_code(Options::parse(std::env::args().skip(1)).and_then(generate))
}

fn generate(mut options: Options) -> Result<(), String> {
    let path = options.get("tables", TABLES.to_owned())?;
    let settings = train::Settings {
        seed: options.get("seed", 1)?,
        steps: options.get("steps", 40_000)?,
        spread: options.get("spread", 2.5)?,
        rate: options.get("rate", 0.06)?,
        caution: options.get("caution", 1.0)?,
    };
    options.finish()?;
    let costs = train::train(&settings, |steps, tally| {
        let each = |count: u64| count as f64 / tally.pieces as f64;
        let above = |height: usize| each(tally.heights[height + 1..].iter().sum());
        eprintln!(
            "{:3}%: {:.1} points and {:.2} ticks per piece; {:.1e} of stacks above 9 rows, {:.1e} above 11",
            100 * steps / settings.steps,
            each(tally.points),
            each(tally.ticks),
            above(9),
            above(11),
        );
    });
    std::fs::write(&path, costs.as_flattened().as_flattened())
        .map_err(|error| format!("cannot write {path}: {error}"))
}
