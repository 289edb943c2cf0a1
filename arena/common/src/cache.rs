//! The cache's folders, and the limit on its size.
//!
//! The cache has parts, and each part holds items. An item's date is that of its last use. Every
//! arena holds a locked file in `running` whose date is that of its start, and only an item that
//! is older than all of those can be removed.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use etcetera::BaseStrategy;
use tempfile::NamedTempFile;

/// The parts whose items can be made again.
const PARTS: [&str; 7] =
    ["builds", "crates", "in-process", "packages", "programs", "symbols", "vendored"];
const RUNNING: &str = "running";
/// Exists while the cache may have grown since it was last measured.
const GROWN: &str = "grown";
/// Where a file system has no locks, whatever is older than this has no owner.
const ABANDONED_AFTER: Duration = Duration::from_secs(7 * 24 * 60 * 60);

static RUNNING_FILE: OnceLock<Option<NamedTempFile>> = OnceLock::new();

/// `ARENA_CACHE`, or else `tetris-arena` in the user's cache folder.
fn root() -> Result<PathBuf> {
    let root = match std::env::var_os("ARENA_CACHE").filter(|root| !root.is_empty()) {
        Some(root) => PathBuf::from(root),
        None => etcetera::choose_base_strategy()
            .context("there is no home folder for the cache; set ARENA_CACHE")?
            .cache_dir()
            .join("tetris-arena"),
    };
    Ok(std::path::absolute(root)?)
}

/// A part of the cache, created if need be. It holds entrants' code, so it is private.
pub fn folder(part: &str) -> Result<PathBuf> {
    let (folder, mut builder) = (root()?.join(part), fs::DirBuilder::new());
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder).with_context(|| {
        format!(
            "cannot create {}; set ARENA_CACHE to a folder that you can write",
            folder.display()
        )
    })?;
    Ok(folder)
}

/// Where an item is, or will be. It is kept for as long as this process runs.
pub fn item(part: &str, name: &str) -> Result<PathBuf> {
    RUNNING_FILE.get_or_init(|| {
        let file = NamedTempFile::new_in(folder(RUNNING).ok()?).ok()?;
        hold(file.as_file()).ok()?;
        Some(file)
    });
    let path = folder(part)?.join(name);
    if File::open(&path).and_then(|item| item.set_modified(SystemTime::now())).is_err() {
        let _ = File::create(root()?.join(GROWN));
    }
    Ok(path)
}

/// Lets go of every item that this process has used, as if it had just started.
pub fn release_items() {
    if let Some(Some(file)) = RUNNING_FILE.get() {
        let _ = file.as_file().set_modified(SystemTime::now());
    }
}

/// Marks a new file as being in use until it is closed, or its process dies.
pub fn hold(mut file: &File) -> std::io::Result<()> {
    let _ = file.lock();
    std::io::Write::write_all(&mut file, b"held")
}

/// Whether the process that held this file has ended.
pub fn is_abandoned(path: &Path) -> bool {
    let date = modified(path).or_else(|| modified(path.parent()?));
    let is_old = date.and_then(|date| date.elapsed().ok()) > Some(ABANDONED_AFTER);
    // An empty file has not been locked yet.
    let file = File::open(path).ok().filter(|file| file.metadata().is_ok_and(|it| it.len() > 0));
    match file.map(|file| file.try_lock_shared()) {
        Some(Ok(())) => true,
        Some(Err(TryLockError::WouldBlock)) => false,
        Some(Err(TryLockError::Error(_))) | None => is_old,
    }
}

/// Removes the items that were used longest ago, until the rest take no more than `limit` bytes.
/// It is an ordinary part of every command, so it gives up in silence.
pub fn prune(limit: u64) {
    let Ok(root) = root() else { return };
    let mut in_use_since = SystemTime::now();
    for path in paths_in(&root.join(RUNNING)) {
        match modified(&path) {
            Some(start) if !is_abandoned(&path) => in_use_since = in_use_since.min(start),
            _ => drop(fs::remove_file(path)),
        }
    }
    if fs::remove_file(root.join(GROWN)).is_err() {
        return;
    }
    let paths = PARTS.iter().flat_map(|part| paths_in(&root.join(part)));
    let mut items: Vec<_> =
        paths.filter_map(|path| Some((modified(&path)?, size(&path), path))).collect();
    items.sort();
    let mut total: u64 = items.iter().map(|(_, size, _)| size).sum();
    for (used, size, path) in items {
        if total <= limit {
            return;
        }
        // The item may have been used since it was listed.
        if used < in_use_since && modified(&path) == Some(used) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
            total -= size;
        }
    }
    if total > limit {
        let _ = File::create(root.join(GROWN));
    }
}

/// What a part holds. The part is not created.
pub fn existing(part: &str) -> impl Iterator<Item = PathBuf> {
    root().into_iter().flat_map(move |root| paths_in(&root.join(part)))
}

fn paths_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.symlink_metadata().ok()?.modified().ok()
}

/// The bytes of all that is under `path`. A file takes at least one block.
pub fn size(path: &Path) -> u64 {
    let files = walkdir::WalkDir::new(path).into_iter().flatten();
    files.filter_map(|file| Some(file.metadata().ok()?.len().max(4096))).sum()
}
