//! Adds up authors' points by rank over several matches.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::Leaderboard;
use crate::model::spec::author_key;

/// The points of the authors in the matches that have been added.
#[derive(Debug)]
pub struct Season {
    /// For the first rank, the second, and so on.
    points: Vec<u64>,
    /// By each author's key, with the first spelling of the name.
    placings: BTreeMap<String, (String, Vec<Placing>)>,
}

/// How an author did in one match.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Placing {
    #[serde(rename = "match")]
    pub of_match: String,
    /// The author's best entry.
    pub contestant: String,
    /// Among the authors.
    pub rank: usize,
    pub points: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct SeasonStanding {
    /// From 1. Equal points share a rank, and the next ranks are skipped.
    pub rank: usize,
    pub author: String,
    pub points: u64,
    /// Of the matches that the author entered.
    pub matches: Vec<Placing>,
}

impl Season {
    pub fn new(points: Vec<u64>) -> Self {
        Self { points, placings: BTreeMap::new() }
    }

    /// Ranks each author by their best entry, so that sending more entries neither earns more
    /// points nor takes any from other authors.
    pub fn add(&mut self, name: &str, board: &Leaderboard<'_>) {
        let mut seen = HashSet::new();
        let bests: Vec<_> = board
            .rows
            .iter()
            .filter(|row| seen.insert(author_key(&row.contestant.author)))
            .collect();
        for row in &bests {
            let ahead = bests.partition_point(|other| other.rank < row.rank);
            let author = &row.contestant.author;
            self.placings.entry(author_key(author)).or_insert((author.clone(), Vec::new())).1.push(
                Placing {
                    of_match: name.into(),
                    contestant: row.contestant.name.clone(),
                    rank: ahead + 1,
                    points: self.points.get(ahead).copied().unwrap_or(0),
                },
            );
        }
    }

    /// From first to last. Authors with equal points are in alphabetical order.
    pub fn standings(self) -> Vec<SeasonStanding> {
        let standing = |(author, matches): (String, Vec<Placing>)| {
            let points = matches.iter().map(|placing| placing.points).sum();
            SeasonStanding { rank: 1, author, points, matches }
        };
        let mut rows: Vec<_> = self.placings.into_values().map(standing).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.points));
        for at in 1..rows.len() {
            let above = &rows[at - 1];
            rows[at].rank = if above.points == rows[at].points { above.rank } else { at + 1 };
        }
        rows
    }
}
