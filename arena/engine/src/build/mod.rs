//! Makes a program of whatever `path:` or `command:` names.

mod c;
pub mod cache;
mod cargo;
mod command;
pub mod homework;
pub mod java;
mod language;
mod pascal;
mod python;
mod rust;
mod sources;
pub mod support;
mod tokens;
pub mod tool;

use std::fs;
use std::path::Path;

use anyhow::Result;

pub use command::command;
pub use sources::{file_name, files_under};

use self::language::{Language, entry_file};
use crate::model::program::{File, Kind, Program};

/// What every library is called once it is built, so that only its bytes make its version.
const LIBRARY: &str = "contestant.so";

#[derive(Clone, Copy, Debug, Default)]
pub struct BuildOptions {
    /// Assume nothing of this machine's instruction set.
    pub portable: bool,
    /// The source is a stranger's, so the build may touch nothing but its own files.
    pub confined: bool,
    /// Scripts are interpreted, even where they could be compiled.
    pub interpret: bool,
}

/// Builds a library, a script, a source file, or a folder that holds one.
pub fn path(path: &Path, options: BuildOptions) -> Result<Program> {
    let file = entry_file(path);
    // A hand-in has the course's classes beside its own, so no one file stands out.
    let may_be_homework = match &file {
        Ok(file) => Language::by_name(file) == Some(Language::Java),
        Err(_) => path.is_dir(),
    };
    if may_be_homework && homework::is_java_homework(path) {
        return homework::java_program(path);
    }
    let file = file?;
    let library = match Language::of(&file)? {
        Language::Rhai => {
            return Program::stage(Kind::Script, vec![sources::text_file(&file)?]);
        }
        Language::Library => sources::read_bytes(&file)?,
        Language::C => fs::read(c::build(&file, &c::C, options)?)?,
        Language::Cpp => fs::read(c::build(&file, &c::CPP, options)?)?,
        Language::Rust => fs::read(rust::build(&file, options)?)?,
        Language::Crate => cargo::build(&file, options)?,
        Language::Pascal => fs::read(pascal::build(&file)?)?,
        Language::Java => return java::build(&file),
        Language::Python => return python::build(&file),
    };
    Program::stage(Kind::Library, vec![File { name: LIBRARY.into(), bytes: library }])
}
