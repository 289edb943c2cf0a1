//! The reference solution of the course assignment. None of the three changes its arguments.

use crate::{Board, Piece, Position, Shape};

/// Whether the piece is wholly on the board, and on no filled cell.
///
/// ```
/// use tetris_sdk::{Board, Piece, Position, Turn, is_legal_position};
///
/// let (board, hook): (Board, Piece) = (".../.../#..".parse()?, "##/.#".parse()?);
/// let is_legal = |row| is_legal_position(&board, hook.shape(Turn::NONE), Position::new(row, 0));
/// assert_eq!([-1, 0, 1, 2].map(is_legal), [false, true, true, false]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[inline]
pub fn is_legal_position(board: &Board, piece: &Shape, position: Position) -> bool {
    position.row >= 0 && board.fits(piece, position)
}

/// A new board without the full rows; the rows above them have moved down.
///
/// ```
/// let board = "#../###/.#./###".parse()?;
/// assert_eq!(tetris_sdk::collapse_rows(&board), ".../.../#../.#.".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn collapse_rows(board: &Board) -> Board {
    let mut collapsed = board.clone();
    collapsed.collapse_rows();
    collapsed
}

/// `1 / (1 + h)`, where h is the stack's height once the piece has fallen and full rows have
/// collapsed. The reference does not look at the next piece.
///
/// ```
/// use tetris_sdk::{Board, Piece, Position, Turn, compute_move_quality};
///
/// let (board, dot): (Board, Piece) = ("../../#.".parse()?, "#".parse()?);
/// let shape = dot.shape(Turn::NONE);
/// let quality = |column| compute_move_quality(&board, shape, Position::new(0, column), None);
/// assert_eq!([0, 1].map(quality), [1.0 / 3.0, 1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
