//! Everything a Tetris Arena contestant needs: the rules, a referee, board features and the C ABI.
//!
//! A contestant implements one trait and names itself in [`export!`]:
//!
//! | Trait | It answers | Rule sets |
//! |---|---|---|
//! | [`TickPlayer`] | a [`Move`], every tick | challenge |
//! | [`PlacePlayer`] | a [`Placement`], once per piece | all |
//! | [`ReachPlayer`] | a [`Candidate`], which may slide under an overhang | all |
//! | [`QualityPlayer`] | a rating of one candidate | all |
//! | [`versus::VersusPlayer`] | a [`versus::Move`], with hold and spins | the two-player game |
//!
//! [`Features`] describes the board that a move leaves. An [`Evaluator`] rates all of a piece's
//! placements by them at once, and [`Linear`] is a whole contestant made of one. A
//! [`FeatureChooser`] plays any other formula over the features almost as fast.
//!
//! [`Game`] is the referee that the arena itself uses, so a contestant is tested with no host:
//!
//! ```
//! use tetris_sdk::{Game, Order, PlacePlayer, Placement, Rules, Setup, View};
//!
//! #[derive(Default)]
//! struct Deepest;
//!
//! impl PlacePlayer for Deepest {
//!     fn place(&mut self, view: &View) -> Placement {
//!         let deepest = view.candidates().max_by_key(|candidate| candidate.landing.row);
//!         deepest.map(|candidate| candidate.placement).unwrap_or_default()
//!     }
//! }
//!
//! let game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1);
//! assert_eq!(game.with_max_pieces(20).play(&mut Deepest).pieces, 20);
//! ```

#![warn(missing_docs)]

pub mod abi;
mod batch_chooser;
mod board;
mod candidates;
mod cells;
mod chooser;
mod drawing;
mod evaluator;
mod falling;
mod feature_chooser;
mod features;
mod game;
mod homework;
mod linear;
mod order;
mod piece;
mod pilot;
mod placement;
mod player;
pub mod reach;
mod reachable;
mod rules;
mod simd;
mod strip;
pub mod versus;
mod view;

pub use board::{Board, BoardError};
pub use candidates::Candidate;
pub use cells::Cells;
pub use chooser::Chooser;
pub use evaluator::{Batch, Evaluator, FeatureSet, Rated};
pub use falling::{Falling, Move};
pub use feature_chooser::FeatureChooser;
pub use features::{Feature, Features};
pub use game::{End, Game, Lock, Score};
pub use homework::{collapse_rows, compute_move_quality, is_legal_position};
pub use linear::{Linear, Weights};
pub use order::{Order, Rng};
pub use piece::{Piece, PieceError, PieceIndex, Shape, Turn};
pub use pilot::Pilot;
pub use placement::{Placement, Position};
pub use player::{PlacePlayer, QualityPlayer, TickPlayer};
pub use reachable::{Navigator, ReachPlayer};
pub use rules::{Rules, Setup, SetupError, UnknownName};
pub use simd::Simd;
pub use view::View;
