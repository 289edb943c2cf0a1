//! Gives generated code its inputs, and runs it.

#![allow(unsafe_code)]

use tetris_player::homework::{self, Logic};
use tetris_player::{Answer, Fault};
use tetris_sdk::{Board, Piece, Position, Shape};

use super::boxing::Converter;
use super::frame::{Context, Frame};
use super::ir::{Input, Register};
use super::jit::Code;
use super::lower::{Entry, NO_ROW};
use super::unit::Unit;
use crate::forms::Form;
use crate::game::{Moment, Reply};
use crate::instance::Instance;

/// Vector code that has bailed out this often, and in one call in eight, is no longer tried.
const MAX_VECTOR_FAILURES: u64 = 16;

fn inputs(moment: &Moment) -> [i64; Input::COUNT] {
    let mut inputs = [0; Input::COUNT];
    inputs[Input::Piece as usize] = moment.piece.get() as i64;
    inputs[Input::NextPiece as usize] = moment.next_piece.unwrap_or_default().get() as i64;
    inputs[Input::Points as usize] = moment.points as i64;
    inputs[Input::TimeToGo as usize] = moment.time_to_go_ms as i64;
    inputs[Input::IsNewPiece as usize] = moment.is_new_piece.into();
    inputs[Input::Shape as usize] = moment.falling.turns.get() as i64;
    inputs[Input::Row as usize] = moment.falling.position.row.into();
    inputs[Input::Column as usize] = moment.falling.position.column.into();
    inputs
}

impl Unit {
    /// `None` if the code that has been made cannot answer.
    #[inline]
    pub fn run(&mut self, script: &mut Instance, board: &Board, moment: &Moment) -> Option<Reply> {
        let runtime = &mut self.runtime;
        runtime.heap.registers[Register::REASON] = 0;
        self.state.tidy(&mut runtime.heap, [runtime.game_board, runtime.game_candidates]);
        match self.form {
            Form::Homework => return self.play_homework(script, board, moment),
            Form::Quality => return self.choose(script, board, moment),
            Form::Versus => return self.play_versus(script, moment),
            Form::Tick | Form::Place => {}
        }
        // The board stays as it is until the piece locks.
        if moment.is_new_piece || !self.has_lists {
            self.list_board(board)?;
            if self.runtime.demand.game_candidates.is_used {
                self.list_candidates(board, moment, true)?;
            }
            self.has_lists = true;
        }
        let [turns, column, row] = self.run_on_lists(0, script, moment, inputs(moment))?;
        Some(match self.form {
            Form::Tick => Reply::Move(crate::game::move_numbered(turns)),
            _ => Reply::Placement(Answer {
                turns,
                column,
                landing_row: (row != NO_ROW).then_some(row),
            }),
        })
    }

    #[inline]
    fn list_board(&mut self, board: &Board) -> Option<()> {
        let (runtime, needs) = (&mut self.runtime, self.demand.game_board);
        if needs.is_used {
            if self.state.holds_lists {
                runtime.game_board = runtime.new_list()?;
            }
            let list = &mut runtime.heap.lists()[runtime.game_board];
            list.board.clone_from(board);
            list.may_have_full_rows = self.may_have_full_rows;
            list.fill_single(needs, None);
        }
        Some(())
    }

    #[inline]
    fn list_candidates(&mut self, board: &Board, moment: &Moment, is_whole: bool) -> Option<()> {
        let runtime = &mut self.runtime;
        if self.state.holds_lists {
            runtime.game_candidates = runtime.new_list()?;
        }
        let list = &mut runtime.heap.lists()[runtime.game_candidates];
        list.board.clone_from(board);
        list.may_have_full_rows = self.may_have_full_rows;
        runtime.list_candidates(
            runtime.game_candidates,
            moment.piece,
            self.demand.game_candidates,
            is_whole,
        );
        Some(())
    }

    /// Runs the scalar code of an entry, with the game's two lists.
    #[inline]
    fn run_on_lists(
        &mut self,
        entry: usize,
        script: &mut Instance,
        moment: &Moment,
        mut inputs: [i64; Input::COUNT],
    ) -> Option<[i64; 3]> {
        let Self { runtime, entries, functions, fallbacks, .. } = self;
        let candidates = runtime.heap.list(runtime.game_candidates);
        inputs[Input::Board as usize] = runtime.heap.list(runtime.game_board).address();
        inputs[Input::Candidates as usize] = candidates.address();
        inputs[Input::Count as usize] = candidates.len() as i64;
        let context = Context { runtime, functions, fallbacks, script, moment };
        // SAFETY: the code was made for this runtime, both lists are the runtime's own, and the
        // count is that of the second.
        unsafe { entries.get(entry)?.run(&mut Frame::new(inputs, context)) }
    }

    /// The first best candidate by `compute_move_quality`.
    #[inline]
    fn choose(&mut self, script: &mut Instance, board: &Board, moment: &Moment) -> Option<Reply> {
        self.list_board(board)?;
        let needs = self.demand.game_candidates;
        // A formula over features reads the batch where it is.
        let batch = match needs.own_rows || self.may_have_full_rows {
            true => self.list_candidates(board, moment, false).map(|()| None)?,
            false => Some(self.evaluator.batch(board, moment.piece, needs.features)),
        };
        let Self { runtime, entries, functions, fallbacks, vector, calls, vector_failures, .. } =
            self;
        let (list, mut inputs) = (runtime.heap.list(runtime.game_candidates), inputs(moment));
        let (address, count) = match &batch {
            Some(batch) => (batch.raw().0.as_ptr().expose_provenance() as i64, batch.len()),
            None => (list.address(), list.len()),
        };
        if count == 0 {
            let doomed =
                board.candidates(runtime.setup.rules(), runtime.setup.piece(moment.piece)).next();
            return Some(Reply::Placement(
                doomed.map(|it| it.placement).unwrap_or_default().into(),
            ));
        }
        inputs[Input::Board as usize] = runtime.heap.list(runtime.game_board).address();
        (inputs[Input::Candidates as usize], inputs[Input::Count as usize]) =
            (address, count as i64);
        let context = Context { runtime, functions, fallbacks, script, moment };
        // SAFETY: the code was made for this runtime. The list is the runtime's own, or a batch that
        // outlives the frame, and the count is its length.
        let mut frame = unsafe { Frame::new(inputs, context) };
        // SAFETY: as above.
        let mut run = |code: &Code| unsafe { code.run(&mut frame) };
        *calls += 1;
        let chosen = vector.as_ref().and_then(&mut run).or_else(|| {
            *vector_failures += 1;
            vector.take_if(|_| *vector_failures > MAX_VECTOR_FAILURES.max(*calls / 8));
            run(entries.first()?)
        })?[0] as usize;
        let placement = match batch {
            Some(batch) => batch.placement(chosen),
            None => runtime.heap.list(runtime.game_candidates).placement(chosen),
        };
        Some(Reply::Placement(placement.into()))
    }

    /// The argument is passed in the registers, as that of any other function.
    fn play_versus(&mut self, script: &mut Instance, moment: &Moment) -> Option<Reply> {
        let (runtime, mut words) = (&mut self.runtime, Vec::new());
        let mut converter = Converter { runtime, inference: &mut self.fallbacks.inference };
        converter.write(self.game.as_ref()?, moment.versus.as_deref(), &mut words)?;
        self.runtime.heap.registers[Register::TRANSFER..][..words.len()].copy_from_slice(&words);
        Some(Reply::Candidate(self.run_on_lists(0, script, moment, inputs(moment))?[0]))
    }

    fn play_homework(
        &mut self,
        script: &mut Instance,
        board: &Board,
        moment: &Moment,
    ) -> Option<Reply> {
        self.list_board(board)?;
        let (setup, mut board) = (self.runtime.setup.clone(), board.clone());
        let (piece, next) =
            (setup.piece(moment.piece), moment.next_piece.map(|it| setup.piece(it)));
        let placement = homework::play_piece(
            &mut Steps { unit: self, script, moment },
            &mut board,
            piece,
            next,
        );
        Some(Reply::Homework(placement.ok()?, Box::new(board)))
    }
}

/// The homework's functions during one piece. A fault says nothing, as the interpreter repeats the piece.
struct Steps<'a> {
    unit: &'a mut Unit,
    script: &'a mut Instance,
    moment: &'a Moment,
}

impl Steps<'_> {
    fn run(&mut self, entry: Entry, placed: Option<(&Shape, Position)>) -> Result<[i64; 3], Fault> {
        let (runtime, mut inputs) = (&mut self.unit.runtime, inputs(self.moment));
        self.unit.state.tidy(&mut runtime.heap, [runtime.game_board, runtime.game_candidates]);
        if let Some((shape, position)) = placed {
            let first = 4 * self.moment.piece.get() as i64;
            let number = (first..first + 4).find(|&number| runtime.shape(number) == *shape);
            inputs[Input::Shape as usize] = number.expect("it is a shape of the piece");
            (inputs[Input::Row as usize], inputs[Input::Column as usize]) =
                (position.row.into(), position.column.into());
        }
        let index = Entry::HOMEWORK.iter().take_while(|it| **it != entry).count();
        self.unit.run_on_lists(index, self.script, self.moment, inputs).ok_or(Fault(String::new()))
    }
}

/// The board is the one that was listed for the piece, until `collapse_rows` is given the next.
impl Logic for Steps<'_> {
    fn is_legal_position(
        &mut self,
        _: &Board,
        piece: &Shape,
        position: Position,
    ) -> Result<bool, Fault> {
        Ok(self.run(Entry::IsLegalPosition, Some((piece, position)))?[0] != 0)
    }

    fn collapse_rows(&mut self, board: &Board) -> Result<Board, Fault> {
        self.unit.list_board(board).ok_or(Fault(String::new()))?;
        let [list, index, _] = self.run(Entry::CollapseRows, None)?;
        Ok(self.unit.runtime.board(list, index).clone())
    }

    fn compute_move_quality(
        &mut self,
        _: &Board,
        piece: &Shape,
        position: Position,
        _: Option<&Piece>,
    ) -> Result<f64, Fault> {
        Ok(f64::from_bits(self.run(Entry::Quality, Some((piece, position)))?[0] as u64))
    }
}
