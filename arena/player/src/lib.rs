//! What the game loop needs of a loaded contestant, whatever it is written in, and the clock that
//! times it. This crate knows nothing of processes or files, and promises no API.

mod clock;
pub mod homework;
mod rule_set;

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tetris_common::error::{HostFailure, is_bad_input};
use tetris_sdk::{Candidate, End, Game, Lock, Move, Placement, versus};

pub use clock::{Budget, Charge, Clock, Counter, Waits};
pub use rule_set::RuleSet;

/// Keys and values as they were typed, in that order.
pub type Params = Vec<(String, String)>;

/// A contestant that has been loaded and given its params.
///
/// In `init`, `tick` and `place` it wraps exactly the contestant's own work in one
/// [`Clock::charge`]. The game loop sees to the budget.
pub trait Player {
    fn abilities(&self) -> Abilities;

    /// `game` may have been resumed, so its board need not be empty.
    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault>;

    /// Asked only if it has the ability.
    fn tick(&mut self, _game: &Game, _clock: &mut Clock) -> Result<Move, Fault> {
        unreachable!("only abilities are asked for")
    }

    /// Asked only if it has the ability.
    fn place(&mut self, _game: &Game, _clock: &mut Clock) -> Result<Answer, Fault> {
        unreachable!("only abilities are asked for")
    }

    /// Asked only if it has the ability. The move need not be legal.
    fn versus(
        &mut self,
        _view: &versus::View,
        _clock: &mut Clock,
    ) -> Result<versus::Move, Forfeit> {
        unreachable!("only abilities are asked for")
    }

    /// Off the clock: `game` has a board that the contestant's own moves may not have made.
    fn replaced(&mut self, _game: &Game) {}

    /// Stops or continues whatever the contestant runs between calls.
    fn set_paused(&mut self, _is_paused: bool) {}

    /// Off the clock: a piece has locked, and `game` has moved on to the next.
    fn locked(&mut self, _lock: &Lock, _game: &Game) {}

    /// Off the clock, and only for `arena watch`: how it rates this placement of a new piece.
    fn rate(&mut self, _game: &Game, _placement: Placement) -> Option<f64> {
        None
    }

    /// The places where a compiled script has needed the interpreter so far, the costliest first.
    fn hotspots(&self) -> Vec<Hotspot> {
        Vec::new()
    }

    fn term(&mut self, game: &Game) -> Result<(), Fault>;
}

/// A placement as a contestant gave it, in range or not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Answer {
    pub turns: i64,
    pub column: i64,
    /// Where the piece's top row is to lock. It is given for a place that needs a route of its own.
    pub landing_row: Option<i64>,
}

impl Answer {
    #[inline]
    pub fn new(turns: i64, column: i64) -> Self {
        Self { turns, column, landing_row: None }
    }
}

impl From<Placement> for Answer {
    #[inline]
    fn from(Placement { turns, column }: Placement) -> Self {
        Self::new(turns.get() as i64, column as i64)
    }
}

impl From<Candidate> for Answer {
    fn from(candidate: Candidate) -> Self {
        Self {
            landing_row: candidate.slides.then_some(candidate.landing.row.into()),
            ..candidate.placement.into()
        }
    }
}

/// Time that a compiled script has spent in the interpreter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hotspot {
    /// The file, the line and the cause.
    pub place: String,
    pub time: Duration,
}

/// How a contestant can be asked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    pub tick: bool,
    pub place: bool,
    pub versus: bool,
    /// For a `weights()` script: the features that it weights. Params of these names overrule them.
    pub weights: Option<Vec<(String, f64)>>,
    /// For a script: the params that it reads, each with its default if it has one. `None` if
    /// they cannot be known.
    pub params: Option<Vec<(String, Option<String>)>>,
    /// For a script: the numbers in its constant maps, each as the param that overrules it.
    pub constants: Params,
}

/// What went wrong inside a contestant. It becomes the `detail` of a game that ends `crashed`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault(pub String);

/// Why a contestant has no move in a versus game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit(pub End, pub String);

impl Forfeit {
    /// The move that an answer names by its index among the candidates.
    pub fn unless_listed(view: &versus::View, index: i64) -> Result<versus::Move, Self> {
        let moves = view.moves();
        moves.get(index as usize).copied().ok_or_else(|| {
            let last = moves.len().saturating_sub(1);
            let reason = format!("its answer is not one of the candidates 0 to {last}");
            Self(End::IllegalPlacement, reason)
        })
    }
}

impl From<Fault> for Forfeit {
    fn from(Fault(detail): Fault) -> Self {
        Self(End::Crashed, detail)
    }
}

/// Why a contestant cannot play at all.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// The cause and the fix, without the contestant's name.
    pub message: String,
    /// The key of the param at fault, if one is.
    pub param: Option<String>,
    /// The last lines that it printed. They are shown to the user, and never stored.
    pub output: Vec<String>,
    /// It was loaded for a solo game, and only plays versus.
    pub is_versus_only: bool,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)?;
        if self.output.is_empty() {
            return Ok(());
        }
        write!(f, "\nits last output was:\n    {}", self.output.join("\n    "))
    }
}

impl Refusal {
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), param: None, output: Vec::new(), is_versus_only: false }
    }

    pub fn versus_only() -> Self {
        let message =
            "it only plays the two-player game; use --rules versus (`rules: versus` in a scenario)";
        Self { is_versus_only: true, ..Self::new(message) }
    }

    pub fn of_param(key: &str, reason: &str) -> Self {
        Self {
            param: Some(key.into()),
            ..Self::new(format!("the param `{key}` was refused: {reason}"))
        }
    }
}

/// Why a contestant was not loaded.
#[derive(Debug)]
pub enum LoadError {
    Refused(Refusal),
    /// The machine is at fault, so this is no result.
    Host(HostFailure),
}

impl From<Refusal> for LoadError {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

/// Only bad input is the contestant's fault.
impl From<anyhow::Error> for LoadError {
    fn from(error: anyhow::Error) -> Self {
        if is_bad_input(&error) {
            return Self::Refused(Refusal::new(format!("{error:#}")));
        }
        Self::Host(error.downcast().unwrap_or_else(|error| HostFailure(format!("{error:#}"))))
    }
}
