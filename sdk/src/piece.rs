//! Piece types: cells in a 7x7 box, and the four shapes that turning gives.

use std::fmt;
use std::str::FromStr;

use crate::drawing::{DrawingFault, read_drawing, write_drawing};

const BOX: usize = 7;
const TETROMINOES: &str = "#### ##/## .#./### .##/##. ##./.## #../### ..#/###";
const PENTOMINOES: &str = ".##/##./.#. ##./.##/.#. ##### ...#/#### #.../#### ##../.### ..##/###. \
    ##./### .##/### ###/.#./.#. #.#/### #../#../### #../##./.## .#./###/.#. ..#./#### .#../#### \
    ##./.#./.## .##/.#./##.";

/// A piece type's place in its game's list, from 0 to 127.
///
/// ```
/// use tetris_sdk::{PieceIndex, Rules, Setup};
///
/// let square = PieceIndex::new(1).unwrap();
/// assert_eq!(Setup::standard(Rules::Challenge).piece(square).to_string(), "##/##");
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PieceIndex(pub(crate) u8);

impl PieceIndex {
    /// `None` from 128 up.
    #[inline]
    pub const fn new(index: usize) -> Option<Self> {
        if index < 128 { Some(Self(index as u8)) } else { None }
    }

    /// The index as a number.
    #[inline]
    pub const fn get(self) -> usize {
        self.0 as usize
    }
}

/// From none to three clockwise quarter turns.
///
/// ```
/// use tetris_sdk::Turn;
///
/// assert_eq!(Turn::NONE.counter_clockwise().get(), 3);
/// assert_eq!(Turn::new(4), None);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Turn(u8);

impl Turn {
    /// Unturned.
    pub const NONE: Self = Self(0);
    /// All four, in clockwise order.
    pub const ALL: [Self; 4] = [Self(0), Self(1), Self(2), Self(3)];

    /// `None` from 4 up.
    #[inline]
    pub const fn new(turns: usize) -> Option<Self> {
        if turns < 4 { Some(Self(turns as u8)) } else { None }
    }

    /// The number of clockwise turns.
    #[inline]
    pub const fn get(self) -> usize {
        // The mask saves callers a bounds check.
        (self.0 & 3) as usize
    }

    /// One turn further.
    #[inline]
    pub const fn clockwise(self) -> Self {
        Self((self.0 + 1) & 3)
    }

    /// One turn back.
    #[inline]
    pub const fn counter_clockwise(self) -> Self {
        Self((self.0 + 3) & 3)
    }
}

/// A piece in one of its four turns, cut to its tight bounding box. Two shapes are equal if their
/// cells are, wherever they lie in the 7x7 box.
///
/// ```
/// use tetris_sdk::{Piece, Turn};
///
/// let piece: Piece = "#../###".parse()?;
/// let shape = piece.shape(Turn::NONE);
/// assert_eq!((shape.width(), shape.height()), (3, 2));
/// assert_eq!(shape.cells().collect::<Vec<_>>(), [(1, 0), (0, 0), (1, 1), (1, 2)]);
/// assert_eq!(shape.columns(), [0b11, 0b01, 0b01]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Eq)]
pub struct Shape {
    /// Bit 0 is the shape's lowest row.
    pub(crate) columns: [u8; BOX],
    pub(crate) width: u8,
    pub(crate) height: u8,
    /// The offset of the tight box within the 7x7 box.
    pub(crate) top: u8,
    pub(crate) left: u8,
}

impl Shape {
    fn from_box(cells: &[[bool; BOX]; BOX]) -> Option<Self> {
        let row_used = |&row: &usize| cells[row].contains(&true);
        let column_used = |&column: &usize| cells.iter().any(|row| row[column]);
        let (top, bottom) = ((0..BOX).find(row_used)?, (0..BOX).rfind(row_used)?);
        let (left, right) = ((0..BOX).find(column_used)?, (0..BOX).rfind(column_used)?);
        let mut columns = [0; BOX];
        for (bits, column) in columns.iter_mut().zip(left..=right) {
            *bits = (top..=bottom).fold(0, |bits, row| bits << 1 | u8::from(cells[row][column]));
        }
        Some(Self {
            columns,
            width: (right - left + 1) as u8,
            height: (bottom - top + 1) as u8,
            top: top as u8,
            left: left as u8,
        })
    }

    /// Columns spanned.
    #[inline]
    pub const fn width(&self) -> usize {
        self.width as usize
    }

    /// Rows spanned.
    #[inline]
    pub const fn height(&self) -> usize {
        self.height as usize
    }

    /// Whether the shape has a cell here. Row 0 is its top; outside its box there is none.
    #[inline]
    pub fn is_filled(&self, row: usize, column: usize) -> bool {
        row < self.height()
            && column < self.width()
            && self.columns[column] >> (self.height() - 1 - row) & 1 == 1
    }

    /// The cells as `(row, column)` within the shape, column by column.
    #[inline]
    pub fn cells(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let (mut left, last_row) = (self.packed(), self.height() - 1);
        std::iter::from_fn(move || {
            (left != 0).then(|| {
                let bit = left.trailing_zeros() as usize;
                left &= left - 1;
                (last_row - bit % 8, bit / 8)
            })
        })
    }

    /// The cells of each column from the left, as bits; bit 0 is the shape's lowest row.
    #[inline]
    pub fn columns(&self) -> &[u8] {
        &self.columns[..self.width().min(BOX)]
    }

    /// The columns, one in each byte.
    #[inline(always)]
    pub(crate) fn packed(&self) -> u64 {
        let [a, b, c, d, e, f, g] = self.columns;
        u64::from_le_bytes([a, b, c, d, e, f, g, 0])
    }
}

impl PartialEq for Shape {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.columns == other.columns
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_drawing(f, self.height(), self.width(), "/", |row, column| {
            self.is_filled(row, column)
        })
    }
}

/// A piece type: any non-empty set of cells in a 7x7 box, which turns about the box's centre.
///
/// ```
/// use tetris_sdk::{Piece, Turn};
///
/// let t: Piece = ".#./###".parse()?;
/// assert_eq!(t.shape(Turn::NONE.clockwise()).to_string(), "#./##/#.");
/// # Ok::<(), tetris_sdk::PieceError>(())
/// ```
#[derive(Clone, Copy, Debug, Eq)]
pub struct Piece {
    shapes: [Shape; 4],
}

impl Piece {
    /// The piece with these cells, row 0 at the top.
    ///
    /// # Errors
    /// If there is no cell.
    pub fn from_box(mut cells: [[bool; 7]; 7]) -> Result<Self, PieceError> {
        let mut shapes = [Shape::from_box(&cells).ok_or(PieceError::Empty)?; 4];
        for shape in &mut shapes[1..] {
            cells = std::array::from_fn(|row| {
                std::array::from_fn(|column| cells[BOX - 1 - column][row])
            });
            *shape = Shape::from_box(&cells).ok_or(PieceError::Empty)?;
        }
        Ok(Self { shapes })
    }

    /// The unturned piece in its 7x7 box.
    pub fn to_box(&self) -> [[bool; 7]; 7] {
        let (shape, mut cells) = (&self.shapes[0], [[false; BOX]; BOX]);
        for (row, column) in shape.cells() {
            cells[row + usize::from(shape.top)][column + usize::from(shape.left)] = true;
        }
        cells
    }

    /// The piece after these turns.
    #[inline]
    pub fn shape(&self, turns: Turn) -> &Shape {
        &self.shapes[turns.get()]
    }

    /// I, O, T, S, Z, J and L.
    pub fn tetrominoes() -> Vec<Self> {
        Self::from_drawings(TETROMINOES)
    }

    /// The 18 one-sided pentominoes.
    pub fn pentominoes() -> Vec<Self> {
        Self::from_drawings(PENTOMINOES)
    }

    fn from_drawings(drawings: &str) -> Vec<Self> {
        drawings
            .split_whitespace()
            .map(|drawing| drawing.parse().expect("a valid drawing"))
            .collect()
    }
}

impl PartialEq for Piece {
    fn eq(&self, other: &Self) -> bool {
        self.to_box() == other.to_box()
    }
}

/// Reads rows of `#` and `.`, with `/` or a line break between them, and centres them in the box.
impl FromStr for Piece {
    type Err = PieceError;

    fn from_str(drawing: &str) -> Result<Self, PieceError> {
        let rows = read_drawing(drawing).map_err(|fault| match fault {
            DrawingFault::Character(found) => PieceError::Character(found),
            DrawingFault::Ragged => PieceError::Ragged,
        })?;
        let (height, width) = (rows.len(), rows[0].len());
        if height > BOX || width > BOX {
            return Err(PieceError::TooLarge);
        }
        let mut cells = [[false; BOX]; BOX];
        for (into, row) in cells[(BOX - height) / 2..].iter_mut().zip(&rows) {
            into[(BOX - width) / 2..][..width].copy_from_slice(row);
        }
        Self::from_box(cells)
    }
}

/// Writes the smallest drawing that reads back as the same piece, blank rows and columns included.
impl fmt::Display for Piece {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let span = |first: u8, length: u8| {
            let holds =
                |size: &u8| (7 - size) / 2 <= first && first + length <= (7 - size) / 2 + size;
            usize::from((1..7).find(holds).unwrap_or(7))
        };
        let (shape, cells) = (&self.shapes[0], self.to_box());
        let (height, width) = (span(shape.top, shape.height), span(shape.left, shape.width));
        write_drawing(f, height, width, "/", |row, column| {
            cells[(BOX - height) / 2 + row][(BOX - width) / 2 + column]
        })
    }
}

/// Why a drawing is not a piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PieceError {
    /// It has no `#`.
    Empty,
    /// It has more than 7 rows or columns.
    TooLarge,
    /// Its rows differ in length.
    Ragged,
    /// It has this character.
    Character(char),
}

impl fmt::Display for PieceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => f.write_str("a piece needs at least one `#`"),
            Self::TooLarge => f.write_str("a piece has at most 7 rows and 7 columns"),
            Self::Ragged => {
                f.write_str("the rows of a piece must be equally long; fill them up with `.`")
            }
            Self::Character(found) => write!(f, "a piece is drawn with `#` and `.`, not {found:?}"),
        }
    }
}

impl std::error::Error for PieceError {}
