//! Brings a game's answers from a thread of their own, only a little sooner than they are wanted.

use std::io::ErrorKind::{InvalidData, UnexpectedEof};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};
use tetris_engine::bad_input;
use tetris_engine::model::record::{Answer, Replay, Snapshot, Step};
use tetris_engine::model::spec::Scenario;
use tetris_engine::runner::{self, Job, Observer, Pace};
use tetris_engine::store::{Store, StoredGame};
use tetris_sdk::{End, Game, Lock};

use crate::console::Console;

/// A contestant that was woken for each answer would think with cold caches, on its own clock.
const BATCH: usize = 512;

/// Where a game comes from.
#[derive(Clone, Debug)]
pub enum Source {
    Live(Job),
    Stored { db: PathBuf, game: Box<StoredGame> },
}

impl Source {
    pub fn scenario(&self) -> &Scenario {
        match self {
            Self::Live(job) => &job.scenario,
            Self::Stored { game, .. } => &game.scenario,
        }
    }

    pub fn seed(&self) -> u64 {
        match self {
            Self::Live(job) => job.seed,
            Self::Stored { game, .. } => game.seed,
        }
    }
}

pub enum Event {
    /// With the time used so far, where that is known.
    Answer(Answer, Option<Duration>),
    /// The record leaves out the pieces before this.
    Skip(Snapshot),
    End(Ending),
}

#[derive(Clone, Debug)]
pub struct Ending {
    pub end: End,
    pub think: Duration,
    pub detail: Option<String>,
    /// The last of what the contestant printed, unescaped.
    pub output: String,
}

/// A thread that is told to stop, and waited for, when this is dropped; so no runner and no scratch
/// folder outlives the screen. Drop first any channel that it may be blocked on.
pub struct Worker {
    thread: Option<JoinHandle<()>>,
    leash: Option<Sender<()>>,
}

/// A worker's side of the word to stop.
pub struct Leash(Receiver<()>);

impl Leash {
    pub fn is_held(&self) -> bool {
        self.0.try_recv() != Err(TryRecvError::Disconnected)
    }
}

impl Worker {
    pub fn spawn(work: impl FnOnce(Leash) + Send + 'static) -> Self {
        let (leash, far_end) = bounded(0);
        Self { thread: Some(std::thread::spawn(|| work(Leash(far_end)))), leash: Some(leash) }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.leash = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

type Batch = Result<Vec<Event>>;

pub struct Feed {
    batches: Receiver<Batch>,
    _worker: Worker,
}

impl Feed {
    /// A live game is taken up at `start`.
    pub fn start(source: Source, start: Snapshot) -> Self {
        let (to, batches) = bounded(1);
        let worker = Worker::spawn(move |leash| {
            let last = match source {
                Source::Live(job) => play(&job, &start, &to, leash),
                Source::Stored { db, game } => replay(&db, &game, &to),
            };
            let _ = to.send(last);
        });
        Self { batches, _worker: worker }
    }

    /// The next events; none if the deadline comes first.
    pub fn take(&self, deadline: Instant) -> Batch {
        match self.batches.recv_deadline(deadline) {
            Ok(batch) => batch,
            Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => Err(anyhow!("a game stopped before its end")),
        }
    }
}

/// Sends all batches but the last, which it returns.
fn play(job: &Job, start: &Snapshot, to: &Sender<Batch>, leash: Leash) -> Batch {
    let mut relay = Relay { to, leash, answers: Vec::new(), think: [Duration::ZERO; 2] };
    let Some(outcome) = runner::observe(job, Some(start), &mut relay, &Console)? else {
        return Ok(Vec::new());
    };
    let tetris_engine::model::outcome::Outcome { end, think, detail, output, .. } = outcome;
    let mut events = relay.events();
    events.push(Event::End(Ending { end, think, detail, output }));
    Ok(events)
}

struct Relay<'a> {
    to: &'a Sender<Batch>,
    leash: Leash,
    answers: Vec<Answer>,
    /// The clock before these answers, and after them.
    think: [Duration; 2],
}

impl Relay<'_> {
    /// The clock is read once a batch, so its answers get equal shares of the time.
    fn events(&mut self) -> Vec<Event> {
        let [before, after] = self.think;
        let share = after.saturating_sub(before) / self.answers.len().max(1) as u32;
        self.think = [after; 2];
        let timed = |(answer, count)| Event::Answer(answer, Some(before + share * count));
        self.answers.drain(..).zip(1..).map(timed).collect()
    }
}

impl Observer for Relay<'_> {
    fn answered(&mut self, answer: Answer, _: Option<Lock>, _: &Game, think: Duration) {
        self.answers.push(answer);
        self.think[1] = think;
    }

    fn pace(&mut self) -> Option<Pace> {
        if !self.answers.is_empty() {
            self.to.send(Ok(self.events())).ok()?;
        }
        self.leash.is_held().then_some(Pace { answers: BATCH as u32, ratings: false })
    }
}

/// Sends all batches but the last, which it returns.
fn replay(db: &Path, game: &StoredGame, to: &Sender<Batch>) -> Batch {
    let damaged = |why: &dyn std::fmt::Display| {
        let (file, id) = (db.display(), game.id);
        bad_input!("the game {id} in {file} is damaged ({why}); `arena verify` checks every game")
    };
    let explain = |error: std::io::Error| match error.kind() {
        InvalidData | UnexpectedEof => damaged(&error),
        _ => error.into(),
    };
    let store = Store::open_existing(db)?;
    let mut replay =
        Replay::new(&game.scenario, game.seed, store.record(game.id)?).map_err(explain)?;
    let (mut events, mut pieces) = (Vec::new(), 0);
    while let Some(step) = replay.step().map_err(explain)? {
        let before = std::mem::replace(&mut pieces, replay.game().score().pieces);
        events.push(match step {
            Step::Answer(answer, _) => Event::Answer(answer, None),
            Step::Skip if pieces < before => return Err(damaged(&"its record goes backward")),
            Step::Skip => Event::Skip(Snapshot::of(replay.game())),
        });
        if events.len() == BATCH && to.send(Ok(std::mem::take(&mut events))).is_err() {
            return Ok(events);
        }
    }
    if replay.game().score() != game.score {
        return Err(damaged(&"its record does not give its score"));
    }
    let StoredGame { end, think, detail, output, .. } = game.clone();
    events.push(Event::End(Ending { end, think, detail, output }));
    Ok(events)
}
