//! A side of a versus game that plays in a runner.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::usage::process_time;
use tetris_entry::program::Kind;
use tetris_player::Counter;
use tetris_sdk::End;
use tetris_sdk::versus::{Move, View};

use super::{Account, Question, Side};
use crate::model::spec::{Limits, Scenario};
use crate::model::version::Version;
use crate::model::versus::decode;
use crate::runner::channel::{MAX_TIME, Phase};
use crate::runner::ending::{Ending, Stop};
use crate::runner::play::GameEnd;
use crate::runner::process::Runner;
use crate::runner::scorer::tampered;
use crate::runner::supervise::{FROZEN, LOOK_EVERY, progress, spawn};
use crate::runner::watchdog::{Progress, Watchdog};
use crate::runner::wire::{GameOrders, Report};
use crate::runner::{Job, blame};

/// The most processor time that a runner's own work in a turn may take.
const OWN_WORK: Duration = Duration::from_millis(if cfg!(debug_assertions) { 50 } else { 5 });

pub struct RemoteSide<'a> {
    runner: Runner,
    version: Arc<Version>,
    scenario: Arc<Scenario>,
    limits: Limits,
    watchdog: Watchdog,
    carry_on: &'a dyn Fn() -> bool,
    /// How often the runner has been let go on.
    questions: u64,
    /// Whether the runner waits for a question.
    is_waiting: bool,
    stop: Option<Stop>,
    /// The worker's own finding, which overrules the runner's.
    verdict: Option<GameEnd>,
    processor_time: Option<Duration>,
    disturbed: bool,
}

impl<'a> RemoteSide<'a> {
    /// Returns once the contestant is ready for its first turn, or has failed.
    pub fn start(
        version: &Arc<Version>,
        job: &Job,
        processor: Option<usize>,
        carry_on: &'a dyn Fn() -> bool,
    ) -> Result<Self> {
        let orders =
            GameOrders { seed: None, start: None, counter: Counter::of_this_machine(), processor };
        let runner = spawn(version, job.scenario.clone(), job.limits, Some(orders), |_| {})?;
        let mut side = Self {
            watchdog: Watchdog::new(runner.id(), &job.scenario, job.limits, false),
            runner,
            version: version.clone(),
            scenario: job.scenario.clone(),
            limits: job.limits,
            carry_on,
            questions: 0,
            is_waiting: false,
            stop: None,
            verdict: None,
            processor_time: None,
            disturbed: false,
        };
        side.wait()?;
        side.used_since_last_turn();
        Ok(side)
    }

    /// For a game that its caller referees. A forfeit is its reason.
    pub fn answer(mut self, view: &View) -> Result<Result<(Self, Move), String>> {
        if let Some(answer) = self.ask(view)? {
            return Ok(Ok((self, answer)));
        }
        let GameEnd { end, detail, .. } = self.finish()?.game_end;
        Ok(Err(detail.unwrap_or(end.to_string())))
    }

    fn is_library(&self) -> bool {
        self.version.program.kind == Kind::Library
    }

    fn put(&mut self, question: Option<Box<Question>>) -> Result<()> {
        self.questions += 1;
        Report::Asked(question).send(self.runner.shared());
        self.runner.shared().read.store(self.questions, Release);
        self.watchdog.excuse(Duration::ZERO);
        self.runner.wake();
        self.wait()
    }

    /// Until the runner waits for another question, has ended, or must be stopped.
    fn wait(&mut self) -> Result<()> {
        self.is_waiting = false;
        while self.stop.is_none() && !self.is_waiting && (self.carry_on)() {
            let before = Instant::now();
            if self.runner.wait(LOOK_EVERY)? || self.runner.shared().phase() == Phase::Done {
                break;
            }
            if before.elapsed() > FROZEN {
                self.disturbed = true;
                self.watchdog.excuse(before.elapsed());
            }
            let shared = self.runner.shared();
            self.is_waiting = shared.flushed.load(Acquire) > self.questions;
            let written = self.questions + u64::from(self.is_waiting);
            let now = Progress { written, ..progress(shared, Counter::of_this_machine()) };
            self.stop = self.watchdog.check(now).map(Stop::Overstay);
            if self.runner.has_filled_scratch() {
                (self.stop, self.is_waiting) = (Some(Stop::FullScratch), false);
            }
        }
        Ok(())
    }

    fn used_since_last_turn(&mut self) -> Option<Duration> {
        let now = (cfg!(target_os = "linux") && self.is_library())
            .then(|| process_time(self.runner.id()))?;
        Some(now?.saturating_sub(std::mem::replace(&mut self.processor_time, now)?))
    }
}

impl Side for RemoteSide<'_> {
    fn ask(&mut self, view: &View) -> Result<Option<Move>> {
        if self.is_waiting {
            self.put(Some(Question::new(view).into()))?;
        }
        if !self.is_waiting {
            return Ok(None);
        }
        let answer = match Report::receive(self.runner.shared()) {
            Some(Report::Answered(bytes)) => decode(bytes),
            _ => None,
        };
        // A library can reach its runner's clock, so the worker has a bound of its own.
        let times = self.used_since_last_turn().zip(self.scenario.time_per_piece);
        if let Some((used, _)) =
            times.filter(|&(used, budget)| used > budget + budget / 4 + OWN_WORK)
        {
            let reason = format!("it used {} ms of processor time for one move", used.as_millis());
            self.verdict = Some(GameEnd::new(End::OutOfTime, reason));
        } else if answer.is_none() {
            self.verdict = Some(tampered());
        }
        Ok(answer.filter(|_| self.verdict.is_none()))
    }

    fn finish(mut self) -> Result<Account> {
        if self.is_waiting && self.verdict.is_none() {
            self.put(None)?;
        }
        let (is_library, program) = (self.is_library(), &self.version.program);
        let ending = Ending::find(&mut self.runner, self.stop, program, self.limits)?;
        let shared = self.runner.shared();
        let mut game_end = self.verdict.map_or_else(|| ending.game_end(shared, is_library), Ok)?;
        game_end.detail = game_end.detail.map(|detail| self.runner.without_paths(&detail));
        let has_failed = blame::is_failure(game_end.end) && !ending.has_filled_scratch;
        let account = Account {
            think: progress(shared, Counter::of_this_machine()).think.min(MAX_TIME),
            output: self.runner.output(),
            conditions: shared.conditions(),
            disturbed: self.disturbed || ending.from_outside || has_failed && blame::is_disk_full(),
            game_end,
        };
        drop(self.runner);
        if !ending.has_filled_scratch {
            blame::check_end(account.game_end.end, program, self.limits)?;
        }
        Ok(account)
    }
}
