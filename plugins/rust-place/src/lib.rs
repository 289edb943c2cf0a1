//! A place-level contestant: it names a placement once a piece.

use tetris_sdk::{Features, PlacePlayer, Placement, View};

#[derive(Default)]
struct Flat;

impl PlacePlayer for Flat {
    fn place(&mut self, view: &View) -> Placement {
        view.choose(|candidate| {
            let after = Features::after(view.board(), &candidate.shape, candidate.landing);
            -after.landing_height - f64::from(after.row_transitions + 8 * after.holes + after.wells)
        })
    }
}

tetris_sdk::export!(place: Flat);
