//! Controllers that rate a placement by a weighted sum of its features.

use crate::{Candidate, Feature, Features, PlacePlayer, Placement, View};

/// A weight for each [`Feature`]; 0 unless set.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights([f32; Feature::ALL.len()]);

impl Weights {
    /// These weights, and 0 for the other features.
    pub fn new(weights: impl IntoIterator<Item = (Feature, f32)>) -> Self {
        let mut all = Self::default();
        weights.into_iter().for_each(|(feature, weight)| all.set(feature, weight));
        all
    }

    /// One feature's weight.
    #[inline]
    pub fn get(&self, feature: Feature) -> f32 {
        self.0[feature as usize]
    }

    /// Changes one feature's weight.
    pub fn set(&mut self, feature: Feature, weight: f32) {
        self.0[feature as usize] = weight;
    }

    /// The weighted sum.
    #[inline]
    pub fn rate(&self, features: &Features) -> f32 {
        Feature::ALL
            .iter()
            .fold(0.0, |sum, &feature| sum + self.get(feature) * features.get(feature) as f32)
    }
}

/// Plays the placement that its [`Weights`] rate highest. Its params are weights, by feature name.
#[derive(Clone, Debug, Default)]
pub struct Linear {
    weights: Weights,
}

impl Linear {
    /// A controller with these weights.
    pub fn new(weights: Weights) -> Self {
        Self { weights }
    }

    fn quality(&self, view: &View, candidate: &Candidate) -> f64 {
        self.weights
            .rate(&Features::after(view.board(), &candidate.shape, candidate.landing))
            .into()
    }
}

impl PlacePlayer for Linear {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let feature = key.parse::<Feature>().map_err(|unknown| unknown.to_string())?;
        let weight = value.trim().parse::<f32>().ok().filter(|weight| weight.is_finite());
        self.weights.set(
            feature,
            weight.ok_or_else(|| format!("a weight is a number such as -1.5, not `{value}`"))?,
        );
        Ok(())
    }

    fn place(&mut self, view: &View) -> Placement {
        view.choose(|candidate| self.quality(view, candidate))
    }

    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        let candidate = view.board().candidate(view.setup().rules(), view.piece(), placement)?;
        (!candidate.tops_out()).then(|| self.quality(view, &candidate))
    }
}
