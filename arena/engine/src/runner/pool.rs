//! Worker threads, which take games from a channel.

use std::ops::ControlFlow;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use anyhow::{Result, anyhow};
use tetris_sdk::End;

use super::cores::Cores;
use super::streams::Diverted;
use super::{Finish, Job, Workers, in_process, supervise, worker_thread};
use crate::host_failure;
use crate::model::outcome::Outcome;

/// A contestant can fake a disturbance, so it buys only this many more tries.
const RETRIES: u32 = 2;
/// A game is played again if it lost more than this share of its time to other programs.
const MAX_LOST_SHARE: f64 = 0.05;

/// What the games of one call of [`Workers::play`] share.
struct Sitting {
    id: u64,
    /// Read at the first timed game.
    cores: LazyLock<Cores>,
}

impl Workers {
    /// Plays the jobs, which are taken as workers come free, and hands each outcome with its tag
    /// to `finished` on this thread, in the order in which they end. Breaking off stops the games
    /// in progress at once. In process, standard output goes to standard error meanwhile.
    pub fn play<T: Send>(
        self,
        jobs: impl IntoIterator<Item = (T, Job)>,
        finished: impl FnMut(T, Outcome) -> Result<ControlFlow<()>>,
    ) -> Result<Finish> {
        self.play_until(None, jobs, finished)
    }

    /// Like [`play`](Self::play), and breaks off at the deadline.
    pub fn play_until<T: Send>(
        self,
        deadline: Option<Instant>,
        jobs: impl IntoIterator<Item = (T, Job)>,
        mut finished: impl FnMut(T, Outcome) -> Result<ControlFlow<()>>,
    ) -> Result<Finish> {
        let _diverted = self.in_process.then(Diverted::new).transpose()?;
        let id =
            getrandom::u64().map_err(|error| host_failure!("cannot draw a number: {error}"))?;
        let sitting = &Sitting { id, cores: LazyLock::new(Cores::new) };
        let stopped = AtomicBool::new(false);
        let carry_on = || !stopped.load(Relaxed) && !self.host.is_cancelled();
        thread::scope(|scope| {
            let (to_workers, queue) = crossbeam_channel::unbounded::<(T, Job)>();
            let (to_caller, outcomes) = crossbeam_channel::unbounded();
            for _ in 0..self.jobs {
                let (queue, to_caller) = (queue.clone(), to_caller.clone());
                let work = move || {
                    for (tag, job) in queue {
                        let play =
                            std::panic::AssertUnwindSafe(|| self.play_one(&job, sitting, carry_on));
                        let outcome = std::panic::catch_unwind(play)
                            .unwrap_or_else(|_| Err(anyhow!("a worker panicked")));
                        let _ = to_caller.send((tag, outcome));
                    }
                };
                worker_thread()
                    .spawn_scoped(scope, work)
                    .map_err(|error| host_failure!("cannot start a worker: {error}"))?;
            }
            let (mut jobs, mut pending, mut cut_short) = (jobs.into_iter().fuse(), 0, false);
            let alarm = deadline.map_or_else(crossbeam_channel::never, crossbeam_channel::at);
            let mut deal = || loop {
                // One game in reserve for each worker, so that none waits for the caller.
                while pending < 2 * self.jobs && !cut_short {
                    let Some(job) = jobs.next() else { break };
                    pending += usize::from(to_workers.send(job).is_ok());
                }
                if pending == 0 {
                    return Ok(if cut_short { Finish::Interrupted } else { Finish::Done });
                }
                let (tag, outcome) = crossbeam_channel::select_biased! {
                    recv(alarm) -> _ => return Ok(Finish::Stopped),
                    recv(outcomes) -> outcome => outcome?,
                };
                pending -= 1;
                match outcome?.map(|outcome| finished(tag, outcome)).transpose()? {
                    Some(ControlFlow::Break(())) => return Ok(Finish::Stopped),
                    Some(ControlFlow::Continue(())) => {}
                    None => cut_short = true,
                }
            };
            let finish = deal();
            stopped.store(true, Relaxed);
            finish
        })
    }

    /// Plays the game again for as long as a suspension falls into it, and a few times if it is
    /// disturbed. The least disturbed try counts, whatever its score. `None` if it was stopped.
    fn play_one(
        self,
        job: &Job,
        sitting: &Sitting,
        carry_on: impl Fn() -> bool + Sync + Copy,
    ) -> Result<Option<Outcome>> {
        let (mut retries, mut best) = (0..RETRIES, None::<(f64, Outcome)>);
        while carry_on() {
            let suspensions = self.host.suspensions();
            self.host.wait_out_suspension();
            let is_unbroken = || self.host.suspensions() == suspensions;
            let played = if self.in_process {
                // Somebody is debugging or profiling it, so it is played once.
                in_process::game(job, carry_on)?.map(|outcome| (0.0, outcome))
            } else {
                let claim = job.scenario.time.and_then(|_| sitting.cores.claim());
                let processor = claim.as_ref().map(|claim| claim.processor);
                supervise::game(job, None, None, processor, || carry_on() && is_unbroken())?.map(
                    |played| {
                        let lost = if played.disturbed { 1.0 } else { lost_share(&played.outcome) };
                        (lost, played.outcome)
                    },
                )
            };
            // The signal that stops the arena may have reached the contestant too.
            let Some(played) = played.filter(|_| is_unbroken() && !self.host.is_cancelled()) else {
                continue;
            };
            let (lost, mut outcome) =
                best.take().filter(|best| best.0 < played.0).unwrap_or(played);
            if lost <= MAX_LOST_SHARE || retries.next().is_none() {
                outcome
                    .conditions
                    .iter_mut()
                    .for_each(|conditions| conditions.sitting = sitting.id);
                return Ok(Some(outcome));
            }
            best = Some((lost, outcome));
        }
        Ok(None)
    }
}

/// The share of a game's time that was charged for waiting, if the clock ended that game.
fn lost_share(outcome: &Outcome) -> f64 {
    match outcome.conditions.filter(|_| outcome.end == End::OutOfTime) {
        Some(conditions) => conditions
            .waited
            .saturating_sub(conditions.refunded)
            .div_duration_f64(outcome.think)
            .min(1.0),
        None => 0.0,
    }
}
