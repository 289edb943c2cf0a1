//! Finds stored games: one by its id, or many by what they are.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use rusqlite::named_params;
use tetris_sdk::{End, Score};

use super::Store;
use super::rows::{self, SUMMARY, SUMMARY_COLUMNS, from_json, json};
use crate::bad_input;
use crate::common::text;
use crate::model::results::{GameId, Summary};
use crate::model::spec::{Limits, Scenario};

/// All that is stored of a game but its record, which [`Store::record`] reads.
#[derive(Clone, Debug)]
pub struct StoredGame {
    pub id: GameId,
    pub contestant: String,
    /// The id of its `Version`.
    pub version: String,
    pub scenario: Scenario,
    pub limits: Limits,
    pub seed: u64,
    pub score: Score,
    pub think: Duration,
    pub end: End,
    pub detail: Option<String>,
    /// The last of what the contestant printed, unescaped.
    pub output: String,
    pub flagged: bool,
    /// Whether its record has every answer.
    pub is_whole: bool,
    pub machine: String,
    /// The version of the arena that played it.
    pub arena: String,
    pub played: SystemTime,
}

/// Which games to list. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// `name` for all its versions, or `name@prev` or `name@HASH` for one.
    pub contestant: Option<String>,
    /// Only the games that count for the match of this name.
    pub of_match: Option<String>,
    pub scenario: Option<String>,
    pub seed: Option<u64>,
    pub end: Option<End>,
    pub flagged: bool,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    /// Most points first
    Best,
    /// Fewest points first
    Worst,
}

impl Store {
    /// The game whose id is, or starts with, these hex digits.
    pub fn game(&self, id: &str) -> Result<StoredGame> {
        let (digits, shown) = (id.trim(), text::printable(id));
        let is_hex = digits.len() <= 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let Some(start) = u64::from_str_radix(digits, 16).ok().filter(|_| is_hex) else {
            return Err(bad_input!(
                "`{shown}` is not a game's id, which is up to 16 hex digits; `arena games` lists them"
            ));
        };
        let open_bits = 4 * (16 - digits.len());
        let range = [start << open_bits, start << open_bits | ((1 << open_bits) - 1)];
        let sql = "SELECT id FROM games WHERE id BETWEEN ? AND ? LIMIT 2";
        match self.read(|| self.all(sql, range.map(u64::cast_signed), |row| row.get(0)))?[..] {
            [id] => self.game_by_id(GameId(id)),
            [] => Err(bad_input!(
                "{} has no game `{shown}`; `arena games` lists those that it has",
                self.path.display()
            )),
            _ => Err(bad_input!("several games' ids start with `{shown}`; give more digits")),
        }
    }

    pub fn game_by_id(&self, id: GameId) -> Result<StoredGame> {
        let sql = format!(
            "SELECT {SUMMARY}, contestant, version, series.scenario, settings.scenario, limits,
                    seed, output, whole, machine, arena, played
             FROM games JOIN series ON number = series JOIN settings ON settings.id = settings
             WHERE games.id = ?"
        );
        let read = |row: &rusqlite::Row| {
            let Summary { id, score, think, end, detail, flagged, .. } = rows::summary(row, 0)?;
            let at = SUMMARY_COLUMNS;
            Ok(StoredGame {
                id,
                contestant: row.get(at)?,
                version: row.get(at + 1)?,
                scenario: Scenario { name: row.get(at + 2)?, ..from_json(row, at + 3)? },
                limits: from_json(row, at + 4)?,
                seed: rows::count(row, at + 5)?,
                score,
                think,
                end,
                detail: detail.map(Into::into),
                output: row.get(at + 6)?,
                flagged,
                is_whole: row.get(at + 7)?,
                machine: row.get(at + 8)?,
                arena: row.get(at + 9)?,
                played: rows::time(row, at + 10)?,
            })
        };
        self.read(|| self.one(&sql, [id.0], read))
    }

    /// The first game, by `sort`, of the latest version of `contestant` that has any. That may be
    /// `name`, `name@prev` or `name@HASH`.
    pub fn top_game(&self, contestant: &str, sort: Sort) -> Result<StoredGame> {
        self.read(|| {
            for version in self.versions_meant(contestant)? {
                let filter = Filter { sort, ..Filter::default() };
                if let Some(&id) = self.select(&filter, Some(&[version]), None)?.first() {
                    return Ok(StoredGame {
                        contestant: contestant.into(),
                        ..self.game_by_id(id)?
                    });
                }
            }
            let (file, name) = (self.path.display(), text::printable(contestant));
            Err(bad_input!("{file} has no game of `{name}`; play some with `arena run`"))
        })
    }

    /// The ids of all the games that pass, in order.
    pub fn games(&self, filter: &Filter) -> Result<Vec<GameId>> {
        self.read(|| {
            let versions = filter.contestant.as_deref().map(|name| self.versions_meant(name));
            if let Some(name) = &filter.of_match {
                return self.select_in_match(filter, name, versions.transpose()?.as_deref());
            }
            if let Some(name) = &filter.scenario {
                let known =
                    self.all("SELECT DISTINCT scenario FROM series", [], |row| row.get(0))?;
                if !known.iter().any(|known: &String| known.eq_ignore_ascii_case(name)) {
                    return Err(self.unknown("scenario", name, &known));
                }
            }
            self.select(filter, versions.transpose()?.as_deref(), filter.scenario.as_deref())
        })
    }

    /// A match's games may have been played under other names, so its own names decide.
    fn select_in_match(
        &self,
        filter: &Filter,
        name: &str,
        versions: Option<&[String]>,
    ) -> Result<Vec<GameId>> {
        let results = self.results(Some(name))?;
        let names: Vec<_> = results.of.scenarios.iter().map(|one| one.name.clone()).collect();
        let is_wanted = |name: &String| {
            filter.scenario.as_ref().is_none_or(|wanted| wanted.eq_ignore_ascii_case(name))
        };
        if let Some(wanted) = filter.scenario.as_ref().filter(|_| !names.iter().any(is_wanted)) {
            return Err(self.unknown("scenario", wanted, &names));
        }
        let mut counting: Vec<GameId> = (results.games.iter().enumerate())
            .filter(|(index, _)| is_wanted(&names[results.of.slot(*index).scenario]))
            .filter_map(|(_, game)| Some(game.as_ref()?.id))
            .collect();
        counting.sort_unstable();
        let mut ids = self.select(filter, versions, None)?;
        ids.retain(|id| counting.binary_search(id).is_ok());
        Ok(ids)
    }

    fn select(
        &self,
        filter: &Filter,
        versions: Option<&[String]>,
        scenario: Option<&str>,
    ) -> Result<Vec<GameId>> {
        let mut games: Vec<(i64, i64, i64)> = self.all(
            "SELECT points, played, id FROM series CROSS JOIN games ON series = number
             WHERE (:versions IS NULL OR version IN (SELECT value FROM json_each(:versions)))
               AND (:scenario IS NULL OR settings IN
                    (SELECT settings FROM series WHERE scenario = :scenario COLLATE NOCASE))
               AND (:seed IS NULL OR seed = :seed) AND (:end IS NULL OR end = :end)
               AND flagged >= :flagged",
            named_params! {
                ":versions": versions.map(|versions| json(&versions)),
                ":scenario": scenario,
                ":seed": filter.seed.map(u64::cast_signed),
                ":end": filter.end.map(End::name),
                ":flagged": filter.flagged,
            },
            |row| row.try_into(),
        )?;
        // `!` reverses an order.
        games.sort_unstable_by_key(|&(points, played, id)| match filter.sort {
            Sort::Newest => (0, !played, id),
            Sort::Oldest => (0, played, id),
            Sort::Best => (!points, !played, id),
            Sort::Worst => (points, !played, id),
        });
        Ok(games.into_iter().map(|(_, _, id)| GameId(id)).collect())
    }

    /// The ids of the versions that a name stands for, the last run first.
    fn versions_meant(&self, contestant: &str) -> Result<Vec<String>> {
        let all = self.versions_of(contestant).map(|(_, versions)| versions);
        match contestant.rsplit_once('@') {
            // A match may have had an entry called `name@prev`, but that was another version then.
            Some((name, selector)) if all.is_err() || selector == "prev" => {
                Ok(vec![self.select_version(name, selector)?])
            }
            _ => all,
        }
    }
}
