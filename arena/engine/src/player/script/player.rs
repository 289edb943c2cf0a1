//! Plays a script's `tetris`, `place` or `compute_move_quality`.

use rhai::Dynamic;
use tetris_sdk::{Game, Lock, Move, Piece, Placement, Position, Shape};

use super::board::ScriptBoard;
use super::game::{self, ScriptGame};
use super::instance::{self, Instance};
use super::{INIT, PLACE, QUALITY, TETRIS};
use crate::player::{Abilities, Clock, Fault, Player};

pub struct ScriptPlayer {
    script: Instance,
    has_place: bool,
    /// The game's board, until the next piece locks.
    board: Option<ScriptBoard>,
}

impl ScriptPlayer {
    pub fn new(script: Instance) -> Self {
        Self { has_place: script.source().defines(PLACE), script, board: None }
    }

    fn board(&mut self, game: &Game) -> ScriptBoard {
        self.board.get_or_insert_with(|| ScriptBoard::new(game.board().clone())).clone()
    }

    fn choose(&mut self, game: &Game, clock: &mut Clock) -> Result<Placement, Fault> {
        let (view, board, mut fault) = (game.view(), self.board(game), None);
        let placement = clock.charge(|| {
            view.choose(|candidate| {
                if fault.is_some() {
                    return f64::NAN;
                }
                let (shape, position) = (candidate.shape, candidate.position);
                let rating = quality(&mut self.script, &board, shape, position, view.next_piece());
                rating.map_err(|found| fault = Some(found)).unwrap_or(f64::NAN)
            })
        });
        fault.map_or(Ok(placement), Err)
    }
}

/// Calls the script's `compute_move_quality`.
pub fn quality(
    script: &mut Instance,
    board: &ScriptBoard,
    shape: Shape,
    position: Position,
    next_piece: Option<&Piece>,
) -> Result<f64, Fault> {
    let arguments = [
        Dynamic::from(board.clone()),
        Dynamic::from(shape),
        Dynamic::from(position),
        game::optional(next_piece.copied()),
    ];
    script.call(QUALITY, arguments, "a number", instance::number)
}

impl Player for ScriptPlayer {
    fn abilities(&self) -> Abilities {
        let source = self.script.source();
        let place = self.has_place || source.defines(QUALITY);
        Abilities { tick: source.defines(TETRIS), place, ..Abilities::default() }
    }

    fn init(&mut self, game: &Game, clock: &mut Clock) -> Result<(), Fault> {
        self.board = None;
        if !self.script.source().defines(INIT) {
            return Ok(());
        }
        let setup = Dynamic::from(game.view().setup().clone());
        clock.charge(|| self.script.call(INIT, [setup], "anything", |_| Ok(())))
    }

    fn tick(&mut self, game: &Game, clock: &mut Clock) -> Result<Move, Fault> {
        let view = ScriptGame::value(&game.view(), self.board(game), clock.to_go_ms());
        clock.charge(|| self.script.call(TETRIS, [view], game::A_MOVE, game::read_move))
    }

    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<[i64; 2], Fault> {
        if !self.has_place {
            let Placement { turns, column } = self.choose(game, clock)?;
            return Ok([turns.get() as i64, column as i64]);
        }
        let view = ScriptGame::value(&game.view(), self.board(game), clock.to_go_ms());
        clock.charge(|| self.script.call(PLACE, [view], game::A_PLACEMENT, game::read_placement))
    }

    fn locked(&mut self, _: &Lock, _: &Game) {
        self.board = None;
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        let view = game.view();
        let candidate = view.board().candidate(view.setup().rules(), view.piece(), placement)?;
        if self.has_place || !self.script.source().defines(QUALITY) || candidate.tops_out() {
            return None;
        }
        // Being watched must not change how a script with state plays.
        let (board, state) = (self.board(game), self.script.state.clone());
        let (shape, position) = (candidate.shape, candidate.position);
        let rating = quality(&mut self.script, &board, shape, position, view.next_piece());
        self.script.state = state;
        rating.ok()
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        Ok(())
    }
}
