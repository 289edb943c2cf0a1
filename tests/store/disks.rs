//! A result file that is taken away during a run, or that lies on a file system with a fault.

use std::fs;
use std::process::Child;

use rustix::process::Signal;

use super::tools::{SHORT, finish, send, wait_until};
use crate::support::{Ran, TestDir, assert_has};

const READERS: [&str; 7] = [
    "leaderboard --json --with-games",
    "games --format csv",
    "games --match cup --json",
    "history lowest",
    "season cup",
    "verify",
    "report --out -",
];

/// A run that is too long to end by itself, once it has stored some games.
fn long_run(dir: &TestDir) -> Child {
    let child = dir.start(&format!("run lowest {SHORT} --name cup --games 1000000 -j 1"));
    wait_until("games are stored", || dir.stored("arena.db") >= 3);
    child
}

#[test]
fn a_run_stops_when_its_file_is_deleted_or_replaced() {
    let removals: [fn(&TestDir); 3] = [
        |dir| fs::remove_file(dir.path("arena.db")).unwrap(),
        |dir| fs::remove_file(dir.path("arena.db-wal")).unwrap(),
        |dir| fs::rename(dir.write("other", ""), dir.path("arena.db")).unwrap(),
    ];
    for remove in removals {
        let dir = TestDir::new();
        let child = long_run(&dir);
        remove(&dir);
        assert_has(&finish(child).exits(1).stderr, &["arena.db", "deleted, renamed or replaced"]);
    }
}

#[test]
fn a_file_that_is_renamed_during_a_run_keeps_its_games() {
    let dir = TestDir::new();
    let child = long_run(&dir);
    let stored = dir.stored("arena.db");
    fs::rename(dir.path("arena.db"), dir.path("moved.db")).unwrap();
    assert_has(&finish(child).exits(1).stderr, &["renamed", "--db"]);
    assert!(dir.listed("games --db moved.db").len() >= stored);
    dir.arena("verify --db moved.db").ok();
}

#[cfg(target_os = "linux")]
impl TestDir {
    /// The arena's command on a file system with one of the faults of `failing_disk.c`.
    pub fn on_disk(&self, fault: &str, arguments: &str) -> std::process::Command {
        if !self.path("disk.so").exists() {
            let source = crate::support::checkout("tests/fixtures/store/failing_disk.c");
            Ran::of(self.program("cc").arg(source).args(["-shared", "-fPIC", "-o", "disk.so"]))
                .ok();
        }
        let mut command = self.command(arguments);
        command.env("LD_PRELOAD", self.path("disk.so")).env("DISK", fault);
        command
    }
}

/// Each reading command prints on a full disk and on a read-only one what it prints otherwise.
#[cfg(target_os = "linux")]
fn assert_readable(dir: &TestDir) {
    let files = ["arena.db", "arena.db-wal", "arena.db-shm"];
    let before = files.map(|name| fs::read(dir.path(name)).ok());
    let restore = || {
        for (name, content) in files.iter().zip(&before) {
            let _ = fs::remove_file(dir.path(name));
            content.iter().for_each(|content| drop(dir.write(name, content)));
        }
    };
    for command in READERS {
        let expected = dir.arena(command).ok().stdout;
        for fault in ["full", "read-only"] {
            restore();
            let found = Ran::of(&mut dir.on_disk(fault, command)).ok().stdout;
            assert!(found == expected, "`{command}` on a {fault} disk printed:\n{found}");
            assert!(Some(dir.bytes("arena.db")) == before[0], "`{command}` changed the file");
        }
    }
    restore();
}

#[test]
#[cfg(target_os = "linux")]
fn reading_needs_no_room_and_no_right_to_write() {
    let dir = TestDir::new();
    dir.games(&format!("lowest {SHORT} --name cup --games 3"));
    assert_readable(&dir);
    for fault in ["full", "read-only"] {
        let ran = Ran::of(&mut dir.on_disk(fault, &format!("run random {SHORT}")));
        assert_ne!(ran.status, Some(0), "the fault `{fault}` was not injected");
        assert_has(&ran.stderr, &["cannot", "arena.db"]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_log_that_a_kill_left_is_read_without_writing() {
    let dir = TestDir::new();
    dir.column_bot("slow.so", 0);
    dir.games(&format!("lowest {SHORT} --name cup --games 3"));
    let child = dir.start(&format!("run lowest slow.so {SHORT} --name cup --games 2000 -j 1"));
    wait_until("games are stored", || dir.stored("arena.db") >= 9);
    send(&child, Signal::KILL);
    finish(child);
    assert!(!dir.bytes("arena.db-wal").is_empty());
    assert_readable(&dir);
    fs::remove_file(dir.path("arena.db-shm")).unwrap();
    assert_readable(&dir);
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_system_without_locks_is_named_at_once() {
    let dir = TestDir::new();
    let run = format!("run lowest {SHORT} --games 1");
    let refuses = |command: &str| {
        Ran::of(&mut dir.on_disk("no-locks", command)).refused(&["arena.db", "locks", "--db"]);
    };
    refuses(&run);
    dir.arena(&run).ok();
    refuses(&run);
    refuses("leaderboard");
}
