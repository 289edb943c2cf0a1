//! `arena ask`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use clap::Arg;
use tetris_common::bad_input;
use tetris_engine::ask::{self, Question};
use tetris_engine::model::spec::{Entry, Source};
use tetris_engine::position::ranking::Ranking;
use tetris_engine::position::{Overrides, PositionFile};
use tetris_engine::store::{Store, StoredGame};

use crate::console::interrupt;
use crate::flags::contestant::{self, ContestantFlags};
use crate::flags::{DbFlag, LimitFlags, ScenarioFlags};
use crate::output;

/// Show a contestant's move in one position, with its best candidates and its output
///
/// The exit status is 1 if the contestant gives no move. Nothing is stored.
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena ask mine --board well.txt --piece I --next T\n  \
                        arena ask mine --game 3f9a --at 120 --save mistake.txt")]
#[command(mut_args = adapt)]
pub struct Args {
    #[command(flatten)]
    contestant: ContestantFlags,

    /// A position file: the board's bottom rows, drawn with `#` and `.`. `-` is standard input
    #[arg(long, value_name = "FILE", required_unless_present = "game", conflicts_with = "game")]
    board: Option<PathBuf>,

    /// The piece to place: one of I O T S Z J L, an index from 0, or a drawing
    #[arg(long)]
    piece: Option<String>,

    /// The next piece [default: the position's, or else the same as --piece]
    #[arg(long, value_name = "PIECE")]
    next: Option<String>,

    /// Take the position from this stored game. Without BOT, the version that played it is asked
    #[arg(long, value_name = "ID", requires = "at")]
    game: Option<String>,

    /// The number of the piece in --game, counting from 1
    #[arg(long, value_name = "N", requires = "game", conflicts_with = "board")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text, 1..=1 << 53))]
    at: Option<u64>,

    /// Also write the position to this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    /// Show up to this many of the best candidates
    #[arg(long, value_name = "N", default_value = "5")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text, 0..=1024))]
    candidates: u64,

    /// Print the answer as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    scenario: ScenarioFlags,

    #[command(flatten)]
    limits: LimitFlags,
}

fn adapt(flag: Arg) -> Arg {
    match flag.get_id().as_str() {
        "bot" => flag.required_unless_present("game"),
        // They mean nothing for one piece, but a match's flags can be pasted as they are.
        "order" | "max_pieces" => flag.hide(true),
        _ => flag,
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    let (file, game) = args.position_file()?;
    let (piece, next) = (args.piece.clone(), args.next.clone());
    let position = file.position(&Overrides { scenario: args.scenario.keys(), piece, next })?;
    let (entry, limits) = (args.entry(game)?, args.limits.limits());
    let rules = [position.scenario.rules()];
    let version = contestant::admit(&entry, &rules, limits, &args.db.path)?.version;
    if let Some(path) = &args.save {
        position.save(path).map_err(|error| {
            bad_input!("cannot write {}: {error}; give --save another file", path.display())
        })?;
    }

    interrupt::install()?;
    let question = Question { version, position, limits };
    let reply = question.ask(&crate::console::Console)?;
    let played = reply.landing.as_ref().ok().copied();
    let ranking = if args.candidates > 0 {
        question.rank(played, &crate::console::Console)?
    } else {
        Ranking::default()
    };
    let best = ranking.best(args.candidates as usize);
    if args.json {
        output::print_json(&output::ask::json(&entry.name, &question, &reply, &best))?;
    } else {
        let mut out = io::BufWriter::new(io::stdout().lock());
        output::ask::show(&mut out, &entry.name, &question, &reply, &best)?;
        out.flush()?;
    }
    Ok(ExitCode::from(u8::from(played.is_none())))
}

impl Args {
    /// A stored position is read from its text too, so that flags overrule it in the same way.
    fn position_file(&self) -> Result<(PositionFile, Option<StoredGame>)> {
        let (Some(id), Some(number)) = (&self.game, self.at) else {
            let path = self.board.as_deref().filter(|path| *path != Path::new("-"));
            return Ok((PositionFile::read(path.unwrap_or(Path::new("/dev/stdin")))?, None));
        };
        let store = Store::open_existing(&self.db.path)?;
        let game = store.game(id)?;
        let text = ask::stored::position(&store, &game, number)?.to_string();
        Ok((PositionFile::new(format!("piece {number} of the game {}", game.id), text), Some(game)))
    }

    fn entry(&self, game: Option<StoredGame>) -> Result<Entry> {
        match game.filter(|_| !self.contestant.is_given()) {
            Some(StoredGame { contestant: name, version: selector, .. }) => {
                let source = Source::Stored { name: name.clone(), selector };
                Ok(Entry::new(name, source, self.contestant.params.params()?))
            }
            None => self.contestant.entry(),
        }
    }
}
