//! Tables for a terminal: aligned columns, and no frame to get in the way of `grep` or a mouse.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::Table;
use crate::text;

const GAP: &str = "  ";

#[derive(Clone, Copy, Debug)]
pub struct Style {
    has_colour: bool,
}

impl Style {
    pub fn of_stdout() -> Self {
        Self { has_colour: text::has_colour(&io::stdout()) }
    }

    pub fn bold(self, text: &str) -> String {
        self.paint("1", text)
    }

    pub fn dim(self, text: &str) -> String {
        self.paint("2", text)
    }

    fn paint(self, code: &str, text: &str) -> String {
        if self.has_colour { format!("\x1b[{code}m{text}\x1b[0m") } else { text.to_owned() }
    }
}

pub fn table(out: &mut impl Write, table: &Table, style: Style) -> io::Result<()> {
    let safe = |text: &str| text::printable(text).into_owned();
    let headings: Vec<_> = table.keys.iter().map(|key| safe(key)).collect();
    let rows = || {
        table.rows.iter().map(|row| row.iter().map(|cell| safe(&cell.shown())).collect::<Vec<_>>())
    };
    let mut widths: Vec<_> = headings.iter().map(|heading| heading.width()).collect();
    for row in rows() {
        widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
    }
    let is_numeric: Vec<_> = (0..widths.len()).map(|column| table.is_numeric(column)).collect();
    let line = |cells: &[String]| {
        let pad = |(column, cell): (usize, &String)| {
            let padding = " ".repeat(widths[column] - cell.width());
            if is_numeric[column] { padding + cell } else { format!("{cell}{padding}") }
        };
        cells.iter().enumerate().map(pad).collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    writeln!(out, "{}", style.bold(&line(&headings)))?;
    let rules: Vec<_> = widths.iter().map(|&width| "─".repeat(width)).collect();
    writeln!(out, "{}", style.dim(&rules.join(GAP)))?;
    rows().try_for_each(|row| writeln!(out, "{}", line(&row)))
}
