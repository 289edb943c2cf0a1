//! Awards the prizes, and says what a reader must know about each.

use std::collections::HashSet;

use serde::Serialize;

use super::{Estimate, Standing};
use crate::model::spec::author_key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prize {
    First,
    Second,
}

impl Prize {
    pub const ALL: [Self; 2] = [Self::First, Self::Second];

    pub fn name(self) -> &'static str {
        match self {
            Self::First => "first",
            Self::Second => "second",
        }
    }
}

/// Something to say next to a prize, about an entry that did not win it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrizeNote<'a> {
    pub prize: Prize,
    pub kind: PrizeNoteKind,
    /// The name of that entry.
    pub contestant: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum PrizeNoteKind {
    /// The entry was next in line, and the winner's lead over it is not significant.
    NotSignificant,
    /// The entry was skipped because its author has a first prize.
    SameAuthor,
    /// The entry was skipped because it is a `recent_winner`.
    RecentWinner,
}

impl PrizeNote<'_> {
    /// A whole sentence, with the entry's name unescaped.
    pub fn text(&self) -> String {
        let name = self.contestant;
        match self.kind {
            PrizeNoteKind::NotSignificant => format!("The lead over {name} is not significant."),
            PrizeNoteKind::SameAuthor => format!("Skips {name}: same author as the first prize."),
            PrizeNoteKind::RecentWinner => format!("Skips {name}: a recent winner."),
        }
    }
}

/// Sets the `prize` and `close_to_next` of the rows, which are ranked. `lead` takes two `index`es.
pub(super) fn award<'a>(
    rows: &mut [Standing<'a>],
    lead: &dyn Fn(usize, usize) -> Estimate,
) -> Vec<PrizeNote<'a>> {
    for at in 1..rows.len() {
        rows[at - 1].close_to_next = rows[at - 1].rank == rows[at].rank
            || !lead(rows[at - 1].index, rows[at].index).is_significant();
    }
    let entered: Vec<_> = rows.iter().filter(|row| !row.contestant.is_house).cloned().collect();
    let first_rank = entered.first().map_or(0, |row| row.rank);
    let (firsts, others) = entered.split_at(entered.partition_point(|row| row.rank == first_rank));
    let authors: HashSet<_> = firsts.iter().map(|row| author_key(&row.contestant.author)).collect();
    let reason_to_skip =
        |row: &Standing<'_>| match authors.contains(&author_key(&row.contestant.author)) {
            true => Some(PrizeNoteKind::SameAuthor),
            false => row.contestant.recent_winner.then_some(PrizeNoteKind::RecentWinner),
        };
    let eligible: Vec<_> =
        others.iter().filter(|row| reason_to_skip(row).is_none()).cloned().collect();
    let second_rank = eligible.first().map_or(usize::MAX, |row| row.rank);
    let (seconds, behind) =
        eligible.split_at(eligible.partition_point(|row| row.rank == second_rank));

    let note = |prize, kind, row: &Standing<'a>| PrizeNote {
        prize,
        kind,
        contestant: &row.contestant.name,
    };
    let doubt = |prize, winners: &[Standing<'a>], rivals: &[Standing<'a>]| {
        let is_close = |rival: &&Standing<'a>| {
            winners.iter().any(|winner| !lead(winner.index, rival.index).is_significant())
        };
        let mut next_in_line = rivals.iter().take_while(|rival| rival.rank == rivals[0].rank);
        next_in_line.find(is_close).map(|rival| note(prize, PrizeNoteKind::NotSignificant, rival))
    };
    let skipped = others.iter().take_while(|row| row.rank <= second_rank);
    let mut notes: Vec<_> = doubt(Prize::First, firsts, others).into_iter().collect();
    notes.extend(skipped.filter_map(|row| Some(note(Prize::Second, reason_to_skip(row)?, row))));
    notes.extend(doubt(Prize::Second, seconds, behind));

    for row in rows.iter_mut().filter(|row| !row.contestant.is_house) {
        let is_second = seconds.iter().any(|second| second.index == row.index);
        row.prize = if row.rank == first_rank {
            Some(Prize::First)
        } else {
            is_second.then_some(Prize::Second)
        };
    }
    notes
}
