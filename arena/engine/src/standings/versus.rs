//! The standings of a versus match: every stored game counts, and contestants are ranked by rating.

use std::ops::Range;

use super::rating::{Pairing, Ratings};
use super::{Estimate, Leaderboard, Standing, Tally, prizes, rank};
use crate::model::results::{Results, Summary};
use crate::model::spec::Ranking;
use crate::model::versus::{self, DRAW, WIN};

/// A contestant's games, against everybody or against one opponent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Record {
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    /// These are among the losses, or among the draws if the opponent lost in the same turn.
    pub forfeits: u64,
    pub attack: u64,
}

impl Record {
    fn add(&mut self, game: &Summary) {
        self.games += 1;
        *match game.score.points {
            WIN => &mut self.wins,
            DRAW => &mut self.draws,
            _ => &mut self.losses,
        } += 1;
        self.forfeits += u64::from(versus::is_forfeit(game.end));
        self.attack = self.attack.saturating_add(versus::attack(game.score));
    }

    /// The share of the points that it could have had. `None` without a game.
    pub fn score(&self) -> Option<f64> {
        (self.games > 0).then(|| (self.wins as f64 + self.draws as f64 / 2.0) / self.games as f64)
    }
}

/// What a standing has in versus alone.
#[derive(Clone, Debug)]
pub struct VersusStanding {
    pub rating: Estimate,
    pub record: Record,
    /// `None` if no piece has locked.
    pub attack_per_piece: Option<f64>,
    /// By the opponent's place in the match's list.
    pub against: Vec<Record>,
}

pub(super) fn leaderboard(results: &Results, scenarios: Range<usize>) -> Leaderboard<'_> {
    let (of, count) = (&results.of, results.of.contestants.len());
    let mut sums =
        vec![(Tally::default(), Record::default(), vec![Record::default(); count]); count];
    let pairing = |&contestants: &[usize; 2]| (Pairing { contestants, samples: Vec::new() }, None);
    let mut pairings: Vec<_> = of.pairings.iter().map(pairing).collect();
    for (at, sides) in results.games.chunks(2).enumerate() {
        let slot = of.slot(2 * at);
        let ([Some(first), Some(second)], true) = (sides, scenarios.contains(&slot.scenario))
        else {
            continue;
        };
        let (pairing, last_seed) = &mut pairings[at % of.pairings.len()];
        let [a, b] = pairing.contestants;
        for (game, own, opponent) in [(first, a, b), (second, b, a)] {
            let (tally, record, against) = &mut sums[own];
            tally.add(game);
            record.add(game);
            against[opponent].add(game);
        }
        let seed = Some(of.seed_number(slot.game));
        let [games, score] = pairing.samples.pop_if(|_| *last_seed == seed).unwrap_or_default();
        pairing
            .samples
            .push([games + 1.0, score + first.score.points.min(WIN) as f64 / WIN as f64]);
        *last_seed = seed;
    }
    let pairings: Vec<_> = pairings.into_iter().map(|(pairing, _)| pairing).collect();
    let ratings = Ratings::fit(count, &pairings);
    let games = sums.iter().map(|(_, record, _)| record.games).sum::<u64>() / 2;
    let standing = |(index, (tally, record, against)): (usize, (Tally, Record, _))| {
        let attack_per_piece =
            (tally.pieces > 0).then(|| record.attack as f64 / tally.pieces as f64);
        Standing {
            rank: 1,
            index,
            contestant: &of.contestants[index],
            prize: None,
            tally,
            points: Estimate::default(),
            share: Estimate::default(),
            close_to_next: false,
            lifetime: None,
            versus: Some(VersusStanding {
                rating: ratings.rating(index),
                record,
                attack_per_piece,
                against,
            }),
        }
    };
    let mut rows: Vec<_> = sums.into_iter().enumerate().map(standing).collect();
    rank(&mut rows, Ranking::Rating);
    // A contestant without a game has no rating, and is last.
    let rated = rows.partition_point(|row| row.score(Ranking::Rating).mean.is_some());
    let prize_notes = prizes::award(&mut rows[..rated], &|a, b| ratings.lead(a, b));
    Leaderboard { games, rows, prize_notes }
}
