//! `arena report`.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, anyhow};
use tetris_common::error::HostFailure;
use tetris_common::text::{grouped, printable};
use tetris_common::{bad_input, file};
use tetris_engine::model::results::{GameId, Results};
use tetris_engine::store::Store;

use crate::console::interrupt;
use crate::flags::DbFlag;

/// Write a stored match as one HTML file, with standings, plots and replays
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena report spring-cup --out spring-cup.html")]
pub struct Args {
    /// The match's name [default: the last match run]
    #[arg(value_name = "MATCH")]
    name: Option<String>,

    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "FILE", default_value = "report.html")]
    out: PathBuf,

    /// Include a replay of this game too, by its id or the start of that. May be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    game: Vec<String>,

    #[command(flatten)]
    db: DbFlag,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let store = Store::open_existing(&args.db.path)?;
    let shown = args.out.display();
    if holds_results(&args.out) {
        return Err(bad_input!(
            "{shown} holds results; give --out another file, such as report.html"
        ));
    }
    let results = store.results(args.name.as_deref())?;
    let chosen = args.game.iter().map(|id| game_of_match(&store, &results, id));
    let html = tetris_report::html(
        &store,
        &results,
        &chosen.collect::<Result<Vec<_>>>()?,
        &crate::console::Console,
    )?;
    if args.out == Path::new("-") {
        std::io::stdout().write_all(html.as_bytes())?;
        return Ok(ExitCode::SUCCESS);
    }
    interrupt::survive_file_size_limit()?;
    file::replace(&args.out, |out| out.write_all(html.as_bytes())).map_err(|error| {
        match HostFailure::explains(&error) {
            true => anyhow!("cannot write {shown}: {error}; make room, or give --out another file"),
            false => bad_input!("cannot write {shown}: {error}; give --out another file"),
        }
    })?;
    crate::note!("wrote {shown} ({} kB)", grouped(html.len().div_ceil(1000) as u64));
    Ok(ExitCode::SUCCESS)
}

fn game_of_match(store: &Store, results: &Results, typed: &str) -> Result<GameId> {
    let id = store.game(typed)?.id;
    if results.games.iter().flatten().any(|game| game.id == id) {
        return Ok(id);
    }
    Err(bad_input!(
        "the game {id} does not count in the match `{}`; name its own match, or choose a game from `arena games --match`",
        printable(&results.of.name)
    ))
}

/// Whether this is an SQLite file or its log, which typing `--out` for `--db` would destroy.
fn holds_results(path: &Path) -> bool {
    let mut start = [0; 16];
    let is_read = path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok();
    is_read && (start == *b"SQLite format 3\0" || start.starts_with(&[0x37, 0x7f, 0x06]))
}
