//! `arena tune`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use tetris_engine::manifest;
use tetris_engine::model::spec::{SEED_LIMIT, Scenario};
use tetris_engine::tune::{self, Effort, Range, SpaceOptions, Stage, Tuned, number};
use tetris_player::RuleSet;

use crate::console::{Status, interrupt};
use crate::flags::contestant::{self, ContestantFlags};
use crate::flags::{DbFlag, LimitFlags, ScenarioFlags, WorkerFlags};
use crate::output::{self, tune as show};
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
    #[arg(long, value_name = "N", value_parser = |text: &str| tetris_common::numbers::count(text, 1..=100_000))]
    generations: Option<u64>,

    /// Candidates in the first generation; later ones have more [default: 16, or twice --jobs]
    #[arg(long, value_name = "N", value_parser = |text: &str| tetris_common::numbers::count(text, 1..=100_000))]
    candidates: Option<u64>,

    /// Seeds that the result is validated on [default: 10 to 2000, by the length of the search]
    #[arg(long, value_name = "N", value_parser = |text: &str| tetris_common::numbers::count(text, 1..=1_000_000))]
    validation_games: Option<u64>,

    /// Another number gives another search, on other seeds
    #[arg(long, default_value = "1")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text, 0..=SEED_LIMIT - 1))]
    seed: u64,

    /// Play the scenarios of this manifest. Several weigh the same, by relative score
    #[arg(long, value_name = "FILE")]
    scenarios: Option<PathBuf>,

    /// In versus: whom the candidates meet [default: the contestant as it starts]
    #[arg(long, value_name = "BOT")]
    against: Option<String>,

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

#[derive(Clone, Debug, clap::Args)]
struct SpaceFlags {
    /// Search this param, between these ends if given, and no param that is not named so
    /// [default: every numeric param and weight]
    #[arg(long = "range", value_name = "KEY[=LOW..HIGH]", value_delimiter = ',')]
    ranges: Vec<Range>,

    /// Leave this param as it is
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    hold: Vec<String>,

    /// Give this param only whole numbers [default: those that the contestant refuses a fraction for]
    #[arg(long, value_name = "KEY", value_delimiter = ',')]
    whole: Vec<String>,

    /// The size of the first steps, as a share of a param's range or else of its value
    #[arg(long, value_name = "SHARE", default_value = "0.3", value_parser = spread)]
    spread: f64,
}

fn spread(typed: &str) -> Result<f64, &'static str> {
    number(typed).filter(|share| (1e-4..=100.0).contains(share)).ok_or("give 0.0001 to 100")
}

/// Elsewhere a bare number is milliseconds, which nobody would mean here.
fn time_limit(text: &str) -> Result<Duration, String> {
    if text.trim().ends_with(char::is_alphabetic) {
        tetris_common::numbers::duration(text)
    } else {
        Err("give a time with its unit, as in 90s or 10m".into())
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let entry = args.contestant.entry()?;
    let (keys, limits) = (args.scenario.keys(), args.limits.limits());
    let scenarios = match &args.scenarios {
        Some(file) => manifest::scenarios(file, &keys)?,
        None => vec![keys.scenario(RuleSet::default())?],
    };
    let admit =
        |entry| contestant::admit(entry, &Scenario::rule_sets(&scenarios), limits, &args.db.path);
    if args.against.is_some() && !scenarios[0].is_versus {
        return Err(tetris_common::bad_input!("--against needs --rules versus"));
    }
    let against = args
        .against
        .map(|bot| manifest::entry(&bot, &args.contestant.build.overrides()))
        .transpose()?;
    let (admitted, opponent) = (admit(&entry)?, against.as_ref().map(admit).transpose()?);
    let scheduler = args.workers.scheduler();
    let effort = Effort {
        time_limit: args.time_limit.or(args.generations.is_none().then_some(DEFAULT_TIME_LIMIT)),
        generations: args.generations.map(|count| count as usize),
        candidates: args.candidates.map_or(16.max(2 * scheduler.jobs()), |count| count as usize),
        validation_games: args.validation_games,
    };
    let SpaceFlags { ranges, hold, whole, spread } = args.space;
    let options = tune::Options {
        name: entry.name.clone(),
        contestant: admitted,
        opponent,
        space: SpaceOptions { ranges, hold, whole, spread },
        scenarios,
        limits,
        effort,
        seed: args.seed,
        log: args.log,
        fresh: args.fresh,
    };
    let mut status = None::<Status>;
    let tuned = tune::tune(&options, &scheduler, |stage| match stage {
        Stage::Starting => status = Some(Status::new("playing the first generation")),
        Stage::Trained(state) => status.iter_mut().for_each(|it| it.show(|| show::progress(state))),
        Stage::Validating => {
            drop(status.take());
            status = Some(Status::new("validating"));
        }
    });
    drop(status);
    let Tuned { log, state, found } = tuned?;
    if interrupt::requested() {
        note!("interrupted; the same command resumes the search");
    } else if effort.generations.is_none() && state.generations.len() < 10 {
        warn!(
            "there was time for only {}; raise --time-limit, or shorten the games with \
             --max-pieces, --time or --height",
            tetris_common::text::counted(state.generations.len() as u64, "generation")
        );
    }

    if args.json {
        output::print_json(&show::json(&entry.name, &log, &state, &found, &options.scenarios))?;
    } else {
        show::text(&mut std::io::stdout(), &state, &found, &options.scenarios)?;
    }
    Ok(if interrupt::requested() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
