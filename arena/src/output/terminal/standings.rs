//! A match's standings in 100 columns.

use std::io::{self, Write};

use anstyle::Style;
use tetris_common::text::printable;
use tetris_common::width::{fitting, shortened};
use tetris_engine::model::spec::Ranking;
use tetris_engine::standings::{Leaderboard, Prize, Standing, Standings, is_faulty_end};
use tetris_engine::words::{self, CLOSE_LEGEND, CLOSE_MARK, NOTHING_TO_RANK};
use unicode_width::UnicodeWidthStr;

use super::{BOLD, CYAN, Column, DIM, GAP, PLAIN, RED, YELLOW, head, line, paint, width};

const PAGE: usize = 100;
const MIN_NAME: usize = 12;
const MAX_CROSS_TABLE: usize = 12;
const BAR: std::ops::RangeInclusive<usize> = 8..=16;

pub fn standings(out: &mut impl Write, standings: &Standings<'_>) -> io::Result<()> {
    let (of, sections) = (&standings.results.of, words::sections(standings));
    let mut page = Page { out };
    page.labelled(BOLD, &of.name, &words::plan(of))?;
    if let Some((label, text)) = words::seal(of) {
        page.labelled(BOLD, label, &text)?;
    }
    for (at, section) in sections.iter().enumerate() {
        if sections.len() > 1 {
            page.gap()?;
        }
        page.labelled(BOLD, section.title, &section.settings)?;
        if sections.len() == 1 {
            page.gap()?;
        }
        if section.board.games == 0 {
            writeln!(page.out, "{NOTHING_TO_RANK}")?;
            continue;
        }
        page.board(section.board, of.ranking)?;
        page.lifetimes(section.board)?;
        page.cross_table(section.board)?;
        if at == 0 {
            page.gap()?;
            for ((title, winners), prize) in
                words::prizes(section.board).into_iter().zip(Prize::ALL)
            {
                page.labelled(YELLOW, &format!("{title:12}"), &winners)?;
                for note in words::prize_notes(section.board, prize) {
                    page.indented(14, &note)?;
                }
            }
        }
    }
    if sections.iter().flat_map(|section| &section.board.rows).any(|row| row.close_to_next) {
        writeln!(page.out, "\n{}", paint(DIM, &format!("{CLOSE_MARK} {CLOSE_LEGEND}")))?;
    }
    for (at, (fault, detail)) in words::faults(standings).iter().enumerate() {
        if at == 0 {
            writeln!(page.out, "\n{}", paint(RED, "Faults"))?;
        }
        page.indented(2, fault)?;
        detail.iter().try_for_each(|detail| page.indented(6, detail))?;
    }
    for (at, entry) in of.refused.iter().enumerate() {
        if at == 0 {
            writeln!(page.out, "\n{}", paint(RED, "Refused"))?;
        }
        page.indented(2, &words::credit(&entry.name, &entry.author))?;
        words::reason(entry).iter().try_for_each(|line| page.indented(6, line))?;
    }
    for note in &standings.notes {
        page.gap()?;
        page.labelled(CYAN, "Note", &note.text)?;
    }
    Ok(())
}

struct Page<'a, W> {
    out: &'a mut W,
}

impl<W: Write> Page<'_, W> {
    fn gap(&mut self) -> io::Result<()> {
        writeln!(self.out)
    }

    /// A label, and beside it text that wraps under its own start.
    fn labelled(&mut self, style: Style, label: &str, text: &str) -> io::Result<()> {
        let label = shortened(&printable(label), PAGE / 2);
        let mut margin = paint(style, &label);
        for part in wrapped(&printable(text), PAGE - label.width() - GAP.len()) {
            writeln!(self.out, "{}", format!("{margin}{GAP}{part}").trim_end())?;
            margin = " ".repeat(label.width());
        }
        Ok(())
    }

    fn indented(&mut self, indent: usize, text: &str) -> io::Result<()> {
        let text = printable(text);
        let parts = wrapped(&text, PAGE - indent);
        parts.iter().try_for_each(|part| writeln!(self.out, "{:indent$}{part}", ""))
    }

    /// It has as many of the leaders as fit.
    fn cross_table(&mut self, board: &Leaderboard<'_>) -> io::Result<()> {
        for most in (2..=board.rows.len().min(MAX_CROSS_TABLE)).rev() {
            let (Some(table), mut text) = (words::cross_table(board, most), Vec::new()) else {
                break;
            };
            super::table(&mut text, &table)?;
            let text = String::from_utf8_lossy(&text);
            if text.matches('─').count() <= PAGE {
                return write!(self.out, "\n{}\n{text}", paint(BOLD, words::CROSS_TABLE));
            }
        }
        Ok(())
    }

    fn lifetimes(&mut self, board: &Leaderboard<'_>) -> io::Result<()> {
        let lifetimes = words::lifetimes(board);
        let label = |name: &str| shortened(&printable(name), PAGE / 4);
        let Some(width) = lifetimes.iter().map(|(name, _)| label(name).width()).max() else {
            return Ok(());
        };
        writeln!(self.out, "\n{}", paint(BOLD, words::LIFETIMES))?;
        for (name, text) in &lifetimes {
            let padding = " ".repeat(width - label(name).width());
            self.labelled(PLAIN, &format!("  {}{padding}", label(name)), text)?;
        }
        Ok(())
    }

    fn board(&mut self, board: &Leaderboard<'_>, ranking: Ranking) -> io::Result<()> {
        let rows: Vec<_> = board.rows.iter().map(|row| Row::new(board, row, ranking)).collect();
        let columns = columns(&rows, ranking);
        let [_, name, .., bar, ends] = &columns[..] else {
            unreachable!("there are seven or more")
        };
        let best = rows.iter().map(|row| row.score).fold(0.0, f64::max);
        head(self.out, &columns)?;
        for row in &rows {
            let (name, bar) =
                (shortened(&row.name, name.width), drawn(row.score / best, bar.width));
            let style = if row.has_prize { BOLD } else { PLAIN };
            let mut cells = vec![(style, &*row.rank), (style, &name)];
            cells.extend(row.figures.iter().map(|figure| (PLAIN, &**figure)));
            cells.extend([(YELLOW, row.mark), (CYAN, &bar)]);
            let mut parts = joined(&row.ends, ends.width);
            parts.resize(parts.len().max(1), String::new());
            for part in parts {
                let last = (if row.has_faults { RED } else { DIM }, &*part);
                writeln!(self.out, "{}", line(&columns, cells.iter().copied().chain([last])))?;
                cells.fill((PLAIN, ""));
            }
        }
        Ok(())
    }
}

/// A standing as printable text.
struct Row {
    rank: String,
    name: String,
    figures: Vec<String>,
    mark: &'static str,
    ends: Vec<String>,
    score: f64,
    has_prize: bool,
    has_faults: bool,
}

impl Row {
    fn new(board: &Leaderboard<'_>, row: &Standing<'_>, ranking: Ranking) -> Self {
        Self {
            rank: row.rank.to_string(),
            name: printable(&row.contestant.name).into_owned(),
            figures: words::figures(board, row, ranking).iter().map(|cell| cell.shown()).collect(),
            mark: if row.close_to_next { CLOSE_MARK } else { "" },
            // The figures of versus say how its games ended.
            ends: if row.versus.is_some() { Vec::new() } else { words::ends(&row.tally) },
            score: row.score(ranking).mean.unwrap_or(0.0),
            has_prize: row.prize.is_some(),
            has_faults: row.tally.ends().any(|(end, count)| count > 0 && is_faulty_end(end)),
        }
    }
}

/// Numbers come first, then names. The ends wrap if they must, and the bar gets what is left.
fn columns(rows: &[Row], ranking: Ranking) -> Vec<Column> {
    let mut columns = vec![Column::new("rank", true, rows.iter().map(|row| &row.rank))];
    for (at, heading) in words::headings(ranking).iter().enumerate() {
        columns.push(Column::new(heading, true, rows.iter().map(|row| &row.figures[at])));
    }
    columns.push(Column::new("", false, rows.iter().map(|row| row.mark)));
    let room =
        |columns: &[Column], taken: usize| PAGE.saturating_sub(width(columns) + taken + GAP.len());

    let min_ends =
        rows.iter().flat_map(|row| &row.ends).map(|end| end.len() + 1).max().unwrap_or(0);
    let mut name = Column::new("contestant", false, rows.iter().map(|row| &row.name));
    name.width = name.width.min(room(&columns, min_ends + GAP.len()).max(MIN_NAME));
    columns.insert(1, name);

    let mut ends = Column::new(
        if ranking == Ranking::Rating { "" } else { "ends" },
        false,
        rows.iter().map(|row| row.ends.join(", ")),
    );
    ends.width = ends.width.min(room(&columns, 0));
    let left = room(&columns, ends.width + GAP.len()).min(*BAR.end());
    let width = if rows.len() > 1 && BAR.contains(&left) { left } else { 0 };
    columns.extend([Column { heading: String::new(), width, is_right_aligned: false }, ends]);
    columns
}

/// A bar this full, in halves of a column. NaN draws none.
fn drawn(share: f64, width: usize) -> String {
    let halves = (share * (width * 2) as f64).round() as usize;
    "━".repeat(halves / 2) + ["", "╸"][halves % 2]
}

/// Items with commas between them, in lines of this width.
fn joined(items: &[String], width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for (at, item) in items.iter().enumerate() {
        let item = if at + 1 < items.len() { format!("{item},") } else { item.clone() };
        match lines.last_mut() {
            Some(last) if last.len() + 1 + item.len() <= width => last.extend([" ", item.as_str()]),
            _ => lines.push(item),
        }
    }
    lines
}

/// Breaks at spaces where it can. There is always a first line.
fn wrapped(mut text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    loop {
        let fits = fitting(text.chars(), width);
        if fits == text.len() {
            lines.push(text);
            return lines;
        }
        let space =
            if text[fits..].starts_with(' ') { Some(fits) } else { text[..fits].rfind(' ') };
        let (first, rest) = text.split_at(space.filter(|&at| at > 0).unwrap_or(fits));
        lines.push(first);
        text = rest.trim_start();
    }
}
