//! Builds C and C++.

mod cmake;
mod compiler;
mod includes;
mod makefile;
mod project;
mod stand_ins;

use std::collections::BTreeMap;

use anyhow::Result;

pub use makefile::Makefile;

use self::compiler::Compilers;
use self::project::Project;
use super::cache::Key;
use super::find::Evidence;
use super::job::Job;
use super::tokens::{self, Syntax};
use super::tree::SourceTree;
use super::{BuildOptions, Built, LIBRARY, support, symbols};
use crate::bad_input;
use crate::common::error::is_bad_input;
use crate::model::program::File;

const SYNTAX: Syntax =
    Syntax { skipped: &[("//", "\n"), ("/*", "*/"), ("\"", "\""), ("'", "'")], has_escapes: true };

pub fn build(tree: &SourceTree, main: &str, options: BuildOptions) -> Result<Built> {
    let makefile = Makefile::of(tree, main)?;
    let build = |generated: &[File]| build_with(tree, main, &makefile, generated, options);
    match makefile.generate(tree, options) {
        // A rule that fails may be for a file which only a driver needs.
        Err(error) if is_bad_input(&error) => build(&[]).map_err(|second| {
            if is_bad_input(&second) {
                bad_input!("{second}\nIn its Makefile: {error}")
            } else {
                second
            }
        }),
        generated => build(&generated?),
    }
}

fn build_with(
    tree: &SourceTree,
    main: &str,
    makefile: &Makefile,
    generated: &[File],
    options: BuildOptions,
) -> Result<Built> {
    let project = Project::of(tree, main, makefile, generated)?;
    let compilers = Compilers::find(&project, makefile, options)?;
    let key = Key::new([compilers.identity(), format!("{:?}", project.link_sets)]);
    let key = key.for_machine(options).for_confinement(options).with_files(&project.files);
    let shown = tree.shown_entry(main);
    let mut built = key.get_or_make_files(|workshop| {
        support::write(&project.files, workshop)?;
        let job = Job::new(workshop, &shown, options, compilers.installations())?;
        link_first_set(&job, &compilers, &project)?;
        let stripped = compilers.stripper.iter().map(|tool| symbols::stripped(&job, tool, LIBRARY));
        let file = |bytes: Result<_>| Ok(File { name: LIBRARY.into(), bytes: bytes? });
        [job.result(LIBRARY)].into_iter().chain(stripped).map(file).collect()
    })?;
    let library = built.pop().expect("a build makes a library").bytes;
    built.iter().try_for_each(|with_lines| symbols::keep(&library, &with_lines.bytes))?;
    let first = &project.link_sets[0];
    let is_driver = |name: &String| project.units.contains_key(name) && !first.contains(name);
    let sources = project.files.iter().filter(|file| !is_driver(&file.name));
    let sources = sources.filter(|file| !file.name.starts_with(stand_ins::FOLDER));
    Ok(Built { library, sources: sources.cloned().collect() })
}

/// Makes the library from the first set of source files that links.
fn link_first_set(job: &Job, compilers: &Compilers, project: &Project) -> Result<()> {
    let mut objects = BTreeMap::new();
    // A file that does not compile explains a missing function better than the linker does.
    let (mut compile_error, mut link_error) = (None, None);
    for set in &project.link_sets {
        if let [only] = &set[..] {
            match compilers.build_alone(job, &project.units[only])? {
                Ok(()) => return Ok(()),
                Err(said) => link_error = link_error.or(Some(said)),
            }
            continue;
        }
        let mut linked = Vec::new();
        for name in set {
            let unit = &project.units[name];
            if !objects.contains_key(name) {
                objects.insert(name, compilers.compile(job, unit, objects.len())?);
            }
            match &objects[name] {
                Ok(object) => linked.push((unit, object.clone())),
                Err(said) if unit.is_required => return Err(job.compile_error(said)),
                Err(_) if unit.is_driver => {}
                Err(said) => compile_error = compile_error.or(Some(said.clone())),
            }
        }
        match compilers.link(job, &linked)? {
            Ok(()) => return Ok(()),
            Err(said) => link_error = link_error.or(Some(said)),
        }
    }
    let link_error = link_error.expect("there is at least one set");
    let is_duplicate =
        link_error.contains("multiple definition") || link_error.contains("duplicate symbol");
    let names = project.link_sets[0].join(", ");
    Err(job.compile_error(&match compile_error {
        _ if is_duplicate => format!(
            "two of its files ({names}) define the same name; remove the file that the entry does \
             not use, or list the right ones in a Makefile\n{link_error}"
        ),
        Some(said) => format!("{said}{link_error}"),
        None => link_error,
    }))
}

pub fn evidence(text: &str) -> Option<Evidence> {
    let words = tokens::of(text, &SYNTAX);
    if defines(&words, "InitTetris") {
        return Some(Evidence::Defines);
    }
    (defines(&words, "PlaceTetris") || defines(&words, "Tetris")).then_some(Evidence::Weak)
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
            assert_eq!(defines(&tokens::of(text, &SYNTAX), "InitTetris"), expected, "{text}");
        }
    }
}
