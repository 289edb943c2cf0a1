use tetris_sdk::{Board, Chooser, Game, Order, Piece, Position, QualityPlayer, Rules, Setup, Turn};

use super::Tidy;

#[test]
fn it_rates_filling_a_gap_above_covering_it() {
    let board: Board = "..../..../..../#..#".parse().unwrap();
    let domino: Piece = "##".parse().unwrap();
    let rate = |column| {
        Tidy.compute_move_quality(&board, domino.shape(Turn::NONE), Position::new(0, column), None)
    };
    assert!(rate(1) > rate(0));
}

#[test]
fn it_lasts_a_thousand_pieces() {
    let game = Game::new(&Setup::standard(Rules::Homework), &Order::Uniform, 1);
    assert_eq!(game.with_max_pieces(1000).play(&mut Chooser(Tidy)).pieces, 1000);
}
