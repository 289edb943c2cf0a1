//! Measures placements on a wide board, or on a high stack, by what each of them changes.
//!
//! A piece changes the features of its own columns and of their neighbours, and nothing else unless
//! it fills a row. So each lane holds only that strip of columns, for one turn in one column, and a
//! placement costs the same on any width. The rows below the lowest column are left out, so it also
//! costs the same at any height.
//!
//! Like the kernel, all of this is inlined into a caller that enables the processor's instructions.

use super::counts::Counts;
use super::lanes::Lanes;
use super::measures::{count, depth_sum, depths};
use super::table::Entry;
use crate::board::bit_length;
use crate::{Board, Feature, FeatureSet, Features, Shape, Weights};

/// Columns of wall on the left. A piece's neighbour has a neighbour too.
const LEFT: usize = 2;
/// The most lanes that a vector of strips has.
const LANES: usize = 16;
const LENGTH: usize = LEFT + Board::MAX_SIDE + LANES + 14;
/// Changes may be negative, so they are kept above this.
const BIAS: u32 = 1 << 15;

/// Lanes that can be read from any place in a row of numbers.
pub(super) trait StripLanes: Lanes {
    type Word: Copy + Default + Into<u64>;

    fn word(bits: u64) -> Self::Word;
    fn load_words(from: &[Self::Word]) -> Self;
    /// These cells, moved up in each lane.
    fn lifted(cells: u8, lift: Self::Lift) -> Self;
}

macro_rules! arrays {
    ($([$lane:ty; $count:literal]),*) => {$(
        impl StripLanes for [$lane; $count] {
            type Word = $lane;

            #[inline(always)]
            fn word(bits: u64) -> $lane {
                bits as $lane
            }

            #[inline(always)]
            fn load_words(from: &[$lane]) -> Self {
                *from.first_chunk().expect("the row is padded")
            }

            #[inline(always)]
            fn lifted(cells: u8, lift: Self) -> Self {
                Self::splat(cells.into()).mul(lift)
            }
        }
    )*};
}

arrays!([u16; 8], [u64; 4]);

/// One piece to measure.
pub(super) struct Strips<'a> {
    pub(super) board: &'a Board,
    pub(super) entries: &'a [Entry],
    pub(super) wanted: FeatureSet,
    pub(super) counts: &'a mut Counts,
    /// The lanes hold this many rows, from the row `base` up.
    pub(super) base: usize,
    pub(super) rows: usize,
    /// With weights, the ratings are written too.
    pub(super) rating: Option<(&'a Weights, &'a mut Vec<f32>)>,
}

/// The rows that the lanes must hold for a piece of this size: the first, and how many.
pub(super) fn rows(board: &Board, tallest: usize) -> (usize, usize) {
    let top = board.max_height() + tallest;
    let base = if top <= 16 { 0 } else { board.heights().min().unwrap_or(0) };
    (base, top - base)
}

/// What is known of each column. The first and the last ones are walls.
struct Columns<W> {
    cells: [W; LENGTH],
    heights: [W; LENGTH],
    /// All ones if the column has a hole.
    holed: [W; LENGTH],
    /// All ones if the column and the one before it are both on the board.
    paired: [W; LENGTH],
    /// How far a gap in the lowest row goes on below that row.
    deeper: [W; LENGTH],
    has_deeper: bool,
    /// The rows that are full, and the steps that occur, before each column and from it on.
    full: [[W; LENGTH]; 2],
    steps: [[W; LENGTH]; 2],
    holed_rows: u64,
}

impl Strips<'_> {
    #[inline(never)]
    pub(super) fn run_portably(&mut self) -> usize {
        match self.rows {
            ..=16 => self.run::<[u16; 8]>(),
            _ => self.run::<[u64; 4]>(),
        }
    }

    /// Returns the index of the first best entry, if there are weights.
    #[inline(always)]
    pub(super) fn run<V: StripLanes>(&mut self) -> usize {
        let (columns, before) = (self.columns::<V>(), Features::count(self.board));
        let (mut first, mut exceptions) = (0, Vec::new());
        while let Some(Entry { placement, shape, .. }) = self.entries.get(first) {
            let (rest, mut length) = (&self.entries[first..], 1);
            // A run is one turn in columns that follow each other.
            for step in [256, 128, 64, 32, 16, 8, 4, 2, 1] {
                let last =
                    rest.get(length + step - 1).map(|it| (it.placement.turns, it.placement.column));
                length += step
                    * usize::from(
                        last == Some((placement.turns, placement.column + length + step - 1)),
                    );
            }
            for done in (0..length).step_by(V::COUNT) {
                let (column, index) = (placement.column + done, first + done);
                // Each width is a copy of the code, so only the lanes that are used most get several.
                let filling = match shape.width() {
                    ..=2 if V::COUNT == LANES => {
                        self.measure::<V, 2>(&columns, &before, shape, column, index)
                    }
                    3 if V::COUNT == LANES => {
                        self.measure::<V, 3>(&columns, &before, shape, column, index)
                    }
                    ..=4 if V::COUNT > 4 => {
                        self.measure::<V, 4>(&columns, &before, shape, column, index)
                    }
                    _ => self.measure::<V, 7>(&columns, &before, shape, column, index),
                };
                if !filling.is_zero() {
                    let mut lanes = [0; LANES];
                    count(filling).store_counts(&mut lanes);
                    exceptions.extend(
                        (0..V::COUNT.min(length - done))
                            .filter(|&lane| lanes[lane] != 0)
                            .map(|lane| index + lane),
                    );
                }
            }
            first += length;
        }
        self.finish(exceptions);
        self.rate()
    }

    #[inline(always)]
    fn columns<V: StripLanes>(&self) -> Columns<V::Word> {
        let (width, base, [none, all]) = (self.board.width(), self.base, [V::word(0), V::word(!0)]);
        let mut found = Columns {
            cells: [all; LENGTH],
            heights: [none; LENGTH],
            holed: [none; LENGTH],
            paired: [none; LENGTH],
            deeper: [none; LENGTH],
            has_deeper: false,
            full: [[all; LENGTH]; 2],
            steps: [[none; LENGTH]; 2],
            holed_rows: 0,
        };
        found.paired[LEFT + 1..LEFT + width].fill(all);
        for (at, words) in (LEFT..LENGTH).zip(self.board.columns().chunks_exact(self.board.words)) {
            let (mut cells, mut is_holed) = (words[0], false);
            if base > 0 {
                let (word, bit) = (base / 64, base % 64);
                cells = words[word] >> bit
                    | words.get(word + 1).map_or(0, |&upper| upper << 1 << (63 - bit));
                is_holed = !words[word] & ((1 << bit) - 1) != 0
                    || words[..word].iter().any(|&word| word != !0);
                if is_holed && cells & 1 == 0 {
                    let rows = self.board.height() - base..self.board.height();
                    let deeper =
                        rows.take_while(|&row| !self.board.is_filled(row, at - LEFT)).count();
                    (found.deeper[at], found.has_deeper) =
                        (V::word(deeper as u64), found.has_deeper || deeper > 0);
                }
            }
            let height = bit_length(cells);
            let holes = cells ^ ((1 << height) - 1);
            found.holed_rows |= holes;
            (found.cells[at], found.heights[at]) = (V::word(cells), V::word(height as u64));
            found.holed[at] = if is_holed || holes != 0 { all } else { none };
        }
        let (mut from_left, mut from_right) = (!0, !0);
        for (left, right) in (LEFT..LEFT + width).zip((LEFT..LEFT + width).rev()) {
            from_left &= found.cells[left].into();
            from_right &= found.cells[right].into();
            (found.full[0][left + 1], found.full[1][right]) =
                (V::word(from_left), V::word(from_right));
        }
        if self.wanted.contains(Feature::Diversity) {
            let step = |to: usize| {
                1 << (found.heights[to].into() + 2)
                    .wrapping_sub(found.heights[to - 1].into())
                    .min(5)
            };
            let (mut from_left, mut from_right) = (0, 0);
            for (left, right) in (LEFT + 1..LEFT + width).zip((LEFT + 1..LEFT + width).rev()) {
                (from_left, from_right) = (from_left | step(left), from_right | step(right));
                (found.steps[0][left + 1], found.steps[1][right]) =
                    (V::word(from_left), V::word(from_right));
            }
        }
        found
    }

    /// Writes the features of the shape in the columns from `column` on, as if no row were cleared.
    /// Returns the rows that it fills. The shape is no wider than `WIDTH`.
    #[inline(always)]
    fn measure<V: StripLanes, const WIDTH: usize>(
        &mut self,
        all: &Columns<V::Word>,
        before: &Features,
        shape: &Shape,
        column: usize,
        index: usize,
    ) -> V {
        let (zero, one, start) = (V::splat(0), V::splat(1), column.min(Board::MAX_SIDE));
        // The strip: two columns, those of the piece, and two more.
        let (mut old, mut old_heights) = ([zero; 11], [zero; 11]);
        for at in 0..WIDTH + 4 {
            (old[at], old_heights[at]) = (
                V::load_words(&all.cells[start + at..]),
                V::load_words(&all.heights[start + at..]),
            );
        }
        let mut level = zero;
        for (at, &cells) in shape.columns[..WIDTH].iter().enumerate() {
            let lowest = if cells == 0 { 100 } else { cells.trailing_zeros().into() };
            level = level.max(old_heights[LEFT + at].saturating_sub(V::splat(lowest)));
        }
        let (lift, mut new, mut heights) = (level.lift(), old, old_heights);
        let [mut touching, mut covered, mut depth, mut raised, mut gap_rows] = [zero; 5];
        let (mut cell_count, mut inner_pairs, mut inner_roofs) = (0, 0, 0);
        for (offset, &cells) in shape.columns[..WIDTH].iter().enumerate() {
            if cells == 0 {
                continue;
            }
            let (at, lifted) = (LEFT + offset, V::lifted(cells, lift));
            (new[at], heights[at]) =
                (old[at].or(lifted), level.add(V::splat(bit_length(cells.into()) as u64)));
            touching =
                touching.add(lifted.and(old[at - 1]).tally()).add(lifted.and(old[at + 1]).tally());
            raised = raised.add(heights[at].sub(old_heights[at]));
            let gap = level.add(V::splat(cells.trailing_zeros().into())).sub(old_heights[at]);
            let has_gap = gap.sub(gap.saturating_sub(one));
            covered = covered.add(has_gap);
            // Its lowest cells lie above a hole only if there is one beneath the piece.
            let lowest_cells = (cells >> cells.trailing_zeros()).trailing_ones();
            let is_holed = V::load_words(&all.holed[start + at..]).or(zero.sub(has_gap));
            depth = depth
                .add(V::splat(lowest_cells.into()).and(is_holed))
                .add(V::splat((cells.count_ones() - lowest_cells).into()));
            if self.wanted.contains(Feature::RowsWithHoles) {
                gap_rows = gap_rows.or(new[at].fill_down().0.xor(new[at]));
            }
            cell_count += cells.count_ones();
            inner_roofs += (cells & !(cells << 1)).count_ones() - 1;
            inner_pairs +=
                shape.columns.get(offset + 1).map_or(0, |right| (cells & right).count_ones());
        }
        let (width, height, base) = (shape.width(), shape.height() as u32, self.base as u32);
        self.write(Feature::LandingHeight, index, level.add(level), 2 * base + height - 1);
        self.write(Feature::ErodedCells, index, zero, 0);
        self.write(Feature::RowsCleared, index, zero, 0);
        let transitions = before.row_transitions + 2 * (cell_count - inner_pairs);
        self.write_change(
            Feature::RowTransitions,
            index,
            zero.sub(touching.total().up(1)),
            transitions,
        );
        self.write(
            Feature::ColumnTransitions,
            index,
            covered.up(1),
            before.column_transitions + 2 * inner_roofs,
        );
        self.write(Feature::Holes, index, raised, before.holes.wrapping_sub(cell_count));
        self.write(Feature::HoleDepth, index, depth, before.hole_depth);
        self.write(Feature::AggregateHeight, index, raised, before.aggregate_height);
        let top =
            level.add(V::splat(height.into())).max(V::splat((before.max_height - base).into()));
        self.write(Feature::MaxHeight, index, top, base);
        if self.wanted.contains(Feature::RowsWithHoles) {
            self.write(
                Feature::RowsWithHoles,
                index,
                count(gap_rows.without(V::splat(all.holed_rows))),
                before.rows_with_holes,
            );
        }
        if self.wanted.contains(Feature::Wells) {
            let change =
                wells::<V, WIDTH>(&new, all, start).sub(wells::<V, WIDTH>(&old, all, start));
            self.write_change(Feature::Wells, index, change, before.wells);
        }
        if self.wanted.contains(Feature::Bumpiness) || self.wanted.contains(Feature::Diversity) {
            let mut steps = V::load_words(&all.steps[0][start + LEFT..])
                .or(V::load_words(&all.steps[1][start + LEFT + WIDTH + 1..]));
            let mut change = zero;
            for at in LEFT..=LEFT + WIDTH {
                let paired = V::load_words(&all.paired[start + at..]);
                let more = distance(heights[at], heights[at - 1])
                    .sub(distance(old_heights[at], old_heights[at - 1]));
                change = change.add(more.and(paired));
                steps = steps.or(heights[at]
                    .add(V::splat(2))
                    .sub(heights[at - 1])
                    .low_power_of_two()
                    .and(paired));
            }
            self.write_change(Feature::Bumpiness, index, change, before.bumpiness);
            self.write(Feature::Diversity, index, count(steps.and(V::splat(0b11111))), 0);
        }
        let mut full = V::load_words(&all.full[0][start + LEFT..])
            .and(V::load_words(&all.full[1][start + LEFT + width..]));
        for &cells in &new[LEFT..LEFT + WIDTH] {
            full = full.and(cells);
        }
        full.and(V::lifted((1 << height) - 1, lift))
    }

    /// Writes `lanes + offset`, if the feature is wanted.
    #[inline(always)]
    fn write<V: Lanes>(&mut self, feature: Feature, index: usize, lanes: V, offset: u32) {
        if self.wanted.contains(feature) {
            let mut values = [0; LANES];
            lanes.store_counts(&mut values);
            for (place, value) in
                self.counts.row_mut(feature as usize, index)[..V::COUNT].iter_mut().zip(values)
            {
                *place = value.wrapping_add(offset);
            }
        }
    }

    #[inline(always)]
    fn write_change<V: Lanes>(&mut self, feature: Feature, index: usize, change: V, before: u32) {
        self.write(feature, index, change.add(V::splat(BIAS.into())), before.wrapping_sub(BIAS));
    }

    /// Measures the entries that fill a row, or that start beneath an overhang, on the whole board.
    #[inline(always)]
    fn finish(&mut self, mut exceptions: Vec<usize>) {
        let Self { board, entries, counts, wanted, .. } = self;
        if entries.first().is_some_and(|entry| entry.level.is_some()) {
            let is_beneath = |entry: &Entry| {
                entry.level_on(board) != board.level_on_top(&entry.shape, entry.placement.column)
            };
            exceptions.extend((0..entries.len()).filter(|&index| is_beneath(&entries[index])));
        }
        if wanted.has_heights() {
            for (height, row) in board.heights().zip(Feature::ALL.len()..) {
                counts.row_mut(row, 0)[..entries.len()].fill(height as u32);
            }
            for (index, entry) in entries.iter().enumerate() {
                let level = entry.top(counts.row_mut(Feature::LandingHeight as usize, index)[0])
                    - entry.shape.height();
                for (&cells, column) in entry
                    .shape
                    .columns()
                    .iter()
                    .zip(entry.placement.column..)
                    .filter(|it| *it.0 != 0)
                {
                    counts.row_mut(Feature::ALL.len() + column, index)[0] =
                        (level + bit_length(cells.into())) as u32;
                }
            }
        }
        for index in exceptions {
            if let Some(landing) =
                entries[index].landing(entries[index].level_on(board), board.height())
            {
                counts.measure(index, board, &entries[index].shape, landing, *wanted);
            }
        }
    }

    /// Adds the terms in the order of `Weights::rate`, so that the sums are the same to the bit.
    #[inline(always)]
    fn rate(&mut self) -> usize {
        let Some((weights, ratings)) = &mut self.rating else { return 0 };
        ratings.clear();
        ratings.resize(self.entries.len(), 0.0);
        for &feature in Feature::ALL {
            if weights.uses(feature) {
                let weight = weights.per_count(feature);
                for (rating, &count) in
                    ratings.iter_mut().zip(&*self.counts.row_mut(feature as usize, 0))
                {
                    *rating += weight * count as i32 as f32;
                }
            }
        }
        if self.base + self.rows > self.board.height() {
            let landings =
                self.entries.iter().zip(&*self.counts.row_mut(Feature::LandingHeight as usize, 0));
            for (rating, (entry, &landing_height)) in ratings.iter_mut().zip(landings) {
                *rating = if entry.top(landing_height) > self.board.height() {
                    f32::NEG_INFINITY
                } else {
                    *rating
                };
            }
        }
        // The maximum of integers is vectorised. These are in the order of the floats, and no sum is -0.
        let mut highest = i32::MIN;
        for rating in ratings.iter() {
            highest = highest.max(ordinal(*rating));
        }
        let mut first = u32::MAX;
        for (rating, index) in ratings.iter().zip(0_u32..) {
            first = first.min(if ordinal(*rating) == highest { index } else { u32::MAX });
        }
        first as usize
    }
}

#[inline(always)]
fn ordinal(rating: f32) -> i32 {
    let bits = rating.to_bits() as i32;
    bits ^ (bits >> 31 & i32::MAX)
}

#[inline(always)]
fn distance<V: Lanes>(a: V, b: V) -> V {
    a.saturating_sub(b).or(b.saturating_sub(a))
}

/// The wells of a strip's columns, but for its first and its last.
#[inline(always)]
fn wells<V: StripLanes, const WIDTH: usize>(
    strip: &[V; 11],
    all: &Columns<V::Word>,
    start: usize,
) -> V {
    let (zero, one) = (V::splat(0), V::splat(1));
    let (mut digits, mut deep, mut sum) = ([zero; 3], zero, zero);
    for pair in 0..(WIDTH + 2).div_ceil(2) {
        // Neighbours cannot both have a well cell in the same row, so one count serves both.
        let mut shared = [zero; 3];
        for at in 1 + 2 * pair..(3 + 2 * pair).min(WIDTH + 3) {
            let cells = strip[at - 1].and(strip[at + 1]).without(strip[at]);
            let [ones, twos, fours, deeper] = depths(cells, strip[at]);
            (shared, deep) =
                ([shared[0].or(ones), shared[1].or(twos), shared[2].or(fours)], deep.or(deeper));
        }
        for digit in 0..3 {
            digits[digit] = digits[digit].add(shared[digit].tally());
        }
    }
    if deep.is_zero() {
        sum = digits[0].total().add(digits[1].total().up(1)).add(digits[2].total().up(2));
        if !all.has_deeper {
            return sum;
        }
    }
    for at in 1..WIDTH + 3 {
        let cells = strip[at - 1].and(strip[at + 1]).without(strip[at]);
        if !deep.is_zero() {
            sum = sum.add(depth_sum(cells, strip[at]));
        }
        sum = sum.add(
            count(cells.and(strip[at].sub(one))).mul(V::load_words(&all.deeper[start + at..])),
        );
    }
    sum
}
