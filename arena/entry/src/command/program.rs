//! Finds a command's program, and decides whether it is installed or the contestant's own.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_sandbox::installation::prefix;

use super::frozen::{Frozen, Word};
use crate::language::{self, Language};
use crate::python::Interpreter;
use crate::sources::{folder_of, tidy};

/// The system's programs are part of the machine, as its C library is.
const SYSTEM_FOLDERS: [&str; 5] = ["/bin", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/share"];

#[derive(Default)]
pub struct Launcher {
    pub words: Vec<Word>,
    pub python: Option<Interpreter>,
    /// Installed files whose content is part of the version.
    pub installed: Vec<PathBuf>,
}

/// An installed program stays where it is, and one of the contestant's own is frozen. `folders`
/// are searched before `PATH`.
pub fn find(frozen: &mut Frozen, word: &str, folders: &[PathBuf]) -> Result<Launcher> {
    let mut places = folders.iter().filter(|_| !word.contains('/')).map(|folder| folder.join(word));
    let path = places.find(|path| path.is_file()).unwrap_or_else(|| frozen.folder.join(word));
    if !word.contains('/') && !path.is_file() {
        let found = which::which(word).map_err(|_| {
            let fix = if word.contains(' ') {
                "give each word as an item of its own, as in [python3, bot.py]"
            } else {
                "install it, or give its path"
            };
            bad_input!("the program `{word}` is not on PATH; {fix}")
        })?;
        return installed(word, &found, &frozen.folder);
    }
    language::must_exist(&path)?;
    let path = tidy(&path);
    let is_in_environment = prefix(&path).is_some_and(is_environment);
    let is_in_bin = folder_of(&path).ends_with("bin") && !path.starts_with(&frozen.folder);
    let is_runtime = Interpreter::is_named_by(word) || path.ends_with("dotnet");
    if is_runtime || is_in_environment || is_in_bin {
        return installed(&path.to_string_lossy(), &path, &frozen.folder);
    }
    frozen.add(&path)?;
    let own = Word::from("./").path(&path);
    if Language::by_name(&path) == Some(Language::Python) {
        let python = Interpreter::on_path(&frozen.folder)?;
        let words = vec![python.word.as_str().into(), own];
        return Ok(Launcher { words, python: Some(python), installed: Vec::new() });
    }
    if let Some(assembly) = super::dotnet::assembly_of_launcher(&path) {
        return super::dotnet::launch(frozen, &assembly, own);
    }
    Ok(Launcher { words: vec![own], ..Launcher::default() })
}

/// The program that `word` was found at.
pub fn installed(word: &str, found: &Path, folder: &Path) -> Result<Launcher> {
    if Interpreter::is_named_by(word) {
        let python = Interpreter::at(word, found, folder)?;
        let words = vec![python.word.as_str().into()];
        return Ok(Launcher { words, python: Some(python), installed: Vec::new() });
    }
    let target = found.canonicalize()?;
    // A script that pip has installed is only a few lines, which call its package.
    let python = prefix(&target).and_then(Interpreter::of_environment);
    let mut installed = python.map(|python| python.sites).unwrap_or_default();
    if !SYSTEM_FOLDERS.iter().any(|folder| target.starts_with(folder)) {
        installed.push(target);
    }
    Ok(Launcher { words: vec![word.into()], python: None, installed })
}

fn is_environment(prefix: &Path) -> bool {
    prefix.join("pyvenv.cfg").exists() || prefix.join("conda-meta").exists()
}
