use tetris_sdk::{Game, Order, Rules, Setup};

use super::Flat;

#[test]
fn it_lasts_a_thousand_pieces_under_every_rule_set() {
    for &rules in Rules::ALL {
        let mut game = Game::new(&Setup::standard(rules), &Order::Uniform, 1).with_max_pieces(1000);
        assert_eq!(game.play(&mut Flat::default()).pieces, 1000, "{rules}");
    }
}
