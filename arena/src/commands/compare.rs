//! `arena compare`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::Arg;
use tetris_engine::compare::{self, Conclusion, Margin};
use tetris_engine::manifest::values;

use crate::console::{Status, interrupt};
use crate::flags::{DbFlag, MatchFlags, POSITIONAL, WorkerFlags};
use crate::note;
use crate::output::{self, compare as show};

/// Play paired games until it is clear which of two contestants is better
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena compare mine\n  \
                        arena compare dt10 dellacherie --rules research --height 10 --margin 5%")]
#[command(mut_args = adapt)]
pub struct Args {
    // Before the contestants; see `POSITIONAL`.
    #[command(flatten)]
    keys: MatchFlags,

    /// Two contestants, each a path, a builtin's name, NAME@prev or NAME@HASH. One alone is
    /// compared with its previous version
    #[arg(id = POSITIONAL, value_name = "BOT", required_unless_present_any = ["builtin", "path", "command", "tbp"])]
    contestants: Vec<String>,

    /// Call them the same once they are known to differ by less than this: points, or a percentage
    /// of the second's mean. In versus: Elo points, or a percentage above an even score [default: 2%; 5% in versus]
    #[arg(long, value_name = "POINTS | N%", allow_hyphen_values = true)]
    margin: Option<Margin>,

    /// Play exactly this many pairs, or in versus games. The interval for the size of the difference is then narrower
    #[arg(long = "games", value_name = "N", value_parser = values::games, conflicts_with = "games")]
    fixed_games: Option<u64>,

    /// Play the scenarios of this manifest. Several weigh the same, by relative score
    #[arg(long, value_name = "FILE")]
    scenarios: Option<PathBuf>,

    /// Exit with status 1 after this verdict on the first contestant
    #[arg(long, value_name = "VERDICT", ignore_case = true)]
    fail_if: Option<Failure>,

    /// Play every game again, stored or not
    #[arg(long)]
    fresh: bool,

    /// Print the result as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    workers: WorkerFlags,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Failure {
    Worse,
    /// Worse, the same or undecided
    NotBetter,
}

/// The flags are those of `arena run`, so that the two name contestants and share games alike.
fn adapt(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "games" => flag
            .long("max-games")
            .default_value("1000")
            .help("Give up after this many games of each"),
        "name" | "ranking" | "gauntlet" | "author" | "recent_winner" => flag.hide(true),
        _ => flag,
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Some(Margin::Points(points)) = args.margin
        && 0.0 < points
        && points < 1.0
    {
        note!("the margin is {points} points; for a share of the mean, write it with `%`");
    }
    let Args { contestants, margin, fresh, scenarios, .. } = args;
    let mut overrides = args.keys.overrides()?;
    overrides.games = args.fixed_games.or(overrides.games);
    let options = compare::Options {
        contestants,
        overrides,
        is_fixed: args.fixed_games.is_some(),
        scenarios,
        margin,
        fresh,
        db: args.db.path,
    };
    let mut status = None::<Status>;
    let comparison =
        compare::compare(&options, &args.workers.scheduler(), |judge| match &mut status {
            None => status = Some(Status::new("playing the first games")),
            Some(status) => status.show(|| show::progress(judge)),
        });
    drop(status);
    let comparison = comparison?;

    show::caveats(&comparison);
    if args.json {
        output::print_json(&show::json(&comparison))?;
    } else {
        show::print(&comparison)?;
    }
    if interrupt::requested() && !comparison.judge.is_decided() {
        note!("interrupted; run the same command again to go on");
        return Ok(ExitCode::FAILURE);
    }
    let has_failed = args.fail_if.is_some_and(|failure| match failure {
        Failure::Worse => comparison.judge.verdict() == Conclusion::Worse,
        Failure::NotBetter => comparison.judge.verdict() != Conclusion::Better,
    });
    Ok(ExitCode::from(u8::from(has_failed)))
}
