//! What playing one game gives.

use std::time::Duration;

use tetris_player::Hotspot;
use tetris_sdk::{End, Score};

use super::record::Record;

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
    /// The contestant failed in `TermTetris`, after the game had ended. `detail` says how.
    pub failed_after_game: bool,
    /// `None` for an untimed game.
    pub conditions: Option<Conditions>,
    /// Where a compiled script needed the interpreter, the costliest place first.
    pub hotspots: Vec<Hotspot>,
    pub record: Record,
    /// The other side of a versus game.
    pub opponent: Option<Box<Outcome>>,
}

impl Outcome {
    /// This outcome, and the opponent's if there is one.
    pub fn sides(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(self.opponent.as_deref())
    }

    /// The part of the thinking time that a compiled script spent in the interpreter.
    pub fn interpreted(&self) -> Duration {
        let times = self.hotspots.iter().map(|hotspot| hotspot.time);
        times.fold(Duration::ZERO, Duration::saturating_add).min(self.think)
    }
}

/// What the machine was doing while a timed game was played.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Conditions {
    /// How long the contestant waited for a core inside its calls.
    pub waited: Duration,
    /// The part of that wait that was not charged.
    pub refunded: Duration,
    /// Millions of calibration steps per second on the game's core; 0 if it is unknown.
    pub speed: f64,
    /// A random number that the games which were played together share.
    pub sitting: u64,
}
