//! Position files as tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;

use super::Finding;
use crate::ask::Question;
use crate::position::{Overrides, Position, PositionFile};

/// Every position in these files and folders. Those of a folder are sorted by name.
pub fn read(paths: &[PathBuf], overrides: &Overrides) -> Result<Vec<(PathBuf, Position)>> {
    let mut positions = Vec::new();
    for path in paths {
        for file in files(path)? {
            let position = PositionFile::read(&file)?.position(overrides)?;
            positions.push((file, position));
        }
    }
    Ok(positions)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    let is_wanted = |path: &Path| {
        let name = tetris_entry::file_name(path).to_lowercase();
        !(name.starts_with('.') || name.ends_with('~') || name.ends_with(".md"))
    };
    let mut files = Vec::new();
    for entry in tetris_entry::walk(path, is_wanted) {
        let entry = entry.map_err(|error| bad_input!("--positions: {error}"))?;
        if entry.file_type().is_file() {
            files.push(entry.into_path());
        }
    }
    if files.is_empty() {
        return Err(bad_input!(
            "there are no position files in {}; `w` in `arena watch` saves one",
            path.display()
        ));
    }
    Ok(files)
}

pub fn judge(question: &Question, host: &dyn tetris_common::Host) -> Result<Finding> {
    let (game, expectation) = (question.position.game(), &question.position.expectation);
    let landing = match question.ask(host)?.landing {
        Ok(landing) => landing,
        Err(no_move) => return Ok(Finding::failed(no_move.to_string())),
    };
    Ok(match expectation.objection(&game, &landing) {
        Some(objection) => {
            let notes = expectation.notes.iter().map(|note| format!(" ({note})"));
            Finding::failed(format!("{landing}, but {objection}{}", notes.collect::<String>()))
        }
        None if expectation.is_stated() => Finding::passed(landing.to_string()),
        None => Finding {
            warning: Some("it has no `accept` or `reject` line, so any legal move passes".into()),
            ..Finding::passed(landing.to_string())
        },
    })
}
