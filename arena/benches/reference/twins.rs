//! The ideas of `beam.rhai`, `library.rhai` and `sorts.rhai`, as Rust plugins would have them. The
//! benchmark appends the line that exports one of them.

use tetris_sdk::*;

fn score(after: &Features) -> f64 {
    let mess = after.row_transitions + after.column_transitions + after.wells + 4 * after.holes;
    f64::from(after.eroded_cells) - after.landing_height - f64::from(mess)
}

#[derive(Default)]
pub struct Beam(Option<Evaluator>);

impl PlacePlayer for Beam {
    fn place(&mut self, view: &View) -> Placement {
        let evaluator = self.0.get_or_insert_with(|| Evaluator::new(view.setup()));
        let batch = evaluator.batch(view.board(), view.piece_index(), FeatureSet::ALL);
        let rate = |index| (batch.candidate(index), score(&batch.features(index)));
        let mut rated: Vec<_> = (0..batch.len()).map(rate).collect();
        rated.sort_by(|a, b| b.1.total_cmp(&a.1));
        rated.truncate(3);
        let mut best = (rated.first().map(|it| it.0.placement).unwrap_or_default(), f64::MIN);
        for (candidate, first) in rated {
            let mut after = view.board().clone();
            after.drop_piece(&candidate.shape, candidate.landing);
            let replies = evaluator.batch(&after, view.next_piece_index().unwrap(), FeatureSet::ALL);
            for reply in 0..replies.len() {
                let total = first + score(&replies.features(reply));
                if total > best.1 {
                    best = (candidate.placement, total);
                }
            }
        }
        best.0
    }
}

/// Plays the best candidate by its score, less a cost of its columns' heights.
fn choose(chooser: &mut FeatureChooser, view: &View, cost: impl Fn(Vec<u32>) -> f64) -> Placement {
    let batch = chooser.batch(view, FeatureSet::ALL.with_heights());
    let heights = |index: usize| (0..view.board().width()).map(|it| batch.heights(it)[index]).collect();
    let best = batch.best(|index| score(&batch.features(index)) - cost(heights(index)));
    best.map(|index| batch.placement(index)).unwrap_or_default()
}

#[derive(Default)]
pub struct Library(FeatureChooser);

impl PlacePlayer for Library {
    fn place(&mut self, view: &View) -> Placement {
        choose(&mut self.0, view, |heights| {
            let mut levels = heights[1..9].to_vec();
            levels.sort_unstable();
            levels.dedup();
            f64::from(levels.iter().map(|level| level * level).sum::<u32>()) / 100.0
        })
    }
}

#[derive(Default)]
pub struct Sorts(FeatureChooser);

impl PlacePlayer for Sorts {
    fn place(&mut self, view: &View) -> Placement {
        choose(&mut self.0, view, |mut heights| {
            heights.sort_unstable();
            heights.iter().filter(|&&height| height > 12).count() as f64
        })
    }
}
