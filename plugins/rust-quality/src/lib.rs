//! A quality-level contestant: it rates one candidate, and the SDK's chooser plays the best.

use tetris_sdk::{Board, Features, Piece, Position, QualityPlayer, Shape};

#[derive(Default)]
struct Tidy;

impl QualityPlayer for Tidy {
    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        _next_piece: Option<&Piece>,
    ) -> f64 {
        let after = Features::after(board, piece, position);
        let mess = after.row_transitions + 8 * after.holes + after.wells;
        f64::from(after.eroded_cells) - after.landing_height - f64::from(mess)
    }
}

tetris_sdk::export!(quality: Tidy);

#[cfg(test)]
mod tests;
