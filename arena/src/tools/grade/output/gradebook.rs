//! The CSV files that Canvas, Moodle and Blackboard import.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use csv::{QuoteStyle, WriterBuilder};
use tetris_engine::bad_input;
use tetris_engine::common::text;

use crate::output::file;
use crate::output::inert;
use crate::tools::grade::work::Work;
use crate::tools::grade::{Class, System};

impl Class {
    /// Writes the gradebook for the system that the download came from.
    pub fn write_gradebook(&self, path: &Path, assignment: &str) -> Result<()> {
        let Some(system) = self.system() else {
            return Err(bad_input!(
                "these files are not a course download, so {} is not written; choose a system with \
                 --format canvas or --format blackboard",
                path.display()
            ));
        };
        file::write_with(path, |file| self.gradebook(file, system, assignment))
    }

    fn system(&self) -> Option<System> {
        self.works.iter().find_map(|work| Some(work.account.as_ref()?.system))
    }

    /// `assignment` is the heading of the column of marks.
    pub fn gradebook(&self, out: impl Write, system: System, assignment: &str) -> Result<()> {
        match self.system() {
            Some(own) if own != system => {
                crate::warn!("the ids are from {own:?}, and {system:?} may not know them")
            }
            None if system == System::Moodle => {
                return Err(bad_input!(
                    "Moodle needs the ids in its own file names; grade its download as it came"
                ));
            }
            _ => {}
        }
        let quotes =
            if system == System::Blackboard { QuoteStyle::Always } else { QuoteStyle::Necessary };
        let mut writer = WriterBuilder::new().quote_style(quotes).from_writer(out);
        let mut write =
            |fields: &[&str]| writer.write_record(fields.iter().map(|field| inert(field)));
        let worth = self.worth.to_string();
        match system {
            System::Canvas => {
                write(&["Student", "ID", "SIS User ID", "SIS Login ID", "Section", assignment])?;
                write(&["Points Possible", "", "", "", "", &worth])?;
            }
            System::Moodle => {
                write(&[
                    "Identifier",
                    "Full name",
                    "Grade",
                    "Maximum Grade",
                    "Last modified (grade)",
                    "Feedback comments",
                ])?;
            }
            System::Blackboard => write(&["Username", assignment])?,
        }
        for work in &self.works {
            if work.account.is_none() && self.system().is_some() {
                crate::warn!(
                    "{} has no id, and is left out of the gradebook",
                    text::printable(&work.student)
                );
                continue;
            }
            let (name, id) = work.account.as_ref().map_or((&work.student, None), |account| {
                (&account.name, Some(account.id.as_str()))
            });
            let total = work.total().to_string();
            match system {
                System::Canvas => write(&[name, id.unwrap_or_default(), "", "", "", &total])?,
                System::Moodle => {
                    let participant = format!("Participant {}", id.unwrap_or_default());
                    write(&[&participant, name, &total, &worth, "", &comment(work)])?;
                }
                System::Blackboard => write(&[id.unwrap_or(name), &total])?,
            }
        }
        Ok(writer.flush()?)
    }
}

/// Moodle shows a comment as HTML.
fn comment(work: &Work) -> String {
    let text = work.in_one_line(&work.notes).unwrap_or_default();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
