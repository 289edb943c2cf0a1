//! The write-ahead log, which holds the newest games until SQLite folds it into the file.

use std::fs::{self, File, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::{Store, explain};

/// What one connection has to do with the row in `open_log`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LogDuty {
    None,
    /// It sets the row with every write, and clears it when it closes.
    Writer,
    /// It reads a file that has a log. If no writer is left, closing it folds the log in.
    Folder,
}

impl Store {
    /// Whether the file was copied or moved while an arena was writing to it, or after that arena
    /// was killed, and its log stayed behind.
    pub fn lacks_log(&self) -> bool {
        self.lacks_log.get()
    }

    /// What to say of such a file.
    pub fn describe_lost_log(&self) -> String {
        format!(
            "{} was copied without its `-wal` file, so it may lack the latest games; copy it again \
             after any command has opened the original, or run the match again",
            self.path.display()
        )
    }

    /// Takes the file for complete from now on, because a match has been played to its end in it.
    pub fn accept_lost_log(&self) {
        self.lacks_log.set(false);
    }

    pub(super) fn check_for_lost_log(&self) -> Result<()> {
        let sql = "SELECT EXISTS (SELECT * FROM open_log)";
        // The log is looked at second, because a writer may start in between.
        let is_open = self.read(|| self.one(sql, [], |row| row.get(0)))?;
        let log = beside(&self.path.canonicalize()?, "-wal");
        self.lacks_log.set(is_open && !log.metadata().is_ok_and(|log| log.len() > 0));
        Ok(())
    }

    /// Puts the row of `open_log` into the file itself, before any game goes into the log.
    pub(super) fn become_writer(&mut self) -> Result<()> {
        self.log_duty = LogDuty::Writer;
        self.transaction(|| Ok(()))?;
        Ok(self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)")?)
    }

    /// Another arena may have cleared the row as it closed.
    pub(super) fn keep_log_open(&self) -> Result<()> {
        if self.log_duty == LogDuty::Writer {
            self.execute("INSERT OR IGNORE INTO open_log VALUES (1)", [])?;
        }
        Ok(())
    }

    /// If this fails, the log stays beside the file, and the next command tries again.
    pub(super) fn close_log(&self) {
        if self.log_duty == LogDuty::Folder {
            let _ = self.db.busy_timeout(Duration::ZERO);
            let _ = self.db.execute_batch("PRAGMA query_only = OFF; PRAGMA wal_autocheckpoint = 0");
        }
        if self.log_duty != LogDuty::None && !self.lacks_log() {
            let _ = self.db.execute_batch("DELETE FROM open_log WHERE one = 1");
        }
    }

    /// Leaves the file whole without its log, for a process that exits while other threads have it open.
    pub fn finish_writing(&self) {
        self.close_log();
        let _ = self.db.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
    }

    /// Waits until all that is stored is on the disk.
    pub fn flush(&self) -> Result<()> {
        let checkpoint = self.db.execute_batch("PRAGMA wal_checkpoint(PASSIVE)");
        checkpoint.map_err(|error| explain(&self.path, error.into()))?;
        // A reader can hold the checkpoint back, and SQLite does not sync a new file's folder. The
        // file itself must not be opened here: closing it would release SQLite's locks.
        let real = self.path.canonicalize()?;
        let synced = File::open(beside(&real, "-wal")).and_then(|log| log.sync_all());
        synced.with_context(|| format!("cannot write {} to the disk", self.path.display()))?;
        // Not every file system can sync a folder.
        let _ = File::open(real.parent().unwrap_or(&real)).and_then(|folder| folder.sync_all());
        Ok(())
    }

    /// Takes away everybody else's access to the file. SQLite gives its side files the file's mode.
    pub(super) fn make_private(&self) -> Result<()> {
        let real = self.path.canonicalize()?;
        for file in ["", "-wal", "-shm"].map(|ending| beside(&real, ending)) {
            let is_shared = file.metadata().is_ok_and(|it| it.permissions().mode() & 0o077 != 0);
            if is_shared
                && let Err(error) = fs::set_permissions(&file, Permissions::from_mode(0o600))
                && error.kind() != ErrorKind::NotFound
            {
                return Err(tetris_common::bad_input!(
                    "{} is to hold a sealed seed, and cannot be made private ({error}); give --db \
                     a file of your own",
                    self.path.display()
                ));
            }
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        self.close_log();
    }
}

/// The file that SQLite keeps beside `path` under this ending.
pub(super) fn beside(path: &Path, ending: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(ending);
    name.into()
}
