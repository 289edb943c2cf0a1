//! CSV that a spreadsheet can open without running anything.

use std::io::Write;

use anyhow::Result;

use super::{Cell, Table};
use crate::text;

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
