//! The flags that stand for a manifest's keys, and how they overrule it.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Command, FromArgMatches};
use tetris_sdk::Rules;

use super::draft::{Draft, EntryDraft, Places};
use super::keys::{LimitFlags, ScenarioFlags, Settings};
use super::problem::quoted;
use super::{resolve, values};
use crate::bad_input;
use crate::model::spec::{Limits, Params, Scenario};

// A flag for every key of a manifest.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct MatchFlags {
    // First, because reading the other flags removes them from the matches.
    #[command(flatten)]
    first: FirstFlag,

    #[command(flatten)]
    settings: Settings,

    /// Add this builtin, even if a file has its name
    #[arg(long, value_name = "NAME", value_parser = values::builtin, help_heading = "Contestants")]
    builtin: Vec<String>,

    /// Add this file, folder or archive, or each match of this pattern
    #[arg(long, help_heading = "Contestants")]
    path: Vec<PathBuf>,

    /// Add a program that speaks the arena's protocol, such as 'python3 bot.py'
    #[arg(long, help_heading = "Contestants")]
    command: Vec<String>,

    /// What --command reads, besides the files that it names
    #[arg(long, value_delimiter = ',', requires = "command", help_heading = "Contestants")]
    files: Vec<PathBuf>,

    /// A param for the first contestant typed; NAME:KEY=VALUE is for the one named. May be repeated
    #[arg(long, value_name = "KEY=VALUE", help_heading = "Contestants")]
    params: Vec<String>,

    /// The first contestant's author
    #[arg(long, value_parser = values::name, help_heading = "Contestants")]
    author: Option<String>,

    /// The first contestant is a recent winner, and cannot take the second prize
    #[arg(long, value_name = "BOOL", value_parser = values::boolean, help_heading = "Contestants")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    recent_winner: Option<bool>,

    #[command(flatten)]
    build: BuildFlags,

    #[command(flatten)]
    scenario: ScenarioFlags,

    #[command(flatten)]
    limits: LimitFlags,
}

// What a build may touch, in every command that builds.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct BuildFlags {
    /// Other files and folders that each build may read, such as a shared header or crate
    #[arg(long, value_name = "PATHS", value_delimiter = ',', help_heading = "Contestants")]
    build_files: Vec<PathBuf>,

    /// Whether each build may touch only its own files and the toolchain [default: true]
    #[arg(long, value_name = "BOOL", value_parser = values::boolean, help_heading = "Contestants")]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    confine_build: Option<bool>,
}

impl BuildFlags {
    pub(super) fn overrule(&self, contestant: &mut EntryDraft) {
        contestant.confine_build = self.confine_build.or(contestant.confine_build);
        contestant.build_files.extend_from_slice(&self.build_files);
    }

    /// The flags, as they could be typed again.
    pub fn words(&self) -> Vec<String> {
        let files = self.build_files.iter().map(|path| format!("--build-files={}", path.display()));
        files.chain(self.confine_build.map(|value| format!("--confine-build={value}"))).collect()
    }
}

impl MatchFlags {
    /// The contestants of `--builtin`, `--path` and `--command`.
    pub(super) fn contestants(&self) -> Result<Vec<EntryDraft>> {
        let blank = |flag| EntryDraft { flag: Some(flag), ..EntryDraft::default() };
        let builtins = self.builtin.iter().map(|name| Some(name.clone()));
        let mut added: Vec<_> =
            builtins.map(|builtin| EntryDraft { builtin, ..blank("builtin") }).collect();
        added.extend(
            self.path.iter().map(|path| EntryDraft { path: Some(path.clone()), ..blank("path") }),
        );
        for line in &self.command {
            let words = values::command(line).map_err(|fault| bad_input!("--command: {fault}"))?;
            added.push(EntryDraft {
                command: Some(words),
                files: self.files.clone(),
                ..blank("command")
            });
        }
        Ok(added)
    }

    pub(super) fn overrule(&self, draft: &mut Draft) -> Result<()> {
        draft.settings = self.settings.clone().or(draft.settings.clone());
        if draft.scenarios.is_empty() {
            draft.scenarios.push(Default::default());
        }
        for scenario in &mut draft.scenarios {
            scenario.keys = self.scenario.clone().or(scenario.keys.clone());
        }
        draft.limits = self.limits.clone().or(draft.limits.clone());
        for contestant in &mut draft.contestants {
            self.build.overrule(contestant);
        }

        let Some(first) = self.first_typed(&draft.contestants) else { return Ok(()) };
        let EntryDraft { author, recent_winner, .. } = &mut draft.contestants[first];
        *author = self.author.clone().or(author.take());
        *recent_winner = self.recent_winner.or(*recent_winner);
        params(&self.params)?
            .into_iter()
            .try_for_each(|(key, value)| set_param(&mut draft.contestants, first, &key, value))
    }

    /// Contestants from flags come last in a match, even if one of them was typed first.
    fn first_typed(&self, contestants: &[EntryDraft]) -> Option<usize> {
        contestants
            .iter()
            .position(|one| one.flag == self.first.0)
            .or((!contestants.is_empty()).then_some(0))
    }
}

/// The id that a command gives to the contestants, or the manifest, that it takes without a flag.
/// It declares them after its [`MatchFlags`], because clap forgets an argument once it is read.
pub const POSITIONAL: &str = "contestants";

/// The flag that named the first contestant on the command line; `None` if none did.
#[derive(Clone, Debug, Default)]
struct FirstFlag(Option<&'static str>);

impl FromArgMatches for FirstFlag {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = [POSITIONAL, "builtin", "path", "command"].into_iter();
        let given = given.filter(|name| matches.ids().any(|id| id == name));
        Ok(Self(given.min_by_key(|name| matches.index_of(name)).filter(|&name| name != POSITIONAL)))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// It has no flag of its own.
impl clap::Args for FirstFlag {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

/// `key` may start with a contestant's name and a colon; if not, it is for the contestant `first`.
fn set_param(contestants: &mut [EntryDraft], first: usize, key: &str, value: String) -> Result<()> {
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
    let EntryDraft { params, places, .. } = &mut contestants[index];
    places.params.retain(|(written, _)| *written != key);
    match params.iter_mut().find(|(written, _)| *written == key) {
        Some((_, old)) => *old = value,
        None => params.push((key, value)),
    }
    Ok(())
}

impl ScenarioFlags {
    pub fn scenario(&self, default_rules: Rules) -> Result<Scenario> {
        resolve::scenario(self, default_rules, &Places::default())
            .map_err(|problem| bad_input!("{}", problem.message))
    }
}

impl LimitFlags {
    pub fn limits(&self) -> Limits {
        resolve::limits(self)
    }
}

// `--params`, for a command that has one contestant.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
pub struct ParamFlags {
    /// A param for the contestant. May be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    params: Vec<String>,
}

impl ParamFlags {
    pub fn params(&self) -> Result<Params> {
        params(&self.params)
    }
}

/// Each text is `KEY=VALUE`, or several of those with commas between them.
fn params(texts: &[String]) -> Result<Params> {
    let mut params = Params::new();
    for text in texts {
        let is_list = text.split(',').all(|part| part.matches('=').count() == 1);
        for part in text.split(|character| is_list && character == ',') {
            let Some((key, value)) = part.split_once('=') else {
                return Err(bad_input!("--params takes KEY=VALUE, not {}", quoted(part)));
            };
            let refuse = |fault| bad_input!("--params: {fault}");
            let key = values::param_key(key.trim()).map_err(refuse)?;
            if params.iter().any(|(earlier, _)| *earlier == key) {
                return Err(refuse(format!("{} is given twice; keep one", quoted(&key))));
            }
            params.push((key, values::word(value).map_err(refuse)?));
        }
    }
    Ok(params)
}
