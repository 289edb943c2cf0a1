//! `arena watch`.

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgGroup, value_parser};
use tetris_common::bad_input;
use tetris_engine::store::{Sort, Store};

use crate::flags::{DbFlag, MatchFlags, POSITIONAL};
use crate::tui::{self, Lineup, Versus, Watch, Watched};

/// A stored game has settled all of these.
const LIVE_ONLY: [&str; 17] = [
    "builtin",
    "path",
    "command",
    "tbp",
    "params",
    "seed",
    "rules",
    "width",
    "height",
    "pieces",
    "order",
    "time",
    "time_per_piece",
    "max_pieces",
    "memory",
    "startup",
    "grace",
];

/// Watch contestants play, or replay a stored game
///
/// Space pauses, and the arrows step by tick and by piece. `g` goes to where the game went wrong,
/// `w` saves the position, `m` lets you play on from it, and `r` reloads an edited contestant at it.
/// `?` lists every key. Watching is not charged to the clock, and nothing is stored. Under --rules
/// versus, two contestants play against each other.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena watch dellacherie lowest\n  arena watch mine --worst")]
#[command(mut_args = Lineup::adapt)]
#[command(group = ArgGroup::new("stored").conflicts_with_all(LIVE_ONLY))]
pub struct Args {
    // Before the contestants; see `POSITIONAL`.
    #[command(flatten)]
    keys: MatchFlags,

    /// Contestants, each a path, a builtin's name, NAME@prev or NAME@HASH. All get the same pieces
    #[arg(id = POSITIONAL, value_name = "BOT")]
    #[arg(required_unless_present_any = ["game", "builtin", "path", "command", "tbp"])]
    bots: Vec<String>,

    /// Replay the stored game whose id starts so; `arena games` lists them
    #[arg(long, value_name = "ID", group = "stored", conflicts_with = POSITIONAL)]
    game: Option<String>,

    /// Replay the stored game in which the contestant's latest version scored least
    #[arg(long, group = "stored")]
    worst: bool,

    /// Show up to this many of the best candidates. With 0, a replay runs no contestant
    #[arg(long, value_name = "N", default_value = "3", value_parser = value_parser!(u8).range(..=16))]
    candidates: u8,

    /// Start paused
    #[arg(long)]
    paused: bool,

    #[command(flatten)]
    db: DbFlag,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let show = args.show()?;
    tui::require_terminal("watch", "write replays to a page with `arena report`")?;
    let lines = match show {
        Show::Solo(games) => {
            Watch::new(games, args.candidates.into(), args.paused, args.db.path).run()?
        }
        Show::Versus(game) => game.run()?,
    };
    for line in lines {
        writeln!(io::stdout(), "{line}")?;
    }
    Ok(ExitCode::SUCCESS)
}

enum Show {
    Solo(Vec<Watched>),
    Versus(Box<Versus>),
}

impl Args {
    fn show(&self) -> Result<Show> {
        if self.game.is_none() && !self.worst {
            let contenders = Lineup::admit(&self.bots, &self.keys, &self.db.path)?.contenders;
            return match (contenders[0].job.scenario.is_versus, contenders.len()) {
                (false, _) => Ok(Show::Solo(contenders.into_iter().map(Watched::live).collect())),
                (true, 2) => Ok(Show::Versus(Versus::live(contenders, self.paused).into())),
                (true, count) => {
                    Err(bad_input!("a versus game has two contestants, not {count}; name two"))
                }
            };
        }
        let store = Store::open_existing(&self.db.path)?;
        let game = match (&self.game, &self.bots[..]) {
            (Some(id), _) => store.game(id)?,
            (None, [bot]) => store.top_game(bot, Sort::Worst)?,
            (None, _) => return Err(bad_input!("--worst replays one game; name one contestant")),
        };
        Ok(match game.scenario.is_versus {
            true => Show::Versus(Versus::stored(&store, game, self.paused)?.into()),
            false => Show::Solo(vec![Watched::stored(&store, game, self.candidates > 0)]),
        })
    }
}
