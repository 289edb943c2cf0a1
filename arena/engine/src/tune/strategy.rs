//! The optimiser: CMA-ES, cut to suit scores that are mostly noise. It knows nothing of games.
//!
//! Candidates are drawn from a normal distribution, whose centre and covariance then move towards
//! those that did well. Three things differ from the textbook's:
//!
//! - A candidate is weighted by its score, not its rank. Ranks hardly notice a rare disaster, so
//!   they would favour a reckless bot over the one with the best mean.
//! - There are no evolution paths. Under heavy noise they shrink the distribution until chance
//!   alone picks the winners.
//! - As in noisy cross-entropy, variance is added in every generation.

use serde::{Deserialize, Serialize};
use tetris_sdk::Rng;

use crate::model::draws::normal;

use super::matrix::{Matrix, length, unit};

/// This many candidates play one seed and are judged against each other. That takes out the luck
/// of the seed, while many seeds in a generation keep it from fitting any one of them.
pub const HEAT: usize = 16;

/// The centre's step, as a multiple of the weighted mean of the draws.
const STRIDE: f64 = 1.5;
/// How much variance is added, shared among the dimensions. The distribution stops shrinking where
/// its candidates fall short of its centre by about half this many mean deviations of a score.
const ADDED_VARIANCE: f64 = 0.8;
/// With fewer dimensions than this, each gets no more stride or variance than it would among so
/// many, or the centre would keep overshooting. The covariance is also learnt faster.
const FEW: f64 = 9.0;
/// No generation decides more than this share of the covariance.
const MAX_LEARNING: f64 = 0.25;
/// The distribution's overall size is one number, so it can be learnt faster than its shape.
const MIN_SIZE_LEARNING: f64 = 0.2;
/// Where only direction counts, the centre is kept within this many of the widest spread from the
/// origin. Further out, steps would turn it too little to follow a long, flat ridge.
const RADIUS: f64 = 2.0;

/// A normal distribution, which starts as the standard one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Strategy {
    pub centre: Vec<f64>,
    /// Times its transpose, this is the covariance.
    factor: Matrix,
}

/// A candidate, as a sample of the standard normal distribution.
pub struct Draw(Vec<f64>);

impl Strategy {
    pub fn new(size: usize) -> Self {
        Self { centre: vec![0.0; size], factor: Matrix::identity(size) }
    }

    pub fn is_of_size(&self, size: usize) -> bool {
        self.centre.len() == size && self.factor.is_of_size(size)
    }

    /// Candidates come in mirrored pairs, whose difference shows the slope and whose sum the curve.
    pub fn draw(&self, heats: usize, rng: &mut Rng) -> Vec<Draw> {
        let pair = |_| {
            let draw: Vec<f64> = self.centre.iter().map(|_| normal(rng)).collect();
            [Draw(draw.iter().map(|z| -z).collect()), Draw(draw)]
        };
        (0..heats * HEAT / 2).flat_map(pair).collect()
    }

    pub fn point(&self, draw: &Draw) -> Vec<f64> {
        self.factor.apply(&draw.0).iter().zip(&self.centre).map(|(step, at)| at + step).collect()
    }

    /// The root mean square of the standard deviations; 1 at the start.
    pub fn spread(&self) -> f64 {
        self.factor.norm() / (self.centre.len() as f64).sqrt()
    }

    /// Learns from one score for each draw, higher being better. If there is an `origin`, a score
    /// depends only on the direction from there.
    pub fn update(&mut self, draws: &[Draw], scores: &[f64], origin: Option<&[f64]>) {
        let (size, n) = (self.centre.len(), self.centre.len() as f64);
        let fewness = (FEW / n).sqrt().max(1.0);
        let (weights, stride) = (weights(scores), STRIDE / fewness);
        let weighted = |term: &dyn Fn(&[f64]) -> f64| -> f64 {
            draws.iter().zip(&weights).map(|(draw, weight)| weight * term(&draw.0)).sum()
        };
        self.centre = self.point(&Draw((0..size).map(|i| stride * weighted(&|z| z[i])).collect()));

        // The added variance fades out at a widest spread, or a param that has no effect would
        // spread without end.
        let widest = origin.map_or(1.0, |origin| (length(origin) / RADIUS).max(1.0));
        let variance = self.factor.transposed().times(&self.factor);
        let gradient = Matrix::from_fn(size, |i, j| {
            let room = unit(i, j) - variance.at(i, j) / (widest * widest);
            weighted(&|z| z[i] * z[j]) + ADDED_VARIANCE / n.max(FEW) * room
        });
        let squares: f64 = weights.iter().map(|weight| weight * weight).sum();
        let learning = (1.0 + (n + 2.0).powi(2) * squares).recip().min(MAX_LEARNING * fewness);
        let growth = (MIN_SIZE_LEARNING - learning).max(0.0) * gradient.trace() / n;
        let change =
            Matrix::from_fn(size, |i, j| learning * gradient.at(i, j) + growth * unit(i, j));
        // Multiplying keeps the covariance positive definite, whatever the negative weights do.
        self.factor = self.factor.times(&change.exponential(0.5 / change.norm().max(1.0)));
        if let Some(origin) = origin {
            self.shrink_towards(origin, RADIUS * widest);
        }
    }

    /// Scales the whole distribution, so that its directions from `origin` stay as they are.
    fn shrink_towards(&mut self, origin: &[f64], radius: f64) {
        let offset: Vec<f64> = self.centre.iter().zip(origin).map(|(at, from)| at - from).collect();
        let scale = (radius / length(&offset)).min(1.0);
        self.centre =
            origin.iter().zip(offset).map(|(from, offset)| from + scale * offset).collect();
        self.factor = Matrix::from_fn(origin.len(), |i, j| scale * self.factor.at(i, j));
    }
}

/// Each score's lead over the mean of its heat, scaled so that the sizes add up to 1.
fn weights(scores: &[f64]) -> Vec<f64> {
    let leads = scores.chunks(HEAT).flat_map(|heat| {
        let mean = heat.iter().sum::<f64>() / heat.len() as f64;
        heat.iter().map(move |score| score - mean)
    });
    let total = leads.clone().map(f64::abs).sum::<f64>().max(f64::MIN_POSITIVE);
    leads.map(|lead| lead / total).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::draws::uniform;

    fn optimise(
        size: usize,
        generations: usize,
        heats: usize,
        mut score: impl FnMut(&[f64], &mut Rng) -> f64,
    ) -> Strategy {
        let (mut strategy, mut rng) = (Strategy::new(size), Rng::new(1));
        for _ in 0..generations {
            let draws = strategy.draw(heats, &mut rng);
            let scores: Vec<_> =
                draws.iter().map(|draw| score(&strategy.point(draw), &mut rng)).collect();
            strategy.update(&draws, &scores, None);
        }
        strategy
    }

    #[test]
    fn it_follows_a_narrow_slanting_ridge_to_its_top() {
        let ridge = |x: &[f64]| -900.0 * (x[0] - x[1]).powi(2) - (x[0] + x[1] - 10.0).powi(2);
        let centre = optimise(2, 80, 2, |x, _| ridge(x)).centre;
        assert!(centre.iter().all(|x| (x - 5.0).abs() < 0.01), "{centre:?}");
    }

    #[test]
    fn it_finds_the_top_in_thirty_dimensions() {
        let bowl = |x: &[f64]| -x.iter().map(|x| (x - 1.0).powi(2)).sum::<f64>();
        let centre = optimise(30, 100, 2, |x, _| bowl(x)).centre;
        assert!(bowl(&centre) > -0.3, "{}", bowl(&centre));
    }

    #[test]
    fn it_climbs_through_exponential_noise_without_collapsing() {
        let mean = |x: &[f64]| (-x.iter().map(|x| (x - 2.0).powi(2)).sum::<f64>()).exp();
        let strategy = optimise(4, 100, 16, |x, rng| -mean(x) * uniform(rng).ln());
        assert!(mean(&strategy.centre) > 0.93, "{}", mean(&strategy.centre));
        assert!(strategy.spread() > 0.1, "{}", strategy.spread());
    }

    #[test]
    fn where_only_direction_counts_the_centre_turns_and_keeps_its_length() {
        let (mut strategy, mut rng, origin) = (Strategy::new(2), Rng::new(1), [-10.0, 0.0]);
        let offset = |x: &[f64]| [x[0] - origin[0], x[1] - origin[1]];
        let upward = |x: &[f64]| offset(x)[1] / length(&offset(x));
        for _ in 0..60 {
            let draws = strategy.draw(2, &mut rng);
            let scores: Vec<_> = draws.iter().map(|draw| upward(&strategy.point(draw))).collect();
            strategy.update(&draws, &scores, Some(&origin));
        }
        assert!(upward(&strategy.centre) > 0.999, "{strategy:?}");
        assert!((5.0..10.001).contains(&length(&offset(&strategy.centre))), "{strategy:?}");
    }

    #[test]
    fn a_rare_disaster_outweighs_a_small_sure_gain() {
        // Daring wins 9 games of 10, and has the lower mean.
        let score = |x: &[f64], rng: &mut Rng| match x[0] > 0.0 {
            true if uniform(rng) < 0.1 => 0.0,
            true => 102.0,
            false => 100.0,
        };
        let centre = optimise(1, 30, 8, score).centre;
        assert!(centre[0] < -1.0, "{centre:?}");
    }

    #[test]
    fn equal_scores_change_nothing() {
        assert_eq!(optimise(3, 5, 1, |_, _| 7.0), Strategy::new(3));
    }

    #[test]
    fn a_param_without_effect_keeps_about_its_first_spread() {
        let spread = optimise(2, 500, 4, |_, rng| uniform(rng)).spread();
        assert!((0.5..2.0).contains(&spread), "{spread}");
    }
}
