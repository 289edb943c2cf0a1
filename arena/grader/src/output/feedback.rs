//! One text file for each student, with nothing about anybody else.

use std::collections::HashSet;
use std::path::Path;

use anyhow::Result;
use tetris_common::{file, text};

use super::explanation;
use crate::class::{Account, Identity};
use crate::marks::PropertyResult;
use crate::work::Work;
use crate::{Class, System};

/// File systems allow 255 bytes, and a character has up to four.
const MAX_NAME_CHARACTERS: usize = 45;

pub const LEGEND: &str = "In a drawing, # is a filled cell and o is the piece. X is a cell of the piece that is off\n\
                          the board or on a filled cell.";

impl Class {
    pub fn write_feedback(&self, folder: &Path) -> Result<()> {
        let mut taken = HashSet::new();
        for work in &self.works {
            // Some file systems ignore letter case.
            let mut names = (1..).map(|count| work.feedback_name(count));
            let name = names
                .find(|name| taken.insert(name.to_lowercase()))
                .expect("the names never run out");
            let text = self.feedback(work).join("\n") + "\n";
            file::write(&folder.join(name), text::printable_lines(&text).as_bytes())?;
        }
        Ok(())
    }

    fn feedback(&self, work: &Work) -> Vec<String> {
        let mut lines = vec![format!("Tetris homework: {}", text::printable(&work.student))];
        lines.push(format!("Total: {} of {}", work.total(), self.worth));
        lines.extend(self.summary(work));
        let mut has_drawing = false;
        for result in work
            .results
            .iter()
            .filter(|result| result.properties.iter().any(|one| one.failed.1 > 0))
        {
            lines.extend([String::new(), work.score(result)]);
            lines.extend(explanation(result).iter().map(|sentence| format!("  {sentence}")));
            for one in &result.properties {
                lines.push(format!("  {}: {} of {}", one.property.name(), one.earned, one.worth));
                lines.extend(details(one).iter().map(|line| format!("    {line}")));
                has_drawing |= one.counterexample.is_some();
            }
        }
        lines.extend(has_drawing.then(|| format!("\n{LEGEND}")));
        lines.push("\nFiles".into());
        lines.extend(
            work.files.iter().map(|(name, role)| format!("  {}: {role}", text::printable(name))),
        );
        lines
    }

    /// The notes that the student may see, and the mean score.
    pub(super) fn summary(&self, work: &Work) -> Vec<String> {
        let means = work.mean.zip(self.reference).map(|(mean, reference)| {
            format!("Its mean score in automatic play is {mean:.1}. The reference solution scores {reference:.1}.")
        });
        work.notes.iter().cloned().chain(means).collect()
    }
}

/// What went wrong with one property.
pub fn details(result: &PropertyResult) -> Vec<String> {
    let (failed, all) = result.failed;
    match &result.counterexample {
        _ if failed == 0 => Vec::new(),
        Some(example) => {
            [vec![format!("It failed {failed} of {all} trials. For example:")], example.lines()]
                .concat()
        }
        None => vec![format!(
            "It failed {failed} of {all} trials, for a mistake that is penalised elsewhere."
        )],
    }
}

impl Work {
    /// Canvas and Moodle find the student from the ids in the name of an uploaded file.
    fn feedback_name(&self, count: usize) -> String {
        let name = self.account.as_ref().map_or(&self.student, |account| &account.name);
        let system = self.account.as_ref().map(|account| account.system);
        // Both systems split a name at each `_`, and Canvas takes its first number for the id.
        let mend = |character: char| match system {
            _ if character.is_alphanumeric() => Some(character),
            Some(System::Canvas) => None,
            Some(System::Moodle) if "_/\\".contains(character) => Some(' '),
            Some(System::Moodle) => {
                (text::printable(&character.to_string()).chars().count() == 1).then_some(character)
            }
            _ => Some(if " .-'".contains(character) { character } else { '_' }),
        };
        let name: String = name.chars().filter_map(mend).take(MAX_NAME_CHARACTERS).collect();
        let name = match &self.account {
            Some(Account { identity: Identity::Anonymous, .. }) => "anon".into(),
            Some(Account { system: System::Canvas, .. }) if name.chars().all(char::is_numeric) => {
                format!("student{name}")
            }
            Some(Account { system: System::Moodle, .. }) => {
                name.trim_start_matches(['.', '~']).into()
            }
            _ if name.starts_with(char::is_alphanumeric) => name,
            _ => format!("_{name}"),
        };
        let copy = if count > 1 { format!("-{count}") } else { String::new() };
        match self.account.as_ref().map(|account| (account.system, &account.id)) {
            Some((System::Canvas, id)) => format!("{name}_{id}_{}_feedback{copy}.txt", self.upload),
            Some((System::Moodle, id)) => {
                format!("{name}_{id}_assignsubmission_file_feedback{copy}.txt")
            }
            Some((System::Blackboard, _)) | None => format!("{name}{copy}.txt"),
        }
    }
}
