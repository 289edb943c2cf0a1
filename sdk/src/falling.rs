//! The active piece under `challenge`, and what one tick does to it.

use crate::{Board, Piece, Position, Shape, Turn};

/// A tick-level answer: `MoveType` of `tetris.h`, with the same numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Move {
    /// `kNoMove`: let the piece fall a row, or lock.
    #[default]
    None = 0,
    /// `kMoveLeft`.
    Left,
    /// `kMoveRight`.
    Right,
    /// `kDrop`: all the way down, at a point per row.
    Drop,
    /// `kRotateClockwise`.
    Clockwise,
    /// `kRotateCounterClockwise`.
    CounterClockwise,
}

impl Move {
    /// Every move, in the order of their numbers.
    pub const ALL: [Self; 6] =
        [Self::None, Self::Left, Self::Right, Self::Drop, Self::Clockwise, Self::CounterClockwise];

    /// The move with this `MoveType` number.
    #[inline]
    pub fn from_number(number: i32) -> Option<Self> {
        Self::ALL.get(usize::try_from(number).ok()?).copied()
    }
}

/// Where the active piece is.
///
/// ```
/// use tetris_sdk::{Board, Falling, Move, Piece, Position};
///
/// let (board, bar) = (Board::new(10, 20)?, "####".parse::<Piece>()?);
/// let start = Falling::spawn(&board, &bar);
/// assert_eq!(start.position, Position::new(-1, 3));
/// let moved = start.step(&board, &bar, Move::Left).expect("it has not locked");
/// assert_eq!(moved.position, Position::new(0, 2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Falling {
    /// How far it has been turned.
    pub turns: Turn,
    /// The top-left cell of the turned shape.
    pub position: Position,
}

impl Falling {
    /// Where a piece appears under `challenge`.
    #[inline]
    pub fn spawn(board: &Board, piece: &Piece) -> Self {
        let (shape, width) = (piece.shape(Turn::NONE), board.width() as i32);
        let column =
            (width / 2 - 3 + i32::from(shape.left)).min(width - i32::from(shape.width)).max(0);
        Self { turns: Turn::NONE, position: Position::new(-i32::from(shape.height), column) }
    }

    /// Plays one tick of `challenge`.
    ///
    /// # Errors
    /// If the piece locks, with the place where it does.
    #[inline]
    pub fn step(self, board: &Board, piece: &Piece, answer: Move) -> Result<Self, Self> {
        let shape = piece.shape(self.turns);
        // Most ticks are spent well above the stack, where only the walls are in the way.
        let room = (board.height() - board.max_height()) as i32;
        let is_aloft = |at: Self, shape: &Shape| at.position.row + i32::from(shape.height) < room;
        let resting = !is_aloft(self, shape) && !self.shifted(1, 0).fits(board, piece);
        let wanted = match answer {
            Move::Left => self.shifted(0, -1),
            Move::Right => self.shifted(0, 1),
            _ if resting => return Err(self),
            Move::None => return Ok(self.shifted(1, 0)),
            Move::Drop => {
                return Ok(Self { position: board.landing(shape, self.position), ..self });
            }
            Move::Clockwise => self.turned(piece, self.turns.clockwise()),
            Move::CounterClockwise => self.turned(piece, self.turns.counter_clockwise()),
        };
        let shape = piece.shape(wanted.turns);
        if is_aloft(wanted, shape) && board.spans(shape, wanted.position.column) {
            return Ok(wanted.shifted(1, 0));
        }
        let moved = if wanted.fits(board, piece) { wanted } else { self };
        match moved.shifted(1, 0) {
            lower if lower.fits(board, piece) => Ok(lower),
            _ if resting => Err(moved),
            _ => Ok(moved),
        }
    }

    #[inline]
    fn fits(self, board: &Board, piece: &Piece) -> bool {
        board.fits(piece.shape(self.turns), self.position)
    }

    #[inline]
    fn shifted(self, rows: i32, columns: i32) -> Self {
        Self {
            position: Position::new(self.position.row + rows, self.position.column + columns),
            ..self
        }
    }

    /// The 7x7 box stays where it is, so the tight box moves.
    #[inline]
    pub(crate) fn turned(self, piece: &Piece, turns: Turn) -> Self {
        let (from, to) = (piece.shape(self.turns), piece.shape(turns));
        let moved = self.shifted(
            i32::from(to.top) - i32::from(from.top),
            i32::from(to.left) - i32::from(from.left),
        );
        Self { turns, ..moved }
    }
}
