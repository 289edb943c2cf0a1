//! Automatic play, driven by a student's own three functions.

use tetris_sdk::{Board, Game, Move, Piece, Placement, Position, Shape, Turn, View};

use crate::{Abilities, Answer, Clock, Fault, Player};

/// The homework's three functions, as a student wrote them.
pub trait Logic {
    fn is_legal_position(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
    ) -> Result<bool, Fault>;

    fn collapse_rows(&mut self, board: &Board) -> Result<Board, Fault>;

    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        next_piece: Option<&Piece>,
    ) -> Result<f64, Fault>;
}

/// Chooses a move with the student's functions, and makes it on their board.
pub fn play_piece(
    logic: &mut dyn Logic,
    board: &mut Board,
    piece: &Piece,
    next_piece: Option<&Piece>,
) -> Result<Placement, Fault> {
    let mut best: Option<(Placement, f64)> = None;
    for turns in Turn::ALL {
        let shape = piece.shape(turns);
        for column in 0..board.width() {
            let position = Position::new(0, column as i32);
            if !logic.is_legal_position(board, shape, position)? {
                continue;
            }
            let rating = logic.compute_move_quality(board, shape, position, next_piece)?;
            if best.is_none_or(|(_, most)| rating > most || most.is_nan() && !rating.is_nan()) {
                best = Some((Placement::new(turns, column), rating));
            }
        }
    }
    let (placement, _) = best.ok_or_else(|| {
        Fault("is_legal_position allows no move, although the new piece fits".into())
    })?;

    let (shape, column) = (piece.shape(placement.turns), placement.column as i32);
    let mut row = 0;
    while logic.is_legal_position(board, shape, Position::new(row + 1, column))?
        && row as usize + shape.height() < board.height()
    {
        row += 1;
    }
    board.add_piece(shape, Position::new(row, column));
    let collapsed = logic.collapse_rows(board)?;
    if (collapsed.width(), collapsed.height()) != (board.width(), board.height()) {
        return Err(Fault("collapse_rows returned a board of another size".into()));
    }
    *board = collapsed;
    Ok(placement)
}

/// Under `homework` the student's functions find the legal moves, rate them, and keep the board
/// that the next move is chosen on; the referee keeps the true one, and the score. The other rule
/// sets move pieces in ways that those functions do not describe, and so use only the rating.
pub struct Automatic {
    logic: Box<dyn Logic>,
    /// The board as the student's functions have left it.
    board: Option<Board>,
}

impl Automatic {
    pub fn new(logic: Box<dyn Logic>) -> Self {
        Self { logic, board: None }
    }

    fn play_homework(&mut self, view: &View) -> Result<Placement, Fault> {
        let board = self.board.get_or_insert_with(|| view.board().clone());
        play_piece(&mut *self.logic, board, view.piece(), view.next_piece())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, Fault> {
        let mut fault = None;
        let placement = view.choose(|candidate| {
            if fault.is_some() {
                return f64::NAN;
            }
            let (shape, position) = (&candidate.shape, candidate.position);
            let rating =
                self.logic.compute_move_quality(view.board(), shape, position, view.next_piece());
            rating.map_err(|found| fault = Some(found)).unwrap_or(f64::NAN)
        });
        fault.map_or(Ok(placement), Err)
    }
}

impl Player for Automatic {
    fn abilities(&self) -> Abilities {
        Abilities { place: true, ..Abilities::default() }
    }

    fn init(&mut self, _: &Game, clock: &mut Clock) -> Result<(), Fault> {
        clock.charge(|| self.board = None);
        Ok(())
    }

    fn tick(&mut self, _: &Game, _: &mut Clock) -> Result<Move, Fault> {
        unreachable!("the homework has no tick level")
    }

    fn place(&mut self, game: &Game, clock: &mut Clock) -> Result<Answer, Fault> {
        let view = game.view();
        let placement = clock.charge(|| {
            if view.setup().rules().starts_on_board() {
                self.play_homework(&view)
            } else {
                self.choose(&view)
            }
        })?;
        Ok(placement.into())
    }

    fn rate(&mut self, game: &Game, placement: Placement) -> Option<f64> {
        let view = game.view();
        let found = view.board().candidate(view.setup().rules(), view.piece(), placement);
        let candidate = found.filter(|candidate| !candidate.tops_out())?;
        let (board, next) = (self.board.as_ref().unwrap_or(view.board()), view.next_piece());
        self.logic.compute_move_quality(board, &candidate.shape, candidate.position, next).ok()
    }

    fn term(&mut self, _: &Game) -> Result<(), Fault> {
        Ok(())
    }
}
