//! Rates every legal move by its attack and by the board that it leaves, and plays the best.
//! `cargo doc -p tetris-sdk --open` shows the move generator and the referee, for a search.

use tetris_sdk::versus::{Candidate, Move, VersusPlayer, View};

/// Higher is better.
fn quality(view: &View, candidate: &Candidate) -> f64 {
    let after = candidate.features;
    let is_safe = after.max_height + view.pending < 10;
    let is_weak = is_safe && after.rows_cleared > 0 && candidate.attack < 2;
    let mess = after.row_transitions + after.column_transitions + 7 * after.holes;
    let shape = 0.6 * after.landing_height + 0.4 * f64::from(after.bumpiness);
    f64::from(5 * candidate.attack) - 4.0 * f64::from(is_weak) - f64::from(mess) - shape
}

#[derive(Default)]
struct Bot;

impl VersusPlayer for Bot {
    fn versus(&mut self, view: &View) -> Move {
        view.choose(|candidate| quality(view, candidate))
    }
}

tetris_sdk::export!(versus: Bot);

#[test]
fn it_attacks() {
    let mut game = tetris_sdk::versus::Game::new(1).with_max_turns(100);
    game.play([&mut Bot, &mut Bot]);
    assert!(game.totals(0).attack > 0);
}
