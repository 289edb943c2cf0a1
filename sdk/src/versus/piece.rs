//! The seven pieces, where one lies, and the kicks of the Super Rotation System.

use std::sync::LazyLock;

use super::HEIGHT;
use crate::rules::named;
use crate::{PieceIndex, Position, Shape, Turn};

/// A tetromino. The order is that of [`crate::Piece::tetrominoes`].
///
/// ```
/// use tetris_sdk::versus::Piece;
///
/// assert_eq!("t".parse(), Ok(Piece::T));
/// assert_eq!(Piece::T.to_solo().to_string(), ".#./###");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Piece {
    #[default]
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

impl Piece {
    /// Every piece.
    pub const ALL: &[Self] = &[Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    /// Its letter.
    pub const fn name(self) -> &'static str {
        ["I", "O", "T", "S", "Z", "J", "L"][self as usize]
    }

    /// Its index among the tetrominoes of a solo game.
    pub const fn index(self) -> PieceIndex {
        PieceIndex(self as u8)
    }

    /// The same piece in a solo game.
    pub fn to_solo(self) -> &'static crate::Piece {
        static ALL: LazyLock<Vec<crate::Piece>> = LazyLock::new(crate::Piece::tetrominoes);
        &ALL[self as usize]
    }

    /// Its cells, as offsets from its centre.
    #[inline(always)]
    pub const fn cells(self, orientation: Orientation) -> [(i8, i8); 4] {
        const NORTH: [[(i8, i8); 4]; 7] = [
            [(0, 0), (-1, 0), (1, 0), (2, 0)],
            [(0, 0), (1, 0), (0, 1), (1, 1)],
            [(0, 0), (-1, 0), (1, 0), (0, 1)],
            [(0, 0), (-1, 0), (0, 1), (1, 1)],
            [(0, 0), (1, 0), (0, 1), (-1, 1)],
            [(0, 0), (-1, 0), (1, 0), (-1, 1)],
            [(0, 0), (-1, 0), (1, 0), (1, 1)],
        ];
        const CELLS: &[[[(i8, i8); 4]; 4]; 7] = &{
            let (mut all, mut at) = ([[[(0, 0); 4]; 4]; 7], 0);
            while at < 7 * 4 {
                let (piece, cell) = (at / 4, at % 4);
                let (x, y) = NORTH[piece][cell];
                (all[piece][0][cell], all[piece][1][cell]) = ((x, y), (y, -x));
                (all[piece][2][cell], all[piece][3][cell]) = ((-x, -y), (-y, x));
                at += 1;
            }
            all
        };
        CELLS[self as usize][orientation as usize]
    }

    /// The five moves of its centre that a quarter turn tries, in order.
    #[inline(always)]
    pub(super) fn kicks(self, from: Orientation, to: Orientation) -> [(i8, i8); 5] {
        let offsets = match self {
            Self::I => &[
                [(0, 0), (-1, 0), (2, 0), (-1, 0), (2, 0)],
                [(-1, 0), (0, 0), (0, 0), (0, 1), (0, -2)],
                [(-1, 1), (1, 1), (-2, 1), (1, 0), (-2, 0)],
                [(0, 1), (0, 1), (0, 1), (0, -1), (0, 2)],
            ],
            Self::O => &[[(0, 0); 5], [(0, -1); 5], [(-1, -1); 5], [(-1, 0); 5]],
            _ => &[
                [(0, 0); 5],
                [(0, 0), (1, 0), (1, -1), (0, 2), (1, 2)],
                [(0, 0); 5],
                [(0, 0), (-1, 0), (-1, -1), (0, 2), (-1, 2)],
            ],
        };
        let (from, to) = (offsets[from as usize], offsets[to as usize]);
        std::array::from_fn(|kick| (from[kick].0 - to[kick].0, from[kick].1 - to[kick].1))
    }
}

named!(Piece, "a piece");

/// How a piece is turned. It appears facing north, and a clockwise turn makes it face east.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Orientation {
    #[default]
    North,
    East,
    South,
    West,
}

impl Orientation {
    /// Every orientation, clockwise.
    pub const ALL: &[Self] = &[Self::North, Self::East, Self::South, Self::West];

    /// The name that the protocols use.
    pub const fn name(self) -> &'static str {
        ["north", "east", "south", "west"][self as usize]
    }

    /// After a quarter turn.
    #[inline(always)]
    pub const fn turned(self, is_clockwise: bool) -> Self {
        Self::ALL[(self as usize + if is_clockwise { 1 } else { 3 }) % 4]
    }
}

named!(Orientation, "an orientation");

/// Whether a T was turned into its place. A later variant is a better spin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Spin {
    #[default]
    None,
    Mini,
    Full,
}

impl Spin {
    /// Every kind of spin.
    pub const ALL: &[Self] = &[Self::None, Self::Mini, Self::Full];

    /// The name that the protocols use.
    pub const fn name(self) -> &'static str {
        ["none", "mini", "full"][self as usize]
    }
}

named!(Spin, "a spin");

/// Where a piece lies.
///
/// ```
/// use tetris_sdk::versus::{Location, Orientation, Piece};
///
/// let north = Location { piece: Piece::I, orientation: Orientation::North, x: 1, y: 0 };
/// assert!(north.has_same_cells(Location { orientation: Orientation::South, x: 2, ..north }));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    /// Its type.
    pub piece: Piece,
    /// How it is turned.
    pub orientation: Orientation,
    /// The column of its centre.
    pub x: i8,
    /// The row of its centre.
    pub y: i8,
}

impl Location {
    /// Its cells, each as `(x, y)`.
    #[inline(always)]
    pub fn cells(self) -> [(i8, i8); 4] {
        self.piece
            .cells(self.orientation)
            .map(|(x, y)| (self.x.wrapping_add(x), self.y.wrapping_add(y)))
    }

    /// Whether the two are one placement. O, I, S and Z have several names for each.
    pub fn has_same_cells(self, other: Self) -> bool {
        self.piece == other.piece && self.cells().iter().all(|cell| other.cells().contains(cell))
    }

    /// The same piece, this much further right and up.
    pub fn moved(self, x: i8, y: i8) -> Self {
        Self { x: self.x.wrapping_add(x), y: self.y.wrapping_add(y), ..self }
    }

    /// The same cells on the board that [`Board::to_solo`](super::Board::to_solo) gives.
    pub fn to_solo(self) -> (Shape, Position) {
        let corner = |(left, top): (i8, i8), (x, y): (i8, i8)| (left.min(x), top.max(y));
        let (left, top) = self.cells().into_iter().fold((self.x, self.y), corner);
        let shape = self.piece.to_solo().shape(Turn::ALL[self.orientation as usize]);
        (*shape, Position::new(HEIGHT as i32 - 1 - i32::from(top), left.into()))
    }
}

/// A player's answer. If its piece is not the current one, the player holds first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Move {
    /// Where the piece locks.
    pub location: Location,
    /// The spin that is claimed. If the piece cannot get there with it, the best possible one counts.
    pub spin: Spin,
}
