//! Owns the cores, and plays the games of any number of callers on them.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, LazyLock};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, Sender};
use tetris_common::{Host, host_failure};
use tetris_entry::program::Kind;
use tetris_sdk::End;

use super::cores::{self, Cores};
use super::streams::Diverted;
use super::supervise::{self, Supervised};
use super::{Job, in_process, versus, worker_thread};
use crate::model::outcome::Outcome;
use crate::model::version::Version;

/// A contestant can fake a disturbance, so it buys only this many more tries.
const RETRIES: u32 = 2;
/// A game is played again if it lost more than this share of its time to other programs.
const MAX_LOST_SHARE: f64 = 0.05;

/// How often a game that waits for a core looks whether it is still wanted.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// Its clones share its cores, so that together they play no more than `jobs` games at once.
#[derive(Clone)]
pub struct Scheduler {
    pub in_process: bool,
    pub host: Arc<dyn Host>,
    jobs: usize,
    /// Holds a message for each game that is being played.
    playing: (Sender<()>, Receiver<()>),
    /// Read at the first timed or sealed game.
    cores: Arc<LazyLock<Cores>>,
}

/// Why [`Scheduler::play`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Every game was played.
    Done,
    /// The caller broke off.
    Stopped,
    /// The host cancelled the work.
    Interrupted,
}

/// The id that the games of one call of [`Scheduler::play`] share.
#[derive(Clone, Copy)]
struct Batch(u64);

/// The right to play one game. Dropping it lets the next caller in.
struct Permit<'a>(&'a Receiver<()>);

impl Drop for Permit<'_> {
    fn drop(&mut self) {
        let _ = self.0.recv();
    }
}

impl Scheduler {
    pub fn new(jobs: usize, in_process: bool, host: Arc<dyn Host>) -> Self {
        let (playing, cores) =
            (crossbeam_channel::bounded(jobs), Arc::new(LazyLock::new(Cores::new as _)));
        Self { in_process, host, jobs, playing, cores }
    }

    pub fn jobs(&self) -> usize {
        self.jobs
    }

    /// `None` if the game is no longer wanted.
    fn wait_for_turn(&self, carry_on: impl Fn() -> bool) -> Option<Permit<'_>> {
        while self.playing.0.send_timeout((), LOOK_EVERY).is_err() {
            carry_on().then_some(())?;
        }
        Some(Permit(&self.playing.1))
    }

    /// Plays the jobs, which are taken as workers come free, and hands each outcome with its tag
    /// to `finished` on this thread, in the order in which they end. Breaking off stops the games
    /// in progress at once. In process, standard output goes to standard error meanwhile.
    pub fn play<T: Send>(
        &self,
        jobs: impl IntoIterator<Item = (T, Job)>,
        finished: impl FnMut(T, Outcome) -> Result<ControlFlow<()>>,
    ) -> Result<Finish> {
        self.play_until(None, jobs, finished)
    }

    /// Like [`play`](Self::play), and breaks off at the deadline.
    pub fn play_until<T: Send>(
        &self,
        deadline: Option<Instant>,
        jobs: impl IntoIterator<Item = (T, Job)>,
        mut finished: impl FnMut(T, Outcome) -> Result<ControlFlow<()>>,
    ) -> Result<Finish> {
        let _diverted = self.in_process.then(Diverted::new).transpose()?;
        let id =
            getrandom::u64().map_err(|error| host_failure!("cannot draw a number: {error}"))?;
        let batch = Batch(id);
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
                            std::panic::AssertUnwindSafe(|| self.play_one(&job, batch, carry_on));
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
        &self,
        job: &Job,
        batch: Batch,
        carry_on: impl Fn() -> bool + Sync + Copy,
    ) -> Result<Option<Outcome>> {
        let Some(_permit) = self.wait_for_turn(carry_on) else { return Ok(None) };
        let (mut retries, mut best) = (0..RETRIES, None::<Attempt>);
        while carry_on() {
            let suspensions = self.host.suspensions();
            self.host.wait_out_suspension();
            let is_unbroken = || self.host.suspensions() == suspensions;
            let played = if self.in_process {
                // Somebody is debugging or profiling it, so it is played once.
                let outcome = match job.scenario.is_versus {
                    true => versus::game_in_process(job, carry_on)?,
                    false => in_process::game(job, carry_on)?,
                };
                outcome.map(|outcome| Attempt::new(outcome, 0.0))
            } else {
                let needs_core = job.scenario.is_timed() || job.is_sealed || job.scenario.is_versus;
                let claim = needs_core.then(|| self.cores.claim()).flatten();
                let processor = claim.as_ref().map(|claim| claim.processor);
                let carry_on = || carry_on() && is_unbroken();
                let played = match job.scenario.is_versus {
                    true => versus::game(job, processor, &carry_on)?,
                    false => supervise::game(job, None, None, processor, carry_on)?,
                };
                played.map(|played| Attempt::judge(played, job, processor))
            };
            // The signal that stops the arena may have reached the contestant too.
            let Some(played) = played.filter(|_| is_unbroken() && !self.host.is_cancelled()) else {
                continue;
            };
            let mut attempt = best.take().filter(|best| best.lost < played.lost).unwrap_or(played);
            if attempt.lost > MAX_LOST_SHARE && retries.next().is_some() {
                best = Some(attempt);
                continue;
            }
            if attempt.is_unfair {
                return Err(host_failure!(
                    "other programs keep the cores busy, and a command that starts short-lived \
                     threads or processes cannot be timed fairly beside them; run the same command \
                     again when the machine is quiet, or lower --jobs"
                ));
            }
            let Outcome { conditions, opponent, .. } = &mut attempt.outcome;
            let conditions =
                conditions.iter_mut().chain(opponent.iter_mut().flat_map(|it| &mut it.conditions));
            conditions.for_each(|conditions| conditions.sitting = batch.0);
            return Ok(Some(attempt.outcome));
        }
        Ok(None)
    }
}

/// One try at a game.
struct Attempt {
    outcome: Outcome,
    /// The share of its time that the machine may have cost it.
    lost: f64,
    /// The machine is known to have cost it too much, so it must not count.
    is_unfair: bool,
}

impl Attempt {
    fn new(outcome: Outcome, lost: f64) -> Self {
        Self { outcome, lost, is_unfair: false }
    }

    fn judge(played: Supervised, job: &Job, processor: Option<usize>) -> Self {
        let Supervised { mut outcome, disturbed } = played;
        let [own, other] = job.versions();
        let mut is_unfair = was_timed_unfairly(&mut outcome, own, processor);
        if let Some(opponent) = &mut outcome.opponent {
            is_unfair |= was_timed_unfairly(opponent, other, processor);
        }
        let lost =
            if disturbed { 1.0 } else { outcome.sides().map(lost_share).fold(0.0, f64::max) };
        Self { outcome, lost, is_unfair }
    }
}

/// A command can raise a doubt by itself, but it has ended, and cannot keep its core busy. A doubt
/// that is dismissed is taken out of its conditions.
fn was_timed_unfairly(outcome: &mut Outcome, version: &Version, processor: Option<usize>) -> bool {
    let is_command = matches!(version.program.kind, Kind::Command { .. });
    let Some(conditions) = outcome.conditions.as_mut().filter(|_| is_command) else { return false };
    let doubtful = conditions.waited - conditions.refunded;
    let is_unfair = doubtful > outcome.think.mul_f64(MAX_LOST_SHARE)
        && outcome.end == End::OutOfTime
        && processor.is_some_and(cores::is_contended);
    if !is_unfair {
        conditions.waited = conditions.refunded;
    }
    is_unfair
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

#[cfg(test)]
mod tests {

    use super::*;

    #[derive(Debug)]
    struct Silent;

    impl Host for Silent {
        fn is_cancelled(&self) -> bool {
            false
        }
    }

    #[test]
    fn callers_share_the_jobs() {
        let first = Scheduler::new(2, false, Arc::new(Silent));
        let second = first.clone();
        let permits = [&first, &second].map(|caller| caller.wait_for_turn(|| true));
        assert!(second.wait_for_turn(|| false).is_none());
        drop(permits);
        assert!(second.wait_for_turn(|| false).is_some());
    }
}
