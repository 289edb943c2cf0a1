//! The teacher's table, with one row for each student.

use std::io::{self, Write};

use anyhow::Result;
use tetris_engine::common::text;

use crate::output::{Cell, Format, Table};
use crate::tools::grade::Class;
use crate::tools::grade::case::Method;
use crate::tools::grade::work::Work;

impl Class {
    /// For a terminal: the table, and then what went wrong, with drawings. In the other formats
    /// that is a column, after two for the teacher to fill in.
    pub fn print(&self, format: Format) -> Result<()> {
        let is_sheet = format != Format::Table;
        let is_download =
            format == Format::Json || self.works.iter().any(|work| work.account.is_some());
        let mut keys = vec!["student"];
        keys.extend(Method::ALL.map(Method::name).into_iter().chain([
            "total",
            "mean",
            "reference",
        ]));
        keys.extend(["style", "time_log", "notes"].into_iter().filter(|_| is_sheet));
        keys.extend(["id", "late"].into_iter().filter(|_| is_download));
        keys.extend((is_download && is_sheet).then_some("files"));
        let mut table = Table::new(keys);
        for work in &self.works {
            let mut row = vec![Cell::from(&work.student)];
            row.extend(
                work.results
                    .iter()
                    .map(|result| result.earned())
                    .chain([work.total()])
                    .map(Cell::from),
            );
            row.extend(
                [work.mean, self.reference]
                    .map(|mean| mean.map_or(Cell::Empty, |mean| Cell::Number(mean, 1))),
            );
            if is_sheet {
                row.extend([
                    Cell::Empty,
                    Cell::Empty,
                    work.in_one_line(&work.notes_for_teacher()).into(),
                ]);
            }
            if is_download {
                row.extend([
                    work.account.as_ref().map(|account| &account.id).into(),
                    work.is_late.into(),
                ]);
            }
            if is_download && is_sheet {
                let files: Vec<_> =
                    work.files.iter().map(|(name, role)| format!("{name} ({role})")).collect();
                row.push(files.join(", ").into());
            }
            table.row(row);
        }
        table.print(format)?;
        let mut out = io::BufWriter::new(io::stdout().lock());
        for work in self.works.iter().filter(|_| !is_sheet) {
            let lines = work.in_lines();
            if !lines.is_empty() {
                writeln!(out, "\n{}", text::printable(&work.student))?;
            }
            lines.iter().try_for_each(|line| writeln!(out, "  {}", text::printable_lines(line)))?;
        }
        Ok(out.flush()?)
    }
}

impl Work {
    fn notes_for_teacher(&self) -> Vec<String> {
        let own = self.teacher_notes.iter().map(|note| format!("For the teacher: {note}"));
        self.notes.iter().cloned().chain(own).collect()
    }

    fn in_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (sentences, example) in self.losses() {
            lines.push(sentences[0].clone());
            lines.extend(
                sentences[1..]
                    .iter()
                    .cloned()
                    .chain(example.lines())
                    .map(|line| format!("  {line}")),
            );
        }
        lines.extend(
            self.notes_for_teacher().iter().flat_map(|note| note.lines()).map(String::from),
        );
        lines
    }

    pub(super) fn in_one_line(&self, notes: &[String]) -> Option<String> {
        let losses = self
            .losses()
            .map(|(sentences, example)| format!("{} {}", sentences.join(" "), example.one_line()));
        let notes = notes.iter().map(|note| note.split_whitespace().collect::<Vec<_>>().join(" "));
        losses.chain(notes).reduce(|all, one| format!("{all} {one}"))
    }
}
