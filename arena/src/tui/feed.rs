//! Brings a game's answers from a thread of their own, only a little sooner than they are wanted.

use std::io::ErrorKind::{InvalidData, UnexpectedEof};
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, TryRecvError, bounded};
use tetris_common::bad_input;
use tetris_engine::model::outcome::Outcome;
use tetris_engine::model::record::{Answer, Replay, Snapshot, Step};
use tetris_engine::model::spec::{Limits, Scenario};
use tetris_engine::runner::{self, Job, Observer, Pace};
use tetris_engine::store::{Store, StoredGame};
use tetris_entry::program::Kind;
use tetris_sdk::{End, Game, Lock};

use super::printed::{Output, OutputBuffer};
use crate::console::Console;

/// A contestant that was woken for each answer would think with cold caches, on its own clock.
const BATCH: usize = 512;
/// But only then is it known which piece a line was printed for. So a contestant gives single
/// answers until it has been silent for this many.
const SINGLE_ANSWERS: u32 = 8192;
const SEND_EVERY: Duration = Duration::from_millis(20);

/// Where a game comes from.
#[derive(Clone, Debug)]
pub enum GameSource {
    Live(Job),
    Stored { db: PathBuf, game: Box<StoredGame> },
}

impl GameSource {
    pub fn scenario(&self) -> &Scenario {
        match self {
            Self::Live(job) => &job.scenario,
            Self::Stored { game, .. } => &game.scenario,
        }
    }

    pub fn limits(&self) -> Limits {
        match self {
            Self::Live(job) => job.limits,
            Self::Stored { game, .. } => game.limits,
        }
    }

    /// The id of the version that plays.
    pub fn version(&self) -> &str {
        match self {
            Self::Live(job) => &job.version.id,
            Self::Stored { game, .. } => &game.version,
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
    Printed(Output),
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
    stop: Option<Sender<()>>,
}

/// Tells a worker's thread when its [`Worker`] has been dropped.
#[derive(Debug)]
pub struct StopSignal(Receiver<()>);

impl StopSignal {
    pub fn is_raised(&self) -> bool {
        self.0.try_recv() == Err(TryRecvError::Disconnected)
    }
}

impl Worker {
    pub fn spawn(work: impl FnOnce(StopSignal) + Send + 'static) -> Self {
        let (stop, receiver) = bounded(0);
        Self { thread: Some(std::thread::spawn(|| work(StopSignal(receiver)))), stop: Some(stop) }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.stop = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

type Batch = Result<Vec<Event>>;

pub struct Feed {
    batches: Receiver<Batch>,
    _worker: Worker,
}

impl Feed {
    /// A live game is resumed at `start`.
    pub fn start(source: GameSource, start: Snapshot) -> Self {
        let (to, batches) = bounded(1);
        let worker = Worker::spawn(move |stop| {
            let last = match source {
                GameSource::Live(job) => play(&job, &start, &to, stop),
                GameSource::Stored { db, game } => replay(&db, &game, &to),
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
fn play(job: &Job, start: &Snapshot, to: &Sender<Batch>, stop: StopSignal) -> Batch {
    let can_print = !matches!(job.version.program.kind, Kind::Builtin { .. });
    let mut relay = Relay {
        to,
        stop,
        events: Vec::new(),
        sent: Instant::now(),
        answers: Vec::new(),
        think: [Duration::ZERO; 2],
        output: OutputBuffer::default(),
        pieces: [start.score.pieces; 3],
        single_answers: if can_print { SINGLE_ANSWERS } else { 0 },
    };
    let Some(outcome) = runner::observe(job, Some(start), &mut relay, &Console)? else {
        return Ok(Vec::new());
    };
    let Outcome { end, think, detail, output, .. } = outcome;
    relay.pieces[1] = relay.pieces[2];
    relay.close_batch();
    relay.events.push(Event::End(Ending { end, think, detail, output }));
    Ok(relay.events)
}

struct Relay<'a> {
    to: &'a Sender<Batch>,
    stop: StopSignal,
    /// Not sent yet, and when the last ones were.
    events: Vec<Event>,
    sent: Instant,
    /// The runner's current batch.
    answers: Vec<Answer>,
    /// The clock before these answers, and after them.
    think: [Duration; 2],
    output: OutputBuffer,
    /// The pieces of the first answer, of the last one, and of the next.
    pieces: [u64; 3],
    /// How many more answers are asked for one by one.
    single_answers: u32,
}

impl Relay<'_> {
    /// The clock is read once a batch, so its answers get equal shares of the time.
    fn close_batch(&mut self) {
        let ([before, after], [first, last, next]) = (self.think, self.pieces);
        let share = after.saturating_sub(before) / self.answers.len().max(1) as u32;
        (self.think, self.pieces) = ([after; 2], [next; 3]);
        self.events.extend(self.output.take(first..=last).map(Event::Printed));
        let timed = |(answer, count)| Event::Answer(answer, Some(before + share * count));
        self.events.extend(self.answers.drain(..).zip(1..).map(timed));
    }
}

impl Observer for Relay<'_> {
    fn printed(&mut self, bytes: &[u8]) {
        self.output.push(bytes);
        if !bytes.is_empty() {
            self.single_answers = SINGLE_ANSWERS;
        }
    }

    fn answered(&mut self, answer: Answer, _: Option<Lock>, game: &Game, think: Duration) {
        self.answers.push(answer);
        self.think[1] = think;
        self.pieces = [self.pieces[0], self.pieces[2], game.score().pieces];
        self.single_answers = self.single_answers.saturating_sub(1);
    }

    fn pace(&mut self) -> Option<Pace> {
        if !self.answers.is_empty() {
            self.close_batch();
        }
        let is_due = self.events.len() >= BATCH || self.sent.elapsed() >= SEND_EVERY;
        if is_due && !self.events.is_empty() {
            self.to.send(Ok(std::mem::take(&mut self.events))).ok()?;
            self.sent = Instant::now();
        }
        let answers = if self.single_answers > 0 { 1 } else { BATCH as u32 };
        (!self.stop.is_raised()).then_some(Pace { answers, ratings: false })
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
            Step::Skip => Event::Skip(Snapshot::from_game(replay.game())),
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
