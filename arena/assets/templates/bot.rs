//! Rates every way to place the piece by the board that it leaves, and plays the best.
//! The formula is Pierre Dellacherie's. `cargo doc -p tetris-sdk --open` shows what else there is,
//! such as `Linear`, which plays any weighted sum of features several times faster.

use tetris_sdk::{Board, Features, Piece, Position, QualityPlayer, Shape};

#[derive(Default)]
struct Bot;

impl QualityPlayer for Bot {
    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        _next_piece: Option<&Piece>,
    ) -> f64 {
        let after = Features::after(board, piece, position);
        let mess = after.row_transitions + after.column_transitions + 4 * after.holes + after.wells;
        f64::from(after.eroded_cells) - after.landing_height - f64::from(mess)
    }
}

tetris_sdk::export!(quality: Bot);

#[cfg(test)]
mod tests {
    use tetris_sdk::{Chooser, Game, Order, Rules, Setup};

    #[test]
    fn it_lasts_a_thousand_pieces() {
        let game = Game::new(&Setup::standard(Rules::Research), &Order::Uniform, 1);
        assert_eq!(game.with_max_pieces(1000).play(&mut Chooser(super::Bot)).pieces, 1000);
    }
}
