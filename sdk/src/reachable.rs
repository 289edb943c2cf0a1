//! Every place where a piece can lock, and the level at which a contestant chooses among them.

use crate::player::preparation;
use crate::reach::Reach;
use crate::{
    Board, Candidate, Falling, Move, Piece, PlacePlayer, Placement, Rules, Setup, TickPlayer, View,
};

impl Board {
    /// What [`View::reachable`] would list for this piece on this board.
    ///
    /// ```
    /// use tetris_sdk::{Board, Piece, Position, Rules};
    ///
    /// let (board, dot): (Board, Piece) = (".../##./#..".parse()?, "#".parse()?);
    /// let last = board.reachable(Rules::Challenge, &dot).pop().unwrap();
    /// assert_eq!((last.slides, last.landing), (true, Position::new(2, 1)));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn reachable(&self, rules: Rules, piece: &Piece) -> Vec<Candidate> {
        let mut all: Vec<_> = self.candidates(rules, piece).collect();
        if !rules.is_played_by_ticks() {
            return all;
        }
        // The row at which each shape lands in each column, if it is dropped there.
        let first_alike = |turns| {
            crate::Turn::ALL.iter().take_while(|&&it| piece.shape(it) != piece.shape(turns)).count()
        };
        let (alike, mut dropped) =
            (crate::Turn::ALL.map(first_alike), vec![None; 4 * self.width()]);
        let slot = |Placement { turns, column }| 4 * column + alike[turns.get()];
        all.iter().for_each(|it| dropped[slot(it.placement)] = Some(it.landing.row));
        for &Falling { turns, position } in
            Reach::new(self, piece, Falling::spawn(self, piece)).landings()
        {
            let placement = Placement::new(turns, position.column as usize);
            if position.row >= 0 && dropped[slot(placement)] != Some(position.row) {
                all.push(Candidate {
                    placement,
                    shape: *piece.shape(turns),
                    position,
                    landing: position,
                    slides: true,
                });
            }
        }
        all
    }
}

impl View<'_> {
    /// The [candidates](Self::candidates), and after them every other place on the board where the
    /// active piece can lock. Those [slide](Candidate::slides), and exist only under `challenge`.
    pub fn reachable(&self) -> Vec<Candidate> {
        self.board().reachable(self.setup().rules(), self.piece())
    }

    /// The moves that lock the active piece in this placement, with its top row in `landing_row`.
    /// `None` if there is no way, or if the rules have no ticks.
    pub fn route(&self, placement: Placement, landing_row: i32) -> Option<Vec<Move>> {
        let position = crate::Position::new(landing_row, placement.column.try_into().ok()?);
        let is_possible = self.setup().rules().is_played_by_ticks()
            && landing_row >= 0
            && self.board().fits(self.piece().shape(placement.turns), position);
        let search = || Reach::new(self.board(), self.piece(), self.falling());
        is_possible.then(search)?.moves(Falling { turns: placement.turns, position })
    }
}

/// Answers once per piece with any place that the piece can reach, slides under overhangs included.
/// Plays every rule set.
///
/// ```
/// use tetris_sdk::{Candidate, Game, Navigator, Order, ReachPlayer, Rules, Setup, View};
///
/// struct Deepest;
///
/// impl ReachPlayer for Deepest {
///     fn choose(&mut self, view: &View) -> Candidate {
///         view.reachable().into_iter().max_by_key(|candidate| candidate.landing.row).unwrap()
///     }
/// }
///
/// let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Bag, 1);
/// assert_eq!(game.with_max_pieces(20).play_ticks(&mut Navigator::new(Deepest)).pieces, 20);
/// ```
pub trait ReachPlayer {
    preparation!();

    /// One of [`View::reachable`].
    fn choose(&mut self, view: &View) -> Candidate;
}

/// Asks a [`ReachPlayer`] once per piece, and takes the piece there. Under `challenge` it is a
/// [`TickPlayer`], and under the other rules a [`PlacePlayer`].
#[derive(Clone, Debug, Default)]
pub struct Navigator<P> {
    player: P,
    goal: Placement,
    /// The moves that are left, the last one first.
    route: Vec<Move>,
}

impl<P> Navigator<P> {
    /// A navigator for this player.
    pub fn new(player: P) -> Self {
        Self { player, goal: Placement::default(), route: Vec::new() }
    }
}

impl<P: ReachPlayer> TickPlayer for Navigator<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.player.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.player.init(setup);
    }

    fn tetris(&mut self, view: &View) -> Move {
        if view.is_new_piece() {
            let Candidate { placement, landing, slides, .. } = self.player.choose(view);
            let route = slides.then(|| {
                view.route(placement, landing.row).expect("the candidate is not reachable")
            });
            (self.goal, self.route) = (placement, route.unwrap_or_default());
            self.route.reverse();
        }
        self.route.pop().unwrap_or_else(|| view.falling().steer(self.goal))
    }
}

impl<P: ReachPlayer> PlacePlayer for Navigator<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.player.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.player.init(setup);
    }

    fn place(&mut self, view: &View) -> Placement {
        self.player.choose(view).placement
    }
}
