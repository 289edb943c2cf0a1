//! Freezes a Python file with its local modules, and finds the interpreter that runs it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::language::is_native;
use super::sources::{Sources, below, file_name, files_under, folder_of};
use super::support;
use super::tool::{self, Need};
use crate::bad_input;
use crate::model::program::{File, Kind, Program};

const PYTHON: Need = Need {
    names: &["python3", "python"],
    variable: None,
    what: "Python",
    install: "3.9 or later (Debian and Ubuntu: `apt install python3`; macOS: `brew install python`)",
};
const CLIENT: &str = "tetris_arena";

pub fn build(tree: &super::SourceTree, main: &str) -> Result<Program> {
    let file = &tree.path(main);
    let mut sources = gather(file)?;
    let mut words = vec![default_interpreter(folder_of(file))?, "-B".into()];
    let mentions = |word| sources.files.iter().any(|file| mentions(file, word));
    let speaks_for_itself = !mentions(CLIENT) && (mentions("stdin") || mentions("input("));
    if !speaks_for_itself {
        words.extend([
            "-c".into(),
            format!("__import__('{CLIENT}')._run(__import__('sys').argv[1])"),
        ]);
        sources.files.extend(support::python_files());
    }
    words.push(sources.argument());
    Program::stage(Kind::Command { words }, sources.files)
}

pub fn uses_client(file: &File) -> bool {
    mentions(file, CLIENT)
}

fn mentions(file: &File, word: &str) -> bool {
    file.bytes.windows(word.len()).any(|found| found == word.as_bytes())
}

/// The file and the modules beside it that it imports. A copy of the client is left out: it is
/// there for an editor, and the arena brings its own.
pub fn gather(file: &Path) -> Result<Sources> {
    let root = folder_of(file);
    let mut sources = Sources::gather_with(file, |folder, text| {
        // Imports start at the main file's folder, wherever the module that has them lies.
        let up =
            "../".repeat(folder.components().count().saturating_sub(root.components().count()));
        let places = imports(text).into_iter().flat_map(|top| [format!("{top}.py"), top.into()]);
        let modules = places.flat_map(|name| files_under(&root.join(name)));
        let modules =
            modules.filter(|module| module.extension().is_some_and(|ending| ending == "py"));
        modules.map(|module| (module.clone(), format!("{up}{}", below(root, &module)))).collect()
    })?;
    for file in &mut sources.files {
        file.bytes = without_coding(&String::from_utf8_lossy(&file.bytes)).into();
    }
    Ok(sources)
}

/// The text is UTF-8 by now, whatever its first two lines declare.
fn without_coding(text: &str) -> String {
    let declares = |line: &str| line.trim_start().starts_with('#') && line.contains("coding");
    let lines = text.split_inclusive('\n').enumerate();
    lines.map(|(number, line)| if number < 2 && declares(line) { "\n" } else { line }).collect()
}

/// The top-level name in each `import`. A package is then taken whole, so nothing deeper matters.
fn imports(text: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for statement in text.split(['\n', ';', ':']).map(str::trim_start) {
        if let Some(names) = statement.strip_prefix("import ") {
            modules.extend(names.split(','));
        }
        modules.extend(statement.strip_prefix("from "));
    }
    let is_in_name = |character: char| character.is_alphanumeric() || character == '_';
    let tops =
        modules.iter().filter_map(|module| module.trim().split(|sign| !is_in_name(sign)).next());
    tops.filter(|top| !top.is_empty() && *top != CLIENT).collect()
}

/// Whether a command's first word is a Python.
pub fn is_interpreter(word: &str) -> bool {
    let name = file_name(word.as_ref());
    matches!(
        name.trim_end_matches(|sign: char| sign.is_ascii_digit() || sign == '.'),
        "python" | "pypy"
    )
}

pub fn default_interpreter(folder: &Path) -> Result<String> {
    let found = PYTHON.find()?.path;
    interpreter(&file_name(&found), &found, folder)
}

/// The word that starts the Python which `name` was found at. A version manager's shim is slow, and
/// needs files that a confined contestant cannot read, so it is asked once what it stands for.
pub fn interpreter(name: &str, found: &Path, folder: &Path) -> Result<String> {
    static ASKED: Mutex<BTreeMap<[PathBuf; 2], String>> = Mutex::new(BTreeMap::new());
    if is_native(found) {
        return Ok(name.into());
    }
    let mut asked = ASKED.lock().unwrap_or_else(PoisonError::into_inner);
    let question = [found.to_owned(), folder.to_owned()];
    if let Some(answer) = asked.get(&question) {
        return Ok(answer.clone());
    }
    let mut command = std::process::Command::new(found);
    command.current_dir(folder).args(["-I", "-c", "import sys; print(sys.executable)"]);
    let output = tool::run(&mut command)?;
    let answer = String::from_utf8_lossy(&output.stdout).trim().to_owned();
    if !output.status.success() || answer.is_empty() {
        let said = tool::shortened(&String::from_utf8_lossy(&output.stderr));
        return Err(bad_input!("{} does not start a Python:\n{said}", found.display()));
    }
    Ok(asked.entry(question).or_insert(answer).clone())
}
