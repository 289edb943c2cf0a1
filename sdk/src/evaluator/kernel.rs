//! Plays and rates a vector of placements at once. Each lane holds its own copy of the board, as
//! one bitboard per column, cut off above the highest cell that any placement can fill.
//!
//! All of it is inlined into a caller that enables the processor's instructions. A closure would
//! not inherit them, so vectors are handled in plain loops.

use std::hint::select_unpredictable;

use super::counts::Counts;
use super::lanes::Lanes;
use super::measures::{Measures, count};
use super::ranking::first_best;
use super::table::{Column, GROUP, Group, NARROW, Table};
use crate::board::bit_length;
use crate::features::for_each_feature;
use crate::{Board, Feature, FeatureSet, Features, Weights};

/// What is to be done with the features.
pub(super) enum Goal<'a> {
    /// Weigh them. The ratings go into the table.
    Rate(&'a Weights),
    /// Write them out.
    Count(FeatureSet, &'a mut Counts),
}

/// One piece to measure.
pub(super) struct Work<'a> {
    pub(super) board: &'a Board,
    /// The lowest 64 cells of each column.
    pub(super) stack: &'a [u64],
    pub(super) table: &'a mut Table,
    pub(super) goal: Goal<'a>,
    /// No placement that stays on the board makes the stack higher than this. It fits a lane.
    pub(super) rows: usize,
}

/// The highest rating, and the index of the first placement that has it.
pub(super) type Best = (f32, usize);

impl Work<'_> {
    /// One candidate at a time, for what the lanes cannot hold. No entry may top out. Returns the
    /// index of the first best.
    #[cold]
    pub(super) fn run_one_at_a_time(&mut self) -> usize {
        let Self { board, table, goal, .. } = self;
        let count = table.entries.len();
        let best = first_best(count, |index| {
            let entry = table.entries[index];
            let level = entry.level_on(board);
            let landing = entry.landing(level, board.height()).expect("it does not top out");
            match goal {
                Goal::Rate(weights) => {
                    let rating = weights.rate(&Features::after(board, &entry.shape, landing));
                    table.record(index, level, rating);
                    rating.into()
                }
                Goal::Count(wanted, counts) => {
                    counts.measure(index, board, &entry.shape, landing, *wanted);
                    0.0
                }
            }
        });
        best.unwrap_or(0)
    }

    pub(super) fn run_portably(&mut self) -> Best {
        let count = self.table.entries.len();
        match self.rows {
            ..=16 => self.run::<[u16; 8], 0>(count),
            _ => self.run::<[u32; 8], 0>(count),
        }
    }

    /// Measures the first `count` entries.
    ///
    /// `WIDTH` is the board's, or 0. Knowing it lets the columns stay in registers, which pays on
    /// the standard board, and on one a column narrower.
    #[inline(always)]
    pub(super) fn run<V: Lanes, const WIDTH: usize>(&mut self, count: usize) -> Best {
        let (zero, width) = (V::splat(0), self.stack.len());
        let (mut known, mut narrow);
        let columns: &mut [V] = if WIDTH != 0 {
            known = [zero; WIDTH];
            &mut known
        } else {
            narrow = [zero; NARROW];
            &mut narrow[..width]
        };
        let stack = &self.stack[..columns.len()];
        let cells = self.table.cells + stack.iter().map(|cells| cells.count_ones()).sum::<u32>();
        let ceiling = V::splat(self.board.height().min(V::BITS) as u64);
        let mut best = (f32::NEG_INFINITY, 0);
        for vector in 0..count.div_ceil(V::COUNT) {
            let first = vector * V::COUNT;
            let (group, part) = (&mut self.table.groups[first / GROUP], first % GROUP / V::COUNT);
            let pieces = &self.table.columns[first / GROUP * stack.len()..][..stack.len()];
            let played = play(stack, group, part, pieces, columns);
            let measured = Measured::new(self.board.height(), cells, played, columns);
            match &mut self.goal {
                Goal::Rate(weights) => {
                    measured.played.level.store(&mut group.level, part);
                    let excess = measured.played.top.saturating_sub(ceiling);
                    let (rating, lane) =
                        excess.rank(measured.rate(weights), &mut group.rating, part);
                    best = select_unpredictable(rating > best.0, (rating, first + lane), best);
                }
                Goal::Count(wanted, counts) => measured.write(*wanted, columns, counts, first),
            }
        }
        best
    }
}

/// What became of the piece.
struct Played<V> {
    /// The heights of its underside and of its top, before any row collapsed.
    level: V,
    top: V,
    rows_cleared: V,
    cells_cleared: V,
}

/// Drops the piece and collapses the rows that it fills, leaving the boards in `columns`.
#[inline(always)]
fn play<V: Lanes>(
    stack: &[u64],
    group: &Group,
    part: usize,
    pieces: &[Column],
    columns: &mut [V],
) -> Played<V> {
    let mut level = V::load(&group.floor, part);
    for (&cells, piece) in stack.iter().zip(pieces) {
        let height = V::splat(bit_length(cells) as u64);
        level = level.max(height.saturating_sub(V::load(&piece.lowest, part)));
    }
    let lift = level.lift();
    for (cells, &settled) in columns.iter_mut().zip(stack) {
        *cells = V::splat(settled);
    }
    for (cells, piece) in columns.iter_mut().zip(pieces) {
        *cells = cells.or(V::load_lifted(&piece.cells, part, lift));
    }
    let mut full = V::load_lifted(&group.rows, part, lift);
    for &cells in columns.iter() {
        full = full.and(cells);
    }
    let mut cleared = V::splat(0);
    for digit in group.row_cells.iter().rev() {
        cleared = cleared.add(cleared).add(V::load_lifted(digit, part, lift).and(full).tally());
    }
    let played = Played {
        level,
        top: level.add(V::load(&group.height, part)),
        rows_cleared: count(full),
        cells_cleared: cleared.total(),
    };
    // Whether any lane has a full row is a coin toss, so the first round is cheaper than asking.
    loop {
        let moving = full.or(V::splat(0).sub(full));
        for cells in columns.iter_mut() {
            *cells = cells.xor(cells.xor(cells.down(1)).and(moving));
        }
        full = full.and(full.sub(V::splat(1))).down(1);
        if full.is_zero() {
            return played;
        }
    }
}

/// What the features are made from.
struct Measured<V> {
    played: Played<V>,
    board: Measures<V>,
    width: V,
    /// The cells that are left on the board.
    cells: V,
    /// The board's rows that a lane has no bits for. They are empty.
    upper_rows: V,
}

impl<V: Lanes> Measured<V> {
    /// `cells` is how many the board and the piece have together.
    #[inline(always)]
    fn new(height: usize, cells: u32, played: Played<V>, columns: &[V]) -> Self {
        let (rows, width) = (height.min(V::BITS), V::splat(columns.len() as u64));
        Self {
            board: Measures::of(columns, V::splat(u64::MAX >> (64 - rows))),
            cells: V::splat(cells.into()).sub(played.rows_cleared.mul(width)),
            upper_rows: V::splat((height - rows) as u64),
            played,
            width,
        }
    }

    /// A feature as [`Batch::counts`](crate::Batch::counts) gives it.
    #[inline(always)]
    fn count(&self, feature: Feature) -> V {
        let Self { played, board, .. } = self;
        match feature {
            Feature::LandingHeight => played.level.add(played.top).sub(V::splat(1)),
            Feature::ErodedCells => played.rows_cleared.mul(played.cells_cleared),
            Feature::RowTransitions => board.row_transitions.add(self.upper_rows.up(1)),
            Feature::ColumnTransitions => board.roofs.add(board.roofs).add(self.width),
            Feature::Holes => board.aggregate_height.sub(self.cells),
            Feature::Wells => board.wells,
            Feature::HoleDepth => self.cells.sub(board.grounded_cells),
            Feature::RowsWithHoles => count(board.holed_rows),
            Feature::Diversity => count(board.steps.and(V::splat(0b11111))),
            Feature::MaxHeight => board.max_height,
            Feature::AggregateHeight => board.aggregate_height,
            Feature::Bumpiness => board.bumpiness,
            Feature::RowsCleared => played.rows_cleared,
        }
    }

    /// Adds the terms in the order of `Weights::rate`, so that the sums are the same to the bit.
    #[inline(always)]
    fn rate(&self, weights: &Weights) -> V::Ratings {
        let mut ratings = V::no_ratings();
        for_each_feature!(|feature| if weights.uses(feature) {
            ratings = self.count(feature).weigh(weights.per_count(feature), ratings);
        });
        ratings
    }

    /// Writes the values of the placements from `first` on.
    #[inline(always)]
    fn write(&self, wanted: FeatureSet, columns: &[V], counts: &mut Counts, first: usize) {
        let (stride, values) = (counts.stride, counts.row_mut(0, first));
        for_each_feature!(|feature| if wanted.contains(feature) {
            self.count(feature).store_counts(&mut values[feature as usize * stride..]);
        });
        if wanted.has_heights() {
            for (cells, row) in columns.iter().zip(Feature::ALL.len()..) {
                cells.fill_down().1.store_counts(&mut values[row * stride..]);
            }
        }
    }
}
