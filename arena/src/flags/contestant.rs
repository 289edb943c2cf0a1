//! The arguments of a command that works on one contestant.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::text::printable;
use tetris_common::{Host, bad_input};
use tetris_engine::manifest::{self, values};
use tetris_engine::model::spec::{Entry, Limits, Source};
use tetris_engine::schedule::{Admission, Admitted};
use tetris_entry::BuildOptions;
use tetris_entry::program::Protocol;
use tetris_player::RuleSet;

use crate::console::Console;
use crate::flags::{BuildFlags, ParamFlags};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct ContestantFlags {
    /// A path, a builtin's name, NAME@prev or NAME@HASH
    #[arg(required_unless_present = "program", conflicts_with = "program")]
    pub bot: Option<String>,

    /// In place of BOT: a program that speaks the arena's protocol, such as 'python3 bot.py'
    #[arg(long, group = "program")]
    pub command: Option<String>,

    /// In place of BOT: a program that speaks the Tetris Bot Protocol
    #[arg(long, group = "program", value_name = "COMMAND")]
    pub tbp: Option<String>,

    /// What --command or --tbp reads, besides the files that it names
    #[arg(long, value_delimiter = ',', requires = "program", conflicts_with = "bot")]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub params: ParamFlags,

    #[command(flatten)]
    pub build: BuildFlags,
}

impl ContestantFlags {
    pub fn is_given(&self) -> bool {
        self.bot.is_some() || self.command.is_some() || self.tbp.is_some()
    }

    pub fn entry(&self) -> Result<Entry> {
        let params = self.params.params()?;
        let (flag, protocol) =
            if self.tbp.is_some() { ("tbp", Protocol::Tbp) } else { ("command", Protocol::Arena) };
        let Some(line) = self.command.as_ref().or(self.tbp.as_ref()) else {
            let bot = self.bot.as_deref().unwrap_or_default();
            let entry = manifest::entry(bot, &self.build.overrides())?;
            return Ok(Entry { params, ..entry });
        };
        let words = values::command(line).map_err(|why| bad_input!("--{flag}: {why}"))?;
        let source =
            Source::Command { words, files: self.files.clone(), folder: ".".into(), protocol };
        Ok(Entry::new(line.clone(), source, params))
    }
}

/// Builds and loads the contestant. A refusal is bad input.
pub fn admit(entry: &Entry, rules: &[RuleSet], limits: Limits, db: &Path) -> Result<Admitted> {
    Admission { rules, limits, build: BuildOptions::default(), db, host: &Console }.admit(entry)
}

/// Admits the contestant to the default rules, or else to versus, which is then named.
pub fn admit_to_any(
    entry: &Entry,
    limits: Limits,
    db: &Path,
) -> Result<(Option<RuleSet>, Admitted)> {
    let admission = Admission {
        rules: &[RuleSet::default()],
        limits,
        build: BuildOptions::default(),
        db,
        host: &Console,
    };
    entry.note.iter().for_each(|note| Console.warn_once(&printable(note)));
    match admission.try_admit(entry)? {
        Ok(admitted) => Ok((None, admitted)),
        Err(refusal) if refusal.is_versus_only => {
            Ok((Some(RuleSet::Versus), admit(entry, &[RuleSet::Versus], limits, db)?))
        }
        Err(refusal) => Err(bad_input!("{}: {refusal}", printable(&entry.name))),
    }
}

/// A contestant's path or name for a shell. It must not read as a flag.
pub fn as_argument(bot: &str) -> String {
    tetris_common::text::shell_word(&format!(
        "{}{bot}",
        if bot.starts_with('-') { "./" } else { "" }
    ))
}
