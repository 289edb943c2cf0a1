//! `arena check`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::bad_input;
use tetris_engine::build::BuildOptions;
use tetris_engine::common::text;
use tetris_engine::manifest::{self, LimitFlags, ParamFlags};
use tetris_engine::model::spec::{Entry, Limits, Source};
use tetris_engine::runner::Finish;
use tetris_engine::schedule::Admission;
use tetris_sdk::Rules;

use super::flags::{DbFlag, WorkerFlags};
use crate::console::{self, Console, interrupt};
use crate::note;
use crate::tools::check::{Case, Check, Finding, SEED, shell};

/// Try a contestant on awkward boards, pieces and clocks
///
/// A case fails if the contestant crashes, hangs, names an illegal placement, or plays two equal
/// games differently. The exit status is then 1. Nothing is stored.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena check mine\n  arena check mine.c --rules homework")]
pub struct Args {
    /// A path, a builtin's name, NAME@prev or NAME@HASH
    #[arg(required_unless_present = "command", conflicts_with = "command")]
    bot: Option<String>,

    /// Check a program that speaks the arena's protocol, such as 'python3 bot.py'
    #[arg(long)]
    command: Option<String>,

    /// What --command reads, besides the files that it names
    #[arg(long, value_delimiter = ',', requires = "command", conflicts_with = "bot")]
    files: Vec<PathBuf>,

    /// Play every case under this rule set [default: challenge, and one case of each other]
    #[arg(long)]
    rules: Option<Rules>,

    #[command(flatten)]
    params: ParamFlags,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,

    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (entry, limits) = (args.entry()?, args.limits.limits());
    let rules = &[args.rules.unwrap_or_default()];
    let admission = Admission {
        rules,
        limits,
        build: BuildOptions::default(),
        db: &args.db.path,
        host: &Console,
    };
    let contestant = admission.admit(&entry)?;
    let check = Check { contestant, rules: args.rules, limits, workers: args.workers.workers() };

    interrupt::install()?;
    let (mut cases, mut failures) = (0, 0);
    let finish = check.run(|case, Finding { has_passed, mut account }| {
        cases += 1;
        if !has_passed {
            failures += 1;
            account = format!("{account}; to reproduce: {}", args.reproduction(&entry, case));
        }
        let verdict = verdict(has_passed);
        Ok(writeln!(io::stdout(), "{verdict}  {:13}  {}", case.name, text::printable(&account))?)
    })?;
    if finish != Finish::Done {
        note!("interrupted");
    } else if failures > 0 {
        note!("{failures} of {cases} cases failed");
    }
    Ok(ExitCode::from(u8::from(finish != Finish::Done || failures > 0)))
}

fn verdict(has_passed: bool) -> String {
    let (word, colour) = if has_passed { ("pass", 32) } else { ("FAIL", 31) };
    if console::has_colour(&io::stdout()) {
        format!("\x1b[{colour}m{word}\x1b[0m")
    } else {
        word.into()
    }
}

impl Args {
    fn entry(&self) -> Result<Entry> {
        let params = self.params.params()?;
        let Some(line) = &self.command else {
            return Ok(Entry {
                confine_build: false,
                params,
                ..manifest::entry(
                    self.bot.as_deref().unwrap_or_default(),
                    tetris_engine::build::inspect,
                )?
            });
        };
        let words = shlex::split(line).filter(|words| !words.is_empty()).ok_or_else(|| {
            bad_input!("--command takes a program and its arguments, with every quote closed")
        })?;
        let source = Source::Command { words, files: self.files.clone(), folder: PathBuf::new() };
        Ok(Entry {
            confine_build: false,
            name: line.clone(),
            author: line.clone(),
            recent_winner: false,
            source,
            params,
        })
    }

    /// The `arena run` that plays this case.
    fn reproduction(&self, entry: &Entry, case: &Case) -> String {
        let mut words = Vec::from_iter(self.bot.as_deref().map(shell::contestant));
        let mut flag =
            |name: &str, value: &str| words.push(format!("--{name}={}", shell::word(value)));
        self.command.iter().for_each(|line| flag("command", line));
        self.files.iter().for_each(|file| flag("files", &file.to_string_lossy()));
        entry.params.iter().for_each(|(key, value)| flag("params", &format!("{key}={value}")));
        if matches!(entry.source, Source::Stored { .. }) {
            flag("db", &self.db.path.to_string_lossy());
        }
        let (limits, default) = (self.limits.limits(), Limits::default());
        if limits.memory != default.memory {
            flag("memory", &limits.memory.to_string());
        }
        let times =
            [("startup", limits.startup, default.startup), ("grace", limits.grace, default.grace)];
        for (name, time, _) in times.into_iter().filter(|(_, time, default)| time != default) {
            flag(name, &humantime::format_duration(time).to_string());
        }
        words.extend(case.flags.iter().map(|word| shell::word(word)));
        format!("arena run {} --games 1 --seed {SEED} --fresh", words.join(" "))
    }
}
