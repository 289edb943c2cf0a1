//! Keeps matches, and finds the stored game that counts for each slot of one.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use rusqlite::params;

use super::games::Settings;
use super::rows::{self, SUMMARY, SUMMARY_COLUMNS, from_json, json, now_after};
use super::{RULES_REVISION, Store};
use crate::bad_input;
use crate::common::hash::Hasher;
use crate::common::text;
use crate::manifest::bounds::PLANNED_GAMES;
use crate::model::program::Version;
use crate::model::results::{Results, Slot};
use crate::model::spec::{Match, RecordMode, SEED_LIMIT};

/// A match, and which games count for it.
pub(super) struct StoredMatch {
    pub of: Match,
    /// Games that the clock ended count only if they are from this kind of machine.
    pub machine: Option<String>,
    pub rules_revision: i64,
}

impl StoredMatch {
    fn new(of: &Match, machine: Option<&str>) -> Self {
        Self { of: of.clone(), machine: machine.map(Into::into), rules_revision: RULES_REVISION }
    }
}

impl Store {
    /// Makes this the last match run, and each of `versions` the latest of its contestant. With
    /// no `machine`, games that the clock ended count for it wherever they were played.
    pub fn add_match(
        &self,
        of: &Match,
        versions: &[Arc<Version>],
        machine: Option<&str>,
    ) -> Result<()> {
        let resolved = json(of);
        let mut id = Hasher::default();
        id.part(&resolved).part(json(&machine)).part(RULES_REVISION.to_le_bytes());
        self.transaction(|| {
            self.add_contestants(&of.contestants, versions)?;
            let now =
                now_after(self.one("SELECT max(last_run) FROM matches", [], |row| row.get(0))?);
            self.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET last_run = excluded.last_run",
                params![id.hex(), of.name, now, machine, RULES_REVISION, resolved],
            )?;
            Ok(())
        })
    }

    /// The seed that was last drawn for a match of this name.
    pub fn drawn_seed(&self, name: &str) -> Result<Option<u64>> {
        self.read(|| {
            self.first(
                "SELECT resolved ->> 'seed' FROM matches
                 WHERE name = ? AND resolved ->> 'seed_is_drawn' ORDER BY last_run DESC, id",
                [name],
                |row| rows::count(row, 0),
            )
        })
    }

    /// The names of the stored matches, with the last one run first.
    pub fn match_names(&self) -> Result<Vec<String>> {
        let sql = "SELECT name FROM matches GROUP BY name ORDER BY max(last_run) DESC, name";
        self.read(|| self.all(sql, [], |row| row.get(0)))
    }

    /// The match of this name as it was last run.
    pub fn stored_match(&self, name: &str) -> Result<Match> {
        self.read(|| Ok(self.find_match(Some(name))?.of))
    }

    /// When the match of this name was last run.
    pub fn last_run(&self, name: &str) -> Result<SystemTime> {
        let sql = "SELECT max(last_run) FROM matches WHERE name = ?";
        self.read(|| self.one(sql, [name], |row| rows::time(row, 0)))
    }

    /// The match of this name as it was last run, or else the last match run.
    pub fn results(&self, name: Option<&str>) -> Result<Results> {
        self.read(|| self.gather(self.find_match(name)?))
    }

    /// The games that count for a match, stored or not. `machine` is as for
    /// [`add_match`](Self::add_match).
    pub fn results_of(&self, of: &Match, machine: Option<&str>) -> Result<Results> {
        self.read(|| self.gather(StoredMatch::new(of, machine)))
    }

    /// For each slot, whether [`results_of`](Self::results_of) has no game for it.
    pub fn missing(&self, of: &Match, machine: Option<&str>) -> Result<Vec<bool>> {
        self.read(|| self.find_missing(&StoredMatch::new(of, machine)))
    }

    /// Likewise for [`results`](Self::results).
    pub fn missing_from(&self, name: &str) -> Result<(Match, Vec<bool>)> {
        self.read(|| {
            let stored = self.find_match(Some(name))?;
            let missing = self.find_missing(&stored)?;
            Ok((stored.of, missing))
        })
    }

    pub(super) fn find_match(&self, name: Option<&str>) -> Result<StoredMatch> {
        let found = self.first(
            "SELECT resolved, machine, rules_revision FROM matches
             WHERE ?1 IS NULL OR name = ?1 COLLATE NOCASE ORDER BY name = ?1 DESC, last_run DESC, id",
            [name],
            |row| {
                let (machine, rules_revision) = (row.get(1)?, row.get(2)?);
                Ok(StoredMatch { of: from_json(row, 0)?, machine, rules_revision })
            },
        )?;
        match (found, name) {
            (Some(found), _) if could_be_planned(&found.of) => Ok(found),
            (Some(_), _) => Err(super::damaged(&self.path, "a match is out of range")),
            (None, Some(name)) => Err(self.unknown("match", name, &self.match_names()?)),
            (None, None) => Err(bad_input!(
                "{} has no match yet; play one with `arena run`",
                self.path.display()
            )),
        }
    }

    /// The error for a name that the file lacks.
    pub(super) fn unknown(&self, kind: &str, typed: &str, known: &[String]) -> anyhow::Error {
        const MAX_LISTED: usize = 12;
        let hint = match text::nearest(typed, known.iter().map(String::as_str)) {
            Some(near) => format!("did you mean `{near}`?"),
            None if known.is_empty() => "it has none yet".into(),
            None => {
                let more = if known.len() > MAX_LISTED { " and more" } else { "" };
                format!("it has {}{more}", known[..known.len().min(MAX_LISTED)].join(", "))
            }
        };
        let message = format!("{} has no {kind} `{typed}`; {hint}", self.path.display());
        bad_input!("{}", text::printable(&message))
    }

    fn find_missing(&self, stored: &StoredMatch) -> Result<Vec<bool>> {
        let mut missing = vec![true; stored.of.slot_count()];
        self.each_candidate(stored, "", 0, |index, _, _| {
            missing[index] = false;
            Ok(())
        })?;
        Ok(missing)
    }

    pub(super) fn gather(&self, stored: StoredMatch) -> Result<Results> {
        let slots = stored.of.slot_count();
        let (mut games, mut newest) = (vec![None; slots], vec![(i64::MIN, 0); slots]);
        let mut machines: Vec<String> = Vec::new();
        let columns = format!("{SUMMARY}, played,");
        self.each_candidate(&stored, &columns, SUMMARY_COLUMNS + 1, |index, machine, row| {
            let known = machines.iter().position(|known| known == machine).unwrap_or_else(|| {
                machines.push(machine.into());
                machines.len() - 1
            });
            let game = rows::summary(row, known as u16)?;
            let age = (row.get(SUMMARY_COLUMNS)?, game.id.0);
            if age > newest[index] {
                (games[index], newest[index]) = (Some(game), age);
            }
            Ok(())
        })?;
        let mut results = Results { of: stored.of, games, machines };
        results.tidy_machines();
        Ok(results)
    }

    /// Visits each game that could count, with its slot's index and its machine. Its row starts
    /// with `columns`, of which there are `width`.
    fn each_candidate(
        &self,
        stored: &StoredMatch,
        columns: &str,
        width: usize,
        mut visit: impl FnMut(usize, &str, &rusqlite::Row) -> Result<()>,
    ) -> Result<()> {
        let of = &stored.of;
        let games = format!(
            "SELECT {columns} seed FROM games WHERE series = ? AND seed >= ? AND seed < ?
             AND (? OR whole) AND (? OR end NOT IN ('out_of_time', 'hung'))"
        );
        let (first, end) = (of.seed as i64, of.seed.saturating_add(of.games) as i64);
        let any_record = of.record != RecordMode::Full;
        let mut scenarios: HashMap<String, Vec<usize>> = HashMap::new();
        for (index, scenario) in of.scenarios.iter().enumerate() {
            let settings = Settings::new(scenario, of.limits, stored.rules_revision);
            scenarios.entry(settings.id()).or_default().push(index);
        }
        for (contestant, entry) in of.contestants.iter().enumerate() {
            let series: Vec<(i64, String, String)> = self.all(
                "SELECT number, settings, machine FROM series WHERE version = ?",
                [&entry.version],
                |row| row.try_into(),
            )?;
            for (number, settings, machine) in series {
                let Some(scenarios) = scenarios.get(&settings) else { continue };
                let any_end = stored.machine.as_ref().is_none_or(|wanted| *wanted == machine);
                self.each(&games, params![number, first, end, any_record, any_end], |row| {
                    let game = rows::count(row, width)?.wrapping_sub(of.seed);
                    if game >= of.games {
                        return Err(super::damaged(&self.path, "its games are out of order"));
                    }
                    scenarios.iter().try_for_each(|&scenario| {
                        visit(of.index_of(Slot { game, scenario, contestant }), &machine, row)
                    })
                })?;
            }
        }
        Ok(())
    }
}

/// Keeps a file that was edited from asking for any amount of memory.
fn could_be_planned(of: &Match) -> bool {
    let each_seed = (of.contestants.len() * of.scenarios.len()) as u64;
    let is_in_range = of.seed.saturating_add(of.games) <= SEED_LIMIT;
    is_in_range && (1..=PLANNED_GAMES).contains(&of.games.saturating_mul(each_seed))
}
