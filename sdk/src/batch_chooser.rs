//! Plays an exported quality function as the [`Chooser`] does, with its features computed ahead.

use std::cell::Cell;

use crate::{
    Board, Chooser, Evaluator, FeatureSet, PlacePlayer, Placement, QualityPlayer, Setup, Turn, View,
};

thread_local! {
    /// `Features::after` has been called since this was cleared.
    pub(crate) static HAS_MEASURED: Cell<bool> = const { Cell::new(false) };
}

/// Once the function has asked for the features of a move, those of all candidates are computed at
/// once. The board that it is given then carries those of the candidate that it rates.
#[derive(Default)]
pub struct BatchChooser<Q> {
    plain: Chooser<Q>,
    evaluator: Option<Evaluator>,
    /// The board to lend out, if the function wants features.
    board: Option<Board>,
}

impl<Q: QualityPlayer> PlacePlayer for BatchChooser<Q> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.plain.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.plain.init(setup);
    }

    #[inline]
    fn place(&mut self, view: &View) -> Placement {
        let Some(mut board) = self.board.take() else {
            HAS_MEASURED.set(false);
            let placement = self.plain.place(view);
            self.board = HAS_MEASURED.get().then(|| view.board().clone());
            return placement;
        };
        board.clone_from(view.board());
        let evaluator = Evaluator::cached(&mut self.evaluator, view.setup());
        let batch = evaluator.batch(view.board(), view.piece_index(), FeatureSet::ALL);
        let (player, next_piece) = (&mut self.plain.0, view.next_piece());
        let mut rate = |index, features: &_| {
            let (shape, position) = batch.start(index);
            board.measured = Some((shape, position, *features));
            player.compute_move_quality(&board, &shape, position, next_piece)
        };
        let piece = view.piece();
        let best = if view.setup().rules().lists_repeated_turns()
            && piece.shape(Turn::NONE) == piece.shape(Turn::ALL[2])
        {
            // The batch has turns that look alike only once.
            let alike = |turns| {
                (0..batch.len())
                    .filter(move |&at| batch.start(at).0 == *piece.shape(turns))
                    .map(move |at| (turns, at))
            };
            let all: Vec<_> = Turn::ALL.into_iter().flat_map(alike).collect();
            let best = crate::evaluator::first_best(all.len(), |at| {
                rate(all[at].1, &batch.features(all[at].1))
            });
            best.map(|at| Placement::new(all[at].0, batch.placement(all[at].1).column))
        } else {
            batch.best_by_features(rate).map(|index| batch.placement(index))
        };
        // With this the compiler can drop the stores above, and keep only the features that are used.
        board.measured = None;
        self.board = Some(board);
        best.unwrap_or_else(|| view.choose(|_| 0.0))
    }

    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        self.plain.rate(view, placement)
    }
}
