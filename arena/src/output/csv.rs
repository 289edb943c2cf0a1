//! CSV that a spreadsheet can open without running anything.

use std::io::Write;

use anyhow::Result;
use tetris_engine::common::text;
use tetris_engine::standings::{Prize, Standings};
use tetris_sdk::End;

use super::{Cell, Table, milliseconds};

const KEYS: &str = "rank contestant scenario author recent_winner version prize games total mean ci95 \
    share share_ci95 close_to_next pieces rows think_ms";

/// The overall rows have no scenario. Each scenario's follow, unless there is only one.
pub fn standings(out: &mut impl Write, standings: &Standings<'_>) -> Result<()> {
    let mut all = Table::new(KEYS.split(' ').chain(End::ALL.iter().map(|end| end.name())));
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
                board.games.into(),
                row.tally.points.into(),
                number(row.points.mean),
                number(row.points.ci95),
                number(row.share.mean),
                number(row.share.ci95),
                row.close_to_next.into(),
                row.tally.pieces.into(),
                row.tally.rows.into(),
                number(Some(milliseconds(row.tally.think))),
            ];
            all.row(cells.into_iter().chain(row.tally.ends().map(|(_, count)| count.into())));
        }
    }
    table(out, &all)
}

pub fn table(out: &mut impl Write, table: &Table) -> Result<()> {
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(table.keys.iter().map(|key| inert(key)))?;
    for row in &table.rows {
        writer.write_record(row.iter().map(field))?;
    }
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

/// An apostrophe makes text of a formula. In many locales a spreadsheet also starts a cell after a
/// semicolon, whatever the quotes.
fn inert(text: &str) -> String {
    let guard = |part: &str| {
        let start = part.trim_start_matches(|first: char| first.is_whitespace() || first == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    text::printable(text).split(';').map(guard).collect::<Vec<_>>().join(";")
}
