//! `arena export`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::text::counted;
use tetris_engine::store::Store;

use crate::flags::DbFlag;
use crate::note;

/// Write a new result file that holds one match, to be published
///
/// The file is enough for `arena verify`, `leaderboard` and `report`. A match that is still sealed
/// is refused.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena export spring-cup --out public/spring.db")]
pub struct Args {
    /// The match's name
    #[arg(value_name = "MATCH")]
    name: String,

    /// The file to write, which must not exist
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    /// Also include the contestants' files, and what they printed
    #[arg(long)]
    with_entries: bool,

    #[command(flatten)]
    db: DbFlag,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let games = store.export(&args.name, &args.out, args.with_entries, crate::console::host())?;
    let entries = if args.with_entries { "with" } else { "without" };
    note!(
        "wrote {} to {}, {entries} the contestants' files and output",
        counted(games, "game"),
        args.out.display()
    );
    Ok(ExitCode::SUCCESS)
}
