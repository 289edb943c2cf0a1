//! `arena check`.

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::Result;
use serde_json::{Value, json};
use tetris_common::text::{printable, shell_line, shell_word};
use tetris_engine::ask::Question;
use tetris_engine::check::{Check, Finding, Profile, SEED, positions};
use tetris_engine::model::spec::{Entry, Limits, Source};
use tetris_engine::position::Overrides;
use tetris_engine::runner::Finish;
use tetris_engine::schedule::Admitted;
use tetris_player::RuleSet;

use crate::console::interrupt;
use crate::flags::contestant::{self, ContestantFlags};
use crate::flags::{DbFlag, LimitFlags, WorkerFlags};
use crate::{note, output, warn};

/// The length of the longest name of an awkward case.
const NAME_WIDTH: usize = 13;
/// How many of the interpreted lines are shown.
const MAX_PLACES: usize = 5;

/// Try a contestant on awkward boards, pieces and clocks, or on position files
///
/// A case fails if the contestant crashes, hangs, names an illegal placement, plays two equal games
/// differently, or answers a position wrongly. The exit status is then 1. Nothing is stored.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena check mine\n  arena check mine.c --rules homework\n  \
                        arena check mine --positions positions")]
pub struct Args {
    #[command(flatten)]
    contestant: ContestantFlags,

    /// Ask about the position files in this folder instead, or about one file. May be repeated
    #[arg(long, value_name = "DIR", conflicts_with = "in_process")]
    positions: Vec<PathBuf>,

    /// Play every case under this rule set [default: challenge, and one case of each other solo rule set; versus for a contestant that plays nothing else; for a
    /// position, its own]
    #[arg(long, value_parser = tetris_engine::manifest::values::rules)]
    rules: Option<RuleSet>,

    /// Print the findings as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,

    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (entry, mut tally) =
        (args.contestant.entry()?, Tally { is_quiet: args.json, ..Tally::default() });
    let finish = match args.positions.is_empty() {
        true => args.awkward_cases(&entry, &mut tally)?,
        false => args.position_files(&entry, &mut tally)?,
    };
    let has_passed = finish == Finish::Done && tally.failures == 0;
    if args.json {
        let place = |(place, share)| json!({"place": place, "share": share});
        let interpreted: Vec<_> = tally.profile.places().into_iter().map(place).collect();
        let all = json!({"contestant": entry.name, "passed": has_passed, "cases": tally.cases, "interpreted": interpreted});
        output::print_json(&all)?;
    } else if let Some(share) = tally.profile.notable_share() {
        let line = |(place, share): (&str, f64)| {
            format!("\n  {:3.0}%  {}", 100.0 * share, printable(place))
        };
        let lines: String = tally.profile.places().into_iter().take(MAX_PLACES).map(line).collect();
        let name = printable(&entry.name);
        warn!(
            "{name} was interpreted for {:.0}% of its thinking time. These lines cost the most:{lines}",
            100.0 * share
        );
    }
    if finish != Finish::Done {
        note!("interrupted");
    } else if tally.failures > 0 {
        note!("{} of {} cases failed", tally.failures, tally.cases.len());
    }
    Ok(ExitCode::from(u8::from(!has_passed)))
}

#[derive(Default)]
struct Tally {
    is_quiet: bool,
    cases: Vec<Value>,
    failures: usize,
    profile: Profile,
}

impl Tally {
    /// Counts a case and prints its line. `command` reproduces it.
    fn report(&mut self, name: &str, width: usize, finding: Finding, command: &str) -> Result<()> {
        self.failures += usize::from(!finding.has_passed);
        let Finding { has_passed, account, warning } = &finding;
        self.cases.push(json!({"name": name, "passed": has_passed, "result": account, "warning": warning, "command": command}));
        if self.is_quiet {
            return Ok(());
        }
        let (word, colour, account) = match finding.has_passed {
            true => ("pass", AnsiColor::Green, finding.account),
            false => {
                ("FAIL", AnsiColor::Red, format!("{}; to reproduce: {command}", finding.account))
            }
        };
        let (style, name, account) = (colour.on_default(), printable(name), printable(&account));
        writeln!(anstream::stdout(), "{style}{word}{style:#}  {name:width$}  {account}")?;
        finding.warning.iter().for_each(|warning| warn!("{name}: {warning}"));
        Ok(())
    }
}

impl Args {
    fn awkward_cases(&self, entry: &Entry, tally: &mut Tally) -> Result<Finish> {
        let (limits, db) = (self.limits.limits(), &self.db.path);
        let (rules, contestant) = match self.rules {
            Some(rules) => (Some(rules), self.admit(entry, &[rules])?),
            None => contestant::admit_to_any(entry, limits, db)?,
        };
        let scheduler = self.workers.scheduler();
        let arguments = self.arguments(entry);
        interrupt::install()?;
        let mut profile = Profile::default();
        let finish =
            Check { contestant, rules, limits, scheduler }.run(&mut profile, |case, finding| {
                let flags = shell_line(&case.flags);
                let command =
                    format!("arena run {arguments} {flags} --games 1 --seed {SEED} --fresh");
                tally.report(case.name, NAME_WIDTH, finding, &command)
            });
        tally.profile = profile;
        finish
    }

    fn position_files(&self, entry: &Entry, tally: &mut Tally) -> Result<Finish> {
        let scenario =
            tetris_engine::manifest::ScenarioKeys { rules: self.rules, ..Default::default() };
        let files =
            positions::read(&self.positions, &Overrides { scenario, ..Overrides::default() })?;
        let is_used =
            |&rules: &RuleSet| files.iter().any(|(_, file)| file.scenario.rules() == rules);
        let rules: Vec<_> = RuleSet::all().filter(is_used).collect();
        let (version, limits) = (self.admit(entry, &rules)?.version, self.limits.limits());
        let mut arguments = self.arguments(entry);
        arguments.extend(self.rules.map(|rules| format!(" --rules={rules}")));
        let lengths = files.iter().map(|(path, _)| path.to_string_lossy().chars().count());
        let width = lengths.max().unwrap_or_default();
        interrupt::install()?;
        for (path, position) in files {
            let finding = positions::judge(
                &Question { version: version.clone(), position, limits },
                &crate::console::Console,
            )?;
            let name = path.to_string_lossy();
            let command = format!("arena ask {arguments} --board={}", shell_word(&name));
            tally.report(&name, width, finding, &command)?;
        }
        Ok(Finish::Done)
    }

    fn admit(&self, entry: &Entry, rules: &[RuleSet]) -> Result<Admitted> {
        contestant::admit(entry, rules, self.limits.limits(), &self.db.path)
    }

    /// What gives another command the same contestant and limits, quoted for a shell.
    fn arguments(&self, entry: &Entry) -> String {
        let ContestantFlags { bot, command, tbp, files, build, .. } = &self.contestant;
        let mut words = Vec::from_iter(bot.as_deref().map(contestant::as_argument));
        let mut flag =
            |name: &str, value: &str| words.push(format!("--{name}={}", shell_word(value)));
        command.iter().for_each(|line| flag("command", line));
        tbp.iter().for_each(|line| flag("tbp", line));
        files.iter().for_each(|file| flag("files", &file.to_string_lossy()));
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
        words.extend(build.words().iter().map(|word| shell_word(word)));
        words.join(" ")
    }
}
