//! Ranks all drops of a piece by what each changes, thirty-two columns at a time.
//!
//! A drop's cost comes from lookups in small tables: for the steps and wells that it leaves, less
//! those that were there; for the holes that it makes or buries; and for its height. None of that
//! depends on the rest of the board.

use super::bytes::{Bytes, Keys, LANES, NO_KEY, Table};
use super::params::Params;
use super::shapes::{Form, NO_CELL, Spot};
use super::stack::{LEFT, MAX_HEIGHT, Stack, bit_length};

/// The index of a step of 0. Steps go from -7 to 7.
const LEVEL: u8 = 7;
const LANE_NUMBERS: [u8; LANES] = {
    let (mut numbers, mut lane) = ([0; LANES], 0);
    while lane < LANES {
        (numbers[lane], lane) = (lane as u8, lane + 1);
    }
    numbers
};

#[derive(Clone, Debug)]
pub struct Costs {
    step: Table,
    well: Table,
    /// For the empty cells that a piece leaves under one of its columns, and for the rows that had no
    /// hole before.
    gap: Table,
    gap_rows: Table,
    /// For a column with a hole: by the cells on top of it, and by how far below the highest hole it is.
    hole_depth: Table,
    hole_rank: Table,
    /// By the level above the lowest column.
    level: Table,
    shape_height: Table,
}

impl Costs {
    /// `forms` are those of every piece. A step costs less the more pieces can stand on it.
    pub fn new(params: &Params, forms: &[Vec<Form>]) -> Self {
        let table =
            |cost: &dyn Fn(f32) -> f32| std::array::from_fn(|at| cost(at as f32).round() as u8);
        let curve = |sizes: [f32; 4], size: f32| match size as usize {
            0 => 0.0,
            size @ 1..=3 => sizes[size - 1],
            size => sizes[2] + sizes[3] * (size - 3) as f32,
        };
        let unsuited = |step: f32| {
            let stands = |forms: &&Vec<Form>| {
                forms.iter().any(|form| form.steps().contains(&Some(step as i32)))
            };
            1.0 - forms.iter().filter(stands).count() as f32 / forms.len() as f32
        };
        let p = params;
        let steps = [p.drop_step_1, p.drop_step_2, p.drop_step_3, p.drop_step_more];
        let wells = [p.drop_well_1, p.drop_well_2, p.drop_well_3, p.drop_well_more];
        let step = |step: f32| curve(steps, step.abs()) + p.drop_step_unsuited * unsuited(step);
        Self {
            step: table(&|at| step(at - f32::from(LEVEL))),
            well: table(&|depth| curve(wells, depth)),
            gap: table(&|cells| cells.min(1.0) * p.drop_gap + cells * p.drop_gap_cell),
            gap_rows: table(&|rows| rows.min(1.0) * p.drop_first_gap_row + rows * p.drop_gap_row),
            hole_depth: table(&|cells| p.drop_cover / (1.0 + p.drop_cover_depth.abs() * cells)),
            hole_rank: table(&|rows| p.drop_cover_top / (1.0 + p.drop_cover_rank.abs() * rows)),
            level: table(&|rows| rows * (p.drop_level + p.drop_level_squared * rows / 10.0)),
            shape_height: table(&|rows| rows * p.drop_shape_height),
        }
    }
}

/// The costs of one piece's drops: for each of its forms, a set of keys for every 32 columns.
#[derive(Clone, Debug)]
pub struct Ranking {
    keys: Vec<Keys>,
    /// The lowest key of each set.
    least: Vec<u16>,
    sets: usize,
    /// The column at which the first set starts.
    start: usize,
}

/// What the tables need to know of the whole stack.
struct Summary {
    lowest: u8,
    highest_hole: u8,
    /// The rows without a hole from the lowest column up to each height above it.
    whole_rows: Table,
}

impl Ranking {
    pub fn new(width: usize) -> Self {
        let sets = 4 * width.div_ceil(LANES);
        Self { keys: vec![[NO_KEY; LANES]; sets], least: vec![NO_KEY; sets], sets: 0, start: 0 }
    }

    /// Ranks the drops that the pilot can reach. The columns from `width` on count as a wall. If
    /// `is_local`, it ranks only the 32 around the lowest column.
    #[inline(always)]
    pub fn fill<B: Bytes>(
        &mut self,
        costs: &Costs,
        stack: &Stack,
        forms: &[Form],
        width: usize,
        is_local: bool,
    ) {
        self.sets = 0;
        if stack.max_height > MAX_HEIGHT {
            return;
        }
        let summary = summary(stack, width);
        let (mut reach, mut widest) = ([0..0, 0..0, 0..0, 0..0], 0);
        for (form, reach) in forms.iter().zip(&mut reach) {
            *reach = reachable::<B>(stack, form);
            reach.end = reach.end.min((width + 1).saturating_sub(form.shape.width()));
            widest = widest.max(form.shape.width());
        }
        let mut columns = 0..width;
        if is_local && width > LANES {
            let start = lowest_column::<B>(stack, summary.lowest)
                .saturating_sub(LANES / 2)
                .min(width - LANES);
            columns = start..start + LANES;
        }
        self.start = columns.start;
        for first in columns.step_by(LANES) {
            let window = Window::<B>::new(costs, stack, &summary, first, widest, width);
            for (index, form) in forms.iter().enumerate() {
                let lanes = B::load(&LANE_NUMBERS);
                let (start, end) = (
                    reach[index].start.saturating_sub(first),
                    reach[index].end.saturating_sub(first),
                );
                let past_end = lanes.add(B::splat(1)).sub(B::splat(end.min(LANES) as u8));
                let unused = B::splat(start.min(LANES) as u8).sub(lanes).add(past_end);
                let (parts, level) = match form.shape.width() {
                    1 => window.costs::<1>(costs, &summary, form),
                    2 => window.costs::<2>(costs, &summary, form),
                    3 => window.costs::<3>(costs, &summary, form),
                    4 => window.costs::<4>(costs, &summary, form),
                    5 => window.costs::<5>(costs, &summary, form),
                    _ => window.costs::<7>(costs, &summary, form),
                };
                let highest = form.highest_level.saturating_sub(stack.base).min(255) as u8;
                let keys = B::keys(parts, unused.add(level.sub(B::splat(highest))));
                (self.keys[self.sets + index], self.least[self.sets + index]) =
                    (keys, least(&keys));
            }
            self.least[self.sets + forms.len()..self.sets + 4].fill(NO_KEY);
            self.sets += 4;
        }
    }

    /// The cheapest drop that has not been taken yet, with its cost.
    #[inline(always)]
    pub fn peek(&self, stack: &Stack, forms: &[Form]) -> Option<(Spot, u16)> {
        let mut best = u32::MAX;
        for (&key, set) in self.least[..self.sets].iter().zip(0..) {
            best = best.min(u32::from(key) << 8 | set);
        }
        let (key, set) = ((best >> 8) as u16, usize::from(best as u8));
        if key == NO_KEY {
            return None;
        }
        let column = self.start + set / 4 * LANES + usize::from(key) % LANES;
        let spot = Spot {
            form: (set % 4) as u8,
            column: column as u8,
            level: stack.level(&forms[set % 4], column),
        };
        Some((spot, key / LANES as u16))
    }

    /// Takes the drop that `peek` has just given.
    #[inline(always)]
    pub fn take(&mut self, spot: Spot) {
        let set = (usize::from(spot.column) - self.start) / LANES * 4 + usize::from(spot.form);
        for key in &mut self.keys[set] {
            *key = if *key == self.least[set] { NO_KEY } else { *key };
        }
        self.least[set] = least(&self.keys[set]);
    }
}

#[inline(always)]
fn least(keys: &Keys) -> u16 {
    let mut least = NO_KEY;
    for &key in keys {
        least = least.min(key);
    }
    least
}

#[inline(always)]
fn summary(stack: &Stack, width: usize) -> Summary {
    const BYTES: u64 = u64::MAX / 255;
    let lowest = stack.lowest(width);
    // The first product gives each of eight bits a byte, and the second adds each byte to those above it.
    let whole = !stack.holed_rows >> lowest << 1;
    let mut halves = [whole & 255, whole >> 8 & 255];
    for half in &mut halves {
        let bits = (*half * BYTES) & 0x8040_2010_0804_0201;
        *half = ((bits + 127 * BYTES) >> 7 & BYTES).wrapping_mul(BYTES);
    }
    let whole_rows = (u128::from(halves[1] + (halves[0] >> 56) * BYTES) << 64
        | u128::from(halves[0]))
    .to_le_bytes();
    Summary { lowest, highest_hole: bit_length(stack.holed_rows) as u8, whole_rows }
}

#[inline(always)]
fn lowest_column<B: Bytes>(stack: &Stack, lowest: u8) -> usize {
    let mut first = 0;
    loop {
        match B::load(&stack.heights()[LEFT + first..]).sub(B::splat(lowest)).zeros() {
            0 if first + LANES < stack.columns.len() => first += LANES,
            found => return first + found.trailing_zeros() as usize,
        }
    }
}

/// The columns that a form gets to before the stack is in its way.
#[inline(always)]
fn reachable<B: Bytes>(stack: &Stack, form: &Form) -> std::ops::Range<usize> {
    let mut columns = form.columns.clone();
    if stack.base + stack.max_height <= form.lowest_ceiling {
        return columns;
    }
    for first in (0..stack.columns.len()).step_by(LANES) {
        let mut level = B::splat(0);
        for (offset, &bottom) in form.bottoms[..form.shape.width()].iter().enumerate() {
            level =
                level.max(B::load(&stack.heights()[LEFT + first + offset..]).sub(B::splat(bottom)));
        }
        let level = level.add(B::splat(stack.base as u8));
        let blocked = u64::from(!level.sub(B::load(&form.ceilings[first..])).zeros());
        let start = form.start.saturating_sub(first).min(LANES);
        let (left, right) = (blocked & ((1 << start) - 1), blocked >> start << start);
        if left != 0 {
            columns.start = columns.start.max(first + bit_length(left) as usize);
        }
        if right != 0 {
            columns.end = columns.end.min(first + right.trailing_zeros() as usize);
        }
    }
    columns
}

/// Thirty-two strips of the stack. Each starts two columns before the piece.
struct Window<B> {
    heights: [B; 11],
    /// The cost of burying each of the piece's columns.
    cover: [B; 7],
    /// The cost of the surface that a piece of each width changes.
    old: [B; 8],
}

#[inline(always)]
fn step<B: Bytes>(costs: &Costs, from: B, to: B) -> B {
    to.add(B::splat(LEVEL)).sub(from).min(B::splat(2 * LEVEL)).look_up(&costs.step)
}

#[inline(always)]
fn well<B: Bytes>(costs: &Costs, heights: &[B; 11], at: usize) -> B {
    heights[at - 1].min(heights[at + 1]).sub(heights[at]).min(B::splat(15)).look_up(&costs.well)
}

impl<B: Bytes> Window<B> {
    #[inline(always)]
    fn new(
        costs: &Costs,
        stack: &Stack,
        summary: &Summary,
        first: usize,
        widest: usize,
        width: usize,
    ) -> Self {
        let (zero, most) = (B::splat(0), B::splat(15));
        let mut window = Self { heights: [zero; 11], cover: [zero; 7], old: [zero; 8] };
        let (heights, hole_tops) =
            (&stack.heights()[first..][..10 + LANES], &stack.hole_tops()[first..][..10 + LANES]);
        for at in 0..11 {
            window.heights[at] = B::load(&heights[at..]);
            if width < stack.columns.len() {
                // Lanes at or past the column `width` are raised to a wall.
                let inside = (LEFT + width - first).saturating_sub(at).min(LANES) as u8;
                let past =
                    B::load(&LANE_NUMBERS).add(B::splat(1)).sub(B::splat(inside)).min(B::splat(1));
                window.heights[at] = window.heights[at].max(past.look_up(&[
                    0,
                    super::stack::WALL,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                    0,
                ]));
            }
        }
        let heights = &window.heights;
        let mut old = well(costs, heights, 1)
            .add(step(costs, heights[1], heights[2]))
            .add(well(costs, heights, 2));
        for width in 1..=if widest <= 5 { widest } else { 7 } {
            old = old.add(step(costs, heights[width + 1], heights[width + 2])).add(well(
                costs,
                heights,
                width + 2,
            ));
            window.old[width] = old;
            if stack.holed_rows != 0 {
                let hole_top = B::load(&hole_tops[width + 1..]);
                let depth = heights[width + 1].sub(hole_top).min(most).look_up(&costs.hole_depth);
                let rank = B::splat(summary.highest_hole)
                    .sub(hole_top)
                    .min(most)
                    .look_up(&costs.hole_rank);
                let limit = hole_top
                    .min(B::splat(1))
                    .look_up(&[0, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
                window.cover[width - 1] = depth.add(rank).min(limit);
            }
        }
        window
    }

    /// The four costs of [`Bytes::keys`], and the level, for a form that is no wider than `WIDTH`.
    #[inline(always)]
    fn costs<const WIDTH: usize>(
        &self,
        costs: &Costs,
        summary: &Summary,
        form: &Form,
    ) -> ([B; 4], B) {
        let (zero, most, lowest) = (B::splat(0), B::splat(15), B::splat(summary.lowest));
        let mut level = zero;
        for offset in 0..WIDTH {
            level = level.max(self.heights[LEFT + offset].sub(B::splat(form.bottoms[offset])));
        }
        let (inner_cells, inner_rows) = form.inner_gaps;
        let (mut heights, mut gap_rows) = (self.heights, zero);
        let mut holes = B::splat(costs.gap[usize::from(inner_cells.min(15))]);
        for offset in 0..WIDTH {
            if WIDTH > 2 && form.bottoms[offset] == NO_CELL {
                continue;
            }
            let (under, underside) =
                (heights[LEFT + offset], level.add(B::splat(form.bottoms[offset])));
            holes = holes
                .add(underside.sub(under).min(most).look_up(&costs.gap))
                .add(self.cover[offset]);
            let below = under.sub(lowest).min(most).look_up(&summary.whole_rows);
            gap_rows = gap_rows
                .max(underside.sub(lowest).min(most).look_up(&summary.whole_rows).sub(below));
            heights[LEFT + offset] = level.add(B::splat(form.tops[offset]));
        }
        holes = holes.add(gap_rows.add(B::splat(inner_rows)).min(most).look_up(&costs.gap_rows));
        let mut new = well(costs, &heights, 1);
        for at in LEFT..=LEFT + WIDTH {
            new = new.add(step(costs, heights[at - 1], heights[at])).add(well(costs, &heights, at));
        }
        let (above, beyond) = (level.sub(lowest), level.sub(lowest).sub(most));
        let height =
            above.min(most).look_up(&costs.level).add(beyond).add(beyond).add(beyond).add(beyond);
        (
            [
                new,
                self.old[WIDTH],
                holes,
                height.add(B::splat(costs.shape_height[form.shape.height()])),
            ],
            level,
        )
    }
}
