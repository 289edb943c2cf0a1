//! Java submissions: finding their sources, and making programs of them.

pub mod source;

use std::path::Path;

use anyhow::Result;

use crate::contestant::Program;
use crate::text;

/// Whether this file, or a file in this folder, has a class that implements `TetrisLogic`.
pub fn is_java_homework(path: &Path) -> bool {
    walkdir::WalkDir::new(path).into_iter().flatten().any(|entry| {
        entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("java"))
            && text::read(entry.path(), 1 << 20).is_ok_and(|text| source::implements_logic(&text))
    })
}

pub fn java_program(_: &Path) -> Result<Program> {
    todo!()
}
