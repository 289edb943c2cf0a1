//! A contestant's versions, with their scores.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;

use super::Store;
use super::keys::{AcceptedSettings, RULES_REVISION};
use super::rows::{self, from_json};
use crate::model::spec::{Limits, Params, Scenario};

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
        let stored: Vec<(String, Scenario, Limits, i64)> = self.all(
            "SELECT id, settings.scenario, min(series.scenario) AS name, limits, rules_revision
             FROM series JOIN settings ON id = settings WHERE version = ?
             GROUP BY id ORDER BY name, rules_revision, id",
            [version],
            |row| {
                let scenario = Scenario { name: row.get(2)?, ..from_json(row, 1)? };
                Ok((row.get(0)?, scenario, from_json(row, 3)?, row.get(4)?))
            },
        )?;
        let mut scores: Vec<ScenarioScore> = Vec::new();
        for (id, scenario, limits, revision) in stored {
            let current = AcceptedSettings::new(&scenario, limits, RULES_REVISION);
            let earlier = self.plays_as_before(version)?.then_some(current.earlier).flatten();
            let is_outdated = revision != RULES_REVISION && earlier.as_ref() != Some(&id);
            let (settings, earlier) = if is_outdated { (id, None) } else { (current.own, earlier) };
            if scores.iter().all(|score| score.settings != settings) {
                let points = self.newest_points(version, &settings, earlier.as_deref())?;
                scores.push(ScenarioScore { settings, scenario, is_outdated, points });
            }
        }
        scores.retain(|score| !score.points.is_empty());
        Ok(scores)
    }

    fn newest_points(
        &self,
        version: &str,
        settings: &str,
        earlier: Option<&str>,
    ) -> Result<Vec<u64>> {
        let mut newest: BTreeMap<i64, (i64, i64, u64)> = BTreeMap::new();
        self.each(
            "SELECT seed, played, id, points FROM series CROSS JOIN games ON series = number
             WHERE version = ? AND settings IN (?, ?)",
            (version, settings, earlier),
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
