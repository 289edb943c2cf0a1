//! `arena tune`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_engine::common::text;
use tetris_engine::manifest::{self, LimitFlags, ScenarioFlags};
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_engine::schedule::Admitted;
use tetris_sdk::Rules;

use super::contestant::{self, ContestantFlags};
use super::flags::{DbFlag, WorkerFlags};
use crate::console::interrupt;
use crate::output::{self, words};
use crate::tools::compare::Status;
use crate::tools::tune::{Effort, Journal, Search, SpaceFlags, Subject, show};
use crate::{note, warn};

const DEFAULT_TIME_LIMIT: Duration = Duration::from_secs(5 * 60);

/// Search for a contestant's best numeric params or weights
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    arena tune linear --rules research --height 10 --time-limit 2m\n  \
    arena tune mine.rhai --time none --max-pieces 2000 --range holes=-10..0 --range wells=-5..0\n  \
    arena tune --command 'python3 bot.py' --params holes=-4,wells=-1 --max-pieces 200")]
pub struct Args {
    #[command(flatten)]
    contestant: ContestantFlags,

    #[command(flatten)]
    space: SpaceFlags,

    /// How long the whole search may take, earlier runs of it included [default: 5m, or no limit
    /// with --generations]
    #[arg(long, value_name = "TIME", value_parser = time_limit)]
    time_limit: Option<Duration>,

    /// Stop after this many generations. With untimed games, the result is then repeatable
    #[arg(long, value_name = "N", value_parser = |text: &str| manifest::count(text, 1..=100_000))]
    generations: Option<u64>,

    /// Candidates in the first generation; later ones have more [default: 16, or twice --jobs]
    #[arg(long, value_name = "N", value_parser = |text: &str| manifest::count(text, 1..=100_000))]
    candidates: Option<u64>,

    /// Seeds that the result is validated on [default: 10 to 2000, by the length of the search]
    #[arg(long, value_name = "N", value_parser = |text: &str| manifest::count(text, 1..=1_000_000))]
    validation_games: Option<u64>,

    /// Another number gives another search, on other seeds
    #[arg(long, default_value = "1")]
    #[arg(value_parser = |text: &str| manifest::count(text, 0..=SEED_LIMIT - 1))]
    seed: u64,

    /// The CSV log. FILE.state is kept beside it, for resuming [default: tune-NAME-HASH.csv]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,

    /// Start again, though there is a search to resume
    #[arg(long)]
    fresh: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    workers: WorkerFlags,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    scenario: ScenarioFlags,

    #[command(flatten)]
    limits: LimitFlags,
}

/// Elsewhere a bare number is milliseconds, which nobody would mean here.
fn time_limit(text: &str) -> Result<Duration, String> {
    if text.trim().ends_with(char::is_alphabetic) {
        manifest::duration(text)
    } else {
        Err("give a time with its unit, as in 90s or 10m".into())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let entry = args.contestant.entry()?;
    let (scenario, limits) = (args.scenario.scenario(Rules::default())?, args.limits.limits());
    let admitted = contestant::admit(&entry, &[scenario.setup.rules()], limits, &args.db.path)?;
    let workers = args.workers.workers();
    let effort = Effort {
        time_limit: args.time_limit.or(args.generations.is_none().then_some(DEFAULT_TIME_LIMIT)),
        generations: args.generations.map(|count| count as usize),
        candidates: args.candidates.map_or(16.max(2 * workers.jobs), |count| count as usize),
        validation_games: args.validation_games,
    };
    let prepare = |admitted: &Admitted| -> Result<(Subject, String, Journal)> {
        let subject = Subject::new(admitted, &args.space, scenario.clone(), limits, workers)?;
        let key = Search { subject: &subject, seed: args.seed, effort }.key()?;
        let named = || Journal::named_after(&entry.name, &key);
        let journal = args.log.clone().map_or_else(named, Journal::new);
        Ok((subject, key, journal))
    };
    // Release 0.1.0 did not know a script's params, and a search that it began keeps its space.
    let mut unaware = admitted.clone();
    let has_params = unaware.abilities.params.take().is_some_and(|params| !params.is_empty());
    let begun = (has_params && !args.fresh).then(|| prepare(&unaware).ok()).flatten();
    let begun = begun.filter(|(_, key, journal)| journal.has(key));
    let (subject, key, journal) = begun.map_or_else(|| prepare(&admitted), Ok)?;
    let search = Search { subject: &subject, seed: args.seed, effort };
    let mut state = journal.open(&key, &subject.space, args.fresh)?;
    note!(
        "tuning {} of {} ({}); the log is {}",
        words::counted(subject.space.axes.len() as u64, "param"),
        text::printable(&entry.name),
        words::settings(&subject.scenario),
        journal.log.display()
    );
    if !state.generations.is_empty() {
        note!("resuming after generation {}; --fresh starts again", state.generations.len());
    }

    interrupt::install()?;
    let mut status = Status::new("playing the first generation");
    search.train(&mut state, &journal, |state| status.show(|| show::progress(state)))?;
    drop(status);
    let found = {
        let _status = Status::new("validating");
        search.finish(&state)?
    };
    if interrupt::requested() {
        note!("interrupted; the same command resumes the search");
    } else if effort.generations.is_none() && state.generations.len() < 10 {
        warn!(
            "there was time for only {}; raise --time-limit, or shorten the games with \
             --max-pieces, --time or --height",
            words::counted(state.generations.len() as u64, "generation")
        );
    }

    if args.json {
        output::print_json(&show::json(&entry.name, &journal.log, &state, &found))?;
    } else {
        show::text(&mut std::io::stdout(), &state, &found)?;
    }
    Ok(if interrupt::requested() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
