//! Worker threads, which take games from a channel.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};

use super::streams::Diverted;
use super::{Finish, Job, Workers, in_process, supervise, worker_thread};
use crate::model::outcome::Outcome;

/// A contestant can fake a disturbance, so it buys only this many more tries.
const RETRIES: u32 = 2;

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
        let stopped = AtomicBool::new(false);
        let carry_on = || !stopped.load(Relaxed) && !self.host.is_cancelled();
        thread::scope(|scope| {
            let (to_workers, queue) = crossbeam_channel::unbounded::<(T, Job)>();
            let (to_caller, outcomes) = crossbeam_channel::unbounded();
            for _ in 0..self.jobs {
                let (queue, to_caller) = (queue.clone(), to_caller.clone());
                let work = move || {
                    for (tag, job) in queue {
                        let play = std::panic::AssertUnwindSafe(|| self.play_one(&job, carry_on));
                        let outcome = std::panic::catch_unwind(play)
                            .unwrap_or_else(|_| Err(anyhow!("a worker panicked")));
                        let _ = to_caller.send((tag, outcome));
                    }
                };
                worker_thread().spawn_scoped(scope, work).context("cannot start a worker")?;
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

    /// Plays the game again for as long as a suspension falls into it. `None` if it was stopped.
    fn play_one(
        self,
        job: &Job,
        carry_on: impl Fn() -> bool + Sync + Copy,
    ) -> Result<Option<Outcome>> {
        let mut retries = 0..RETRIES;
        while carry_on() {
            let suspensions = self.host.suspensions();
            self.host.wait_out_suspension();
            let undisturbed = || self.host.suspensions() == suspensions;
            let outcome = if self.in_process {
                in_process::game(job, carry_on)?
            } else {
                let played = supervise::game(job, None, None, || carry_on() && undisturbed())?;
                played
                    .filter(|played| !played.disturbed || retries.next().is_none())
                    .map(|played| played.outcome)
            };
            // The signal that stops the arena may have reached the contestant too.
            if outcome.is_some() && undisturbed() && !self.host.is_cancelled() {
                return Ok(outcome);
            }
        }
        Ok(None)
    }
}
