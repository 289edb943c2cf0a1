//! A worker's side of one runner: it replays the answers, watches the time, and finds out how the
//! game ended.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::host_failure;
use tetris_entry::program::Kind;
use tetris_player::Counter;
use tetris_sdk::{End, Order};

use super::channel::{MAX_TIME, Phase, RING_BYTES, Shared};
use super::cores::Pinned;
use super::ending::{Ending, Stop};
use super::process::Runner;
use super::scorer::{Scorer, tampered};
use super::watchdog::{Progress, Watchdog};
use super::wire::{Cursor, Event, GameOrders, Orders};
use super::{Job, Observer, Pace, blame};
use crate::model::outcome::Outcome;
use crate::model::record::Snapshot;
use crate::model::spec::{Limits, Scenario};
use crate::model::version::Version;

pub(super) const LOOK_EVERY: Duration = Duration::from_millis(20);
/// A look that comes this late means that the whole machine stood still.
pub(super) const FROZEN: Duration = Duration::from_millis(750);
/// The most that it takes the kernel to go from a runner to its worker and back.
const ROUND_TRIP: Duration = Duration::from_micros(if cfg!(debug_assertions) { 50 } else { 10 });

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
        seed: (!job.is_sealed).then_some(job.seed),
        start: start.map(Snapshot::to_bytes),
        counter,
        processor,
    });
    let unwatched = Pace { answers: u32::MAX, ratings: false };
    let Some(pace) = observer.as_mut().map_or(Some(unwatched), |observer| observer.pace()) else {
        return Ok(None);
    };
    let (scorer, mut scenario) = (Scorer::new(job, start)?, Arc::clone(&job.scenario));
    // A sealed runner waits for its worker after each piece, which is quickest on one processor.
    let _pinned = processor.filter(|_| job.is_sealed).map(Pinned::new);
    if job.is_sealed {
        // A list would give the later pieces away.
        Arc::make_mut(&mut scenario).order = Order::Uniform;
    }
    let mut runner = spawn(&job.version, scenario, job.limits, game, |shared| {
        set_pace(shared, pace);
        shared.show_pieces(scorer.game());
    })?;
    // Only a library can reach the clock and the shared memory, and so forge what they say.
    let is_library = job.version.program.kind == Kind::Library;
    let audited = is_library && observer.is_none();
    let mut watchdog = Watchdog::new(runner.id(), &job.scenario, job.limits, audited);
    let mut replay = Replayer { scorer, observer, counter, read: 0, is_sound: true };
    let mut disturbed = false;

    let stop = loop {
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
        let read_before = replay.read;
        if waiting || replay.observer.is_some() {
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
            if replay.read > read_before {
                shared.show_pieces(replay.scorer.game());
                shared.read.store(replay.read, Release);
                watchdog.excuse(woke.elapsed() + ROUND_TRIP);
            }
        }
        if let Some(reason) = watchdog.check(progress(runner.shared(), counter)) {
            break Some(Stop::Overstay(reason));
        }
        if runner.has_filled_scratch() {
            break Some(Stop::FullScratch);
        }
        // Last, so that this thread is asleep by the time that the contestant thinks.
        if replay.read > read_before {
            runner.wake();
        }
    };

    let stalled = watchdog.stalled();
    let ending = Ending::find(&mut runner, stop, &job.version.program, job.limits)?;
    let Progress { phase, mut think, .. } = progress(runner.shared(), counter);
    if let Some(observer) = &mut replay.observer {
        runner.pass_on_output(|bytes| observer.printed(bytes))?;
    }
    replay.catch_up(runner.shared())?;
    let mut game_end = match replay.is_sound {
        true => ending.game_end(runner.shared(), is_library)?,
        false => tampered(),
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
    game_end.detail = game_end.detail.map(|detail| runner.without_paths(&detail));
    let outcome = replay.scorer.finish(game_end, think.min(MAX_TIME), runner.output())?;
    let conditions = job.scenario.is_timed().then(|| runner.shared().conditions());
    let outcome = Outcome { flagged: unexplained.is_some(), conditions, ..outcome };
    if blame::is_failure(outcome.end) && !ending.has_filled_scratch {
        // While its files are still there: another game's may have taken the room for a moment.
        disturbed |= blame::is_disk_full();
    }
    drop(runner);
    if !ending.has_filled_scratch {
        blame::check_end(outcome.end, &job.version.program, job.limits)?;
    }
    Ok(Some(Supervised { outcome, disturbed: disturbed || ending.from_outside }))
}

pub(super) fn spawn(
    version: &Arc<Version>,
    scenario: Arc<Scenario>,
    limits: Limits,
    game: Option<GameOrders>,
    prepare: impl FnOnce(&Shared),
) -> Result<Runner> {
    let orders =
        Orders { version: Arc::clone(version), scenario, limits, arena: std::process::id(), game };
    Runner::spawn(&orders, prepare).map_err(|error| host_failure!("{error:#}"))
}

fn set_pace(shared: &Shared, pace: Pace) {
    shared.batch.store(pace.answers, Relaxed);
    shared.ratings.store(pace.ratings.into(), Relaxed);
}

pub(super) fn progress(shared: &Shared, counter: Counter) -> Progress {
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
