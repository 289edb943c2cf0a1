//! Takes games as they end, judges their pairs in seed order, and gives the verdict.

use std::collections::HashMap;
use std::str::FromStr;

use crate::model::results::Slot;

use super::sequential::Evidence;

/// The largest difference that does not matter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Margin {
    Points(f64),
    /// Of the second contestant's mean.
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
    evidence: Evidence,
    verdict: Conclusion,
    /// Games that ended before their turn. Quick games are mostly low scores, so taking pairs as
    /// they come would bias the stop.
    early: HashMap<u64, [Option<f64>; 2]>,
}

impl Judge {
    pub fn new(margin: Margin) -> Self {
        let (evidence, verdict) = (Evidence::default(), Conclusion::Undecided);
        Self { margin, evidence, verdict, early: HashMap::new() }
    }

    /// Whether this game let another pair be judged. A verdict is final.
    pub fn hear(&mut self, slot: Slot, points: u64) -> bool {
        let before = self.evidence.pairs();
        self.early.entry(slot.game).or_default()[slot.contestant] = Some(points as f64);
        while !self.is_decided()
            && let Some(&[Some(a), Some(b)]) = self.early.get(&self.evidence.pairs())
        {
            self.early.remove(&self.evidence.pairs());
            self.add([a, b]);
        }
        self.evidence.pairs() > before
    }

    /// Judges the next pair.
    pub(super) fn add(&mut self, pair: [f64; 2]) {
        self.evidence.add(pair);
        let lead = self.evidence.difference();
        self.verdict = match self.evidence.ci95() {
            Some(ci95) if lead > ci95 => Conclusion::Better,
            Some(ci95) if lead < -ci95 => Conclusion::Worse,
            Some(ci95) if lead.abs() + ci95 <= self.margin_points() => Conclusion::Same,
            _ => Conclusion::Undecided,
        };
    }

    pub fn margin_points(&self) -> f64 {
        match self.margin {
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
        let slot =
            |index: u64| Slot { game: index / 2, scenario: 0, contestant: index as usize % 2 };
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
