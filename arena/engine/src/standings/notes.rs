//! What a reader must know before trusting the standings.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use serde::Serialize;
use tetris_common::text::grouped;

use super::Leaderboard;
use super::conditions::{Upset, upset};
use super::lifetime::is_cut_short;
use crate::model::results::Results;
use crate::model::spec::{Contestant, Ranking, Scenario};

/// A scenario decides the total if it has this share of the gaps between first and last.
const DECIDING_SHARE: f64 = 0.8;
const MAX_NAMES: usize = 5;
const LACKS_LOG: &str = "The result file was copied without its \"-wal\" file, so the latest games \
    may be missing. Copy it again after any command has opened the original.";

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Note {
    pub kind: &'static str,
    /// Whole sentences, with users' names unescaped.
    pub text: String,
}

impl Note {
    pub const UNEQUAL_CONDITIONS: &str = "unequal_conditions";
}

pub fn find(results: &Results, overall: &Leaderboard<'_>, boards: &[Leaderboard<'_>]) -> Vec<Note> {
    let census = Census::new(results);
    let scenarios = results.of.scenarios.iter().zip(boards);
    let mut notes = vec![
        ("incomplete_copy", results.lacks_log.then(|| LACKS_LOG.into())),
        ("missing_games", missing(results, &census, boards)),
        ("deciding_scenario", deciding(results, boards)),
    ];
    notes.extend(scenarios.map(|(scenario, board)| ("cut_short", cut_short(scenario, board))));
    notes.push(("unlike_machines", unlike_machines(results, &census)));
    notes.push((Note::UNEQUAL_CONDITIONS, unequal_conditions(results, overall, boards)));
    notes.push(("flagged_games", flagged(results, &census)));
    notes.push(("interpreted", interpreted(overall)));
    notes.extend(same_versions(results).map(|text| ("same_version", Some(text))));
    for Contestant { name, note, refused_update, .. } in &results.of.contestants {
        notes.push(("entry_description", note.as_ref().map(|note| format!("{name}: {note}"))));
        let text = |why: &String| {
            format!(
                "{name} plays its last good version, because its newest was refused: {}",
                why.lines().next().unwrap_or_default().trim_end_matches(':')
            )
        };
        notes.push(("last_good_version", refused_update.as_ref().map(text)));
    }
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
    fn new(results: &Results) -> Self {
        let count = results.of.contestants.len();
        let mut census =
            Self { missing: vec![0; count], flagged: vec![0; count], machines: BTreeSet::new() };
        if results.of.is_versus() {
            return census;
        }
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
                && scenario.is_timed()
                && round.iter().all(Option::is_some)
            {
                census.machines.extend(round.iter().flatten().map(|game| game.machine));
            }
        }
        census
    }
}

fn missing(results: &Results, census: &Census, boards: &[Leaderboard<'_>]) -> Option<String> {
    let remedy = if results.of.is_closed { "" } else { " Running the match again plays the rest." };
    if results.of.is_versus() {
        let planned = results.of.games_in(results.games.len() as u64);
        let played: u64 = boards.iter().map(|board| board.games).sum();
        let (missing, planned) = (planned - played, grouped(planned));
        return (missing > 0).then(|| {
            format!("The ratings lack {} of {planned} planned games.{remedy}", grouped(missing))
        });
    }
    let missing: u64 = census.missing.iter().sum();
    let (planned, compared) =
        (results.games.len() as u64, boards.iter().map(|board| board.games).sum::<u64>());
    (missing > 0).then(|| {
        format!(
            "{} of {} planned games {} missing, so each contestant is ranked on the {} of {} that \
             all have played.{remedy}",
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
    let cut: u64 = ends.filter(|(end, _)| is_cut_short(*end)).map(|(_, count)| count).sum();
    (scenario.setup.rules().measures_lifetime() && cut > 0).then(|| {
        format!(
            "A limit cut short {} of {} research games in \"{}\", so those means are lower bounds, \
             and cannot be compared with published figures. The estimated lifetimes allow for \
             the unfinished games.",
            grouped(cut),
            grouped(board.games * board.rows.len() as u64),
            scenario.name,
        )
    })
}

fn unlike_machines(results: &Results, census: &Census) -> Option<String> {
    if results.unlike_games > 0 {
        return Some(format!(
            "{} timed games count as missing, because their seeds were not played on one kind of \
             machine by every contestant. Running the match again plays those seeds together.",
            grouped(results.unlike_games)
        ));
    }
    let name = |&machine: &u16| results.machines.get(usize::from(machine)).cloned();
    (census.machines.len() > 1).then(|| {
        format!(
            "Timed games come from different kinds of machine, so the seeds of a faster one weigh \
             more in a total: {}.",
            some_of(census.machines.iter().filter_map(name).collect()),
        )
    })
}

fn unequal_conditions(
    results: &Results,
    overall: &Leaderboard<'_>,
    boards: &[Leaderboard<'_>],
) -> Option<String> {
    let of = &results.of;
    let in_scenario = |(at, board)| {
        let found = upset(results, at..at + 1, board)?;
        Some((found, format!(" in \"{}\"", of.scenarios[at].name)))
    };
    let (Upset { favoured, hindered, advantage }, place) = upset(results, 0..boards.len(), overall)
        .map(|found| (found, String::new()))
        .or_else(|| boards.iter().enumerate().filter(|_| boards.len() > 1).find_map(in_scenario))?;
    let remedy = match &of.rerun {
        _ if of.is_closed => String::new(),
        Some(command) => format!(" To play the games again together, run: {command}"),
        None => " To play the games again together, repeat \"arena run\" with --fresh.".into(),
    };
    Some(format!(
        "Timed games ran under conditions different enough to change a rank: the machine gave {} \
         about {:.0}% more computing time than {}{place}.{remedy}",
        of.contestants[favoured].name,
        advantage * 100.0,
        of.contestants[hindered].name,
    ))
}

/// A note for each set of entries that are one version, in the match's order.
fn same_versions(results: &Results) -> impl Iterator<Item = String> {
    let contestants = &results.of.contestants;
    let mut versions: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, contestant) in contestants.iter().enumerate() {
        versions.entry(&contestant.version).or_default().push(index);
    }
    let mut groups: Vec<_> = versions.into_values().filter(|group| group.len() > 1).collect();
    groups.sort();
    groups.into_iter().map(|group| {
        let names = group.iter().map(|&index| contestants[index].name.clone());
        format!(
            "These entries are the same version, so they share their games: {}.",
            some_of(names.collect())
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

/// The share of its thinking time that a script was interpreted for, if that is worth a remark: over
/// a tenth, and more than the millisecond a game that a short `init` stays within.
pub fn notable_share(interpreted: Duration, think: Duration, games: u64) -> Option<f64> {
    let share = interpreted.div_duration_f64(think).min(1.0);
    (share > 0.1 && interpreted.as_secs_f64() > games as f64 / 1000.0).then_some(share)
}

fn interpreted(overall: &Leaderboard<'_>) -> Option<String> {
    let name = |row: &super::Standing<'_>| {
        let games = row.versus.as_ref().map_or(overall.games, |it| it.record.games);
        let share = notable_share(row.tally.interpreted, row.tally.think, games)?;
        Some(format!("{} ({:.0}%)", row.contestant.name, 100.0 * share))
    };
    let names: Vec<_> = overall.rows.iter().filter_map(name).collect();
    (!names.is_empty()).then(|| {
        format!(
            "These scripts were interpreted for over a tenth of their thinking time: {}. \
             \"arena check\" names the lines that cost the most.",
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
