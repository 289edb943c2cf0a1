//! The contestant to beat. Points are pieces a second times points a piece, so it thinks as little
//! as the stack's height allows:
//!
//! | The stack | It | With the weights |
//! |---|---|---|
//! | low, with no hole | rates the flush placements by the surface alone | `surface_` |
//! | otherwise | rates every candidate by its features | `dig_` |
//! | in danger | looks at the next piece too | `danger_` |
//! | in peril | looks at every piece after that, and slides under overhangs | `danger_` |

mod outline;
mod params;
mod routes;
mod search;
mod surface;

use tetris_sdk::abi::{Call, RawPlayer};
use tetris_sdk::{Board, Falling, Features, Move, Placement, Rules, Setup};

use params::Params;
pub(crate) use params::default_params;
use routes::Routes;
use search::{Outlook, Search};
use surface::Surface;

/// The `headroom` of the challenge on 10x20, for which the heights among the params are given.
const STANDARD_HEADROOM: isize = 15;

/// Plays by table look-ups while the stack is low and whole, and looks ahead only in danger.
#[derive(Clone, Debug, Default)]
pub struct Champion {
    routes: Routes,
    params: Params,
    game: Option<State>,
}

#[derive(Clone, Debug)]
struct State {
    setup: Setup,
    /// Read from the host for each piece, except while it plays on the surface.
    board: Board,
    search: Search,
    surface: Option<Surface>,
    /// Whether the surface is in step with the game.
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
        let is_challenge = setup.rules() == Rules::Challenge;
        self.routes = Routes::new(setup);
        self.game = Some(State {
            setup: setup.clone(),
            board: setup.empty_board(),
            search: Search::new(setup),
            surface: is_challenge.then(|| Surface::new(setup, &self.params.surface)).flatten(),
            is_on_surface: false,
            surface_height: (fitted(self.params.surface_height) - spare.max(0))
                .min(surface::MOST_HEIGHT as isize),
            danger_height: fitted(self.params.danger_height),
            peril_height: fitted(self.params.peril_height),
        });
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        self.routes.next_move().unwrap_or_else(|| self.set_off(call))
    }

    fn place(&mut self, call: &Call) -> Placement {
        let game = self.game.as_mut().expect("init comes first");
        call.cells.read_into(&mut game.board);
        game.choose(call, &self.params).map_or_else(|| game.doomed(call), placement)
    }

    /// By the features of this one move, whatever else the choice would weigh.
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
    /// Finds the new piece a place and a route, and gives the route's first move.
    #[inline(never)]
    fn set_off(&mut self, call: &Call) -> Move {
        let game = self.game.as_mut().expect("init comes first");
        if !(game.is_on_surface && game.skim(call, &mut self.routes)) {
            game.think(call, &self.params, &mut self.routes);
        }
        self.routes.next_move().unwrap_or_default()
    }
}

impl State {
    /// Plays the piece on the surface if it can. If not, the surface is out of step.
    #[inline(always)]
    fn skim(&mut self, call: &Call, routes: &mut Routes) -> bool {
        let Some(surface) = &mut self.surface else { return false };
        let height = surface.max_height();
        height as isize <= self.surface_height
            && surface
                .play(call.piece, call.next_piece.unwrap_or(call.piece))
                .is_some_and(|goal| routes.fly(&self.setup, call.piece, goal, height))
    }

    #[inline(never)]
    fn think(&mut self, call: &Call, params: &Params, routes: &mut Routes) {
        call.cells.read_into(&mut self.board);
        let may_begin =
            !self.is_on_surface && self.board.max_height() as isize <= self.surface_height;
        if may_begin
            && let Some(surface) = &mut self.surface
            && !self.board.has_holes()
        {
            surface.begin(&self.board);
            self.is_on_surface = self.skim(call, routes);
            if self.is_on_surface {
                return;
            }
        }
        self.is_on_surface = false;
        let outlook = self.outlook(call, params);
        if outlook.beyond
            && let Some(moves) = self.search.slide(&self.board, call.piece, outlook)
        {
            return routes.follow(moves);
        }
        let goal = self.choose(call, params).map_or_else(|| self.doomed(call), placement);
        if !routes.fly(&self.setup, call.piece, goal, self.board.max_height()) {
            routes.steer(&self.board, self.setup.piece(call.piece), goal);
        }
    }

    fn is_in_danger(&self) -> bool {
        self.board.max_height() as isize >= self.danger_height
    }

    fn outlook<'a>(&self, call: &Call, params: &'a Params) -> Outlook<'a> {
        // About a hundred of the deepest searches: with less left, playing on earns more.
        let reserve_ms = self.setup.pieces().len() * self.setup.width().pow(2) / 40;
        let beyond = self.board.max_height() as isize >= self.peril_height
            && call.time_to_go_ms >= reserve_ms as u64;
        let margin = if beyond { f32::INFINITY } else { params.danger_margin };
        Outlook { next: call.next_piece, beyond, margin, weights: &params.danger }
    }

    /// Where the piece should lock; `None` if it tops out anywhere.
    #[inline]
    fn choose(&mut self, call: &Call, params: &Params) -> Option<Falling> {
        if self.is_in_danger() {
            return self.search.place(&self.board, call.piece, self.outlook(call, params));
        }
        self.search.glance(&self.board, call.piece, &params.dig)
    }

    /// A legal way to end the game.
    #[cold]
    fn doomed(&self, call: &Call) -> Placement {
        let first = self.board.candidates(self.setup.rules(), self.setup.piece(call.piece)).next();
        first.map(|candidate| candidate.placement).unwrap_or_default()
    }
}

fn placement(landing: Falling) -> Placement {
    Placement::new(landing.turns, landing.position.column as usize)
}

/// About how high the stack can be before pieces no longer get to the walls.
fn headroom(setup: &Setup) -> isize {
    let lost = match setup.rules() {
        Rules::Challenge => setup.width() / 2,
        _ => 3,
    };
    setup.height() as isize - lost as isize
}
