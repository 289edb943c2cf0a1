//! Reads a manifest, or makes one of a command line.

use std::path::Path;

use anyhow::Result;
use tetris_sdk::Rules;

use crate::spec::{Entry, Limits, Manifest, Params, Scenario};

/// A manifest, and where its parts were written.
pub struct Loaded {
    pub manifest: Manifest,
}

impl Loaded {
    /// `message`, shown at the line of this contestant's source, or of its param.
    pub fn at_contestant(&self, _index: usize, _param: Option<&str>, _message: &str) -> String {
        todo!()
    }
}

/// What `arena run` was given: nothing, one manifest, or contestants. Flags overrule a manifest.
pub fn load(_arguments: &[String], _flags: &MatchFlags) -> Result<Loaded> {
    todo!()
}

/// Whether this argument names a manifest rather than a contestant.
pub fn is_manifest(_path: &Path) -> bool {
    todo!()
}

/// A contestant on a command line: a path, a builtin's name, `name@prev` or `name@HASH`.
pub fn entry(_argument: &str) -> Result<Entry> {
    todo!()
}

/// A flag for every key of a manifest. Includes the three groups below.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct MatchFlags {}

/// `--rules --width --height --pieces --order --time --max-pieces`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ScenarioFlags {}

impl ScenarioFlags {
    pub fn scenario(&self, default_rules: Rules) -> Result<Scenario> {
        Ok(Scenario::standard(default_rules))
    }
}

/// `--memory --startup --grace`.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct LimitFlags {}

impl LimitFlags {
    pub fn limits(&self) -> Limits {
        Limits::default()
    }
}

/// `--params KEY=VALUE`, which may be repeated.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct ParamFlags {}

impl ParamFlags {
    pub fn params(&self) -> Result<Params> {
        Ok(Params::new())
    }
}
