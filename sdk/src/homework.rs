//! The reference solution of the course assignment. None of the three changes its arguments.

use crate::{Board, Piece, Position, Shape};

/// Whether the piece is wholly on the board, and on no filled cell.
#[inline]
pub fn is_legal_position(board: &Board, piece: &Shape, position: Position) -> bool {
    position.row >= 0 && board.fits(piece, position)
}

/// A new board without the full rows; the rows above them have moved down.
pub fn collapse_rows(board: &Board) -> Board {
    let mut collapsed = board.clone();
    collapsed.collapse_rows();
    collapsed
}

/// `1 / (1 + h)`, where h is the stack's height once the piece has fallen and full rows have
/// collapsed. The reference does not look at the next piece.
pub fn compute_move_quality(
    board: &Board,
    piece: &Shape,
    position: Position,
    next_piece: Option<&Piece>,
) -> f64 {
    let _ = next_piece;
    let mut after = board.clone();
    after.drop_piece(piece, position);
    1.0 / (1.0 + after.max_height() as f64)
}
