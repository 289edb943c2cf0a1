//! Tables for a terminal: aligned columns, and no frame to get in the way of `grep` or a mouse.

mod standings;

use std::io::{self, Write};

pub use standings::standings;
use tetris_engine::common::text;
use unicode_width::UnicodeWidthStr;

use super::Table;
use crate::console;

const GAP: &str = "  ";

#[derive(Clone, Copy, Debug)]
enum Ink {
    Plain = 0,
    Bold = 1,
    Dim = 2,
    Red = 31,
    Yellow = 33,
    Cyan = 36,
}

#[derive(Clone, Copy, Debug)]
pub struct Style {
    has_colour: bool,
}

impl Style {
    pub fn of_stdout() -> Self {
        Self { has_colour: console::has_colour(&io::stdout()) }
    }

    fn paint(self, ink: Ink, text: &str) -> String {
        if self.has_colour && !matches!(ink, Ink::Plain) && !text.is_empty() {
            format!("\x1b[{}m{text}\x1b[0m", ink as u8)
        } else {
            text.to_owned()
        }
    }
}

#[derive(Clone, Debug)]
struct Column {
    heading: String,
    width: usize,
    is_flush_right: bool,
}

impl Column {
    /// Wide enough for its heading and these cells, which are printable.
    fn new(
        heading: &str,
        is_flush_right: bool,
        cells: impl Iterator<Item = impl AsRef<str>>,
    ) -> Self {
        let width = cells.map(|cell| cell.as_ref().width()).fold(heading.width(), usize::max);
        Self { heading: heading.to_owned(), width, is_flush_right }
    }
}

/// A column of no width takes no room.
fn line<'a>(
    columns: &[Column],
    cells: impl IntoIterator<Item = (Ink, &'a str)>,
    style: Style,
) -> String {
    let pad = |(column, (ink, cell)): (&Column, (Ink, &str))| {
        let padding = " ".repeat(column.width.saturating_sub(cell.width()));
        let cell = style.paint(ink, cell);
        if column.is_flush_right { padding + cell.as_str() } else { cell + padding.as_str() }
    };
    let cells: Vec<_> =
        columns.iter().zip(cells).filter(|(column, _)| column.width > 0).map(pad).collect();
    cells.join(GAP).trim_end().to_owned()
}

fn head(out: &mut impl Write, columns: &[Column], style: Style) -> io::Result<()> {
    writeln!(
        out,
        "{}",
        line(columns, columns.iter().map(|column| (Ink::Bold, &*column.heading)), style)
    )?;
    writeln!(out, "{}", style.paint(Ink::Dim, &"─".repeat(width(columns))))
}

fn width(columns: &[Column]) -> usize {
    let widths =
        columns.iter().filter(|column| column.width > 0).map(|column| column.width + GAP.len());
    widths.sum::<usize>().saturating_sub(GAP.len())
}

pub fn table(out: &mut impl Write, table: &Table, style: Style) -> io::Result<()> {
    let shown = |cell: &super::Cell| text::printable(&cell.shown()).into_owned();
    let column = |(at, key): (usize, &String)| {
        let cells = table.rows.iter().map(|row| shown(&row[at]));
        Column::new(&text::printable(key), table.is_numeric(at), cells)
    };
    let columns: Vec<_> = table.keys.iter().enumerate().map(column).collect();
    head(out, &columns, style)?;
    table.rows.iter().try_for_each(|row| {
        let cells: Vec<_> = row.iter().map(shown).collect();
        writeln!(out, "{}", line(&columns, cells.iter().map(|cell| (Ink::Plain, &**cell)), style))
    })
}
