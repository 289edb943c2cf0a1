//! What a whole stack is worth, and what a move is worth beside the stack that it leaves.

use super::params::Params;
use super::shapes::{Form, Spot};
use super::stack::{Cleared, WALL, bit_length};

/// A step between neighbours is one of -3 to 3, counted from 0, or this at a wall.
const NO_STEP: usize = 7;
/// Of a larger set, only this many piece types count toward the fits.
const MAX_TYPES: usize = 32;

#[derive(Clone, Debug)]
pub struct Valuer {
    params: Params,
    /// By the size of a step, and by the depth of a well.
    steps: [f32; 64],
    wells: [f32; 64],
    /// For three steps in a row, a bit for each piece type that lies flush from the first of them on.
    fits: Box<[u32; 512]>,
    fit_share: f32,
    /// The height at which pieces stop reaching the walls.
    room: f32,
    pub lost: f32,
}

impl Valuer {
    pub fn new(params: &Params, forms: &[Vec<Form>], room: usize) -> Self {
        let curve = |sizes: [f32; 4]| {
            std::array::from_fn(|size| match size {
                0 => 0.0,
                1..=3 => sizes[size - 1],
                _ => sizes[2] + sizes[3] * (size - 3) as f32,
            })
        };
        let mut fits = Box::new([0; 512]);
        for (index, forms) in forms.iter().take(MAX_TYPES).enumerate() {
            for form in forms {
                let allowed = |at: usize| match form.steps()[at] {
                    Some(step) => {
                        (step.clamp(-3, 3) + 3) as usize..(step.clamp(-3, 3) + 4) as usize
                    }
                    None => 0..NO_STEP + usize::from(at + 1 >= form.shape.width()),
                };
                for first in allowed(0) {
                    for second in allowed(1) {
                        allowed(2)
                            .for_each(|third| fits[64 * first + 8 * second + third] |= 1 << index);
                    }
                }
            }
        }
        let p = params;
        Self {
            params: params.clone(),
            steps: curve([p.step_1, p.step_2, p.step_3, p.step_more]),
            wells: curve([p.well_1, p.well_2, p.well_3, p.well_more]),
            fits,
            fit_share: 1.0 / forms.len().min(MAX_TYPES) as f32,
            room: room.max(1) as f32,
            lost: p.lost,
        }
    }

    /// The worth of a move if it is the last of a search, and if it is not. A stack does not show how
    /// it was made, so the search would otherwise put a piece high up to leave a low place for the next.
    #[inline(always)]
    pub fn of_move(&self, form: &Form, spot: Spot, cleared: Cleared) -> [f32; 2] {
        let (p, rows) = (&self.params, cleared.rows as f32);
        let height = f32::from(spot.level) + form.shape.height() as f32 / 2.0;
        let points = p.several_rows * rows * (rows - 1.0);
        [
            p.landing_height * height
                + p.eroded_cells * rows * cleared.own_cells as f32
                + p.rows * rows
                + points,
            p.earlier_landing_height * height + p.earlier_rows * rows + points,
        ]
    }

    #[inline(always)]
    pub fn of_stack(&self, columns: &[u64], base: usize) -> f32 {
        let [mut transitions, mut roofs, mut holes, mut depth, mut shut_in, mut open] = [0; 6];
        let (mut holed_rows, mut used, mut surface) = (0, 0, 0.0);
        let (mut steps, mut once, mut twice) = (511, 0, 0);
        let (mut left, mut left_height, mut height) = (!0, u32::from(WALL), bit_length(columns[0]));
        for (index, &cells) in columns.iter().enumerate() {
            let (right, right_height, step) = match columns.get(index + 1) {
                Some(&right) => {
                    surface += self.steps[bit_length(right).abs_diff(height) as usize % 64];
                    (
                        right,
                        bit_length(right),
                        (bit_length(right) + 3).saturating_sub(height).min(6) as usize,
                    )
                }
                None => (!0, u32::from(WALL), NO_STEP),
            };
            let (gaps, beside) =
                (cells ^ ((1 << height) - 1), left_height.min(right_height).min(63));
            surface += self.wells[beside.saturating_sub(height) as usize];
            transitions += (cells & !left).count_ones();
            roofs += (gaps & cells >> 1).count_ones();
            holes += gaps.count_ones();
            depth += (cells & (cells + 1)).count_ones();
            shut_in += (gaps & left & right).count_ones();
            open += (gaps >> beside).count_ones();
            (holed_rows, used) = (holed_rows | gaps, used | cells);
            steps = (steps << 3 | step) % 512;
            let fits = if index < 2 { 0 } else { self.fits[steps] };
            (once, twice) = (once | fits, twice | once & fits);
            (left, left_height, height) = (cells, height, right_height);
        }
        for _ in 0..2 {
            steps = (steps << 3 | NO_STEP) % 512;
            (once, twice) = (once | self.fits[steps], twice | once & self.fits[steps]);
        }
        // Each gap in a row has two ends, and this has counted the right one of all but the last.
        let transitions = transitions as f32 - left.count_ones() as f32;
        let (mut cover, mut in_top_row) = (0, 0);
        if holed_rows != 0 {
            let row = holed_rows.ilog2();
            for &cells in columns {
                let above = if cells >> row & 1 == 0 { cells >> row } else { 0 };
                (cover, in_top_row) =
                    (cover + above.count_ones(), in_top_row + u32::from(above != 0));
            }
        }
        let (p, top) = (&self.params, (base + bit_length(used) as usize) as f32);
        let unfit = 1.0 - once.count_ones() as f32 * self.fit_share;
        surface
            + p.row_gaps * transitions
            + p.roofs * roofs as f32
            + p.holes * holes as f32
            + p.hole_depth * depth as f32
            + p.shut_in_holes * shut_in as f32
            + p.open_holes * open as f32
            + p.rows_with_holes * holed_rows.count_ones() as f32
            + p.top_hole_cover * cover as f32
            + p.top_holes * in_top_row as f32
            + p.unfit * unfit
            + p.fit_twice * twice.count_ones() as f32 * self.fit_share
            + p.max_height * top
            + p.crowding * top * (top / self.room).min(1.5).powi(2)
    }
}
