//! `arena verify`.

use std::io::{BufWriter, Write};
use std::process::ExitCode;

use anyhow::{Result, bail};
use tetris_common::text::{counted, grouped, printable};
use tetris_engine::store::{MatchCheck, Mismatch, Store, Verification};

use crate::flags::DbFlag;
use crate::note;
use crate::output::{ignore_closed_pipe, print_json};

/// Replay the stored records against their scores, and check sealed and closed matches
///
/// It needs only the result file, and runs no contestant.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena verify --db cup.db")]
pub struct Args {
    #[command(flatten)]
    db: DbFlag,

    /// Also check that games in the file were played on this commitment, as it was published
    #[arg(long, value_name = "HASH")]
    commitment: Option<String>,

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let found = store.verify()?;
    // A reader that stops early must not turn a mismatch into a success.
    ignore_closed_pipe(print(&found, args.json))?;
    if found.unchecked > 0 {
        note!("only a whole record proves a score; play with `record: full` to keep every answer");
    }
    if let Some(published) = args.commitment.as_deref().map(str::trim) {
        let has_it = |check: &&MatchCheck| {
            check.commitment.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(published))
        };
        let (file, published) = (args.db.path.display(), printable(published));
        let Some(check) = found.matches.iter().find(has_it) else {
            bail!("no match in {file} has the commitment {published}");
        };
        if check.sealed_games == 0 && check.problem.is_none() {
            bail!(
                "no game in {file} was played on the commitment {published}, which is that of `{}`",
                printable(&check.name)
            );
        }
    }
    if found.lacks_log {
        bail!("{}", store.describe_lost_log());
    }
    Ok(if found.has_passed() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn print(found: &Verification, as_json: bool) -> Result<()> {
    if as_json {
        return print_json(found);
    }
    let mut out = BufWriter::new(std::io::stdout().lock());
    for Mismatch { id, contestant, scenario, seed, problem } in &found.mismatches {
        let seed = seed.map_or("sealed seed".into(), |seed| format!("seed {seed}"));
        let line = format!("game {id} ({contestant} in {scenario}, {seed}): {problem}");
        writeln!(out, "{}", printable(&line))?;
    }
    for check in &found.matches {
        writeln!(out, "{}", printable(&format!("match {}: {}", check.name, describe(check))))?;
    }
    let mismatched = found.mismatches.len() as u64;
    writeln!(
        out,
        "{}: {} verified, {} could not be checked in full, {} altered",
        counted(found.verified + found.unchecked + mismatched, "game"),
        grouped(found.verified),
        grouped(found.unchecked),
        grouped(mismatched),
    )?;
    Ok(out.flush()?)
}

fn describe(check: &MatchCheck) -> String {
    match (&check.problem, &check.commitment, check.seed.zip(check.salt.as_ref())) {
        (Some(problem), ..) => problem.clone(),
        (None, None, _) => "closed, and unchanged since".into(),
        (None, Some(commitment), _) if check.sealed_games == 0 => {
            format!("no game was played on its commitment {commitment}")
        }
        (None, Some(commitment), None) => {
            format!("sealed; its seed gives the commitment {commitment}")
        }
        (None, Some(commitment), Some((seed, salt))) => {
            format!("closed, and unchanged since; {seed}:{salt} gives the commitment {commitment}")
        }
    }
}
