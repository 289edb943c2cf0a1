//! The settled cells, as one bitboard per column.

use std::fmt;
use std::hint::select_unpredictable;
use std::str::FromStr;

use crate::drawing::{DrawingFault, read_drawing, write_drawing};
use crate::strip::{STRIP, Strip};
use crate::{Features, Position, Shape};

/// Most shapes are no wider than this. Taking this many columns whatever the width avoids a
/// branch that no processor predicts.
const QUAD: usize = 4;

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
pub struct Board {
    width: usize,
    height: usize,
    /// Words per column. At least one bit above the top row is spare, and always clear.
    pub(crate) words: usize,
    /// Column by column; bit 0 of a column's first word is on the floor. Words of 0 follow, so
    /// that a `QUAD` can start at any column, and a `STRIP` at the first.
    bits: Vec<u64>,
    max_height: usize,
    /// What [`Features::after`] gives for one move, on the board that a chooser lends out. That board
    /// is never changed, and a copy does not have this.
    pub(crate) measured: Option<(Shape, Position, Features)>,
}

impl PartialEq for Board {
    fn eq(&self, other: &Self) -> bool {
        (self.width, self.height, &self.bits) == (other.width, other.height, &other.bits)
    }
}

impl Eq for Board {}

impl std::hash::Hash for Board {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        (self.width, self.height, &self.bits).hash(hasher);
    }
}

impl Board {
    /// The maximum number of columns, and of rows.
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
        Ok(Self {
            width,
            height,
            words,
            bits: vec![0; (width * words + QUAD - 1).max(STRIP)],
            max_height: 0,
            measured: None,
        })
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
            return bit_length(self.columns()[column]);
        }
        height_of(self.column_bits(column))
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

    /// Whether any empty cell has a filled one somewhere above it. Much quicker than counting them.
    ///
    /// ```
    /// use tetris_sdk::Board;
    ///
    /// assert!("#./.#".parse::<Board>()?.has_holes());
    /// assert!(!"#./#.".parse::<Board>()?.has_holes());
    /// # Ok::<(), tetris_sdk::BoardError>(())
    /// ```
    #[inline]
    pub fn has_holes(&self) -> bool {
        if self.words == 1 {
            return self.columns().iter().fold(0, |any, bits| any | bits & (bits + 1)) != 0;
        }
        let cells =
            |words: &[u64]| words.iter().map(|word| word.count_ones() as usize).sum::<usize>();
        self.columns().chunks(self.words).any(|words| cells(words) != height_of(words))
    }

    /// Whether the shape is within the columns, above the floor and on no filled cell. Rows above
    /// the board count as empty; [`is_legal_position`](crate::is_legal_position) refuses them.
    #[inline]
    pub fn fits(&self, shape: &Shape, position: Position) -> bool {
        self.spans(shape, position.column)
            && self
                .level(shape, position)
                .is_some_and(|level| self.is_clear(shape, position.column as usize, level))
    }

    /// Where the shape comes to rest if it falls straight down. One that does not fit stays put.
    #[inline]
    pub fn landing(&self, shape: &Shape, position: Position) -> Position {
        self.rest(shape, position).unwrap_or(position)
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
            let words = self.columns()[word..].iter().step_by(self.words);
            let full = words.fold(!0, |full, bits| full & bits);
            self.remove_rows(word * 64, full);
            cleared += full.count_ones() as usize;
        }
        cleared
    }

    /// Lets the shape fall from here, locks it and collapses full rows. Returns the rows cleared.
    #[inline]
    pub fn drop_piece(&mut self, shape: &Shape, position: Position) -> usize {
        match self.rest(shape, position) {
            Some(landing) if landing.row >= 0 => _ = self.stamp(shape, landing),
            landing => self.add_piece(shape, landing.unwrap_or(position)),
        }
        if self.words > 1 {
            return self.collapse_rows();
        }
        let full = self.full_rows();
        self.remove_rows(0, full)
    }

    /// Lets `write` set every word of every column.
    #[inline]
    pub(crate) fn overwrite(&mut self, write: impl FnOnce(&mut [u64])) {
        write(self.columns_mut());
        self.measure();
    }

    /// For a board of one word per column, which one strip covers. Words past its width must be 0.
    #[inline]
    pub(crate) fn overwrite_strip(&mut self, strip: Strip) {
        self.bits[..STRIP].copy_from_slice(&strip.columns);
        self.max_height = bit_length(strip.used_rows);
    }

    /// Whether the shape is within the columns, with its leftmost cell in this one.
    #[inline]
    pub(crate) fn spans(&self, shape: &Shape, column: i32) -> bool {
        u64::from(column as u32) + u64::from(shape.width) <= self.width as u64
    }

    /// Where the shape comes to rest; `None` if it does not fit to begin with.
    #[inline]
    pub(crate) fn rest(&self, shape: &Shape, position: Position) -> Option<Position> {
        let level = self.level(shape, position).filter(|_| self.spans(shape, position.column))?;
        let on_top = self.level_on_top(shape, position.column as usize);
        let rest = if level >= on_top {
            on_top
        } else {
            self.level_beneath(shape, position.column as usize, level)?
        };
        Some(Position::new(
            self.height as i32 - rest as i32 - i32::from(shape.height),
            position.column,
        ))
    }

    /// How far the shape's lowest row is above the floor; `None` if it is below.
    #[inline]
    fn level(&self, shape: &Shape, position: Position) -> Option<usize> {
        usize::try_from(self.height as i64 - i64::from(position.row) - i64::from(shape.height)).ok()
    }

    /// The words of all columns.
    #[inline]
    pub(crate) fn columns(&self) -> &[u64] {
        &self.bits[..self.width * self.words]
    }

    #[inline]
    fn columns_mut(&mut self) -> &mut [u64] {
        &mut self.bits[..self.width * self.words]
    }

    /// The cells of a column as bits, 64 rows to a word. Bit 0 of the first word is on the floor.
    ///
    /// ```
    /// assert_eq!("#./../##".parse::<tetris_sdk::Board>()?.column_bits(0), [0b101]);
    /// # Ok::<(), tetris_sdk::BoardError>(())
    /// ```
    ///
    /// # Panics
    /// If there is no such column.
    #[inline]
    pub fn column_bits(&self, column: usize) -> &[u64] {
        &self.columns()[column * self.words..][..self.words]
    }

    /// The words of all columns, and some of 0.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn quads(&self) -> &[[u64; QUAD]] {
        self.bits.as_chunks().0
    }

    /// The first words, with 0 beyond the last column.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(crate) fn first_strip(&self) -> &[u64; STRIP] {
        self.bits.first_chunk().expect("the words are padded")
    }

    /// The columns from `left` on, if the shape and the board are small enough to be handled so.
    #[inline]
    fn quad(&self, shape: &Shape, left: usize) -> Option<&[u64; QUAD]> {
        self.bits.get(left..)?.first_chunk().filter(|_| self.words == 1 && shape.width() <= QUAD)
    }

    /// At least 8 cells of a column, from `level` up. `level` is on the board.
    #[inline]
    fn window(&self, column: usize, level: usize) -> u64 {
        let (words, at) = (self.column_bits(column), level / 64);
        let pair =
            u128::from(words[at]) | u128::from(words.get(at + 1).copied().unwrap_or(0)) << 64;
        (pair >> (level % 64)) as u64
    }

    /// For a shape within the columns.
    #[inline]
    fn is_clear(&self, shape: &Shape, left: usize, level: usize) -> bool {
        if level >= self.max_height {
            return true;
        }
        let Some(quad) = self.quad(shape, left) else {
            return self.is_clear_at_any_size(shape, left, level);
        };
        let overlap = |at: usize| quad[at] >> (level % 64) & u64::from(shape.columns[at]);
        (0..QUAD).fold(0, |all, at| all | overlap(at)) == 0
    }

    fn is_clear_at_any_size(&self, shape: &Shape, left: usize, level: usize) -> bool {
        let mut columns = shape.columns().iter().zip(left..);
        columns.all(|(&cells, column)| self.window(column, level) & u64::from(cells) == 0)
    }

    /// Where a shape within the columns rests if it falls from the sky.
    #[inline]
    pub(crate) fn level_on_top(&self, shape: &Shape, left: usize) -> usize {
        let Some(quad) = self.quad(shape, left) else {
            return self.level_on_top_at_any_size(shape, left);
        };
        let support = |at: usize| {
            let cells = shape.columns[at];
            select_unpredictable(cells == 0, 0, quad[at] >> cells.trailing_zeros())
        };
        bit_length((0..QUAD).fold(0, |all, at| all | support(at)))
    }

    fn level_on_top_at_any_size(&self, shape: &Shape, left: usize) -> usize {
        let columns = shape.columns().iter().zip(left..).filter(|(cells, _)| **cells != 0);
        let support = |(cells, column): (&u8, usize)| {
            self.column_height(column).saturating_sub(cells.trailing_zeros() as usize)
        };
        columns.map(support).max().unwrap_or(0)
    }

    /// Where a shape rests that starts below the top of the stack, if it fits there.
    fn level_beneath(&self, shape: &Shape, left: usize, level: usize) -> Option<usize> {
        (0..=level).rev().take_while(|&level| self.is_clear(shape, left, level)).last()
    }

    /// Adds a shape that is wholly on the board, and returns its level.
    #[inline]
    fn stamp(&mut self, shape: &Shape, position: Position) -> usize {
        let (level, left) =
            (self.height - position.row as usize - shape.height(), position.column as usize);
        self.max_height = self.max_height.max(level + shape.height());
        if self.quad(shape, left).is_some() {
            for (bits, &cells) in self.bits[left..][..QUAD].iter_mut().zip(&shape.columns) {
                *bits |= u64::from(cells) << (level % 64);
            }
            return level;
        }
        for (&cells, column) in shape.columns().iter().zip(left..) {
            let (at, pair) = (column * self.words + level / 64, u128::from(cells) << (level % 64));
            self.bits[at] |= pair as u64;
            if pair >> 64 != 0 {
                self.bits[at + 1] |= (pair >> 64) as u64;
            }
        }
        level
    }

    /// Locks a shape that is wholly on the board, and clears the rows that it fills. Returns them
    /// as bits; bit 0 is the shape's lowest row.
    #[inline]
    pub(crate) fn lock(&mut self, shape: &Shape, position: Position) -> u8 {
        let level = self.stamp(shape, position);
        let rows = (1 << shape.height) - 1;
        let full = if self.words == 1 {
            self.full_rows() >> level & rows
        } else {
            (0..self.width).fold(rows, |full, column| full & self.window(column, level))
        };
        self.remove_rows(level, full);
        full as u8
    }

    /// For a board of one word per column.
    #[inline]
    fn full_rows(&self) -> u64 {
        self.columns().iter().fold(!0, |full, bits| full & bits)
    }

    /// Removes the row `level + n` for each bit n of `rows`, and says how many those were.
    #[inline]
    fn remove_rows(&mut self, level: usize, mut rows: u64) -> usize {
        let (words, mut removed) = (self.words, 0);
        while rows != 0 {
            let lowest = level + rows.trailing_zeros() as usize - removed;
            let (at, below) = (lowest / 64, (1u64 << (lowest % 64)) - 1);
            if words == 1 {
                self.columns_mut()
                    .iter_mut()
                    .for_each(|bits| *bits = *bits & below | *bits >> 1 & !below);
            } else {
                for column in self.columns_mut().chunks_exact_mut(words) {
                    column[at] = column[at] & below | column[at] >> 1 & !below;
                    for word in at + 1..words {
                        column[word - 1] |= column[word] << 63;
                        column[word] >>= 1;
                    }
                }
            }
            (rows, removed) = (rows & (rows - 1), removed + 1);
        }
        if removed != 0 {
            // Below a piece that hangs in the air there may be empty rows.
            self.measure();
        }
        removed
    }

    #[inline]
    fn measure(&mut self) {
        self.max_height = if self.words == 1 {
            bit_length(self.columns().iter().fold(0, |any, bits| any | bits))
        } else {
            let used = |word: usize| {
                self.columns()[word..].iter().step_by(self.words).fold(0, |any, bits| any | bits)
            };
            (0..self.words)
                .rev()
                .map(|word| (word, used(word)))
                .find(|it| it.1 != 0)
                .map_or(0, |(word, used)| 64 * word + bit_length(used))
        };
    }
}

#[inline]
pub(crate) fn bit_length(bits: u64) -> usize {
    64 - bits.leading_zeros() as usize
}

/// The height of a column with these words.
#[inline]
pub(crate) fn height_of(words: &[u64]) -> usize {
    let top = words[1..].iter().rposition(|&word| word != 0).map_or(0, |at| at + 1);
    top * 64 + bit_length(words[top])
}

impl Clone for Board {
    #[inline]
    fn clone(&self) -> Self {
        Self { bits: self.bits.clone(), measured: None, ..*self }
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
