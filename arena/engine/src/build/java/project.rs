//! Gathers the Java sources, jars and data files that an entry's main class needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::outline::{Outline, declared, tokens};
use crate::bad_input;
use crate::build::data;
use crate::build::find::is_side_code;
use crate::build::language::Language;
use crate::build::sources::{MAX_FILES, file_name};
use crate::build::tree::SourceTree;
use crate::model::program::File;

pub struct Project {
    /// Each in its package's folder, wherever the author kept it.
    pub sources: Vec<File>,
    /// The full names of the main file's classes, the public one first.
    pub types: Vec<String>,
    /// The one of them that has the three functions of 2001.
    pub prototype: Option<String>,
    pub jars: Vec<File>,
    pub data: Vec<File>,
}

impl Project {
    pub fn of(tree: &SourceTree, main: &str) -> Result<Self> {
        let text = tree.text(main)?;
        let outline = Outline::of(&text);
        let full_name = |name| format!("{}{name}", outline.package);
        let types: Vec<_> = outline.types.iter().map(|own| full_name(own.name)).collect();
        if types.is_empty() {
            return Err(bad_input!("{} declares no class", tree.shown_entry(main).display()));
        }
        let sources = gather(tree, main)?;
        let prototype = outline.types.iter().find(|own| own.has_prototype);
        Ok(Self {
            prototype: prototype.map(|own| full_name(own.name)),
            jars: jars(tree)?,
            data: place_data(data::files(tree, Language::Java, &sources)?, main, &outline.package),
            sources,
            types,
        })
    }
}

/// The main file, and in turn each file that declares a class which those before it name. So a
/// unit test, a driver or an unfinished class does no harm.
fn gather(tree: &SourceTree, main: &str) -> Result<Vec<File>> {
    let index = index(tree, main)?;
    let (mut sources, mut own) = (BTreeMap::new(), BTreeSet::new());
    let (mut seen, mut waiting) = (BTreeSet::from([main.to_owned()]), vec![main.to_owned()]);
    while let Some(name) = waiting.pop() {
        let text = tree.text(&name)?;
        let (outline, words) = (Outline::of(&text), tokens(&text));
        own.extend(declared(&words).map(String::from));
        let mut named: BTreeSet<_> = words.iter().copied().collect();
        if named.contains("forName") {
            named.extend(index.keys().map(String::as_str).filter(|class| text.contains(class)));
        }
        for class in named {
            let needed = match index.get(class) {
                // The same name in another package counts only if that package is named too.
                Some(files) => files
                    .iter()
                    .filter(|(package, _)| {
                        **package == outline.package
                            || !package.is_empty() && text.contains(*package)
                    })
                    .map(|(_, file)| file.clone())
                    .collect(),
                None if tree.has_neighbours() && !own.contains(class) => {
                    Vec::from_iter(near(tree, &name, &outline.package, class, &words))
                }
                None => Vec::new(),
            };
            waiting.extend(needed.into_iter().filter(|file| seen.insert(file.clone())));
        }
        if seen.len() > MAX_FILES {
            return Err(bad_input!("{} uses more than {MAX_FILES} files", tree.shown(main)));
        }
        // Downloads and hand-ins get renamed, and javac insists on the public class's name.
        let public = outline.types.first().filter(|first| first.is_public);
        let stem = Path::new(&name).file_stem().unwrap_or_default().to_string_lossy();
        let stem = public.map_or(&*stem, |public| public.name);
        let folder = folder_of_package(&outline.package);
        sources.entry(format!("{folder}{stem}.java")).or_insert(text.clone());
    }
    Ok(sources.into_iter().map(|(name, text)| File { name, bytes: text.into() }).collect())
}

/// For each class's name, its file in each package. Of several, it is the one nearest to `main`.
fn index(tree: &SourceTree, main: &str) -> Result<BTreeMap<String, BTreeMap<String, String>>> {
    let is_java = |name: &&String| Language::by_name(name.as_ref()) == Some(Language::Java);
    let mut names: Vec<_> = tree.names().iter().filter(is_java).collect();
    names.sort_by_key(|name| {
        let shared = name.split('/').zip(main.split('/')).take_while(|(a, b)| a == b).count();
        (std::cmp::Reverse(shared), is_side_code(name), name.len())
    });
    let mut index = BTreeMap::<_, BTreeMap<_, _>>::new();
    for name in names {
        let text = tree.text(name)?;
        let outline = Outline::of(&text);
        // A copy of the client is there for an editor. The arena brings its own.
        for own in outline.types.iter().filter(|_| outline.package != "arena.") {
            let files = index.entry(own.name.to_owned()).or_default();
            files.entry(outline.package.clone()).or_insert(name.clone());
        }
    }
    Ok(index)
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
