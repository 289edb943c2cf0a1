//! The board features, for a board in each lane.

use super::lanes::Lanes;

/// How many tallies can be added up before they must be totalled. It is even, for the wells.
const TALLIES: usize = 30;

/// Everything is measured, wanted or not: side by side, the sums hide each other's latency.
pub(super) struct Measures<V> {
    pub(super) row_transitions: V,
    pub(super) roofs: V,
    pub(super) wells: V,
    /// The cells that have no hole beneath them.
    pub(super) grounded_cells: V,
    pub(super) holed_rows: V,
    /// Bit `2 + n` for each step of n between neighbours.
    pub(super) steps: V,
    pub(super) max_height: V,
    pub(super) aggregate_height: V,
    pub(super) bumpiness: V,
}

impl<V: Lanes> Measures<V> {
    /// `wall` has a bit for each of the board's rows that a lane holds.
    #[inline(always)]
    pub(super) fn of(columns: &[V], wall: V) -> Self {
        let zero = V::splat(0);
        let [mut row_gaps, mut all_roofs, mut wells, mut grounded_cells] = [zero; 4];
        let [mut holed_rows, mut steps, mut max_height, mut aggregate_height] = [zero; 4];
        let [mut rises, mut first_height, mut left_height, mut deep] = [zero; 4];
        for first in (0..columns.len()).step_by(TALLIES) {
            let end = columns.len().min(first + TALLIES);
            let (mut gaps, mut digits) = (zero, [zero; 3]);
            for pair in 0..(end - first).div_ceil(2) {
                // Neighbours cannot both have a well cell, or start a gap, in the same row. So one
                // count serves both.
                let (mut starts, mut shared) = (zero, [zero; 3]);
                for column in [first + 2 * pair, first + 2 * pair + 1] {
                    let Some(&cells) = columns.get(column) else { break };
                    let (left, right) = neighbours(columns, column, wall);
                    starts = starts.or(left.without(cells));
                    let [ones, twos, fours, deeper] = depths(left.without(cells).and(right), cells);
                    shared = [shared[0].or(ones), shared[1].or(twos), shared[2].or(fours)];
                    deep = deep.or(deeper).pin();
                }
                gaps = gaps.add(starts.tally()).pin();
                for digit in 0..3 {
                    digits[digit] = digits[digit].add(shared[digit].tally()).pin();
                }
            }
            row_gaps = row_gaps.add(gaps.total());
            wells = wells.add(digits[0].total()).add(digits[1].total().up(1));
            wells = wells.add(digits[2].total().up(2));

            let [mut roofed, mut grounded] = [zero; 2];
            for (&cells, column) in columns[first..end].iter().zip(first..) {
                roofed = roofed.add(roofs(cells).tally()).pin();
                grounded = grounded.add(cells.without(cells.add(V::splat(1))).tally()).pin();
                let (covered, height) = cells.fill_down();
                if column == 0 {
                    first_height = height;
                } else {
                    rises = rises.add(height.saturating_sub(left_height)).pin();
                    let step = height.add(V::splat(2)).sub(left_height);
                    steps = steps.or(step.low_power_of_two()).pin();
                }
                holed_rows = holed_rows.or(covered.xor(cells)).pin();
                max_height = max_height.max(height).pin();
                aggregate_height = aggregate_height.add(height).pin();
                left_height = height;
            }
            all_roofs = all_roofs.add(roofed.total());
            grounded_cells = grounded_cells.add(grounded.total());
        }
        if !deep.is_zero() {
            wells = zero;
            for (column, &cells) in columns.iter().enumerate() {
                let (left, right) = neighbours(columns, column, wall);
                wells = wells.add(depth_sum(left.and(right).without(cells), cells));
            }
        }
        Self {
            // Each gap in a row has two ends.
            row_transitions: row_gaps.add(row_gaps),
            roofs: all_roofs,
            wells,
            grounded_cells,
            holed_rows,
            steps,
            max_height,
            aggregate_height,
            // The falls are the rises, less what is gained from the first column to the last.
            bumpiness: rises.add(rises).add(first_height).sub(left_height),
        }
    }
}

#[inline(always)]
fn neighbours<V: Lanes>(columns: &[V], column: usize, wall: V) -> (V, V) {
    let left = if column == 0 { wall } else { columns[column - 1] };
    (left, if column + 1 == columns.len() { wall } else { columns[column + 1] })
}

#[inline(always)]
pub(super) fn count<V: Lanes>(bits: V) -> V {
    bits.tally().total()
}

/// The filled cells that have an empty one directly beneath. A column has two transitions for
/// each, and one at its top.
#[inline(always)]
pub(super) fn roofs<V: Lanes>(cells: V) -> V {
    cells.without(cells.up(1).or(V::splat(1)))
}

/// A well cell counts its depth: the run of empty cells from it down. A loop over depths would end
/// unpredictably, so this gives the well cells whose depth has the binary digit 1, 2 and 4; then
/// those that are too deep for three digits.
#[inline(always)]
pub(super) fn depths<V: Lanes>(wells: V, cells: V) -> [V; 4] {
    let (even, empty) = (V::splat(0x5555_5555_5555_5555), cells.xor(V::splat(!0)));
    let two = empty.and(empty.up(1));
    let four = two.and(two.up(2));
    // A carry from the foot of a run clears it, and so tells the runs that start on even rows.
    let odd = empty.add(empty.without(two).and(even)).xor(even);
    let fours = wells.and(four);
    [wells.and(odd), wells.and(two).xor(fours.without(two.up(4))), fours, fours.and(four.up(4))]
}

/// The sum of the well cells' depths, however deep.
#[inline(always)]
pub(super) fn depth_sum<V: Lanes>(mut wells: V, cells: V) -> V {
    let mut sum = V::splat(0);
    while !wells.is_zero() {
        (sum, wells) = (sum.add(count(wells)), wells.down(1).without(cells));
    }
    sum
}
