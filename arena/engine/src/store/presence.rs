//! Notices that a result file was deleted, renamed or replaced while it is being written.
//!
//! SQLite goes on writing to the files that it has open, whatever has become of their names.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, anyhow};

use super::Store;

/// A file, as it was found under its name.
pub(super) struct Presence {
    path: PathBuf,
    identity: Option<(u64, u64)>,
}

impl Presence {
    pub fn new(path: PathBuf) -> Self {
        Self { identity: identity(&path), path }
    }

    fn is_gone(&self) -> bool {
        self.identity.is_some() && identity(&self.path) != self.identity
    }
}

fn identity(path: &Path) -> Option<(u64, u64)> {
    path.metadata().ok().map(|file| (file.dev(), file.ino()))
}

impl Store {
    /// Fails if the file or its log is no longer where it was opened.
    pub(super) fn ensure_present(&self) -> Result<()> {
        let Some(gone) = self.files.iter().find(|file| file.is_gone()) else { return Ok(()) };
        // The newest games are in the log, which SQLite would abandon beside the old name. If
        // this fails as well, the missing file is still the error to report.
        let _ = self.db.busy_timeout(Duration::ZERO);
        self.close_log();
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        Err(anyhow!(
            "{} was deleted, renamed or replaced while the arena was writing to it. A result file \
             that still exists has every game played so far; give its name to --db, and run the \
             same command again",
            gone.path.display()
        ))
    }
}
