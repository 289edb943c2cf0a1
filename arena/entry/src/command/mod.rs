//! Freezes what a `command:` reads, so that it has a version and can be confined to its own files.

mod described;
mod dotnet;
mod frozen;
mod java;
mod program;
mod python;

use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_sandbox::assignment;

use self::frozen::{Frozen, Word};
use super::installed;
use super::language::{self, Language};
use super::sources::{file_name, files_under, names_in};
use crate::program::{Kind, Program, Protocol};

pub(crate) use described::described;

/// The program that runs `words` with a copy of the files that they and `files` name. Relative
/// names start at `folder`.
pub fn command(
    words: &[String],
    files: &[PathBuf],
    folder: &Path,
    protocol: Protocol,
) -> Result<Program> {
    let words = without_env(words);
    let variables: Vec<_> = words.iter().map_while(|word| assignment(word)).collect();
    let Some((first, arguments)) = words[variables.len()..].split_first() else {
        return Err(bad_input!(
            "the command has no program; write it as a list, such as [python3, bot.py]"
        ));
    };
    let mut frozen = Frozen::new(folder)?;
    let variable = |name: &str| variables.iter().rfind(|pair| pair.0 == name).map(|pair| pair.1);
    let folders_in = |name: &str| -> Vec<PathBuf> {
        let entries = variable(name).into_iter().flat_map(|value| value.split(':'));
        entries.map(|entry| frozen.folder.join(expand_home(entry))).collect()
    };
    let (program_path, python_path) = (folders_in("PATH"), folders_in("PYTHONPATH"));

    let mut words = Vec::new();
    for (name, value) in &variables {
        words.push(setting(&mut frozen, name, value)?);
    }
    let launcher = program::find(&mut frozen, &expand_home(first), &program_path)?;
    words.extend(launcher.words.iter().cloned());
    for listed in files {
        let path = frozen.folder.join(listed);
        language::must_exist(&path)?;
        files_under(&path).try_for_each(|file| frozen.add(&file))?;
    }
    if let Some(source) = arguments.first().filter(|word| !word.starts_with('-')) {
        let path = frozen.folder.join(expand_home(source));
        if launcher.words.len() == 1 && Language::by_name(&path).is_some() {
            language::must_exist(&path)?;
        }
    }
    if file_name(first.as_ref()) == "java" {
        words.extend(java::arguments(&mut frozen, arguments, variable("CLASSPATH"))?);
    } else {
        for word in arguments {
            words.push(argument(&mut frozen, word)?);
        }
    }

    let python = launcher.python.as_ref();
    let mut dependencies =
        python::add_modules(&mut frozen, python, arguments, &words, &python_path)?;
    dependencies.extend(launcher.installed);
    let (words, mut files) = frozen.named(&words);
    files.extend(installed::fingerprint(&dependencies)?);
    Program::stage(Kind::Command { words, protocol }, files)
}

/// `env NAME=value program` is `NAME=value program`, and the program must be seen to be frozen.
fn without_env(words: &[String]) -> &[String] {
    match words {
        [env, next, ..] if matches!(&**env, "env" | "/usr/bin/env") && !next.starts_with('-') => {
            &words[1..]
        }
        _ => words,
    }
}

/// A file counts whether it is the whole word or the value of `--option=`.
fn argument(frozen: &mut Frozen, word: &str) -> Result<Word> {
    let value = word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |pair| pair.1);
    let start = Word::from(&word[..word.len() - value.len()]);
    value_of(frozen, start, value)
}

/// `NAME=value`. The libraries in the folders of `LD_LIBRARY_PATH` are frozen too.
fn setting(frozen: &mut Frozen, name: &str, value: &str) -> Result<Word> {
    let mut word = Word::from(name).text("=");
    if name != "LD_LIBRARY_PATH" {
        return value_of(frozen, word, value);
    }
    for (index, entry) in value.split(':').enumerate() {
        let folder = frozen.folder.join(expand_home(entry));
        let is_own = !entry.starts_with('/') && folder.is_dir();
        for library in names_in(&folder).iter().filter(|name| is_own && name.contains(".so")) {
            frozen.add(&folder.join(library))?;
        }
        word = word.text(if index == 0 { "" } else { ":" });
        word = if is_own { word.path(&folder) } else { word.text(entry) };
    }
    Ok(word)
}

/// Ends `start` with `value`, which is frozen if it names a file or a Python program's folder.
fn value_of(frozen: &mut Frozen, start: Word, value: &str) -> Result<Word> {
    let value = expand_home(value);
    let path = frozen.folder.join(&value);
    let main = path.join("__main__.py");
    if path.is_file() {
        frozen.add(&path)?;
        if dotnet::is_assembly(&path) {
            dotnet::add_companions(frozen, &path)?;
        }
    } else if main.is_file() && !value.is_empty() {
        frozen.add(&main)?;
    } else {
        return Ok(start.text(&value));
    }
    Ok(start.text(if value.starts_with("./") { "./" } else { "" }).path(&path))
}

/// Replaces a leading `~` with the home folder, as a shell does.
fn expand_home(word: &str) -> String {
    match (word.strip_prefix('~'), std::env::home_dir()) {
        (Some(rest), Some(home)) if rest.is_empty() || rest.starts_with('/') => {
            format!("{}{rest}", home.display())
        }
        _ => word.into(),
    }
}
