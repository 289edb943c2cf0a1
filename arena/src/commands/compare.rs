//! `arena compare`.

use std::process::ExitCode;

use anyhow::Result;
use clap::Arg;
use tetris_engine::manifest::{MatchFlags, POSITIONAL};
use tetris_engine::store::Store;

use super::flags::{DbFlag, WorkerFlags};
use crate::console::{Console, interrupt};
use crate::tools::compare::{self, Margin, rivals, show};
use crate::{note, output};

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
    #[arg(id = POSITIONAL, value_name = "BOT", required_unless_present_any = ["builtin", "path", "command"])]
    contestants: Vec<String>,

    /// Call them the same once they are known to differ by less than this: points, or a percentage
    /// of the second's mean
    #[arg(long, value_name = "POINTS | N%", default_value = "2%", allow_hyphen_values = true)]
    margin: Margin,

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

/// The flags are those of `arena run`, so that the two name contestants and share games alike.
fn adapt(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "games" => flag
            .long("max-games")
            .default_value("1000")
            .help("Give up after this many games of each"),
        "name" | "ranking" | "author" | "recent_winner" => flag.hide(true),
        _ => flag,
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    if let Margin::Points(points) = args.margin
        && 0.0 < points
        && points < 1.0
    {
        note!("the margin is {points} points; for a share of the mean, write it with `%`");
    }
    let plan = rivals::plan(&args.contestants, &args.keys, &args.db.path)?;
    if plan.versions[0].id == plan.versions[1].id {
        note!("these are one version, with the same params, so they share their games");
    }
    let store = Store::open(&args.db.path, &Console)?;
    store.add_contestants(&plan.of.contestants, &plan.versions)?;
    interrupt::install()?;
    let comparison = compare::play(&plan, &store, args.workers.workers(), args.margin, args.fresh)?;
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
    Ok(ExitCode::SUCCESS)
}
