//! Turns an entry into a version that is known to load and to play the rule sets asked of it.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tetris_common::error::is_bad_input;
use tetris_common::problem::{quoted, suggestion};
use tetris_common::{Host, bad_input, text};
use tetris_entry::program::{Kind, Program};
use tetris_entry::{BuildOptions, Trust};
use tetris_player::{Abilities, Refusal, RuleSet};
use tetris_sdk::Feature;

use crate::model::spec::{Entry, Limits, Source};
use crate::model::version::Version;
use crate::runner;
use crate::store::Store;

/// What entries are admitted to.
#[derive(Clone, Copy, Debug)]
pub struct Admission<'a> {
    /// The rule sets that they must play; at least one.
    pub rules: &'a [RuleSet],
    pub limits: Limits,
    pub build: BuildOptions,
    /// Where `name@prev` and `name@HASH` are looked up. Opened only for those.
    pub db: &'a Path,
    pub host: &'a dyn Host,
}

/// An entry that is ready to play.
#[derive(Clone, Debug)]
pub struct Admitted {
    pub version: Arc<Version>,
    pub abilities: Abilities,
}

impl Admission<'_> {
    /// Builds the entry, loads it in a runner, and gives it its params. The outer error is a
    /// failure of the arena's own; the inner one is the entry's fault.
    pub fn try_admit(&self, entry: &Entry) -> Result<Result<Admitted, Refusal>> {
        // Neither of these is the entry's fault, so neither may be stored as its refusal.
        if let (Trust::Received, Some(lack)) =
            (entry.trust, tetris_sandbox::missing_guards().first())
        {
            return Err(bad_input!(
                "{} comes from a pattern or an archive, and {lack}; play it on a current Linux, or \
                 trust it with --confine-build=false (`confine_build: false` in a manifest)",
                text::printable(&entry.name)
            ));
        }
        tetris_entry::cache::tidy()?;
        let version = match self.version(entry) {
            Ok(version) => Arc::new(version),
            Err(error) if is_bad_input(&error) => {
                return Ok(Err(Refusal::new(format!("{error:#}"))));
            }
            Err(error) => return Err(error),
        };
        let mut abilities = Abilities::default();
        for &rules in self.rules {
            abilities = match runner::probe(&version, rules, self.limits, self.host)? {
                Ok(abilities) => abilities,
                Err(refusal) => return Ok(Err(refusal)),
            };
        }
        self.warn_of_unread_params(entry, &abilities);
        Ok(Ok(Admitted { version, abilities }))
    }

    /// A script takes any param, so a misspelt one would otherwise change nothing, in silence.
    fn warn_of_unread_params(&self, entry: &Entry, abilities: &Abilities) {
        let Some(read) = &abilities.params else { return };
        let weighted = abilities.weights.iter().flatten().map(|(name, _)| name.as_str());
        let known: Vec<_> = read.iter().map(|(name, _)| name.as_str()).chain(weighted).collect();
        let is_weight = |key: &str| abilities.weights.is_some() && key.parse::<Feature>().is_ok();
        for (key, _) in
            entry.params.iter().filter(|(key, _)| !known.contains(&key.as_str()) && !is_weight(key))
        {
            let fix = if known.is_empty() {
                "it reads no params".into()
            } else {
                suggestion(key, &known)
            };
            let name = text::printable(&entry.name);
            self.host.warn_once(&format!("{name} never reads the param {}; {fix}", quoted(key)));
        }
    }

    /// For a contestant from the command line, where a refusal is simply bad input.
    pub fn admit(&self, entry: &Entry) -> Result<Admitted> {
        entry.note.iter().for_each(|note| self.host.warn_once(&text::printable(note)));
        self.try_admit(entry)?
            .map_err(|refusal| bad_input!("{}: {refusal}", text::printable(&entry.name)))
    }

    /// Builds the entry, and does not try it.
    pub fn version(&self, entry: &Entry) -> Result<Version> {
        let mut params = entry.params.clone();
        let program = match &entry.source {
            Source::Builtin(name) => {
                let builtin = tetris_bots::find(name)
                    .ok_or_else(|| bad_input!("{}", crate::manifest::no_builtin(name)))?;
                Program::builtin(builtin.name, builtin.revision)
            }
            Source::Path(path) => tetris_entry::build(
                path,
                entry.trust,
                &entry.build_files,
                &entry.packages,
                self.build,
            )?,
            Source::Command { words, files, folder, protocol } => {
                tetris_entry::command(words, files, folder, *protocol)?
            }
            Source::Stored { name, selector } => {
                let stored = Store::open_existing(self.db)?.find_version(name, selector)?;
                let kept = stored
                    .params
                    .into_iter()
                    .filter(|(key, _)| entry.params.iter().all(|given| given.0 != *key));
                params.splice(..0, kept);
                stored.program
            }
        };
        let program = match program.kind {
            Kind::Script if self.build.interpret => {
                Program::stage(Kind::InterpretedScript, program.read_files()?)?
            }
            _ => program,
        };
        Ok(Version::new(program, params))
    }
}
