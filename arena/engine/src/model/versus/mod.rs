//! A versus game as it is stored: a row of `games` for each side, both with the whole record.

mod record;
mod scene;

use tetris_sdk::versus::Game;
use tetris_sdk::{End, Score};

pub use record::{Recorder, Replay, decode, encode};
pub use scene::{Cell, Scene};

/// A side's `points`. A loss earns none.
pub const WIN: u64 = 2;
pub const DRAW: u64 = 1;

/// One side of a finished game. Its `ticks` hold its attack, as they would only repeat its pieces.
pub fn score(game: &Game, seat: usize) -> Score {
    let totals = game.totals(seat);
    let points = game.winner().map_or(DRAW, |winner| WIN * u64::from(winner == seat));
    Score { points, pieces: totals.pieces, rows: totals.rows, ticks: totals.attack }
}

pub fn attack(score: Score) -> u64 {
    score.ticks
}

pub fn result(score: Score) -> &'static str {
    match score.points {
        WIN => "win",
        DRAW => "draw",
        _ => "loss",
    }
}

pub fn is_forfeit(end: End) -> bool {
    !matches!(end, End::Won | End::ToppedOut | End::PieceLimit)
}
