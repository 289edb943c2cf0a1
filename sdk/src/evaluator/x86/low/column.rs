//! The features of one column of 8 cells, in each lane.
//!
//! A column is given by its *empty* cells, with bit 0 on the floor. A wall is then 0.

use super::bytes::{Bytes, table};

/// The cells of a column, split for looking up.
#[derive(Clone, Copy)]
pub(super) struct Column {
    low: Bytes,
    high: Bytes,
}

/// The height of the highest filled cell among four.
const fn height(empty: u8) -> u32 {
    8 - (empty ^ 15).leading_zeros()
}

/// The filled cells among four that have an empty one directly beneath.
const fn roofs(empty: u8) -> u8 {
    ((empty ^ 15) & empty << 1).count_ones() as u8
}

/// The sum of the heights of four cells, of which the lowest has the height `first`.
pub(super) const fn sum_of_heights(cells: u8, first: u32) -> u32 {
    first * cells.count_ones() + (cells & 0b1010).count_ones() + 2 * (cells & 0b1100).count_ones()
}

impl Column {
    #[inline(always)]
    pub(super) fn new(empty: Bytes) -> Self {
        Self { low: empty.low_nibbles(), high: empty.high_nibbles() }
    }

    #[inline(always)]
    pub(super) fn height(self) -> Bytes {
        let high =
            self.high.look_up(table!(|cells| if cells == 15 { 0 } else { 4 + height(cells) }));
        self.low.look_up(table!(|cells| height(cells))).max(high)
    }

    /// The filled cells that have no hole beneath them.
    #[inline(always)]
    pub(super) fn grounded_cells(self) -> Bytes {
        let high = self.high.look_up(table!(|cells| (cells << 4).trailing_zeros()));
        self.low.look_up(table!(|cells| cells.trailing_zeros())).min(high)
    }

    /// One more than the number of filled cells that have an empty one directly beneath.
    #[inline(always)]
    pub(super) fn roofs_plus_one(self) -> Bytes {
        // Each half gives twice its roofs, and 1 if it has its part of a roof between the halves.
        let low = self.low.look_up(table!(|cells| 2 * roofs(cells) + (cells >> 3)));
        low.mean_rounded_up(self.high.look_up(table!(|cells| 2 * roofs(cells) + 2 - (cells & 1))))
    }
}

/// Well cells, with the height of the floor beneath each in binary.
#[derive(Clone, Copy)]
pub(super) struct Wells {
    cells: Bytes,
    /// The cells whose floor has the digit 1, 2 and 4. Only the upper four cells can have the last.
    floors: [Bytes; 3],
}

impl Wells {
    /// `cells` are the well cells of the column `empty`.
    #[inline(always)]
    pub(super) fn new(cells: Bytes, empty: Bytes) -> Self {
        // Adding a bit at the foot of a run of empty cells clears the run, and no other.
        let above_empty = empty.double();
        let ones = empty.add(Bytes::splat(0b1010_1010).without(above_empty));
        let twos = empty.add(Bytes::splat(0b1100_1100).without(above_empty));
        let fours = empty.add(Bytes::splat(0b1000));
        Self { cells, floors: [cells.without(ones), cells.without(twos), cells.and(fours)] }
    }

    /// Neighbouring columns have no well cell in the same row, so one count serves both.
    #[inline(always)]
    pub(super) fn merge(self, neighbour: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.floors, neighbour.floors);
        Self { cells: self.cells.or(neighbour.cells), floors: [a.or(x), b.or(y), c.or(z)] }
    }

    /// The sum of the cells' depths: their heights less those of their floors.
    #[inline(always)]
    pub(super) fn depth(self) -> Bytes {
        let low = self.cells.low_nibbles().look_up(table!(|cells| sum_of_heights(cells, 1)));
        let high = self.cells.high_nibbles().look_up(table!(|cells| sum_of_heights(cells, 5)));
        let [ones, twos, fours] = self.floors;
        let twice = table!(|cells| 2 * cells.count_ones());
        let twos = twos.low_nibbles().look_up(twice).add(twos.high_nibbles().look_up(twice));
        let fours = fours.high_nibbles().look_up(table!(|cells| 4 * cells.count_ones()));
        low.add(high).sub(ones.count_ones().add(twos).add(fours))
    }
}
