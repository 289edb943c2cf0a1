//! `arena tune`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_engine::build::BuildOptions;
use tetris_engine::common::text;
use tetris_engine::manifest::{self, LimitFlags, ParamFlags, ScenarioFlags};
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_engine::schedule::Admission;
use tetris_sdk::Rules;

use super::flags::{DbFlag, WorkerFlags};
use crate::console::{Console, interrupt};
use crate::output::{self, words};
use crate::tools::compare::Status;
use crate::tools::tune::{Effort, Journal, Search, SpaceFlags, Subject, show};
use crate::{note, warn};

const USUAL_TIME_LIMIT: Duration = Duration::from_secs(5 * 60);

/// Search for a contestant's best numeric params or weights
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  \
    arena tune linear --rules research --height 10 --time-limit 2m\n  \
    arena tune mine.rhai --time none --max-pieces 2000 --range holes=-10..0 --range wells=-5..0")]
pub struct Args {
    /// A path, a builtin's name, NAME@prev or NAME@HASH
    #[arg(value_name = "BOT")]
    contestant: String,

    #[command(flatten)]
    params: ParamFlags,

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
    let mut entry = manifest::entry(&args.contestant, tetris_engine::build::inspect)?;
    entry.params = args.params.params()?;
    let (scenario, limits) = (args.scenario.scenario(Rules::default())?, args.limits.limits());
    let rules = [scenario.setup.rules()];
    let admission = Admission {
        rules: &rules,
        limits,
        build: BuildOptions::default(),
        db: &args.db.path,
        host: &Console,
    };
    let admitted = admission.admit(&entry)?;
    let subject = Subject::new(&admitted, &args.space, scenario, limits, args.workers.workers())?;
    let effort = Effort {
        time_limit: args.time_limit.or(args.generations.is_none().then_some(USUAL_TIME_LIMIT)),
        generations: args.generations.map(|count| count as usize),
        candidates: args
            .candidates
            .map_or(16.max(2 * subject.workers.jobs), |count| count as usize),
        validation_games: args.validation_games,
    };
    let search = Search { subject: &subject, seed: args.seed, effort };

    let key = search.key()?;
    let journal = args.log.map_or_else(|| Journal::named_after(&entry.name, &key), Journal::new);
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
