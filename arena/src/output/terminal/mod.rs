//! Tables for a terminal: aligned columns, and no frame to get in the way of `grep` or a mouse.

mod standings;

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use tetris_common::text;
use unicode_width::UnicodeWidthStr;

use super::Table;

pub use standings::standings;

const GAP: &str = "  ";

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default();
const YELLOW: Style = AnsiColor::Yellow.on_default();
const CYAN: Style = AnsiColor::Cyan.on_default();

fn paint(style: Style, text: &str) -> String {
    if text.is_empty() { String::new() } else { format!("{style}{text}{style:#}") }
}

#[derive(Clone, Debug)]
struct Column {
    heading: String,
    width: usize,
    is_right_aligned: bool,
}

impl Column {
    /// Wide enough for its heading and these cells, which are printable.
    fn new(
        heading: &str,
        is_right_aligned: bool,
        cells: impl Iterator<Item = impl AsRef<str>>,
    ) -> Self {
        let width = cells.map(|cell| cell.as_ref().width()).fold(heading.width(), usize::max);
        Self { heading: heading.to_owned(), width, is_right_aligned }
    }
}

/// A column of no width takes no room.
fn line<'a>(columns: &[Column], cells: impl IntoIterator<Item = (Style, &'a str)>) -> String {
    let pad = |(column, (style, cell)): (&Column, (Style, &str))| {
        let padding = " ".repeat(column.width.saturating_sub(cell.width()));
        let cell = paint(style, cell);
        if column.is_right_aligned { padding + cell.as_str() } else { cell + padding.as_str() }
    };
    let cells: Vec<_> =
        columns.iter().zip(cells).filter(|(column, _)| column.width > 0).map(pad).collect();
    cells.join(GAP).trim_end().to_owned()
}

fn head(out: &mut impl Write, columns: &[Column]) -> io::Result<()> {
    writeln!(out, "{}", line(columns, columns.iter().map(|column| (BOLD, &*column.heading))))?;
    writeln!(out, "{}", paint(DIM, &"─".repeat(width(columns))))
}

fn width(columns: &[Column]) -> usize {
    let widths =
        columns.iter().filter(|column| column.width > 0).map(|column| column.width + GAP.len());
    widths.sum::<usize>().saturating_sub(GAP.len())
}

pub fn table(out: &mut impl Write, table: &Table) -> io::Result<()> {
    let shown = |cell: &super::Cell| text::printable(&cell.shown()).into_owned();
    let column = |(at, key): (usize, &String)| {
        let cells = table.rows.iter().map(|row| shown(&row[at]));
        Column::new(&text::printable(key), table.is_numeric(at), cells)
    };
    let columns: Vec<_> = table.keys.iter().enumerate().map(column).collect();
    head(out, &columns)?;
    table.rows.iter().try_for_each(|row| {
        let cells: Vec<_> = row.iter().map(shown).collect();
        writeln!(out, "{}", line(&columns, cells.iter().map(|cell| (PLAIN, &**cell))))
    })
}
