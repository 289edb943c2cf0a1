//! A game's key: what a stored game must share with a planned one to stand in for it.

use tetris_common::hash::Hasher;

use super::rows::{json, nameless};
use crate::model::spec::{Limits, Scenario};

/// Goes up whenever a contestant could get another result from the same game.
///
/// | Revision | What changed |
/// |---|---|
/// | 2 | The clock, and how scripts compare floats |
pub(super) const RULES_REVISION: i64 = 2;

/// The table `series`, with the id of the settings that each `counts_for` today.
pub(super) const KEYED_SERIES: &str = "(
    SELECT series.*, coalesce(carried_series.settings, series.settings) AS counts_for
    FROM series LEFT JOIN carried_series ON carried_series.series = number)";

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
