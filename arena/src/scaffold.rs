//! Writes a new contestant's folder.
//!
//! The folder's name appears in none of its files, so no name can upset a compiler.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Component, Path};

use anyhow::{Result, anyhow};
use tetris_common::{bad_input, text};
use tetris_engine::manifest::bounds::NAME_CHARACTERS;
use tetris_entry::homework::starter;
use tetris_entry::program::File;
use tetris_entry::support;
use tetris_player::RuleSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    #[value(alias = "rs")]
    Rust,
    Rhai,
    C,
    #[value(alias = "c++")]
    Cpp,
    Pascal,
    Java,
    #[value(alias = "py")]
    Python,
}

/// One of `assets/templates`, under its own name or another.
macro_rules! template {
    ($asset:literal) => {
        template!($asset as $asset)
    };
    ($asset:literal as $name:literal) => {
        file($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/templates/", $asset)))
    };
}

fn file(name: &str, text: &str) -> File {
    File { name: name.into(), bytes: text.into() }
}

/// A contestant that plays well. The first file is the one to edit.
pub fn contestant(language: Language, rules: RuleSet) -> Result<Vec<File>> {
    let (source, others) = match language {
        Language::Rust => (template!("bot.rs" as "src/lib.rs"), rest_of_crate()),
        Language::Rhai => (template!("bot.rhai"), Vec::new()),
        Language::C => (template!("bot.c"), support::header_files()),
        Language::Cpp => (template!("bot.cpp"), support::header_files()),
        Language::Pascal => (template!("bot.pas"), support::pascal_files()),
        Language::Java => (template!("Bot.java"), support::java_files()),
        Language::Python => (template!("bot.py"), support::python_files()),
    };
    let source = match language {
        _ if rules != RuleSet::Versus => source,
        Language::Rust => template!("versus/bot.rs" as "src/lib.rs"),
        Language::Rhai => template!("versus/bot.rhai" as "bot.rhai"),
        Language::C => template!("versus/bot.c" as "bot.c"),
        Language::Cpp => template!("versus/bot.c" as "bot.cpp"),
        Language::Java => template!("versus/Bot.java" as "Bot.java"),
        Language::Python => template!("versus/bot.py" as "bot.py"),
        Language::Pascal => {
            return Err(bad_input!(
                "Pascal plays versus by its placements, without hold; leave --rules out"
            ));
        }
    };
    Ok(std::iter::once(source).chain(others).collect())
}

fn rest_of_crate() -> Vec<File> {
    // Under its real name, `cargo package` would leave the templates out as another crate.
    let own = [template!("crate.toml" as "Cargo.toml"), file(".gitignore", "/target\n")];
    let inside = |file: File| File { name: format!("tetris-sdk/{}", file.name), ..file };
    own.into_iter().chain(support::sdk_files().into_iter().map(inside)).collect()
}

/// What a student starts from. The first file is the one to edit.
pub fn homework(language: Language) -> Result<Vec<File>> {
    let starter = match language {
        Language::Java => starter::java_starter(),
        Language::Rhai => starter::rhai_starter(),
        _ => {
            return Err(bad_input!(
                "the homework is set in Java and Rhai; use --lang java or --lang rhai"
            ));
        }
    };
    Ok(starter.into_iter().map(|(name, text)| file(name, text)).collect())
}

/// Writes the files into a folder that is new, or holds only hidden files such as `.git`.
pub fn write(mut files: Vec<File>, folder: &str) -> Result<()> {
    check_name(folder)?;
    let (path, shown) = (Path::new(folder), text::printable(folder));
    let is_taken = match fs::read_dir(path) {
        Ok(mut entries) => entries.any(|entry| {
            !entry.is_ok_and(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
        }),
        Err(error) => error.kind() != ErrorKind::NotFound && path.exists() || path.is_symlink(),
    };
    if is_taken {
        return Err(bad_input!(
            "`{shown}` already exists, and is left as it is; choose another name"
        ));
    }
    files.retain(|file| path.join(&file.name).symlink_metadata().is_err());
    write_all_or_nothing(&files, path)
}

/// Writes the files into a temporary folder, and moves them into place once all are complete.
fn write_all_or_nothing(files: &[File], folder: &Path) -> Result<()> {
    let cannot_make =
        |why: ErrorKind| bad_input!("cannot make the folder `{}`: {why}", folder.display());
    let full = std::path::absolute(folder)?;
    let base = full.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(&full);
    let missing = full.strip_prefix(base)?;
    if missing.components().any(|part| part == Component::ParentDir) {
        return Err(cannot_make(ErrorKind::NotFound));
    }
    let staging = tempfile::tempdir_in(base).map_err(|error| cannot_make(error.kind()))?;
    // The error names a temporary file, which means nothing to the user.
    support::write(files, &staging.path().join(missing)).map_err(|error| {
        anyhow!(
            "cannot write `{}`, so nothing was changed: {}",
            folder.display(),
            error.root_cause()
        )
    })?;
    let names = fs::read_dir(&staging)?.map(|entry| Ok(entry?.file_name()));
    let names = names.collect::<io::Result<Vec<_>>>()?;
    for (moved, name) in names.iter().enumerate() {
        if let Err(error) = fs::rename(staging.path().join(name), base.join(name)) {
            for name in &names[..moved] {
                fs::rename(base.join(name), staging.path().join(name))?;
            }
            return Err(cannot_make(error.kind()));
        }
    }
    Ok(())
}

fn check_name(folder: &str) -> Result<()> {
    let name = Path::new(folder).file_name().map_or(folder.into(), |name| name.to_string_lossy());
    if !(1..=NAME_CHARACTERS).contains(&name.trim().chars().count()) {
        return Err(bad_input!("give a name of 1 to {NAME_CHARACTERS} characters"));
    }
    let shown = text::printable(folder);
    if shown != folder {
        return Err(bad_input!("`{shown}` has a control character; choose a name without one"));
    }
    // On a command line a path comes before a builtin, so this folder would hide it.
    if tetris_bots::find(&name).is_some() {
        return Err(bad_input!(
            "`{name}` is a builtin's name; choose another, such as `my-{name}`"
        ));
    }
    Ok(())
}
