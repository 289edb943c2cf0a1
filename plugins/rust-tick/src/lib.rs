//! A tick-level contestant: it answers every tick, so it can slide a piece under an overhang.

use tetris_sdk::{Features, Move, TickPlayer, View, reach::Reach};

#[derive(Default)]
struct Slider {
    plan: std::vec::IntoIter<Move>,
}

impl TickPlayer for Slider {
    fn tetris(&mut self, view: &View) -> Move {
        if view.is_new_piece() {
            let (board, piece) = (view.board(), view.piece());
            let reach = Reach::new(board, piece, view.falling());
            let best = reach.landings().iter().min_by_key(|at| {
                let after = Features::after(board, piece.shape(at.turns), at.position);
                let rough = after.row_transitions + after.column_transitions + after.wells;
                (at.position.row < 0, after.landing_height as u32 + rough + 4 * after.holes)
            });
            self.plan = best.and_then(|&at| reach.moves(at)).unwrap_or_default().into_iter();
        }
        self.plan.next().unwrap_or(Move::Drop)
    }
}

tetris_sdk::export!(tick: Slider);

#[cfg(test)]
mod tests;
