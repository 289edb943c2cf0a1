//! JSON, written as it is made.

use std::io::{self, Write};

use anyhow::Result;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer as _};
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Map, Value, json};
use tetris_common::text;
use tetris_engine::model::results::{Results, Summary};
use tetris_engine::model::spec::{RefusedEntry, Scenario};
use tetris_engine::model::versus;
use tetris_engine::standings::{
    Leaderboard, Prize, PrizeNote, Standing, Standings, VersusStanding,
};

use super::{Cell, Table, milliseconds};

pub fn standings(out: &mut impl Write, standings: &Standings<'_>, with_games: bool) -> Result<()> {
    let (results, of) = (standings.results, &standings.results.of);
    let scenario = |(scenario, board): (&Scenario, _)| json!({"name": scenario.name, "standings": rows(board), "prizes": prizes(board), "prize_notes": prize_notes(board)});
    let games = || {
        results
            .games
            .iter()
            .enumerate()
            .filter_map(|(index, game)| Some(Game::new(results, index, game.as_ref()?)))
    };

    let mut serializer = Serializer::with_formatter(&mut *out, TerminalSafe);
    let mut object = serializer.serialize_map(None)?;
    object.serialize_entry("match", &of.name)?;
    let seal = of.seal.as_ref();
    object.serialize_entry("seed", &of.seed_of(0))?;
    object.serialize_entry("commitment", &seal.map(|seal| &seal.commitment))?;
    object.serialize_entry("salt", &seal.filter(|_| of.is_closed).map(|seal| &seal.salt))?;
    object.serialize_entry("closed", &of.is_closed)?;
    object.serialize_entry("ranking", &of.ranking)?;
    object.serialize_entry(
        "missing_games",
        &of.games_in(results.games.iter().filter(|game| game.is_none()).count() as u64),
    )?;
    if with_games {
        object.serialize_entry("games", &Each(games))?;
    }
    object.serialize_entry("standings", &rows(&standings.overall))?;
    object.serialize_entry("prizes", &prizes(&standings.overall))?;
    object.serialize_entry("prize_notes", &prize_notes(&standings.overall))?;
    object.serialize_entry(
        "scenarios",
        &Each(|| of.scenarios.iter().zip(&standings.scenarios).map(scenario)),
    )?;
    object.serialize_entry("refused", &Each(|| of.refused.iter().map(refused)))?;
    object.serialize_entry("notes", &standings.notes)?;
    object.end()?;
    Ok(writeln!(out)?)
}

#[derive(Serialize)]
struct Game<'a> {
    id: String,
    contestant: &'a str,
    scenario: &'a str,
    seed: Option<u64>,
    points: u64,
    pieces: u64,
    rows: u64,
    ticks: u64,
    think_ms: f64,
    end: &'static str,
    detail: Option<&'a str>,
    flagged: bool,
    waited_ms: Option<f64>,
    refunded_ms: Option<f64>,
    speed: Option<f64>,
    sitting: Option<String>,
    #[serde(flatten)]
    versus: Option<VersusSide<'a>>,
}

#[derive(Serialize)]
struct VersusSide<'a> {
    opponent: &'a str,
    seat: usize,
    result: &'static str,
    attack: u64,
}

impl<'a> Game<'a> {
    fn new(results: &'a Results, index: usize, game: &'a Summary) -> Self {
        let (of, slot) = (&results.of, results.of.slot(index));
        Self {
            id: game.id.to_string(),
            contestant: &of.contestants[slot.contestant].name,
            scenario: &of.scenarios[slot.scenario].name,
            seed: of.seed_of(slot.game),
            points: game.score.points,
            pieces: game.score.pieces,
            rows: game.score.rows,
            ticks: if of.is_versus() { game.score.pieces } else { game.score.ticks },
            think_ms: milliseconds(game.think),
            end: game.end.name(),
            detail: game.detail.as_deref(),
            flagged: game.flagged,
            waited_ms: game.conditions.map(|conditions| milliseconds(conditions.waited)),
            refunded_ms: game.conditions.map(|conditions| milliseconds(conditions.refunded)),
            speed: game.conditions.map(|conditions| conditions.speed),
            sitting: game.conditions.map(|conditions| format!("{:016x}", conditions.sitting)),
            versus: slot.opponent.map(|opponent| VersusSide {
                opponent: &of.contestants[opponent].name,
                seat: slot.seat(),
                result: versus::result(game.score),
                attack: versus::attack(game.score),
            }),
        }
    }
}

fn rows(board: &Leaderboard<'_>) -> Vec<Value> {
    let row = |row: &Standing<'_>| {
        let ends: Map<_, _> =
            row.tally.ends().map(|(end, count)| (end.to_string(), count.into())).collect();
        let mut object = json!({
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
            "think_us_per_piece": row.tally.think_per_piece(),
            "interpreted_ms": milliseconds(row.tally.interpreted),
            "ends": ends,
            "lifetime": row.lifetime,
        });
        if let Some(standing) = &row.versus {
            add_versus(&mut object, standing, board);
        }
        object
    };
    board.rows.iter().map(row).collect()
}

fn add_versus(object: &mut Value, standing: &VersusStanding, board: &Leaderboard<'_>) {
    let VersusStanding { rating, record, attack_per_piece, against } = standing;
    let opponents = board.rows.iter().filter(|other| against[other.index].games > 0);
    let against: Map<_, _> =
        opponents.map(|it| (it.contestant.name.clone(), json!(against[it.index]))).collect();
    let more = json!({"rating": rating.mean, "rating_ci95": rating.ci95, "attack_per_piece": attack_per_piece, "against": against});
    for (key, value) in [json!(record), more].iter().filter_map(Value::as_object).flatten() {
        object[key] = value.clone();
    }
}

fn prizes(board: &Leaderboard<'_>) -> Map<String, Value> {
    let winners = |prize| board.winners(prize).map(|winner| winner.name.as_str()).collect();
    Prize::ALL.into_iter().map(|prize| (prize.name().to_owned(), winners(prize))).collect()
}

fn prize_notes(board: &Leaderboard<'_>) -> Vec<Value> {
    let object = |note: &PrizeNote<'_>| {
        let PrizeNote { prize, kind, contestant } = note;
        json!({"prize": prize.name(), "kind": kind, "contestant": contestant, "text": note.text()})
    };
    board.prize_notes.iter().map(object).collect()
}

fn refused(RefusedEntry { name, author, source, reason }: &RefusedEntry) -> Value {
    json!({"contestant": name, "author": author, "source": source, "reason": reason})
}

pub fn table(out: &mut impl Write, table: &Table) -> Result<()> {
    out.write_all(b"[")?;
    objects(out, table)?;
    Ok(writeln!(out, "]")?)
}

/// The table's rows with commas between them, as a part of an array.
pub fn objects(out: &mut impl Write, table: &Table) -> Result<()> {
    for (at, row) in table.rows.iter().enumerate() {
        out.write_all(if at == 0 { b"" } else { b"," })?;
        let mut serializer = Serializer::with_formatter(&mut *out, TerminalSafe);
        serializer.collect_map(table.keys.iter().zip(row.iter().map(value)))?;
    }
    Ok(())
}

pub fn line(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, TerminalSafe))?;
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
struct TerminalSafe;

impl Formatter for TerminalSafe {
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
