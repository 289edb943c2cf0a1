//! Markdown as GitHub reads it.

use std::io::{self, Write};

use super::Table;
use crate::text;

pub fn table(out: &mut impl Write, table: &Table) -> io::Result<()> {
    let mut line = |cells: Vec<String>| writeln!(out, "| {} |", cells.join(" | "));
    line(table.keys.iter().map(|key| inert(key)).collect())?;
    let rule = |column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned();
    line((0..table.keys.len()).map(rule).collect())?;
    for row in &table.rows {
        line(row.iter().map(|cell| inert(&cell.shown())).collect())?;
    }
    Ok(())
}

/// Text that can neither end a cell nor start a link, a tag or any other mark-up within a line.
pub fn inert(text: &str) -> String {
    let text = text::printable(text);
    let mut safe = String::with_capacity(text.len());
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let is_in_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        match character {
            '<' => safe.push_str("&lt;"),
            '>' => safe.push_str("&gt;"),
            '&' => safe.push_str("&amp;"),
            '_' if is_in_word => safe.push('_'),
            '\\' | '|' | '`' | '*' | '_' | '~' | '[' | ']' | '$' | '#' => {
                safe.extend(['\\', character]);
            }
            // A bare address would become a link.
            ':' if after.starts_with("//") => safe.push_str("\\:"),
            '.' if before.ends_with("www") => safe.push_str("\\."),
            _ => safe.push(character),
        }
    }
    safe
}
