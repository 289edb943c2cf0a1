//! The Python modules of a command: those that its scripts import, and the one after `-m`.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::frozen::{Frozen, Word};
use crate::language::Language;
use crate::python::{CLIENT, Interpreter, Modules};
use crate::sources::{file_name, folder_of};
use crate::support;

/// The interpreter's options that take the next word.
const OPTIONS_WITH_VALUES: [&str; 2] = ["-W", "-X"];

/// Adds what the frozen Python files import, and the client where Python will look for it.
/// Returns the installed folders that they depend on.
pub fn add_modules(
    frozen: &mut Frozen,
    python: Option<&Interpreter>,
    arguments: &[String],
    words: &[Word],
    search_path: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    let is_python = |file: &&Path| Language::by_name(file) == Some(Language::Python);
    let files = frozen.files().map(|(file, _)| file).filter(is_python);
    let mut groups: Vec<(Vec<PathBuf>, Modules)> = Vec::new();
    for file in files {
        // Python looks beside the target of a link.
        let folders = vec![folder_of(file).to_owned(), folder_of(&file.canonicalize()?).to_owned()];
        if groups.last().is_none_or(|(last, _)| *last != folders) {
            groups.push((folders, Modules::default()));
        }
        groups.last_mut().expect("one was pushed").1.read(file_name(file), file)?;
    }
    if python.is_some() {
        groups.extend(without_script(arguments)?.map(|found| (vec![frozen.folder.clone()], found)));
    }

    let editable = python.map(Interpreter::editable_folders).unwrap_or_default();
    let (mut dependencies, mut uses_client) = (Vec::new(), false);
    for (folders, mut modules) in groups {
        modules.resolve(&[&folders[..], search_path, &editable].concat(), |_, _| true)?;
        if let Some(python) = python.filter(|_| dependencies.is_empty()) {
            dependencies = python.dependencies(&modules);
        }
        uses_client |= modules.mention(CLIENT);
        frozen.insert_all(&folders[0], modules.into_files())?;
    }
    if uses_client {
        // Python looks beside a script, and with `-m` in the working folder.
        let scripts = words.iter().flat_map(Word::paths).filter_map(|path| {
            let is_program_folder = || path.join("__main__.py").is_file().then_some(path.as_path());
            is_python(&path.as_path()).then(|| folder_of(path)).or_else(is_program_folder)
        });
        for folder in scripts.chain([frozen.folder.clone().as_path()]) {
            frozen.insert_all(folder, support::python_files())?;
        }
    }
    Ok(dependencies)
}

/// What `-m` or `-c` imports, if the interpreter is given one of them in place of a script.
fn without_script(arguments: &[String]) -> Result<Option<Modules>> {
    let (mut rest, mut modules) = (arguments.iter(), Modules::default());
    while let Some(option) = rest.next().filter(|word| word.starts_with('-')) {
        if OPTIONS_WITH_VALUES.contains(&option.as_str()) {
            rest.next();
        }
        // Options without values may share the word, as in `-um`.
        let last = option[1..].trim_start_matches(|flag| "bBdEiIOPqsSuvx".contains(flag));
        if let Some(("m" | "c", joined)) = last.split_at_checked(1) {
            let value =
                if joined.is_empty() { rest.next().map_or("", |word| word) } else { joined };
            if last.starts_with('m') {
                modules.require(value);
            } else {
                modules.insert("-c.py".into(), value.into())?;
            }
            return Ok(Some(modules));
        }
    }
    Ok(None)
}
