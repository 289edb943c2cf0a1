//! `VersusTetris` of `tetris.h`: its argument, and the level that sits on it.

use std::ffi::{c_int, c_long, c_short};
use std::time::Duration;

use super::{Call, RawPlayer};
use crate::versus::{self, Board, Candidate, Field, PREVIEWS, Piece, VersusPlayer, View};
use crate::{Feature, Move, Placement, Setup};

/// `VersusField` of `tetris.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct CField {
    pub columns: [u64; versus::WIDTH],
    pub combo: c_int,
    pub back_to_back: c_int,
    pub pending: c_int,
}

/// `VersusCandidate` of `tetris.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct CCandidate {
    pub piece: c_short,
    pub orientation: c_short,
    pub x: c_short,
    pub y: c_short,
    pub spin: c_short,
    pub holds: c_short,
    pub attack: c_short,
    pub tops_out: c_short,
    pub landing_height: f32,
    /// The other features, in the order of [`Feature::ALL`].
    pub counts: [c_int; Feature::ALL.len() - 1],
}

/// `VersusView` of `tetris.h`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
#[allow(missing_docs)]
pub struct CView {
    pub own: CField,
    pub opponent: CField,
    pub piece: c_short,
    pub hold: c_short,
    pub queue: [c_short; PREVIEWS],
    pub bag: c_short,
    pub time_to_go: c_long,
    pub count: c_int,
    pub candidates: *const CCandidate,
}

impl From<&Candidate> for CCandidate {
    fn from(it: &Candidate) -> Self {
        Self {
            piece: it.location.piece as c_short,
            orientation: it.location.orientation as c_short,
            x: it.location.x.into(),
            y: it.location.y.into(),
            spin: it.spin as c_short,
            holds: it.holds.into(),
            attack: it.attack as c_short,
            tops_out: it.tops_out.into(),
            landing_height: it.features.landing_height as f32,
            counts: std::array::from_fn(|at| it.features.count_of(Feature::ALL[at + 1]) as c_int),
        }
    }
}

impl CView {
    /// `candidates` are those of `view`, and must outlive the call that is given the result.
    pub fn new(view: &View, candidates: &[CCandidate]) -> Self {
        let field = |field: Field, pending: u32| CField {
            columns: field.board.columns,
            combo: field.combo as c_int,
            back_to_back: field.back_to_back.into(),
            pending: pending as c_int,
        };
        let number = |piece: Option<&Piece>| piece.map_or(-1, |&piece| piece as c_short);
        Self {
            own: field(view.field, view.pending),
            opponent: field(view.opponent, view.opponent_pending),
            piece: view.piece as c_short,
            hold: number(view.hold.as_ref()),
            queue: std::array::from_fn(|at| number(view.queue.get(at))),
            bag: view.bag.iter().fold(0, |bag, &piece| bag | 1 << piece as u8),
            time_to_go: view.time_to_go.as_millis() as c_long,
            count: candidates.len() as c_int,
            candidates: candidates.as_ptr(),
        }
    }

    pub(super) fn to_view(self) -> View {
        let field = |it: CField| Field {
            board: Board { columns: it.columns },
            combo: it.combo as u32,
            back_to_back: it.back_to_back != 0,
        };
        let piece = |number: c_short| Piece::ALL.get(number as usize).copied();
        View {
            field: field(self.own),
            piece: piece(self.piece).unwrap_or_default(),
            queue: self.queue.into_iter().map_while(piece).collect(),
            hold: piece(self.hold),
            bag: (0..7).filter(|number| self.bag >> number & 1 == 1).filter_map(piece).collect(),
            pending: self.own.pending as u32,
            opponent: field(self.opponent),
            opponent_pending: self.opponent.pending as u32,
            time_to_go: Duration::from_millis(self.time_to_go as u64),
        }
    }
}

/// A versus player, and the solo player that the same library exports.
pub enum VersusLevel<Solo, P> {
    /// In a solo game.
    Solo(Solo),
    /// In a versus game.
    Versus(P),
}

/// Stands for the solo player of a library that has none.
#[derive(Default)]
pub struct NoSolo;

impl RawPlayer for NoSolo {
    fn tetris(&mut self, _: &Call) -> Move {
        unreachable!("a versus player has no Tetris")
    }

    fn place(&mut self, _: &Call) -> Placement {
        unreachable!("a versus player has no PlaceTetris")
    }
}

impl<Solo: Default, P> Default for VersusLevel<Solo, P> {
    fn default() -> Self {
        Self::Solo(Solo::default())
    }
}

impl<Solo, P> VersusLevel<Solo, P> {
    #[inline]
    fn solo(&mut self) -> &mut Solo {
        let Self::Solo(solo) = self else { unreachable!("versus is played through VersusTetris") };
        solo
    }
}

impl<Solo: RawPlayer, P: VersusPlayer + Default> RawPlayer for VersusLevel<Solo, P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        match self {
            Self::Solo(solo) => solo.configure(key, value),
            Self::Versus(player) => player.configure(key, value),
        }
    }

    fn init(&mut self, setup: &Setup) {
        if let Self::Solo(solo) = self {
            solo.init(setup);
        }
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        self.solo().tetris(call)
    }

    #[inline]
    fn place(&mut self, call: &Call) -> Placement {
        self.solo().place(call)
    }

    fn rate(&mut self, call: &Call, placement: Placement) -> Option<f64> {
        self.solo().rate(call, placement)
    }

    fn versus_player(&mut self) -> Option<&mut dyn VersusPlayer> {
        if let Self::Solo(_) = self {
            *self = Self::Versus(P::default());
        }
        if let Self::Versus(player) = self { Some(player) } else { None }
    }
}
