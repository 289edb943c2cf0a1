//! The two-player game: its referee, its move generator and [`VersusPlayer`].
//!
//! Coordinates are those of the Tetris Bot Protocol: `x` counts from the left and `y` from the
//! bottom, and a piece is located by its centre.
//!
//! ```
//! use tetris_sdk::versus::{Game, Move, VersusPlayer, View};
//!
//! struct Tidy;
//!
//! impl VersusPlayer for Tidy {
//!     fn versus(&mut self, view: &View) -> Move {
//!         view.choose(|it| -it.features.landing_height - 4.0 * f64::from(it.features.holes))
//!     }
//! }
//!
//! let mut game = Game::new(1).with_max_turns(10);
//! game.play([&mut Tidy, &mut Tidy]);
//! assert_eq!((game.turns(), game.winner()), (10, None));
//! ```

mod board;
mod field;
mod game;
mod moves;
mod piece;
mod view;

pub use board::Board;
pub use field::{Clear, Field};
pub use game::{Game, Lock, Totals};
pub use piece::{Location, Move, Orientation, Piece, Spin};
pub use view::{Candidate, VersusPlayer, View};

/// The name that manifests use for these rules.
pub const NAME: &str = "versus";
/// The board's columns.
pub const WIDTH: usize = 10;
/// The board's rows.
pub const HEIGHT: usize = 40;
/// The rows in which a piece must lock at least one cell, unless it clears a row.
pub const VISIBLE_HEIGHT: usize = 20;
/// How many pieces a player sees after the current one.
pub const PREVIEWS: usize = 5;
