//! The champion's own board: a word for each column, with the heights that the ranking reads.

use tetris_sdk::Board;

use super::bytes::LANES;
use super::shapes::{Form, Spot};

/// No piece is put on a stack higher than this, so that every column fits a word.
pub const MAX_HEIGHT: usize = 56;
/// A higher stack is cut off at the bottom to this height. That leaves room for a search.
const KEPT_HEIGHT: usize = 44;
/// The height of the walls, and how many columns of wall come before the board's.
pub const WALL: u8 = 120;
pub const LEFT: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack {
    /// Bit 0 is the row `base` of the board.
    pub columns: Vec<u64>,
    /// The heights with their walls, and then likewise the top of each column's highest hole, or 0.
    bytes: Vec<u8>,
    pub holed_rows: u64,
    pub max_height: usize,
    pub base: usize,
}

/// What a piece cleared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cleared {
    pub rows: u32,
    pub own_cells: u32,
}

#[inline(always)]
pub fn bit_length(cells: u64) -> u32 {
    u64::BITS - cells.leading_zeros()
}

/// The empty cells below the top of a column.
#[inline(always)]
pub fn holes(cells: u64) -> u64 {
    cells ^ ((1 << bit_length(cells)) - 1)
}

/// Adds a piece to the columns, and collapses the rows that it fills.
#[inline(always)]
pub fn lock(columns: &mut [u64], form: &Form, spot: Spot) -> Cleared {
    for (column, &cells) in columns[spot.column.into()..].iter_mut().zip(form.shape.columns()) {
        *column |= u64::from(cells) << spot.level;
    }
    let mut full = ((1 << form.shape.height()) - 1) << spot.level;
    for &cells in &*columns {
        full &= cells;
    }
    if full == 0 {
        return Cleared::default();
    }
    let own = u64::from_le_bytes([
        form.cells[0],
        form.cells[1],
        form.cells[2],
        form.cells[3],
        form.cells[4],
        form.cells[5],
        form.cells[6],
        0,
    ]);
    let cleared = Cleared {
        rows: full.count_ones(),
        own_cells: (own & u64::from_ne_bytes([(full >> spot.level) as u8; 8])).count_ones(),
    };
    while full != 0 {
        let below = (1 << full.ilog2()) - 1;
        for cells in &mut *columns {
            *cells = *cells & below | *cells >> 1 & !below;
        }
        full &= below;
    }
    cleared
}

impl Stack {
    pub fn new(width: usize) -> Self {
        let row = LEFT + width.next_multiple_of(LANES) + 14;
        let mut bytes = vec![WALL; 2 * row];
        bytes[LEFT..][..width].fill(0);
        bytes[row + LEFT..][..width].fill(0);
        Self { columns: vec![0; width], bytes, holed_rows: 0, max_height: 0, base: 0 }
    }

    /// Takes the board's cells, or its highest rows if it is high.
    pub fn read(&mut self, board: &Board) {
        self.base = board.max_height().saturating_sub(KEPT_HEIGHT);
        let (word, bit) = (self.base / 64, self.base % 64);
        for (index, cells) in self.columns.iter_mut().enumerate() {
            let words = board.column_bits(index);
            *cells = words[word] >> bit
                | words.get(word + 1).map_or(0, |upper| upper << 1 << (63 - bit));
        }
        (self.holed_rows, self.max_height) = (0, 0);
        self.measure(0..self.columns.len());
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.columns.copy_from_slice(&other.columns);
        self.bytes.copy_from_slice(&other.bytes);
        (self.holed_rows, self.max_height, self.base) =
            (other.holed_rows, other.max_height, other.base);
    }

    #[inline(always)]
    pub fn heights(&self) -> &[u8] {
        &self.bytes[..self.bytes.len() / 2]
    }

    #[inline(always)]
    pub fn hole_tops(&self) -> &[u8] {
        &self.bytes[self.bytes.len() / 2..]
    }

    /// The least height among the first `width` columns.
    #[inline(always)]
    pub fn lowest(&self, width: usize) -> u8 {
        const FROM_END: [[u8; LANES]; 2] = [[0; LANES], [u8::MAX; LANES]];
        let mut lowest = [u8::MAX; LANES];
        for first in (0..width).step_by(LANES) {
            let past = &FROM_END.as_flattened()[LANES - (width - first).min(LANES)..][..LANES];
            let heights = &self.heights()[LEFT + first..][..LANES];
            for lane in 0..LANES {
                lowest[lane] = lowest[lane].min(heights[lane] | past[lane]);
            }
        }
        lowest.into_iter().fold(u8::MAX, u8::min)
    }

    /// Where a piece comes to rest if it falls from above.
    #[inline(always)]
    pub fn level(&self, form: &Form, column: usize) -> u8 {
        let mut level = 0;
        for (height, bottom) in self.heights()[LEFT + column..][..7].iter().zip(form.bottoms) {
            level = level.max(height.saturating_sub(bottom));
        }
        level
    }

    #[inline(always)]
    pub fn play(&mut self, form: &Form, spot: Spot) -> Cleared {
        // A piece that slides can fill the only hole of a row.
        let has_slid = spot.level < self.level(form, spot.column.into());
        let (cleared, mut changed) = (
            lock(&mut self.columns, form, spot),
            spot.column.into()..usize::from(spot.column) + form.shape.width(),
        );
        if cleared.rows > 0 || has_slid {
            (self.holed_rows, self.max_height, changed) = (0, 0, 0..self.columns.len());
        }
        self.measure(changed);
        cleared
    }

    #[inline(always)]
    fn measure(&mut self, columns: std::ops::Range<usize>) {
        let (row, mut used) = (self.bytes.len() / 2, 0);
        let (heights, hole_tops) = self.bytes.split_at_mut(row);
        let bytes =
            heights[LEFT + columns.start..].iter_mut().zip(&mut hole_tops[LEFT + columns.start..]);
        for (&cells, (height, hole_top)) in self.columns[columns].iter().zip(bytes) {
            (*height, *hole_top) = (bit_length(cells) as u8, bit_length(holes(cells)) as u8);
            (self.holed_rows, used) = (self.holed_rows | holes(cells), used | cells);
        }
        self.max_height = self.max_height.max(bit_length(used) as usize);
    }
}
