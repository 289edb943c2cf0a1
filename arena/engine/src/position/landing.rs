//! Where a piece is, and where a move puts it.

use std::fmt;

use crate::model::record::Answer;
use tetris_sdk::{End, Falling, Features, Game, Lock, Position, Shape, Turn};

/// A turned piece at some place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pose {
    pub shape: Shape,
    pub position: Position,
}

impl Pose {
    /// The game's active piece, if it were here.
    pub fn new(game: &Game, falling: Falling) -> Self {
        Self { shape: *game.view().piece().shape(falling.turns), position: falling.position }
    }

    pub fn covers(&self, row: i32, column: i32) -> bool {
        let (row, column) = (row - self.position.row, column - self.position.column);
        (0..self.shape.height() as i32).contains(&row)
            && (0..self.shape.width() as i32).contains(&column)
            && self.shape.is_filled(row as usize, column as usize)
    }
}

impl From<Lock> for Pose {
    fn from(Lock { shape, position, .. }: Lock) -> Self {
        Self { shape, position }
    }
}

/// Where a move leaves its piece, before any row collapses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Landing {
    pub turns: Turn,
    pub pose: Pose,
}

impl Landing {
    /// Where these answers bring the active piece. `None` if they stop before it comes to rest.
    pub fn after(game: &Game, answers: &[Answer]) -> Option<Self> {
        let mut game = game.clone();
        answers.iter().find_map(|&answer| {
            let turns = match answer {
                Answer::Placement(placement) => placement.turns,
                // The tick in which a piece locks cannot turn it.
                Answer::Move(_) => game.view().falling().turns,
            };
            let pose = answer.apply(&mut game).map(Pose::from).or_else(|| {
                (game.end() == Some(End::ToppedOut))
                    .then(|| Pose::new(&game, game.view().falling()))
            })?;
            Some(Self { turns, pose })
        })
    }

    pub fn tops_out(&self) -> bool {
        self.pose.position.row < 0
    }

    /// `game` is as the piece appeared.
    pub fn features(&self, game: &Game) -> Features {
        Features::after(game.board(), &self.pose.shape, self.pose.position)
    }
}

/// As `accept` and `reject` take it.
impl fmt::Display for Landing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "turns {}, column {}", self.turns.get(), self.pose.position.column)
    }
}
