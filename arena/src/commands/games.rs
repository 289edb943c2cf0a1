//! `arena games`.

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tetris_common::table::Cell;
use tetris_common::text::{grouped, printable, printable_lines};
use tetris_engine::model::spec::SEED_LIMIT;
use tetris_engine::model::versus;
use tetris_engine::store::{Filter, ListedGame, SHORT_HASH, Sort, Store};
use tetris_engine::words;
use tetris_sdk::End;

use crate::flags::DbFlag;
use crate::note;
use crate::output::{self, Format, FormatFlags, TableStream};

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
/// These follow the others if the file has versus games.
const VERSUS_KEYS: [&str; 4] = ["opponent", "seat", "result", "attack"];
const OTHER_KEYS: [&str; 15] = [
    "ticks",
    "think_ms",
    "flagged",
    "record",
    "played",
    "machine",
    "arena",
    "output",
    "rules",
    "width",
    "height",
    "waited_ms",
    "refunded_ms",
    "speed",
    "sitting",
];

/// List stored games with their ids, or show one
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  arena games mine --end crashed\n  arena games 3fa9\n  \
                        arena games 3fa9 --moves --format csv")]
pub struct Args {
    /// Only this contestant's games: NAME for all its versions, or NAME@prev or NAME@HASH. Or the
    /// start of a game's id, to show all of that game, with the contestant's last output
    #[arg(value_name = "BOT | ID")]
    contestant: Option<String>,

    /// Print a row for each piece of the game ID: its placement, points and features
    #[arg(long, requires = "contestant")]
    #[arg(conflicts_with_all = ["of_match", "scenario", "seed", "end", "flagged", "sort"])]
    moves: bool,

    /// Only the games that count in this match, under the names that they have there
    #[arg(long = "match", value_name = "MATCH")]
    of_match: Option<String>,

    /// Only games of this scenario
    #[arg(long, value_name = "NAME")]
    scenario: Option<String>,

    /// Only games with this seed
    #[arg(long, value_parser = |text: &str| tetris_common::numbers::count(text, 0..=SEED_LIMIT - 1))]
    seed: Option<u64>,

    /// Only games with this end: out_of_time, topped_out, piece_limit, illegal_placement, crashed,
    /// hung or won
    #[arg(long)]
    end: Option<End>,

    /// Only games whose wall time their clock does not explain
    #[arg(long)]
    flagged: bool,

    /// Which games come first; the best have the most points
    #[arg(long, default_value = "newest", ignore_case = true, value_parser = sort())]
    sort: Sort,

    /// At most this many rows [default: 50 games in a table, and otherwise all]
    #[arg(short = 'n', long, value_name = "N")]
    #[arg(value_parser = |text: &str| tetris_common::numbers::count(text, 1..=1_000_000_000))]
    limit: Option<u64>,

    #[command(flatten)]
    db: DbFlag,

    #[command(flatten)]
    format: FormatFlags,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let Args { contestant, of_match, scenario, seed, end, flagged, sort, .. } = args;
    let (store, format) = (Store::open_existing(&args.db.path)?, args.format.format());
    if let Some(id) = contestant.as_ref().filter(|_| args.moves) {
        super::moves::print(&store, &store.game(id)?, format, args.limit.unwrap_or(u64::MAX))?;
        return Ok(ExitCode::SUCCESS);
    }
    let is_id = |word: &&String| word.bytes().all(|digit| digit.is_ascii_hexdigit());
    let only = match contestant.as_ref().filter(is_id) {
        Some(id) if !store.has_contestant(id)? => Some(store.listed_game(store.game_id(id)?)?),
        _ => None,
    };
    let is_brief = matches!(format, Format::Table | Format::Markdown);
    let limit = args.limit.unwrap_or(if format == Format::Table { TABLE_LIMIT } else { u64::MAX });
    let others = if is_brief { &[][..] } else { &OTHER_KEYS };
    let of_versus = if store.has_versus_games()? { &VERSUS_KEYS[..] } else { &[] };
    let mut table =
        TableStream::new(TABLE_KEYS.iter().chain(others).chain(of_versus).copied(), format);
    let mut add = |game: ListedGame| {
        let last = versus_cells(&game).into_iter().take(of_versus.len());
        match is_brief {
            true => table.row(first_cells(&shortened(game)).into_iter().chain(last)),
            false => {
                table.row(first_cells(&game).into_iter().chain(other_cells(&game)).chain(last))
            }
        }
    };
    let count = match only {
        Some(game) if format == Format::Table => return show(&game),
        Some(game) => add(game).map(|()| 1)?,
        None => {
            let filter = Filter { contestant, of_match, scenario, seed, end, flagged, sort };
            store.each_game(&filter, limit, add)?
        }
    };
    table.finish()?;
    if count > limit {
        note!("{} of {} games; --limit shows more", grouped(limit), grouped(count));
    }
    Ok(ExitCode::SUCCESS)
}

fn shortened(game: ListedGame) -> ListedGame {
    ListedGame {
        version: game.version.chars().take(SHORT_HASH).collect(),
        detail: game.detail.as_deref().map(|detail| words::cut(detail, TABLE_DETAIL_CHARACTERS)),
        ..game
    }
}

fn first_cells(game: &ListedGame) -> [Cell; TABLE_KEYS.len()] {
    [
        game.id.to_string().into(),
        (&game.contestant).into(),
        (&game.version).into(),
        (&game.scenario.name).into(),
        game.seed.map_or(Cell::Empty, Cell::Plain),
        game.score.points.into(),
        game.score.pieces.into(),
        game.score.rows.into(),
        game.end.name().into(),
        game.detail.as_ref().into(),
    ]
}

fn other_cells(game: &ListedGame) -> [Cell; OTHER_KEYS.len()] {
    let milliseconds = |time| Cell::Number(output::milliseconds(time), 3);
    let (setup, conditions) = (&game.scenario.setup, game.conditions);
    [
        if game.scenario.is_versus { game.score.pieces } else { game.score.ticks }.into(),
        milliseconds(game.think),
        game.flagged.into(),
        if game.is_whole { "full" } else { "ends" }.into(),
        humantime::format_rfc3339_seconds(game.played).to_string().into(),
        (&game.machine).into(),
        (&game.arena).into(),
        (!game.is_output_withheld).then_some(&game.output).into(),
        game.scenario.rules().to_string().into(),
        setup.width().into(),
        setup.height().into(),
        conditions.map_or(Cell::Empty, |conditions| milliseconds(conditions.waited)),
        conditions.map_or(Cell::Empty, |conditions| milliseconds(conditions.refunded)),
        conditions.map_or(Cell::Empty, |conditions| Cell::Number(conditions.speed, 3)),
        conditions.map(|conditions| format!("{:016x}", conditions.sitting)).into(),
    ]
}

fn versus_cells(game: &ListedGame) -> [Cell; VERSUS_KEYS.len()] {
    let Some(seat) = &game.scenario.seat else { return [const { Cell::Empty }; VERSUS_KEYS.len()] };
    let (result, attack) = (versus::result(game.score), versus::attack(game.score));
    [game.opponent.as_ref().into(), seat.number.into(), result.into(), attack.into()]
}

fn show(game: &ListedGame) -> Result<ExitCode> {
    let mut out = std::io::stdout().lock();
    let cells = first_cells(game).into_iter().chain(other_cells(game)).chain(versus_cells(game));
    let mut fields: Vec<_> =
        TABLE_KEYS.into_iter().chain(OTHER_KEYS).chain(VERSUS_KEYS).zip(cells).collect();
    fields.sort_by_key(|(key, _)| *key == "output");
    for (key, cell) in fields {
        let value = cell.shown();
        match key {
            "seed" if game.seed.is_none() => writeln!(out, "{key:<11}  sealed")?,
            // The line of the scenario has these.
            "rules" | "width" | "height" => {}
            _ if value.is_empty() => {}
            "scenario" => {
                let settings = words::settings(&game.scenario);
                writeln!(out, "{key:<11}  {} ({settings})", printable(&value))?;
            }
            // Indented, so that a contestant's lines cannot pass for the arena's.
            _ => {
                let lines = printable_lines(value.trim_end()).replace('\n', "\n             ");
                writeln!(out, "{key:<11}  {lines}")?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn sort() -> impl TypedValueParser<Value = Sort> {
    const NAMES: [(&str, Sort); 4] = [
        ("newest", Sort::Newest),
        ("oldest", Sort::Oldest),
        ("best", Sort::Best),
        ("worst", Sort::Worst),
    ];
    PossibleValuesParser::new(NAMES.map(|it| it.0)).map(|name| {
        NAMES.into_iter().find(|it| it.0.eq_ignore_ascii_case(&name)).unwrap_or_default().1
    })
}
