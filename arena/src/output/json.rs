//! JSON, written as it is made.

use std::io::{self, Write};

use anyhow::Result;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer as _};
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Map, Value, json};
use tetris_engine::common::text;
use tetris_engine::model::results::{Results, Summary};
use tetris_engine::model::spec::Scenario;
use tetris_engine::standings::{Leaderboard, Prize, Standing, Standings};

use super::{Cell, Table, milliseconds};

pub fn standings(out: &mut impl Write, standings: &Standings<'_>, with_games: bool) -> Result<()> {
    let (results, of) = (standings.results, &standings.results.of);
    let scenario = |(scenario, board): (&Scenario, _)| json!({"name": scenario.name, "standings": rows(board), "prizes": prizes(board)});
    let games = || {
        results
            .games
            .iter()
            .enumerate()
            .filter_map(|(index, game)| Some(Game::of(results, index, game.as_ref()?)))
    };

    let mut serializer = Serializer::with_formatter(&mut *out, Harmless);
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("match", &of.name)?;
    object.serialize_entry("seed", &of.seed)?;
    object.serialize_entry("ranking", &of.ranking)?;
    object.serialize_entry(
        "missing_games",
        &results.games.iter().filter(|game| game.is_none()).count(),
    )?;
    if with_games {
        object.serialize_entry("games", &Each(games))?;
    }
    object.serialize_entry("standings", &rows(&standings.overall))?;
    object.serialize_entry("prizes", &prizes(&standings.overall))?;
    object.serialize_entry(
        "scenarios",
        &Each(|| of.scenarios.iter().zip(&standings.scenarios).map(scenario)),
    )?;
    object.serialize_entry("notes", &standings.notes)?;
    object.end()?;
    Ok(writeln!(out)?)
}

#[derive(Serialize)]
struct Game<'a> {
    id: String,
    contestant: &'a str,
    scenario: &'a str,
    seed: u64,
    points: u64,
    pieces: u64,
    rows: u64,
    ticks: u64,
    think_ms: f64,
    end: &'static str,
    detail: Option<&'a str>,
    flagged: bool,
}

impl<'a> Game<'a> {
    fn of(results: &'a Results, index: usize, game: &'a Summary) -> Self {
        let (of, slot) = (&results.of, results.of.slot(index));
        Self {
            id: game.id.to_string(),
            contestant: &of.contestants[slot.contestant].name,
            scenario: &of.scenarios[slot.scenario].name,
            seed: of.seed + slot.game,
            points: game.score.points,
            pieces: game.score.pieces,
            rows: game.score.rows,
            ticks: game.score.ticks,
            think_ms: milliseconds(game.think),
            end: game.end.name(),
            detail: game.detail.as_deref(),
            flagged: game.flagged,
        }
    }
}

fn rows(board: &Leaderboard<'_>) -> Vec<Value> {
    let row = |row: &Standing<'_>| {
        let ends: Map<_, _> =
            row.tally.ends().map(|(end, count)| (end.to_string(), count.into())).collect();
        json!({
            "rank": row.rank,
            "contestant": row.contestant.name,
            "author": row.contestant.author,
            "recent_winner": row.contestant.recent_winner,
            "version": row.contestant.version,
            "prize": row.prize.map(Prize::name),
            "games": board.games,
            "total": row.tally.points,
            "mean": row.points.mean,
            "ci95": row.points.ci95,
            "share": row.share.mean,
            "share_ci95": row.share.ci95,
            "close_to_next": row.close_to_next,
            "pieces": row.tally.pieces,
            "rows": row.tally.rows,
            "think_ms": milliseconds(row.tally.think),
            "ends": ends,
        })
    };
    board.rows.iter().map(row).collect()
}

fn prizes(board: &Leaderboard<'_>) -> Map<String, Value> {
    let winners = |prize| board.winners(prize).map(|winner| winner.name.as_str()).collect();
    Prize::ALL.into_iter().map(|prize| (prize.name().to_owned(), winners(prize))).collect()
}

pub fn table(out: &mut impl Write, table: &Table) -> Result<()> {
    let object = |row: &Vec<Cell>| -> Map<_, _> {
        table.keys.iter().cloned().zip(row.iter().map(value)).collect()
    };
    line(out, &Each(|| table.rows.iter().map(object)))
}

pub fn line(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Harmless))?;
    Ok(writeln!(out)?)
}

fn value(cell: &Cell) -> Value {
    match *cell {
        Cell::Empty => Value::Null,
        Cell::Text(ref text) => text.as_str().into(),
        Cell::Count(number) | Cell::Plain(number) => number.into(),
        Cell::Number(number, _) => number.into(),
        Cell::Flag(flag) => flag.into(),
    }
}

/// An array whose items are made one at a time.
struct Each<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Each<F> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// JSON itself escapes only the first 32 of the characters that can steer a terminal.
struct Harmless;

impl Formatter for Harmless {
    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        if text::printable(fragment).len() == fragment.len() {
            return out.write_all(fragment.as_bytes());
        }
        fragment.encode_utf16().try_for_each(|unit| match u8::try_from(unit) {
            Ok(byte @ b' '..=b'~') => out.write_all(&[byte]),
            _ => write!(out, "\\u{unit:04x}"),
        })
    }
}
