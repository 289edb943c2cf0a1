//! Runs a match: admits its contestants, plays its missing games, and gives its results.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_entry::BuildOptions;

use super::cluster::{Cluster, Shard, SlurmOptions};
use super::entries::admit_manifest;
use super::plan::{Plan, count, draw_seed};
use crate::manifest::Loaded;
use crate::model::machine_kind;
use crate::model::results::Results;
use crate::model::spec::Seed;
use crate::runner::{Finish, Scheduler};
use crate::store::Store;

const DEFAULT_DB: &str = "arena.db";

#[derive(Clone, Debug, Default)]
pub struct MatchOptions {
    /// The result file, if it is not the default one.
    pub db: Option<PathBuf>,
    /// Whether to play every game again, stored or not.
    pub fresh: bool,
    /// Whether to play without the contestants that are refused.
    pub keep_going: bool,
    pub interpret: bool,
    pub shard: Option<Shard>,
    pub slurm: Option<SlurmOptions>,
    /// The command that plays all the games again, for the standings to suggest.
    pub rerun: Option<String>,
}

impl MatchOptions {
    /// The file that takes the games.
    pub fn result_file(&self) -> PathBuf {
        let of_shard = |Shard { number, count }| format!("shard-{number}-of-{count}.db");
        self.db.clone().unwrap_or_else(|| self.shard.map_or(DEFAULT_DB.into(), of_shard).into())
    }
}

pub enum MatchRun {
    Played {
        results: Box<Results>,
        is_whole: bool,
    },
    /// The batch script, if only that was asked for. It is empty if no game is missing.
    Script(String),
}

pub fn run_match(
    loaded: &Loaded,
    options: &MatchOptions,
    scheduler: &Scheduler,
) -> Result<MatchRun> {
    let (name, seed, host) = (&loaded.manifest.name, loaded.manifest.seed, &scheduler.host);
    let (known, own) =
        (options.db.as_deref().unwrap_or(Path::new(DEFAULT_DB)), options.result_file());
    refuse_unsafe_seed(seed, options, scheduler)?;
    // A build can take minutes, and a wrong file should not wait for it.
    Store::refuse_if_foreign(known)?;
    Store::refuse_if_closed(known, name)?;
    let shares_secret = seed == Seed::Sealed && options.shard.is_some();
    let shared_secret = shares_secret
        .then(|| Store::seal_for_shard(&own, Path::new(DEFAULT_DB), name))
        .transpose()?;

    let is_spread = options.shard.is_some() || options.slurm.is_some();
    let build =
        BuildOptions { portable: is_spread, interpret: options.interpret, ..Default::default() };
    let mut plan = admit_manifest(loaded, build, known, options.keep_going, &**host)?;
    plan.require_opponents()?;
    plan.of.rerun = options.rerun.clone().filter(|_| options.shard.is_none());

    host.catch_interrupts()?;
    let store = Store::open(&own, host.clone())?;
    if seed == Seed::Sealed {
        shared_secret.map_or_else(|| store.secret(name), Ok)?.apply(&mut plan.of);
        // The standings will show the commitment, so a power cut must not lose its seed.
        store.add_seal(&plan.of)?;
        store.flush()?;
    }
    play_match(&mut plan, &store, options, scheduler)
}

/// Stores a match whose contestants are admitted and whose seed is settled, and plays its missing games.
pub fn play_match(
    plan: &mut Plan,
    store: &Store,
    options: &MatchOptions,
    scheduler: &Scheduler,
) -> Result<MatchRun> {
    // Games from several machines make up a match that is spread, so none of them is its own.
    let machine = (options.shard.is_none() && options.slurm.is_none()).then(machine_kind);
    let is_whole = match &options.slurm {
        None => play_here(plan, store, options, machine.as_deref(), scheduler)?,
        Some(slurm) => match play_on_slurm(plan, store, slurm, options.fresh, scheduler)? {
            ControlFlow::Continue(is_whole) => is_whole,
            ControlFlow::Break(script) => return Ok(MatchRun::Script(script)),
        },
    };
    if is_whole {
        store.accept_lost_log();
    }
    let results = Box::new(store.results_of(&plan.of, machine.as_deref())?);
    Ok(MatchRun::Played { results, is_whole })
}

fn refuse_unsafe_seed(seed: Seed, options: &MatchOptions, scheduler: &Scheduler) -> Result<()> {
    match seed {
        Seed::Random if options.shard.is_some() => Err(bad_input!(
            "with `seed: random`, each shard would draw its own seed; give every shard the same \
             one, such as this, drawn just now: --seed {}",
            draw_seed()?
        )),
        Seed::Sealed if scheduler.in_process => Err(bad_input!(
            "with --in-process a contestant could print the pieces of a sealed match; leave the \
             flag out, or give --seed a number"
        )),
        _ => Ok(()),
    }
}

/// Says whether every game was played.
fn play_here(
    plan: &mut Plan,
    store: &Store,
    options: &MatchOptions,
    machine: Option<&str>,
    scheduler: &Scheduler,
) -> Result<bool> {
    let mut wanted = plan.begin(store, options.fresh, machine)?;
    let mut total = wanted.len() as u64;
    if let Some(shard) = options.shard {
        shard.narrow(&plan.of, &mut wanted);
        total = shard.slots(&plan.of).filter(|&is_own| is_own).count() as u64;
    }
    let [left, total] = [count(&wanted), total].map(|slots| plan.of.games_in(slots));
    scheduler.host.announce(&plan.of.name, left, total);
    let (mut progress, mut done) = (scheduler.host.progress(left, "games"), 0);
    let finish = plan.play(store, scheduler, &wanted, |_, _| {
        done += 1;
        progress(plan.of.games_in(done));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(finish == Finish::Done)
}

/// Says whether every game was played, or breaks off with the script.
fn play_on_slurm(
    plan: &mut Plan,
    store: &Store,
    slurm: &SlurmOptions,
    fresh: bool,
    scheduler: &Scheduler,
) -> Result<ControlFlow<String, bool>> {
    let cluster = Cluster::open(store, slurm, &*scheduler.host)?;
    let wanted = plan.begin(store, fresh, None)?;
    let [left, total] = [count(&wanted), wanted.len() as u64].map(|slots| plan.of.games_in(slots));
    scheduler.host.announce(&plan.of.name, left, total);
    if left == 0 && slurm.only_script {
        return Ok(ControlFlow::Break(String::new()));
    }
    if left == 0 || scheduler.host.is_cancelled() {
        return Ok(ControlFlow::Continue(left == 0));
    }
    let array = cluster.prepare(plan, &wanted, slurm.shards, scheduler, &slurm.sbatch)?;
    if slurm.only_script {
        return Ok(ControlFlow::Break(array.script.clone()));
    }
    array.play(fresh).map(ControlFlow::Continue)
}
