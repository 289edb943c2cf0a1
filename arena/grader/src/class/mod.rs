//! From a teacher's files to one submission for each student.

mod canvas;
mod find;
mod names;
mod submission;
mod tree;

use std::path::PathBuf;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_entry::homework::JavaFile;

use self::tree::{Content, Node};

pub use find::{Found, find, find_one};
pub use names::{Account, Identity, System};
pub use submission::{Code, Selection, Submission};

/// The Java files in these files, folders and archives. Each path must have one.
pub fn java_files(paths: &[PathBuf]) -> Result<Vec<JavaFile>> {
    let mut found = Vec::new();
    for path in paths {
        path.metadata().map_err(|error| tetris_entry::read_error(path, &error))?;
        let (node, before) = (Node::read(path)?, found.len());
        for (_, file) in node.files("") {
            match &file.content {
                Content::Java(java) => found.push(java.clone()),
                Content::Unreadable(why) => return Err(bad_input!("{}: {why}", path.display())),
                _ => {}
            }
        }
        if found.len() == before {
            return Err(bad_input!(
                "{} has no .java file; name the sources of the framework",
                path.display()
            ));
        }
    }
    Ok(found)
}
