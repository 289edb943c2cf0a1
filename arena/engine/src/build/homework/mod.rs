//! Java submissions: finding their sources, and making programs of them.

mod compiler;
pub mod conversation;
mod source;
pub mod starter;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use compiler::Compiler;

use self::starter::{ADAPTORS, CLASSES};
use crate::bad_input;
use crate::build::{file_name, files_under, java};
use crate::common::text;
use crate::model::program::{File, Kind, Program};

pub const MAX_BYTES: u64 = 1 << 20;

pub fn has_extension(file: &Path, extension: &str) -> bool {
    file.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// A compiled submission.
pub struct Built {
    /// Plays automatic mode.
    pub program: Program,
    /// The command that answers the grader, in the program's folder.
    pub examinee: Vec<String>,
}

/// Whether this is a copy of one of the classes that come with the homework.
pub fn is_ours(file: &Path) -> bool {
    CLASSES.iter().any(|(name, _)| file.ends_with(name))
}

pub fn is_solution(file: &Path) -> bool {
    has_extension(file, "java")
        && text::read(file, MAX_BYTES).is_ok_and(|text| source::implements_logic(&text))
}

/// Whether this file, or a file in this folder, has a class that implements `TetrisLogic`.
pub fn is_java_homework(path: &Path) -> bool {
    files_under(path).any(|file| is_solution(&file))
}

/// The contestant that plays such a file or folder.
pub fn java_program(path: &Path) -> Result<Program> {
    let solutions: Vec<_> = files_under(path).filter(|file| is_solution(file)).collect();
    let [main] = &solutions[..] else {
        let (count, path) = (solutions.len(), path.display());
        return Err(bad_input!(
            "{count} files in {path} implement TetrisLogic; name the one to play"
        ));
    };
    let built = build(path, main, str::to_owned, &Compiler::default())?;
    Ok(built.map_err(|why| bad_input!("{}: {why}", main.display()))?.program)
}

/// `main` is `path`, or lies in it. `patch` may change its text. The inner error is the
/// submission's fault.
pub fn build(
    path: &Path,
    main: &Path,
    patch: impl Fn(&str) -> String,
    compiler: &Compiler,
) -> Result<Result<Built, String>> {
    let client = java::client_classes()?;
    let mut sources = match gather(path, main) {
        Ok(sources) => sources,
        Err(error) => return Ok(Err(error.to_string())),
    };
    let text = patch(&String::from_utf8_lossy(&sources[0].bytes));
    let package = source::homework_package(&text);
    sources[0].bytes = text.into();
    // On the first line, so that line numbers stay.
    let (heading, prefix) = match package.as_str() {
        "" => Default::default(),
        name => (format!("package {name}; "), format!("{name}.")),
    };
    let ours = |(name, text): &(&str, &str)| File {
        name: (*name).into(),
        bytes: format!("{heading}{text}").into(),
    };
    sources.extend(CLASSES.iter().map(ours));
    let mut classes = match compiler.compile(&sources, &client)? {
        Ok(classes) => classes,
        Err(message) => return Ok(Err(format!("it does not compile:\n{message}"))),
    };
    let adaptors: Vec<_> = CLASSES.iter().chain(&ADAPTORS).map(ours).collect();
    let adaptors = match compiler.compile(&adaptors, &client)? {
        Ok(adaptors) => adaptors,
        Err(message) => {
            return Ok(Err(format!(
                "the arena's classes do not compile in its package:\n{message}"
            )));
        }
    };
    classes.retain(|class| adaptors.iter().chain(&client).all(|other| other.name != class.name));

    let names = classes.iter().map(|class| class.name.trim_end_matches(".class").replace('/', "."));
    // Anonymous classes cannot be the solution, and are what a program can have thousands of.
    let is_named = |name: &String| !name.split('$').any(|part| part.starts_with(char::is_numeric));
    let names: Vec<_> = names.filter(is_named).collect();
    let property = format!("-Darena.classes={}", names.join(","));
    let command = |main: &str| {
        let mut words = words(main);
        words.insert(1, property.clone());
        words
    };
    let kind = Kind::Command {
        words: [command("arena.Arena"), vec![format!("{prefix}ArenaPlayer")]].concat(),
    };
    let program = Program::stage(kind, [classes, adaptors, client].concat())?;
    Ok(Ok(Built { program, examinee: command(&format!("{prefix}ArenaExaminee")) }))
}

/// These programs are short-lived, and the optimising compiler would cost more than it saves.
fn words(main: &str) -> Vec<String> {
    let mut words = java::words(main);
    words.insert(1, "-XX:TieredStopAtLevel=1".into());
    words
}

/// `main`, and then the files that it needs. So a unit test or an unfinished class does no harm.
fn gather(path: &Path, main: &Path) -> Result<Vec<File>> {
    let near: Vec<PathBuf> = if path.is_dir() {
        files_under(path).collect()
    } else {
        let beside = std::fs::read_dir(std::path::absolute(path)?.parent().unwrap_or(path));
        beside.into_iter().flatten().flatten().map(|entry| entry.path()).collect()
    };
    let mut unused: Vec<_> =
        near.into_iter().filter(|file| has_extension(file, "java") && !is_ours(file)).collect();
    unused.sort();
    let (mut sources, mut waiting, mut declared) =
        (Vec::new(), vec![main.to_owned()], HashSet::new());
    while let Some(file) = waiting.pop() {
        let text = text::read(&file, MAX_BYTES)?;
        let tokens = java::tokens(&text);
        declared.extend(java::declared(&tokens).map(String::from));
        // In a class's folder the other files are other students', and may have any name.
        let is_needed = |other: &mut PathBuf| {
            let class = other.file_stem().unwrap_or_default().to_string_lossy();
            let declares =
                |text: String| java::declared(&java::tokens(&text)).any(|one| one == class);
            tokens.contains(&&*class)
                && !declared.contains(&*class)
                && text::read(other, MAX_BYTES).is_ok_and(declares)
        };
        waiting.extend(unused.extract_if(.., is_needed));
        sources.push(File { name: file_name(&file), bytes: text.into() });
    }
    Ok(sources)
}
