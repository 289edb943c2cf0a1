//! A .NET program, which is several files in one folder.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;

use super::frozen::{Frozen, Word};
use super::program::{self, Launcher};
use crate::sources::{files_under, folder_of, names_in};

const SETTINGS: [&str; 2] = ["runtimeconfig.json", "deps.json"];

pub fn is_assembly(file: &Path) -> bool {
    file.extension().is_some_and(|ending| ending == "dll")
        && file.with_extension(SETTINGS[0]).is_file()
}

/// `Bot.dll`, for the native launcher `Bot` that `dotnet build` puts beside it.
pub fn assembly_of_launcher(program: &Path) -> Option<PathBuf> {
    Some(program.with_added_extension("dll")).filter(|file| is_assembly(file))
}

/// Freezes an assembly's settings, and the libraries beside it.
pub fn add_companions(frozen: &mut Frozen, assembly: &Path) -> Result<()> {
    let folder = folder_of(assembly);
    let is_library =
        |name: &String| [".dll", ".so", ".dylib"].iter().any(|end| name.ends_with(end));
    let libraries = names_in(folder).into_iter().filter(is_library).map(|name| folder.join(name));
    let others = SETTINGS.map(|ending| assembly.with_extension(ending));
    let paths = libraries.chain(others).chain([folder.join("runtimes")]);
    paths.flat_map(|path| files_under(&path)).try_for_each(|file| frozen.add(&file))
}

/// A confined launcher cannot search the machine for a runtime, so `dotnet` runs the assembly,
/// unless the program carries its own runtime.
pub fn launch(frozen: &mut Frozen, assembly: &Path, launcher: Word) -> Result<Launcher> {
    add_companions(frozen, assembly)?;
    if assembly.with_file_name("System.Private.CoreLib.dll").exists() {
        return Ok(Launcher { words: vec![launcher], ..Launcher::default() });
    }
    let found = which::which("dotnet").map_err(|_| {
        bad_input!("{} needs .NET, but `dotnet` is not on PATH; install it", assembly.display())
    })?;
    let mut launcher = program::installed("dotnet", &found, &frozen.folder)?;
    launcher.words.push(Word::from("./").path(assembly));
    Ok(launcher)
}
