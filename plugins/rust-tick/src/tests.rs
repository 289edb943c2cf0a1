use tetris_sdk::{Game, Order, Rules, Score, Setup};

use super::Slider;

#[test]
fn it_lasts_a_thousand_pieces() {
    let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 1);
    assert_eq!(game.with_max_pieces(1000).play_ticks(&mut Slider::default()).pieces, 1000);
}

#[test]
fn it_slides_a_piece_under_an_overhang() {
    let setup = Setup::new(Rules::Challenge, 4, 5, vec!["#".parse().unwrap()]).unwrap();
    let board = "..../..../..../###./##..".parse().unwrap();
    let mut game = Game::new(&setup, &Order::Uniform, 1).resumed(board, Score::default());
    game = game.with_max_pieces(1);
    game.play_ticks(&mut Slider::default());
    assert_eq!(*game.board(), "..../..../..../###./###.".parse().unwrap());
}
