//! Plays games: each in a fresh runner process, watched by a worker thread that keeps the score.

mod channel;
mod child;
mod clock;
mod faults;
mod in_process;
mod library;
mod load;
mod native;
mod play;
mod player;
mod pool;
mod process;
mod scorer;
mod streams;
mod supervise;
mod watchdog;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tetris_sdk::{End, Game, Lock, Placement, Score};

pub use child::serve;
pub use clock::{Clock, Counter};
pub use player::{Abilities, Fault, Player, Refusal};
pub use supervise::probe;

use crate::contestant::Version;
use crate::record::{Answer, Record, Snapshot};
use crate::spec::{Limits, RecordMode, Scenario};

/// The first argument that makes the arena a runner.
pub const ROLE: &str = "__runner";

/// One game to play.
#[derive(Clone, Debug)]
pub struct Job {
    pub version: Arc<Version>,
    pub scenario: Arc<Scenario>,
    pub seed: u64,
    pub limits: Limits,
    pub record: RecordMode,
}

/// How a game went, by the worker's own referee.
#[derive(Debug)]
pub struct Outcome {
    pub score: Score,
    pub think: Duration,
    pub end: End,
    pub detail: Option<String>,
    /// The last of what the contestant printed, unescaped.
    pub output: String,
    /// Its wall time was more than its clock and ticks explain.
    pub flagged: bool,
    pub record: Record,
}

/// How many games are played at once, and where.
#[derive(Clone, Copy, Debug)]
pub struct Workers {
    pub jobs: usize,
    pub in_process: bool,
}

/// Why [`Workers::play`] returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    /// Every game was played.
    Done,
    /// The caller broke off.
    Stopped,
    /// By Ctrl-C or a signal, which the caller has asked for with `interrupt::install`.
    Interrupted,
}

/// Follows a game as it is played. The runner waits, off the clock, while these methods run.
pub trait Observer {
    /// The contestant's ratings of the new piece's candidates, before it answers.
    fn rated(&mut self, _ratings: Vec<(Placement, f64)>) {}

    /// `game` has just applied `answer`; `think` is the time used so far, to the nearest batch.
    fn answered(&mut self, answer: Answer, lock: Option<Lock>, game: &Game, think: Duration);

    /// Asked before the first answer, after each batch, and every few hundredths of a second while
    /// the contestant thinks. `None` abandons the game.
    fn pace(&mut self) -> Option<Pace>;
}

/// How a watched game goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pace {
    /// How many answers the runner may give before it waits for the observer; at least 1.
    pub answers: u32,
    /// Whether to ask for ratings.
    pub ratings: bool,
}

/// Plays one game in a runner, on this thread, from `start` or else from its beginning. `None` if
/// it was abandoned or interrupted.
pub fn observe(
    job: &Job,
    start: Option<&Snapshot>,
    observer: &mut dyn Observer,
) -> Result<Option<Outcome>> {
    let played = supervise::game(job, start, Some(observer), || !crate::interrupt::requested())?;
    Ok(played.map(|played| played.outcome))
}
