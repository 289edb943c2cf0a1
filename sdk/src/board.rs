//! The settled cells, as one bitboard a column.

use std::fmt;
use std::str::FromStr;

use crate::drawing::{DrawingFault, read_drawing, write_drawing};
use crate::{Position, Shape};

/// A board of 1 to 256 columns and 1 to 256 rows. Row 0 is the top.
///
/// ```
/// use tetris_sdk::{Board, Piece, Position, Turn};
///
/// let mut board: Board = "..../..../##..".parse()?;
/// let square: Piece = "##/##".parse()?;
/// assert_eq!(board.drop_piece(square.shape(Turn::NONE), Position::new(0, 2)), 1);
/// assert_eq!(board, "..../..../..##".parse()?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(PartialEq, Eq, Hash)]
pub struct Board {
    width: usize,
    height: usize,
    /// Words a column. At least one bit above the top row is spare, and always clear.
    pub(crate) words: usize,
    /// Column by column; bit 0 of a column's first word is on the floor.
    pub(crate) bits: Vec<u64>,
    pub(crate) max_height: usize,
}

impl Board {
    /// The most columns, and the most rows.
    pub const MAX_SIDE: usize = 256;

    /// An empty board.
    ///
    /// # Errors
    /// If a side is not from 1 to 256.
    pub fn new(width: usize, height: usize) -> Result<Self, BoardError> {
        if !(1..=Self::MAX_SIDE).contains(&width) {
            return Err(BoardError::Width(width));
        }
        if !(1..=Self::MAX_SIDE).contains(&height) {
            return Err(BoardError::Height(height));
        }
        let words = height / 64 + 1;
        Ok(Self { width, height, words, bits: vec![0; width * words], max_height: 0 })
    }

    /// The number of columns.
    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    #[inline]
    pub fn height(&self) -> usize {
        self.height
    }

    /// Whether this cell is filled. Cells off the board are not.
    #[inline]
    pub fn is_filled(&self, row: usize, column: usize) -> bool {
        row < self.height
            && column < self.width
            && self.window(column, self.height - 1 - row) & 1 == 1
    }

    /// Fills or empties a cell.
    ///
    /// # Panics
    /// If it is off the board.
    pub fn set(&mut self, row: usize, column: usize, filled: bool) {
        assert!(
            row < self.height && column < self.width,
            "row {row}, column {column} is off the board"
        );
        let level = self.height - 1 - row;
        let word = &mut self.bits[column * self.words + level / 64];
        if filled {
            *word |= 1 << (level % 64);
            self.max_height = self.max_height.max(level + 1);
        } else if *word >> (level % 64) & 1 == 1 {
            *word ^= 1 << (level % 64);
            self.measure();
        }
    }

    /// The height of a column's highest filled cell, or 0.
    ///
    /// # Panics
    /// If there is no such column.
    #[inline]
    pub fn column_height(&self, column: usize) -> usize {
        if self.words == 1 {
            return bit_length(self.bits[column]);
        }
        let words = self.column(column);
        words.iter().rposition(|&word| word != 0).map_or(0, |at| at * 64 + bit_length(words[at]))
    }

    /// Each column's height, from the left.
    #[inline]
    pub fn heights(&self) -> impl ExactSizeIterator<Item = usize> + '_ {
        (0..self.width).map(|column| self.column_height(column))
    }

    /// The height of the highest filled cell; 0 for an empty board.
    #[inline]
    pub fn max_height(&self) -> usize {
        self.max_height
    }

    /// Whether the shape is within the columns, above the floor and on no filled cell. Rows above
    /// the board count as empty; [`is_legal_position`](crate::is_legal_position) refuses them.
    #[inline]
    pub fn fits(&self, shape: &Shape, position: Position) -> bool {
        let (Some(level), Ok(left)) =
            (self.level(shape, position), usize::try_from(position.column))
        else {
            return false;
        };
        left + shape.width() <= self.width && self.is_clear(shape, left, level)
    }

    /// Where the shape comes to rest if it falls straight down. One that does not fit stays put.
    #[inline]
    pub fn landing(&self, shape: &Shape, position: Position) -> Position {
        match self.level(shape, position) {
            Some(level) if self.fits(shape, position) => {
                let rest = self.rest_level(shape, position.column as usize, level);
                Position::new(position.row + (level - rest) as i32, position.column)
            }
            _ => position,
        }
    }

    /// Fills those cells of the shape that are on the board. Nothing falls or collapses.
    pub fn add_piece(&mut self, shape: &Shape, position: Position) {
        for (row, column) in shape.cells() {
            let row = row.wrapping_add_signed(position.row as isize);
            let column = column.wrapping_add_signed(position.column as isize);
            if row < self.height && column < self.width {
                self.set(row, column, true);
            }
        }
    }

    /// Removes the full rows, and says how many there were.
    pub fn collapse_rows(&mut self) -> usize {
        let mut cleared = 0;
        for word in (0..self.words).rev() {
            let full =
                self.bits[word..].iter().step_by(self.words).fold(!0, |full, bits| full & bits);
            self.remove_rows(word * 64, full);
            cleared += full.count_ones() as usize;
        }
        cleared
    }

    /// Lets the shape fall from here, locks it and collapses full rows. Returns the rows cleared.
    #[inline]
    pub fn drop_piece(&mut self, shape: &Shape, position: Position) -> usize {
        let landing = self.landing(shape, position);
        if landing.row >= 0 && self.fits(shape, landing) {
            self.stamp(shape, landing);
        } else {
            self.add_piece(shape, landing);
        }
        self.collapse_rows()
    }

    /// How far the shape's lowest row is above the floor; `None` if it is below.
    #[inline]
    fn level(&self, shape: &Shape, position: Position) -> Option<usize> {
        usize::try_from(self.height as i64 - i64::from(position.row) - i64::from(shape.height)).ok()
    }

    #[inline]
    pub(crate) fn column(&self, column: usize) -> &[u64] {
        &self.bits[column * self.words..][..self.words]
    }

    /// At least 8 cells of a column, from `level` up. `level` is on the board.
    #[inline]
    fn window(&self, column: usize, level: usize) -> u64 {
        if self.words == 1 {
            return self.bits[column] >> (level % 64);
        }
        let (words, at) = (self.column(column), level / 64);
        let pair =
            u128::from(words[at]) | u128::from(words.get(at + 1).copied().unwrap_or(0)) << 64;
        (pair >> (level % 64)) as u64
    }

    /// For a shape within the columns.
    #[inline]
    fn is_clear(&self, shape: &Shape, left: usize, level: usize) -> bool {
        let overlap = |all, (cells, column): (&u8, usize)| {
            all | self.window(column, level) & u64::from(*cells)
        };
        level >= self.max_height || shape.columns().iter().zip(left..).fold(0, overlap) == 0
    }

    /// For a shape that fits at `level`.
    #[inline]
    fn rest_level(&self, shape: &Shape, left: usize, mut level: usize) -> usize {
        let mut on_top = 0;
        for (&cells, column) in shape.columns().iter().zip(left..) {
            if cells != 0 {
                on_top = on_top.max(
                    self.column_height(column).saturating_sub(cells.trailing_zeros() as usize),
                );
            }
        }
        if level >= on_top {
            return on_top;
        }
        while level > 0 && self.is_clear(shape, left, level - 1) {
            level -= 1;
        }
        level
    }

    /// Adds a shape that is wholly on the board, and returns its level.
    #[inline]
    fn stamp(&mut self, shape: &Shape, position: Position) -> usize {
        let level = self.height - position.row as usize - shape.height();
        for (&cells, column) in shape.columns().iter().zip(position.column as usize..) {
            let (at, pair) = (column * self.words + level / 64, u128::from(cells) << (level % 64));
            self.bits[at] |= pair as u64;
            if pair >> 64 != 0 {
                self.bits[at + 1] |= (pair >> 64) as u64;
            }
        }
        self.max_height = self.max_height.max(level + shape.height());
        level
    }

    /// Locks a shape that is wholly on the board, and clears the rows that it fills. Returns them
    /// as bits; bit 0 is the shape's lowest row.
    #[inline]
    pub(crate) fn lock(&mut self, shape: &Shape, position: Position) -> u8 {
        let level = self.stamp(shape, position);
        let rows = (1 << shape.height) - 1;
        let full = if self.words == 1 {
            self.bits.iter().fold(!0, |full, bits| full & bits) >> level & rows
        } else {
            (0..self.width).fold(rows, |full, column| full & self.window(column, level))
        };
        self.remove_rows(level, full);
        full as u8
    }

    /// Removes the row `level + n` for each bit n of `rows`.
    #[inline]
    fn remove_rows(&mut self, level: usize, mut rows: u64) {
        if rows == 0 {
            return;
        }
        while rows != 0 {
            let highest = bit_length(rows) - 1;
            rows ^= 1 << highest;
            let (at, below) = ((level + highest) / 64, (1u64 << ((level + highest) % 64)) - 1);
            if self.words == 1 {
                self.bits.iter_mut().for_each(|bits| *bits = *bits & below | *bits >> 1 & !below);
                continue;
            }
            for column in self.bits.chunks_exact_mut(self.words) {
                column[at] = column[at] & below | column[at] >> 1 & !below;
                for word in at + 1..column.len() {
                    column[word - 1] |= column[word] << 63;
                    column[word] >>= 1;
                }
            }
        }
        self.measure();
    }

    #[inline]
    pub(crate) fn measure(&mut self) {
        self.max_height = if self.words == 1 {
            bit_length(self.bits.iter().fold(0, |any, bits| any | bits))
        } else {
            self.heights().max().unwrap_or(0)
        };
    }
}

#[inline]
pub(crate) fn bit_length(bits: u64) -> usize {
    64 - bits.leading_zeros() as usize
}

impl Clone for Board {
    #[inline]
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), ..*self }
    }

    /// Reuses the allocation, which suits a scratch board in a search.
    #[inline]
    fn clone_from(&mut self, source: &Self) {
        self.bits.clone_from(&source.bits);
        (self.width, self.height) = (source.width, source.height);
        (self.words, self.max_height) = (source.words, source.max_height);
    }
}

/// Reads rows of `#` and `.`, with `/` or a line break between them.
impl FromStr for Board {
    type Err = BoardError;

    fn from_str(drawing: &str) -> Result<Self, BoardError> {
        let rows = read_drawing(drawing).map_err(|fault| match fault {
            DrawingFault::Character(found) => BoardError::Character(found),
            DrawingFault::Ragged => BoardError::Ragged,
        })?;
        let mut board = Self::new(rows[0].len(), rows.len())?;
        for (row, cells) in rows.iter().enumerate() {
            for (column, &filled) in cells.iter().enumerate() {
                board.set(row, column, filled);
            }
        }
        Ok(board)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_drawing(f, self.height, self.width, "\n", |row, column| self.is_filled(row, column))
    }
}

impl fmt::Debug for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Board(\n{self}\n)")
    }
}

/// Why a board cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BoardError {
    /// This width is not from 1 to 256.
    Width(usize),
    /// This height is not from 1 to 256.
    Height(usize),
    /// The drawing's rows differ in length.
    Ragged,
    /// The drawing has this character.
    Character(char),
}

impl fmt::Display for BoardError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Width(width) => write!(f, "a board is 1 to 256 cells wide, not {width}"),
            Self::Height(height) => write!(f, "a board is 1 to 256 cells high, not {height}"),
            Self::Ragged => f.write_str("the rows of a board must be equally long"),
            Self::Character(found) => write!(f, "a board is drawn with `#` and `.`, not {found:?}"),
        }
    }
}

impl std::error::Error for BoardError {}
