//! Takes games as they end, judges their pairs in seed order, and gives the verdict.

use std::collections::HashMap;
use std::str::FromStr;

use crate::model::results::Slot;
use crate::model::versus::WIN;
use crate::standings::{ELO, relative};

use super::sequential::Evidence;
use super::sprt::{Sprt, elo};

/// The largest difference that does not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Margin {
    /// In versus, Elo points.
    Points(f64),
    /// Of the second contestant's mean. In versus, of all points.
    Percent(f64),
}

impl FromStr for Margin {
    type Err = &'static str;

    fn from_str(typed: &str) -> Result<Self, Self::Err> {
        let percent = typed.trim().strip_suffix('%');
        let number = percent.unwrap_or(typed).trim().replace('_', "").parse().ok();
        let number = number.filter(|number: &f64| number.is_finite() && number.is_sign_positive());
        let number = number.ok_or("give a percentage such as 2%, or points such as 500")?;
        Ok(if percent.is_some() { Self::Percent(number) } else { Self::Points(number) })
    }
}

/// How the first contestant stands to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Better,
    Worse,
    /// Within the margin.
    Same,
    Undecided,
}

#[derive(Clone, Debug)]
pub struct Judge {
    pub margin: Margin,
    /// The number of pairs, if it was fixed ahead.
    pub fixed_pairs: Option<u64>,
    scenarios: usize,
    evidence: Evidence,
    /// In versus. A pair is then the games of one seed, and a score is a percentage of their points.
    pub sprt: Option<Sprt>,
    verdict: Conclusion,
    /// Games that ended before their turn. Quick games are mostly low scores, so taking pairs as
    /// they come would bias the stop.
    early: HashMap<u64, Vec<[Option<f64>; 2]>>,
}

impl Judge {
    pub fn new(margin: Margin) -> Self {
        let (evidence, verdict) = (Evidence::default(), Conclusion::Undecided);
        Self {
            margin,
            fixed_pairs: None,
            scenarios: 1,
            evidence,
            sprt: None,
            verdict,
            early: HashMap::new(),
        }
    }

    /// With several scenarios, a contestant's score on a seed is the mean of its relative scores, in percent.
    pub fn with_plan(self, scenarios: usize, fixed_pairs: Option<u64>) -> Self {
        Self { scenarios, fixed_pairs, ..self }
    }

    pub fn for_versus(self) -> Self {
        Self { sprt: Some(Sprt::new(self.margin_elo())), ..self }
    }

    pub fn margin_elo(&self) -> f64 {
        match self.margin {
            Margin::Points(points) => points,
            Margin::Percent(percent) => elo(0.5 + percent.min(49.0) / 100.0),
        }
    }

    pub fn is_relative(&self) -> bool {
        self.scenarios > 1 && self.sprt.is_none()
    }

    /// The scores on the next seed, once all its games are in.
    fn next_pair(&self) -> Option<[f64; 2]> {
        let mut scores = [0.0; 2];
        let games = self.early.get(&self.evidence.pairs())?;
        for &[a, b] in games {
            let pair = [a?, b?];
            for (score, points) in scores.iter_mut().zip(pair) {
                let share = relative(points, pair[0].max(pair[1]));
                *score += match self.sprt {
                    Some(_) => 100.0 * points / (WIN as usize * games.len()) as f64,
                    None if self.is_relative() => 100.0 * share / self.scenarios as f64,
                    None => points,
                };
            }
        }
        Some(scores)
    }

    /// The half-width of the interval for the difference.
    pub fn ci95(&self) -> Option<f64> {
        match (self.fixed_pairs, self.sprt) {
            (None, None) => self.evidence.ci95(),
            _ => self.evidence.fixed_ci95(),
        }
    }

    /// Whether this game let another pair be judged. A verdict is final.
    pub fn hear(&mut self, slot: Slot, points: u64) -> bool {
        let before = self.evidence.pairs();
        let each = 1 + u64::from(self.sprt.is_some());
        let games = self.early.entry(slot.game / each);
        let games = games.or_insert_with(|| vec![[None; 2]; self.scenarios * each as usize]);
        games[slot.scenario + self.scenarios * (slot.game % each) as usize][slot.contestant] =
            Some(points as f64);
        while !self.is_decided()
            && let Some(pair) = self.next_pair()
        {
            self.early.remove(&self.evidence.pairs());
            self.add(pair);
        }
        self.evidence.pairs() > before
    }

    /// Judges the next pair.
    pub(super) fn add(&mut self, pair: [f64; 2]) {
        self.evidence.add(pair);
        if let (Some(sprt), None) = (&mut self.sprt, self.fixed_pairs) {
            self.verdict = sprt.add(pair[0] / 100.0);
            return;
        }
        let lead = self.evidence.difference();
        let is_due = self.fixed_pairs.is_none_or(|pairs| self.evidence.pairs() == pairs);
        self.verdict = match self.ci95().filter(|_| is_due) {
            Some(ci95) if lead > ci95 => Conclusion::Better,
            Some(ci95) if lead < -ci95 => Conclusion::Worse,
            Some(ci95) if lead.abs() + ci95 <= self.margin_points() => Conclusion::Same,
            _ => Conclusion::Undecided,
        };
    }

    pub fn margin_points(&self) -> f64 {
        match self.margin {
            _ if self.sprt.is_some() => 100.0 * (self.margin_elo() / ELO / 2.0).tanh(),
            Margin::Points(points) => points,
            // A mean below one point counts as one, or two that never score would never be the same.
            Margin::Percent(percent) => percent / 100.0 * self.evidence.mean(1).max(1.0),
        }
    }

    pub fn evidence(&self) -> &Evidence {
        &self.evidence
    }

    pub fn verdict(&self) -> Conclusion {
        self.verdict
    }

    pub fn is_decided(&self) -> bool {
        self.verdict != Conclusion::Undecided
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_margin_is_a_percentage_or_points() {
        assert_eq!(" 2.5 % ".parse(), Ok(Margin::Percent(2.5)));
        assert_eq!("1_000".parse(), Ok(Margin::Points(1000.0)));
        assert_eq!("0".parse(), Ok(Margin::Points(0.0)));
        for bad in ["", "%", "-1", "nan", "inf%", "5%%", "2,5%"] {
            assert!(bad.parse::<Margin>().is_err(), "{bad}");
        }
    }

    #[test]
    fn the_order_in_which_games_end_changes_nothing() {
        // The first contestant's quick losses all end before any of its long wins.
        let points = |slot: Slot| [[0, 100], [900, 100]][slot.game as usize % 2][slot.contestant];
        let slot = |index: u64| Slot {
            game: index / 2,
            scenario: 0,
            contestant: index as usize % 2,
            opponent: None,
        };
        let mut slots: Vec<_> = (0..400).map(slot).collect();
        let judged = |slots: &[Slot]| {
            let mut judge = Judge::new(Margin::Percent(2.0));
            slots.iter().for_each(|&slot| _ = judge.hear(slot, points(slot)));
            (judge.verdict(), judge.evidence().pairs(), judge.evidence().difference())
        };
        let in_order = judged(&slots);
        assert!(in_order.0 == Conclusion::Better && in_order.1 < 200, "{in_order:?}");
        slots.sort_by_key(|&slot| points(slot));
        assert_eq!(judged(&slots), in_order);
    }
}
