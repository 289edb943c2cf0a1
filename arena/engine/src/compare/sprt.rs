//! A sequential probability ratio test on pairs of versus games, with the pair as the sample.
//!
//! Two tests run side by side. Each sets equal strength against a lead of the margin, one for
//! each contestant. The likelihood ratio is the normal approximation that chess testers use.

use super::Conclusion;
use crate::standings::ELO;

/// Each test's chance of finding a lead that is not there, and of missing one of the margin.
const ALPHA: f64 = 0.02;
const BETA: f64 = 0.04;
/// The variance starts as though this many pairs had been won or lost whole, so that a few equal
/// pairs do not pass for certainty.
const UNSEEN_PAIRS: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Sprt {
    /// How far the margin's score is above a half.
    lead: f64,
    pairs: f64,
    /// Of each pair's score less a half, and of its square.
    sums: [f64; 2],
    /// Whether each test has accepted equal strength.
    is_refuted: [bool; 2],
}

/// The rating difference that gives this share of the points.
pub fn elo(score: f64) -> f64 {
    ELO * (score / (1.0 - score)).ln()
}

impl Sprt {
    pub fn new(margin_elo: f64) -> Self {
        let lead = 1.0 / (1.0 + (-margin_elo / ELO).exp()) - 0.5;
        Self { lead, pairs: 0.0, sums: [0.0; 2], is_refuted: [false; 2] }
    }

    /// The log likelihood ratio at which a test accepts equal strength, and a lead.
    pub fn bounds() -> [f64; 2] {
        [(BETA / (1.0 - ALPHA)).ln(), ((1.0 - BETA) / ALPHA).ln()]
    }

    /// For a lead of the first contestant, and for a lead of the second.
    pub fn log_ratios(&self) -> [f64; 2] {
        let [sum, squares] = self.sums;
        let deviations = squares - sum * sum / self.pairs.max(1.0);
        let variance = (deviations + UNSEEN_PAIRS / 4.0) / (self.pairs + UNSEEN_PAIRS);
        [sum, -sum].map(|sum| self.lead * (sum - self.pairs * self.lead / 2.0) / variance)
    }

    /// `score` is the first contestant's share of a pair's points.
    pub fn add(&mut self, score: f64) -> Conclusion {
        self.pairs += 1.0;
        self.sums = [self.sums[0] + score - 0.5, self.sums[1] + (score - 0.5).powi(2)];
        let [low, high] = Self::bounds();
        for (side, ratio) in self.log_ratios().into_iter().enumerate() {
            self.is_refuted[side] |= ratio <= low;
            if ratio >= high && !self.is_refuted[side] {
                return [Conclusion::Better, Conclusion::Worse][side];
            }
        }
        if self.is_refuted == [true; 2] { Conclusion::Same } else { Conclusion::Undecided }
    }
}

#[cfg(test)]
mod tests {
    use tetris_sdk::Rng;

    use super::*;
    use crate::model::draws::uniform;

    /// The share of 2,000 runs that do not end with this verdict, under a margin of 55%.
    fn error_rate(score: f64, [draws, repeats]: [f64; 2], right: Conclusion) -> f64 {
        let rng = &mut Rng::new(1);
        let game = |rng: &mut Rng| match uniform(rng) {
            luck if luck < draws => 0.5,
            luck => f64::from(luck < score + draws / 2.0),
        };
        let is_wrong = |_: &u32| {
            let mut test = Sprt::new(elo(0.55));
            let mut pair = || {
                let first = game(rng);
                test.add(if uniform(rng) < repeats { first } else { first.midpoint(game(rng)) })
            };
            std::iter::repeat_with(&mut pair).find(|&it| it != Conclusion::Undecided) != Some(right)
        };
        (0..2000).filter(is_wrong).count() as f64 / 2000.0
    }

    #[test]
    fn a_wrong_verdict_comes_at_most_one_time_in_twenty() {
        for kind in [[0.0, 0.0], [0.0, 0.8], [0.6, 0.0], [0.85, 0.3]] {
            let cases =
                [(0.5, Conclusion::Same), (0.55, Conclusion::Better), (0.45, Conclusion::Worse)];
            let rates = cases.map(|(score, right)| error_rate(score, kind, right));
            println!("draws and repeats {kind:?}: {rates:?}");
            assert!(rates.iter().all(|rate| (0.002..=0.05).contains(rate)), "{kind:?}: {rates:?}");
        }
    }
}
