//! The data files that a lone Python file names.
//!
//! The folder of such a file is not the contestant's own: it may also hold the manifest, the
//! results and other contestants. So only data files whose names are in the source are taken.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use anyhow::Result;

use super::modules::Modules;
use crate::language::Language;
use crate::sources::names_in;
use crate::tree::{is_archive, is_the_organisers};

/// Adds each file in `folder` that a string names, or that two strings name together, as
/// `"data"` and `"weights.json"` do.
pub fn add_named(modules: &mut Modules, folder: &Path) -> Result<()> {
    let strings: BTreeSet<String> =
        modules.sources().flat_map(|(_, text)| strings(text)).map(String::from).collect();
    for string in &strings {
        let inside = names_in(&folder.join(string)).into_iter();
        let nested = inside.filter(|name| strings.contains(name));
        for name in nested.map(|name| format!("{string}/{name}")).chain([string.clone()]) {
            let file = folder.join(&name);
            let is_data =
                file.is_file() && Language::by_name(&file).is_none() && !is_archive(&file);
            if is_data && !is_the_organisers(&file) {
                modules.read(name, &file)?;
            }
        }
    }
    Ok(())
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
