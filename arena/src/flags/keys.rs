//! The flags that stand for a manifest's keys.

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgMatches, Command, FromArgMatches};
use tetris_common::bad_input;
use tetris_common::problem::quoted;
use tetris_engine::manifest::{BuildOverrides, MatchOverrides, Origin, values};
use tetris_engine::model::spec::{Ranking, RecordMode, Seed};
use tetris_player::Params;

use super::scenario::{LimitFlags, ScenarioFlags};

// A flag for every key of a manifest.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("programs").multiple(true))]
pub struct MatchFlags {
    // First, because reading the other flags removes them from the matches.
    #[command(flatten)]
    first: FirstFlag,

    /// The match's name [default: the manifest's stem, or one made of the contestants' names]
    #[arg(long, value_parser = values::name, help_heading = "Match")]
    name: Option<String>,

    /// Games for each contestant in each scenario; in versus, for each pairing [default: 10]
    #[arg(long, value_parser = values::games, help_heading = "Match")]
    #[arg(value_name = "N", allow_negative_numbers = true)]
    games: Option<u64>,

    /// The first game's seed, `random`, or `sealed` to keep it secret until `arena close` [default: 1]
    #[arg(long, value_parser = values::seed, help_heading = "Match")]
    #[arg(allow_negative_numbers = true)]
    seed: Option<Seed>,

    /// `total` points, or `relative`: each game as a share of the best on it [default: total]
    #[arg(long, value_parser = values::ranking, help_heading = "Match")]
    ranking: Option<Ranking>,

    /// In versus: the name of one contestant that every other meets, in place of a round robin
    #[arg(long, value_name = "NAME", value_parser = values::name, help_heading = "Match")]
    gauntlet: Option<String>,

    /// Keep a game's `ends` (its opening and last pieces), or the `full` game [default: ends]
    #[arg(long, value_parser = values::record, help_heading = "Match")]
    record: Option<RecordMode>,

    /// Add this builtin, even if a file has its name
    #[arg(long, value_name = "NAME", value_parser = values::builtin, help_heading = "Contestants")]
    builtin: Vec<String>,

    /// Add this file, folder or archive, or each match of this pattern
    #[arg(long, help_heading = "Contestants")]
    path: Vec<PathBuf>,

    /// Add a program that speaks the arena's protocol, such as 'python3 bot.py'
    #[arg(long, group = "programs", help_heading = "Contestants")]
    command: Vec<String>,

    /// Add a program that speaks the Tetris Bot Protocol. The rules are then `versus` by default
    #[arg(long, group = "programs", value_name = "COMMAND", help_heading = "Contestants")]
    tbp: Vec<String>,

    /// What --command or --tbp reads, besides the files that it names
    #[arg(long, value_delimiter = ',', requires = "programs", help_heading = "Contestants")]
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

    /// The registry packages that entries may ask for: `any`, `none` or names with commas between them [default: any]
    #[arg(long, value_name = "NAMES", value_parser = values::packages, help_heading = "Contestants")]
    packages: Option<tetris_entry::Packages>,
}

impl BuildFlags {
    pub fn overrides(&self) -> BuildOverrides {
        BuildOverrides {
            build_files: self.build_files.clone(),
            confine_build: self.confine_build,
            packages: self.packages.clone(),
        }
    }

    /// The flags, as they could be typed again.
    pub fn words(&self) -> Vec<String> {
        let files = self.build_files.iter().map(|path| format!("--build-files={}", path.display()));
        files
            .chain(self.confine_build.map(|value| format!("--confine-build={value}")))
            .chain(self.packages.iter().map(|value| format!("--packages={value}")))
            .collect()
    }
}

impl MatchFlags {
    pub fn overrides(&self) -> Result<MatchOverrides> {
        let flags = self.clone();
        let words = |flag: &str, lines: &[String]| -> Result<_> {
            let words = |line: &String| {
                values::command(line).map_err(|fault| bad_input!("--{flag}: {fault}"))
            };
            lines.iter().map(words).collect()
        };
        Ok(MatchOverrides {
            name: flags.name,
            games: flags.games,
            seed: flags.seed,
            ranking: flags.ranking,
            record: flags.record,
            builtins: flags.builtin,
            paths: flags.path,
            commands: words("command", &flags.command)?,
            tbp_commands: words("tbp", &flags.tbp)?,
            gauntlet: flags.gauntlet,
            files: flags.files,
            first: flags.first.0,
            params: params(&flags.params)?,
            author: flags.author,
            recent_winner: flags.recent_winner,
            build: flags.build.overrides(),
            scenario: flags.scenario.keys(),
            limits: flags.limits.keys(),
            is_served: false,
        })
    }
}

/// The id that a command gives to the contestants, or the manifest, that it takes without a flag.
/// It declares them after its [`MatchFlags`], because clap forgets an argument once it is read.
pub const POSITIONAL: &str = "contestants";

/// How the first contestant on the command line was named.
#[derive(Clone, Debug, Default)]
struct FirstFlag(Origin);

impl FromArgMatches for FirstFlag {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let ways = [
            (POSITIONAL, Origin::Listed),
            ("builtin", Origin::AddedBuiltin),
            ("path", Origin::AddedPath),
            ("command", Origin::AddedCommand),
            ("tbp", Origin::AddedTbp),
        ];
        let given = ways.into_iter().filter(|(name, _)| matches.ids().any(|id| id == name));
        Ok(Self(given.min_by_key(|(name, _)| matches.index_of(name)).unwrap_or_default().1))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

/// This type adds no flag.
impl clap::Args for FirstFlag {
    fn augment_args(command: Command) -> Command {
        command
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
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
