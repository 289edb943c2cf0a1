//! Picks the data files that become part of a compiled entry's version.

use std::collections::BTreeSet;

use anyhow::Result;

use super::sources::file_name;
use super::tree::SourceTree;
use crate::model::program::File;

/// Words with which C, C++, Pascal, Rust or Java opens a file.
#[rustfmt::skip]
const OPENERS: [&str; 17] = [
    "fopen", "ifstream", "fstream", "O_RDONLY", "fs::read", "File::open", "read_to_string",
    "reset(", "reset (", "LoadFromFile", "TFileStream", "getResource", "ResourceBundle", "java.io.File",
    "java.nio.file", "new File", "RandomAccessFile",
];

/// The data of an entry with these sources.
///
/// An entry that opens no file has none, so that notes and results in its folder do not make a new
/// version. A single source file has only the files beside it that its strings name.
pub fn files(tree: &SourceTree, sources: &[File]) -> Result<Vec<File>> {
    let texts: Vec<_> = sources.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect();
    let opens_files = |text: &str| {
        let text = text.to_ascii_lowercase();
        OPENERS.iter().any(|word| text.contains(&word.to_ascii_lowercase()))
    };
    if !texts.iter().any(|text| opens_files(text)) {
        return Ok(Vec::new());
    }
    let strings = || texts.iter().flat_map(|text| text.split(['"', '\'']).skip(1));
    if !tree.is_single_file() {
        // A file that the source names is data, whatever its extension.
        let named: BTreeSet<_> = strings()
            .filter(|string| !string.contains('\n'))
            .map(|s| file_name(s.as_ref()))
            .collect();
        let is_named = |name: &&str| !is_code(name) && named.contains(&file_name(name.as_ref()));
        let all = tree.names().iter().map(String::as_str);
        let names: BTreeSet<_> = all.filter(is_named).chain(tree.data_names()).collect();
        return tree.read_all(names);
    }
    let is_beside = |name: &&str| {
        let is_plain = name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
        is_plain && !is_code(name) && !tree.is_closed() && tree.path(name).is_file()
    };
    let names = strings().map(|name| name.trim_start_matches("./").trim_start_matches('/'));
    tree.read_all(names.filter(is_beside).collect::<BTreeSet<_>>())
}

fn is_code(name: &str) -> bool {
    let extension = name.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
    super::language::Language::by_name(name.as_ref()).is_some()
        || ["h", "hh", "hpp", "hxx", "inc", "class", "jar"].contains(&extension.as_str())
}
