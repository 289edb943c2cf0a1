//! `arena grade`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use tetris_engine::common::machine;
use tetris_engine::manifest::{count, duration};
use tetris_engine::model::spec::SEED_LIMIT;

use crate::output::FormatFlags;
use crate::tools::grade::{Class, Games};

/// Mark homework submissions in Java or Rhai, and play each in automatic mode
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena grade submissions --format csv > marks.csv")]
pub struct Args {
    /// A .java or .rhai file, a student's folder, or a folder of those
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// Automatic games for each submission; 0 plays none
    #[arg(long, value_name = "N", default_value = "5", value_parser = |text: &str| count(text, 0..=100_000))]
    games: u64,

    /// The first game's seed
    #[arg(long, default_value = "1", value_parser = |text: &str| count(text, 0..=SEED_LIMIT - 100_000))]
    seed: u64,

    /// End a game after this many pieces
    #[arg(long, value_name = "N", default_value = "500", value_parser = |text: &str| count(text, 1..=1 << 40))]
    max_pieces: u64,

    /// A submission's time for one game
    #[arg(long, default_value = "10s", value_parser = duration)]
    time: Duration,

    /// Submissions to mark, and games to play, at once [default: the physical cores]
    #[arg(short, long, value_name = "N", value_parser = |text: &str| count(text, 1..=1024))]
    jobs: Option<u64>,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Args { games, seed, max_pieces, time, .. } = args;
    let games = Games { count: games, first_seed: seed, max_pieces, time };
    let jobs = args.jobs.map_or_else(machine::cores, |jobs| jobs as usize);
    Class::grade(&args.paths, games, jobs)?.print(args.format.format())?;
    Ok(ExitCode::SUCCESS)
}
