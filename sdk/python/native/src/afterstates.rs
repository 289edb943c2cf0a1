//! The board, heights and features after every candidate.

use tetris_sdk::{Candidate, Evaluator, Feature, FeatureSet, Features, PieceIndex, Setup};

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
    pub fn write(
        &mut self,
        setup: &Setup,
        evaluator: &mut Evaluator,
        before: &[u8],
        piece: PieceIndex,
    ) {
        let (board, width) = (cells::to_board(before, setup), setup.width());
        let candidates: Vec<_> = board.candidates(setup.rules(), setup.piece(piece)).collect();
        actions::mark(candidates.iter().copied(), setup.piece(piece), self.mask);
        // The evaluator skips the candidates that top out or repeat an earlier one.
        let batch = evaluator.batch(&board, piece, FeatureSet::ALL.with_heights());
        let mut in_batch = (0..batch.len()).peekable();
        for Candidate { placement, shape, landing, .. } in candidates {
            let action = actions::to_action(placement, width);
            let index = in_batch.next_if(|&index| batch.placement(index) == placement);
            let features = match index {
                Some(index) => batch.features(index),
                None => Features::after(&board, &shape, landing),
            };
            let values = nth(self.features, action, Feature::ALL.len());
            for (value, &feature) in values.iter_mut().zip(Feature::ALL) {
                *value = features.get(feature) as f32;
            }
            self.tops_out[action] = landing.row < 0;

            let after = nth(self.boards, action, before.len());
            after.copy_from_slice(before);
            cells::draw(after, width, &shape, landing);
            if features.rows_cleared > 0 {
                for row in (landing.row as usize..).take(shape.height()) {
                    if !nth(after, row, width).contains(&0) {
                        cells::remove_row(after, width, row);
                    }
                }
            }
            for (column, height) in nth(self.heights, action, width).iter_mut().enumerate() {
                let is_empty = |row: &usize| after[row * width + column] == 0;
                *height = match index {
                    Some(index) => batch.heights(column)[index] as i16,
                    None => (0..setup.height()).skip_while(is_empty).count() as i16,
                };
            }
        }
    }
}

fn nth<T>(values: &mut [T], index: usize, length: usize) -> &mut [T] {
    &mut values[index * length..][..length]
}
