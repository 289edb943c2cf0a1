//! A place-level contestant: it names a placement once a piece.

use tetris_sdk::{Features, PlacePlayer, Placement, View};

#[derive(Default)]
struct Flat;

impl PlacePlayer for Flat {
    fn place(&mut self, view: &View) -> Placement {
        view.choose(|candidate| {
            let after = Features::after(view.board(), &candidate.shape, candidate.landing);
            let roughness = after.row_transitions + after.column_transitions + after.wells;
            -after.landing_height - f64::from(roughness + 4 * after.holes)
        })
    }
}

tetris_sdk::export!(place: Flat);

#[cfg(test)]
mod tests;
