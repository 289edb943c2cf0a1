//! Brings a standard game's stack back down to the tables, by the SDK's features and the next piece.
//!
//! The tables leave a few rows of holes, where exact features do more for their time than the ranking.

use tetris_sdk::{Board, Evaluator, Feature, PieceIndex, Placement, Rated, Setup, Weights};

/// The output of `arena tune`.
const WEIGHTS: [(Feature, f32); 12] = [
    (Feature::LandingHeight, -1.798),
    (Feature::ErodedCells, 0.6843),
    (Feature::RowTransitions, -6.816),
    (Feature::ColumnTransitions, -6.475),
    (Feature::Holes, 5.3448),
    (Feature::Wells, -3.6348),
    (Feature::HoleDepth, -2.5719),
    (Feature::RowsWithHoles, -11.806),
    (Feature::Diversity, 0.3453),
    (Feature::MaxHeight, -6.31),
    (Feature::Bumpiness, 0.6142),
    (Feature::RowsCleared, 2.8991),
];
/// At most this many placements are followed, and none that rates `MARGIN` below the best.
const FOLLOWED: usize = 4;
const MARGIN: f32 = 20.0;
/// A board does not show how it was made. Unless this piece's height counts for more than the next
/// one's, it is put high up to leave the low place for that.
const EARLIER_LANDING: f32 = -5.4;
const EARLIER_ROW: f32 = 5.0;

#[derive(Clone, Debug)]
pub(super) struct Recovery {
    evaluator: Evaluator,
    weights: Weights,
    choices: Vec<Rated>,
    after: Board,
}

impl Recovery {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            evaluator: Evaluator::new(setup),
            weights: Weights::new(WEIGHTS),
            choices: Vec::new(),
            after: setup.empty_board(),
        }
    }

    /// `None` if the piece tops out anywhere.
    pub(super) fn choose(
        &mut self,
        setup: &Setup,
        board: &Board,
        [piece, next]: [PieceIndex; 2],
    ) -> Option<Placement> {
        let Self { evaluator, weights, choices, after } = self;
        choices.clear();
        choices.extend(evaluator.rate_all(board, piece, weights));
        let least = choices.iter().map(|choice| choice.rating).reduce(f32::max)? - MARGIN;
        choices.retain(|choice| choice.rating >= least);
        if let [only] = choices[..] {
            return Some(only.placement);
        }
        choices.sort_by(|a, b| b.rating.total_cmp(&a.rating));
        let followed = choices.iter().take(FOLLOWED).map(|choice| {
            let shape = setup.piece(piece).shape(choice.placement.turns);
            after.clone_from(board);
            let rows = after.drop_piece(shape, choice.landing) as f32;
            let landing = -choice.landing.row as f32 - shape.height() as f32 / 2.0;
            let reply = evaluator.best(after, next, weights).map_or(f32::MIN, |best| best.rating);
            (EARLIER_LANDING * landing + EARLIER_ROW * rows + reply, choice.placement)
        });
        followed.reduce(|best, it| if it.0 > best.0 { it } else { best }).map(|best| best.1)
    }
}
