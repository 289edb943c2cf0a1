//! What a host offers to a contestant that is not written in Rust: `TetrisHost` of `tetris.h`.

#![allow(unsafe_code)]

use std::ffi::{c_int, c_short};
use std::ptr::{self, NonNull};

use super::CPlacement;
use crate::{Board, Cells, Evaluator, Feature, FeatureSet, Features, PieceIndex, Placement, Setup};

/// `TetrisHost` of `tetris.h`.
#[derive(Debug)]
#[repr(C)]
pub struct CHost {
    /// The size of this struct in bytes, which tells a contestant what a later host has added.
    pub size: c_int,
    /// Measures every candidate of a piece on a board.
    pub measure: unsafe extern "C" fn(*const CHost, *const Cells, c_short, c_int) -> *const CBatch,
    /// Measures every place where a piece can lock on a board.
    pub reachable: unsafe extern "C" fn(*const CHost, *const Cells, c_short) -> *const CBatch,
    /// Gives the landing row of the placement that `PlaceTetris` is about to return.
    pub land: unsafe extern "C" fn(*const CHost, c_short),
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
    /// The top row of each candidate where it locks, or null.
    pub landing_row: *const c_short,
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
    landing_row: Option<c_short>,
}

impl Default for Host {
    fn default() -> Self {
        let interface = CHost { size: size_of::<CHost>() as c_int, measure, reachable, land };
        Self(Box::leak(Box::new(State { interface, game: None, landing_row: None })).into())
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

    /// What the contestant has passed to `land` since the last call of this.
    #[inline]
    pub fn take_landing_row(&mut self) -> Option<c_short> {
        // SAFETY: as in `start`.
        unsafe { self.0.as_mut() }.landing_row.take()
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

unsafe extern "C" fn reachable(
    host: *const CHost,
    cells: *const Cells,
    piece: c_short,
) -> *const CBatch {
    // SAFETY: as in `measure`.
    let (state, cells) = unsafe { (host.cast::<State>().cast_mut().as_mut(), cells.as_ref()) };
    let answer = || state?.game.as_mut()?.reachable(cells?, piece);
    answer().map_or(ptr::null(), ptr::from_ref)
}

unsafe extern "C" fn land(host: *const CHost, row: c_short) {
    // SAFETY: as in `measure`.
    if let Some(state) = unsafe { host.cast::<State>().cast_mut().as_mut() } {
        state.landing_row = Some(row);
    }
}

struct Measurer {
    setup: Setup,
    board: Board,
    evaluator: Evaluator,
    placements: Vec<CPlacement>,
    landing_heights: Vec<f32>,
    /// These two are for `reachable`, which has no batch of the evaluator's.
    landing_rows: Vec<c_short>,
    counts: Vec<c_int>,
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
            landing_rows: Vec::new(),
            counts: Vec::new(),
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
            landing_row: ptr::null(),
        }))
    }

    /// `None` if the game has no such piece type.
    fn reachable(&mut self, cells: &Cells, piece: c_short) -> Option<&CBatch> {
        let piece = self.setup.pieces().get(usize::try_from(piece).ok()?)?;
        cells.read_into(&mut self.board);
        let mut all = self.board.reachable(self.setup.rules(), piece);
        let doomed = all.first().map_or(Placement::default(), |it| it.placement);
        all.retain(|candidate| !candidate.tops_out());
        let features: Vec<_> =
            all.iter().map(|it| Features::after(&self.board, &it.shape, it.landing)).collect();
        self.placements =
            all.iter().map(|it| it.placement).chain([doomed]).map(CPlacement::from).collect();
        self.landing_rows = all.iter().map(|it| it.landing.row as c_short).collect();
        self.landing_heights = features.iter().map(|it| it.landing_height as f32).collect();
        let row = |&feature| features.iter().map(move |it| it.count_of(feature) as c_int);
        self.counts = Feature::ALL[1..].iter().flat_map(row).collect();
        Some(self.batch.insert(CBatch {
            count: all.len() as c_int,
            stride: 0,
            placements: self.placements.as_ptr(),
            heights: ptr::null(),
            landing_height: self.landing_heights.as_ptr(),
            counts: std::array::from_fn(|feature| self.counts[feature * all.len()..].as_ptr()),
            landing_row: self.landing_rows.as_ptr(),
        }))
    }
}
