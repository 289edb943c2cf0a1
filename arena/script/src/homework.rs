//! A student's three functions, for automatic play and for the grader.

use std::borrow::BorrowMut;

use rhai::Dynamic;
use tetris_player::Fault;
use tetris_player::homework::Logic;
use tetris_sdk::{Board, Piece, Position, Shape};

use super::board::ScriptBoard;
use super::game;
use super::instance::Instance;
use crate::forms::{COLLAPSE_ROWS, Function, IS_LEGAL_POSITION, QUALITY};

/// Rhai passes arguments by value, so no function can change its caller's.
pub struct Homework<I>(pub I);

impl<I: BorrowMut<Instance>> Homework<I> {
    fn with(&mut self, function: Function) -> Result<&mut Instance, Fault> {
        let script = self.0.borrow_mut();
        if script.source().defines(function) {
            return Ok(script);
        }
        let source = script.source();
        let missing = || format!("{} does not define `{function}`", source.name());
        let misdeclared = source.misdeclared(function);
        Err(Fault(misdeclared.map_or_else(missing, |(position, fix)| source.at(position, &fix))))
    }
}

impl<I: BorrowMut<Instance>> Logic for Homework<I> {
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
        quality(self.with(QUALITY)?, &board, *piece, position, next_piece)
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
    script.call(QUALITY, arguments, "a number", crate::values::number)
}
