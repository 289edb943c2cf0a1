//! What a command line adds to a manifest, or overrules in it.

use std::path::PathBuf;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::problem::quoted;
use tetris_entry::program::Protocol;
use tetris_player::Params;

use super::draft::{Draft, EntryDraft, LimitKeys, Origin, ScenarioKeys};
use super::{resolve, values};
use crate::model::spec::{Ranking, RecordMode, Seed};

#[derive(Clone, Debug, Default)]
pub struct MatchOverrides {
    pub name: Option<String>,
    pub games: Option<u64>,
    pub seed: Option<Seed>,
    pub ranking: Option<Ranking>,
    pub record: Option<RecordMode>,
    pub gauntlet: Option<String>,
    /// These four add contestants, after those that are listed.
    pub builtins: Vec<String>,
    pub paths: Vec<PathBuf>,
    pub commands: Vec<Vec<String>>,
    pub tbp_commands: Vec<Vec<String>>,
    /// What the added commands read.
    pub files: Vec<PathBuf>,
    /// The next three are for the first contestant of this origin.
    pub first: Origin,
    /// A key may start with another contestant's name and a colon.
    pub params: Params,
    pub author: Option<String>,
    pub recent_winner: Option<bool>,
    pub build: BuildOverrides,
    pub scenario: ScenarioKeys,
    pub limits: LimitKeys,
    /// Entrants will bring the contestants, so the manifest need have none.
    pub is_served: bool,
}

/// What every contestant's build may touch.
#[derive(Clone, Debug, Default)]
pub struct BuildOverrides {
    pub build_files: Vec<PathBuf>,
    pub confine_build: Option<bool>,
    pub packages: Option<tetris_entry::Packages>,
}

impl BuildOverrides {
    pub(super) fn overrule(&self, contestant: &mut EntryDraft) {
        contestant.confine_build = self.confine_build.or(contestant.confine_build);
        contestant.build_files.extend_from_slice(&self.build_files);
    }
}

/// Sets each of these keys that `given` has.
macro_rules! overrule {
    ($keys:expr, $given:expr; $($key:ident),*) => {
        $($keys.$key = $given.$key.clone().or($keys.$key.take());)*
    };
}

impl ScenarioKeys {
    /// These values, and those of `other` where none is given here.
    pub fn or(self, mut other: Self) -> Self {
        overrule!(other, self; name, rules, width, height, pieces, order, time, time_per_piece, max_pieces);
        other
    }
}

impl MatchOverrides {
    pub(super) fn added(&self) -> Vec<EntryDraft> {
        let blank = |origin| EntryDraft { origin, ..EntryDraft::default() };
        let builtin = |name| EntryDraft { builtin: Some(name), ..blank(Origin::AddedBuiltin) };
        let path = |path| EntryDraft { path: Some(path), ..blank(Origin::AddedPath) };
        let command = |words| EntryDraft {
            command: Some(words),
            files: self.files.clone(),
            ..blank(Origin::AddedCommand)
        };
        let tbp = |words| EntryDraft {
            protocol: Some(Protocol::Tbp),
            origin: Origin::AddedTbp,
            ..command(words)
        };
        (self.builtins.iter().cloned().map(builtin))
            .chain(self.paths.iter().cloned().map(path))
            .chain(self.commands.iter().cloned().map(command))
            .chain(self.tbp_commands.iter().cloned().map(tbp))
            .collect()
    }

    pub(super) fn overrule(&self, draft: &mut Draft) -> Result<()> {
        overrule!(draft, self; name, games, seed, ranking, record, gauntlet);
        overrule!(draft, self.build; packages);
        overrule!(draft.limits.keys, self.limits; memory, startup, grace);
        if draft.scenarios.is_empty() {
            draft.scenarios.push(Default::default());
        }
        for scenario in &mut draft.scenarios {
            scenario.keys = self.scenario.clone().or(std::mem::take(&mut scenario.keys));
        }
        let contestants = &mut draft.contestants;
        contestants.iter_mut().for_each(|contestant| self.build.overrule(contestant));
        let first = contestants.iter().position(|one| one.origin == self.first).unwrap_or(0);
        let Some(contestant) = contestants.get_mut(first) else { return Ok(()) };
        overrule!(contestant, self; author, recent_winner);
        self.params.iter().try_for_each(|(key, value)| set_param(contestants, first, key, value))
    }
}

fn set_param(contestants: &mut [EntryDraft], first: usize, key: &str, value: &str) -> Result<()> {
    let (index, key) = match key.rsplit_once(':') {
        None => (first, key),
        Some((name, key)) => {
            let is_named = |draft| resolve::entry(draft).is_ok_and(|entry| entry.name == name);
            let index = contestants.iter().position(is_named);
            let unknown = || bad_input!("--params: no contestant is named {}", quoted(name));
            (index.ok_or_else(unknown)?, key)
        }
    };
    let key = values::param_key(key).map_err(|fault| bad_input!("--params: {fault}"))?;
    let (params, pair) =
        (&mut contestants[index].params.0, (key.clone().into(), value.to_owned().into()));
    match params.iter_mut().find(|(written, _)| written.text == key) {
        Some(old) => *old = pair,
        None => params.push(pair),
    }
    Ok(())
}
