//! The homework's challenge problem: a quality function that uses the next piece.

use tetris_sdk::{Board, Features, Piece, Position, QualityPlayer, Rules, Setup, Shape};

/// Far below any rating of a board that can be played on.
const LOST: f64 = -1e9;

/// Rates a move by Dellacherie's features. Once the stack is half as high as the board, it rates
/// the board that the best reply with the next piece would leave.
#[derive(Clone, Debug, Default)]
pub struct Lookahead {
    rules: Rules,
}

impl QualityPlayer for Lookahead {
    fn init(&mut self, setup: &Setup) {
        self.rules = setup.rules();
    }

    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        position: Position,
        next_piece: Option<&Piece>,
    ) -> f64 {
        let first = Features::after(board, piece, position);
        // A lower stack is in no danger, and looking ahead costs thirty times as much.
        let Some(next_piece) = next_piece.filter(|_| 2 * board.max_height() >= board.height())
        else {
            return of_move(&first) + of_board(&first);
        };
        let mut after = board.clone();
        after.drop_piece(piece, position);
        let replies = after.candidates(self.rules, next_piece).filter(|reply| !reply.tops_out());
        let ratings = replies.map(|reply| {
            let second = Features::after(&after, &reply.shape, reply.landing);
            of_move(&second) + of_board(&second)
        });
        of_move(&first) + ratings.fold(LOST, f64::max)
    }
}

fn of_move(features: &Features) -> f64 {
    f64::from(features.eroded_cells) - features.landing_height
}

fn of_board(features: &Features) -> f64 {
    let Features { row_transitions, column_transitions, holes, wells, .. } = features;
    -f64::from(row_transitions + column_transitions + 4 * holes + wells)
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Chooser, End, Game, Order, Turn};

    use super::*;

    #[test]
    fn it_reaches_the_piece_limit_in_nineteen_of_twenty_homework_games() {
        let reaches_the_limit = |&seed: &u64| {
            let game = Game::new(&Setup::standard(Rules::Homework), &Order::Uniform, seed);
            let mut game = game.with_max_pieces(100_000);
            game.play(&mut Chooser(Lookahead::default()));
            game.end() == Some(End::PieceLimit)
        };
        assert!((1..=20).filter(reaches_the_limit).count() >= 19);
    }

    #[test]
    fn the_next_piece_counts_once_the_stack_is_high() {
        let [square, bar] = ["##/##", "####"].map(|drawing| drawing.parse::<Piece>().unwrap());
        let rate = |stack: usize, next| {
            let board =
                format!("{}{}#####.", "....../".repeat(10 - stack), "#####./".repeat(stack - 1));
            Lookahead { rules: Rules::Homework }.compute_move_quality(
                &board.parse().unwrap(),
                square.shape(Turn::NONE),
                Position::new(0, 0),
                Some(next),
            )
        };
        assert_eq!(rate(4, &bar), rate(4, &square));
        assert!(rate(5, &bar) > rate(5, &square));
    }
}
