//! The board, heights and features after every candidate.

use tetris_sdk::{Candidate, Feature, Features, PieceIndex, Setup};

use crate::{actions, cells};

/// One position's part of each array, indexed by action first. All start as zeros.
pub struct Afterstates<'a> {
    pub mask: &'a mut [i8],
    pub tops_out: &'a mut [bool],
    pub boards: &'a mut [u8],
    pub heights: &'a mut [i16],
    pub features: &'a mut [f32],
}

impl Afterstates<'_> {
    pub fn write(&mut self, setup: &Setup, before: &[u8], piece: PieceIndex) {
        let (board, piece, width) =
            (cells::to_board(before, setup), setup.piece(piece), setup.width());
        let candidates: Vec<Candidate> = board.candidates(setup.rules(), piece).collect();
        actions::mark(candidates.iter().copied(), piece, self.mask);
        let heights_before: Vec<i16> = board.heights().map(|height| height as i16).collect();
        for candidate in &candidates {
            let action = actions::to_action(candidate.placement, width);
            let (shape, landing) = (&candidate.shape, candidate.landing);
            self.tops_out[action] = candidate.tops_out();
            let features = Features::after(&board, shape, landing);
            let values = nth(self.features, action, Feature::ALL.len());
            for (value, &feature) in values.iter_mut().zip(Feature::ALL) {
                *value = features.get(feature) as f32;
            }

            let after = nth(self.boards, action, before.len());
            after.copy_from_slice(before);
            cells::draw(after, width, shape, landing);
            let heights = nth(self.heights, action, width);
            heights.copy_from_slice(&heights_before);
            let left = landing.column as usize;
            let mut changed_columns = left..left + shape.width();
            if features.rows_cleared > 0 {
                for row in (landing.row as usize..).take(shape.height()) {
                    if !nth(after, row, width).contains(&0) {
                        cells::remove_row(after, width, row);
                    }
                }
                changed_columns = 0..width;
            }
            for column in changed_columns {
                let is_empty = |row: &usize| after[row * width + column] == 0;
                heights[column] = (0..setup.height()).skip_while(is_empty).count() as i16;
            }
        }
    }
}

fn nth<T>(values: &mut [T], index: usize, length: usize) -> &mut [T] {
    &mut values[index * length..][..length]
}
