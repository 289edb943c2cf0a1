//! Where a piece is, and where a contestant wants it.

use crate::Turn;

/// The top-left cell of a shape's tight bounding box. Row 0 is the top of the board, and negative
/// rows lie above it.
///
/// ```
/// use tetris_sdk::{Board, Piece, Position, Turn};
///
/// let (board, square) = (Board::new(10, 20)?, "##/##".parse::<Piece>()?);
/// let landing = board.landing(square.shape(Turn::NONE), Position::new(-2, 3));
/// assert_eq!(landing, Position::new(18, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    /// Counted downward from the top.
    pub row: i32,
    /// Counted from the left.
    pub column: i32,
}

impl Position {
    /// The position in this row and column.
    #[inline]
    pub const fn new(row: i32, column: i32) -> Self {
        Self { row, column }
    }
}

/// A place-level answer: how to turn the piece, and where to let it fall.
///
/// ```
/// use tetris_sdk::{Game, Order, Placement, Rules, Setup, Turn};
///
/// // The first piece is the bar: stand it against the right wall.
/// let mut game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
/// game.place(Placement::new(Turn::NONE.clockwise(), 9));
/// assert_eq!(game.board().column_height(9), 4);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Placement {
    /// Clockwise quarter turns.
    pub turns: Turn,
    /// The column of the turned piece's leftmost cell.
    pub column: usize,
}

impl Placement {
    /// The placement with these turns, in this column.
    #[inline]
    pub const fn new(turns: Turn, column: usize) -> Self {
        Self { turns, column }
    }
}
