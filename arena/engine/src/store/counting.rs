//! Finds the stored game that counts for each slot of a match.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::params;

use super::Store;
use super::keys::{KEYED_SERIES, Settings};
use super::matches::StoredMatch;
use super::rounds::Rounds;
use super::rows::{self, CONDITIONS, NO_CONDITIONS, SUMMARY, WITH_CONDITIONS};
use crate::model::results::{GameId, Results, Slot};
use crate::model::spec::RecordMode;

/// A stored game that could count for a slot.
struct Candidate<'a> {
    index: usize,
    machine: &'a str,
    /// The greatest of a slot's counts.
    recency: (i64, GameId),
    row: &'a rusqlite::Row<'a>,
}

/// Below the recency of every game.
const NEVER: (i64, GameId) = (i64::MIN, GameId(0));

impl Store {
    pub(super) fn find_missing(&self, stored: &StoredMatch) -> Result<Vec<bool>> {
        let mut missing = vec![true; stored.of.slot_count()];
        self.each_candidate(stored, false, |found| {
            missing[found.index] = false;
            Ok(())
        })?;
        Ok(missing)
    }

    /// The id of each slot's game. It takes far less memory than [`gather`](Self::gather).
    pub(super) fn counting_ids(
        &self,
        stored: &StoredMatch,
    ) -> Result<impl Iterator<Item = Option<GameId>> + use<>> {
        let mut newest = vec![NEVER; stored.of.slot_count()];
        self.each_candidate(stored, false, |found| {
            newest[found.index] = newest[found.index].max(found.recency);
            Ok(())
        })?;
        Ok(newest.into_iter().map(|recency| (recency != NEVER).then_some(recency.1)))
    }

    /// The results, which still hold the secrets of a sealed match.
    pub(super) fn gather(&self, stored: &StoredMatch) -> Result<Results> {
        let slots = stored.of.slot_count();
        let (mut games, mut newest) = (vec![None; slots], vec![NEVER; slots]);
        let mut machines: Vec<String> = Vec::new();
        let unlike_games =
            self.each_candidate(stored, true, |Candidate { index, machine, recency, row }| {
                let known =
                    machines.iter().position(|known| known == machine).unwrap_or_else(|| {
                        machines.push(machine.into());
                        machines.len() - 1
                    });
                if recency > newest[index] {
                    (games[index], newest[index]) =
                        (Some(rows::summary(row, known as u16)?), recency);
                }
                Ok(())
            })?;
        let (of, lacks_log) = (stored.of.clone(), self.lacks_log());
        let mut results = Results { of, games, machines, unlike_games, lacks_log };
        results.tidy_machines();
        Ok(results)
    }

    /// Visits each game that could count. With `with_summary`, its row is one for `rows::summary`.
    /// Gives the number of slots that are left out because unlike machines played them.
    fn each_candidate(
        &self,
        stored: &StoredMatch,
        with_summary: bool,
        mut visit: impl FnMut(Candidate<'_>) -> Result<()>,
    ) -> Result<u64> {
        let mut rounds = Rounds::new(&stored.of);
        let sql = "SELECT count(DISTINCT machine) > 1 FROM series";
        // Both sides of a versus game share a machine, so it is fair on any.
        let may_be_mixed =
            stored.machine.is_none() && stored.closure.is_none() && !stored.of.is_versus();
        if may_be_mixed && self.one(sql, [], |row| row.get(0))? {
            self.each_with_key(stored, false, |found| {
                rounds.add(found.index, found.machine, found.recency.0);
                Ok(())
            })?;
        }
        self.each_with_key(stored, with_summary, |found| {
            if rounds.admits(found.index, found.machine) { visit(found) } else { Ok(()) }
        })?;
        Ok(rounds.unlike_games())
    }

    /// Visits each game that has the key of a slot, contestant by contestant.
    fn each_with_key(
        &self,
        stored: &StoredMatch,
        with_summary: bool,
        mut visit: impl FnMut(Candidate<'_>) -> Result<()>,
    ) -> Result<()> {
        let of = &stored.of;
        let seeds = of.games.div_ceil(of.games_per_seed());
        let (first, end) = (of.seed as i64, of.seed.saturating_add(seeds) as i64);
        let any_record = of.record != RecordMode::Full;
        let mut planned = first_slots(stored, 0);
        let sql = format!(
            "SELECT number, settings, counts_for, machine FROM {KEYED_SERIES} WHERE version = ?"
        );
        for (contestant, entry) in of.contestants.iter().enumerate() {
            if of.is_versus() {
                planned = first_slots(stored, contestant);
            }
            let series: Vec<(i64, String, String, String)> =
                self.all(&sql, [&entry.version], |row| row.try_into())?;
            for (number, settings, counts_for, machine) in series {
                let Some(slots) = planned.get(&settings).or(planned.get(&counts_for)) else {
                    continue;
                };
                // A closed match lists its games, wherever they were played.
                let any_end = stored.closure.is_some()
                    || stored.machine.as_ref().is_none_or(|wanted| *wanted == machine);
                let is_timed = of.scenarios[slots[0].scenario].is_timed();
                if is_timed && !any_end {
                    continue;
                }
                let sql = query(with_summary, is_timed);
                self.each(&sql, params![number, first, end, any_record, any_end], |row| {
                    let last = row.as_ref().column_count() - 1;
                    let recency = (row.get(last - 1)?, GameId(row.get(0)?));
                    let seed = rows::count(row, last)?.wrapping_sub(of.seed);
                    if seed >= seeds {
                        return Err(super::damaged(&self.path, "its games are out of order"));
                    }
                    let game = |first: &Slot| Slot {
                        game: first.game + seed * of.games_per_seed(),
                        contestant,
                        ..*first
                    };
                    for slot in slots.iter().map(game).filter(|slot| slot.game < of.games) {
                        let index = of.index_of(slot);
                        let closure = stored.closure.as_ref();
                        if closure.is_none_or(|closure| closure.counts(index, recency.1)) {
                            visit(Candidate { index, machine: &machine, recency, row })?;
                        }
                    }
                    Ok(())
                })?;
            }
        }
        Ok(())
    }
}

/// A contestant's slots on the first seed, by the id of their settings.
fn first_slots(stored: &StoredMatch, contestant: usize) -> HashMap<String, Vec<Slot>> {
    let (of, mut slots) = (&stored.of, HashMap::<_, Vec<_>>::new());
    let each_seed = of.games_per_seed() as usize * of.scenarios.len() * of.round_size();
    for slot in (0..each_seed).map(|index| of.slot(index)).filter(|it| it.contestant == contestant)
    {
        let settings = Settings::new(&of.keyed_scenario(slot), of.limits, stored.rules_revision);
        slots.entry(settings.id()).or_default().push(slot);
    }
    slots
}

/// A row starts with the game's id, and ends with when it was played and its seed.
fn query(with_summary: bool, is_timed: bool) -> String {
    let (columns, join) = match (with_summary, is_timed) {
        (false, _) => ("id".into(), ""),
        (true, false) => (format!("{SUMMARY}, {NO_CONDITIONS}"), ""),
        (true, true) => (format!("{SUMMARY}, {CONDITIONS}"), WITH_CONDITIONS),
    };
    format!(
        "SELECT {columns}, played, games.seed FROM games {join}
         WHERE games.series = ? AND games.seed >= ? AND games.seed < ?
           AND (? OR whole) AND (? OR end NOT IN ('out_of_time', 'hung'))"
    )
}
