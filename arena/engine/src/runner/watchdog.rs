//! Decides, by the worker's own clock, when a runner has overstayed.

use std::time::{Duration, Instant};

use tetris_common::usage::{Interference, Usage};
use tetris_player::Budget;

use super::channel::Phase;
use crate::model::spec::{Limits, Scenario};

/// The longest call in an untimed game.
const UNTIMED_CALL: Duration = Duration::from_secs(10);
/// The most that the runner's own work may take for an answer, and again for each 256 cells.
const OWN_WORK: Duration = Duration::from_nanos(if cfg!(debug_assertions) { 2500 } else { 125 });
/// A command can fake a crowded machine, so crowding stretches a limit only this many times.
const MAX_STRETCH: u32 = 30;
const AUDIT_EVERY: Duration = Duration::from_millis(100);

/// What the shared memory says of a runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub phase: Phase,
    pub written: u64,
    pub think: Duration,
}

pub struct Watchdog {
    runner: u32,
    limits: Limits,
    budget: Budget,
    own_work: Duration,
    last: Progress,
    last_at: Instant,
    /// Since the runner was first seen to stand still.
    interference: Option<Interference>,
    /// `None` if the contestant cannot reach the clock.
    audit: Option<Audit>,
}

/// Sets the wall time against what the runner claims.
#[derive(Default)]
struct Audit {
    /// The time, the progress and the excused time at the first look, and when the last one was.
    first: Option<(Instant, Progress, Duration)>,
    last_at: Option<Instant>,
    replaying: Duration,
    unexplained: Duration,
    suspect: bool,
}

impl Watchdog {
    pub fn new(runner: u32, scenario: &Scenario, limits: Limits, audited: bool) -> Self {
        let cells = scenario.setup.width() * scenario.setup.height();
        Self {
            runner,
            limits,
            budget: scenario.budget(),
            own_work: OWN_WORK * (2 + cells as u32 / 256),
            last: Progress { phase: Phase::Loading, written: 0, think: Duration::ZERO },
            last_at: Instant::now(),
            interference: None,
            audit: audited.then(Audit::default),
        }
    }

    /// The runner has been waiting this long for the worker.
    pub fn excuse(&mut self, wait: Duration) {
        (self.last_at, self.interference) = (Instant::now(), None);
        if let Some(audit) = &mut self.audit {
            audit.replaying += wait;
        }
    }

    /// How long the call in progress has lasted, at least.
    pub fn stalled(&self) -> Duration {
        self.last_at.elapsed()
    }

    /// Time that neither the clock nor the ticks account for, if it is too much to be chance.
    pub fn unexplained(&self) -> Option<Duration> {
        self.audit.as_ref().filter(|audit| audit.suspect).map(|audit| audit.unexplained)
    }

    /// Why the runner must be stopped, if it must.
    pub fn check(&mut self, now: Progress) -> Option<String> {
        // Only going forward is progress, or a runner could keep itself alive by scribbling.
        if now.phase > self.last.phase || now.written > self.last.written {
            self.last = Progress { phase: now.phase.max(self.last.phase), ..now };
            self.excuse(Duration::ZERO);
            return self.audit();
        }
        let for_game = self.budget.game.map(|time| time.saturating_sub(self.last.think));
        let for_piece = self.budget.piece.filter(|_| self.last.phase == Phase::Playing);
        let (allowed, reason) = match (self.last.phase, for_game.into_iter().chain(for_piece).min())
        {
            (Phase::Init | Phase::Playing, Some(left)) => {
                (left.saturating_add(self.limits.grace), Reason::Grace)
            }
            (Phase::Init | Phase::Playing, None) => (UNTIMED_CALL, Reason::Untimed),
            _ => (self.limits.startup, Reason::Startup),
        };
        if self.stalled() < allowed / 8 {
            return None;
        }
        // On a crowded machine, time spent queueing for a core is nobody's fault.
        let (runner, stalled) = (self.runner, self.stalled());
        let interference = self.interference.get_or_insert_with(|| Interference::start(runner));
        if stalled < allowed {
            return None;
        }
        let queued = interference.measure().0.min(allowed.saturating_mul(MAX_STRETCH));
        let shown = |duration| humantime::format_duration(duration);
        (stalled.saturating_sub(queued) >= allowed).then(|| match reason {
            Reason::Grace => format!(
                "no answer {} after the budget was spent (limits.grace)",
                shown(self.limits.grace)
            ),
            Reason::Untimed => format!("no answer after {}", shown(allowed)),
            Reason::Startup => format!("not finished after {} (limits.startup)", shown(allowed)),
        })
    }

    fn audit(&mut self) -> Option<String> {
        let (now, audit) =
            (Instant::now(), self.audit.as_mut().filter(|_| self.last.phase == Phase::Playing)?);
        if audit.last_at.is_some_and(|last| now - last < AUDIT_EVERY) {
            return None;
        }
        audit.last_at = Some(now);
        let queued = |thread: &str| Usage::of_thread(thread).waited;
        let excused = audit.replaying + queued(&self.runner.to_string()) + queued("thread-self");
        let (since, first, excused_before) = *audit.first.get_or_insert((now, self.last, excused));
        let own_work = self
            .own_work
            .saturating_mul((self.last.written - first.written).try_into().unwrap_or(u32::MAX));
        let explained = [
            self.last.think.saturating_sub(first.think),
            excused.saturating_sub(excused_before),
            own_work,
        ];
        audit.unexplained = explained.into_iter().fold(now - since, Duration::saturating_sub);
        audit.suspect = audit.unexplained > (now - since) / 4 + 2 * AUDIT_EVERY;
        let endless =
            audit.suspect && audit.unexplained > self.budget.game?.saturating_add(UNTIMED_CALL);
        endless.then(|| "its clock does not run down".into())
    }
}

enum Reason {
    Grace,
    Untimed,
    Startup,
}
