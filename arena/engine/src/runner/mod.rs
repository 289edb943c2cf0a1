//! Plays games: each in a fresh runner process, watched by a worker thread that keeps the score.

mod blame;
mod channel;
mod child;
mod cores;
mod ending;
mod faults;
mod in_process;
mod play;
mod probe;
mod process;
mod scheduler;
mod scorer;
mod streams;
mod supervise;
pub mod versus;
mod watchdog;
mod wire;

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tetris_common::Host;
use tetris_sdk::{Game, Lock, Placement};

use crate::model::outcome::Outcome;
use crate::model::record::{Answer, Snapshot};
use crate::model::spec::{Limits, RecordMode, Scenario};
use crate::model::version::Version;

pub use child::serve;
pub use in_process::{Confine, with_player};
pub use probe::probe;
pub use scheduler::{Finish, Scheduler};
pub use streams::detach as detach_streams;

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
    /// The seed is secret, so the runner learns each piece only when the rules show it.
    pub is_sealed: bool,
    /// In versus. Without one, the version plays against itself.
    pub opponent: Option<Arc<Version>>,
    pub seat: usize,
}

impl Job {
    /// A game on a public seed, whose record keeps its ends.
    pub fn new(version: Arc<Version>, scenario: Arc<Scenario>, seed: u64, limits: Limits) -> Self {
        Self {
            version,
            scenario,
            seed,
            limits,
            record: RecordMode::Ends,
            is_sealed: false,
            opponent: None,
            seat: 0,
        }
    }

    /// The contestant's version, and then the opponent's.
    fn versions(&self) -> [&Arc<Version>; 2] {
        [&self.version, self.opponent.as_ref().unwrap_or(&self.version)]
    }
}

/// Follows a game as it is played. The runner waits, off the clock, while these methods run.
pub trait Observer {
    /// The contestant's ratings of the new piece's candidates, before it answers.
    fn rated(&mut self, _ratings: Vec<(Placement, f64)>) {}

    /// What the contestant has printed since the last call. It comes before the answers that the
    /// contestant gave afterwards.
    fn printed(&mut self, _bytes: &[u8]) {}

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
    host: &dyn Host,
) -> Result<Option<Outcome>> {
    let played = supervise::game(job, start, Some(observer), None, || !host.is_cancelled())?;
    Ok(played.map(|played| played.outcome))
}

fn worker_thread() -> std::thread::Builder {
    // As much stack as a runner's main thread has, for games that are played in process.
    std::thread::Builder::new().name("worker".into()).stack_size(8 << 20)
}
