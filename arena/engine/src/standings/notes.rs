//! What a reader must know before trusting the standings.

use std::collections::BTreeSet;

use serde::Serialize;
use tetris_sdk::{End, Rules};

use super::Leaderboard;
use crate::common::text::grouped;
use crate::model::results::Results;
use crate::model::spec::{Ranking, Scenario};

/// A scenario decides the total if it has this share of the gaps between first and last.
const DECIDING_SHARE: f64 = 0.8;
const MAX_NAMES: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    pub kind: &'static str,
    /// Whole sentences, with users' names unescaped.
    pub text: String,
}

pub fn of(results: &Results, boards: &[Leaderboard<'_>]) -> Vec<Note> {
    let census = Census::of(results);
    let scenarios = results.of.scenarios.iter().zip(boards);
    let mut notes = vec![
        ("missing_games", missing(results, &census, boards)),
        ("deciding_scenario", deciding(results, boards)),
    ];
    notes.extend(scenarios.map(|(scenario, board)| ("cut_short", cut_short(scenario, board))));
    notes.push(("unlike_machines", unlike_machines(results, &census)));
    notes.push(("flagged_games", flagged(results, &census)));
    notes.into_iter().filter_map(|(kind, text)| Some(Note { kind, text: text? })).collect()
}

/// What one pass over the plan finds.
struct Census {
    /// By contestant.
    missing: Vec<u64>,
    flagged: Vec<u64>,
    /// The machines of the timed games that are compared.
    machines: BTreeSet<u16>,
}

impl Census {
    fn of(results: &Results) -> Self {
        let count = results.of.contestants.len();
        let mut census =
            Self { missing: vec![0; count], flagged: vec![0; count], machines: BTreeSet::new() };
        for (round, scenario) in
            results.games.chunks(count.max(1)).zip(results.of.scenarios.iter().cycle())
        {
            for (contestant, game) in round.iter().enumerate() {
                match game {
                    Some(game) => census.flagged[contestant] += u64::from(game.flagged),
                    None => census.missing[contestant] += 1,
                }
            }
            if results.machines.len() > 1
                && scenario.time.is_some()
                && round.iter().all(Option::is_some)
            {
                census.machines.extend(round.iter().flatten().map(|game| game.machine));
            }
        }
        census
    }
}

fn missing(results: &Results, census: &Census, boards: &[Leaderboard<'_>]) -> Option<String> {
    let missing: u64 = census.missing.iter().sum();
    let (planned, compared) =
        (results.games.len() as u64, boards.iter().map(|board| board.games).sum::<u64>());
    (missing > 0).then(|| {
        format!(
            "{} of {} planned games {} missing, so each contestant is ranked on the {} of {} that \
             all have played. Running the match again plays the rest.",
            grouped(missing),
            grouped(planned),
            if missing == 1 { "is" } else { "are" },
            grouped(compared),
            grouped(planned / census.missing.len() as u64),
        )
    })
}

fn deciding(results: &Results, boards: &[Leaderboard<'_>]) -> Option<String> {
    if results.of.ranking != Ranking::Total
        || boards.iter().filter(|board| board.games > 0).count() < 2
    {
        return None;
    }
    let gap = |board: &Leaderboard<'_>| match &board.rows[..] {
        [first, .., last] => (first.tally.points - last.tally.points) as f64,
        _ => 0.0,
    };
    let all: f64 = boards.iter().map(gap).sum();
    let at = boards.iter().position(|board| all > 0.0 && gap(board) >= DECIDING_SHARE * all)?;
    Some(format!(
        "The scenario \"{}\" decides the total: it makes {:.0}% of the gaps between first and last. \
         With \"ranking: relative\", every scenario weighs the same.",
        results.of.scenarios[at].name,
        (gap(&boards[at]) / all * 100.0).floor(),
    ))
}

fn cut_short(scenario: &Scenario, board: &Leaderboard<'_>) -> Option<String> {
    let ends = board.rows.iter().flat_map(|row| row.tally.ends());
    let cut: u64 = ends
        .filter(|(end, _)| matches!(end, End::PieceLimit | End::OutOfTime))
        .map(|(_, count)| count)
        .sum();
    (scenario.setup.rules() == Rules::Research && cut > 0).then(|| {
        format!(
            "A limit cut short {} of {} research games in \"{}\", so those means are lower bounds, \
             not to be set beside published figures.",
            grouped(cut),
            grouped(board.games * board.rows.len() as u64),
            scenario.name,
        )
    })
}

fn unlike_machines(results: &Results, census: &Census) -> Option<String> {
    let name = |&machine: &u16| results.machines.get(usize::from(machine)).cloned();
    (census.machines.len() > 1).then(|| {
        format!(
            "Timed games come from unlike machines, and a faster one earns more points: {}.",
            some_of(census.machines.iter().filter_map(name).collect()),
        )
    })
}

fn flagged(results: &Results, census: &Census) -> Option<String> {
    let counts =
        results.of.contestants.iter().zip(&census.flagged).filter(|(_, count)| **count > 0);
    let names: Vec<_> = counts
        .map(|(contestant, &count)| format!("{} ({})", contestant.name, grouped(count)))
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "Flagged games took longer than their clock and ticks explain, because the machine was \
             busy or the clock was tampered with: {}.",
            some_of(names),
        )
    })
}

fn some_of(mut names: Vec<String>) -> String {
    if names.len() > MAX_NAMES {
        let more = format!("and {} more", names.len() - MAX_NAMES);
        names.splice(MAX_NAMES.., [more]);
    }
    names.join("; ")
}
