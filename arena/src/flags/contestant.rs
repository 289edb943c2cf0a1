//! The arguments of a command that works on one contestant.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_engine::manifest::{self, values};
use tetris_engine::model::spec::{Entry, Limits, Source};
use tetris_engine::schedule::{Admission, Admitted};
use tetris_entry::BuildOptions;
use tetris_sdk::Rules;

use crate::console::Console;
use crate::flags::{BuildFlags, ParamFlags};

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct ContestantFlags {
    /// A path, a builtin's name, NAME@prev or NAME@HASH
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    pub bot: Option<String>,

    /// In place of BOT: a program that speaks the arena's protocol, such as 'python3 bot.py'
    #[arg(long)]
    pub command: Option<String>,

    /// What --command reads, besides the files that it names
    #[arg(long, value_delimiter = ',', requires = "command", conflicts_with = "bot")]
    pub files: Vec<PathBuf>,

    #[command(flatten)]
    pub params: ParamFlags,

    #[command(flatten)]
    pub build: BuildFlags,
}

impl ContestantFlags {
    pub fn is_given(&self) -> bool {
        self.bot.is_some() || self.command.is_some()
    }

    pub fn entry(&self) -> Result<Entry> {
        let params = self.params.params()?;
        let Some(line) = &self.command else {
            let bot = self.bot.as_deref().unwrap_or_default();
            let entry = manifest::entry(bot, &self.build.overrides())?;
            return Ok(Entry { params, ..entry });
        };
        let words = values::command(line).map_err(|why| bad_input!("--command: {why}"))?;
        let source = Source::Command { words, files: self.files.clone(), folder: ".".into() };
        Ok(Entry::new(line.clone(), source, params))
    }
}

/// Builds and loads the contestant. A refusal is bad input.
pub fn admit(entry: &Entry, rules: &[Rules], limits: Limits, db: &Path) -> Result<Admitted> {
    Admission { rules, limits, build: BuildOptions::default(), db, host: &Console }.admit(entry)
}

/// A contestant's path or name for a shell. It must not read as a flag.
pub fn as_argument(bot: &str) -> String {
    tetris_common::text::shell_word(&format!(
        "{}{bot}",
        if bot.starts_with('-') { "./" } else { "" }
    ))
}
