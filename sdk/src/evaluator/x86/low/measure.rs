//! Plays placements on a low stack, and measures the boards that they leave.
//!
//! A full row is not removed but moved to the floor, which takes two instructions per column.
//! That raises every column by the rows cleared, and changes no other feature.

use std::arch::x86_64::*;

use super::bytes::{Bytes, across, table};
use super::column::{Column, Wells};
use super::layout::{Layout, Shapes};
use super::overflow::{Overflow, Peak};
use crate::evaluator::x86::intrinsics;
use crate::{Board, Feature};

/// The board before the move, with a column in each lane of either half.
pub(super) struct Stack {
    empty: Bytes,
    heights: Bytes,
    /// How many cells the board and the piece have together, in every lane.
    cells: Bytes,
    /// The board's rows above the eight that a lane holds. It wraps if there are fewer.
    upper_rows: Bytes,
    /// Whether a piece may stick out above those eight.
    overflows: bool,
}

impl Stack {
    #[inline(always)]
    pub(super) fn new(board: &Board, layout: &Layout) -> Self {
        let filled = Self::pack(board);
        let empty = filled.xor(Bytes::splat(!0));
        Self {
            empty,
            heights: Column::new(empty).height(),
            cells: Bytes::splat(0).look_up(filled.count_ones().sum_halves()).add(layout.cells),
            upper_rows: Bytes::splat((board.height() as u8).wrapping_sub(8)),
            overflows: board.max_height() > layout.low_stack,
        }
    }

    intrinsics! {
        fn pack(board: &Board) -> Bytes {
            // Wider loads would have to wait, because the board was just written in pairs.
            let mut all = _mm_setzero_si128();
            for (at, pair) in board.first_strip().as_chunks::<2>().0[..5].iter().enumerate() {
                let pair = _mm_loadu_si128(pair.as_ptr().cast());
                all = _mm_or_si128(all, _mm_sll_epi64(pair, _mm_cvtsi32_si128(8 * at as i32)));
            }
            let columns = table!(|column| column / 2 + column % 2 * 8);
            columns.look_up(Bytes(_mm256_broadcastsi128_si256(all)))
        }
    }
}

/// The columns' heights after each move, with the cleared rows beneath them.
pub(super) trait Heights {
    fn column(&self, column: usize) -> Bytes;
    fn highest(&self) -> Bytes;
    fn bumpiness(&self) -> Bytes;
    /// Bit `2 + n` for each step of n between neighbours, from -2 to 2.
    fn steps(&self) -> Bytes;
}

#[inline(always)]
fn step_bit(left: Bytes, right: Bytes) -> Bytes {
    right.add(Bytes::splat(2)).sub(left).look_up(table!(|step| (1u32 << step) & 0b11111))
}

/// A placement in each lane.
impl<const WIDTH: usize> Heights for [Bytes; WIDTH] {
    #[inline(always)]
    fn column(&self, column: usize) -> Bytes {
        self[column]
    }

    #[inline(always)]
    fn highest(&self) -> Bytes {
        let mut highest = self[0];
        for &height in &self[1..] {
            highest = highest.max(height);
        }
        highest
    }

    #[inline(always)]
    fn bumpiness(&self) -> Bytes {
        let mut sum = Bytes::splat(0);
        for column in 1..WIDTH {
            sum = sum.add(self[column].sub(self[column - 1]).abs());
        }
        sum
    }

    #[inline(always)]
    fn steps(&self) -> Bytes {
        let mut steps = Bytes::splat(0);
        for column in 1..WIDTH {
            steps = steps.or(step_bit(self[column - 1], self[column]));
        }
        steps
    }
}

/// A placement in each half, and a column in each lane. Lanes beyond the board hold 0.
pub(super) struct PairHeights<const WIDTH: usize>(Bytes);

impl<const WIDTH: usize> PairHeights<WIDTH> {
    const INSIDE: Bytes = table!(|lane| if (lane as usize) < WIDTH { !0u8 } else { 0 });
}

impl<const WIDTH: usize> Heights for PairHeights<WIDTH> {
    #[inline(always)]
    fn column(&self, column: usize) -> Bytes {
        Bytes::splat(column as u8).look_up(self.0)
    }

    #[inline(always)]
    fn highest(&self) -> Bytes {
        across!(self.0, max)
    }

    #[inline(always)]
    fn bumpiness(&self) -> Bytes {
        self.0.next().sub(self.0).abs().and(Self::INSIDE.next()).sum_halves()
    }

    #[inline(always)]
    fn steps(&self) -> Bytes {
        across!(step_bit(self.0, self.0.next()).and(Self::INSIDE.next()), or)
    }
}

/// What became of the piece.
#[derive(Clone, Copy)]
pub(super) struct Played {
    /// The heights of its underside and of its top, before any row collapsed.
    pub(super) level: Bytes,
    top: Bytes,
    rows_cleared: Bytes,
    cells_cleared: Bytes,
}

impl Played {
    /// Moves the rows that the piece has filled to the floor. `open_rows` are those that are not full.
    #[inline(always)]
    fn clear(level: Bytes, shapes: &Shapes, open_rows: Bytes, columns: &mut [Bytes]) -> Self {
        let (top, one) = (level.add(shapes.height), Bytes::splat(1));
        let mut full = top.mask().xor(level.mask()).without(open_rows);
        let own_rows = full.down(level);
        let mut cells_cleared = Bytes::splat(0);
        for &digit in shapes.row_cells.iter().rev() {
            cells_cleared = cells_cleared.double().add(own_rows.and(digit).count_nibble());
        }
        // Whether any lane has a full row is a coin toss, so the first round is cheaper than asking.
        loop {
            let rest = full.and(full.sub(one));
            let beneath = full.xor(rest).saturating_sub(one);
            for empty in columns.iter_mut() {
                *empty = empty.add(empty.and(beneath));
            }
            if rest.is_zero() {
                return Self { level, top, rows_cleared: own_rows.count_nibble(), cells_cleared };
            }
            full = rest;
        }
    }
}

/// What the features are made from.
pub(super) struct Measured<H, const WIDTH: usize> {
    pub(super) played: Played,
    heights: H,
    cells: Bytes,
    upper_rows: Bytes,
    /// The unbroken runs of empty cells along the rows. Each has two transitions.
    row_gaps: Bytes,
    roofs: Bytes,
    wells: Bytes,
    grounded_cells: Bytes,
    holed_rows: Bytes,
    /// The rows with holes that are above those in `holed_rows`.
    upper_holed_rows: Bytes,
    sum_of_heights: Bytes,
}

impl<H: Heights, const WIDTH: usize> Measured<H, WIDTH> {
    /// A feature as [`Batch::counts`](crate::Batch::counts) gives it.
    #[inline(always)]
    pub(super) fn count(&self, feature: Feature) -> Bytes {
        let Played { level, top, rows_cleared, cells_cleared } = self.played;
        match feature {
            Feature::LandingHeight => level.add(top).sub(Bytes::splat(1)),
            Feature::ErodedCells => rows_cleared.mul(cells_cleared),
            Feature::RowTransitions => {
                self.row_gaps.add(self.upper_rows).add(rows_cleared).double()
            }
            Feature::ColumnTransitions => self.roofs.double().add(Bytes::splat(WIDTH as u8)),
            Feature::Holes => self.sum_of_heights.sub(self.cells),
            Feature::Wells => self.wells,
            Feature::HoleDepth => self.cells.sub(self.grounded_cells),
            Feature::RowsWithHoles => self.holed_rows.count_ones().add(self.upper_holed_rows),
            Feature::Diversity => self.heights.steps().count_ones(),
            Feature::MaxHeight => self.heights.highest().sub(rows_cleared),
            Feature::AggregateHeight => {
                self.sum_of_heights.sub(rows_cleared.look_up(table!(|rows| rows * WIDTH as u8)))
            }
            Feature::Bumpiness => self.heights.bumpiness(),
            Feature::RowsCleared => rows_cleared,
        }
    }

    #[inline(always)]
    pub(super) fn height(&self, column: usize) -> Bytes {
        self.heights.column(column).sub(self.played.rows_cleared)
    }

    /// Adds the rows that stick out. This must come before the heights are raised.
    #[inline(always)]
    fn add_upper_rows(&mut self, overflow: &Overflow) {
        let edges = [self.heights.column(0), self.heights.column(WIDTH - 1)];
        let more = overflow.additions(self.played.level, edges);
        self.row_gaps = self.row_gaps.add(more.row_gaps);
        self.roofs = self.roofs.add(more.roofs);
        self.wells = self.wells.add(more.wells);
        self.upper_holed_rows = more.rows_with_holes;
    }
}

#[inline(always)]
fn power_of_two(exponent: Bytes) -> Bytes {
    exponent.look_up(table!(|exponent| 1u32 << exponent))
}

/// The first 32 placements, one in each lane.
#[inline(always)]
pub(super) fn lanes<const WIDTH: usize>(
    stack: &Stack,
    layout: &Layout,
) -> Measured<[Bytes; WIDTH], WIDTH> {
    let zero = Bytes::splat(0);
    let mut level = zero;
    for &[column, lowest] in &layout.supports {
        level = level.max(column.look_up(stack.heights).saturating_sub(lowest));
    }
    let lift = power_of_two(level);
    let (mut columns, mut open_rows) = ([zero; WIDTH], zero);
    for (column, empty) in columns.iter_mut().enumerate() {
        let [even, odd] = layout.columns[column];
        let before = Bytes::splat(column as u8).look_up(stack.empty);
        *empty = before.xor(even.mul_words(lift).even()).xor(odd.mul_words(lift.odd()));
        open_rows = open_rows.or(*empty).pin();
    }
    let played = Played::clear(level, &layout.shapes, open_rows, &mut columns);

    let [mut row_gaps, mut wells] = [zero; 2];
    for pair in 0..WIDTH.div_ceil(2) {
        let [left, first, second, right] = neighbourhood(&columns, 2 * pair);
        // Two gaps cannot start side by side, so one count serves both columns.
        let starts = [first.without(left), second.without(first)];
        row_gaps = row_gaps.add(starts[0].or(starts[1]).count_ones()).pin();
        let both = Wells::new(starts[0].without(second), first)
            .merge(Wells::new(starts[1].without(right), second));
        wells = wells.add(both.depth()).pin();
    }

    let [mut roofs, mut grounded_cells, mut holed_rows, mut sum_of_heights] = [zero; 4];
    let mut heights = [zero; WIDTH];
    for (&empty, height) in columns.iter().zip(&mut heights) {
        let column = Column::new(empty);
        *height = column.height();
        sum_of_heights = sum_of_heights.add(*height).pin();
        holed_rows = holed_rows.or(height.mask().and(empty)).pin();
        roofs = roofs.add(column.roofs_plus_one()).pin();
        grounded_cells = grounded_cells.add(column.grounded_cells()).pin();
    }
    let mut all = Measured {
        played,
        heights,
        cells: stack.cells,
        upper_rows: stack.upper_rows,
        row_gaps,
        roofs: roofs.sub(Bytes::splat(WIDTH as u8)),
        wells,
        grounded_cells,
        holed_rows,
        upper_holed_rows: zero,
        sum_of_heights,
    };
    if stack.overflows {
        all.add_upper_rows(&layout.shapes.overflow);
        all.sum_of_heights = zero;
        for ((height, empty), &top) in all.heights.iter_mut().zip(&columns).zip(&layout.tops) {
            let peak = Peak::new(level, top);
            *height = height.max(peak.height);
            all.sum_of_heights = all.sum_of_heights.add(*height);
            all.grounded_cells = all.grounded_cells.add(peak.grounded_cells(*empty));
            all.holed_rows = all.holed_rows.or(peak.holes(*empty));
        }
    }
    all
}

/// The column before `first`, and three from `first` on. Beyond the board are walls.
#[inline(always)]
fn neighbourhood(columns: &[Bytes], first: usize) -> [Bytes; 4] {
    let mut four = [Bytes::splat(0); 4];
    for (offset, empty) in four.iter_mut().enumerate() {
        if let Some(&column) = columns.get((first + offset).wrapping_sub(1)) {
            *empty = column;
        }
    }
    four
}

/// Placements 32 and 33. Their results are in the first lane of each half.
#[inline(always)]
pub(super) fn pair<const WIDTH: usize>(
    stack: &Stack,
    layout: &Layout,
) -> Measured<PairHeights<WIDTH>, WIDTH> {
    let inside = PairHeights::<WIDTH>::INSIDE;
    let level = across!(stack.heights.saturating_sub(layout.pair_lowest), max);
    let piece = layout.pair_cells.mul(power_of_two(level));
    let mut board = [stack.empty.and(inside).xor(piece)];
    let played = Played::clear(level, &layout.pair_shapes, across!(board[0], or), &mut board);

    let [empty] = board;
    let (column, starts) = (Column::new(empty), empty.without(empty.previous()));
    let (within_byte, peak) = (column.height().and(inside), Peak::new(level, layout.pair_tops));
    let heights = within_byte.max(peak.height);
    let grounded_cells = column.grounded_cells().and(inside).add(peak.grounded_cells(empty));
    let mut both = Measured {
        played,
        heights: PairHeights(within_byte),
        cells: stack.cells,
        upper_rows: stack.upper_rows,
        row_gaps: starts.count_ones().sum_halves(),
        roofs: column.roofs_plus_one().sub(Bytes::splat(1)).sum_halves(),
        wells: Wells::new(starts.without(empty.next()), empty).depth().sum_halves(),
        grounded_cells: grounded_cells.sum_halves(),
        holed_rows: across!(heights.mask().and(empty), or),
        upper_holed_rows: Bytes::splat(0),
        sum_of_heights: heights.sum_halves(),
    };
    if stack.overflows {
        both.add_upper_rows(&layout.pair_shapes.overflow);
    }
    both.heights = PairHeights(heights);
    both
}
