//! Finds the submissions among a teacher's files, and whose each is.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_engine::bad_input;
use tetris_engine::build::homework::{self, has_extension};
use tetris_engine::build::{file_name, files_under};

/// For one source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Submission {
    pub student: String,
    /// A file, or a folder of one student's files.
    pub path: PathBuf,
    /// The file with the three methods, if there is one.
    pub main: Option<PathBuf>,
}

/// A file is a submission, and so is a folder with one solution in it. A folder with several is a
/// class: each thing in it is searched in turn.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Submission>> {
    let mut found = Vec::new();
    for path in paths {
        let whole = std::fs::metadata(path).and_then(|_| path.canonicalize());
        let whole = whole.map_err(|error| bad_input!("cannot read {}: {error}", path.display()))?;
        // A link keeps its own name, which is likelier to be the student's.
        search(
            if path.file_name().is_some() { std::path::absolute(path)? } else { whole },
            &mut found,
        );
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|(path, _)| seen.insert(path.clone()));
    if found.iter().all(|(_, main)| main.is_none()) {
        return Err(bad_input!(
            "found no homework in {}; give .java files that implement TetrisLogic, .rhai files, or \
             folders of them",
            paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ")
        ));
    }
    let students = names(&found.iter().map(|(path, _)| path.as_path()).collect::<Vec<_>>());
    let named = found.into_iter().zip(students);
    Ok(named.map(|((path, main), student)| Submission { student, path, main }).collect())
}

fn search(path: PathBuf, found: &mut Vec<(PathBuf, Option<PathBuf>)>) {
    if !path.is_dir() {
        let is_code = has_extension(&path, "java") || has_extension(&path, "rhai");
        if !homework::is_ours(&path) {
            found.push((path.clone(), is_code.then_some(path)));
        }
        return;
    }
    let is_solution = |file: &PathBuf| has_extension(file, "rhai") || homework::is_solution(file);
    let solutions: Vec<_> = files_under(&path).filter(is_solution).take(2).collect();
    if solutions.len() < 2 {
        return found.push((path, solutions.into_iter().next()));
    }
    let entries =
        std::fs::read_dir(&path).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_litter = |entry: &PathBuf| {
        let name = file_name(entry);
        name.starts_with('.') || name == "__MACOSX"
    };
    // Code that is not a solution gets a row too, so that no student goes missing unnoticed.
    let is_work = |entry: &PathBuf| {
        entry.is_dir() || ["java", "rhai", "zip"].iter().any(|one| has_extension(entry, one))
    };
    let mut entries: Vec<_> = entries.filter(|entry| !is_litter(entry) && is_work(entry)).collect();
    entries.sort();
    for entry in entries {
        // A link back to the class would be searched for ever.
        let leads_back = entry.canonicalize().is_ok_and(|target| {
            path.ancestors()
                .any(|folder| folder.canonicalize().is_ok_and(|folder| folder.starts_with(&target)))
        });
        if !leads_back {
            search(entry, found);
        }
    }
}

/// What tells the paths apart: without the parts that all begin or end with.
fn names(paths: &[&Path]) -> Vec<String> {
    let parts = |path: &&Path| {
        let bare = path.with_extension("");
        let is_code = has_extension(path, "java") || has_extension(path, "rhai");
        let is_alone = paths.iter().filter(|other| other.with_extension("") == bare).count() == 1;
        let path = if is_code && is_alone { &bare } else { *path };
        path.iter().map(|part| part.to_string_lossy().into_owned()).collect::<Vec<_>>()
    };
    let mut all: Vec<Vec<String>> = paths.iter().map(parts).collect();
    while all.iter().all(|parts| parts.len() > 1 && parts[0] == all[0][0]) {
        all.iter_mut().for_each(|parts| drop(parts.remove(0)));
    }
    while all.iter().all(|parts| parts.len() > 1 && parts.last() == all[0].last()) {
        all.iter_mut().for_each(|parts| drop(parts.pop()));
    }
    all.into_iter()
        .map(|parts| parts.into_iter().collect::<PathBuf>().display().to_string())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_student_is_named_by_what_tells_the_paths_apart() {
        for (paths, expected) in [
            ("/a/ann.java", "ann"),
            ("/a/ann.java /a/bo.rhai /a/c.lee", "ann bo c.lee"),
            ("/a/ann/src/Student.java /a/bo/src/Student.java", "ann bo"),
            ("/a/ann.java /a/ann.rhai", "ann.java ann.rhai"),
            ("/a/mon/ann /a/tue/ann /a/tue/bo", "mon/ann tue/ann tue/bo"),
        ] {
            assert_eq!(
                names(&paths.split(' ').map(Path::new).collect::<Vec<_>>()).join(" "),
                expected
            );
        }
    }
}
