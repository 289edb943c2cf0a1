//! `arena run`.

use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::Result;

use super::flags::{DbFlag, WorkerFlags};
use crate::build::BuildOptions;
use crate::manifest::{self, MatchFlags};
use crate::output::{self, FormatFlags};
use crate::plan::{self, Progress};
use crate::runner::Finish;
use crate::store::Store;
use crate::text::grouped;
use crate::{interrupt, machine, note};

/// Play a match, and print its standings
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena run matches/first.yaml\n  \
                        arena run mine.rhai dellacherie --games 20 --time 100ms")]
pub struct Args {
    /// A manifest; or contestants, each a path, a builtin's name, NAME@prev or NAME@HASH
    /// [default: a short match of builtins]
    #[arg(value_name = "MANIFEST | BOT")]
    arguments: Vec<String>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,

    /// Play every game again, stored or not, and draw a random seed anew
    #[arg(long)]
    fresh: bool,

    /// Leave out contestants that cannot be built or loaded, and play the rest
    #[arg(long)]
    keep_going: bool,

    #[command(flatten)]
    format: FormatFlags,

    #[command(flatten)]
    keys: MatchFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let loaded = manifest::load(&args.arguments, &args.keys)?;
    let build = BuildOptions::default();
    let mut plan = plan::admit_manifest(&loaded, build, &args.db.path, args.keep_going)?;
    let (workers, machine) = (args.workers.workers(), machine::kind());
    let store = Store::open(&args.db.path)?;
    let wanted = plan.begin(&store, args.fresh, Some(&machine))?;
    let count = wanted.iter().filter(|&&wanted| wanted).count() as u64;
    let stored = wanted.len() as u64 - count;
    Progress::say(&format!(
        "{}: {} to play, {} stored",
        plan.of.name,
        grouped(count),
        grouped(stored)
    ));
    interrupt::install()?;
    let mut progress = Progress::new(count);
    let finish = plan.play(&store, workers, &wanted, |_, _| {
        progress.advance();
        Ok(ControlFlow::Continue(()))
    })?;
    drop(progress);
    let results = store.results_of(&plan.of, Some(&machine))?;
    output::print_results(&results, args.format.format(), true)?;
    if finish == Finish::Interrupted {
        note!("interrupted; run the same command again to play the rest");
        return Ok(ExitCode::FAILURE);
    }
    Ok(ExitCode::SUCCESS)
}
