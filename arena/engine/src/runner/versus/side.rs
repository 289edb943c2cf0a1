//! One side of a versus game, where its contestant is loaded.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tetris_player::{Clock, Forfeit, Player, RuleSet};
use tetris_sdk::versus::{Board, Field, Move, Piece, View, WIDTH};
use tetris_sdk::{End, Game, Score};

use crate::model::spec::Scenario;
use crate::runner::play::{GameEnd, finish, placement, why_illegal};

/// The worker, as a side sees it.
pub trait Referee {
    /// Gives the last turn's move, if there was a turn, and waits for the next. `None` ends the game.
    fn exchange(&mut self, answer: Option<Move>, clock: &Clock) -> Option<View>;

    /// The game is over. `TermTetris`, which may not return, is still to come.
    fn ended(&mut self, _game_end: &GameEnd, _clock: &Clock) {}
}

/// Plays from `InitTetris` to `TermTetris`. An end that is no forfeit is left for the worker to name.
pub fn play_side(
    player: &mut dyn Player,
    clock: &mut Clock,
    referee: &mut impl Referee,
) -> GameEnd {
    let mut adaptor = Adaptor::new(player);
    let mut turns = || {
        let mut answer = None;
        adaptor.init(clock)?;
        while let Some(view) = referee.exchange(answer, clock) {
            let before = clock.think();
            answer = Some(adaptor.answer(view, clock)?);
            if let Some(budget) = clock.piece_budget().filter(|_| clock.is_spent()) {
                let [took, had] = [clock.think() - before, budget].map(|it| it.as_secs_f64() * 1e3);
                let reason = format!("a move took {took:.1} ms, and time_per_piece is {had:.1} ms");
                return Err(Forfeit(End::OutOfTime, reason));
            }
        }
        Ok(())
    };
    let game_end = match turns() {
        Ok(()) => GameEnd::plain(End::PieceLimit),
        Err(Forfeit(end, reason)) => GameEnd::new(end, reason),
    };
    adaptor.player.set_paused(false);
    finish(adaptor.player, &adaptor.solo, game_end, |it| referee.ended(it, clock))
}

/// Gets a legal move from a contestant of any level. It runs only while it is asked.
pub struct Adaptor<'a> {
    player: &'a mut dyn Player,
    /// What a contestant that only names placements is shown.
    solo: Game,
}

impl<'a> Adaptor<'a> {
    pub fn new(player: &'a mut dyn Player) -> Self {
        Self { player, solo: Scenario::standard(RuleSet::Versus).game(0) }
    }

    pub fn init(&mut self, clock: &mut Clock) -> Result<(), Forfeit> {
        self.player.init(&self.solo, clock)?;
        self.player.set_paused(true);
        Ok(())
    }

    /// The caller sees to the budget.
    pub fn answer(&mut self, mut view: View, clock: &mut Clock) -> Result<Move, Forfeit> {
        clock.begin_piece();
        view.time_to_go = Duration::from_millis(clock.to_go_ms());
        self.player.set_paused(false);
        clock.forget_waits();
        let answer = match self.player.abilities().versus {
            true => self.player.versus(&view, clock),
            false => self.place(&view, clock),
        };
        self.player.set_paused(true);
        answer
    }

    /// A piece that cannot get to its placement locks as near to it as it can.
    fn place(&mut self, view: &View, clock: &mut Clock) -> Result<Move, Forfeit> {
        let game = &mut self.solo;
        *game = game.clone().resumed(view.field.board.to_solo(), Score::default());
        game.deal(view.piece.index(), view.queue.first().map(|next| next.index()));
        self.player.replaced(game);
        let answer = self.player.place(game, clock)?;
        let (rules, piece) = (game.view().setup().rules(), view.piece.to_solo());
        let goal = placement(answer).and_then(|it| game.board().candidate(rules, piece, it));
        let goal = goal.ok_or_else(|| Forfeit(End::IllegalPlacement, why_illegal(game, answer)))?;
        let distance = |one: &Move| {
            let (shape, at) = one.location.to_solo();
            let rows = at.row.abs_diff(goal.landing.row);
            (shape != goal.shape, at.column.abs_diff(goal.landing.column), rows, one.spin)
        };
        let nearest = view.field.board.moves(view.piece).into_iter().min_by_key(distance);
        nearest.ok_or_else(|| Forfeit(End::IllegalPlacement, "the piece cannot appear".into()))
    }
}

/// A [`View`] on its way to a runner.
#[derive(Debug, Serialize, Deserialize)]
pub struct Question {
    /// Each with its combo, back-to-back state and pending garbage.
    sides: [([u64; WIDTH], u32, bool, u32); 2],
    /// The current piece, the held one, the queue and the bag.
    pieces: [Vec<usize>; 4],
}

impl Question {
    pub fn new(view: &View) -> Self {
        let sides = [(view.field, view.pending), (view.opponent, view.opponent_pending)];
        let pieces = [&[view.piece], view.hold.as_slice(), &view.queue, &view.bag];
        Self {
            sides: sides
                .map(|(it, pending)| (it.board.columns, it.combo, it.back_to_back, pending)),
            pieces: pieces.map(|list| list.iter().map(|&piece| piece as usize).collect()),
        }
    }

    pub fn into_view(self) -> View {
        let mut view = View::default();
        [(view.field, view.pending), (view.opponent, view.opponent_pending)] =
            self.sides.map(|(columns, combo, back_to_back, pending)| {
                (Field { board: Board { columns }, combo, back_to_back }, pending)
            });
        let [piece, hold, queue, bag] =
            self.pieces.map(|list| Vec::from_iter(list.into_iter().map(|at| Piece::ALL[at])));
        (view.piece, view.hold, view.queue, view.bag) =
            (piece[0], hold.first().copied(), queue, bag);
        view
    }
}
