//! `arena close`.

use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::schedule;
use tetris_engine::store::Store;

use crate::flags::DbFlag;
use crate::output::{self, FormatFlags};

/// Freeze a match's standings for good, and reveal its sealed seed
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena close spring-cup")]
pub struct Args {
    /// The match's name
    #[arg(value_name = "MATCH")]
    name: String,

    /// Close the match although games are missing, or entries have arrived since its last run
    #[arg(long)]
    incomplete: bool,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    // A mistyped name must neither create the file nor upgrade it.
    Store::open_existing(&args.db.path)?.stored_match(&args.name)?;
    let store = Store::open(&args.db.path, crate::console::host())?;
    if !args.incomplete {
        schedule::refuse_late_entries(&store, &args.name)?;
    }
    let results = store.close(&args.name, args.incomplete)?;
    // Once the seed has been shown, a power cut must not open the match again.
    store.flush()?;
    output::print_results(&results, args.format.format(), false)?;
    Ok(ExitCode::SUCCESS)
}
