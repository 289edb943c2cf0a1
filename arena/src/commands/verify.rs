//! `arena verify`.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::common::error::ignore_closed_pipe;
use tetris_engine::common::text::{grouped, printable};
use tetris_engine::store::{Mismatch, Store, Verdict};

use super::flags::DbFlag;
use crate::note;
use crate::output::print_json;
use crate::output::words::counted;

/// Replay the stored records against their scores, without running any contestant
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena verify --db cup.db")]
pub struct Args {
    #[command(flatten)]
    db: DbFlag,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let verdict = Store::open_existing(&args.db.path)?.verify()?;
    // A reader that stops early must not turn a mismatch into a success.
    ignore_closed_pipe(print(&verdict, args.json))?;
    if verdict.unchecked > 0 {
        note!("only a whole record proves a score; play with `record: full` to keep every answer");
    }
    Ok(if verdict.mismatches.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(verdict: &Verdict, as_json: bool) -> Result<()> {
    if as_json {
        return print_json(verdict);
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    for Mismatch { id, contestant, scenario, seed, problem } in &verdict.mismatches {
        let line = format!("game {id} ({contestant} in {scenario}, seed {seed}): {problem}");
        writeln!(out, "{}", printable(&line))?;
    }
    let mismatched = verdict.mismatches.len() as u64;
    writeln!(
        out,
        "{}: {} verified, {} could not be checked in full, {} altered",
        counted(verdict.verified + verdict.unchecked + mismatched, "game"),
        grouped(verdict.verified),
        grouped(verdict.unchecked),
        grouped(mismatched),
    )?;
    Ok(out.flush()?)
}
