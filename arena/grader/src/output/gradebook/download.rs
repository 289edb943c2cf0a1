//! A gradebook or grading worksheet as the teacher downloaded it. Only one column is ever changed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use csv::{ByteRecord, QuoteStyle, ReaderBuilder, Terminator, WriterBuilder};
use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use tetris_common::bad_input;
use tetris_common::text::{self, printable};
use tetris_entry::read_error;

use super::DEFAULT_HEADING;
use crate::System;
use crate::marks::Marks;

const MAX_BYTES: u64 = 64 << 20;
const MAX_LISTED: usize = 12;

pub struct Download {
    pub path: PathBuf,
    pub system: System,
    /// The headings come first. Cells stay bytes, so that they are written back as they came.
    rows: Vec<ByteRecord>,
    column: usize,
    delimiter: u8,
    terminator: Terminator,
    /// The encoding that its byte-order mark names.
    mark: Option<&'static Encoding>,
}

impl Download {
    /// `None` if there is no file yet, or only one that an earlier `arena grade` has made.
    pub fn read(path: &Path, assignment: Option<&str>) -> Result<Option<Self>> {
        let shown = path.display();
        match path.metadata().ok().filter(|file| file.is_file()).map(|file| file.len()) {
            None | Some(0) => return Ok(None),
            Some(..=MAX_BYTES) => {}
            Some(_) => {
                return Err(bad_input!(
                    "{shown} is larger than the limit of {} MiB",
                    MAX_BYTES >> 20
                ));
            }
        }
        let mut bytes = std::fs::read(path).map_err(|error| read_error(path, &error))?;
        let mark = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        if let Some(encoding) = mark {
            bytes = encoding.decode(&bytes).0.into_owned().into();
        }
        let first_line = bytes.split(|&byte| byte == b'\n').next().unwrap_or_default();
        let terminator =
            if first_line.ends_with(b"\r") { Terminator::CRLF } else { Terminator::Any(b'\n') };
        let parse = |delimiter| {
            let mut builder = ReaderBuilder::new();
            let reader = builder
                .has_headers(false)
                .flexible(true)
                .delimiter(delimiter)
                .from_reader(&bytes[..]);
            (reader.into_byte_records().flatten().collect::<Vec<_>>(), delimiter)
        };
        let candidates = [b';', b'\t', b','].map(parse).into_iter();
        let (rows, delimiter) = candidates
            .max_by_key(|(rows, _)| rows.first().map(ByteRecord::len))
            .unwrap_or_default();
        let mut download = Self {
            path: path.into(),
            system: System::Moodle,
            rows,
            column: 0,
            delimiter,
            terminator,
            mark,
        };
        let Some(system) = download.detect_system() else {
            return Err(bad_input!(
                "{shown} is not a gradebook of Canvas or Blackboard, or a grading worksheet of \
                 Moodle, and was left untouched; download it again as CSV, or name a new file"
            ));
        };
        download.system = system;
        if download.is_the_arenas() {
            return Ok(None);
        }
        download.column = download.find_column(assignment)?;
        Ok(Some(download))
    }

    fn detect_system(&self) -> Option<System> {
        let has = |heading| self.column_named(heading).is_some();
        // In any language, a worksheet's first column is a word and the participant's number.
        let is_numbered =
            |row| self.cell(row, 0).rsplit_once(' ').is_some_and(|it| it.1.parse::<u64>().is_ok());
        if has("ID") && (has("Student") || has("LastName")) {
            Some(System::Canvas)
        } else if has("Username")
            || self.headings().any(|it| title_in(System::Blackboard, &it).is_some())
        {
            Some(System::Blackboard)
        } else {
            (has("Identifier") || self.rows.len() > 1 && self.student_rows().all(is_numbered))
                .then_some(System::Moodle)
        }
    }

    /// Such a file lists only the students of that run, and no course system has vouched for it.
    fn is_the_arenas(&self) -> bool {
        match self.system {
            System::Canvas => {
                let has_no_logins = self
                    .student_rows()
                    .all(|row| (2..5).all(|column| self.cell(row, column).is_empty()));
                self.headings().count() == 6 && has_no_logins
            }
            System::Blackboard => self.headings().count() == 2,
            System::Moodle => self.column_named("Last modified (grade)").is_some_and(|column| {
                self.rows.len() > 1
                    && self.student_rows().all(|row| self.cell(row, column).is_empty())
            }),
        }
    }

    fn find_column(&self, assignment: Option<&str>) -> Result<usize> {
        let titled = |(column, heading): (usize, String)| {
            Some((column, title_in(self.system, &heading)?.to_owned(), heading))
        };
        let columns: Vec<_> = self.headings().enumerate().filter_map(titled).collect();
        let fits = |(_, title, heading): &&(usize, String, String)| match (assignment, self.system)
        {
            (Some(name), _) => {
                [title, heading].iter().any(|it| it.to_lowercase() == name.trim().to_lowercase())
            }
            (None, System::Moodle) => false,
            (None, _) => title.to_lowercase().contains(&DEFAULT_HEADING.to_lowercase()),
        };
        // A worksheet is one assignment's, whatever that is called.
        let grade = self.column_named("Grade").filter(|_| self.system == System::Moodle);
        match (grade, &columns.iter().filter(fits).collect::<Vec<_>>()[..]) {
            (Some(column), _) | (None, &[&(column, ..)]) => Ok(column),
            _ if columns.is_empty() => Err(bad_input!(
                "{} has no column of an assignment; create the assignment, and download the file again",
                self.path.display()
            )),
            _ => {
                let listed: Vec<_> = columns
                    .iter()
                    .take(MAX_LISTED)
                    .map(|it| format!("`{}`", printable(&it.2)))
                    .collect();
                Err(bad_input!(
                    "{}: which column takes the marks? Name it with --assignment: {}{}",
                    self.path.display(),
                    listed.join(", "),
                    if columns.len() > MAX_LISTED { " and more" } else { "" }
                ))
            }
        }
    }

    fn headings(&self) -> impl Iterator<Item = String> {
        (0..self.rows.first().map_or(0, ByteRecord::len)).map(|column| self.cell(0, column))
    }

    pub fn column_named(&self, name: &str) -> Option<usize> {
        self.headings().position(|heading| heading.eq_ignore_ascii_case(name))
    }

    /// The rows below the headings that are not blank.
    pub fn student_rows(&self) -> impl Iterator<Item = usize> {
        (1..self.rows.len()).filter(|&row| !self.rows[row].as_slice().trim_ascii().is_empty())
    }

    pub fn cell(&self, row: usize, column: usize) -> String {
        let bytes = self.rows.get(row).and_then(|row| row.get(column));
        text::decode(bytes.unwrap_or_default()).trim().into()
    }

    /// The file with these marks in these rows.
    pub fn filled(&self, marks: &[(usize, Marks)]) -> Result<Vec<u8>> {
        let quotes = match (self.system, self.delimiter) {
            (System::Blackboard, b',') => QuoteStyle::Always,
            _ => QuoteStyle::Necessary,
        };
        let mut builder = WriterBuilder::new();
        builder
            .flexible(true)
            .delimiter(self.delimiter)
            .terminator(self.terminator)
            .quote_style(quotes);
        let mut writer =
            builder.from_writer(Vec::from(if self.mark.is_some() { "\u{feff}" } else { "" }));
        let marks: std::collections::HashMap<_, _> = marks.iter().copied().collect();
        for (index, row) in self.rows.iter().enumerate() {
            // A file has semicolons where the comma is the decimal mark.
            let mark = marks.get(&index).map(|mark| {
                mark.to_string().replace('.', if self.delimiter == b';' { "," } else { "." })
            });
            let mut cells: Vec<_> = row.iter().collect();
            if let Some(mark) = &mark {
                cells.resize(cells.len().max(self.column + 1), b"");
                cells[self.column] = mark.as_bytes();
            }
            writer.write_record(cells)?;
        }
        let bytes = writer.into_inner()?;
        Ok(match self.mark.filter(|&encoding| encoding != UTF_8) {
            None => bytes,
            Some(encoding) => {
                let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
                String::from_utf8(bytes)?.encode_utf16().flat_map(order).collect()
            }
        })
    }
}

/// The assignment's name, if this is the heading of an assignment's column: `Name (123)` in Canvas,
/// and `Name [Total Pts: 75 Score] |123` in Blackboard.
pub fn title_in(system: System, heading: &str) -> Option<&str> {
    let (title, id) = match system {
        System::Canvas => heading.strip_suffix(')')?.rsplit_once('(')?,
        System::Blackboard => heading.rsplit_once('|')?,
        System::Moodle => return Some(heading),
    };
    let title =
        title.rsplit_once(" [").filter(|_| system == System::Blackboard).map_or(title, |it| it.0);
    id.trim().parse::<u64>().is_ok().then_some(title.trim())
}
