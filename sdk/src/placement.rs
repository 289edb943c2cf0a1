//! Where a piece is, and where a contestant wants it.

use crate::Turn;

/// The top-left cell of a shape's tight bounding box. Row 0 is the top of the board, and negative
/// rows lie above it.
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
