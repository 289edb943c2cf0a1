//! Rates one placement at a time. This defines the costs that `avx2` computes all at once.

use std::array::from_fn;

use super::Played;
use super::costs::{Costs, LEVEL, Measure, VARIETY};
use super::field::{Field, WIDTH};
use super::moves::{ABSENT, LANES, Moves};

pub fn play(costs: &Costs, field: &mut Field, piece: &Moves, next: &Moves) -> Played {
    let mut whole_below = [0; 16];
    for row in 1..16 {
        whole_below[row] = whole_below[row - 1] + u8::from(field.holed_rows >> (row - 1) & 1 == 0);
    }
    let rater = Rater { costs, field, whole_below };
    let lane = (0..LANES).min_by_key(|&lane| rater.cost(piece, lane, next)).unwrap_or(0);
    let rest = rater.rest(piece, lane);

    let mut columns: [u16; WIDTH] = from_fn(|c| field.columns[c] | piece.cells[lane][c] << rest);
    let mut full = columns.iter().fold(u16::MAX, |full, cells| full & cells);
    let cleared = full.count_ones() as u8;
    while full != 0 {
        let below = (1 << full.ilog2()) - 1;
        columns = columns.map(|cells| cells & below | cells >> 1 & !below);
        full &= below;
    }
    *field = Field::new(columns);
    Played { lane, rest, cleared }
}

struct Rater<'a> {
    costs: &'a Costs,
    field: &'a Field,
    /// The number of rows without a hole below each height.
    whole_below: [u8; 16],
}

/// The board's column and the underside's height, for each column of a placement.
fn underside(piece: &Moves, lane: usize) -> impl Iterator<Item = (usize, u8)> {
    let columns = (0..4).take_while(move |&offset| piece.columns[offset][lane] != ABSENT);
    columns.map(move |offset| (piece.columns[offset][lane].into(), piece.bottoms[offset][lane]))
}

impl Rater<'_> {
    fn rest(&self, piece: &Moves, lane: usize) -> u8 {
        let rest =
            |(column, bottom): (usize, u8)| self.field.heights[column].saturating_sub(bottom);
        underside(piece, lane).map(rest).fold(0, u8::max)
    }

    /// Costs are added in four groups, each of which stops at 255.
    fn cost(&self, piece: &Moves, lane: usize, next: &Moves) -> u32 {
        let field = self.field;
        let cost = |measure: Measure, value: u8| {
            u32::from(self.costs[measure as usize][usize::from(value.min(15))])
        };
        let whole_below = |height: u8| self.whole_below[usize::from(height.min(15))];
        let rest = self.rest(piece, lane);

        let highest_hole = (u16::BITS - field.holed_rows.leading_zeros()) as u8;
        let (mut holes, mut gap_cells, mut gap_floor, mut gap_ceiling) = (0, 0, u8::MAX, 0);
        for (column, bottom) in underside(piece, lane) {
            let (height, ceiling) = (field.heights[column], field.ceilings[column]);
            if ceiling > 0 {
                holes += cost(Measure::HoleDepth, height - ceiling);
                holes += cost(Measure::HoleRank, highest_hole - ceiling);
            }
            if rest + bottom > height {
                gap_cells += rest + bottom - height;
                (gap_floor, gap_ceiling) = (gap_floor.min(height), gap_ceiling.max(rest + bottom));
            }
        }
        let gap_rows = whole_below(gap_ceiling).saturating_sub(whole_below(gap_floor));
        holes += cost(Measure::GapCells, gap_cells) + cost(Measure::GapRows, gap_rows);

        let heights: [u8; WIDTH] =
            from_fn(|c| ((rest + piece.tops[c][lane]) as i8).max(field.heights[c] as i8) as u8);
        let steps: [u8; WIDTH - 1] =
            from_fn(|c| (heights[c + 1] + LEVEL).saturating_sub(heights[c]).min(2 * LEVEL));
        let [left, right, well] = if next.is_bar {
            [Measure::LeftStepBeforeBar, Measure::RightStepBeforeBar, Measure::WellBeforeBar]
        } else {
            [Measure::LeftStep, Measure::RightStep, Measure::Well]
        };
        let bumps: u32 = steps[1..WIDTH - 2].iter().map(|&step| cost(Measure::Step, step)).sum();
        let depths = heights.windows(3).map(|h| h[0].min(h[2]).saturating_sub(h[1]));
        let wells = cost(left, steps[0])
            + cost(right, steps[WIDTH - 2])
            + depths.map(|depth| cost(well, depth)).sum::<u32>();

        let (mut variety, mut next_fit) = (0, u8::MAX);
        for (column, &step) in steps.iter().enumerate() {
            variety |= VARIETY[usize::from(step)];
            let second = steps.get(column + 1).map(|&step| next.fits[1][usize::from(step)]);
            if next.fits[0][usize::from(step)] & second.unwrap_or(next.narrow_turns) != 0 {
                next_fit = next_fit.min(heights[column]);
            }
        }
        let lowest = heights.into_iter().fold(u8::MAX, u8::min);
        let cleared = whole_below(lowest.min(gap_floor));
        let top = field.max_height.max(rest + piece.heights[lane]) - cleared;
        let bumps =
            bumps + cost(Measure::Variety, variety) + cost(Measure::NextFit, next_fit - lowest);
        let action = cost(Measure::Rest, rest.saturating_sub(field.min_height))
            + cost(Measure::ShapeHeight, piece.heights[lane])
            + cost(Measure::Ticks, piece.ticks[lane])
            + cost(Measure::Top, top)
            + cost(Measure::Cleared, cleared);
        [holes, bumps, wells, action].into_iter().map(|group| group.min(255)).sum()
    }
}
