//! CSV that a spreadsheet can open without running anything.

use std::io::Write;

use anyhow::Result;
use tetris_common::text::inert;
use tetris_engine::standings::{Note, Prize, Standings, VersusStanding};
use tetris_sdk::End;

use super::{Cell, Table, milliseconds, words};

const KEYS: &str = "rank contestant scenario author recent_winner version prize games total mean ci95 \
    share share_ci95 close_to_next pieces rows think_ms think_us_per_piece";

/// These follow a column for each end.
const LAST_KEYS: &str =
    "prize_note conditions_note lifetime lifetime_low lifetime_high commitment refused";
const VERSUS_KEYS: &str = "rating rating_ci95 wins draws losses forfeits attack attack_per_piece";

/// The overall rows have no scenario. Each scenario's follow, unless there is only one. A refused
/// entry has a last row with no rank.
pub fn standings(out: &mut impl Write, standings: &Standings<'_>) -> Result<()> {
    let ends = End::ALL.iter().filter(|&&end| end != End::Won).map(|end| end.name());
    let last =
        [LAST_KEYS].into_iter().chain(standings.results.of.is_versus().then_some(VERSUS_KEYS));
    let mut all =
        Table::new(KEYS.split(' ').chain(ends).chain(last.flat_map(|keys| keys.split(' '))));
    // This note casts doubt on the ranks, so it must stay with a file that is saved.
    let doubt = standings.notes.iter().find(|note| note.kind == Note::UNEQUAL_CONDITIONS);
    let commitment = standings.results.of.seal.as_ref().map(|seal| &seal.commitment);
    let names = standings.results.of.scenarios.iter().map(|scenario| Some(&scenario.name));
    let scenarios = names.zip(&standings.scenarios).filter(|_| standings.scenarios.len() > 1);
    let number = |value: Option<f64>| value.map_or(Cell::Empty, |value| Cell::Number(value, 0));
    for (scenario, board) in [(None, &standings.overall)].into_iter().chain(scenarios) {
        for row in &board.rows {
            let cells = [
                row.rank.into(),
                (&row.contestant.name).into(),
                scenario.into(),
                (&row.contestant.author).into(),
                row.contestant.recent_winner.into(),
                (&row.contestant.version).into(),
                row.prize.map(Prize::name).into(),
                row.versus.as_ref().map_or(board.games, |it| it.record.games).into(),
                row.tally.points.into(),
                number(row.points.mean),
                number(row.points.ci95),
                number(row.share.mean),
                number(row.share.ci95),
                row.close_to_next.into(),
                row.tally.pieces.into(),
                row.tally.rows.into(),
                number(Some(milliseconds(row.tally.think))),
                number(row.tally.think_per_piece()),
            ];
            let ends =
                row.tally.ends().filter(|&(end, _)| end != End::Won).map(|(_, count)| count.into());
            let versus = row.versus.iter().flat_map(
                |VersusStanding { rating, record: it, attack_per_piece, .. }| {
                    let counts =
                        [it.wins, it.draws, it.losses, it.forfeits, it.attack].map(Cell::Count);
                    [rating.mean, rating.ci95]
                        .map(number)
                        .into_iter()
                        .chain(counts)
                        .chain([number(*attack_per_piece)])
                },
            );
            let last_cells = [
                row.prize.map(|prize| words::prize_notes(board, prize).join(" ")).into(),
                doubt.filter(|_| scenario.is_none()).map(|note| &note.text).into(),
                number(row.lifetime.and_then(|lifetime| lifetime.mean)),
                number(row.lifetime.map(|lifetime| lifetime.low)),
                number(row.lifetime.and_then(|lifetime| lifetime.high)),
                commitment.into(),
                Cell::Empty,
            ];
            all.row(cells.into_iter().chain(ends).chain(last_cells).chain(versus));
        }
    }
    for entry in &standings.results.of.refused {
        let cell = |key: &String| match key.as_str() {
            "contestant" => (&entry.name).into(),
            "author" => (&entry.author).into(),
            "refused" => (&entry.reason).into(),
            _ => Cell::Empty,
        };
        all.row(all.keys.iter().map(cell).collect::<Vec<_>>());
    }
    table(out, &all)
}

pub fn table(out: &mut impl Write, table: &Table) -> Result<()> {
    let header = table.keys.iter().map(|key| inert(key)).collect();
    write(out, [header].into_iter().chain(records(table)))
}

/// The table without its header.
pub fn rows(out: &mut impl Write, table: &Table) -> Result<()> {
    write(out, records(table))
}

fn records(table: &Table) -> impl Iterator<Item = Vec<String>> {
    table.rows.iter().map(|row| row.iter().map(field).collect())
}

fn write(out: &mut impl Write, mut records: impl Iterator<Item = Vec<String>>) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    records.try_for_each(|record| writer.write_record(record))?;
    Ok(writer.flush()?)
}

fn field(cell: &Cell) -> String {
    match cell {
        Cell::Text(text) => inert(text),
        Cell::Count(number) | Cell::Plain(number) => number.to_string(),
        Cell::Number(number, _) if number.is_finite() => number.to_string(),
        Cell::Flag(flag) => flag.to_string(),
        Cell::Empty | Cell::Number(..) => String::new(),
    }
}
