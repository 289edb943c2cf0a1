//! The teacher's table, with one row for each student.

use tetris_common::table::{Cell, Table};
use tetris_common::text;

use crate::Class;
use crate::case::Method;
use crate::work::Work;

impl Class {
    /// A sheet has what went wrong as a column, after two for the teacher to fill in. The columns of
    /// a download are there if the class came from one, or `with_download` is set.
    pub fn table(&self, is_sheet: bool, with_download: bool) -> Table {
        let is_download = with_download || self.works.iter().any(|work| work.account.is_some());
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
        table
    }

    /// What went wrong for each student, with drawings, for a terminal.
    pub fn findings(&self) -> String {
        let mut text = String::new();
        for work in &self.works {
            let lines = work.in_lines();
            if !lines.is_empty() {
                text += &format!("\n{}\n", text::printable(&work.student));
            }
            text.extend(lines.iter().map(|line| format!("  {}\n", text::printable_lines(line))));
        }
        text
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
