//! `arena games`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use tetris_engine::common::text::{grouped, printable, printable_lines};
use tetris_engine::manifest;
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_engine::store::{Filter, SHORT_HASH, Sort, Store, StoredGame};
use tetris_sdk::End;

use super::flags::DbFlag;
use crate::note;
use crate::output::{self, Cell, Format, FormatFlags, Table, words};

const TABLE_LIMIT: u64 = 50;
const TABLE_DETAIL_CHARACTERS: usize = 60;
const TABLE_KEYS: [&str; 10] = [
    "id",
    "contestant",
    "version",
    "scenario",
    "seed",
    "points",
    "pieces",
    "rows",
    "end",
    "detail",
];
const OTHER_KEYS: [&str; 8] =
    ["ticks", "think_ms", "flagged", "record", "played", "machine", "arena", "output"];

/// List stored games with their ids, or show one
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena games mine --end crashed\n  arena games 3fa9")]
pub struct Args {
    /// Only this contestant's games: NAME for all its versions, or NAME@prev or NAME@HASH. Or the
    /// start of a game's id, to show all of that game, with the contestant's last output
    #[arg(value_name = "BOT | ID")]
    contestant: Option<String>,

    /// Only the games that count in this match
    #[arg(long = "match", value_name = "MATCH")]
    of_match: Option<String>,

    /// Only games of this scenario
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,

    /// Only games with this seed
    #[arg(long, value_parser = |text: &str| manifest::count(text, 0..=SEED_LIMIT - 1))]
    seed: Option<u64>,

    /// Only games that ended so: out_of_time, topped_out, piece_limit, illegal_placement, crashed
    /// or hung
    #[arg(long)]
    end: Option<End>,

    /// Only games whose wall time their clock does not explain
    #[arg(long)]
    flagged: bool,

    /// Which games come first
    #[arg(long, default_value = "newest", ignore_case = true)]
    sort: Sort,

    /// At most this many games [default: 50 in a table, and all in the other formats]
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(value_parser = |text: &str| manifest::count(text, 1..=1_000_000_000))]
    limit: Option<u64>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { contestant, of_match, scenario, seed, end, flagged, sort, .. } = args;
    let (store, format) = (Store::open_existing(&args.db.path)?, args.format.format());
    let is_id = |word: &&String| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let ids = match contestant.as_ref().filter(is_id) {
        Some(id) if !store.has_contestant(id)? => match store.game(id)? {
            game if format == Format::Table => return show(&game),
            game => vec![game.id],
        },
        _ => store.games(&Filter { contestant, of_match, scenario, seed, end, flagged, sort })?,
    };
    let is_brief = matches!(format, Format::Table | Format::Markdown);
    let limit = args.limit.unwrap_or(if format == Format::Table { TABLE_LIMIT } else { u64::MAX });
    let others = if is_brief { &[][..] } else { &OTHER_KEYS };
    let mut table = Table::new(TABLE_KEYS.iter().chain(others).copied());
    for &id in ids.iter().take(limit as usize) {
        let game = store.game_by_id(id)?;
        match is_brief {
            true => table.row(first_cells(&shortened(game))),
            false => table.row(first_cells(&game).into_iter().chain(other_cells(&game))),
        }
    }
    table.print(format)?;
    if ids.len() as u64 > limit {
        note!("{} of {} games; --limit shows more", grouped(limit), grouped(ids.len() as u64));
    }
    Ok(ExitCode::SUCCESS)
}

fn shortened(game: StoredGame) -> StoredGame {
    StoredGame {
        version: game.version.chars().take(SHORT_HASH).collect(),
        detail: game.detail.as_deref().map(|detail| words::cut(detail, TABLE_DETAIL_CHARACTERS)),
        ..game
    }
}

fn first_cells(game: &StoredGame) -> [Cell; TABLE_KEYS.len()] {
    [
        game.id.to_string().into(),
        (&game.contestant).into(),
        (&game.version).into(),
        (&game.scenario.name).into(),
        Cell::Plain(game.seed),
        game.score.points.into(),
        game.score.pieces.into(),
        game.score.rows.into(),
        game.end.name().into(),
        game.detail.as_ref().into(),
    ]
}

fn other_cells(game: &StoredGame) -> [Cell; OTHER_KEYS.len()] {
    [
        game.score.ticks.into(),
        Cell::Number(output::milliseconds(game.think), 3),
        game.flagged.into(),
        if game.is_whole { "full" } else { "ends" }.into(),
        humantime::format_rfc3339_seconds(game.played).to_string().into(),
        (&game.machine).into(),
        (&game.arena).into(),
        (&game.output).into(),
    ]
}

fn show(game: &StoredGame) -> Result<ExitCode> {
    let mut out = std::io::stdout().lock();
    let cells = first_cells(game).into_iter().chain(other_cells(game));
    for (key, cell) in TABLE_KEYS.into_iter().chain(OTHER_KEYS).zip(cells) {
        let value = cell.shown();
        match key {
            _ if value.is_empty() => {}
            "scenario" => {
                let settings = words::settings(&game.scenario);
                writeln!(out, "{key:<10}  {} ({settings})", printable(&value))?;
            }
            // Indented, so that a contestant's lines cannot pass for the arena's.
            _ => {
                let lines = printable_lines(value.trim_end()).replace('\n', "\n            ");
                writeln!(out, "{key:<10}  {lines}")?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}
