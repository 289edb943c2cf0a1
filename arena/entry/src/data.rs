//! Picks the data files that become part of a compiled entry's version.

use std::collections::BTreeSet;

use anyhow::Result;

use super::language::{Language, is_code};
use super::sources::file_name;
use super::tree::SourceTree;
use crate::program::File;

/// Words in a line that opens a file for writing.
const WRITERS: [&str; 8] = [
    "\"w\"",
    "\"wb\"",
    "\"a\"",
    "\"ab\"",
    "ofstream",
    "File::create",
    "FileWriter",
    "OutputStream",
];

/// The data of an entry with these sources.
///
/// An entry that opens no file has none, so that notes and results in its folder do not make a new
/// version. A single source file has only the files beside it that its strings name.
pub fn files(tree: &SourceTree, language: Language, sources: &[File]) -> Result<Vec<File>> {
    let texts: Vec<_> = sources.iter().map(|file| String::from_utf8_lossy(&file.bytes)).collect();
    let opens_files = |text: String| readers(language).iter().any(|word| text.contains(word));
    if !texts.iter().any(|text| opens_files(text.to_ascii_lowercase())) {
        return Ok(Vec::new());
    }
    let lines = texts.iter().flat_map(|text| text.lines());
    let (writing, others): (Vec<_>, Vec<_>) =
        lines.partition(|line| WRITERS.iter().any(|word| line.contains(word)));
    let (written, named) = (strings(&writing), strings(&others));
    let names: BTreeSet<_> = if tree.is_single_file() {
        let is_beside = |name: &&str| {
            let is_plain = name.split('/').all(|part| !part.is_empty() && !part.starts_with('.'));
            let file = tree.path(name);
            is_plain && !is_code(&file) && file.is_file() && tree.may_read(&file)
        };
        named.into_iter().filter(is_beside).collect()
    } else {
        // An old log must not be in the way of the new one, because data is read-only.
        let is_output = |name: &str| written.contains(name) && !named.contains(name);
        // A file that the source names is data, whatever its extension.
        let file_names: BTreeSet<_> = named.iter().map(|name| file_name(name.as_ref())).collect();
        let is_named =
            |name: &&str| !is_code(name.as_ref()) && file_names.contains(&file_name(name.as_ref()));
        let all = tree.names().iter().map(String::as_str);
        all.filter(is_named).chain(tree.data_names()).filter(|name| !is_output(name)).collect()
    };
    tree.read_all(names)
}

/// Words with which a language opens a file, in lower case.
fn readers(language: Language) -> &'static [&'static str] {
    match language {
        Language::Pascal => &["reset(", "reset (", "loadfromfile", "tfilestream", "fileopen"],
        Language::Rust | Language::Crate => &["fs::", "file::open"],
        Language::Java => {
            &["getresource", "resourcebundle", "io.file", "nio.file", "new file", "accessfile"]
        }
        _ => &["fopen", "fstream", "o_rdonly"],
    }
}

/// What lies between the quotes in these lines, as relative paths. It may find too much.
fn strings<'a>(lines: &[&'a str]) -> BTreeSet<&'a str> {
    let strings = lines.iter().flat_map(|line| line.split(['"', '\'']).skip(1));
    strings.map(|name| name.trim_start_matches("./").trim_start_matches('/')).collect()
}
