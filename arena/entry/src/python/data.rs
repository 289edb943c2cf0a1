//! The data files that a lone Python file names.
//!
//! The folder of such a file is not the contestant's own: it may also hold the manifest, the
//! results and other contestants. So only data files that the source's strings point to are taken.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use anyhow::Result;
use glob::{MatchOptions, Pattern};

use super::modules::Modules;
use crate::description::is_description;
use crate::language::Language;
use crate::sources::{below, files_under, names_in};
use crate::tree::{Reach, SourceTree, is_archive, is_the_organisers};

/// A name with gaps must spell out at least this many letters and digits.
const MIN_SPELT_OUT: usize = 3;

/// Adds each file in `folder` that a string names, in full or in part: without its extension, with
/// gaps such as `{n}` and `*`, or by its folder. Two strings may also name one together, as
/// `"data"` and `"weights.json"` do.
pub fn add_named(modules: &mut Modules, folder: &Path) -> Result<()> {
    let strings: BTreeSet<String> =
        modules.sources().flat_map(|(_, text)| strings(text)).map(String::from).collect();
    let mut files = BTreeSet::new();
    for string in &strings {
        let (path, pattern) = (folder.join(string), pattern(string));
        let inside = names_in(&path).into_iter().filter(|name| strings.contains(name));
        files.extend(inside.map(|name| path.join(name)));
        if path.is_dir() && !files_under(&path).any(|file| is_code(&file)) {
            files.extend(files_under(&path));
        }
        let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
        let start = Pattern::escape(&folder.to_string_lossy());
        for pattern in
            pattern.iter().flat_map(|it| [format!("{start}/{it}"), format!("{start}/{it}.*")])
        {
            files.extend(glob::glob_with(&pattern, options).into_iter().flatten().flatten());
        }
        files.insert(path);
    }
    for file in
        files.iter().filter(|file| file.is_file() && !is_code(file) && !is_the_organisers(file))
    {
        let name = below(
            folder.strip_prefix(".").unwrap_or(folder),
            file.strip_prefix(".").unwrap_or(file),
        );
        modules.read(name, file)?;
    }
    Ok(())
}

/// Whether this may be another contestant. A model is often an archive too, but holds no source.
fn is_code(file: &Path) -> bool {
    let is_source = |name: &String| {
        Language::by_name(name.as_ref()).is_some()
            || is_description(name)
            || is_archive(name.as_ref())
    };
    let is_model = || {
        SourceTree::open(file, &Reach::OWN_FILES)
            .is_ok_and(|tree| !tree.names().iter().any(is_source))
    };
    Language::by_name(file).is_some() || is_archive(file) && !is_model()
}

/// The string with `*` for each `{...}` and `%d`; `None` if too little of it is spelt out.
fn pattern(string: &str) -> Option<String> {
    let gaps = string.replace("%d", "*").replace("%s", "*");
    let mut parts = gaps.split('{');
    let mut pattern = parts.next()?.to_owned();
    parts.for_each(|part| pattern.extend(["*", part.split_once('}').map_or("", |pair| pair.1)]));
    let first = pattern.split('/').next()?;
    let is_enough = first.chars().filter(|sign| sign.is_alphanumeric()).count() >= MIN_SPELT_OUT;
    (is_enough && !pattern.contains("**")).then_some(pattern)
}

/// Whatever stands between quotes and could be a path below the folder, with nothing hidden in it.
fn strings(text: &str) -> impl Iterator<Item = &str> {
    let is_visible = |part: Component| matches!(part, Component::Normal(name) if !name.as_encoded_bytes().starts_with(b"."));
    let quoted = text.lines().flat_map(|line| line.split(['"', '\'']).skip(1));
    // `f"{HERE}/name"` and `HERE + "/name"` name a file too.
    let paths = quoted.map(|string| string.rsplit_once("}/").map_or(string, |pair| pair.1));
    paths
        .map(|path| path.trim_start_matches("./").trim_matches('/'))
        .filter(move |path| !path.is_empty() && Path::new(path).components().all(is_visible))
}
