//! Controllers that rate a placement by a weighted sum of its features.

use crate::{Evaluator, Feature, Features, PlacePlayer, Placement, View};

/// A weight for each [`Feature`]; 0 unless set.
///
/// ```
/// use tetris_sdk::{Feature, Features, Weights};
///
/// let weights = Weights::new([(Feature::Holes, -4.0), (Feature::MaxHeight, -0.5)]);
/// assert_eq!(weights.rate(&Features::of(&"#../.#.".parse()?)), -5.0);
/// # Ok::<(), tetris_sdk::BoardError>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Weights {
    weights: [f32; Feature::ALL.len()],
    /// A bit for each weight that is not 0.
    used: u32,
    /// A bit for each weight that could make a sum overflow, underflow or NaN.
    extreme: u32,
}

impl Weights {
    /// These weights, and 0 for the other features.
    pub fn new(weights: impl IntoIterator<Item = (Feature, f32)>) -> Self {
        let mut all = Self::default();
        weights.into_iter().for_each(|(feature, weight)| all.set(feature, weight));
        all
    }

    /// Reads a weight from the text of a param.
    ///
    /// ```
    /// use tetris_sdk::Weights;
    ///
    /// assert_eq!(Weights::parse_weight(" -1.5"), Ok(-1.5));
    /// assert!(Weights::parse_weight("inf").is_err());
    /// ```
    ///
    /// # Errors
    /// If the text is not a finite number. The message is one that `configure` can return.
    pub fn parse_weight(text: &str) -> Result<f32, String> {
        let weight = text.trim().parse::<f32>().ok().filter(|weight| weight.is_finite());
        weight.ok_or_else(|| format!("a weight is a number such as -1.5, not `{text}`"))
    }

    /// One feature's weight.
    #[inline]
    pub fn get(&self, feature: Feature) -> f32 {
        self.weights[feature as usize]
    }

    /// Changes one feature's weight.
    pub fn set(&mut self, feature: Feature, weight: f32) {
        let flagged = |bits: u32, flag: bool| {
            bits & !(1 << feature as u32) | u32::from(flag) << feature as u32
        };
        self.weights[feature as usize] = weight;
        self.used = flagged(self.used, weight != 0.0);
        self.extreme =
            flagged(self.extreme, weight != 0.0 && !(1e-30..1e30).contains(&weight.abs()));
    }

    /// The weight of one unit of [`Batch::counts`](crate::Batch::counts).
    #[inline]
    pub(crate) fn per_count(&self, feature: Feature) -> f32 {
        if feature == Feature::LandingHeight { self.get(feature) / 2.0 } else { self.get(feature) }
    }

    #[inline]
    pub(crate) fn uses(&self, feature: Feature) -> bool {
        self.used >> feature as u32 & 1 == 1
    }

    #[inline]
    pub(crate) fn are_moderate(&self) -> bool {
        self.extreme == 0
    }

    /// The weighted sum.
    #[inline]
    pub fn rate(&self, features: &Features) -> f32 {
        Feature::ALL
            .iter()
            .fold(0.0, |sum, &feature| sum + self.get(feature) * features.get(feature) as f32)
    }
}

/// Plays the placement that its [`Weights`] rate highest, as the [`Evaluator`] finds it. Its params
/// are weights, by feature name.
///
/// ```
/// use tetris_sdk::{Feature, Game, Linear, Order, Rules, Setup, Weights};
///
/// let weights = [(Feature::LandingHeight, -1.0), (Feature::RowTransitions, -1.0), (Feature::Holes, -8.0)];
/// let mut game = Game::new(&Setup::standard(Rules::Research), &Order::Bag, 1).with_max_pieces(100);
/// assert_eq!(game.play(&mut Linear::new(Weights::new(weights))).pieces, 100);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Linear {
    weights: Weights,
    evaluator: Option<Evaluator>,
}

impl Linear {
    /// A controller with these weights.
    pub fn new(weights: Weights) -> Self {
        Self { weights, evaluator: None }
    }
}

impl PlacePlayer for Linear {
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let feature = key.parse::<Feature>().map_err(|unknown| unknown.to_string())?;
        self.weights.set(feature, Weights::parse_weight(value)?);
        Ok(())
    }

    #[inline]
    fn place(&mut self, view: &View) -> Placement {
        let evaluator = Evaluator::cached(&mut self.evaluator, view.setup());
        match evaluator.best(view.board(), view.piece_index(), &self.weights) {
            Some(best) => best.placement,
            None => view.choose(|_| 0.0),
        }
    }

    fn rate(&mut self, view: &View, placement: Placement) -> Option<f64> {
        view.features_after(placement).map(|features| self.weights.rate(&features).into())
    }
}
