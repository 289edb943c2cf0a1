//! A class's marks, on their way to standard output.

use std::io::{self, Write};

use anyhow::Result;
use tetris_engine::common::text;

use super::case::Method;
use super::counterexample::Counterexample;
use super::marking::Verdict;
use super::rubric::rubric;
use super::{Class, Work};
use crate::output::{Cell, Format, Table};

impl Class {
    /// For a terminal: the table, and then what went wrong, with drawings. In the other formats
    /// that is a column, after two for the teacher to fill in.
    pub fn print(&self, format: Format) -> Result<()> {
        let is_sheet = format != Format::Table;
        let more: &[&str] = if is_sheet { &["style", "time_log", "notes"] } else { &[] };
        let keys = ["student"].into_iter().chain(Method::ALL.map(Method::name));
        let mut table =
            Table::new(keys.chain(["total", "mean", "reference"]).chain(more.iter().copied()));
        for work in &self.works {
            let marks = [0, 1, 2].map(|at| work.verdicts.get(at).map_or(0, Verdict::marks));
            let mut row = vec![Cell::from(&work.student)];
            row.extend(marks.into_iter().chain([marks.iter().sum()]).map(Cell::Count));
            row.extend(
                [work.mean, self.reference]
                    .map(|mean| mean.map_or(Cell::Empty, |mean| Cell::Number(mean, 1))),
            );
            if is_sheet {
                row.extend([Cell::Empty, Cell::Empty, work.in_one_line().into()]);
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
    /// For each method that lost marks: on what, and the smallest counterexample.
    fn losses(&self) -> impl Iterator<Item = (String, Counterexample)> {
        self.verdicts.iter().filter_map(|verdict| {
            let method = verdict.method;
            let name = if self.is_java { method.java_name() } else { method.name() };
            let worth: u64 = rubric(method).iter().map(|(_, marks)| marks).sum();
            let failed: Vec<_> =
                verdict.failures.iter().map(|failure| failure.property.name()).collect();
            let heading =
                format!("{name}, {} of {worth}, fails on: {}.", verdict.marks(), failed.join("; "));
            Some((heading, Counterexample::of(verdict.smallest_failure()?)))
        })
    }

    fn in_lines(&self) -> Vec<String> {
        let losses = self.losses().flat_map(|(heading, example)| {
            [heading].into_iter().chain(example.lines().into_iter().map(|line| format!("  {line}")))
        });
        losses.chain(self.notes.iter().flat_map(|note| note.lines()).map(String::from)).collect()
    }

    fn in_one_line(&self) -> Option<String> {
        let losses =
            self.losses().map(|(heading, example)| format!("{heading} {}", example.one_line()));
        let notes =
            self.notes.iter().map(|note| note.split_whitespace().collect::<Vec<_>>().join(" "));
        losses.chain(notes).reduce(|all, one| format!("{all} {one}"))
    }
}
