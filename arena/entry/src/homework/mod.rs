//! Builds a Java solution of the homework, for playing and for grading.

mod compiler;
mod conversation;
mod framework;
mod meter;
mod source;
pub mod starter;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use base64::prelude::{BASE64_STANDARD, Engine};
use tetris_common::{bad_input, text};

use self::source::PACKAGE;
use self::starter::{ADAPTORS, REFERENCE};
use super::{file_name, files_under, java, support};
use crate::program::{File, Kind, Program};

pub use compiler::Compiler;
pub use conversation::{Conversation, Silence};
pub use framework::Framework;
pub use source::{JavaFile, definitions};

/// For one source file.
pub const MAX_SOURCE_BYTES: u64 = 1 << 20;

const PLAYER: &str = "tetrisarena.Player";

/// Whether this file, or a file in this folder, is a solution of the homework.
pub fn is_java_homework(path: &Path) -> bool {
    let files: Vec<_> = files_under(path).filter_map(|file| read(&file)).collect();
    // The client's `QualityPlayer` also has a `computeMoveQuality`.
    files.iter().any(|file| {
        file.implements_logic || file.methods == 3 && file.uses("Cell") && !file.uses("arena")
    })
}

/// The contestant that plays such a file or folder. A file may use its `neighbours`, if that is set.
pub fn java_program(path: &Path, neighbours: bool) -> Result<Program> {
    let framework = Framework::default();
    let files: Vec<_> = files_under(path).filter_map(|file| read(&file)).collect();
    let solutions = solutions(&files.iter().collect::<Vec<_>>(), &framework);
    let [main] = solutions[..] else {
        let names: Vec<_> = solutions.iter().map(|file| file.name.as_str()).collect();
        return Err(bad_input!(
            "{} files in {} implement TetrisLogic ({}); name the one to play",
            names.len(),
            path.display(),
            names.join(", ")
        ));
    };
    let helpers = if neighbours { helpers_beside(path) } else { files.clone() };
    let compiler = Compiler::default();
    let classes = compile(&used(main, &helpers, &framework), &framework, &compiler)?;
    let classes = classes.map_err(|why| bad_input!("{}: {why}", path.display()))?;
    let kind = Kind::command([words("arena.Arena"), vec![PLAYER.into()]].concat());
    Program::stage(kind, [adaptors(&compiler)?, vec![classes]].concat())
}

/// Whether [`java_program`] made this program.
pub fn is_java_program(program: &Program) -> bool {
    matches!(&program.kind, Kind::Command { words, .. } if words.last().is_some_and(|last| last == PLAYER))
}

/// The command that answers questions about a solution, given its classes and the [`adaptors`].
pub fn session_words() -> Vec<String> {
    words("tetrisarena.Session")
}

fn read(file: &Path) -> Option<JavaFile> {
    file.extension().filter(|extension| extension.eq_ignore_ascii_case("java"))?;
    Some(JavaFile::new(file_name(file), text::read(file, MAX_SOURCE_BYTES).ok()?))
}

/// The files beside this one that it may use. In a class's folder the others belong to other
/// students, so only a file that is named after its class counts.
pub fn helpers_beside(file: &Path) -> Vec<JavaFile> {
    let folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.to_owned()));
    let entries = folder.and_then(|folder| std::fs::read_dir(folder).ok()).into_iter().flatten();
    let mut paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.iter().filter_map(|path| read(path)).filter(JavaFile::is_named_after_class).collect()
}

/// Those of one folder's or one student's files that hold a solution.
pub fn solutions<'a>(files: &[&'a JavaFile], framework: &Framework) -> Vec<&'a JavaFile> {
    let is_candidate = |file: &&JavaFile| file.may_be_solution() && !framework.has_copy(file);
    let candidates: Vec<_> = files.iter().copied().filter(is_candidate).collect();
    let is_used =
        |file: &JavaFile| candidates.iter().any(|other| file.serves(other) && !other.serves(file));
    candidates.iter().copied().filter(|file| !is_used(file)).collect()
}

/// `main`, and the helpers that it needs. So a unit test or an unfinished class does no harm. Of
/// two helpers that declare one class, the earlier is used.
pub fn used<'a>(
    main: &'a JavaFile,
    helpers: &'a [JavaFile],
    framework: &Framework,
) -> Vec<&'a JavaFile> {
    let mut files = vec![main];
    extend(&mut files, helpers.iter(), |class| framework.declares(class));
    files
}

/// Adds each of `others` that declares a class which `files` use and lack.
fn extend<'a>(
    files: &mut Vec<&'a JavaFile>,
    others: impl Iterator<Item = &'a JavaFile> + Clone,
    is_known: impl Fn(&str) -> bool,
) {
    loop {
        let is_missing = |class: &str| {
            files.iter().any(|file| file.uses(class))
                && !is_known(class)
                && files.iter().all(|file| file.types().all(|name| name != class))
        };
        match others.clone().find(|other| other.types().any(is_missing)) {
            Some(needed) => files.push(needed),
            None => return,
        }
    }
}

/// Compiles a student's files, the solution first, into the one file that the [`adaptors`] load.
/// The inner error is the student's fault.
pub fn compile(
    own: &[&JavaFile],
    framework: &Framework,
    compiler: &Compiler,
) -> Result<Result<File, String>> {
    let is_own = |class: &str| {
        !framework.declares(class) && own.iter().any(|file| file.types().any(|name| name == class))
    };
    // An import of a class that the student has only a copy of must still find the original.
    let is_copied = |file: &&JavaFile| {
        file.types().any(|class| own.iter().any(|own| own.types().any(|name| name == class)))
    };
    let mut files: Vec<_> =
        own.iter().copied().chain(framework.files.iter().filter(is_copied)).collect();
    extend(&mut files, framework.files.iter().chain(&framework.starters), is_own);

    let classes: HashSet<_> =
        files.iter().copied().chain(&framework.files).flat_map(JavaFile::types).collect();
    let source = |(index, file): (usize, &&JavaFile)| {
        let is_replaced = |class: &str| {
            let is_repeated =
                files[..index].iter().any(|file| file.types().any(|name| name == class));
            index < own.len() && (framework.declares(class) || is_repeated)
        };
        File { name: file.name.clone(), bytes: file.repackaged(&classes, is_replaced).into() }
    };
    let mut sources: Vec<_> = files.iter().enumerate().map(source).collect();
    if own.iter().any(|file| file.uses("tetrisarena")) {
        sources.extend(REFERENCE.map(asset_file));
    }
    let compiled = match compiler.compile(&sources)? {
        Ok(compiled) => compiled,
        Err(message) => {
            return Ok(Err(format!("it does not compile:\n{}", without_package(&message))));
        }
    };

    let compiled: Vec<_> =
        compiled.iter().filter(|class| class.name.starts_with(PACKAGE)).collect();
    // Anonymous classes cannot be the solution, and a program can have thousands of them.
    let may_be_solution = |name: &&str| {
        let mut parts = name[PACKAGE.len() + 1..].split('$');
        let is_in_main =
            parts.next().is_some_and(|top| is_own(top) && own[0].types().any(|name| name == top));
        is_in_main && !parts.any(|part| part.starts_with(char::is_numeric))
    };
    let names: Vec<_> =
        compiled.iter().map(|class| class.name.as_str()).filter(may_be_solution).collect();
    if names.is_empty() {
        return Ok(Err("it has no class".into()));
    }
    let lines = compiled
        .iter()
        .map(|class| format!("{} {}", class.name, BASE64_STANDARD.encode(&class.bytes)));
    let text = [names.join(" ")].into_iter().chain(lines).collect::<Vec<_>>().join("\n");
    Ok(Ok(File { name: "solution.classes".into(), bytes: text.into() }))
}

/// Takes the package that was put before line 1 out of a quoted line, and moves the caret with it.
fn without_package(message: &str) -> String {
    let (added, mut shift) = (format!("package {PACKAGE}; "), 0);
    let shown = |line| {
        let rest = str::strip_prefix(line, &added);
        let shown = rest.or(line.strip_prefix(&" ".repeat(shift))).unwrap_or(line);
        shift = rest.map_or(0, |_| added.len());
        shown
    };
    message.lines().map(shown).collect::<Vec<_>>().join("\n")
}

/// The class files that load any solution, and play it or put questions to it.
pub fn adaptors(compiler: &Compiler) -> Result<Vec<File>> {
    let sources =
        REFERENCE.into_iter().chain(ADAPTORS).map(asset_file).chain(support::java_files());
    let classes = compiler.compile(&sources.collect::<Vec<_>>())?;
    let classes = classes
        .map_err(|why| anyhow!("the arena's Java classes need a JDK, 11 or later:\n{why}"))?;
    let class_file = |class: File| File { name: class.name.replace('.', "/") + ".class", ..class };
    Ok(classes.into_iter().map(class_file).collect())
}

fn asset_file((name, text): (&str, &str)) -> File {
    File { name: name.into(), bytes: text.into() }
}

/// These programs are short-lived, and the optimising compiler would cost more than it saves.
fn words(main: &str) -> Vec<String> {
    let mut words = java::words(main);
    words.insert(1, "-XX:TieredStopAtLevel=1".into());
    words
}
