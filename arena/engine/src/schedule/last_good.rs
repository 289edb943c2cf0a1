//! Keeps an entrant in a folder contest when the entry that replaces theirs is refused.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::Admission;
use crate::model::spec::{Contestant, Entry, Source};
use crate::model::version::Version;
use crate::store::Store;

/// The contestants that a match had when it was last run.
pub struct LastRun(Vec<Contestant>);

/// An entrant is a name in a folder, so `alice.zip` may be replaced by `Alice.c` or `alice/`.
fn entrant(path: &Path) -> (PathBuf, String) {
    let folder = path.parent().and_then(|folder| std::path::absolute(folder.join(".")).ok());
    (folder.unwrap_or_default(), tetris_entry::entry_stem(path).to_lowercase())
}

impl LastRun {
    /// `admitted` are the entries that play as they are. Their entrants need no stand-in.
    pub fn find(db: &Path, name: &str, admitted: &[&Entry]) -> Result<Self> {
        let stored = Store::open_if_any(db)?.map(|store| store.match_if_any(name)).transpose()?;
        let mut contestants = stored.flatten().map(|of| of.contestants).unwrap_or_default();
        contestants.retain(|old| {
            admitted.iter().all(|entry| entry.name != old.name && !is_same(old, entry))
        });
        Ok(Self(contestants))
    }

    /// The entry under the name that it had, with the version that last played for it.
    pub fn take(
        &mut self,
        entry: &Entry,
        admission: Admission,
    ) -> Result<Option<(Entry, Arc<Version>)>> {
        let Some(old) =
            self.0.iter().position(|old| is_same(old, entry)).map(|at| self.0.remove(at))
        else {
            return Ok(None);
        };
        let source = Source::Stored { name: old.name.clone(), selector: old.version };
        let admitted = admission.try_admit(&Entry { source, ..entry.clone() })?;
        Ok(admitted.ok().map(|it| {
            (Entry { name: old.name, author: old.author, note: None, ..entry.clone() }, it.version)
        }))
    }
}

fn is_same(old: &Contestant, entry: &Entry) -> bool {
    let Source::Path(path) = &entry.source else { return false };
    old.source.strip_prefix("path: ").is_some_and(|old| entrant(old.as_ref()) == entrant(path))
}
