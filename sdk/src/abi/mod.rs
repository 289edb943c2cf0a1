//! The C interface of `tetris.h`, and the level that sits directly on it.
//!
//! A contestant written with one of the three traits needs nothing from here.

mod entry;
mod export;
mod host;
mod levels;
mod versus;

use std::ffi::{c_char, c_int, c_long, c_short};

pub use host::{CBatch, CHost, Host};
pub use versus::{CCandidate, CField, CView};

use crate::player::preparation;
use crate::{Cells, Move, PieceIndex, Placement, Setup, Turn};

/// What the macros expand to. Not part of the interface.
#[doc(hidden)]
pub mod internal {
    pub use super::entry::*;
    pub use super::levels::*;
    pub use super::versus::{NoSolo, VersusLevel};
    pub use crate::batch_chooser::BatchChooser;
}

/// The text of `tetris.h`.
pub const HEADER: &str = include_str!("../../include/tetris.h");
/// What `TetrisAbiVersion` returns.
pub const VERSION: c_int = 1;
/// `timeToGo` throughout an untimed game.
pub const UNTIMED: c_long = 2_147_483_647;
/// The key under which the host passes the rule set's name to `ConfigureTetris`.
pub const RULES_KEY: &str = "arena.rules";

/// `Piece` of `tetris.h`.
pub type CPiece = [[i8; 7]; 7];

/// `Placement` of `tetris.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct CPlacement {
    /// Clockwise quarter turns.
    pub turns: c_short,
    /// The column of the turned piece's leftmost cell.
    pub column: c_short,
}

impl CPlacement {
    /// `None` if the turns are not 0 to 3, or the column is negative.
    #[inline]
    pub fn to_placement(self) -> Option<Placement> {
        Some(Placement::new(Turn::new(self.turns.try_into().ok()?)?, self.column.try_into().ok()?))
    }
}

impl From<Placement> for CPlacement {
    #[inline]
    fn from(placement: Placement) -> Self {
        Self {
            turns: placement.turns.get() as c_short,
            column: placement.column.try_into().unwrap_or(c_short::MAX),
        }
    }
}

/// `Tetris` and `PlaceTetris` differ only in what they return.
pub type AnswerFn<T> = unsafe extern "C" fn(*const Cells, c_short, c_short, c_long, c_long) -> T;

/// A contestant's functions, as a host finds them in a library or gets them from [`table!`](crate::table).
///
/// Calling them is unsafe: the host keeps to the order and the arguments that `tetris.h` gives,
/// and makes all the calls of one game from one thread.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Table {
    /// `InitTetris`.
    pub init: unsafe extern "C" fn(c_short, c_short, c_short, *const CPiece, c_long),
    /// `Tetris`.
    pub tetris: Option<AnswerFn<c_int>>,
    /// `TermTetris`.
    pub term: unsafe extern "C" fn(),
    /// `PlaceTetris`.
    pub place: Option<AnswerFn<CPlacement>>,
    /// `ConfigureTetris`.
    pub configure: Option<unsafe extern "C" fn(*const c_char, *const c_char) -> c_int>,
    /// `TetrisError`.
    pub error: Option<unsafe extern "C" fn() -> *const c_char>,
    /// `RateTetris`.
    pub rate: Option<unsafe extern "C" fn(*const Cells, c_short, c_short, CPlacement) -> f64>,
    /// `ConnectTetris`.
    pub connect: Option<unsafe extern "C" fn(*const CHost)>,
    /// `VersusTetris`.
    pub versus: Option<unsafe extern "C" fn(*const CView) -> c_int>,
}

impl Table {
    /// A table with the two functions that every contestant has.
    pub const fn new(
        init: unsafe extern "C" fn(c_short, c_short, c_short, *const CPiece, c_long),
        term: unsafe extern "C" fn(),
    ) -> Self {
        Self {
            init,
            term,
            tetris: None,
            place: None,
            configure: None,
            error: None,
            rate: None,
            connect: None,
            versus: None,
        }
    }
}

/// The arguments of `Tetris` and `PlaceTetris`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Call<'a> {
    /// `gameBoard`. For `Tetris` it shows the active piece too.
    pub cells: &'a Cells,
    /// `activePieceTypeIndex`.
    pub piece: PieceIndex,
    /// `nextPieceTypeIndex`; hidden under `research`.
    pub next_piece: Option<PieceIndex>,
    /// `pointsEarned`.
    pub points: u64,
    /// `timeToGo`.
    pub time_to_go_ms: u64,
}

/// The C prototype in safe Rust, for a contestant that keeps its own board and wants nothing done
/// on its clock. It answers both `Tetris` and `PlaceTetris`.
///
/// The board need not be empty at the first call: a contestant may take over a person's game.
///
/// ```
/// use tetris_sdk::abi::{Call, RawPlayer};
/// use tetris_sdk::{Game, Move, Order, Placement, Rules, Setup};
///
/// struct Dropper;
///
/// impl RawPlayer for Dropper {
///     fn tetris(&mut self, _: &Call) -> Move {
///         Move::Drop
///     }
///
///     fn place(&mut self, _: &Call) -> Placement {
///         Placement::default()
///     }
/// }
///
/// let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 1);
/// assert_eq!(game.with_max_pieces(3).play_raw(&mut Dropper).ticks, 6);
/// ```
pub trait RawPlayer {
    preparation!();

    /// `Tetris`: asked every tick under `challenge`.
    fn tetris(&mut self, call: &Call) -> Move;

    /// `PlaceTetris`: asked once per piece under the other rule sets.
    fn place(&mut self, call: &Call) -> Placement;

    /// `RateTetris`; see [`PlacePlayer::rate`](crate::PlacePlayer::rate).
    fn rate(&mut self, call: &Call, placement: Placement) -> Option<f64> {
        let _ = (call, placement);
        None
    }

    /// Readies the player for a versus game, if it can play one.
    #[doc(hidden)]
    fn versus_player(&mut self) -> Option<&mut dyn crate::versus::VersusPlayer> {
        None
    }
}
