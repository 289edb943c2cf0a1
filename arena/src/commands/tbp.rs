//! `arena tbp`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_common::numbers;
use tetris_engine::model::spec::Scenario;
use tetris_engine::runner::Job;
use tetris_engine::schedule::Admission;
use tetris_player::RuleSet;

use crate::console::Console;
use crate::flags::contestant::ContestantFlags;
use crate::flags::{DbFlag, LimitFlags};

/// Make a contestant a bot for any front end of the Tetris Bot Protocol
///
/// It speaks that protocol on standard input and output, and plays under the rules `versus`.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena tbp champion --time-per-piece 100ms")]
#[command(mut_arg("tbp", |flag| flag.hide(true)))]
pub struct Args {
    #[command(flatten)]
    contestant: ContestantFlags,

    /// The time that the contestant is told it has for each piece
    #[arg(long, value_name = "TIME", default_value = "20ms", value_parser = numbers::duration)]
    time_per_piece: Duration,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    limits: LimitFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (entry, limits, rules) = (args.contestant.entry()?, args.limits.limits(), RuleSet::Versus);
    let admission = Admission {
        rules: &[rules],
        limits,
        build: Default::default(),
        db: &args.db.path,
        host: &Console,
    };
    let scenario =
        Scenario { time_per_piece: Some(args.time_per_piece), ..Scenario::standard(rules) };
    let job = Job::new(admission.version(&entry)?.into(), scenario.into(), 0, limits);
    tetris_engine::tbp::serve(&entry.name, &entry.author, &job)?;
    Ok(ExitCode::SUCCESS)
}
