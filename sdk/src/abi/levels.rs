//! Puts the tick and place levels on the C prototype, by making a `View` of each call.

#![allow(missing_docs)]

use super::{Call, RawPlayer};
use crate::view::spawn;
use crate::{
    Board, Falling, Move, Navigator, PlacePlayer, Placement, ReachPlayer, Setup, TickPlayer, View,
};

/// What `init` leaves for the calls that follow.
struct ViewState {
    setup: Setup,
    board: Board,
    /// Whether the board has been read before.
    is_known: bool,
}

impl ViewState {
    fn new(setup: &Setup) -> Option<Self> {
        Some(Self { setup: setup.clone(), board: setup.empty_board(), is_known: false })
    }

    /// With no `falling`, the piece is new. It is then above the board, so `cells` are all settled.
    #[inline(always)]
    fn view<'a>(state: &'a mut Option<Self>, call: &Call, falling: Option<Falling>) -> View<'a> {
        let Self { setup, board, is_known } = state.as_mut().expect("InitTetris comes first");
        if falling.is_none() {
            if std::mem::replace(is_known, true) {
                call.cells.update(board)
            } else {
                call.cells.read_into(board)
            }
        }
        View {
            setup,
            board,
            piece: call.piece,
            next: call.next_piece,
            falling: falling
                .unwrap_or_else(|| spawn(setup.rules(), board, setup.piece(call.piece))),
            is_new_piece: falling.is_none(),
            points: call.points,
            time_to_go_ms: call.time_to_go_ms,
        }
    }
}

/// The prototype does not say where the active piece is, so this follows it by the rules.
#[derive(Default)]
pub struct TickLevel<P> {
    player: P,
    state: Option<ViewState>,
    falling: Option<Falling>,
}

impl<P: TickPlayer> RawPlayer for TickLevel<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.player.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        (self.state, self.falling) = (ViewState::new(setup), None);
        self.player.init(setup);
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        let view = ViewState::view(&mut self.state, call, self.falling);
        let answer = self.player.tetris(&view);
        self.falling = view.falling().step(view.board(), view.piece(), answer).ok();
        answer
    }

    fn place(&mut self, _: &Call) -> Placement {
        unreachable!("a tick-level player has no PlaceTetris")
    }
}

#[derive(Default)]
pub struct PlaceLevel<P> {
    player: P,
    state: Option<ViewState>,
}

impl<P: PlacePlayer> RawPlayer for PlaceLevel<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.player.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.state = ViewState::new(setup);
        self.player.init(setup);
    }

    fn tetris(&mut self, _: &Call) -> Move {
        unreachable!("a place-level player has no Tetris")
    }

    #[inline]
    fn place(&mut self, call: &Call) -> Placement {
        self.player.place(&ViewState::view(&mut self.state, call, None))
    }

    fn rate(&mut self, call: &Call, placement: Placement) -> Option<f64> {
        self.player.rate(&ViewState::view(&mut self.state, call, None), placement)
    }
}

#[derive(Default)]
pub struct ReachLevel<P>(TickLevel<Navigator<P>>);

impl<P: ReachPlayer> RawPlayer for ReachLevel<P> {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.0.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        self.0.init(setup);
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        self.0.tetris(call)
    }

    fn place(&mut self, call: &Call) -> Placement {
        self.0.player.place(&ViewState::view(&mut self.0.state, call, None))
    }
}
