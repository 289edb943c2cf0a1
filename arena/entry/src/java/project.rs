//! Gathers the Java sources, jars and data files that an entry's main class needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;

use super::outline::{Outline, declared, is_client, tokens};
use crate::data;
use crate::find::is_side_code;
use crate::language::Language;
use crate::program::File;
use crate::sources::{MAX_FILES, file_name};
use crate::tree::SourceTree;

pub struct Project {
    /// Each in its package's folder, wherever the author kept it. The main file comes first.
    pub sources: Vec<File>,
    /// How many of the first sources are neither tests nor examples.
    pub own_sources: usize,
    /// The full names of the main file's classes, the public one first.
    pub types: Vec<String>,
    /// The one of them that has the three functions of 2001.
    pub prototype: Option<String>,
    pub jars: Vec<File>,
    pub data: Vec<File>,
}

impl Project {
    pub fn gather(tree: &SourceTree, main: &str) -> Result<Self> {
        let text = tree.text(main)?;
        let outline = Outline::parse(&text);
        let full_name = |name| format!("{}{name}", outline.package);
        let types: Vec<_> = outline.types.iter().map(|own| full_name(own.name)).collect();
        if types.is_empty() {
            return Err(bad_input!("{} declares no class", tree.shown_entry(main).display()));
        }
        let names =
            if tree.has_neighbours() { neighbours(tree, main)? } else { listed(tree, main) };
        let (mut sources, mut own_sources) = (Vec::<File>::new(), 0);
        for name in names {
            let text = tree.text(&name)?;
            let file = File { name: name_for_javac(&name, &text), bytes: text.clone().into() };
            if !is_client(&text) && sources.iter().all(|known| known.name != file.name) {
                own_sources += usize::from(name == main || !is_side_code(&name));
                sources.push(file);
            }
            if sources.len() > MAX_FILES {
                return Err(bad_input!(
                    "{} has more than {MAX_FILES} Java files",
                    tree.origin().display()
                ));
            }
        }
        let prototype = outline.types.iter().find(|own| own.has_prototype);
        Ok(Self {
            prototype: prototype.map(|own| full_name(own.name)),
            jars: jars(tree)?,
            data: place_data(
                data::files(tree, Language::Java, &sources[..own_sources])?,
                main,
                &outline.package,
            ),
            sources,
            own_sources,
            types,
        })
    }
}

/// The tree's Java files. Of two for one class, the one nearer to `main` comes first.
fn listed(tree: &SourceTree, main: &str) -> Vec<String> {
    let is_java = |name: &&String| {
        Language::by_name(name.as_ref()) == Some(Language::Java)
            && !name.ends_with("module-info.java")
    };
    let mut names: Vec<_> = tree.names().iter().filter(is_java).cloned().collect();
    names.sort_by_key(|name| {
        let shared = name.split('/').zip(main.split('/')).take_while(|(a, b)| a == b).count();
        (name != main, is_side_code(name), std::cmp::Reverse(shared), name.len())
    });
    names
}

/// A file that was named alone, and in turn the files near it whose classes those before name.
fn neighbours(tree: &SourceTree, main: &str) -> Result<Vec<String>> {
    let (mut names, mut own, mut next) = (vec![main.to_owned()], BTreeSet::new(), 0);
    while let Some(name) = names.get(next).cloned().filter(|_| next <= MAX_FILES) {
        let text = tree.text(&name)?;
        let (package, words) = (Outline::parse(&text).package, tokens(&text));
        own.extend(declared(&words).map(String::from));
        for class in BTreeSet::from_iter(&words).into_iter().filter(|class| !own.contains(**class))
        {
            names.extend(
                near(tree, &name, &package, class, &words).filter(|it| !names.contains(it)),
            );
        }
        next += 1;
    }
    Ok(names)
}

/// Downloads and hand-ins get renamed, and javac finds a class by its file's name.
fn name_for_javac(name: &str, text: &str) -> String {
    let (outline, stem) =
        (Outline::parse(text), Path::new(name).file_stem().unwrap_or_default().to_string_lossy());
    let class = outline
        .types
        .iter()
        .find(|own| own.is_public || own.name == stem)
        .or(outline.types.first());
    format!(
        "{}{}.java",
        folder_of_package(&outline.package),
        class.map_or(&*stem, |class| class.name)
    )
}

/// For a file that was named alone: the class's file beside it, or in a package that it imports.
fn near(
    tree: &SourceTree,
    from: &str,
    package: &str,
    class: &str,
    words: &[&str],
) -> Option<String> {
    let imports = words.split(|word| *word == ";").filter_map(|statement| match statement {
        ["import", "static", name @ ..] | ["import", name @ ..] => {
            let end = name.iter().position(|word| *word == class || *word == "*")?;
            Some(name[..end].concat()).filter(|name| name != "arena." && !name.starts_with("java"))
        }
        _ => None,
    });
    let up = "../".repeat(package.matches('.').count());
    let folders = [String::new()]
        .into_iter()
        .chain(imports.map(|name| format!("{up}{}", folder_of_package(&name))));
    let file = format!("{class}.java");
    let mut found = folders.filter_map(|folder| tree.beside(from, &format!("{folder}{file}")));
    found.find(|name| file_name(name.as_ref()) == file)
}

fn folder_of_package(package: &str) -> String {
    let is_in_name = |sign: char| sign.is_alphanumeric() || "_$".contains(sign);
    let parts = package.split(|sign| !is_in_name(sign)).filter(|part| !part.is_empty());
    parts.map(|part| format!("{part}/")).collect()
}

/// The libraries in `lib` or `libs`. A jar elsewhere is most likely an old build of the entry.
fn jars(tree: &SourceTree) -> Result<Vec<File>> {
    let is_library = |name: &&String| {
        name.ends_with(".jar") && name.split('/').any(|folder| matches!(folder, "lib" | "libs"))
    };
    let jars = tree.read_all(tree.names().iter().filter(is_library))?.into_iter().enumerate();
    Ok(jars.map(|(number, jar)| File { name: format!(".lib/{number}.jar"), ..jar }).collect())
}

/// The program's folder is both the working folder and the class path. So each file lies under its
/// own name, and again where `getResource` looks for it.
fn place_data(files: Vec<File>, main: &str, package: &str) -> Vec<File> {
    let main_folder = main.strip_suffix(&file_name(main.as_ref())).unwrap_or_default();
    let package_folder = folder_of_package(package);
    let mut placed = BTreeMap::new();
    for File { name, bytes } in files {
        let in_resources = name.split_once("resources/").map(|(_, rest)| rest.to_owned());
        let source_root = main_folder.strip_suffix(&package_folder);
        let in_sources = source_root.and_then(|root| name.strip_prefix(root)).map(String::from);
        let beside = name.strip_prefix(main_folder).map(|rest| format!("{package_folder}{rest}"));
        for place in [Some(name), in_resources, in_sources.or(beside)].into_iter().flatten() {
            placed.entry(place).or_insert_with(|| bytes.clone());
        }
    }
    // A name cannot be both a file and a folder.
    let folders: BTreeSet<_> = placed
        .keys()
        .flat_map(|name| Path::new(name).ancestors().skip(1))
        .map(Path::to_owned)
        .collect();
    let is_taken = |name: &str| {
        folders.contains(Path::new(name))
            || name == "arena"
            || package_folder.starts_with(&format!("{name}/"))
    };
    placed
        .into_iter()
        .filter(|(name, _)| !is_taken(name))
        .map(|(name, bytes)| File { name, bytes })
        .collect()
}
