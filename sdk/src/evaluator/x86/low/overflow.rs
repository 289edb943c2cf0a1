//! The part of a piece that sticks out above the eight rows of a byte.
//!
//! The stack is at most 7 high, so those rows hold nothing but the piece, and what they add to the
//! features follows from the shape and its level. The shape must have no gap in a row or a column.

use super::bytes::{Bytes, table};
use super::column::sum_of_heights;
use crate::Shape;
use crate::evaluator::table::Entry;

/// The highest stack that this allows.
pub(super) const MAX_STACK: usize = 7;

/// Whether every column and every row is one unbroken run of cells.
pub(super) fn is_solid(shape: &Shape) -> bool {
    let (mut left, mut starts, mut rows) = (0, 0, 0);
    for &cells in shape.columns() {
        starts += (cells & !left).count_ones() + (cells & !(cells << 1)).count_ones();
        (left, rows) = (cells, rows | cells);
    }
    let has_no_empty_line = !shape.columns().contains(&0) && rows == (1 << shape.height) - 1;
    has_no_empty_line && starts == u32::from(shape.width + shape.height)
}

/// What each row of the shape in each lane adds if it sticks out. The fields are masks of rows, with
/// bit 0 for the lowest, or the binary digits of a number for each row.
#[derive(Clone, Debug)]
pub(super) struct Overflow {
    /// Rows that touch neither wall, and so cut a gap in two.
    inner_rows: Bytes,
    /// How many columns have their lowest cell in each row.
    roofs: [Bytes; 2],
    /// Rows beneath the lowest cell of some column.
    holed_rows: Bytes,
    /// The depth of a well cell between the shape and a wall, if the shape is its floor.
    closed_wells: [Bytes; 2],
    /// Rows with such a well cell whose floor is the stack.
    open_wells: Bytes,
    /// All ones if that wall is the left one.
    is_left: Bytes,
}

/// What the rows that stick out add to the sums.
pub(super) struct Additions {
    pub(super) row_gaps: Bytes,
    pub(super) roofs: Bytes,
    pub(super) rows_with_holes: Bytes,
    pub(super) wells: Bytes,
}

impl Overflow {
    pub(super) fn new<'a>(lanes: impl Iterator<Item = (usize, &'a Entry)>, width: usize) -> Self {
        let [mut inner_rows, mut holed_rows, mut open_wells, mut is_left] = [[0; 32]; 4];
        let [mut roofs, mut closed_wells] = [[[0; 32]; 2]; 2];
        for (lane, Entry { placement, shape, .. }) in lanes {
            let at = |column: usize| {
                shape.columns().get(column.wrapping_sub(placement.column)).copied().unwrap_or(0)
            };
            inner_rows[lane] = ((1 << shape.height) - 1) & !at(0) & !at(width - 1);
            for &cells in shape.columns() {
                let lowest = cells & cells.wrapping_neg();
                holed_rows[lane] |= lowest.wrapping_sub(1);
                roofs[1][lane] ^= roofs[0][lane] & lowest;
                roofs[0][lane] ^= lowest;
            }
            let (edge, beside) =
                if placement.column <= 1 { (at(0), at(1)) } else { (at(width - 1), at(width - 2)) };
            is_left[lane] = if placement.column <= 1 { !0 } else { 0 };
            let (wells, top) = (beside & !edge, 8 - edge.leading_zeros());
            let closed = if edge == 0 { 0 } else { wells >> top << top };
            open_wells[lane] = wells ^ closed;
            // From the shape's top up, the depths are 1, 2 and 3.
            closed_wells[0][lane] = closed & 0b101 << top;
            closed_wells[1][lane] = closed & 0b110 << top;
        }
        Self {
            inner_rows: Bytes::new(inner_rows),
            roofs: roofs.map(Bytes::new),
            holed_rows: Bytes::new(holed_rows),
            closed_wells: closed_wells.map(Bytes::new),
            open_wells: Bytes::new(open_wells),
            is_left: Bytes::new(is_left),
        }
    }

    /// `edges` are the heights of the first and the last column, within their bytes.
    #[inline(always)]
    pub(super) fn additions(&self, level: Bytes, [left, right]: [Bytes; 2]) -> Additions {
        let rows = level.look_up(table!(|level| (0xf00u32 >> level) & 15));
        let open_wells = self.open_wells.and(rows);
        let floor = left.and(self.is_left).or(right.without(self.is_left));
        let open_depth = open_wells
            .look_up(table!(|rows| sum_of_heights(rows, 1)))
            .add(open_wells.count_nibble().mul(level.sub(floor)));
        Additions {
            row_gaps: self.inner_rows.and(rows).count_nibble(),
            roofs: sum(self.roofs, rows),
            rows_with_holes: self.holed_rows.and(rows).count_nibble(),
            wells: open_depth.add(sum(self.closed_wells, rows)),
        }
    }
}

#[inline(always)]
fn sum([ones, twos]: [Bytes; 2], rows: Bytes) -> Bytes {
    ones.and(rows).count_nibble().add(twos.and(rows).count_nibble().double())
}

/// The top of the piece in one column.
pub(super) struct Peak {
    /// Its height if it sticks out, and otherwise 0.
    pub(super) height: Bytes,
}

impl Peak {
    /// `top` is the height of the shape's highest cell in this column, or negative if it has none.
    #[inline(always)]
    pub(super) fn new(level: Bytes, top: Bytes) -> Self {
        Self { height: level.add(top).look_up(table!(|top| if top > 8 { top } else { 0 })) }
    }

    /// The cells that stick out and have no hole beneath them, in the column `empty`.
    #[inline(always)]
    pub(super) fn grounded_cells(&self, empty: Bytes) -> Bytes {
        self.height.saturating_sub(Bytes::splat(8)).and(empty.equals(Bytes::splat(0)))
    }

    /// The empty cells that it covers.
    #[inline(always)]
    pub(super) fn holes(&self, empty: Bytes) -> Bytes {
        self.height.mask().and(empty)
    }
}
