//! Finds the contestant in a source tree, by what the files define.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use tetris_common::error::is_bad_input;
use tetris_common::{bad_input, text};

use super::description::Description;
use super::language::Language;
use super::sources::file_name;
use super::tokens::{self, Syntax};
use super::tree::{SourceTree, entry_stem};
use super::{c, java, pascal, python, support};

const MAX_NAMES_SHOWN: usize = 10;
/// Folders whose code is not what the author sent to play.
const SIDE_FOLDERS: [&str; 10] = [
    "test", "tests", "example", "examples", "sample", "samples", "bench", "benches", "old",
    "backup",
];
/// Folders with other people's libraries.
const LIBRARY_FOLDERS: [&str; 3] = ["vendor", "third_party", "tetris-sdk"];

/// How clearly a file is the contestant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    /// It has only some of the functions, or it is a program that may speak the protocol.
    Weak,
    /// It defines a contestant's functions.
    Defines,
    /// It hands a contestant to the arena, which may be defined in another file.
    Starts,
}

struct Candidate<'a> {
    name: &'a str,
    language: Language,
    evidence: Option<Evidence>,
}

/// The name of the file to build: a source file, a library or a `Cargo.toml`.
pub fn main_file(tree: &SourceTree, description: &Description) -> Result<String> {
    if tree.is_single_file() {
        return Ok(tree.names()[0].clone());
    }
    if let Some(main) = &description.main {
        return described(tree, main);
    }
    let mut candidates = candidates(tree)?;
    let is_called = |file: &Candidate, stem: &str| {
        Path::new(file.name).with_extension("").as_os_str().eq_ignore_ascii_case(stem)
    };
    let best = candidates.iter().filter_map(|file| file.evidence).max();
    // Macros can hide what a file defines, so its name counts where nothing else is clear.
    let is_unclear = best < Some(Evidence::Defines);
    prefer(&mut candidates, |file| file.evidence.is_some() || is_unclear && is_called(file, "bot"));
    prefer(&mut candidates, |file| is_main_code(file.name));
    // A notebook beside a contestant is most likely where that was trained.
    let is_script = |file: &Candidate| {
        file.language != Language::Notebook && file.evidence >= Some(Evidence::Defines)
    };
    if candidates.iter().any(is_script) {
        candidates.retain(|file| file.language != Language::Notebook);
    }
    let found: Vec<_> = candidates.iter().map(|file| (file.language, file.evidence)).collect();
    // A library that lies beside source was most likely built from it, and may be stale.
    prefer(&mut candidates, |file| file.language != Language::Library);
    prefer(&mut candidates, |file| {
        found.iter().all(|other| other.0 != file.language || other.1 <= file.evidence)
    });
    prefer(&mut candidates, |file| is_called(file, "bot"));
    prefer(&mut candidates, |file| file.evidence >= Some(Evidence::Defines));
    let folder = entry_stem(&tree.origin().canonicalize().unwrap_or_default());
    prefer(&mut candidates, |file| is_called(file, &folder));
    prefer(&mut candidates, |file| !file.name.contains('/'));
    if candidates.len() > 1 {
        let recipe = c::Recipe::find(tree, candidates[0].name)?;
        prefer(&mut candidates, |file| recipe.names(file.name));
    }
    let mut names: Vec<_> = candidates.iter().map(|file| crate_or_file(tree, file)).collect();
    names.dedup();
    match &names[..] {
        [only] => Ok(only.clone()),
        [_, _, ..] if best.is_some() => Err(bad_input!(
            "{} holds several contestants ({}); remove all but one, or add a file entry.yaml with \
             the line `main: {}`",
            tree.origin().display(),
            listed(&names),
            names[0]
        )),
        _ if tree.contains("Cargo.toml") => Ok("Cargo.toml".into()),
        _ => Err(no_contestant(tree, description)),
    }
}

/// Keeps the candidates that pass the test, unless none does.
fn prefer(candidates: &mut Vec<Candidate>, test: impl Fn(&Candidate) -> bool) {
    if candidates.iter().any(&test) {
        candidates.retain(test);
    }
}

fn described(tree: &SourceTree, main: &str) -> Result<String> {
    let main = main.replace('\\', "/");
    let main = main.trim_start_matches("./");
    let names = || tree.names().iter().map(String::as_str);
    let found = names().find(|name| *name == main);
    let found = found.or_else(|| names().find(|name| name.eq_ignore_ascii_case(main)));
    found.map(String::from).ok_or_else(|| {
        let hint = text::nearest(main, names()).map(|name| format!("; did you mean `{name}`?"));
        let (file, hint) = (tree.shown("entry.yaml"), hint.unwrap_or_default());
        bad_input!("{file}: `main` is `{main}`, and the entry has no such file{hint}")
    })
}

fn candidates(tree: &SourceTree) -> Result<Vec<Candidate<'_>>> {
    let mut sources = Vec::new();
    for name in tree.names().iter().filter(|name| !support::is_ours(name)) {
        let text = match Language::by_name(name.as_ref()) {
            None | Some(Language::Crate) => continue,
            Some(language @ Language::Library) => (language, String::new()),
            Some(language) => match python::source(tree, name) {
                // The build reports such a file if it needs it.
                Err(error) if is_bad_input(&error) => (language, String::new()),
                text => (language, text?),
            },
        };
        if text.0 != Language::Java || !java::is_client(&text.1) {
            sources.push((name, text));
        }
    }
    let java_texts = sources.iter().filter(|(_, (language, _))| *language == Language::Java);
    let player_types = java::player_types(java_texts.map(|(_, (_, text))| text.as_str()));
    let candidates = sources.iter().map(|&(name, (language, ref text))| {
        let evidence = match language {
            Language::C | Language::Cpp => c::evidence(text),
            Language::Pascal => pascal::evidence(text),
            Language::Java => java::evidence(text, &player_types),
            Language::Python | Language::Notebook => python_evidence(name, text),
            Language::Rhai => rhai_evidence(text),
            Language::Rust => rust_evidence(text),
            Language::Library | Language::Crate => None,
        };
        Candidate { name, language, evidence }
    });
    Ok(candidates.collect())
}

fn python_evidence(name: &str, text: &str) -> Option<Evidence> {
    const SYNTAX: Syntax = Syntax {
        skipped: &[("#", "\n"), ("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'")],
        has_escapes: true,
    };
    let words = tokens::split(text, &SYNTAX);
    let has = |run: &[&str]| tokens::contains(&words, run);
    let defines = |function| text.lines().any(|line| line.starts_with(&format!("def {function}(")));
    if has(&["tetris_arena"]) && has(&["play", "("]) && !has(&["def", "play"]) {
        Some(Evidence::Starts)
    } else if ["place", "tetris", "versus", "compute_move_quality"].into_iter().any(defines) {
        Some(Evidence::Defines)
    } else {
        let is_program = name.ends_with("__main__.py") || has(&["stdin"]) || has(&["input", "("]);
        is_program.then_some(Evidence::Weak)
    }
}

/// Rust's lifetimes rule out single quotes.
const RUST_LIKE: Syntax =
    Syntax { skipped: &[("//", "\n"), ("/*", "*/"), ("\"", "\"")], has_escapes: true };

fn rhai_evidence(text: &str) -> Option<Evidence> {
    let words = tokens::split(text, &RUST_LIKE);
    let defines = |function| tokens::contains(&words, &["fn", function]);
    let functions = ["place", "tetris", "versus", "weights", "compute_move_quality"];
    functions.into_iter().any(defines).then_some(Evidence::Defines)
}

fn rust_evidence(text: &str) -> Option<Evidence> {
    let words = tokens::split(text, &RUST_LIKE);
    let has = |run: &[&str]| tokens::contains(&words, run);
    (has(&["export", "!"]) || has(&["fn", "InitTetris"])).then_some(Evidence::Defines)
}

/// Whether the file is a test, an example or an old copy.
pub fn is_side_code(name: &str) -> bool {
    let file = file_name(name.as_ref());
    file.starts_with("test_") || file.ends_with("Test.java") || lies_in(name, &SIDE_FOLDERS)
}

/// Whether the file is the author's own, and part of what is meant to play.
pub fn is_main_code(name: &str) -> bool {
    !is_side_code(name) && !lies_in(name, &LIBRARY_FOLDERS)
}

fn lies_in(name: &str, folders: &[&str]) -> bool {
    name.rsplit('/').skip(1).any(|folder| folders.contains(&&*folder.to_ascii_lowercase()))
}

/// A Rust file stands for the crate that it lies in.
fn crate_or_file(tree: &SourceTree, file: &Candidate) -> String {
    let folders = Path::new(file.name).ancestors().skip(1);
    let mut manifests = folders.map(|folder| folder.join("Cargo.toml").display().to_string());
    let manifest = manifests.find(|name| file.language == Language::Rust && tree.contains(name));
    manifest.unwrap_or_else(|| file.name.into())
}

fn no_contestant(tree: &SourceTree, description: &Description) -> anyhow::Error {
    let names = tree.names();
    let languages = names.iter().filter_map(|name| Language::by_name(name.as_ref()));
    let expected: BTreeSet<_> = languages.map(Language::expectation).collect();
    let fix = if expected.is_empty() {
        let hint = names.iter().find_map(|name| Language::hint(name.as_ref()));
        format!(
            "a source file ({}) or a Cargo.toml; {}",
            Language::extensions(),
            hint.unwrap_or_else(|| Language::command_hint(names.iter().map(String::as_str)))
        )
    } else {
        Vec::from_iter(expected).join(", or ")
    };
    let found = if names.is_empty() { "no files".into() } else { listed(names) };
    let note = description.note.as_ref().map(|note| format!("\n{note}")).unwrap_or_default();
    bad_input!(
        "{} holds no contestant. Found {found}. Expected {fix}{note}",
        tree.origin().display()
    )
}

fn listed(names: &[String]) -> String {
    let (shown, rest) = names.split_at(names.len().min(MAX_NAMES_SHOWN));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    format!("{}{more}", shown.join(", "))
}
