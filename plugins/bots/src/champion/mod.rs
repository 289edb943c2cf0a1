//! The contestant to beat, on any board and with any pieces. `docs/champion.md` explains its design.

mod bytes;
mod effort;
mod params;
mod ranking;
mod recovery;
mod routes;
mod search;
mod shapes;
mod stack;
mod table_play;
mod tables;
#[cfg(test)]
mod tests;
mod value;
mod well;

use tetris_sdk::abi::{Call, RawPlayer};
use tetris_sdk::reach::Reach;
use tetris_sdk::{Board, Falling, Move, Placement, Position, Setup, Shape, Simd};

use bytes::Cpu;
use effort::Effort;
use params::Params;
pub(crate) use params::default_params;
use recovery::Recovery;
use routes::Routes;
use search::Search;
use shapes::Spot;
use stack::Stack;
use table_play::TablePlay;
use well::Well;

/// Finding every place where a piece can lock, and judging each, takes about this many nanoseconds
/// for each column, and this many more for each pair of columns.
const SLIDE_WORK: (f32, f32) = (400.0, 16.0);

/// Plays quickly while the stack is safe, and thinks longer as the risk grows.
#[derive(Clone, Debug, Default)]
pub struct Champion {
    routes: Routes,
    params: Params,
    game: Option<State>,
}

#[derive(Clone, Debug)]
struct State {
    setup: Setup,
    /// The standard game's shortcut, and the way back to it.
    standard: Option<(TablePlay, Recovery)>,
    search: Search,
    effort: Effort,
    well: Option<Well>,
    calm_cost: u16,
    /// The champion follows the game on `stack`, and reads the host's cells only when it must.
    stack: Stack,
    is_current: bool,
    board: Board,
    scratch: [Stack; 2],
    pieces: u64,
}

impl RawPlayer for Champion {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        self.params.configure(key, value)
    }

    fn init(&mut self, setup: &Setup) {
        let (params, room, stack) = (&self.params, effort::room(setup), Stack::new(setup.width()));
        let search = Search::new(setup, params, room, Cpu::new(Simd::current()));
        let table_play = TablePlay::new(setup, params.table_height);
        self.routes = Routes::new(setup);
        self.game = Some(State {
            setup: setup.clone(),
            standard: table_play.map(|play| (play, Recovery::new(setup))),
            effort: Effort::new(setup, params, &search),
            well: Well::new(setup, &search.forms, params.well_height * room.min(36) as f32),
            calm_cost: params.calm_cost as u16,
            search,
            scratch: [stack.clone(), stack.clone()],
            stack,
            is_current: false,
            board: setup.empty_board(),
            pieces: 0,
        });
    }

    #[inline]
    fn tetris(&mut self, call: &Call) -> Move {
        self.routes.next_move().unwrap_or_else(|| self.plan_piece(call))
    }

    fn place(&mut self, call: &Call) -> Placement {
        let game = self.game.as_mut().expect("init comes first");
        game.read(call);
        game.pieces += 1;
        let work = game.work(call);
        game.choose_on_board(call, work, false).map_or_else(|| game.any_placement(call), placement)
    }

    /// Rates this one move, even where the choice is made by tables or by search.
    fn rate(&mut self, call: &Call, placement: Placement) -> Option<f64> {
        let game = self.game.as_mut()?;
        game.read(call);
        let candidate =
            game.board.candidate(game.setup.rules(), game.setup.piece(call.piece), placement)?;
        let spot = game.spot(call, &candidate.shape, candidate.landing)?;
        Some(game.search.rate(&game.stack, call.piece.get(), spot).into())
    }
}

impl Champion {
    /// Chooses the new piece's placement and route, and returns the route's first move.
    #[inline(never)]
    fn plan_piece(&mut self, call: &Call) -> Move {
        let first = self.game.as_mut().and_then(|game| {
            game.pieces += 1;
            game.standard.as_mut()?.0.plan(call, &game.setup, &mut self.routes)
        });
        first.unwrap_or_else(|| self.plan_without_tables(call))
    }

    /// This is a function of its own so that the tables do not pay for its large frame.
    #[inline(never)]
    fn plan_without_tables(&mut self, call: &Call) -> Move {
        let game = self.game.as_mut().expect("init comes first");
        if let Some((play, recovery)) = &mut game.standard {
            call.cells.read_into(&mut game.board);
            game.is_current = false;
            if play.resume(&game.board) {
                let first = play.plan(call, &game.setup, &mut self.routes);
                return first.expect("the tables have just resumed");
            }
            let (height, next) = (game.board.max_height(), call.next_piece.unwrap_or(call.piece));
            if height as f32 <= self.params.recovery_height
                && let Some(goal) = recovery.choose(&game.setup, &game.board, [call.piece, next])
            {
                if !self.routes.start_direct(&game.setup, call.piece, goal, height) {
                    self.routes.steer(&game.board, game.setup.piece(call.piece), goal);
                }
                return self.routes.next_move().unwrap_or_default();
            }
            game.stack.read(&game.board);
            game.is_current = true;
        } else if !game.is_current {
            game.read(call);
        }
        game.plan(call, &mut self.routes);
        self.routes.next_move().unwrap_or_default()
    }
}

impl State {
    fn read(&mut self, call: &Call) {
        call.cells.read_into(&mut self.board);
        self.stack.read(&self.board);
        self.is_current = true;
    }

    fn work(&mut self, call: &Call) -> f32 {
        self.effort.work(&self.stack, &mut self.search, call.time_to_go_ms, self.pieces)
    }

    /// Starts the piece on a route.
    #[inline(always)]
    fn plan(&mut self, call: &Call, routes: &mut Routes) {
        let (piece, height) = (call.piece.get(), self.stack.base + self.stack.max_height);
        let (mut played, mut work) = (None, 0.0);
        if let Some(well) = self.well.as_ref().filter(|well| well.is_safe(&self.stack)) {
            played = match well.spot(&self.stack, piece) {
                Some(spot) => {
                    Some(spot).inspect(|&spot| self.search.play(&mut self.stack, piece, spot))
                }
                None => self.search.play_greedily(&mut self.stack, piece, 1, self.calm_cost),
            };
        } else if self.effort.is_calm(&self.stack) {
            played = self.search.play_greedily(&mut self.stack, piece, 0, self.calm_cost);
        }
        if played.is_none() {
            work = self.work(call);
            if work < 2.0 * self.search.least_work() {
                played = self.search.play_greedily(&mut self.stack, piece, 0, u16::MAX);
            } else if !self.affords_slides(work) || !self.may_gain_by_slides(piece) {
                played = self.search.choose(
                    &self.stack,
                    self.pieces(call),
                    None,
                    work,
                    &mut self.scratch,
                );
                played.inspect(|&spot| self.search.play(&mut self.stack, piece, spot));
            }
        }
        if let Some(spot) = played {
            let goal = Placement::new(
                self.search.forms[piece][usize::from(spot.form)].turns,
                spot.column.into(),
            );
            // Below its base the stack is not known, so it cannot be followed.
            self.is_current =
                self.stack.base == 0 && self.stack.max_height <= stack::MAX_HEIGHT - 8;
            if routes.start_direct(&self.setup, call.piece, goal, height) {
                return;
            }
            if self.steer(call, routes, spot) {
                return;
            }
        }
        self.plan_on_board(call, routes, work);
    }

    fn pieces(&self, call: &Call) -> [Option<usize>; 2] {
        [Some(call.piece.get()), call.next_piece.map(|next| next.get())]
    }

    fn affords_slides(&self, work: f32) -> bool {
        let width = self.setup.width() as f32;
        work > width * (SLIDE_WORK.0 + SLIDE_WORK.1 * width)
    }

    /// Whether there is an overhang that is open at the side, or the pilot's way may be blocked.
    fn may_gain_by_slides(&self, piece: usize) -> bool {
        let (stack, width) = (&self.stack, self.setup.width());
        let (heights, holes) =
            (&stack.heights()[stack::LEFT - 1..][..width + 2], &stack.hole_tops()[stack::LEFT..]);
        heights.windows(3).zip(holes).any(|(heights, &hole)| hole > heights[0].min(heights[2]))
            || self.search.forms[piece]
                .iter()
                .any(|form| stack.base + stack.max_height > form.lowest_ceiling)
    }

    /// Starts on the pilot's route to a spot that has been played on the stack, if that gets there.
    #[inline(never)]
    fn steer(&mut self, call: &Call, routes: &mut Routes, spot: Spot) -> bool {
        call.cells.read_into(&mut self.board);
        let (piece, form) = (
            self.setup.piece(call.piece),
            &self.search.forms[call.piece.get()][usize::from(spot.form)],
        );
        let (goal, row) =
            (Placement::new(form.turns, spot.column.into()), self.row(&form.shape, spot));
        let arrives = self
            .board
            .candidate(self.setup.rules(), piece, goal)
            .is_some_and(|it| it.landing.row == row);
        if arrives {
            routes.steer(&self.board, piece, goal);
        }
        arrives
    }

    /// Plans among the places that the piece can really reach.
    #[inline(never)]
    fn plan_on_board(&mut self, call: &Call, routes: &mut Routes, work: f32) {
        self.read(call);
        let (piece, chosen) =
            (*self.setup.piece(call.piece), self.choose_on_board(call, work, true));
        let goal = chosen.map_or_else(|| self.any_placement(call), placement);
        let dropped = self.board.candidate(self.setup.rules(), &piece, goal);
        let slide = chosen.filter(|at| dropped.is_none_or(|it| it.landing != at.position));
        match slide.and_then(|at| {
            Reach::new(&self.board, &piece, Falling::spawn(&self.board, &piece)).moves(at)
        }) {
            Some(moves) => routes.follow(moves),
            None => routes.steer(&self.board, &piece, goal),
        }
        self.is_current = false;
    }

    /// Where the piece should lock on the board, which has just been read; `None` if it tops out anywhere.
    fn choose_on_board(&mut self, call: &Call, work: f32, may_slide: bool) -> Option<Falling> {
        let (piece, rules, pieces) =
            (self.setup.piece(call.piece), self.setup.rules(), self.pieces(call));
        let spot = |at: &Falling| self.spot(call, piece.shape(at.turns), at.position);
        let spots: Option<Vec<_>> = if may_slide {
            let reach = Reach::new(&self.board, piece, Falling::spawn(&self.board, piece));
            Some(reach.landings().iter().filter_map(spot).collect())
        } else if self.stack.base > 0 || self.stack.max_height + 7 > self.setup.height() {
            let landings = self
                .board
                .candidates(rules, piece)
                .map(|it| Falling { turns: it.placement.turns, position: it.landing });
            Some(landings.filter_map(|at| spot(&at)).collect())
        } else {
            None
        };
        let spot =
            self.search.choose(&self.stack, pieces, spots.as_deref(), work, &mut self.scratch)?;
        let form = &self.search.forms[call.piece.get()][usize::from(spot.form)];
        Some(Falling {
            turns: form.turns,
            position: Position::new(self.row(&form.shape, spot), spot.column.into()),
        })
    }

    /// `None` if the piece tops out. One that locks below the stack's base counts as lying on it.
    fn spot(&self, call: &Call, shape: &Shape, landing: Position) -> Option<Spot> {
        let form =
            self.search.forms[call.piece.get()].iter().position(|form| form.shape == *shape)?;
        let level = self.setup.height() - usize::try_from(landing.row).ok()? - shape.height();
        Some(Spot {
            form: form as u8,
            column: landing.column as u8,
            level: level.saturating_sub(self.stack.base) as u8,
        })
    }

    fn row(&self, shape: &Shape, spot: Spot) -> i32 {
        self.setup.height() as i32
            - (self.stack.base + usize::from(spot.level) + shape.height()) as i32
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
