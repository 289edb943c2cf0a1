//! A contestant's versions, with their scores.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use tetris_player::Params;

use super::Store;
use super::keys::{KEYED_SERIES, RULES_REVISION};
use super::rows::{self, from_json};
use crate::model::spec::Scenario;

/// One version of a contestant.
#[derive(Clone, Debug)]
pub struct PastVersion {
    pub contestant: String,
    /// The id of its `Version`.
    pub version: String,
    pub source: String,
    pub params: Params,
    pub first_run: SystemTime,
    pub last_run: SystemTime,
    pub scores: Vec<ScenarioScore>,
}

/// What a version scored under one scenario's settings and limits.
#[derive(Clone, Debug)]
pub struct ScenarioScore {
    /// Equal for scores that can be compared. A scenario's name alone does not say so.
    pub settings: String,
    pub scenario: Scenario,
    /// Whether an earlier release played these games, and this one would score them differently.
    pub is_outdated: bool,
    /// The newest game of each seed, by rising seed; at least one.
    pub points: Vec<u64>,
}

impl Store {
    /// The versions that have been run under this name, in the order in which they first were.
    pub fn history(&self, name: &str) -> Result<Vec<PastVersion>> {
        self.read(|| {
            let (name, _) = self.versions_of(name)?;
            let mut versions = self.all(
                "SELECT version, source, params, first_run, last_run
                 FROM contestants JOIN versions ON id = version
                 WHERE name = ? ORDER BY first_run, version",
                [&name],
                |row| {
                    Ok(PastVersion {
                        contestant: name.clone(),
                        version: row.get(0)?,
                        source: row.get(1)?,
                        params: from_json(row, 2)?,
                        first_run: rows::time(row, 3)?,
                        last_run: rows::time(row, 4)?,
                        scores: Vec::new(),
                    })
                },
            )?;
            for past in &mut versions {
                past.scores = self.scores(&past.version)?;
            }
            Ok(versions)
        })
    }

    fn scores(&self, version: &str) -> Result<Vec<ScenarioScore>> {
        let sql = format!(
            "SELECT counts_for, min(settings.scenario), min(keyed.scenario) AS name,
                    max(rules_revision = ? OR counts_for != id) AS is_current
             FROM {KEYED_SERIES} AS keyed JOIN settings ON id = keyed.settings WHERE version = ?
             GROUP BY counts_for ORDER BY name, is_current, counts_for"
        );
        let mut scores = self.all(&sql, (RULES_REVISION, version), |row| {
            let scenario = Scenario { name: row.get(2)?, ..from_json(row, 1)? };
            let is_outdated = !row.get::<_, bool>(3)?;
            Ok(ScenarioScore { settings: row.get(0)?, scenario, is_outdated, points: Vec::new() })
        })?;
        for score in &mut scores {
            score.points = self.newest_points(version, &score.settings)?;
        }
        scores.retain(|score| !score.points.is_empty());
        // Both seats against one opponent are one score.
        let mut joined = Vec::<ScenarioScore>::new();
        for mut score in scores {
            if let Some(seat) = &mut score.scenario.seat {
                seat.number = 0;
                score.settings = rows::nameless(&score.scenario);
            }
            match joined.iter_mut().find(|known| known.settings == score.settings) {
                Some(known) => known.points.extend(score.points),
                None => joined.push(score),
            }
        }
        Ok(joined)
    }

    fn newest_points(&self, version: &str, settings: &str) -> Result<Vec<u64>> {
        let mut newest: BTreeMap<i64, (i64, i64, u64)> = BTreeMap::new();
        self.each(
            &format!(
                "SELECT seed, played, id, points FROM {KEYED_SERIES} CROSS JOIN games ON series = number
                 WHERE version = ? AND counts_for = ?"
            ),
            (version, settings),
            |row| {
                let game = (row.get(1)?, row.get(2)?, rows::count(row, 3)?);
                let kept = newest.entry(row.get(0)?).or_insert(game);
                *kept = game.max(*kept);
                Ok(())
            },
        )?;
        Ok(newest.into_values().map(|(_, _, points)| points).collect())
    }
}
