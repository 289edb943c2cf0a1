//! The data files that a lone Python file names.
//!
//! The folder of such a file is not the contestant's own: it may also hold the manifest, the
//! results and other contestants. So only data files whose names are in the source are taken.

use std::collections::BTreeSet;
use std::path::{Component, Path};

use anyhow::Result;

use super::modules::Modules;
use crate::build::is_archive;
use crate::build::language::Language;
use crate::build::sources::{self, file_name, names_in};
use crate::common::text;

const MANIFEST_ENDINGS: [&str; 4] = ["yaml", "yml", "json", "txt"];
const SQLITE_HEADER: &[u8] = b"SQLite format 3";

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
            if file.is_file() && Language::by_name(&file).is_none() && !is_archive(&file) {
                let bytes = sources::read_bytes(&file)?;
                if !is_the_organisers(&file, &bytes) {
                    modules.insert(name, bytes)?;
                }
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

/// Whether this is a result file, a report or a manifest.
fn is_the_organisers(file: &Path, bytes: &[u8]) -> bool {
    let name = file_name(file).to_lowercase();
    let ending = name.rsplit(['.', '-']).next().unwrap_or_default();
    let lists_contestants = || text::decode(bytes).to_lowercase().contains("contestants");
    bytes.starts_with(SQLITE_HEADER)
        || matches!(ending, "db" | "wal" | "shm" | "html")
        || MANIFEST_ENDINGS.contains(&ending) && lists_contestants()
}
