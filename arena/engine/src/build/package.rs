//! Tells the manifest what an entry says about itself.

use std::path::Path;

use super::{describe, entry_stem, is_archive, is_junk};
use crate::manifest::Package;

/// An entry that cannot be read has no name of its own. Building it gives the reason.
pub fn inspect(path: &Path) -> Package {
    let description = describe(path).unwrap_or_default();
    Package {
        stem: entry_stem(path),
        name: description.name,
        author: description.author,
        is_archive: is_archive(path),
        is_junk: is_junk(path),
    }
}
