//! A worker's side of one runner: it replays the answers, watches the time, and finds out how the
//! game ended.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use tetris_sdk::{End, Rules};

use super::channel::{MAX_TIME, Phase, RING_BYTES, Shared};
use super::faults::Cause;
use super::play::GameEnd;
use super::process::Runner;
use super::scorer::{Scorer, tampered};
use super::watchdog::{Progress, Watchdog};
use super::wire::{Cursor, Event, GameOrders, Orders, Report};
use super::{Job, Observer, Pace, blame};
use crate::common::Host;
use crate::model::outcome::Outcome;
use crate::model::program::{Kind, Version};
use crate::model::record::Snapshot;
use crate::model::spec::{Limits, Scenario};
use crate::player::{Abilities, Counter, Refusal};
use crate::{host_failure, sandbox};

const LOOK_EVERY: Duration = Duration::from_millis(20);
/// A look that comes this late means that the whole machine stood still.
const FROZEN: Duration = Duration::from_millis(750);

/// A game that was played to its end.
pub struct Supervised {
    pub outcome: Outcome,
    /// Something outside the game may have cut it short, so it deserves another try.
    pub disturbed: bool,
}

/// `None` if `carry_on` or the observer said to stop.
pub fn game(
    job: &Job,
    start: Option<&Snapshot>,
    mut observer: Option<&mut (dyn Observer + '_)>,
    processor: Option<usize>,
    carry_on: impl Fn() -> bool,
) -> Result<Option<Supervised>> {
    let counter = Counter::of_this_machine();
    let game = Some(GameOrders {
        seed: job.seed,
        start: start.map(Snapshot::to_bytes),
        counter,
        processor,
    });
    let unwatched = Pace { answers: u32::MAX, ratings: false };
    let Some(pace) = observer.as_mut().map_or(Some(unwatched), |observer| observer.pace()) else {
        return Ok(None);
    };
    let mut runner = spawn(&job.version, Arc::clone(&job.scenario), job.limits, game, pace)?;
    // Only a library can reach the clock and the shared memory, and so forge what they say.
    let is_library = job.version.program.kind == Kind::Library;
    let audited = is_library && observer.is_none();
    let mut watchdog = Watchdog::new(runner.id(), &job.scenario, job.limits, audited);
    let mut replay =
        Replayer { scorer: Scorer::new(job, start)?, observer, counter, read: 0, is_sound: true };
    let mut disturbed = false;

    let overstay = loop {
        let before = Instant::now();
        let exited = runner.wait(LOOK_EVERY)?;
        let woke = Instant::now();
        if woke - before > FROZEN {
            disturbed = true;
            watchdog.excuse(woke - before);
        }
        if !carry_on() {
            return Ok(None);
        }
        // A runner prints before it answers, so what it printed for these answers is in the pipe.
        let waiting = runner.shared().flushed.load(Acquire) > replay.read;
        if let Some(observer) = &mut replay.observer {
            runner.pass_on_output(|bytes| observer.printed(bytes))?;
        }
        let shared = runner.shared();
        if exited || shared.phase() == Phase::Done {
            break None;
        }
        if waiting || replay.observer.is_some() {
            let before = replay.read;
            // A runner that waits after each answer has nothing to show before it waits.
            if waiting || shared.batch.load(Relaxed) > 1 {
                replay.catch_up(shared)?;
            }
            if !replay.is_sound {
                break None;
            }
            if let Some(observer) = &mut replay.observer {
                let Some(pace) = observer.pace() else { return Ok(None) };
                set_pace(shared, pace);
            }
            if replay.read > before {
                shared.read.store(replay.read, Release);
                runner.ring();
                watchdog.excuse(woke.elapsed());
            }
        }
        if let Some(reason) = watchdog.check(progress(runner.shared(), counter)) {
            break Some(reason);
        }
    };

    let stalled = watchdog.stalled();
    let ending = Ending::of(&mut runner, overstay, job.limits)?;
    let Progress { phase, mut think, .. } = progress(runner.shared(), counter);
    if let Some(observer) = &mut replay.observer {
        runner.pass_on_output(|bytes| observer.printed(bytes))?;
    }
    replay.catch_up(runner.shared())?;
    let mut game_end = match (Report::receive(runner.shared()), phase) {
        _ if !replay.is_sound => tampered(),
        (Some(Report::Played(game_end)), Phase::Done) => game_end,
        (Some(Report::Played(mut game_end)), Phase::Term) => {
            game_end.add(&ending.detail);
            game_end.failed_after_game = true;
            game_end
        }
        (Some(Report::Refused(refusal)), Phase::Done) => {
            GameEnd::new(End::Crashed, format!("on load: {}", refusal.message))
        }
        (Some(Report::HostFailed(why)), Phase::Done) if !is_library => {
            return Err(host_failure!("{why}"));
        }
        (_, Phase::Term | Phase::Done) => tampered(),
        _ => GameEnd::new(ending.end, ending.detail),
    };
    if game_end.end == End::Hung && phase != Phase::Loading {
        think = think.saturating_add(stalled);
    }
    let unexplained = watchdog.unexplained();
    if let Some(time) = unexplained {
        game_end.add(&format!(
            "flagged: its clock and ticks do not explain {} ms of its wall time",
            time.as_millis()
        ));
    }
    let outcome = replay.scorer.finish(game_end, think.min(MAX_TIME), runner.output())?;
    let conditions = job.scenario.time.map(|_| runner.shared().conditions());
    let outcome = Outcome { flagged: unexplained.is_some(), conditions, ..outcome };
    drop(runner);
    blame::check_end(outcome.end, &job.version.program, job.limits)?;
    Ok(Some(Supervised { outcome, disturbed: disturbed || ending.from_outside }))
}

/// Loads a contestant in a runner and gives it its params, without playing.
pub fn probe(
    version: &Arc<Version>,
    rules: Rules,
    limits: Limits,
    host: &dyn Host,
) -> Result<Result<Abilities, Refusal>> {
    sandbox::warn_of_missing_guards(host);
    let scenario = Arc::new(Scenario::standard(rules));
    let mut runner =
        spawn(version, Arc::clone(&scenario), limits, None, Pace { answers: 1, ratings: false })?;
    let mut watchdog = Watchdog::new(runner.id(), &scenario, limits, false);
    let overstay = loop {
        let before = Instant::now();
        if runner.wait(LOOK_EVERY)? || runner.shared().phase() == Phase::Done {
            break None;
        }
        if host.is_cancelled() {
            bail!("interrupted");
        }
        if before.elapsed() > FROZEN {
            watchdog.excuse(before.elapsed());
        }
        if let Some(reason) =
            watchdog.check(Progress { phase: Phase::Loading, written: 0, think: Duration::ZERO })
        {
            break Some(reason);
        }
    };
    let ending = Ending::of(&mut runner, overstay, limits)?;
    let mut refusal = match Report::receive(runner.shared()) {
        Some(Report::Loaded(abilities)) => return Ok(Ok(abilities)),
        Some(Report::Refused(refusal)) => refusal,
        Some(Report::HostFailed(why)) if version.program.kind != Kind::Library => {
            return Err(host_failure!("{why}"));
        }
        _ => Refusal::new(ending.detail),
    };
    let output = runner.output();
    drop(runner);
    blame::check_failure(&version.program, limits)?;
    let lines: Vec<_> = output.trim_end().lines().collect();
    if !lines.is_empty() {
        refusal.message += &format!(
            "\nits last output was:\n    {}",
            lines[lines.len().saturating_sub(12)..].join("\n    ")
        );
    }
    Ok(Err(refusal))
}

fn spawn(
    version: &Arc<Version>,
    scenario: Arc<Scenario>,
    limits: Limits,
    game: Option<GameOrders>,
    pace: Pace,
) -> Result<Runner> {
    let orders =
        Orders { version: Arc::clone(version), scenario, limits, arena: std::process::id(), game };
    Runner::spawn(&orders, |shared| set_pace(shared, pace))
        .map_err(|error| host_failure!("{error:#}"))
}

fn set_pace(shared: &Shared, pace: Pace) {
    shared.batch.store(pace.answers, Relaxed);
    shared.ratings.store(pace.ratings.into(), Relaxed);
}

fn progress(shared: &Shared, counter: Counter) -> Progress {
    let (phase, written) = (shared.phase(), shared.written.load(Acquire));
    Progress { phase, written, think: counter.duration(shared.spent.load(Relaxed)) }
}

/// Takes events from the ring to the scorer and the observer.
struct Replayer<'a, 'b> {
    scorer: Scorer,
    observer: Option<&'a mut (dyn Observer + 'b)>,
    counter: Counter,
    read: u64,
    /// False once the ring has held something that no runner writes.
    is_sound: bool,
}

impl Replayer<'_, '_> {
    fn catch_up(&mut self, shared: &Shared) -> Result<()> {
        let Progress { written, think, .. } = progress(shared, self.counter);
        self.is_sound &= (self.read..=self.read + RING_BYTES as u64).contains(&written);
        let mut cursor = Cursor { shared, at: self.read };
        while self.is_sound && cursor.at < written {
            match (cursor.take_event(), &mut self.observer) {
                (Some(Event::Answer(answer)), observer) if self.scorer.accepts(answer) => {
                    let lock = self.scorer.apply(answer)?;
                    if let Some(observer) = observer {
                        observer.answered(answer, lock, self.scorer.game(), think);
                    }
                }
                (Some(Event::Ratings(ratings)), Some(observer)) => observer.rated(ratings),
                _ => self.is_sound = false,
            }
        }
        self.read = cursor.at;
        Ok(())
    }
}

/// What to say of a runner that did not get to say it.
struct Ending {
    end: End,
    detail: String,
    /// It died of a signal that a person, a scheduler or the kernel sends.
    from_outside: bool,
}

impl Ending {
    /// Stops the runner.
    fn of(runner: &mut Runner, overstay: Option<String>, limits: Limits) -> Result<Self> {
        let died = runner.wait(Duration::ZERO)?;
        let status = runner.stop()?;
        let phase = runner.shared().phase();
        let from_outside = died && phase != Phase::Done && is_from_outside(status);
        if !runner.said_hello() && overstay.is_none() && !from_outside {
            return Err(host_failure!(
                "a runner {} before it loaded its contestant: {}",
                sandbox::describe_exit(status),
                runner.output().trim()
            ));
        }
        let when = match phase {
            Phase::Loading => "on load",
            Phase::Init => "in InitTetris",
            Phase::Playing => "in mid-game",
            Phase::Term | Phase::Done => "in TermTetris",
        };
        if let Some(reason) = overstay {
            return Ok(Self {
                end: End::Hung,
                detail: format!("stopped {when}: {reason}"),
                from_outside,
            });
        }
        let cause = match Cause::noted_in(runner.shared()) {
            Some(Cause::Memory) => {
                format!(": it ran out of memory (limits.memory is {} MiB)", limits.memory >> 20)
            }
            Some(Cause::Board) => {
                ": it wrote to the board that it was shown, which is read-only".into()
            }
            Some(Cause::Stack) => ": stack overflow".into(),
            Some(Cause::Null) => ": it used a null pointer".into(),
            None => String::new(),
        };
        Ok(Self {
            end: End::Crashed,
            detail: format!("{} {when}{cause}", sandbox::describe_exit(status)),
            from_outside,
        })
    }
}

fn is_from_outside(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
}
