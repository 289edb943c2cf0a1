//! Rates every way to place the piece by the board that it leaves, and plays the best.
//! `cargo doc -p tetris-sdk --open` lists all the `Features`, and what else there is.

use tetris_sdk::{FeatureChooser, Features, PlacePlayer, Placement, View};

/// Pierre Dellacherie's formula. Higher is better. Any other, with branches too, is about as fast.
fn quality(after: &Features) -> f64 {
    let mess = after.row_transitions + after.column_transitions + 4 * after.holes + after.wells;
    f64::from(after.eroded_cells) - after.landing_height - f64::from(mess)
}

#[derive(Default)]
struct Bot {
    chooser: FeatureChooser,
}

impl PlacePlayer for Bot {
    fn place(&mut self, view: &View) -> Placement {
        self.chooser.choose(view, quality)
    }

    /// The ratings that `arena watch` shows.
    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        view.features_after(placement).as_ref().map(quality)
    }
}

tetris_sdk::export!(place: Bot);

#[test]
fn it_lasts_a_thousand_pieces() {
    use tetris_sdk::{Game, Order, Rules, Setup};

    let game = Game::new(&Setup::standard(Rules::Research), &Order::Uniform, 1);
    assert_eq!(game.with_max_pieces(1000).play(&mut Bot::default()).pieces, 1000);
}
