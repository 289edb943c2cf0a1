//! Trains the weights of the builtin `learned`, or measures a weights file.
//!
//! `docs/controllers.md` has the commands.

mod learner;
mod lifetime;
#[expect(dead_code, reason = "only the builtin asks for the placement")]
#[path = "../../src/learned/model/mod.rs"]
mod model;
#[path = "../common/options.rs"]
mod options;
#[cfg(test)]
mod tests;
mod train;

use std::num::NonZero;
use std::process::ExitCode;
use std::time::Instant;

use tetris_sdk::{Piece, Simd};

use model::network::{BIT, FILE_BYTES, Network};
use model::search::{Effort, Search};
use model::simd::Kernel;
use options::Options;

const WEIGHTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/src/learned/weights.bin");
const USAGE: &str = "usage: train-learned (train | measure) [KEY=VALUE]...";

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let result = match arguments.next().as_deref() {
        Some("train") => Options::parse(arguments).and_then(train),
        Some("measure") => Options::parse(arguments).and_then(measure),
        _ => Err(USAGE.to_owned()),
    };
    options::exit_code(result)
}

fn search(effort: Effort) -> Search {
    let pieces = Piece::tetrominoes().try_into().expect("there are seven tetrominoes");
    Search::new(&pieces, effort, Kernel::new(Simd::current()))
}

fn train(mut options: Options) -> Result<(), String> {
    let path = options.get("weights", WEIGHTS.to_owned())?;
    let settings = train::Settings {
        seed: options.get("seed", 1)?,
        steps: options.get("steps", 48_000_000)?,
        rate: options.get("rate", 0.003)?,
        discount: options.get("discount", 0.975)?,
        replays: options.get("replays", 4)?,
        balance: options.get("balance", 4.0)?,
        memory: options.get("memory", NonZero::new(32768).expect("not zero"))?.get(),
    };
    let max_roughness = options.get("roughness", Effort::DEFAULT.max_roughness)?;
    options.finish()?;
    let mut greedy = search(Effort { max_roughness, dangers: [i32::MAX; 2], ..Effort::DEFAULT });
    let (started, mut shown) = (Instant::now(), 0);
    let file = train::train(&settings, greedy.clone(), |steps, error, network| {
        let percent = steps * 10 / settings.steps * 10;
        if percent > std::mem::replace(&mut shown, percent) {
            let rows = lifetime::estimate(&mut greedy, network, settings.steps / 200, 0).rows;
            let seconds = started.elapsed().as_secs();
            eprintln!(
                "{percent:3}% after {seconds} s: error {error:.3} bits, about {rows:.0} rows"
            );
        }
    });
    std::fs::write(&path, file).map_err(|error| format!("cannot write {path}: {error}"))
}

fn measure(mut options: Options) -> Result<(), String> {
    let path = options.get("weights", WEIGHTS.to_owned())?;
    let (pieces, seed) = (options.get("pieces", 1_000_000)?, options.get("seed", 1)?);
    let default = Effort::DEFAULT;
    let mut bits = |key, default: i32| {
        let bits = options.get(key, f64::from(default) / f64::from(BIT));
        bits.map(|bits| (bits * f64::from(BIT)) as i32)
    };
    let effort = Effort {
        dangers: [bits("one_ahead", default.dangers[0])?, bits("two_ahead", default.dangers[1])?],
        margin: bits("margin", default.margin)?,
        width: options.get("width", default.width)?,
        max_roughness: options.get("roughness", default.max_roughness)?,
    };
    options.finish()?;
    let file = std::fs::read(&path).map_err(|error| format!("cannot read {path}: {error}"))?;
    let file = file.as_slice().try_into();
    let file = file.map_err(|_| format!("{path} is not a weights file of {FILE_BYTES} bytes"))?;
    let network = Network::new(file);
    let lifetime = lifetime::estimate(&mut search(effort), &network, pieces, seed);
    let error = lifetime.rows * lifetime.relative_error;
    println!("{:.0} rows, with a standard error of {error:.0}", lifetime.rows);
    Ok(())
}
