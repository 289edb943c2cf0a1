//! The published linear controllers.

use tetris_sdk::{Feature, Linear, PlacePlayer, Placement, Setup, View, Weights};

/// Pierre Dellacherie's controller (2003).
#[derive(Clone, Debug)]
pub struct Dellacherie(Linear);

impl Default for Dellacherie {
    fn default() -> Self {
        Self(Linear::new(Weights::new(
            Feature::ALL.iter().copied().zip([-1.0, 1.0, -1.0, -1.0, -4.0, -1.0]),
        )))
    }
}

impl PlacePlayer for Dellacherie {
    fn init(&mut self, setup: &Setup) {
        self.0.init(setup);
    }

    fn place(&mut self, view: &View) -> Placement {
        self.0.place(view)
    }

    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        self.0.rate(view, placement)
    }
}

/// The nine features of the published controllers, each weighted 0.
pub(crate) fn zero_weights() -> Vec<(&'static str, f64)> {
    Feature::ALL[..9].iter().map(|feature| (feature.name(), 0.0)).collect()
}
