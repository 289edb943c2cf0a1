//! The homework's reference solution.

use tetris_sdk::{Board, Piece, Position, QualityPlayer, Shape};

/// Keeps the highest cell as low as possible, and considers nothing else.
#[derive(Clone, Debug, Default)]
pub struct Lowest;

impl QualityPlayer for Lowest {
    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        next: Option<&Piece>,
    ) -> f64 {
        tetris_sdk::compute_move_quality(board, piece, position, next)
    }
}
