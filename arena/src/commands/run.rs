//! `arena run`.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::bad_input;
use tetris_engine::build::{self, BuildOptions};
use tetris_engine::common::{error, machine, text};
use tetris_engine::manifest::{self, MatchFlags};
use tetris_engine::model::spec::Seed;
use tetris_engine::runner::{Finish, Workers};
use tetris_engine::schedule::cluster::{self, Cluster, Shard, SlurmFlags};
use tetris_engine::schedule::{self, Plan};
use tetris_engine::store::Store;

use super::flags::WorkerFlags;
use crate::console::{Console, Progress, interrupt};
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
    #[arg(id = manifest::POSITIONAL, value_name = "MANIFEST | BOT")]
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

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some((folder, shard)) = args.slurm_task.as_ref().zip(args.shard) {
        interrupt::install()?;
        let finish = cluster::play_task(folder, shard, args.workers.workers())?;
        return Ok(status(finish == Finish::Done));
    }
    let sbatch = args.cluster.options()?;
    let loaded = manifest::load(&args.arguments, &args.keys, build::inspect)?;
    if args.shard.is_some() && loaded.manifest.seed == Seed::Random {
        return Err(bad_input!(
            "with `seed: random`, each shard would draw its own seed; give every shard the same \
             one, such as this, drawn just now: --seed {}",
            schedule::draw_seed()?
        ));
    }
    let mut db = args.db.clone().unwrap_or("arena.db".into());
    // A build can take minutes, and a wrong file should not wait for it.
    Store::refuse_if_foreign(&db)?;
    let (name, is_sealed) = (&loaded.manifest.name, loaded.manifest.seed == Seed::Sealed);
    Store::refuse_if_closed(&db, name)?;
    if is_sealed && args.workers.in_process {
        return Err(bad_input!(
            "with --in-process a contestant could print the pieces of a sealed match; leave the \
             flag out, or give --seed a number"
        ));
    }
    let shard_db = args.shard.map(|Shard { number, count }| {
        args.db.clone().unwrap_or_else(|| format!("shard-{number}-of-{count}.db").into())
    });
    let shared_secret = match &shard_db {
        Some(own) if is_sealed => Some(Store::seal_for_shard(own, Path::new("arena.db"), name)?),
        _ => None,
    };
    let is_spread = args.shard.is_some() || args.cluster.slurm.is_some();
    let build =
        BuildOptions { portable: is_spread, interpret: args.interpret, ..Default::default() };
    let mut plan = schedule::admit_manifest(&loaded, build, &db, args.keep_going, &Console)?;
    plan.of.rerun = args.shard.is_none().then(rerun_command);
    db = shard_db.unwrap_or(db);
    interrupt::install()?;
    let store = Store::open(&db, &Console)?;
    if is_sealed {
        shared_secret.map_or_else(|| store.secret(name), Ok)?.apply(&mut plan.of);
        // The standings will show the commitment, so a power cut must not lose its seed.
        store.add_seal(&plan.of)?;
        store.flush()?;
    }
    // Games from several machines make up a match that is spread, so none of them is its own.
    let machine = (!is_spread).then(machine::kind);
    let is_whole = match args.cluster.slurm {
        None => play_here(&args, &mut plan, &store, machine.as_deref())?,
        Some(shards) => match play_on_slurm(&args, &mut plan, &store, shards, &sbatch)? {
            Some(is_whole) => is_whole,
            None => return Ok(ExitCode::SUCCESS),
        },
    };
    if is_whole {
        store.accept_lost_log();
    }
    let results = store.results_of(&plan.of, machine.as_deref())?;
    let printed = output::print_results(&results, args.format.format(), true);
    // Ctrl-C also ends the rest of a pipeline, and that is no success.
    error::ignore_closed_pipe(printed)?;
    if !is_whole {
        let cause = if interrupt::requested() { "interrupted" } else { "games are missing" };
        let without = if args.fresh { ", without --fresh," } else { "" };
        note!("{cause}; run the same command again{without} to play the rest");
    } else if let Some(shard) = args.shard {
        note!("shard {shard} is in {}; join the shards with `arena merge`", db.display());
    }
    Ok(status(is_whole))
}

/// This process's command line, made to play every game again and to print the usual table.
fn rerun_command() -> String {
    let mut typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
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

/// Says whether every game was played.
fn play_here(args: &Args, plan: &mut Plan, store: &Store, machine: Option<&str>) -> Result<bool> {
    let workers = args.workers.workers();
    let mut wanted = plan.begin(store, args.fresh, machine)?;
    let mut total = wanted.len() as u64;
    if let Some(shard) = args.shard {
        shard.narrow(&plan.of, &mut wanted);
        total = shard.slots(&plan.of).filter(|&is_own| is_own).count() as u64;
    }
    let mut progress = Progress::announced(&plan.of.name, schedule::count(&wanted), total);
    let finish = plan.play(store, workers, &wanted, |_, _| {
        progress.advance();
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(finish == Finish::Done)
}

/// Says whether every game was played; or nothing, if only the script was asked for.
fn play_on_slurm(
    args: &Args,
    plan: &mut Plan,
    store: &Store,
    shards: u64,
    sbatch: &[String],
) -> Result<Option<bool>> {
    let cluster = Cluster::open(store, &Console)?;
    let wanted = plan.begin(store, args.fresh, None)?;
    let left = schedule::count(&wanted);
    Progress::announce(&plan.of.name, left, wanted.len() as u64);
    if left == 0 || interrupt::requested() {
        // Standings on standard output would end up in what was to be a script.
        return Ok((left > 0 || !args.cluster.print_script).then_some(left == 0));
    }
    let WorkerFlags { jobs, in_process } = args.workers;
    let workers = Workers { jobs: jobs.map_or(1, usize::from), in_process, host: &Console };
    let array = cluster.prepare(plan, &wanted, shards, workers, sbatch)?;
    if args.cluster.print_script {
        std::io::stdout().write_all(array.script.as_bytes())?;
        return Ok(None);
    }
    array.play(args.fresh).map(Some)
}

fn status(is_whole: bool) -> ExitCode {
    if is_whole { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
