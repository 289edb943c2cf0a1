//! Plays the best candidate by any formula over the features, at nearly the speed of a builtin.

use crate::{Batch, Evaluator, FeatureSet, Features, Placement, View};

/// Computes the [`Features`] of all candidates at once, and lets a closure rate each.
///
/// It chooses what [`View::choose`] would with [`Features::after`], several times faster. Keep
/// it from one piece to the next, because it holds an [`Evaluator`].
///
/// ```
/// use tetris_sdk::{FeatureChooser, Game, Order, PlacePlayer, Placement, Rules, Setup, View};
///
/// #[derive(Default)]
/// struct Wary(FeatureChooser);
///
/// impl PlacePlayer for Wary {
///     fn place(&mut self, view: &View) -> Placement {
///         self.0.choose(view, |after| {
///             let per_hole = if after.max_height > 10 { 4 } else { 8 };
///             -after.landing_height - f64::from(after.row_transitions + per_hole * after.holes)
///         })
///     }
/// }
///
/// let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
/// assert!(game.with_max_pieces(50).play(&mut Wary::default()).rows >= 10);
/// ```
#[derive(Clone, Debug, Default)]
pub struct FeatureChooser {
    evaluator: Option<Evaluator>,
}

impl FeatureChooser {
    /// The first best placement, by turn and then by column. NaN ranks below every number. A
    /// candidate that tops out is not rated, and is played only if all do.
    #[inline]
    pub fn choose(&mut self, view: &View, mut rate: impl FnMut(&Features) -> f64) -> Placement {
        let batch = self.batch(view, FeatureSet::ALL);
        match batch.best_by_features(
            #[inline(always)]
            |_, features| rate(features),
        ) {
            Some(best) => batch.placement(best),
            None => view.choose(|_| 0.0),
        }
    }

    /// The active piece's candidates, for a formula that needs their shapes or the columns' heights.
    #[inline]
    pub fn batch(&mut self, view: &View, wanted: FeatureSet) -> Batch<'_> {
        let evaluator = Evaluator::cached(&mut self.evaluator, view.setup());
        evaluator.batch(view.board(), view.piece_index(), wanted)
    }
}

impl View<'_> {
    /// The features that one placement leads to; `None` if it is no candidate, or tops out. This
    /// suits [`PlacePlayer::rate`](crate::PlacePlayer::rate).
    ///
    /// ```
    /// use tetris_sdk::{Game, Order, Placement, Rules, Setup};
    ///
    /// let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
    /// assert_eq!(game.view().features_after(Placement::default()).unwrap().aggregate_height, 4);
    /// ```
    pub fn features_after(&self, placement: Placement) -> Option<Features> {
        let candidate = self.board().candidate(self.setup().rules(), self.piece(), placement)?;
        (!candidate.tops_out())
            .then(|| Features::after(self.board(), &candidate.shape, candidate.landing))
    }
}
