//! Notices entries that arrived or changed after a match was last run.

use std::collections::{BTreeSet, HashSet};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::hash::Hasher;
use tetris_common::text::printable;
use tetris_entry::is_junk;

use crate::manifest::{self, bounds};
use crate::model::results::MatchedEntry;
use crate::store::Store;

/// An entry with more files and folders than this is refused, so the rest need no stamp.
const MAX_MEMBERS: usize = 20_000;
const MAX_LISTED: usize = 5;

/// A pattern's match, as it is on the disk now.
pub(super) fn matched(pattern: &Path, path: &Path) -> Result<MatchedEntry> {
    let absolute = |path| anyhow::Ok(std::path::absolute(path)?.display().to_string());
    let walk = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
    let members = walk.filter_entry(|member| !is_junk(member.path())).take(MAX_MEMBERS).flatten();
    let mut hasher = Hasher::default();
    for member in members {
        let Some(file) = member.path().metadata().ok().filter(|it| it.is_file()) else { continue };
        let name = member.path().strip_prefix(path).unwrap_or(member.path());
        let numbers = [file.len() as i64, file.mtime(), file.mtime_nsec()].map(i64::to_le_bytes);
        hasher.part(name.as_os_str().as_encoded_bytes()).part(numbers.as_flattened());
    }
    Ok(MatchedEntry { pattern: absolute(pattern)?, path: absolute(path)?, stamp: hasher.hex() })
}

/// Fails if a pattern of this match now matches an entry that its last run did not see.
pub fn refuse_late_entries(store: &Store, name: &str) -> Result<()> {
    let seen = store.matched_entries(name)?;
    let known: HashSet<_> = seen.iter().map(|entry| (&entry.path, &entry.stamp)).collect();
    let mut late = BTreeSet::new();
    for pattern in BTreeSet::from_iter(seen.iter().map(|entry| Path::new(&entry.pattern))) {
        let paths = manifest::matches(pattern, 2 * bounds::CONTESTANTS).map_err(|why| {
            bad_input!("cannot look for new entries in {}: {why}", pattern.display())
        })?;
        for path in paths.iter().filter(|path| !is_junk(path)) {
            let MatchedEntry { path, stamp, .. } = matched(pattern, path)?;
            if !known.contains(&(&path, &stamp)) {
                late.insert(path);
            }
        }
    }
    if late.is_empty() {
        return Ok(());
    }
    let listed: Vec<_> = late.iter().take(MAX_LISTED).map(|path| printable(path)).collect();
    Err(bad_input!(
        "{}{} arrived or changed after `{}` was last run, and closing it cannot be undone; run it \
         again, or close it as it is with --incomplete",
        listed.join(", "),
        if late.len() > MAX_LISTED { " and more" } else { "" },
        printable(name)
    ))
}
