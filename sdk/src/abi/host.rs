//! What a host offers to a contestant that is not written in Rust: `TetrisHost` of `tetris.h`.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_short};
use std::ptr::{self, NonNull};

use super::CPlacement;
use crate::{Board, Cells, Evaluator, Feature, FeatureSet, PieceIndex, Placement, Setup};

/// `TetrisHost` of `tetris.h`.
#[derive(Debug)]
#[repr(C)]
pub struct CHost {
    /// The size of this struct in bytes, which tells a contestant what a later host has added.
    pub size: c_int,
    /// Measures every candidate of a piece on a board.
    pub measure: unsafe extern "C" fn(*const CHost, *const Cells, c_short, c_int) -> *const CBatch,
}

/// `TetrisBatch` of `tetris.h`.
#[derive(Debug)]
#[repr(C)]
pub struct CBatch {
    /// The number of candidates.
    pub count: c_int,
    /// The distance between two columns in `heights`.
    pub stride: c_int,
    /// The candidates. There is always a first one.
    pub placements: *const CPlacement,
    /// The columns' heights, or null.
    pub heights: *const c_int,
    /// The first feature.
    pub landing_height: *const f32,
    /// The other features, in the order of [`Feature::ALL`].
    pub counts: [*const c_int; Feature::ALL.len() - 1],
}

/// The host's side of `ConnectTetris`, for one game.
///
/// It owns a [`CHost`] that stays at one address until it is dropped.
#[derive(Debug)]
pub struct Host(NonNull<State>);

#[repr(C)]
struct State {
    /// First, so that a pointer to it is also one to the state.
    interface: CHost,
    game: Option<Measurer>,
}

impl Default for Host {
    fn default() -> Self {
        let interface = CHost { size: size_of::<CHost>() as c_int, measure };
        Self(Box::leak(Box::new(State { interface, game: None })).into())
    }
}

impl Host {
    /// The argument of `ConnectTetris`.
    pub fn as_ptr(&self) -> *const CHost {
        self.0.as_ptr().cast()
    }

    /// Tells it the setup, before `InitTetris`. Until then `measure` returns null.
    pub fn start(&mut self, setup: &Setup) {
        // SAFETY: the state is ours, and the contestant uses it only during the host's calls.
        unsafe { self.0.as_mut() }.game = Some(Measurer::new(setup));
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: `default` made it from a box, and the game is over.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}

unsafe extern "C" fn measure(
    host: *const CHost,
    cells: *const Cells,
    piece: c_short,
    with_heights: c_int,
) -> *const CBatch {
    // SAFETY: by `tetris.h`, `host` came from `as_ptr`, `cells` is a whole board, and calls do not
    // overlap.
    let (state, cells) = unsafe { (host.cast::<State>().cast_mut().as_mut(), cells.as_ref()) };
    let answer = || state?.game.as_mut()?.measure(cells?, piece, with_heights != 0);
    answer().map_or(ptr::null(), ptr::from_ref)
}

struct Measurer {
    setup: Setup,
    board: Board,
    evaluator: Evaluator,
    placements: Vec<CPlacement>,
    landing_heights: Vec<f32>,
    batch: Option<CBatch>,
}

impl Measurer {
    fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            board: setup.empty_board(),
            evaluator: Evaluator::new(setup),
            placements: Vec::new(),
            landing_heights: Vec::new(),
            batch: None,
        }
    }

    /// `None` if the game has no such piece type.
    fn measure(&mut self, cells: &Cells, piece: c_short, with_heights: bool) -> Option<&CBatch> {
        let index = PieceIndex::new(piece.try_into().ok()?)?;
        let piece = self.setup.pieces().get(index.get())?;
        cells.read_into(&mut self.board);
        let wanted = if with_heights { FeatureSet::ALL.with_heights() } else { FeatureSet::ALL };
        let batch = self.evaluator.batch(&self.board, index, wanted);

        self.placements.clear();
        self.placements.extend(batch.placements().map(CPlacement::from));
        if batch.is_empty() {
            let doomed = self.board.candidates(self.setup.rules(), piece).next();
            self.placements.push(doomed.map_or(Placement::default(), |it| it.placement).into());
        }
        let doubled = batch.counts(Feature::LandingHeight).iter();
        self.landing_heights.clear();
        self.landing_heights.extend(doubled.map(|&height| height as i32 as f32 / 2.0));
        let (values, stride) = batch.raw();
        let row = |row: usize| values.as_ptr().wrapping_add(row * stride).cast();
        Some(self.batch.insert(CBatch {
            count: batch.len() as c_int,
            stride: stride as c_int,
            placements: self.placements.as_ptr(),
            heights: if with_heights { row(Feature::ALL.len()) } else { ptr::null() },
            landing_height: self.landing_heights.as_ptr(),
            counts: std::array::from_fn(|feature| row(feature + 1)),
        }))
    }
}
