//! The contestant to beat. Its score is pieces per second times points per piece, so it thinks as
//! little as the stack's height allows:
//!
//! | The stack | The champion | Weights |
//! |---|---|---|
//! | low, in the standard game | rates 32 placements at once by learned tables | `tables.bin` |
//! | low and without holes, in other games | rates the flush placements by the surface alone | `surface_` |
//! | otherwise | rates every candidate by its features | `dig_` |
//! | in danger | looks at the next piece too | `danger_` |
//! | in peril | looks at every piece after that, and slides under overhangs | `danger_` |

mod outline;
mod params;
mod routes;
mod search;
mod surface;
mod table_play;
mod tables;

use tetris_sdk::abi::{Call, RawPlayer};
use tetris_sdk::{Board, Falling, Features, Move, Placement, Setup};

use params::Params;
pub(crate) use params::default_params;
use routes::Routes;
use search::{Horizon, Search};
use surface::Surface;
use table_play::TablePlay;

/// The `headroom` of the challenge on 10x20, for which the heights among the params are given.
const STANDARD_HEADROOM: isize = 15;

/// Plays by table lookups while the stack is low, and looks ahead only in danger.
#[derive(Clone, Debug, Default)]
pub struct Champion {
    routes: Routes,
    params: Params,
    game: Option<State>,
}

#[derive(Clone, Debug)]
struct State {
    setup: Setup,
    /// Read from the host for each piece, except while the tables or the surface are in use.
    board: Board,
    search: Search,
    table_play: Option<TablePlay>,
    /// Used only where the tables do not apply.
    surface: Option<Surface>,
    /// Whether the surface matches the game.
    is_on_surface: bool,
    /// The params of these names, fitted to this board.
    surface_height: isize,
    danger_height: isize,
    peril_height: isize,
}

impl RawPlayer for Champion {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.params.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        let spare = headroom(setup) - STANDARD_HEADROOM;
        let fitted = |height: f32| (height.clamp(-1e3, 1e3).round() as isize) + spare;
        // Under the other rules only survival counts.
        let scores_clears = setup.rules().rewards_multiple_rows();
        let table_play = TablePlay::new(setup, self.params.table_height);
        let has_surface = scores_clears && table_play.is_none();
        self.routes = Routes::new(setup);
        self.game = Some(State {
            setup: setup.clone(),
            board: setup.empty_board(),
            search: Search::new(setup),
            table_play,
            surface: has_surface.then(|| Surface::new(setup, &self.params.surface)).flatten(),
            is_on_surface: false,
            surface_height: (fitted(self.params.surface_height) - spare.max(0))
                .min(surface::MAX_HEIGHT as isize),
            danger_height: fitted(self.params.danger_height),
            peril_height: fitted(self.params.peril_height),
        });
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        self.routes.next_move().unwrap_or_else(|| self.plan_piece(call))
    }

    fn place(&mut self, call: &Call) -> Placement {
        let game = self.game.as_mut().expect("init comes first");
        call.cells.read_into(&mut game.board);
        game.choose(call, &self.params).map_or_else(|| game.any_placement(call), placement)
    }

    /// Rates the features of this one move, even where the choice is made by tables or by search.
    fn rate(&mut self, call: &Call, placement: Placement) -> Option<f64> {
        let game = self.game.as_mut()?;
        call.cells.read_into(&mut game.board);
        let candidate =
            game.board.candidate(game.setup.rules(), game.setup.piece(call.piece), placement)?;
        let weights = if game.is_in_danger() { &self.params.danger } else { &self.params.dig };
        let features = Features::after(&game.board, &candidate.shape, candidate.landing);
        (!candidate.tops_out()).then(|| weights.rate(&features).into())
    }
}

impl Champion {
    /// Chooses the new piece's placement and route, and returns the route's first move.
    #[inline(never)]
    fn plan_piece(&mut self, call: &Call) -> Move {
        let first = self
            .game
            .as_mut()
            .and_then(|game| game.table_play.as_mut()?.plan(call, &game.setup, &mut self.routes));
        first.unwrap_or_else(|| self.plan_without_tables(call))
    }

    /// This is a function of its own so that the usual path does not pay for its large frame.
    #[inline(never)]
    fn plan_without_tables(&mut self, call: &Call) -> Move {
        let game = self.game.as_mut().expect("init comes first");
        if !(game.is_on_surface && game.plan_on_surface(call, &mut self.routes)) {
            call.cells.read_into(&mut game.board);
            if game.table_play.as_mut().is_some_and(|play| play.resume(&game.board)) {
                return self.plan_piece(call);
            }
            game.plan_by_search(call, &self.params, &mut self.routes);
        }
        self.routes.next_move().unwrap_or_default()
    }
}

impl State {
    /// Plays the piece on the surface if possible. Otherwise the surface no longer matches the game.
    #[inline(always)]
    fn plan_on_surface(&mut self, call: &Call, routes: &mut Routes) -> bool {
        let Some(surface) = &mut self.surface else { return false };
        let height = surface.max_height();
        height as isize <= self.surface_height
            && surface
                .play(call.piece, call.next_piece.unwrap_or(call.piece))
                .is_some_and(|goal| routes.start_direct(&self.setup, call.piece, goal, height))
    }

    /// Plans the piece from the board, which has just been read.
    #[inline(never)]
    fn plan_by_search(&mut self, call: &Call, params: &Params, routes: &mut Routes) {
        let may_begin =
            !self.is_on_surface && self.board.max_height() as isize <= self.surface_height;
        if may_begin
            && let Some(surface) = &mut self.surface
            && !self.board.has_holes()
        {
            surface.begin(&self.board);
            self.is_on_surface = self.plan_on_surface(call, routes);
            if self.is_on_surface {
                return;
            }
        }
        self.is_on_surface = false;
        let horizon = self.horizon(call, params);
        if horizon.in_peril
            && let Some(moves) = self.search.slide(&self.board, call.piece, horizon)
        {
            return routes.follow(moves);
        }
        let goal = self.choose(call, params).map_or_else(|| self.any_placement(call), placement);
        if !routes.start_direct(&self.setup, call.piece, goal, self.board.max_height()) {
            routes.steer(&self.board, self.setup.piece(call.piece), goal);
        }
    }

    fn is_in_danger(&self) -> bool {
        self.board.max_height() as isize >= self.danger_height
    }

    fn horizon<'a>(&self, call: &Call, params: &'a Params) -> Horizon<'a> {
        // About a hundred of the deepest searches: with less left, playing on earns more.
        let reserve_ms = self.setup.pieces().len() * self.setup.width().pow(2) / 40;
        let in_peril = self.board.max_height() as isize >= self.peril_height
            && call.time_to_go_ms >= reserve_ms as u64;
        let margin = if in_peril { f32::INFINITY } else { params.danger_margin };
        Horizon { next: call.next_piece, in_peril, margin, weights: &params.danger }
    }

    /// Where the piece should lock; `None` if it tops out anywhere.
    #[inline]
    fn choose(&mut self, call: &Call, params: &Params) -> Option<Falling> {
        if self.is_in_danger() {
            return self.search.place(&self.board, call.piece, self.horizon(call, params));
        }
        self.search.greedy(&self.board, call.piece, &params.dig)
    }

    /// A legal way to end the game.
    #[cold]
    fn any_placement(&self, call: &Call) -> Placement {
        let first = self.board.candidates(self.setup.rules(), self.setup.piece(call.piece)).next();
        first.map(|candidate| candidate.placement).unwrap_or_default()
    }
}

fn placement(landing: Falling) -> Placement {
    Placement::new(landing.turns, landing.position.column as usize)
}

/// About how high the stack can be before pieces no longer get to the walls.
fn headroom(setup: &Setup) -> isize {
    let lost = if setup.rules().is_played_by_ticks() { setup.width() / 2 } else { 3 };
    setup.height() as isize - lost as isize
}
