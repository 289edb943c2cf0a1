//! Checks each stored game against its id, and its score against its record.

use std::collections::HashMap;
use std::io::{self, Read};

use anyhow::Result;
use rusqlite::Row;
use serde::Serialize;
use tetris_common::text::grouped;
use tetris_sdk::{End, Score};

use super::games::IdHasher;
use super::keys::{Settings, has_same_referee};
use super::rows::{self, SUMMARY_COLUMNS};
use super::{MatchCheck, Store};
use crate::model::record::{Replay, Step};
use crate::model::results::{GameId, Summary};
use crate::model::spec::Scenario;
use crate::model::versus;

/// What a check of every game found.
#[derive(Debug, Default, Serialize)]
pub struct Verification {
    /// Games that were replayed from their first piece to their last, and agree.
    pub verified: u64,
    /// Games with no fault found, whose record has a gap or is of other rules.
    pub unchecked: u64,
    pub mismatches: Vec<Mismatch>,
    /// Each match that is sealed or closed.
    pub matches: Vec<MatchCheck>,
    /// The file was copied without its log, so games may be missing from it.
    pub lacks_log: bool,
}

impl Verification {
    pub fn has_passed(&self) -> bool {
        !self.lacks_log
            && self.mismatches.is_empty()
            && self.matches.iter().all(|check| check.problem.is_none())
    }
}

#[derive(Debug, Serialize)]
pub struct Mismatch {
    pub id: String,
    pub contestant: String,
    pub scenario: String,
    /// `None` while its match is sealed.
    pub seed: Option<i64>,
    pub problem: String,
}

/// What the games of one series are checked with.
struct Context {
    hasher: IdHasher,
    contestant: String,
    scenario_name: String,
    /// `Ok(None)` under rules that this arena does not have.
    scenario: Result<Option<Scenario>, String>,
}

enum Finding {
    Verified,
    Unchecked,
    Mismatch(String),
}

impl Store {
    /// Runs no contestant: only the referee, on what is stored.
    pub fn verify(&self) -> Result<Verification> {
        self.read(|| {
            let context = |(number, texts)| Ok((number, self.context(texts)?));
            let contexts: HashMap<i64, Context> =
                self.all_series()?.into_iter().map(context).collect::<Result<_>>()?;
            let (matches, lacks_log) = (self.check_matches()?, self.lacks_log());
            let mut found = Verification { matches, lacks_log, ..Default::default() };
            let sealed = self.sealed_seeds()?;
            self.each(&rows::whole_games(), [], |row| {
                let context = contexts.get(&row.get(SUMMARY_COLUMNS)?);
                let finding = match context {
                    Some(context) => self.check(row, context)?,
                    None => Finding::Mismatch("it belongs to no contestant".into()),
                };
                match finding {
                    Finding::Verified => found.verified += 1,
                    Finding::Unchecked => found.unchecked += 1,
                    Finding::Mismatch(problem) => found.mismatches.push(Mismatch {
                        id: GameId(row.get(0)?).to_string(),
                        contestant: context.map_or("?", |of| &of.contestant).into(),
                        scenario: context.map_or("?", |of| &of.scenario_name).into(),
                        seed: Some(row.get(SUMMARY_COLUMNS + 1)?)
                            .filter(|&seed: &i64| sealed.public(seed as u64).is_some()),
                        problem,
                    }),
                }
                Ok(())
            })?;
            if found.mismatches.is_empty() {
                // Standings read an index, which must say what the games say.
                self.check_pages("integrity_check")?;
            }
            Ok(found)
        })
    }

    fn context(&self, texts: [String; 6]) -> Result<Context> {
        let hasher = IdHasher::of_series(texts.each_ref().map(String::as_str));
        let [_, id, contestant, scenario_name, ..] = texts;
        let settings = self.first(
            "SELECT scenario, limits, rules_revision FROM settings WHERE id = ?",
            [&id],
            |row| {
                Ok(Settings {
                    scenario: row.get(0)?,
                    limits: row.get(1)?,
                    rules_revision: row.get(2)?,
                })
            },
        )?;
        let scenario = match settings.filter(|settings| settings.id() == id) {
            None => Err("its scenario's settings have been altered".into()),
            Some(settings) if !has_same_referee(settings.rules_revision) => Ok(None),
            Some(settings) => serde_json::from_str(&settings.scenario)
                .map(Some)
                .map_err(|error| format!("its scenario cannot be read: {error}")),
        };
        Ok(Context { hasher, contestant, scenario_name, scenario })
    }

    fn check(&self, row: &Row, context: &Context) -> Result<Finding> {
        let at = SUMMARY_COLUMNS;
        let read = || -> rusqlite::Result<(_, _, i64, bool, String, Vec<u8>)> {
            let (game, seed) = (rows::summary(row, 0)?, rows::count(row, at + 1)?);
            Ok((game, seed, row.get(at + 2)?, row.get(at + 3)?, row.get(at + 4)?, row.get(at + 5)?))
        };
        let Ok((game, seed, played, whole, output, first)) = read() else {
            return Ok(Finding::Mismatch("it has a value that no game can have".into()));
        };
        let hasher = self.hash_record(context.hasher.clone(), game.id, &first)?;
        let finding = match &context.scenario {
            Ok(Some(scenario)) => {
                replay(scenario, seed, self.record_from(game.id, first), &game, whole)
                    .unwrap_or_else(|error| {
                        Finding::Mismatch(match error.kind() {
                            io::ErrorKind::UnexpectedEof => "its record is cut short".into(),
                            _ => format!("its record cannot be replayed: {error}"),
                        })
                    })
            }
            Ok(None) => Finding::Unchecked,
            Err(problem) => Finding::Mismatch(problem.clone()),
        };
        let sql = "SELECT checksum FROM withheld_outputs WHERE game = ?";
        let expected = self.first(sql, [game.id.0], |row| row.get(0))?.map_or(game.id, GameId);
        let has_its_id = hasher.finish(seed, played, &game, whole, &output) == expected;
        Ok(match finding {
            Finding::Verified | Finding::Unchecked if !has_its_id => {
                Finding::Mismatch("it has been altered since it was stored".into())
            }
            finding => finding,
        })
    }
}

/// A record has a forfeit, but not its cause, so any cause that is `claimed` agrees with it.
fn replay_versus(
    scenario: &Scenario,
    seed: u64,
    record: impl Read,
    seat: usize,
    claimed: End,
) -> io::Result<(Score, Option<End>)> {
    let game = versus::Replay::new(scenario, seed, record)?.finish()?;
    let end = game.end(seat).map(|end| {
        if versus::is_forfeit(end) && versus::is_forfeit(claimed) { claimed } else { end }
    });
    Ok((versus::score(&game, seat), end))
}

fn replay(
    scenario: &Scenario,
    seed: u64,
    record: impl Read,
    stored: &Summary,
    whole: bool,
) -> io::Result<Finding> {
    let ((found, found_end), has_gap) = match &scenario.seat {
        Some(seat) => (replay_versus(scenario, seed, record, seat.number, stored.end)?, false),
        None => {
            let (mut replay, mut has_gap) = (Replay::new(scenario, seed, record)?, false);
            while let Some(step) = replay.step()? {
                has_gap |= step == Step::Skip;
            }
            ((replay.game().score(), replay.game().end()), has_gap)
        }
    };
    let claimed = stored.score;
    let counts = [
        ("points", claimed.points, found.points),
        ("pieces", claimed.pieces, found.pieces),
        ("rows", claimed.rows, found.rows),
        (if scenario.is_versus { "rows of attack" } else { "ticks" }, claimed.ticks, found.ticks),
    ];
    if let Some((name, claimed, found)) = counts.into_iter().find(|count| count.1 != count.2) {
        let (claimed, found) = (grouped(claimed), grouped(found));
        return Ok(Finding::Mismatch(format!(
            "it has {claimed} {name}, but its record gives {found}"
        )));
    }
    let end_agrees = match (stored.end, found_end) {
        // A contestant can fail even after its last piece.
        (End::Crashed | End::Hung, _) if !scenario.is_versus => true,
        (End::ToppedOut | End::PieceLimit | End::Won, None) => false,
        (claimed, found) => found.is_none_or(|found| found == claimed),
    };
    Ok(match (end_agrees, has_gap) {
        (false, _) => Finding::Mismatch(format!("its record does not end {}", stored.end)),
        (true, true) if whole => Finding::Mismatch("its record has a gap, and should not".into()),
        (true, true) => Finding::Unchecked,
        (true, false) => Finding::Verified,
    })
}
