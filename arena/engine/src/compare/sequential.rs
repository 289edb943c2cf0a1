//! A 95% interval for the mean difference of paired games, which may be looked at after every pair.
//!
//! If the differences d are symmetric about m, as those of equal contestants are about 0, then
//! exp(t Σ(d - m) - t² Σ(d - m)² / 2) is a supermartingale for every t, however skewed the scores.
//! So is its average over a normal t, and by Ville's inequality that ever reaches 1 / r with a
//! chance of at most r. The interval is the m for which it has not.
//!
//! Differences are not symmetric where one contestant's scores vary more than the other's. The
//! interval is then widened, by a rule of thumb that `simulation.rs` checks.

use crate::standings::t95;

/// The chance, over a whole run, that the interval ever misses if the differences are symmetric.
/// The other half of the 5% is for those that are not, as between a steady bot and a reckless one.
const RISK: f64 = 0.025;
/// The first pairs set the scale of t, and there is no interval before they are in. The scale does
/// not depend on who won them, so they count as evidence too.
const OPENING_PAIRS: u64 = 10;
/// The test starts as though it had seen this many differences as large as a whole score. Among
/// near-constant scores, a top-out that has not happened yet may still outweigh a steady lead.
const UNSEEN_DISASTERS: f64 = 3.0;
/// Scores that vary widely may have a tail that has not been seen. The allowance for it is this many
/// times the extra spread, shared among the pairs.
const UNSEEN_TAIL: f64 = 90.0;

/// The sums of the pairs so far.
#[derive(Clone, Copy, Debug, Default)]
pub struct Evidence {
    pairs: u64,
    totals: [f64; 2],
    /// Of each contestant's scores from their mean.
    own_squares: [f64; 2],
    /// Of the differences from their mean.
    squares: f64,
    /// The inverse of t's variance.
    scale: f64,
}

impl Evidence {
    pub fn add(&mut self, [a, b]: [f64; 2]) {
        let surprise = a - b - self.difference();
        let means_before = [self.mean(0), self.mean(1)];
        self.pairs += 1;
        self.totals = [self.totals[0] + a, self.totals[1] + b];
        self.squares += surprise * (a - b - self.difference());
        for (side, score) in [a, b].into_iter().enumerate() {
            self.own_squares[side] += (score - means_before[side]) * (score - self.mean(side));
        }
        if self.pairs == OPENING_PAIRS {
            let score = self.mean(0).midpoint(self.mean(1)).max(1.0);
            self.scale = self.squares_about(self.difference()) + UNSEEN_DISASTERS * score * score;
        }
    }

    pub fn pairs(&self) -> u64 {
        self.pairs
    }

    /// Of the first contestant or the second; 0 without a pair.
    pub fn mean(&self, side: usize) -> f64 {
        self.totals[side] / self.pairs.max(1) as f64
    }

    /// How far the first is ahead.
    pub fn difference(&self) -> f64 {
        self.mean(0) - self.mean(1)
    }

    /// The sum of the differences' squares, about a point this far from their mean.
    fn squares_about(&self, distance: f64) -> f64 {
        self.squares + self.pairs as f64 * distance * distance
    }

    /// The standard deviation, in points, that one contestant has beyond what the other would have
    /// at its mean. It is near zero if their scores have the same shape.
    fn extra_spread(&self) -> f64 {
        let variation = |side: usize| {
            (self.own_squares[side].max(0.0) / self.pairs as f64).sqrt()
                / self.mean(side).max(f64::MIN_POSITIVE)
        };
        let wider = usize::from(variation(1) > variation(0));
        (variation(wider) - variation(1 - wider)) * self.mean(wider)
    }

    /// The half-width of Student's interval, which holds only if the number of pairs was fixed ahead.
    pub fn fixed_ci95(&self) -> Option<f64> {
        let pairs = self.pairs as f64;
        t95(self.pairs as usize).map(|t| t * (self.squares.max(0.0) / (pairs - 1.0) / pairs).sqrt())
    }

    /// The interval's half-width, if the pairs bound it yet.
    pub fn ci95(&self) -> Option<f64> {
        if self.pairs < OPENING_PAIRS {
            return None;
        }
        // The bound grows with the distance, so from 0 this climbs to the nearest that is refuted.
        let mut distance = 0.0;
        for _ in 0..200 {
            let variance = self.squares_about(distance) + self.scale;
            let sum = (variance * ((variance / self.scale).ln() - 2.0 * RISK.ln())).sqrt();
            let next = sum / self.pairs as f64;
            if next <= distance * (1.0 + 1e-6) {
                return Some(next + UNSEEN_TAIL * self.extra_spread() / self.pairs as f64)
                    .filter(|width| width.is_finite());
            }
            distance = next;
        }
        None
    }
}
