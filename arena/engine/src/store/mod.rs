//! The result file: one SQLite database, laid out in the `schema*.sql` files.

mod bests;
mod closing;
mod commitments;
mod counting;
mod entrants;
mod export;
mod file;
mod games;
mod history;
mod keys;
mod listing;
mod log;
mod lookup;
mod matches;
mod merge;
mod presence;
mod rounds;
mod rows;
mod schema;
mod seals;
mod submissions;
mod verify;
mod versions;

use std::cell::Cell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, ErrorCode};
use tetris_common::{Host, bad_input};

pub use commitments::{Commitments, MatchCheck};
pub use entrants::{Change, Entrant};
pub use history::{PastVersion, ScenarioScore};
pub use listing::{Filter, Sort};
pub use lookup::{ListedGame, StoredGame};
pub use merge::Merged;
pub use rows::nameless;
pub use seals::Secret;
pub use submissions::{Review, Status, Submission};
pub use verify::{Mismatch, Verification};

/// How many digits of a version's id people are shown.
pub const SHORT_HASH: usize = 8;

/// Records and files are stored in parts of this size.
const PART_BYTES: usize = 256 << 10;

/// An open result file. Other arenas may have it open too.
pub struct Store {
    db: Connection,
    path: PathBuf,
    /// `None` if the file is open only for reading.
    host: Option<std::sync::Arc<dyn Host>>,
    log_duty: log::LogDuty,
    lacks_log: Cell<bool>,
    /// Whether games are read without their errors and output.
    is_public: Cell<bool>,
    /// The file and its log, if they are open for writing.
    files: Vec<presence::Presence>,
}

impl Store {
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Runs `work` for an audience that may see neither what contestants printed nor their errors.
    pub fn in_public<T>(&self, work: impl FnOnce() -> T) -> T {
        let was_public = self.is_public.replace(true);
        let value = work();
        self.is_public.set(was_public);
        value
    }

    /// Stores all that `work` adds, or none of it. Other arenas wait meanwhile.
    pub fn transaction<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within("BEGIN IMMEDIATE", || {
            self.keep_log_open()?;
            work()
        })
    }

    /// Runs `work` on the file as it is at one moment.
    fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.within("BEGIN", work)
    }

    fn within<T>(&self, begin: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let run = |sql| self.db.prepare_cached(sql)?.execute([]);
        let done = if self.db.is_autocommit() {
            let done = self.when_unlocked(|| run(begin)).map_err(Into::into).and_then(|_| {
                let value = work()?;
                run("COMMIT")?;
                self.ensure_present()?;
                Ok(value)
            });
            if !self.db.is_autocommit() {
                // The first error is the one to report.
                let _ = run("ROLLBACK");
            }
            done
        } else {
            work()
        };
        done.map_err(|error| explain(&self.path, error))
    }
}

/// Puts an error of SQLite's in the user's terms. Any other error is left as it is.
fn explain(path: &Path, error: anyhow::Error) -> anyhow::Error {
    use rusqlite::Error::*;
    let name = path.display();
    let Some(cause) = error.downcast_ref::<rusqlite::Error>() else { return error };
    match (cause, cause.sqlite_error_code()) {
        (_, Some(ErrorCode::NotADatabase)) => foreign(path),
        (_, Some(ErrorCode::DatabaseCorrupt))
        | (FromSqlConversionFailure(..) | InvalidColumnType(..) | Utf8Error(..), _)
        | (IntegralValueOutOfRange(..) | QueryReturnedNoRows, _) => damaged(path, cause),
        (_, Some(ErrorCode::CannotOpen | ErrorCode::ReadOnly | ErrorCode::PermissionDenied)) => {
            bad_input!(
                "cannot use {name} ({cause}); check that you may write it and its folder, or name \
                 another file with --db"
            )
        }
        (_, Some(ErrorCode::DiskFull | ErrorCode::SystemIoFailure)) => anyhow::anyhow!(
            "cannot write {name}: {cause}. The games stored so far are safe; make room on the \
             disk, and run the same command again"
        ),
        _ => anyhow::anyhow!("{name}: {cause}"),
    }
}

fn foreign(path: &Path) -> anyhow::Error {
    bad_input!(
        "{} is not a result file of the arena, and was left untouched; name another file",
        path.display()
    )
}

fn damaged(path: &Path, why: impl std::fmt::Display) -> anyhow::Error {
    bad_input!(
        "{} is damaged ({why}); restore it from a copy, or name another file",
        path.display()
    )
}
