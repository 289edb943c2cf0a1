//! The cells of a table, before they are escaped for any format.

use crate::text;

/// One value. Text, `u64`, `usize`, `bool` and an `Option` of any of them convert with `into`.
#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    /// Blank, or `null` in JSON.
    Empty,
    /// As the user gave it: each format escapes it in its own way.
    Text(String),
    /// People see commas between its thousands.
    Count(u64),
    /// A whole number that people copy, such as a seed, and so is never grouped.
    Plain(u64),
    /// People see this many decimals, and programs get all. Blank unless it is finite.
    Number(f64, usize),
    Flag(bool),
}

impl Cell {
    /// For people to read, but not yet escaped.
    pub fn shown(&self) -> String {
        match *self {
            Self::Text(ref text) => text.clone(),
            Self::Count(count) => text::grouped(count),
            Self::Plain(number) => number.to_string(),
            Self::Number(number, decimals) if number.is_finite() => rounded(number, decimals),
            Self::Flag(flag) => if flag { "yes" } else { "no" }.into(),
            Self::Empty | Self::Number(..) => String::new(),
        }
    }
}

fn rounded(number: f64, decimals: usize) -> String {
    let digits = format!("{:.decimals$}", number.abs());
    let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
    let is_negative = number < 0.0 && digits.contains(|digit| matches!(digit, '1'..='9'));
    let whole = whole.parse().map_or_else(|_| whole.to_owned(), text::grouped);
    format!("{}{whole}{fraction}", if is_negative { "-" } else { "" })
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&String> for Cell {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<u64> for Cell {
    fn from(count: u64) -> Self {
        Self::Count(count)
    }
}

impl From<usize> for Cell {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<bool> for Cell {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl<T: Into<Cell>> From<Option<T>> for Cell {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}

/// In JSON it is an array, with an object a row.
#[derive(Clone, Debug)]
pub struct Table {
    pub keys: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Table {
    /// `keys` are JSON's keys, and the other formats' headings.
    pub fn new(keys: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keys: keys.into_iter().map(Into::into).collect(), rows: Vec::new() }
    }

    /// Adds a row, which has a cell for each key.
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let row: Vec<_> = cells.into_iter().collect();
        assert_eq!(row.len(), self.keys.len(), "a row needs a cell for each key");
        self.rows.push(row);
    }

    /// Columns of numbers are right-aligned.
    pub fn is_numeric(&self, column: usize) -> bool {
        let is_number =
            |cell: &Cell| matches!(cell, Cell::Count(_) | Cell::Plain(_) | Cell::Number(..));
        self.rows.iter().any(|row| is_number(&row[column]))
    }
}
