//! The chooser, which makes a place-level player of a quality function.

use crate::{Candidate, PlacePlayer, Placement, QualityPlayer, Setup, View};

/// Rates every [candidate](View::candidates) and plays the first best, by turn and then by column.
/// NaN ranks below every number. A candidate that tops out is not rated, and is played only if
/// all do.
///
/// ```
/// use tetris_sdk::{Board, Chooser, Game, Order, PlacePlayer, QualityPlayer, Rules, Setup};
/// use tetris_sdk::{Piece, Position, Shape};
///
/// struct Rightmost;
///
/// impl QualityPlayer for Rightmost {
///     fn compute_move_quality(&mut self, _: &Board, _: &Shape, at: Position, _: Option<&Piece>) -> f64 {
///         at.column.into()
///     }
/// }
///
/// // The first piece is the bar, which reaches column 9 once it is upright.
/// let game = Game::new(&Setup::standard(Rules::Homework), &Order::Bag, 1);
/// let placement = Chooser(Rightmost).place(&game.view());
/// assert_eq!((placement.turns.get(), placement.column), (1, 9));
/// ```
#[derive(Clone, Debug, Default)]
pub struct Chooser<Q>(pub Q);

impl<Q: QualityPlayer> Chooser<Q> {
    fn quality(&mut self, view: &View, candidate: &Candidate) -> f64 {
        self.0.compute_move_quality(
            view.board(),
            &candidate.shape,
            candidate.position,
            view.next_piece(),
        )
    }
}

impl<Q: QualityPlayer> PlacePlayer for Chooser<Q> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.0.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.0.init(setup);
    }

    fn place(&mut self, view: &View) -> Placement {
        view.choose(|candidate| self.quality(view, candidate))
    }

    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        let candidate = view.board().candidate(view.setup().rules(), view.piece(), placement)?;
        (!candidate.tops_out()).then(|| self.quality(view, &candidate))
    }
}

impl View<'_> {
    /// The placement that the [`Chooser`] would play if this were its quality function.
    ///
    /// ```
    /// use tetris_sdk::{Game, Order, Placement, Rules, Setup, Turn};
    ///
    /// let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
    /// let deepest = game.view().choose(|candidate| candidate.landing.row.into());
    /// assert_eq!(deepest, Placement::new(Turn::NONE, 0));
    /// ```
    #[inline]
    pub fn choose(&self, mut quality: impl FnMut(&Candidate) -> f64) -> Placement {
        let mut best: Option<(Placement, f64)> = None;
        self.candidates().filter(|candidate| !candidate.tops_out()).for_each(|candidate| {
            let rating = quality(&candidate);
            if best.is_none_or(|(_, most)| rating > most || most.is_nan() && !rating.is_nan()) {
                best = Some((candidate.placement, rating));
            }
        });
        let doomed = || self.candidates().next().map(|candidate| candidate.placement);
        best.map(|(placement, _)| placement).or_else(doomed).unwrap_or_default()
    }
}
