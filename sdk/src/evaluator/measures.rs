//! The board features, for a board in each lane. The top bit of every column is clear.

use super::lanes::Lanes;

/// How many tallies can be added up before they must be totalled. It is even, for `wells`.
const TALLIES: usize = 30;

#[inline(always)]
pub(super) fn count<V: Lanes>(bits: V) -> V {
    bits.tally().total()
}

/// Counts the bits of an expression over all columns.
macro_rules! count_all {
    ($cells:ident in $columns:expr => $bits:expr) => {{
        let mut sum = V::splat(0);
        for columns in $columns.chunks(TALLIES) {
            let mut tally = V::splat(0);
            for &$cells in columns {
                tally = tally.add($bits.tally());
            }
            sum = sum.add(tally.total());
        }
        sum
    }};
}

#[inline(always)]
pub(super) fn row_transitions<V: Lanes>(columns: &[V], wall: V) -> V {
    let mut left = wall;
    let inner = count_all!(cells in columns => std::mem::replace(&mut left, cells).xor(cells));
    inner.add(count(left.xor(wall)))
}

/// Each column has one at its top, and two for each filled cell that has an empty one beneath.
#[inline(always)]
pub(super) fn column_transitions<V: Lanes>(columns: &[V]) -> V {
    let roofs = count_all!(cells in columns => cells.down(1).without(cells));
    roofs.add(roofs).add(V::splat(columns.len() as u64))
}

/// Adding 1 clears the cells that stand unbroken on the floor.
#[inline(always)]
pub(super) fn hole_depth<V: Lanes>(columns: &[V]) -> V {
    count_all!(cells in columns => cells.and(cells.add(V::splat(1))))
}

/// A well cell counts its depth: the run of empty cells from it down. A loop over depths would end
/// unpredictably, so each cell's depth is worked out as three binary digits, which are counted.
#[inline(always)]
pub(super) fn wells<V: Lanes>(columns: &[V], wall: V) -> V {
    let zero = V::splat(0);
    let (mut sum, mut deep) = (zero, zero);
    for first in (0..columns.len()).step_by(TALLIES) {
        let mut tallies = [zero; 3];
        for pair in 0..(columns.len() - first).min(TALLIES).div_ceil(2) {
            // Neighbours have no well cell in the same row, so one count serves both.
            let column = first + 2 * pair;
            let mut digits = depths(columns, column, wall);
            if column + 1 < columns.len() {
                let right = depths(columns, column + 1, wall);
                for digit in 0..4 {
                    digits[digit] = digits[digit].or(right[digit]);
                }
            }
            for digit in 0..3 {
                tallies[digit] = tallies[digit].add(digits[digit].tally());
            }
            deep = deep.or(digits[3]);
        }
        sum = sum.add(tallies[0].total()).add(tallies[1].total().up(1));
        sum = sum.add(tallies[2].total().up(2));
    }
    if deep.is_zero() { sum } else { deep_wells(columns, wall) }
}

#[inline(always)]
fn well_cells<V: Lanes>(columns: &[V], column: usize, wall: V) -> V {
    let left = if column == 0 { wall } else { columns[column - 1] };
    let right = if column + 1 == columns.len() { wall } else { columns[column + 1] };
    left.and(right).without(columns[column])
}

/// The well cells whose depth has the digit 1, 2 and 4; then those that are too deep for that.
#[inline(always)]
fn depths<V: Lanes>(columns: &[V], column: usize, wall: V) -> [V; 4] {
    let wells = well_cells(columns, column, wall);
    let (even, empty) = (V::splat(0x5555_5555_5555_5555), columns[column].xor(V::splat(!0)));
    let two = empty.and(empty.up(1));
    let four = two.and(two.up(2));
    // A carry from the foot of a run clears it, and so tells the runs that start on even rows.
    let odd = empty.add(empty.without(two).and(even)).xor(even);
    let fours = wells.and(four);
    [wells.and(odd), wells.and(two).xor(fours.without(two.up(4))), fours, fours.and(four.up(4))]
}

#[inline(always)]
fn deep_wells<V: Lanes>(columns: &[V], wall: V) -> V {
    let mut sum = V::splat(0);
    for (column, &cells) in columns.iter().enumerate() {
        let mut wells = well_cells(columns, column, wall);
        while !wells.is_zero() {
            sum = sum.add(count(wells));
            wells = wells.down(1).without(cells);
        }
    }
    sum
}

/// What follows from the columns' heights.
pub(super) struct Skyline<V> {
    pub(super) max_height: V,
    pub(super) aggregate_height: V,
    pub(super) bumpiness: V,
    /// Bit `2 + n` for each step of n between neighbours.
    pub(super) steps: V,
    pub(super) holed_rows: V,
}

impl<V: Lanes> Skyline<V> {
    #[inline(always)]
    pub(super) fn of(columns: &[V]) -> Self {
        let zero = V::splat(0);
        let (mut max_height, mut aggregate_height, mut steps) = (zero, zero, zero);
        let (mut holed_rows, mut rises, mut left, mut first) = (zero, zero, zero, zero);
        for (column, &cells) in columns.iter().enumerate() {
            let mut covered = cells;
            for round in 0..V::BITS.ilog2() {
                covered = covered.or(covered.down(1 << round));
            }
            let height = count(covered);
            if column == 0 {
                first = height;
            } else {
                rises = rises.add(height.saturating_sub(left));
                steps = steps.or(height.add(V::splat(2)).sub(left).low_power_of_two());
            }
            holed_rows = holed_rows.or(covered.xor(cells));
            max_height = max_height.max(height);
            aggregate_height = aggregate_height.add(height);
            left = height;
        }
        // The falls are the rises, less what is gained from the first column to the last.
        let bumpiness = rises.add(rises).add(first).sub(left);
        Self { max_height, aggregate_height, bumpiness, steps, holed_rows }
    }
}
