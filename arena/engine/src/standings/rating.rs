//! Bradley-Terry ratings on the Elo scale, with intervals that take a pair of games as one sample.

use super::Estimate;

/// The mean of all ratings.
pub const MEAN_RATING: f64 = 1500.0;
/// Elo points for each unit of log odds.
pub const ELO: f64 = 400.0 / std::f64::consts::LN_10;
const Z95: f64 = 1.959_963_984_540_054;
/// A pairing's spread is taken as if this many more samples had varied as independent games do. A
/// few pairs that all end alike say little about it.
const UNSEEN_SAMPLES: f64 = 2.0;

/// The games of two contestants. A sample is all their games on one seed.
#[derive(Clone, Debug, Default)]
pub struct Pairing {
    pub contestants: [usize; 2],
    /// For each sample: its games, and the first contestant's score, with a half for a draw.
    pub samples: Vec<[f64; 2]>,
}

impl Pairing {
    /// The games and the score of all samples.
    pub fn totals(&self) -> [f64; 2] {
        [0, 1].map(|at| self.samples.iter().map(|sample| sample[at]).sum())
    }
}

pub struct Ratings {
    /// In log odds.
    strengths: Vec<f64>,
    covariance: Matrix,
    has_played: Vec<bool>,
}

type Matrix = Vec<Vec<f64>>;

fn chance(lead: f64) -> f64 {
    1.0 / (1.0 + (-lead).exp())
}

impl Ratings {
    /// Each contestant is also given one draw against a fixed opponent, which keeps the rating of an
    /// unbeaten one finite.
    pub fn fit(count: usize, pairings: &[Pairing]) -> Self {
        let totals: Vec<_> = pairings.iter().map(Pairing::totals).collect();
        let mut strengths = vec![0.0; count];
        // A matrix with a term for each pairing, by its index and its expected score.
        let sum = |strengths: &[f64], term: &dyn Fn(usize, f64) -> f64| {
            let mut matrix = vec![vec![0.0; count]; count];
            for (at, &strength) in strengths.iter().enumerate() {
                matrix[at][at] = chance(strength) * chance(-strength);
            }
            for (at, &Pairing { contestants: [a, b], .. }) in pairings.iter().enumerate() {
                let term = term(at, chance(strengths[a] - strengths[b]));
                for (row, column, sign) in [(a, a, 1.0), (b, b, 1.0), (a, b, -1.0), (b, a, -1.0)] {
                    matrix[row][column] += sign * term;
                }
            }
            matrix
        };
        let mut inverse = Matrix::new();
        for _ in 0..100 {
            let mut slope: Vec<_> = strengths.iter().map(|&own| 0.5 - chance(own)).collect();
            for (&Pairing { contestants: [a, b], .. }, [games, score]) in
                pairings.iter().zip(&totals)
            {
                let surplus = score - games * chance(strengths[a] - strengths[b]);
                (slope[a], slope[b]) = (slope[a] + surplus, slope[b] - surplus);
            }
            inverse = inverted(sum(&strengths, &|at, p| totals[at][0] * p * (1.0 - p)));
            let step: Vec<_> = inverse.iter().map(|row| dot(row, &slope)).collect();
            let longest = step.iter().fold(0.0, |most: f64, one| most.max(one.abs()));
            // Newton's method overshoots where the curve is flat.
            strengths.iter_mut().zip(step).for_each(|(own, step)| *own += step / longest.max(1.0));
            if longest < 1e-9 {
                break;
            }
        }
        let spread = sum(&strengths, &|at, p| {
            let (samples, games) = (&pairings[at].samples, totals[at][0]);
            let squares: f64 =
                samples.iter().map(|[games, score]| (score - games * p).powi(2)).sum();
            let count = samples.len() as f64;
            (count * squares + UNSEEN_SAMPLES * games * p * (1.0 - p)) / (count + UNSEEN_SAMPLES)
        });
        let times = |a: &Matrix, symmetric: &Matrix| -> Matrix {
            a.iter().map(|row| symmetric.iter().map(|column| dot(row, column)).collect()).collect()
        };
        let mut has_played = vec![false; count];
        for pairing in pairings.iter().filter(|pairing| !pairing.samples.is_empty()) {
            pairing.contestants.into_iter().for_each(|at| has_played[at] = true);
        }
        Self { covariance: times(&times(&inverse, &spread), &inverse), strengths, has_played }
    }

    /// It is unknown for a contestant without a game.
    pub fn rating(&self, contestant: usize) -> Estimate {
        if !self.has_played[contestant] {
            return Estimate::default();
        }
        let count = self.has_played.iter().filter(|&&it| it).count() as f64;
        let weight =
            |(at, &has_played)| f64::from(at == contestant) - f64::from(has_played) / count;
        let weights: Vec<_> = self.has_played.iter().enumerate().map(weight).collect();
        let variance =
            self.covariance.iter().zip(&weights).map(|(row, it)| it * dot(row, &weights));
        estimate(MEAN_RATING / ELO + dot(&self.strengths, &weights), variance.sum())
    }

    pub fn lead(&self, a: usize, b: usize) -> Estimate {
        let of = &self.covariance;
        estimate(self.strengths[a] - self.strengths[b], of[a][a] + of[b][b] - 2.0 * of[a][b])
    }
}

fn estimate(mean: f64, variance: f64) -> Estimate {
    Estimate { mean: Some(ELO * mean), ci95: Some(ELO * Z95 * variance.max(0.0).sqrt()) }
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// By Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn inverted(mut matrix: Matrix) -> Matrix {
    for pivot in 0..matrix.len() {
        let mut own = std::mem::take(&mut matrix[pivot]);
        let scale = std::mem::replace(&mut own[pivot], 1.0).recip();
        own.iter_mut().for_each(|entry| *entry *= scale);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut().zip(&own).for_each(|(entry, own)| *entry -= factor * own);
        }
        matrix[pivot] = own;
    }
    matrix
}

#[cfg(test)]
mod tests {
    use tetris_sdk::Rng;

    use super::*;
    use crate::model::draws::{normal, uniform};
    use crate::model::results::pairings;

    fn two(samples: Vec<[f64; 2]>) -> Ratings {
        Ratings::fit(2, &[Pairing { contestants: [0, 1], samples }])
    }

    #[test]
    fn three_wins_in_four_are_191_points_and_an_unbeaten_rating_is_finite() {
        let lead = two([[2.0, 2.0], [2.0, 1.0]].repeat(500)).lead(0, 1);
        assert!((lead.mean.unwrap() - 190.8).abs() < 0.5, "{lead:?}");
        let unbeaten = two(vec![[2.0, 2.0]; 500]);
        let [high, low] = [0, 1].map(|at| unbeaten.rating(at).mean.unwrap());
        assert!((1000.0..1500.0).contains(&(high - low)) && (high + low - 3000.0).abs() < 1e-6);
    }

    #[test]
    fn a_pair_of_games_is_one_sample() {
        let width = |samples: &[[f64; 2]]| two(samples.repeat(100)).lead(0, 1).ci95.unwrap();
        let independent = width(&[[2.0, 0.0], [2.0, 1.0], [2.0, 1.0], [2.0, 2.0]]);
        let ratio = width(&[[2.0, 0.0], [2.0, 2.0], [2.0, 0.0], [2.0, 2.0]]) / independent;
        assert!((ratio - 2f64.sqrt()).abs() < 0.01, "{ratio}");
        assert!(width(&[[2.0, 1.0]; 4]) < independent / 5.0, "the seat decides every game");
    }

    #[test]
    fn the_interval_holds_the_true_rating_19_times_in_20() {
        let (rng, mut missed) = (&mut Rng::new(1), 0);
        for _ in 0..400 {
            let strengths: Vec<_> = (0..5).map(|_| 0.7 * normal(rng)).collect();
            let play = |contestants @ [a, b]: [usize; 2]| {
                let mut game = || f64::from(uniform(rng) < chance(strengths[a] - strengths[b]));
                // Half the pairs repeat their first game, as when a seed suits one side.
                let sample = |at: usize| {
                    [2.0, if at.is_multiple_of(2) { 2.0 * game() } else { game() + game() }]
                };
                Pairing { contestants, samples: (0..20).map(sample).collect() }
            };
            let ratings = Ratings::fit(5, &Vec::from_iter(pairings(5, None).into_iter().map(play)));
            let mean = strengths.iter().sum::<f64>() / 5.0;
            for (at, strength) in strengths.iter().enumerate() {
                let [low, _, high] = ratings.rating(at).bounds();
                missed +=
                    usize::from(!(low..high).contains(&(MEAN_RATING + ELO * (strength - mean))));
            }
        }
        assert!((60..=140).contains(&missed), "{missed} of 2,000 intervals missed");
    }
}
