//! Estimates how many rows a controller clears before it loses, from games of which some were
//! stopped early.
//!
//! A good controller keeps returning to a low stack, so its chance of losing is about the same at
//! every row, and its lifetime is exponential. The maximum-likelihood mean is then the rows of all
//! games divided by the number of lost games, and that number has a Poisson interval.

use statrs::distribution::{ChiSquared, ContinuousCDF};
use tetris_sdk::End;

use super::{Estimate, Tally};

/// A mean lifetime in rows.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Lifetime {
    /// `None` if no game was lost.
    pub mean: Option<f64>,
    /// The low end of the 95% interval. If no game was lost, it is a one-sided 95% bound.
    pub low: f64,
    /// The high end. `None` if no game was lost.
    pub high: Option<f64>,
    pub lost: u64,
    /// Games that `max_pieces` or the clock ended.
    pub unfinished: u64,
}

impl Lifetime {
    /// `rows` is the plain mean of the same games. `None` without a game.
    pub fn new(tally: &Tally, rows: Estimate) -> Option<Self> {
        let (mut lost, mut unfinished) = (0, 0);
        for (end, count) in tally.ends() {
            *if is_cut_short(end) { &mut unfinished } else { &mut lost } += count;
        }
        let mean = rows.mean?;
        Some(match rows.ci95 {
            // Games that were all played to their end need no assumption about their distribution.
            Some(ci95) if unfinished == 0 => {
                let (low, high) = ((mean - ci95).max(0.0), Some(mean + ci95));
                Self { mean: Some(mean), low, high, lost, unfinished }
            }
            _ => Self::estimate(tally.rows as f64, lost, unfinished),
        })
    }

    fn estimate(rows: f64, lost: u64, unfinished: u64) -> Self {
        if lost == 0 {
            return Self { mean: None, low: rows / losses(1, 0.95), high: None, lost, unfinished };
        }
        let (low, high) = (rows / losses(lost + 1, 0.975), rows / losses(lost, 0.025));
        Self { mean: Some(rows / lost as f64), low, high: Some(high), lost, unfinished }
    }
}

/// Whether a limit ended the game, and not the contestant's play.
pub fn is_cut_short(end: End) -> bool {
    matches!(end, End::PieceLimit | End::OutOfTime)
}

/// The expected number of losses at which `count` or more have this probability.
fn losses(count: u64, probability: f64) -> f64 {
    let distribution = ChiSquared::new(2.0 * count as f64).expect("the count is positive");
    distribution.inverse_cdf(probability) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found / expected - 1.0).abs() < 1e-3, "{found} is not {expected}");
    }

    #[test]
    fn the_interval_is_that_of_the_poisson_tables() {
        // Lost games, and the 95% limits of their expected number.
        let table = [(1, 0.025_32, 5.572), (10, 4.795, 18.39), (1_000_000, 998_041.0, 1_001_962.0)];
        for (lost, fewest, most) in table {
            let found = Lifetime::estimate(1e9, lost, 5);
            assert_near(found.mean.unwrap(), 1e9 / lost as f64);
            assert_near(found.low, 1e9 / most);
            assert_near(found.high.unwrap(), 1e9 / fewest);
        }
    }

    #[test]
    fn without_a_loss_there_is_only_a_lower_bound() {
        let found = Lifetime::estimate(3000.0, 0, 10);
        assert_eq!((found.mean, found.high), (None, None));
        assert_near(found.low, 3000.0 / 20_f64.ln());
    }
}
