//! Makes installed files, which are too large to freeze, part of a contestant's version.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::error::HostFailure;
use tetris_common::hash::Hasher;
use walkdir::{DirEntry, WalkDir};

use super::cache::Key;
use super::shortage::read_error;
use crate::program::File;

/// These change when a package is only imported, or depend on where it was installed.
const IGNORED: [&str; 3] = ["__pycache__", "RECORD", "direct_url.json"];

/// A file that holds the hash of these files and folders; none if there are no paths.
///
/// The hash covers names and contents only, so equal installations give equal versions. The
/// contents are read again only when a size or a time has changed.
pub fn fingerprint(paths: &[PathBuf]) -> Result<Option<File>> {
    if paths.is_empty() {
        return Ok(None);
    }
    let files: Vec<_> = paths.iter().flat_map(|root| files_under(root)).collect();
    let mut stamps = Hasher::default();
    for (_, path) in &files {
        let stamp = fs::metadata(path)
            .map(|found| [found.size() as i64, found.mtime(), found.ctime(), found.ctime_nsec()]);
        stamps.part(path.as_os_str().as_bytes());
        stamps.part(stamp.unwrap_or_default().map(i64::to_le_bytes).as_flattened());
    }
    let key = Key::new(["installed", &stamps.hex()]);
    let bytes = key.get_or_make(|_| hash_contents(&files).map(String::into_bytes))?;
    Ok(Some(File { name: ".installed".into(), bytes }))
}

/// Each file's name from `root`, and its path.
fn files_under(root: &Path) -> impl Iterator<Item = (PathBuf, PathBuf)> {
    let is_kept = |entry: &DirEntry| !IGNORED.iter().any(|name| entry.file_name() == *name);
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let files = walk.filter_entry(is_kept).flatten().filter(|entry| entry.file_type().is_file());
    files.map(move |entry| {
        (entry.path().strip_prefix(root).unwrap_or(entry.path()).into(), entry.into_path())
    })
}

fn hash_contents(files: &[(PathBuf, PathBuf)]) -> Result<String> {
    let mut hasher = Hasher::default();
    for (name, path) in files {
        match fs::read(path) {
            Err(error) if HostFailure::explains(&error) => return Err(read_error(path, &error)),
            // What the arena may not read, the contestant may not read either.
            read => hasher.part(name.as_os_str().as_bytes()).part(read.unwrap_or_default()),
        };
    }
    Ok(hasher.hex())
}
