//! Files that are not ours, are damaged, or have a newer schema.

use super::tools::SHORT;
use crate::support::TestDir;

/// A dir with a sound file, and a copy of it as `bad.db`.
fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.games(&format!("lowest random {SHORT} --games 30 --db good.db"));
    dir.write("bad.db", dir.bytes("good.db"));
    dir
}

#[track_caller]
fn assert_refused_untouched(dir: &TestDir, words: &[&str]) {
    let files = || -> Vec<_> {
        let names = dir.names("").into_iter().filter(|name| !name.ends_with("-shm"));
        names.map(|name| (dir.bytes(&name), name)).collect()
    };
    let before = files();
    for command in [
        "run dellacherie --db bad.db",
        "leaderboard --db bad.db",
        "games --db bad.db",
        "history lowest --db bad.db",
        "verify --db bad.db",
        "merge good.db --db bad.db",
        "merge good.db bad.db --db new.db",
    ] {
        dir.arena(command).refused(&[&["bad.db"], words].concat());
        assert!(files() == before, "`{command}` changed something: {:?}", dir.names(""));
    }
}

#[test]
fn a_file_of_another_kind_is_refused() {
    let dir = dir();
    for content in ["\n".into(), "my notes\n".into(), "games: 3\n".repeat(999)] {
        dir.write("bad.db", content);
        assert_refused_untouched(&dir, &["not a result file"]);
    }
}

#[test]
fn another_programs_database_is_refused() {
    let dir = dir();
    for sql in [
        "CREATE TABLE games (title)",
        "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)",
        "PRAGMA application_id = 7",
    ] {
        dir.write("bad.db", "");
        dir.sql("bad.db", sql);
        assert_refused_untouched(&dir, &["not a result file"]);
    }
}

#[test]
fn a_log_that_another_program_left_is_not_folded_in() {
    let dir = dir();
    let live = TestDir::new();
    let db = rusqlite::Connection::open(live.path("live.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)").unwrap();
    dir.write("bad.db", live.bytes("live.db"));
    dir.write("bad.db-wal", live.bytes("live.db-wal"));
    assert_refused_untouched(&dir, &["not a result file"]);
}

#[test]
fn a_newer_schema_is_refused() {
    let dir = dir();
    dir.sql("bad.db", "PRAGMA user_version = 4");
    assert_refused_untouched(&dir, &["newer arena", "upgrade"]);
}

#[test]
fn a_damaged_file_is_refused() {
    let dir = dir();
    dir.sql("bad.db", "DROP TABLE series");
    assert_refused_untouched(&dir, &["damaged", "series"]);
    let good = dir.bytes("good.db");
    dir.write("bad.db", &good[..good.len() / 2]);
    assert_refused_untouched(&dir, &["damaged"]);
    for page in [3, good.len() / 4096 - 1] {
        let mut bad = good.clone();
        bad[page * 4096..][..4096].fill(0xAA);
        dir.write("bad.db", bad);
        assert_refused_untouched(&dir, &["damaged"]);
    }
}

#[test]
fn values_that_no_arena_writes_are_damage_and_no_panic() {
    let dir = dir();
    for sql in [
        "UPDATE games SET points = -1",
        "UPDATE games SET end = 'resigned'",
        "UPDATE matches SET resolved = '{'",
        "UPDATE matches SET resolved = json_set(resolved, '$.games', 1000000000000000)",
        "UPDATE matches SET resolved = json_set(resolved, '$.contestants', json('[]'))",
        "UPDATE matches SET resolved = json_set(resolved, '$.scenarios[0].width', 0)",
        "UPDATE matches SET resolved = json_set(resolved, '$.seed', 9223372036854775807)",
    ] {
        dir.write("bad.db", dir.bytes("good.db"));
        dir.sql("bad.db", sql);
        dir.arena("leaderboard --db bad.db").refused(&["bad.db is damaged"]);
    }
}

#[test]
fn an_empty_file_is_taken_as_new() {
    let dir = TestDir::new();
    dir.write("arena.db", "");
    assert_eq!(dir.games(&format!("random {SHORT} --games 1")).len(), 1);
}
