//! What the tests of matches and result files share.

use std::path::Path;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{Ran, TestDir, checkout, exact};

/// Flags for short games whose results are the same on every machine.
pub const SHORT: &str = "--rules homework --max-pieces 30";

impl TestDir {
    /// Builds `fixtures/store/column.c` into the library `name`.
    pub fn column_bot(&self, name: &str, column: u32) {
        let mut cc = self.program("cc");
        cc.arg(checkout("tests/fixtures/store/column.c")).arg(format!("-DCOLUMN={column}"));
        Ran::of(cc.args(["-Wall", "-Wextra", "-Werror", "-shared", "-fPIC", "-o", name])).ok();
    }

    /// Starts the arena, with its output kept for [`finish`].
    pub fn start(&self, arguments: &str) -> Child {
        self.command(arguments).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The rows that a listing command prints with `--json`.
    #[track_caller]
    pub fn listed(&self, arguments: &str) -> Vec<Value> {
        self.arena(&format!("{arguments} --json")).ok().json().as_array().unwrap().clone()
    }

    pub fn sql(&self, db: &str, sql: &str) {
        Connection::open(self.path(db)).unwrap().execute_batch(sql).unwrap();
    }

    /// How many games a file holds, even while it is written; 0 before it is ready.
    pub fn stored(&self, db: &str) -> usize {
        let count = Connection::open_with_flags(self.path(db), OpenFlags::SQLITE_OPEN_READ_ONLY)
            .and_then(|db| db.query_row("SELECT count(*) FROM games", [], |row| row.get(0)));
        count.unwrap_or(0_i64) as usize
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// The names in one of its folders, sorted.
    pub fn names(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = std::fs::read_dir(self.path("").join(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }
}

pub fn finish(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

pub fn send(child: &Child, signal: Signal) {
    kill_process(Pid::from_child(child), signal).unwrap();
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(120), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// One key of each row.
pub fn column(rows: &[Value], key: &str) -> Vec<Value> {
    rows.iter().map(|row| row[key].clone()).collect()
}

/// All that two untimed runs of a match have in common.
pub fn outcomes(games: &[Value]) -> Vec<[Value; 3]> {
    games
        .iter()
        .map(|game| [game["contestant"].clone(), game["scenario"].clone(), exact(game)])
        .collect()
}

/// The `games` of a match's JSON.
pub fn games_of(ran: &Ran) -> Vec<Value> {
    ran.json()["games"].as_array().unwrap().clone()
}

/// Whether `new` has all that `old` has. Objects may have gained keys.
pub fn extends(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(new), Value::Object(old)) => {
            old.iter().all(|(key, old)| new.get(key).is_some_and(|new| extends(new, old)))
        }
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| extends(new, old))
        }
        _ => new == old,
    }
}
