//! `arena run`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tetris_common::text;
use tetris_engine::manifest;
use tetris_engine::runner::{Finish, Scheduler};
use tetris_engine::schedule::cluster::{self, Shard};
use tetris_engine::schedule::{self, MatchOptions, MatchRun};

use crate::console::{self, interrupt};
use crate::flags::{MatchFlags, POSITIONAL, SlurmFlags, WorkerFlags};
use crate::note;
use crate::output::{self, FormatFlags};

/// Play a match, and print its standings
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena run matches/first.yaml\n  \
                        arena run mine.rhai dellacherie --games 20 --time 100ms")]
pub struct Args {
    // Before the contestants; see `POSITIONAL`.
    #[command(flatten)]
    keys: MatchFlags,

    /// A manifest; or contestants, each a path, a builtin's name, NAME@prev or NAME@HASH
    /// [default: a short match of builtins]
    #[arg(id = POSITIONAL, value_name = "MANIFEST | BOT")]
    arguments: Vec<String>,

    /// The result file [default: arena.db, or shard-I-of-N.db for a shard]
    #[arg(long, value_name = "FILE")]
    db: Option<PathBuf>,

    #[command(flatten)]
    workers: WorkerFlags,

    /// Play every game again, stored or not, and draw a new seed if it is `random`
    #[arg(long)]
    fresh: bool,

    /// Leave out contestants that cannot be built or loaded, and play the rest
    #[arg(long)]
    keep_going: bool,

    /// Interpret scripts, even those that could be compiled. This is another version of each
    #[arg(long)]
    interpret: bool,

    #[command(flatten)]
    format: FormatFlags,

    /// Play only the Ith of N parts of the match, for `arena merge` to join. I is from 1
    #[arg(long, value_name = "I/N", conflicts_with = "slurm", help_heading = "Cluster")]
    shard: Option<Shard>,

    /// Play a shard of the job array in this folder, as its batch script does
    #[arg(long, hide = true, requires = "shard")]
    slurm_task: Option<PathBuf>,

    #[command(flatten)]
    cluster: SlurmFlags,
}

/// `typed` is the command line after the program's name.
pub fn run(args: Args, typed: &[std::ffi::OsString]) -> Result<ExitCode> {
    if let Some((folder, shard)) = args.slurm_task.as_ref().zip(args.shard) {
        interrupt::install()?;
        let finish = cluster::play_task(folder, shard, &args.workers.scheduler())?;
        return Ok(status(finish == Finish::Done));
    }
    let Args { db, fresh, keep_going, interpret, shard, workers, .. } = args;
    let (slurm, rerun) = (args.cluster.options()?, Some(rerun_command(typed)));
    let loaded = manifest::load(&args.arguments, &args.keys.overrides()?)?;
    let scheduler = match slurm {
        // These are the jobs of each task, on its own node.
        Some(_) => {
            Scheduler::new(workers.jobs.map_or(1, usize::from), workers.in_process, console::host())
        }
        None => workers.scheduler(),
    };
    let options = MatchOptions { db, fresh, keep_going, interpret, shard, slurm, rerun };
    let (results, is_whole) = match schedule::run_match(&loaded, &options, &scheduler)? {
        MatchRun::Played { results, is_whole } => (results, is_whole),
        MatchRun::Script(script) => {
            std::io::stdout().write_all(script.as_bytes())?;
            return Ok(ExitCode::SUCCESS);
        }
    };

    // Ctrl-C also ends the rest of a pipeline, and that is no success.
    output::ignore_closed_pipe(output::print_results(&results, args.format.format(), true))?;
    if !is_whole {
        let cause = if interrupt::requested() { "interrupted" } else { "games are missing" };
        let without = if fresh { ", without --fresh," } else { "" };
        note!("{cause}; run the same command again{without} to play the rest");
    } else if let Some(shard) = shard {
        note!(
            "shard {shard} is in {}; join the shards with `arena merge`",
            options.result_file().display()
        );
    }
    Ok(status(is_whole))
}

/// The command line, made to play every game again and to print the usual table.
fn rerun_command(typed: &[std::ffi::OsString]) -> String {
    let mut typed = typed.iter().map(|word| word.to_string_lossy().into_owned());
    let mut words = vec!["arena".to_owned()];
    while let Some(word) = typed.next() {
        match word.as_str() {
            "--format" => drop(typed.next()),
            "--fresh" | "--json" | "--print-script" => {}
            _ if word.starts_with("--format=") => {}
            _ => words.push(word),
        }
    }
    let end_of_flags = words.iter().position(|word| word == "--").unwrap_or(words.len());
    words.insert(end_of_flags, "--fresh".into());
    text::shell_line(words)
}

fn status(is_whole: bool) -> ExitCode {
    if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
