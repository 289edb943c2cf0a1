//! The published linear controllers.

use tetris_sdk::{Feature, Linear, PlacePlayer, Placement, Setup, View, Weights};

/// How many of [`Feature::ALL`] the literature uses.
const FEATURES: usize = 9;

/// Declares a [`Linear`] controller that starts from these weights, in the order of `Feature::ALL`.
macro_rules! published {
    ($(#[$doc:meta])* $name:ident: $weights:expr) => {
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name(Linear);

        impl $name {
            pub(crate) fn params() -> Vec<(&'static str, f64)> {
                params(&$weights)
            }
        }

        impl Default for $name {
            fn default() -> Self {
                let weights = $weights.map(|weight: f64| weight as f32);
                Self(Linear::new(Weights::new(Feature::ALL.iter().copied().zip(weights))))
            }
        }

        impl PlacePlayer for $name {
            fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
                self.0.configure(key, value)
            }

            fn init(&mut self, setup: &Setup) {
                self.0.init(setup);
            }

            #[inline]
            fn place(&mut self, view: &View) -> Placement {
                self.0.place(view)
            }

            fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
                self.0.rate(view, placement)
            }
        }
    };
}

published! {
    /// Pierre Dellacherie's controller (2003), tuned by hand.
    Dellacherie: [-1.0, 1.0, -1.0, -1.0, -4.0, -1.0]
}

published! {
    /// Thiery and Scherrer's controller (2009), tuned by noisy cross-entropy.
    Bcts: [-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04]
}

published! {
    /// Gabillon, Ghavamzadeh and Scherrer's controller (2013) that was learned on 10x10.
    Dt10: [-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27]
}

published! {
    /// Gabillon, Ghavamzadeh and Scherrer's controller (2013) that was learned on 10x20.
    Dt20: [-2.68, 1.38, -2.41, -6.32, 2.03, -2.71, -0.43, -9.48, 0.89]
}

/// The nine features of the published controllers, each weighted 0.
pub(crate) fn zero_weights() -> Vec<(&'static str, f64)> {
    params(&[0.0; FEATURES])
}

fn params(weights: &[f64]) -> Vec<(&'static str, f64)> {
    Feature::ALL.iter().map(|feature| feature.name()).zip(weights.iter().copied()).collect()
}
