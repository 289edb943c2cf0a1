//! Gives generated code its inputs, and runs it.

#![allow(unsafe_code)]

use tetris_sdk::View;

use super::frame::Frame;
use super::ir::Input;
use super::lower::Form;
use super::runtime::{GAME_BOARD, GAME_CANDIDATES};
use super::{Compiled, MAX_VECTOR_FAILURES, Programs};

impl Compiled {
    /// `[turns, column]`, or `None` if the code that has been made cannot answer.
    #[inline]
    pub fn place(&mut self, view: &View, time_to_go_ms: u64) -> Option<[i64; 2]> {
        let (runtime, piece) = (&mut self.runtime, view.piece_index());
        let (board, candidates) = (runtime.demand.game_board, runtime.demand.game_candidates);
        runtime.reset();
        if board.is_used {
            let list = &mut runtime.lists[GAME_BOARD];
            list.board.clone_from(view.board());
            list.fill_single(board, None);
        }
        let mut inputs = [0; Input::COUNT];
        inputs[Input::Board as usize] = runtime.lists[GAME_BOARD].address();
        inputs[Input::Piece as usize] = piece.get() as i64;
        inputs[Input::NextPiece as usize] =
            view.next_piece_index().unwrap_or_default().get() as i64;
        inputs[Input::Points as usize] = view.points() as i64;
        inputs[Input::TimeToGo as usize] = time_to_go_ms as i64;

        let is_place = self.form == Form::Place;
        let placement = if is_place
            || candidates.own_rows
            || runtime.lists[GAME_CANDIDATES].may_have_full_rows
        {
            if candidates.is_used {
                runtime.lists[GAME_CANDIDATES].board.clone_from(view.board());
                runtime.list_candidates(GAME_CANDIDATES, piece, candidates, is_place);
            }
            let list = &runtime.lists[GAME_CANDIDATES];
            inputs[Input::Candidates as usize] = list.address();
            inputs[Input::Count as usize] = list.len() as i64;
            // SAFETY: both lists are the runtime's own, and the count is that of the second.
            let frame = &mut unsafe { Frame::new(inputs, runtime) };
            if is_place {
                // SAFETY: this code was made for this runtime.
                return unsafe { self.programs.scalar.as_ref()?.run(frame) };
            }
            // SAFETY: these programs were made for this runtime.
            let index = unsafe { self.programs.choose(frame) }?;
            runtime.lists[GAME_CANDIDATES].placement(index)
        } else {
            // A formula over features reads the batch where it is.
            let batch = self.evaluator.batch(view.board(), piece, candidates.features);
            inputs[Input::Candidates as usize] = batch.raw().0.as_ptr().expose_provenance() as i64;
            inputs[Input::Count as usize] = batch.len() as i64;
            // SAFETY: the batch outlives the call, and the programs were made for this runtime.
            batch.placement(unsafe { self.programs.choose(&mut Frame::new(inputs, runtime)) }?)
        };
        Some([placement.turns.get() as i64, placement.column as i64])
    }
}

impl Programs {
    /// The index of the first best candidate, if there is a candidate.
    ///
    /// # Safety
    /// As for `Code::run`.
    #[inline]
    unsafe fn choose(&mut self, frame: &mut Frame) -> Option<usize> {
        if frame.count() == 0 {
            return None;
        }
        self.calls += 1;
        if let Some(vector) = &self.vector {
            // SAFETY: by this function's contract.
            if let Some([index, _]) = unsafe { vector.run(frame) } {
                return Some(index as usize);
            }
            self.vector_failures += 1;
            if self.vector_failures > MAX_VECTOR_FAILURES.max(self.calls / 8) {
                self.vector = None;
            }
        }
        // SAFETY: by this function's contract.
        unsafe { self.scalar.as_ref()?.run(frame) }.map(|[index, _]| index as usize)
    }
}
