//! Markdown as GitHub reads it.

use std::io::{self, Write};

use tetris_common::text;
use tetris_engine::model::spec::Ranking;
use tetris_engine::standings::{Leaderboard, Prize, Standings};

use super::Table;
use super::words::{self, CLOSE_LEGEND, CLOSE_MARK};

const MAX_CROSS_TABLE: usize = 20;

pub fn standings(out: &mut impl Write, standings: &Standings<'_>) -> io::Result<()> {
    let of = &standings.results.of;
    writeln!(out, "# {}\n\n{}", inert(&of.name), words::plan(of))?;
    if let Some((label, text)) = words::seal(of) {
        writeln!(out, "\n**{label}:** {}", inert(&text))?;
    }
    for (at, section) in words::sections(standings).iter().enumerate() {
        writeln!(out, "\n## {}\n", inert(section.title))?;
        if !section.settings.is_empty() {
            writeln!(out, "{}\n", section.settings)?;
        }
        table(out, &ranked(section.board, of.ranking))?;
        if section.board.rows.iter().any(|row| row.close_to_next) {
            writeln!(out, "\n{CLOSE_MARK} {CLOSE_LEGEND}")?;
        }
        if let Some(cross) = words::cross_table(section.board, MAX_CROSS_TABLE) {
            writeln!(out, "\n{}:\n", words::CROSS_TABLE)?;
            table(out, &cross)?;
        }
        for (at, (name, text)) in words::lifetimes(section.board).iter().enumerate() {
            if at == 0 {
                writeln!(out, "\n{}:\n", words::LIFETIMES)?;
            }
            writeln!(out, "- {}: {text}", inert_line(name))?;
        }
        if at == 0 && section.board.games > 0 {
            writeln!(out)?;
            for ((title, winners), prize) in
                words::prizes(section.board).into_iter().zip(Prize::ALL)
            {
                writeln!(out, "- **{title}:** {}", inert(&winners))?;
                for note in words::prize_notes(section.board, prize) {
                    writeln!(out, "  - {}", inert(&note))?;
                }
            }
        }
    }
    let fault = |(line, detail): (String, Option<String>)| {
        detail.map_or(line.clone(), |detail| format!("{line}: {detail}"))
    };
    list(out, "Faults", words::faults(standings).into_iter().map(fault).collect())?;
    for (at, entry) in of.refused.iter().enumerate() {
        let title = if at == 0 { "\n## Refused\n" } else { "" };
        writeln!(out, "{title}\n{}:\n", inert_line(&words::credit(&entry.name, &entry.author)))?;
        // Nothing in an indented block is mark-up, and a compiler's columns stay aligned.
        for line in words::reason(entry) {
            writeln!(out, "    {}", text::printable(&line))?;
        }
    }
    list(out, "Notes", standings.notes.iter().map(|note| note.text.clone()).collect())
}

fn ranked(board: &Leaderboard<'_>, ranking: Ranking) -> Table {
    let mut table =
        Table::new([&["rank", "contestant"], words::headings(ranking), &["", "ends"]].concat());
    for row in &board.rows {
        let mut cells = vec![row.rank.into(), (&row.contestant.name).into()];
        cells.extend(words::figures(board, row, ranking));
        cells.extend([
            row.close_to_next.then_some(CLOSE_MARK).into(),
            words::ends(&row.tally).join(", ").into(),
        ]);
        table.row(cells);
    }
    table
}

fn list(out: &mut impl Write, title: &str, items: Vec<String>) -> io::Result<()> {
    if !items.is_empty() {
        writeln!(out, "\n## {title}\n")?;
    }
    items.iter().try_for_each(|item| writeln!(out, "- {}", inert_line(item)))
}

/// At the start of a line, `- ` and `1. ` would open a list, and spaces a block of code.
fn inert_line(text: &str) -> String {
    let mut safe = inert(text.trim_start());
    let at = safe.len() - safe.trim_start_matches(|first: char| first.is_ascii_digit()).len();
    if safe[at..].starts_with(['-', '+', '.', ')']) {
        safe.insert(at, '\\');
    }
    safe
}

pub fn table(out: &mut impl Write, table: &Table) -> io::Result<()> {
    line(out, table.keys.iter().map(|key| inert(key)))?;
    let rule = |column| if table.is_numeric(column) { "--:" } else { "---" }.to_owned();
    line(out, (0..table.keys.len()).map(rule))?;
    rows(out, table)
}

/// The table without its header.
pub fn rows(out: &mut impl Write, table: &Table) -> io::Result<()> {
    table.rows.iter().try_for_each(|row| line(out, row.iter().map(|cell| inert(&cell.shown()))))
}

fn line(out: &mut impl Write, cells: impl Iterator<Item = String>) -> io::Result<()> {
    writeln!(out, "| {} |", cells.collect::<Vec<_>>().join(" | "))
}

/// Text that can neither end a cell nor start a link, a tag or any other mark-up within a line.
fn inert(text: &str) -> String {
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
