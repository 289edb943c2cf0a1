//! Makes a program of whatever `path:` or `command:` names. This crate knows nothing of games or
//! results, and promises no API.

mod c;
pub mod cache;
mod cargo;
mod command;
mod data;
mod description;
mod find;
pub mod homework;
mod installed;
pub mod java;
mod job;
mod language;
mod package;
mod packages;
mod pascal;
pub mod program;
mod python;
mod rust;
#[cfg(test)]
#[path = "../../common/src/seeded.rs"]
mod seeded;
mod shortage;
mod sources;
pub mod support;
pub mod symbols;
mod tokens;
pub mod tool;
mod tree;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::error::is_bad_input;

use self::language::Language;
use crate::program::{File, Kind, Program};

pub use command::command;
pub use description::{Description, describe};
pub use package::{Package, inspect};
pub use packages::{PACKAGE_LINKS, Packages};
pub use shortage::read_error;
pub use sources::{file_name, files_under, walk};
pub use tree::{
    ArchiveLimits, Reach, SourceTree, Trust, entry_stem, is_archive, is_junk, unpack_archive,
};

/// What every library is called once it is built, so that only its bytes make its version.
const LIBRARY: &str = "contestant.so";
/// Holds a library's data files in its program.
const DATA_FOLDER: &str = "data";

#[derive(Clone, Copy, Debug, Default)]
pub struct BuildOptions {
    /// Assume nothing of this machine's instruction set.
    pub portable: bool,
    /// The compilers may use only the files that they are given. [`build`] sets this.
    pub confined: bool,
    /// Scripts are interpreted, even where they could be compiled.
    pub interpret: bool,
}

/// A compiled library.
struct Built {
    library: Vec<u8>,
    /// The author's files that went into it.
    sources: Vec<File>,
}

/// Builds a library, a script, a source file, or a folder or an archive that holds one.
pub fn build(
    path: &Path,
    trust: Trust,
    build_files: &[PathBuf],
    packages: &Packages,
    options: BuildOptions,
) -> Result<Program> {
    let options = BuildOptions { confined: trust != Trust::Full, ..options };
    // Cargo knows which files the user's own crate needs, however many its folder has.
    let manifest = path.join("Cargo.toml");
    if !options.confined && cargo::is_package(&manifest) {
        return own_crate(&manifest, options);
    }
    let tree = open(path, &Reach::new(trust, build_files, packages)?)?;
    let description = Description::from_tree(&tree)?;
    if let Some(words) = &description.command {
        return command::described(&tree, words, description.protocol);
    }
    let main = find::main_file(&tree, &description);
    // A hand-in has the course's classes beside its own, so no one file stands out.
    let may_be_homework = match &main {
        Ok(main) => Language::by_name(main.as_ref()) == Some(Language::Java),
        Err(_) => !tree.is_single_file(),
    };
    let on_disk = if tree.is_single_file() { path } else { tree.root() };
    if may_be_homework && homework::is_java_homework(on_disk) {
        return homework::java_program(on_disk, tree.has_neighbours());
    }
    let main = &main?;
    let language = Language::detect(&tree.path(main))?;
    let built = match language {
        Language::Rhai => {
            let script = File { name: file_name(main.as_ref()), bytes: tree.text(main)?.into() };
            return Program::stage(Kind::Script, vec![script]);
        }
        Language::Java => return java::build(&tree, main, options),
        Language::Python | Language::Notebook => return python::build(&tree, main),
        Language::Library => return library(tree.bytes(main)?, Vec::new()),
        Language::Crate if tree.is_trusted() => return own_crate(&tree.path(main), options),
        Language::Crate => cargo::build_copy(&tree, main, options)?,
        Language::C | Language::Cpp => c::build(&tree, main, options)?,
        Language::Rust => rust::build(&tree, main, options)?,
        Language::Pascal => pascal::build(&tree, main, options)?,
    };
    library(built.library, data::files(&tree, language, &built.sources)?)
}

/// The tree of `path`, or of the one thing in it that can be the entry.
fn open(path: &Path, reach: &Reach) -> Result<SourceTree> {
    if path.is_file() && path.ends_with("Cargo.toml") && reach.trust != Trust::Full {
        return SourceTree::open(sources::folder_of(path), reach);
    }
    let tree = SourceTree::open(path, reach)?;
    let is_code = |name: &&String| Language::by_name(name.as_ref()).is_some();
    let code: Vec<_> = tree.names().iter().filter(is_code).collect();
    let archives: Vec<_> = tree.names().iter().filter(|name| is_archive(name.as_ref())).collect();
    match (&code[..], &archives[..]) {
        // A linked source file has its helpers beside its target.
        ([only], _)
            if tree.is_trusted() && !tree.is_single_file() && tree.path(only).is_symlink() =>
        {
            SourceTree::open(&tree.path(only), reach)
        }
        ([], [only]) if Description::from_tree(&tree)?.command.is_none() => tree.unpack(only),
        _ => Ok(tree),
    }
}

fn own_crate(manifest: &Path, options: BuildOptions) -> Result<Program> {
    let bytes = cargo::build_in_place(manifest, options)?;
    let data = match SourceTree::open(sources::folder_of(manifest), &Reach::ANYWHERE) {
        Ok(tree) => data::files(&tree, Language::Crate, &cargo::library_sources(&tree)?)?,
        Err(error) if is_bad_input(&error) => Vec::new(),
        Err(error) => return Err(error),
    };
    library(bytes, data)
}

fn library(bytes: Vec<u8>, data: Vec<File>) -> Result<Program> {
    let data =
        data.into_iter().map(|file| File { name: format!("{DATA_FOLDER}/{}", file.name), ..file });
    Program::stage(
        Kind::Library,
        [File { name: LIBRARY.into(), bytes }].into_iter().chain(data).collect(),
    )
}
