//! Keeps matches, and gives their results. A sealed match leaves here without its secrets.

use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;
use rusqlite::params;
use tetris_common::hash::Hasher;
use tetris_common::{bad_input, text};

use super::Store;
use super::closing::Closure;
use super::keys::RULES_REVISION;
use super::rows::{self, from_json, json, now_after};
use super::seals::{redact, redact_match};
use crate::manifest::bounds::{PLANNED_GAMES, VERSUS_CONTESTANTS};
use crate::model::results::{MatchedEntry, Results};
use crate::model::spec::{Match, SEED_LIMIT};
use crate::model::version::Version;

/// A match, and which games count for it.
pub(super) struct StoredMatch {
    /// The hash of the three fields below, as they are stored.
    pub id: String,
    pub of: Match,
    /// Timed games, and games that hung, count only if they are from this kind of machine.
    pub machine: Option<String>,
    pub rules_revision: i64,
    pub closure: Option<Closure>,
}

impl StoredMatch {
    fn new(of: &Match, machine: Option<&str>) -> Self {
        Self {
            id: match_id(&json(of), machine, RULES_REVISION),
            of: of.clone(),
            machine: machine.map(Into::into),
            rules_revision: RULES_REVISION,
            closure: None,
        }
    }
}

fn match_id(resolved: &str, machine: Option<&str>, rules_revision: i64) -> String {
    Hasher::default().part(resolved).part(json(&machine)).part(rules_revision.to_le_bytes()).hex()
}

impl Store {
    /// Makes this the last match run, and each of `versions` the latest of its contestant. With
    /// no `machine`, each seed's timed games count for it on any one kind of machine. The name of a
    /// closed match is refused.
    pub fn add_match(
        &self,
        of: &Match,
        versions: &[Arc<Version>],
        machine: Option<&str>,
        matched: &[MatchedEntry],
    ) -> Result<()> {
        let resolved = json(of);
        let id = match_id(&resolved, machine, RULES_REVISION);
        self.transaction(|| {
            self.ensure_open(&of.name)?;
            self.add_seal(of)?;
            self.add_contestants(&of.contestants, versions)?;
            let now =
                now_after(self.one("SELECT max(last_run) FROM matches", [], |row| row.get(0))?);
            self.execute(
                "INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?)
                 ON CONFLICT DO UPDATE SET last_run = excluded.last_run",
                params![id, of.name, now, machine, RULES_REVISION, resolved],
            )?;
            for MatchedEntry { pattern, path, stamp } in matched {
                let row = [&id, pattern, path, stamp];
                self.execute("INSERT OR IGNORE INTO matched_entries VALUES (?, ?, ?, ?)", row)?;
            }
            Ok(())
        })
    }

    /// What the patterns of this match matched when it was last run. A closed match has none.
    pub fn matched_entries(&self, name: &str) -> Result<Vec<MatchedEntry>> {
        self.read(|| {
            let stored = self.find_match(Some(name))?;
            let sql = "SELECT pattern, path, stamp FROM matched_entries WHERE run = ? AND ?";
            self.all(sql, params![stored.id, stored.closure.is_none()], |row| {
                Ok(MatchedEntry { pattern: row.get(0)?, path: row.get(1)?, stamp: row.get(2)? })
            })
        })
    }

    /// The seed that was last drawn for a match of this name, by `seed: random`.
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

    /// The match of this name as it was last run, or as it was closed.
    pub fn stored_match(&self, name: &str) -> Result<Match> {
        self.read(|| Ok(redact_match(self.find_match(Some(name))?.of)))
    }

    /// When the match of this name was last run.
    pub fn last_run(&self, name: &str) -> Result<SystemTime> {
        let sql = "SELECT max(last_run) FROM matches WHERE name = ?1
                   AND id = coalesce((SELECT frozen FROM closed_matches WHERE name = ?1), id)";
        self.read(|| self.one(sql, [name], |row| rows::time(row, 0)))
    }

    /// The results of the [`stored_match`](Self::stored_match) of this name, or else of the last
    /// match run.
    pub fn results(&self, name: Option<&str>) -> Result<Results> {
        self.read(|| {
            let stored = self.find_match(name)?;
            let results = self.gather(&stored)?;
            self.ensure_frozen(&stored, &results)?;
            Ok(self.for_audience(results))
        })
    }

    /// The games that count for a planned match, stored or not. `machine` is as for
    /// [`add_match`](Self::add_match).
    pub fn results_of(&self, of: &Match, machine: Option<&str>) -> Result<Results> {
        self.read(|| {
            self.gather(&StoredMatch::new(of, machine)).map(|results| self.for_audience(results))
        })
    }

    fn for_audience(&self, mut results: Results) -> Results {
        if self.is_public.get() {
            results.games.iter_mut().flatten().for_each(|game| game.detail = None);
        }
        redact(results)
    }

    /// Forgets the runs of a match that is not closed. Their games and versions stay.
    pub fn forget_runs(&self, name: &str) -> Result<()> {
        self.transaction(|| {
            self.ensure_open(name)?;
            self.execute("DELETE FROM matches WHERE name = ?", [name]).map(drop)
        })
    }

    /// The match of this name as [`stored_match`](Self::stored_match) gives it, if there is one.
    pub fn match_if_any(&self, name: &str) -> Result<Option<Match>> {
        let is_stored = self.match_names()?.iter().any(|known| known.eq_ignore_ascii_case(name));
        is_stored.then(|| self.stored_match(name)).transpose()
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
            Ok((redact_match(stored.of), missing))
        })
    }

    pub(super) fn find_match(&self, name: Option<&str>) -> Result<StoredMatch> {
        let last: Option<(String, String)> = self.first(
            "SELECT id, name FROM matches
             WHERE ?1 IS NULL OR name = ?1 COLLATE NOCASE ORDER BY name = ?1 DESC, last_run DESC, id",
            [name],
            |row| row.try_into(),
        )?;
        let Some((last, name)) = last else {
            return Err(match name {
                Some(name) => self.unknown("match", name, &self.match_names()?),
                None => {
                    bad_input!(
                        "{} has no match yet; play one with `arena run`",
                        self.path.display()
                    )
                }
            });
        };
        // A merge can bring in a later run of a closed match.
        let closure = self.closure(&name)?;
        let stored = self.match_by_id(closure.as_ref().map_or(&last, |closure| &closure.frozen))?;
        let mut stored = StoredMatch { closure, ..stored };
        stored.of.is_closed = stored.closure.is_some();
        Ok(stored)
    }

    fn match_by_id(&self, id: &str) -> Result<StoredMatch> {
        let sql = "SELECT resolved, machine, rules_revision FROM matches WHERE id = ?";
        let stored = self.one(sql, [id], |row| {
            let (resolved, machine, rules_revision): (String, Option<String>, _) =
                row.try_into()?;
            let id = match_id(&resolved, machine.as_deref(), rules_revision);
            Ok(StoredMatch { id, of: from_json(row, 0)?, machine, rules_revision, closure: None })
        })?;
        if !could_be_planned(&stored.of) {
            return Err(super::damaged(&self.path, "a match is out of range"));
        }
        Ok(stored)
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
}

/// Keeps a file that was edited from asking for any amount of memory.
fn could_be_planned(of: &Match) -> bool {
    let each_seed = (of.round_size() * of.scenarios.len()) as u64;
    let is_pair = |&[first, second]: &[usize; 2]| first < second && second < of.contestants.len();
    let has_sound_pairings = match of.is_versus() {
        true => {
            of.contestants.len() <= VERSUS_CONTESTANTS
                && of.pairings.is_sorted()
                && of.pairings.iter().all(is_pair)
        }
        false => of.pairings.is_empty(),
    };
    let is_in_range = of.seed.saturating_add(of.games) <= SEED_LIMIT;
    is_in_range
        && has_sound_pairings
        && (1..=PLANNED_GAMES).contains(&of.games.saturating_mul(each_seed))
}
