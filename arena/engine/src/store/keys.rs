//! A game's key: what a stored game must share with a planned one to stand in for it.

use anyhow::Result;

use super::Store;
use super::rows::{from_json, json, nameless};
use crate::common::hash::Hasher;
use crate::model::program::Kind;
use crate::model::spec::{Limits, Scenario};

/// Goes up whenever a contestant could get another result from the same game.
///
/// | Revision | What changed |
/// |---|---|
/// | 2 | The clock, and how scripts compare floats |
pub(super) const RULES_REVISION: i64 = 2;

/// Whether this arena's referee can replay the records of that revision.
pub(super) fn has_same_referee(revision: i64) -> bool {
    (1..=RULES_REVISION).contains(&revision)
}

/// The part of a game's key that is neither the version nor the seed, as it is stored.
pub(super) struct Settings {
    pub scenario: String,
    pub limits: String,
    pub rules_revision: i64,
}

impl Settings {
    pub fn new(scenario: &Scenario, limits: Limits, rules_revision: i64) -> Self {
        Self { scenario: nameless(scenario), limits: json(&limits), rules_revision }
    }

    pub fn id(&self) -> String {
        let revision = self.rules_revision.to_le_bytes();
        Hasher::default().part(&self.scenario).part(&self.limits).part(revision).hex()
    }
}

/// The ids of the settings whose games count for a scenario that is planned under one revision.
pub(super) struct AcceptedSettings {
    pub own: String,
    /// Revision 1's, if the scenario is untimed. They count unless the contestant is a script.
    pub earlier: Option<String>,
}

impl AcceptedSettings {
    pub fn new(scenario: &Scenario, limits: Limits, revision: i64) -> Self {
        let id = |revision| Settings::new(scenario, limits, revision).id();
        Self {
            own: id(revision),
            earlier: (revision == 2 && scenario.time.is_none()).then(|| id(1)),
        }
    }
}

impl Store {
    /// Whether this version plays an untimed game as it did under revision 1. A version that the
    /// file does not describe is taken to have changed.
    pub(super) fn plays_as_before(&self, version: &str) -> Result<bool> {
        let kind: Option<Kind> = self.first(
            "SELECT kind FROM versions JOIN programs ON programs.id = program WHERE versions.id = ?",
            [version],
            |row| from_json(row, 0),
        )?;
        Ok(kind.is_some_and(|kind| !matches!(kind, Kind::Script | Kind::InterpretedScript)))
    }
}
