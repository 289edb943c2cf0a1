//! `arena leaderboard`.

use std::process::ExitCode;

use tetris_common::bad_input;
use tetris_engine::store::Store;

use crate::flags::DbFlag;
use crate::output::{self, Format, FormatFlags};

/// Print a stored match's standings
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena leaderboard spring-cup --format markdown")]
pub struct Args {
    /// The match's name [default: the last match run]
    #[arg(value_name = "MATCH")]
    name: Option<String>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,

    /// Add every game to the JSON, as `arena run` does
    #[arg(long)]
    with_games: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let format = args.format.format();
    if args.with_games && format != Format::Json {
        return Err(bad_input!(
            "--with-games needs --json; `arena games` lists games in any format"
        ));
    }
    let results = Store::open_existing(&args.db.path)?.results(args.name.as_deref())?;
    output::print_results(&results, format, args.with_games)?;
    Ok(ExitCode::SUCCESS)
}
