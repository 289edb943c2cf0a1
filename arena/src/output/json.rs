//! JSON, written as it is made.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};
use serde_json::{Map, Value};

use super::{Cell, Table};
use crate::text;

pub fn table(out: &mut impl Write, table: &Table) -> Result<()> {
    let object = |row: &Vec<Cell>| -> Map<_, _> {
        table.keys.iter().cloned().zip(row.iter().map(value)).collect()
    };
    write(out, &Each(|| table.rows.iter().map(object)))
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

/// Writes one value as one line.
pub fn write(out: &mut impl Write, value: &impl Serialize) -> Result<()> {
    value.serialize(&mut Serializer::with_formatter(&mut *out, Harmless))?;
    Ok(writeln!(out)?)
}

/// An array whose items are made one at a time.
pub struct Each<F>(pub F);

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
