//! What an entry says about itself, before it is built.

use std::path::Path;

use super::{describe, entry_stem, is_archive, is_junk};
/// What a file, folder or archive says about itself.
#[derive(Clone, Debug, Default)]
pub struct Package {
    /// Its name without an extension.
    pub stem: String,
    pub name: Option<String>,
    pub author: Option<String>,
    /// About a mistake in its `entry.yaml`.
    pub note: Option<String>,
    pub is_archive: bool,
    /// It is hidden, a backup or the like, so no pattern matches it.
    pub is_junk: bool,
}

/// An entry that cannot be read has no name of its own. Building it gives the reason.
pub fn inspect(path: &Path) -> Package {
    let description = describe(path).unwrap_or_default();
    Package {
        stem: entry_stem(path),
        name: description.name,
        author: description.author,
        note: description.note,
        is_archive: is_archive(path),
        is_junk: is_junk(path),
    }
}
