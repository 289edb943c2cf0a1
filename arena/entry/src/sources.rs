//! Reads an entry's files within limits, and works with their paths.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use tetris_common::{bad_input, text};

use super::shortage::read_error;

const MAX_TEXT_BYTES: u64 = 16 << 20;
/// A contestant's files are held in memory, and kept in the result file.
pub const MAX_BYTES: u64 = 256 << 20;
pub const MAX_FILES: usize = 2000;

pub fn read_text(file: &Path) -> Result<String> {
    read_text_as(file, file)
}

/// `shown` is what a message calls the file.
pub fn read_text_as(file: &Path, shown: &Path) -> Result<String> {
    Ok(text::decode(&read_limited(file, shown, MAX_TEXT_BYTES)?))
}

pub fn read_bytes(file: &Path) -> Result<Vec<u8>> {
    read_limited(file, file, MAX_BYTES)
}

pub fn read_limited(file: &Path, shown: &Path, max_bytes: u64) -> Result<Vec<u8>> {
    if fs::metadata(file).is_ok_and(|found| found.len() > max_bytes) {
        let limit = max_bytes >> 20;
        return Err(bad_input!("{} is larger than the limit of {limit} MiB", shown.display()));
    }
    fs::read(file).map_err(|error| read_error(shown, &error))
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Sorted; none if the folder cannot be read.
pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<_> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    names.sort();
    names
}

/// The file of this relative name; failing that, one whose name differs only in letter case.
pub fn find_file(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut path = folder.to_owned();
    for part in name.split('/') {
        if path.join(part).exists() {
            path.push(part);
        } else {
            path.push(names_in(&path).iter().find(|found| found.eq_ignore_ascii_case(part))?);
        }
    }
    (!name.starts_with('/') && path.is_file()).then_some(path)
}

/// The path without `.`, and without `..` except at the start of a relative path.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidied.has_root() || tidied.file_name().is_some() => {
                tidied.pop();
            }
            _ => tidied.push(part),
        }
    }
    tidied
}

/// The way from `folder` to `path`. Both are tidy, and start at the same place.
pub fn relative_path(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    up.chain(path.components().skip(shared)).collect()
}

/// The nearest of `folder` and its parents that holds all these paths.
pub fn common_folder<'a>(
    folder: &Path,
    paths: impl Iterator<Item = &'a PathBuf> + Clone,
) -> PathBuf {
    let holds_all = |folder: &&Path| paths.clone().all(|path| path.starts_with(folder));
    folder.ancestors().find(holds_all).unwrap_or(folder).into()
}

/// The name of `path` from `root`, which holds it.
pub fn below(root: &Path, path: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).to_string_lossy().into_owned()
}

/// `path` if it is a file, or else the files in it, by name. What tools leave behind is passed
/// over: hidden files, caches, Cargo's target folder and result files.
pub fn files_under(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let is_junk = |path: &Path| {
        let name = file_name(path);
        name.starts_with('.')
            || name == "__pycache__"
            || name.starts_with("arena.db")
            || path.join("CACHEDIR.TAG").exists()
    };
    let entries = walk(path, move |path| !is_junk(path)).flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path())
}

/// `path`, and then by name all that is under it and `is_kept`. Links are followed, and a loop is
/// an error.
pub fn walk<F: FnMut(&Path) -> bool>(
    path: &Path,
    mut is_kept: F,
) -> impl Iterator<Item = Result<walkdir::DirEntry, walkdir::Error>> + use<F> {
    let walk = walkdir::WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter();
    walk.filter_entry(move |entry| entry.depth() == 0 || is_kept(entry.path()))
}
