//! A student's three functions, for automatic play and for the grader.

use rhai::Dynamic;
use tetris_player::Fault;
use tetris_player::homework::Logic;
use tetris_sdk::{Board, Piece, Position, Shape};

use super::board::ScriptBoard;
use super::instance::Instance;
use super::player;
use crate::forms::{COLLAPSE_ROWS, Function, IS_LEGAL_POSITION, QUALITY};

/// Rhai passes arguments by value, so no function can change its caller's.
pub struct Homework(pub Instance);

impl Homework {
    fn with(&mut self, function: Function) -> Result<&mut Instance, Fault> {
        let source = self.0.source();
        if source.defines(function) {
            return Ok(&mut self.0);
        }
        let missing = || format!("{} does not define `{function}`", source.name());
        let misdeclared = source.misdeclared(function);
        Err(Fault(misdeclared.map_or_else(missing, |(position, fix)| source.at(position, &fix))))
    }
}

impl Logic for Homework {
    fn is_legal_position(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
    ) -> Result<bool, Fault> {
        let board = Dynamic::from(ScriptBoard::new(board.clone()));
        let arguments = [board, Dynamic::from(*piece), Dynamic::from(position)];
        let read = Dynamic::try_cast_result;
        self.with(IS_LEGAL_POSITION)?.call(IS_LEGAL_POSITION, arguments, "true or false", read)
    }

    fn collapse_rows(&mut self, board: &Board) -> Result<Board, Fault> {
        let arguments = [Dynamic::from(ScriptBoard::new(board.clone()))];
        let read = Dynamic::try_cast_result::<ScriptBoard>;
        let board = self.with(COLLAPSE_ROWS)?.call(COLLAPSE_ROWS, arguments, "a board", read)?;
        Ok(Board::clone(board.cells()))
    }

    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        next_piece: Option<&Piece>,
    ) -> Result<f64, Fault> {
        let board = ScriptBoard::new(board.clone());
        player::quality(self.with(QUALITY)?, &board, *piece, position, next_piece)
    }
}
