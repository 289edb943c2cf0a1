//! The functions that a script may define, and what it is loaded for.

use std::fmt;

use tetris_player::RuleSet;

/// A function that the arena calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Function {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
}

impl fmt::Display for Function {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "fn {}({})", self.name, self.parameters.join(", "))
    }
}

pub const TETRIS: Function = Function { name: "tetris", parameters: &["game"] };
pub const PLACE: Function = Function { name: "place", parameters: &["game"] };
pub const VERSUS: Function = Function { name: "versus", parameters: &["game"] };
pub const QUALITY: Function = Function {
    name: "compute_move_quality",
    parameters: &["board", "piece", "position", "next_piece"],
};
pub const RATE: Function = Function { name: "rate", parameters: &["game", "candidate"] };
pub const WEIGHTS: Function = Function { name: "weights", parameters: &[] };
pub const INIT: Function = Function { name: "init", parameters: &["setup"] };
pub const IS_LEGAL_POSITION: Function =
    Function { name: "is_legal_position", parameters: &["board", "piece", "position"] };
pub const COLLAPSE_ROWS: Function = Function { name: "collapse_rows", parameters: &["board"] };

pub const FORMS: [Function; 5] = [TETRIS, PLACE, QUALITY, WEIGHTS, VERSUS];

/// Which of a script's functions play a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Tick,
    Place,
    Quality,
    /// A student's three functions, under the rules that they describe.
    Homework,
    Versus,
}

impl Form {
    pub fn function(self) -> Function {
        match self {
            Self::Tick => TETRIS,
            Self::Place => PLACE,
            Self::Versus => VERSUS,
            Self::Quality | Self::Homework => QUALITY,
        }
    }
}

/// What a script is loaded for.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub rules: RuleSet,
    /// `limits.memory`, which a runner also enforces on the whole process.
    pub memory: u64,
    /// Whether to leave the script to the interpreter even if it could be compiled.
    pub interpret: bool,
}
