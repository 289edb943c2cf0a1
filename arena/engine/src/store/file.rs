//! Opens a result file, and makes sure that it is one before anything is written.

use std::cell::Cell;
use std::fmt::Write;
use std::io::ErrorKind;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use rustix::fs::{Access, access};
use rustix::io::Errno;
use tetris_common::{Host, bad_input};
use tetris_sandbox::Scratch;

use super::log::{LogDuty, beside};
use super::presence::Presence;
use super::{Store, damaged, explain, foreign};

/// A file up to this size has every page checked when it is opened. In a larger one that would
/// take longer than most commands, so damage is found when it is read.
const CHECKED_BYTES: u64 = 64 << 20;

/// How long a writer waits for a lock before it asks its host whether to go on waiting.
const BUSY_TIMEOUT: Duration = Duration::from_millis(500);

/// A reader has no host to ask.
const READER_TIMEOUT: Duration = Duration::from_secs(3600);

/// How a connection shares its file.
#[derive(Clone, Copy, PartialEq)]
enum Sharing {
    WithOthers,
    Alone,
}

impl Store {
    /// Opens the file for writing, and creates it if there is none.
    pub fn open(path: &Path, host: std::sync::Arc<dyn Host>) -> Result<Self> {
        Self::open_to_write(path, Sharing::WithOthers, host)
    }

    /// Like [`open`](Self::open), for a file that nothing else will open meanwhile. It needs no
    /// locks and no shared memory, which a network's file system may lack.
    pub fn open_alone(path: &Path, host: std::sync::Arc<dyn Host>) -> Result<Self> {
        Self::open_to_write(path, Sharing::Alone, host)
    }

    /// Opens the file for reading only. A missing file is bad input.
    pub fn open_existing(path: &Path) -> Result<Self> {
        Self::open_if_any(path)?.ok_or_else(|| {
            bad_input!(
                "there are no results in {}; play a match with `arena run`, or name another file",
                path.display()
            )
        })
    }

    /// Fails if [`open`](Self::open) would, as far as the file's first pages tell.
    pub fn refuse_if_foreign(path: &Path) -> Result<()> {
        Self::peek(path).map(drop)
    }

    /// Like [`open_if_any`](Self::open_if_any), without checking every page.
    pub(super) fn peek(path: &Path) -> Result<Option<Self>> {
        Self::open_unchecked(path, Sharing::WithOthers)
    }

    /// Opens the file for reading only. `None` if it is missing or blank.
    pub fn open_if_any(path: &Path) -> Result<Option<Self>> {
        Self::open_to_read(path, Sharing::WithOthers)
    }

    /// Reads a file that [`open_alone`](Self::open_alone) wrote, perhaps on a node that has died,
    /// without writing to it or beside it. `None` if it is missing or blank.
    pub fn with_abandoned<T>(
        path: &Path,
        read: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let log = beside(path, "-wal");
        if !log.exists() {
            return Self::open_to_read(path, Sharing::Alone)?.as_ref().map(read).transpose();
        }
        // To read a log, SQLite must write an index of it.
        let scratch = Scratch::new()?;
        let copy = scratch.path().join(path.file_name().unwrap_or_default());
        std::fs::copy(path, &copy)?;
        match std::fs::copy(log, beside(&copy, "-wal")) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::with_abandoned(path, read),
            Err(error) => Err(error.into()),
            Ok(_) => Self::open_if_any(&copy)?.as_ref().map(read).transpose(),
        }
    }

    fn open_to_read(path: &Path, sharing: Sharing) -> Result<Option<Self>> {
        let Some(store) = Self::open_unchecked(path, sharing)? else { return Ok(None) };
        if path.metadata()?.len() <= CHECKED_BYTES {
            store.read(|| store.check_pages("quick_check"))?;
        }
        Ok(Some(store))
    }

    fn open_unchecked(path: &Path, sharing: Sharing) -> Result<Option<Self>> {
        let size = match std::fs::metadata(path) {
            Ok(found) if found.is_file() => found.len(),
            Ok(_) => return Err(foreign(path)),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            Err(error) => return Err(bad_input!("cannot open {}: {error}", path.display())),
        };
        match size {
            0 => return Ok(None),
            // SQLite would take a file of one byte for an empty one.
            1 => return Err(foreign(path)),
            _ => {}
        }
        let (mut store, can_fold) =
            Self::connect_to_read(path, sharing).map_err(|error| explain(path, error))?;
        let version = store.read(|| store.schema_version())?;
        if version == 0 {
            return Ok(None);
        }
        store.stand_in_for_newer_tables(version)?;
        store.db.execute_batch("PRAGMA query_only = ON")?;
        store.check_for_lost_log()?;
        if can_fold {
            // Only now is the file known to be ours.
            store.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
            store.log_duty = LogDuty::Folder;
        }
        Ok(Some(store))
    }

    /// Also says whether the file has a log that this connection can fold in.
    fn connect_to_read(path: &Path, sharing: Sharing) -> Result<(Self, bool)> {
        let real = path.canonicalize()?;
        let [has_log, has_journal] = ["-wal", "-journal"].map(|end| beside(&real, end).exists());
        let may_write = sharing == Sharing::WithOthers
            && [&real, real.parent().unwrap_or(&real)]
                .iter()
                .all(|path| access(*path, Access::WRITE_OK).is_ok());
        // A connection that may write folds a log into the file when it closes. One that may not
        // leaves an empty log behind, or fails where it cannot make one. A journal is not ours.
        let query = match may_write && !has_journal {
            true => "mode=rw",
            false if has_log || has_journal => "mode=ro",
            false => "immutable=1",
        };
        let connected = Self::connect(path, query).and_then(|store| {
            store.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, has_log)?;
            store.after_first_read()
        });
        match connected {
            Err(error) if is_unwritable(&error) => {
                Ok((Self::connect_without_writing(path, has_log || has_journal)?, false))
            }
            connected => Ok((connected?, has_log && may_write && !has_journal)),
        }
    }

    /// Readers share an index of the log, in a file of its own. Where that file cannot be written,
    /// no arena can be writing either, so this connection does without the file and without locks.
    fn connect_without_writing(path: &Path, has_log: bool) -> Result<Self> {
        if !has_log {
            return Self::connect(path, "immutable=1");
        }
        let store = Self::connect(path, "mode=ro&vfs=unix-none")?;
        store.db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        // In this mode, SQLite keeps the index in memory.
        store.db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
        Ok(store)
    }

    /// Takes a lock for the first time. SQLite reports a lock that the file system cannot give as
    /// one that another program holds, and would wait for it for ever. Only `errno` tells them apart.
    fn after_first_read(self) -> Result<Self> {
        let read = || self.db.pragma_query_value(None, "schema_version", |_| Ok(()));
        self.db.busy_timeout(Duration::ZERO)?;
        let (first, cause) = (read(), std::io::Error::last_os_error());
        self.db.busy_timeout(READER_TIMEOUT)?;
        let has_no_locks = matches!(
            Errno::from_io_error(&cause),
            Some(Errno::NOLCK | Errno::NOSYS | Errno::OPNOTSUPP)
        );
        match first.as_ref().err().and_then(rusqlite::Error::sqlite_error_code) {
            Some(ErrorCode::DatabaseBusy | ErrorCode::SystemIoFailure) if has_no_locks => {
                return Err(bad_input!(
                    "cannot use {}: its file system has no locks ({cause}); give --db a file on a \
                     local disk. With --slurm, also give --slurm-dir a folder that the nodes see",
                    self.path.display()
                ));
            }
            Some(ErrorCode::DatabaseBusy) => read()?,
            _ => first?,
        }
        Ok(self)
    }

    fn open_to_write(
        path: &Path,
        sharing: Sharing,
        host: std::sync::Arc<dyn Host>,
    ) -> Result<Self> {
        let lacks_log = Self::open_if_any(path)?.is_some_and(|store| store.lacks_log());
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder)
                .map_err(|error| bad_input!("cannot create {}: {error}", path.display()))?;
        }
        let open = || {
            let locks = if sharing == Sharing::Alone { "&vfs=unix-none" } else { "" };
            let mut store = Self::connect(path, &format!("mode=rwc{locks}"))?;
            store.host = Some(host.clone());
            if sharing == Sharing::Alone {
                store.db.execute_batch("PRAGMA locking_mode = EXCLUSIVE")?;
            } else {
                store = store.after_first_read()?;
            }
            // With a write-ahead log, a commit survives a kill without waiting for the disk.
            store.db.pragma_update(None, "synchronous", "NORMAL")?;
            store.start_log()?;
            store.db.execute_batch(
                "PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 33554432",
            )?;
            store.db.busy_timeout(BUSY_TIMEOUT)?;
            store.migrate()?;
            if store.read(|| store.has_sealed_seed())? {
                store.make_private()?;
            }
            store.lacks_log.set(lacks_log);
            if sharing == Sharing::WithOthers {
                store.become_writer()?;
            }
            let log = beside(&path.canonicalize()?, "-wal");
            store.files = vec![Presence::new(path.into()), Presence::new(log)];
            Ok(store)
        };
        open().map_err(|error| explain(path, error))
    }

    fn connect(path: &Path, query: &str) -> Result<Self> {
        // As a URI, no file's name has a meaning of its own to SQLite, as `:memory:` has.
        let mut uri = String::from("file://");
        for &byte in std::path::absolute(path)?.as_os_str().as_bytes() {
            match byte {
                b'/' | b'.' | b'0'..=b'9' | b'a'..=b'z' => uri.push(byte.into()),
                _ => write!(uri, "%{byte:02x}")?,
            }
        }
        let db = Connection::open_with_flags(format!("{uri}?{query}"), OpenFlags::default())?;
        db.busy_timeout(READER_TIMEOUT)?;
        db.set_prepared_statement_cache_capacity(32);
        db.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA temp_store = MEMORY")?;
        Ok(Self {
            db,
            path: path.into(),
            host: None,
            log_duty: LogDuty::None,
            is_public: Cell::new(false),
            lacks_log: Cell::new(false),
            files: Vec::new(),
        })
    }

    /// SQLite does not wait for its turn to change the journal's mode, so this does.
    fn start_log(&self) -> Result<()> {
        let start = || {
            let pages: i64 = self.db.pragma_query_value(None, "page_count", |row| row.get(0))?;
            if pages == 0 {
                // The first page then appears in one write, and a kill leaves no journal.
                self.db.pragma_update(None, "journal_mode", "MEMORY")?;
            }
            self.db.pragma_update(None, "journal_mode", "WAL")
        };
        Ok(self.when_unlocked(start)?)
    }

    /// Tries again for as long as another program has the file locked. A merge, or an arena that
    /// was suspended, can hold it for any time, and giving up would lose a game.
    pub(super) fn when_unlocked<T>(
        &self,
        attempt: impl Fn() -> rusqlite::Result<T>,
    ) -> rusqlite::Result<T> {
        let (started, mut has_reported) = (Instant::now(), false);
        loop {
            let result = attempt();
            let code = result.as_ref().err().and_then(rusqlite::Error::sqlite_error_code);
            let Some(host) = self.host.as_ref().filter(|_| code == Some(ErrorCode::DatabaseBusy))
            else {
                return result;
            };
            if host.is_cancelled() && started.elapsed() >= BUSY_TIMEOUT {
                return result;
            }
            if !has_reported && started.elapsed() >= 10 * BUSY_TIMEOUT {
                host.note("waiting for another program to finish writing the result file");
                has_reported = true;
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Checks every page, if the file was too large for that when it was opened.
    pub fn check_in_full(&self) -> Result<()> {
        match self.path.metadata()?.len() {
            ..=CHECKED_BYTES => Ok(()),
            _ => self.read(|| self.check_pages("quick_check")),
        }
    }

    /// Runs one of SQLite's checks of the whole file.
    pub(super) fn check_pages(&self, check: &str) -> Result<()> {
        let report: String = self.one(&format!("PRAGMA {check}(1)"), [], |row| row.get(0))?;
        match report.lines().last() {
            Some("ok") | None => Ok(()),
            Some(why) => Err(damaged(&self.path, why)),
        }
    }
}

/// Whether SQLite failed as it does on a full disk or a read-only mount.
fn is_unwritable(error: &anyhow::Error) -> bool {
    use ErrorCode::{CannotOpen, DiskFull, ReadOnly, SystemIoFailure};
    let code = error.downcast_ref().and_then(rusqlite::Error::sqlite_error_code);
    matches!(code, Some(CannotOpen | DiskFull | ReadOnly | SystemIoFailure))
}
