//! The three levels at which a contestant can be written.
//!
//! For each game a player is made with `Default`, is given its params through `configure`, and is
//! told the setup through `init`. Then it is asked for answers until the game ends, and dropped.
//! The clock runs during `init` and the answers.

use crate::{Board, Move, Piece, Placement, Position, Setup, Shape, View};

/// Writes the two optional methods that every level has.
macro_rules! preparation {
    () => {
        /// Takes one of the manifest's `params`, as the text that was typed. Called before `init`,
        /// off the clock.
        ///
        /// # Errors
        /// The reason for refusing it, which the arena shows before any game.
        fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
            let _ = (key, value);
            Err("this contestant takes no params".into())
        }

        /// Prepares for a game. Called once, on the clock.
        fn init(&mut self, setup: &Setup) {
            let _ = setup;
        }
    };
}
pub(crate) use preparation;

/// Answers every tick with a move. Plays `challenge` only.
///
/// ```
/// use tetris_sdk::{Game, Move, Order, Rules, Setup, TickPlayer, View};
///
/// struct Leftward;
///
/// impl TickPlayer for Leftward {
///     fn tetris(&mut self, view: &View) -> Move {
///         if view.falling().position.column > 0 { Move::Left } else { Move::Drop }
///     }
/// }
///
/// let mut game = Game::new(&Setup::standard(Rules::Challenge), &Order::Bag, 1).with_max_pieces(1);
/// game.play_ticks(&mut Leftward);
/// assert!(game.board().is_filled(19, 0));
/// ```
pub trait TickPlayer {
    preparation!();

    /// The move for this tick.
    fn tetris(&mut self, view: &View) -> Move;
}

/// Answers once per piece with a placement. Plays every rule set.
///
/// ```
/// use tetris_sdk::{Features, Game, Order, PlacePlayer, Placement, Rules, Setup, View};
///
/// struct Careful;
///
/// impl PlacePlayer for Careful {
///     fn place(&mut self, view: &View) -> Placement {
///         view.choose(|candidate| {
///             let after = Features::after(view.board(), &candidate.shape, candidate.landing);
///             -after.landing_height - f64::from(after.row_transitions + 8 * after.holes)
///         })
///     }
/// }
///
/// let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
/// assert!(game.with_max_pieces(50).play(&mut Careful).rows >= 10);
/// ```
pub trait PlacePlayer {
    preparation!();

    /// Where the active piece should go. [`View::candidates`] lists what is legal.
    fn place(&mut self, view: &View) -> Placement;

    /// What the player thinks of a placement, higher being better. Only `arena watch` asks, to show
    /// why the player chose as it did; a scored game never does.
    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        let _ = (view, placement);
        None
    }
}

/// Rates one candidate at a time; the [`Chooser`](crate::Chooser) plays the best. Plays every rule set.
///
/// ```
/// use tetris_sdk::{Board, Chooser, Game, Order, Piece, Position, QualityPlayer, Rules, Setup, Shape};
///
/// struct Deep;
///
/// impl QualityPlayer for Deep {
///     fn compute_move_quality(&mut self, board: &Board, piece: &Shape, at: Position, _: Option<&Piece>) -> f64 {
///         board.landing(piece, at).row.into()
///     }
/// }
///
/// let game = Game::new(&Setup::standard(Rules::Homework), &Order::Bag, 1);
/// assert_eq!(game.with_max_pieces(20).play(&mut Chooser(Deep)).points, 20);
/// ```
pub trait QualityPlayer {
    preparation!();

    /// How good it is to let `piece`, already turned, fall from `position`. Higher is better, and
    /// NaN is worst. `position` is always [legal](crate::is_legal_position).
    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        next_piece: Option<&Piece>,
    ) -> f64;
}
