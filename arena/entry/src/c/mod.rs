//! Builds C and C++.

mod compiler;
mod includes;
mod link;
mod project;
mod recipe;
mod stand_ins;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::error::is_bad_input;

use self::compiler::Compilers;
use self::project::{Project, Role};
use super::cache::Key;
use super::find::Evidence;
use super::job::Job;
use super::language::Language;
use super::tokens::{self, Syntax};
use super::tree::SourceTree;
use super::{BuildOptions, Built, LIBRARY, support, symbols};
use crate::program::File;

pub use recipe::Recipe;

const SYNTAX: Syntax =
    Syntax { skipped: &[("//", "\n"), ("/*", "*/"), ("\"", "\""), ("'", "'")], has_escapes: true };

pub fn build(tree: &SourceTree, main: &str, options: BuildOptions) -> Result<Built> {
    let recipe = Recipe::find(tree, main)?;
    build_with(tree, main, &recipe, options).map_err(|error| match &recipe.complaint {
        Some(complaint) if is_bad_input(&error) => {
            bad_input!("{error}\nIn its project file: {complaint}")
        }
        _ => error,
    })
}

fn build_with(
    tree: &SourceTree,
    main: &str,
    recipe: &Recipe,
    options: BuildOptions,
) -> Result<Built> {
    let project = Project::gather(tree, main, recipe)?;
    let compilers = Compilers::find(&project, options)?;
    let key = Key::new([compilers.identity(), format!("{:?}", project.units)]);
    let key = key.for_machine(options).for_confinement(options).with_files(&project.files);
    let shown = tree.shown_entry(main);
    let mut built = key.get_or_make_files(|workshop| {
        support::write(&project.files, workshop)?;
        let job = Job::new(workshop, &shown, options, compilers.installations())?;
        link::library(&job, &compilers, &project.units)?;
        let stripped = compilers.stripper.iter().map(|tool| symbols::stripped(&job, tool, LIBRARY));
        let file = |bytes: Result<_>| Ok(File { name: LIBRARY.into(), bytes: bytes? });
        [job.result(LIBRARY)].into_iter().chain(stripped).map(file).collect()
    })?;
    let library = built.pop().expect("a build makes a library").bytes;
    built.iter().try_for_each(|with_lines| symbols::keep(&library, &with_lines.bytes))?;
    let drivers =
        project.units.iter().filter(|unit| unit.role == Role::Spare && !unit.is_companion);
    let is_driver = |name: &String| drivers.clone().any(|unit| unit.name == *name);
    let sources = project.files.iter().filter(|file| !is_driver(&file.name));
    let sources = sources.filter(|file| !file.name.starts_with(stand_ins::FOLDER));
    Ok(Built { library, sources: sources.cloned().collect() })
}

fn is_source(name: &impl AsRef<std::path::Path>) -> bool {
    matches!(Language::by_name(name.as_ref()), Some(Language::C | Language::Cpp))
}

pub fn evidence(text: &str) -> Option<Evidence> {
    let words = tokens::split(text, &SYNTAX);
    if defines(&words, "InitTetris") {
        return Some(Evidence::Defines);
    }
    let answers = ["Tetris", "PlaceTetris", "VersusTetris"];
    answers.iter().any(|name| defines(&words, name)).then_some(Evidence::Weak)
}

/// Whether these tokens have the body of a free function of this name.
fn defines(words: &[&str], function: &str) -> bool {
    /// What may follow the parameters in a definition. Before C89 their types came there.
    const BODY_STARTS: [&str; 8] =
        ["{", "throw", "noexcept", "try", "short", "int", "char", "Board"];
    let mut calls = (0..words.len()).filter(|&at| words[at..].starts_with(&[function, "("]));
    calls.any(|at| {
        let mut depth = 0;
        let closing = words[at + 1..].iter().position(|word| {
            depth += i32::from(*word == "(") - i32::from(*word == ")");
            depth == 0
        });
        let after = closing.map_or(&[][..], |closing| &words[at + closing + 2..]);
        let has_body = after.first().is_some_and(|word| BODY_STARTS.contains(word))
            || after.starts_with(&["-", ">"]);
        // These come before a method, or before the constructor of a class called Tetris.
        let is_member = at > 0 && [":", "~", "explicit"].contains(&words[at - 1]);
        has_body && !is_member
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_functions_body_defines_it() {
        for (text, expected) in [
            ("void InitTetris(short w, const Piece (*p)) {}", true),
            ("#error don't\nextern \"C\" auto InitTetris(short) noexcept -> void {}", true),
            ("InitTetris(w, h) short w, h; {}", true),
            ("void InitTetris(short w); int main() { InitTetris(1); }", false),
            ("/* void InitTetris() {} */ char *s = \"InitTetris() {\";", false),
            ("void Game::InitTetris() {}", false),
            ("void InitTetris(", false),
        ] {
            assert_eq!(defines(&tokens::split(text, &SYNTAX), "InitTetris"), expected, "{text}");
        }
    }
}
