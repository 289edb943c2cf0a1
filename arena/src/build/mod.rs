//! Makes a program of whatever `path:` or `command:` names.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::contestant::{File, Kind, Program};

#[derive(Clone, Copy, Debug, Default)]
pub struct BuildOptions {
    /// Assume nothing of this machine's instruction set.
    pub portable: bool,
}

pub fn path(path: &Path, _: BuildOptions) -> Result<Program> {
    // A placeholder that knows only scripts and ready-made libraries.
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let kind = if name.ends_with(".rhai") { Kind::Script } else { Kind::Library };
    Program::stage(kind, vec![File { name, bytes: std::fs::read(path)? }])
}

pub fn command(_words: &[String], _files: &[PathBuf], _folder: &Path) -> Result<Program> {
    todo!()
}
