//! Finds each student's rows in a downloaded gradebook. It never guesses.

use std::collections::HashMap;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::text::printable;
use unicode_normalization::UnicodeNormalization;

use super::Download;
use crate::System;
use crate::class::{Account, Identity};
use crate::marks::Marks;
use crate::work::Work;

pub const ANONYMOUS: &str = "it was graded anonymously, and Canvas imports no marks by such an \
    id; enter the marks in SpeedGrader, or post the assignment and download it again";
/// The columns in which the name of a student's own folder may be found.
const NAME_COLUMNS: [&str; 9] = [
    "ID",
    "SIS User ID",
    "SIS Login ID",
    "Username",
    "Student ID",
    "ID number",
    "Email address",
    "Student",
    "Full name",
];

/// Each row that gets a mark, with that mark. A group has several.
pub fn rows(download: &Download, works: &[Work]) -> Result<Vec<(usize, Marks)>> {
    let (mut owners, mut problems) = (HashMap::<usize, &Work>::new(), Vec::new());
    let maximum = download.column_named("Maximum Grade");
    for work in works {
        let found = rows_of(download, work).unwrap_or_else(|why| {
            problems.push((work, why));
            Vec::new()
        });
        for row in found {
            if let Some(other) = owners.insert(row, work) {
                let why = format!("row {} is also that of {}", row + 1, other.student);
                problems.push((work, why));
            }
            // Moodle skips such a mark in silence.
            let most =
                maximum.and_then(|it| download.cell(row, it).replace(',', ".").parse::<f64>().ok());
            if let Some(most) = most.filter(|&most| work.total().to_json().as_f64() > Some(most)) {
                problems.push((
                    work,
                    format!("the mark {} is above the maximum grade of {most}", work.total()),
                ));
            }
        }
    }
    refuse(&problems)?;
    Ok(owners.into_iter().map(|(row, work)| (row, work.total())).collect())
}

/// Fails if there is any problem, and names each student who has one.
pub fn refuse(problems: &[(&Work, String)]) -> Result<()> {
    if problems.is_empty() {
        return Ok(());
    }
    let line = |(work, why): &(&Work, String)| {
        format!("\n  {}", printable(&format!("{}: {why}", work.student)))
    };
    Err(bad_input!(
        "the gradebook is not written, because these submissions cannot be given a row with certainty:{}\n\
         Download the submissions and the gradebook again together, or take these submissions out \
         and enter their marks by hand.",
        String::from_iter(problems.iter().map(line))
    ))
}

fn rows_of(download: &Download, work: &Work) -> Result<Vec<usize>, String> {
    let having = |heading: &str, is_it: &dyn Fn(&str) -> bool| -> Vec<usize> {
        let column = download.column_named(heading);
        download
            .student_rows()
            .filter(|&row| column.is_some_and(|it| is_it(&download.cell(row, it))))
            .collect()
    };
    let (mut rows, what) = match &work.account {
        None => {
            let is_it = |cell: &str| {
                cell.nfc()
                    .flat_map(char::to_lowercase)
                    .eq(work.student.nfc().flat_map(char::to_lowercase))
            };
            (
                NAME_COLUMNS.iter().flat_map(|heading| having(heading, &is_it)).collect(),
                "that name or login".into(),
            )
        }
        Some(Account { identity: Identity::Anonymous, .. }) => return Err(ANONYMOUS.into()),
        Some(Account { system: System::Canvas, id, identity, .. }) => {
            let is_it =
                |cell: &str| cell == id || matches!(identity, Identity::Or(other) if cell == other);
            (having("ID", &is_it), format!("the id {id}"))
        }
        Some(Account { system: System::Blackboard, id, .. }) => {
            // In any language it is the third column.
            let column = download.column_named("Username").unwrap_or(2);
            let is_it = |row: &usize| download.cell(*row, column).eq_ignore_ascii_case(id);
            (download.student_rows().filter(is_it).collect(), format!("the username {id}"))
        }
        Some(Account { system: System::Moodle, name, id, .. }) => {
            let members = having("Group", &|group| letters(group) == letters(name));
            if !members.is_empty() {
                return Ok(members);
            }
            let is_it = |row: &usize| is_participant(download, *row, name, id);
            (
                download.student_rows().filter(is_it).collect::<Vec<_>>(),
                format!("that name with the number {id}, or that group"),
            )
        }
    };
    rows.sort_unstable();
    rows.dedup();
    match rows.len() {
        1 => Ok(rows),
        0 => Err(format!("no row of {} has {what}", download.path.display())),
        _ => Err(format!("several rows of {} could be meant", download.path.display())),
    }
}

/// The number alone could be a group's, or be from another assignment. A download may put a group's
/// name before the student's, and under blind marking has the identifier's word in its place.
fn is_participant(download: &Download, row: usize, name: &str, id: &str) -> bool {
    let identifier = download.cell(row, 0);
    let word = identifier.trim_end_matches(|last: char| last.is_ascii_digit());
    let full_name = download.cell(row, download.column_named("Full name").unwrap_or(1));
    let is_named = |own: &str| !letters(own).is_empty() && letters(name).ends_with(&letters(own));
    identifier[word.len()..] == *id && (is_named(&full_name) || is_named(word))
}

/// What is left of a name once it has been a file's name on any system.
fn letters(name: &str) -> String {
    name.nfc().filter(|one| one.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
