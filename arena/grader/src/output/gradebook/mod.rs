//! The files that Canvas, Moodle and Blackboard import.

mod download;
mod matching;

use std::path::Path;

use anyhow::Result;
use csv::{QuoteStyle, WriterBuilder};
use tetris_common::bad_input;
use tetris_common::text::inert;

use crate::class::Identity;
use crate::{Class, System};

pub use download::Download;

const DEFAULT_HEADING: &str = "Tetris";

/// Where the marks go.
pub struct Gradebook<'a> {
    /// The teacher's own file, if there is one.
    pub download: Option<Download>,
    pub assignment: Option<&'a str>,
}

impl<'a> Gradebook<'a> {
    /// Reads the file at `path`, if the teacher has downloaded one there.
    pub fn open(path: Option<&Path>, assignment: Option<&'a str>) -> Result<Self> {
        let download = path.map(|path| Download::read(path, assignment)).transpose()?.flatten();
        Ok(Self { download, assignment })
    }
}

impl Class {
    /// The file to import into `system`, which by default is the one that the files came from.
    pub fn gradebook(&self, gradebook: &Gradebook, system: Option<System>) -> Result<Vec<u8>> {
        let accounts = self.works.iter().filter_map(|work| work.account.as_ref());
        let downloaded = gradebook.download.as_ref().map(|download| download.system);
        let mut systems = accounts.map(|account| account.system).chain(downloaded).chain(system);
        let Some(system) = systems.next() else {
            return Err(bad_input!(
                "these files are not a course download, so no gradebook is written; give \
                 --gradebook the file that you downloaded from the course"
            ));
        };
        if let Some(other) = systems.find(|other| *other != system) {
            return Err(bad_input!(
                "the ids are from {system:?}, and mean other people in {other:?}; use one system's \
                 submissions and gradebook"
            ));
        }
        match &gradebook.download {
            Some(download) => download.filled(&matching::rows(download, &self.works)?),
            None => self.new_gradebook(system, gradebook.assignment.unwrap_or(DEFAULT_HEADING)),
        }
    }

    fn new_gradebook(&self, system: System, heading: &str) -> Result<Vec<u8>> {
        let worth = self.worth.to_string();
        let (mut rows, quotes) = match system {
            System::Canvas => {
                let headings = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", heading];
                let points = ["Points Possible", "", "", "", "", &worth];
                (
                    vec![headings.map(String::from).to_vec(), points.map(String::from).to_vec()],
                    QuoteStyle::Necessary,
                )
            }
            System::Blackboard if download::title_in(system, heading).is_some() => {
                (vec![vec!["Username".into(), heading.into()]], QuoteStyle::Always)
            }
            System::Blackboard => {
                return Err(bad_input!(
                    "Blackboard would put these marks into a new column of text that is worth 0 \
                     points; download the Grade Center (Work Offline), and give that file to --gradebook"
                ));
            }
            System::Moodle => {
                return Err(bad_input!(
                    "Moodle's file names do not tell a group's id from a student's; download the \
                     assignment's grading worksheet, and give that file to --gradebook"
                ));
            }
        };
        let has_ids = self.works.iter().any(|work| work.account.is_some());
        let mut problems = Vec::new();
        for work in &self.works {
            let (name, id) = match work.account.as_ref().map(|it| (it, &it.identity)) {
                Some((account, Identity::Certain)) => (&account.name, account.id.as_str()),
                None if !has_ids => (&work.student, ""),
                found => {
                    let why = match found {
                        Some((_, Identity::Anonymous)) => matching::ANONYMOUS,
                        Some(_) => {
                            "its file's name has two numbers that could be the id; give --gradebook the downloaded gradebook"
                        }
                        None => "its file's name has no id",
                    };
                    problems.push((work, why.into()));
                    continue;
                }
            };
            let total = work.total().to_string();
            let row: &[&str] = match system {
                System::Canvas => &[name, id, "", "", "", &total],
                _ => &[name, &total],
            };
            rows.push(row.iter().map(|&cell| cell.into()).collect());
        }
        matching::refuse(&problems)?;
        let mut writer = WriterBuilder::new().quote_style(quotes).from_writer(Vec::new());
        for row in &rows {
            writer.write_record(row.iter().map(|cell| inert(cell)))?;
        }
        Ok(writer.into_inner()?)
    }
}
