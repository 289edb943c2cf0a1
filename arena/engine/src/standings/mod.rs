//! Ranks a match's contestants, overall and by scenario, on the games that all of them have played.

mod conditions;
mod estimate;
mod faults;
mod lifetime;
mod notes;
mod prizes;
mod sample;
mod season;
#[cfg(test)]
mod tests;

pub use estimate::{Estimate, t95};
pub use faults::{Faults, is_fault, is_faulty_end};
pub use lifetime::Lifetime;
pub use notes::{Note, notable_share};
pub use prizes::{Prize, PrizeNote, PrizeNoteKind};
pub use sample::{Sample, Tally, relative};
pub use season::{Placing, Season, SeasonStanding};

use crate::model::results::Results;
use crate::model::spec::{Contestant, Ranking};

/// Mean shares that are closer than this differ only by rounding.
const SAME_SHARE: f64 = 1e-12;

#[derive(Clone, Debug)]
pub struct Standings<'a> {
    pub results: &'a Results,
    pub overall: Leaderboard<'a>,
    /// In the match's order.
    pub scenarios: Vec<Leaderboard<'a>>,
    pub notes: Vec<Note>,
}

impl<'a> Standings<'a> {
    pub fn new(results: &'a Results) -> Self {
        let overall = Leaderboard::new(results, &Sample::overall(results));
        let scenarios = match results.of.scenarios.len() {
            1 => vec![overall.clone()],
            count => (0..count)
                .map(|at| Leaderboard::new(results, &Sample::scenario(results, at)))
                .collect(),
        };
        let notes = notes::find(results, &overall, &scenarios);
        Self { results, overall, scenarios, notes }
    }
}

/// The contestants from first to last, overall or in one scenario.
#[derive(Clone, Debug)]
pub struct Leaderboard<'a> {
    /// How many games of each contestant are compared.
    pub games: u64,
    pub rows: Vec<Standing<'a>>,
    pub prize_notes: Vec<PrizeNote<'a>>,
}

#[derive(Clone, Debug)]
pub struct Standing<'a> {
    /// From 1. Equal scores share a rank, and the next ranks are skipped.
    pub rank: usize,
    /// The contestant's place in the match's list.
    pub index: usize,
    pub contestant: &'a Contestant,
    pub prize: Option<Prize>,
    pub tally: Tally,
    pub points: Estimate,
    /// Points as a share of the best on the same game.
    pub share: Estimate,
    /// Its lead over the next row is not significant.
    pub close_to_next: bool,
    /// In one scenario whose rules measure lifetime, and `None` anywhere else.
    pub lifetime: Option<Lifetime>,
}

impl<'a> Leaderboard<'a> {
    fn new(results: &'a Results, sample: &Sample) -> Self {
        let ranking = results.of.ranking;
        let measures_lifetime = matches!(&results.of.scenarios[sample.scenarios()], [only] if only.setup.rules().measures_lifetime());
        let standing = |(index, contestant)| {
            let (tally, points) = (sample.tally(index), sample.score(index, Ranking::Total));
            Standing {
                rank: 1,
                index,
                contestant,
                prize: None,
                tally,
                points,
                share: sample.score(index, Ranking::Relative),
                close_to_next: false,
                // Under such rules a point is a row.
                lifetime: measures_lifetime.then(|| Lifetime::new(&tally, points)).flatten(),
            }
        };
        let mut rows: Vec<_> = results.of.contestants.iter().enumerate().map(standing).collect();
        rank(&mut rows, ranking);
        let mut prize_notes = Vec::new();
        if sample.games() > 0 {
            for at in 1..rows.len() {
                let lead = sample.lead(rows[at - 1].index, rows[at].index, ranking);
                rows[at - 1].close_to_next =
                    rows[at - 1].rank == rows[at].rank || !lead.is_significant();
            }
            prize_notes = prizes::award(&mut rows, sample, ranking);
        }
        Self { games: sample.games(), rows, prize_notes }
    }

    pub fn winners(&self, prize: Prize) -> impl Iterator<Item = &'a Contestant> {
        self.rows.iter().filter(move |row| row.prize == Some(prize)).map(|row| row.contestant)
    }
}

impl Standing<'_> {
    /// What this ranking goes by.
    pub fn score(&self, ranking: Ranking) -> Estimate {
        match ranking {
            Ranking::Total => self.points,
            Ranking::Relative => self.share,
        }
    }
}

/// Sorts the rows. Those of one rank keep the match's order.
fn rank(rows: &mut [Standing<'_>], ranking: Ranking) {
    let share = |row: &Standing<'_>| row.share.mean.unwrap_or(0.0);
    rows.sort_by(|a, b| match ranking {
        Ranking::Total => b.tally.points.cmp(&a.tally.points),
        Ranking::Relative => share(b).total_cmp(&share(a)),
    });
    for at in 1..rows.len() {
        let (above, row) = (&rows[at - 1], &rows[at]);
        let is_equal = match ranking {
            Ranking::Total => above.tally.points == row.tally.points,
            Ranking::Relative => share(above) - share(row) < SAME_SHARE,
        };
        rows[at].rank = if is_equal { above.rank } else { at + 1 };
    }
    rows.sort_by_key(|row| (row.rank, row.index));
}
