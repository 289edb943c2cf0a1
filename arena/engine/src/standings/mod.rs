//! Ranks a match's contestants, overall and by scenario, on the games that all of them have played.

mod conditions;
mod estimate;
mod faults;
mod lifetime;
mod notes;
mod prizes;
mod rating;
mod sample;
mod season;
#[cfg(test)]
mod tests;
mod versus;

pub use estimate::{Estimate, t95};
pub use faults::{Faults, is_fault, is_faulty_end};
pub use lifetime::Lifetime;
pub use notes::{Note, notable_share};
pub use prizes::{Prize, PrizeNote, PrizeNoteKind};
pub use rating::{ELO, MEAN_RATING};
pub use sample::{Sample, Tally, relative};
pub use season::{Placing, Season, SeasonStanding};
pub use versus::{Record, VersusStanding};

use crate::model::results::Results;
use crate::model::spec::{Contestant, Ranking};

/// Mean shares and ratings that are closer than these differ only by rounding.
const SAME_SHARE: f64 = 1e-12;
const SAME_RATING: f64 = 1e-6;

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
        let board = |scenarios| match results.of.is_versus() {
            true => versus::leaderboard(results, scenarios),
            false => Leaderboard::new(results, &Sample::new(results, scenarios)),
        };
        let overall = board(0..results.of.scenarios.len());
        let scenarios = match results.of.scenarios.len() {
            1 => vec![overall.clone()],
            count => (0..count).map(|at| board(at..at + 1)).collect(),
        };
        let notes = notes::find(results, &overall, &scenarios);
        Self { results, overall, scenarios, notes }
    }
}

/// The contestants from first to last, overall or in one scenario.
#[derive(Clone, Debug)]
pub struct Leaderboard<'a> {
    /// How many games of each contestant are compared. In versus, how many games there are in all.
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
    pub versus: Option<VersusStanding>,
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
                versus: None,
            }
        };
        let mut rows: Vec<_> = results.of.contestants.iter().enumerate().map(standing).collect();
        rank(&mut rows, ranking);
        let lead = |a, b| sample.lead(a, b, ranking);
        let prize_notes =
            if sample.games() > 0 { prizes::award(&mut rows, &lead) } else { Vec::new() };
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
            Ranking::Rating => self.versus.as_ref().map(|it| it.rating).unwrap_or_default(),
        }
    }
}

/// Sorts the rows. Those of one rank keep the match's order.
fn rank(rows: &mut [Standing<'_>], ranking: Ranking) {
    let score = |row: &Standing<'_>| row.score(ranking).mean.unwrap_or(f64::MIN);
    rows.sort_by(|a, b| match ranking {
        Ranking::Total => b.tally.points.cmp(&a.tally.points),
        Ranking::Relative | Ranking::Rating => score(b).total_cmp(&score(a)),
    });
    for at in 1..rows.len() {
        let (above, row) = (&rows[at - 1], &rows[at]);
        let is_equal = match ranking {
            Ranking::Total => above.tally.points == row.tally.points,
            Ranking::Relative => score(above) - score(row) < SAME_SHARE,
            Ranking::Rating => score(above) - score(row) < SAME_RATING,
        };
        rows[at].rank = if is_equal { above.rank } else { at + 1 };
    }
    rows.sort_by_key(|row| (row.rank, row.index));
}
