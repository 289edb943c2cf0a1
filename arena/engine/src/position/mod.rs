//! A position: a board and a piece to place on it, with the settings of its game.
//!
//! `file` reads and writes the text form, and `expectation` says which moves are right. `landing`
//! describes a move, and `ranking` orders a contestant's candidates.

mod expectation;
mod file;
mod landing;
pub mod pieces;
pub mod ranking;

use std::sync::Arc;

use crate::manifest::ScenarioKeys;
use crate::model::record::Snapshot;
use crate::model::spec::Scenario;
use tetris_sdk::{Board, Game, Order, PieceIndex, Score};

pub use expectation::Expectation;
pub use file::PositionFile;
pub use landing::{Landing, Pose};

/// The pieces are listed, so the seed has no effect.
pub const SEED: u64 = 1;

/// What the command line says about a position. Each value overrules the file's key of that name.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub scenario: ScenarioKeys,
    pub piece: Option<String>,
    pub next: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Position {
    /// A game of one piece. Its order lists that piece and the next.
    pub scenario: Arc<Scenario>,
    pub start: Snapshot,
    pub expectation: Expectation,
}

impl Position {
    /// The position of `game`, in which a piece has just appeared.
    pub fn from_game(scenario: &Scenario, game: &Game) -> Self {
        let view = game.view();
        let pieces = [view.piece_index(), view.next_piece_index().unwrap_or(view.piece_index())];
        Self::new(scenario, game.board().clone(), pieces, view.points())
    }

    fn new(scenario: &Scenario, board: Board, pieces: [PieceIndex; 2], points: u64) -> Self {
        let (order, max_pieces) = (Order::List(pieces.into()), Some(1));
        Self {
            scenario: Arc::new(Scenario { order, max_pieces, ..scenario.clone() }),
            start: Snapshot { board, score: Score { points, ..Score::default() } },
            expectation: Expectation::default(),
        }
    }

    /// The referee, as the piece appears.
    pub fn game(&self) -> Game {
        self.start.resume(self.scenario.game(SEED))
    }
}
