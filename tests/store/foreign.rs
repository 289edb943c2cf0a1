//! Files that are not ours, are damaged, or have a newer schema.

use super::tools::SHORT;
use crate::support::Desk;

/// A desk with a sound file, and a copy of it as `bad.db`.
fn desk() -> Desk {
    let desk = Desk::new();
    desk.games(&format!("lowest random {SHORT} --games 30 --db good.db"));
    desk.write("bad.db", desk.bytes("good.db"));
    desk
}

#[track_caller]
fn assert_refused_untouched(desk: &Desk, words: &[&str]) {
    let files = || -> Vec<_> {
        let names = desk.names("").into_iter().filter(|name| !name.ends_with("-shm"));
        names.map(|name| (desk.bytes(&name), name)).collect()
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
        desk.arena(command).refused(&[&["bad.db"], words].concat());
        assert!(files() == before, "`{command}` changed something: {:?}", desk.names(""));
    }
}

#[test]
fn a_file_of_another_kind_is_refused() {
    let desk = desk();
    for content in ["\n".into(), "my notes\n".into(), "games: 3\n".repeat(999)] {
        desk.write("bad.db", content);
        assert_refused_untouched(&desk, &["not a result file"]);
    }
}

#[test]
fn another_programs_database_is_refused() {
    let desk = desk();
    for sql in [
        "CREATE TABLE games (title)",
        "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)",
        "PRAGMA application_id = 7",
    ] {
        desk.write("bad.db", "");
        desk.sql("bad.db", sql);
        assert_refused_untouched(&desk, &["not a result file"]);
    }
}

#[test]
fn a_log_that_another_program_left_is_not_folded_in() {
    let desk = desk();
    let live = Desk::new();
    let db = rusqlite::Connection::open(live.path("live.db")).unwrap();
    db.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE notes (text)").unwrap();
    desk.write("bad.db", live.bytes("live.db"));
    desk.write("bad.db-wal", live.bytes("live.db-wal"));
    assert_refused_untouched(&desk, &["not a result file"]);
}

#[test]
fn a_newer_schema_is_refused() {
    let desk = desk();
    desk.sql("bad.db", "PRAGMA user_version = 2");
    assert_refused_untouched(&desk, &["newer arena", "upgrade"]);
}

#[test]
fn a_damaged_file_is_refused() {
    let desk = desk();
    desk.sql("bad.db", "DROP TABLE series");
    assert_refused_untouched(&desk, &["damaged", "series"]);
    let good = desk.bytes("good.db");
    desk.write("bad.db", &good[..good.len() / 2]);
    assert_refused_untouched(&desk, &["damaged"]);
    for page in [3, good.len() / 4096 - 1] {
        let mut bad = good.clone();
        bad[page * 4096..][..4096].fill(0xAA);
        desk.write("bad.db", bad);
        assert_refused_untouched(&desk, &["damaged"]);
    }
}

#[test]
fn values_that_no_arena_writes_are_damage_and_no_panic() {
    let desk = desk();
    for sql in [
        "UPDATE games SET points = -1",
        "UPDATE games SET end = 'won'",
        "UPDATE matches SET resolved = '{'",
        "UPDATE matches SET resolved = json_set(resolved, '$.games', 1000000000000000)",
        "UPDATE matches SET resolved = json_set(resolved, '$.contestants', json('[]'))",
        "UPDATE matches SET resolved = json_set(resolved, '$.scenarios[0].width', 0)",
        "UPDATE matches SET resolved = json_set(resolved, '$.seed', 9223372036854775807)",
    ] {
        desk.write("bad.db", desk.bytes("good.db"));
        desk.sql("bad.db", sql);
        desk.arena("leaderboard --db bad.db").refused(&["bad.db is damaged"]);
    }
}

#[test]
fn an_empty_file_is_taken_as_new() {
    let desk = Desk::new();
    desk.write("arena.db", "");
    assert_eq!(desk.games(&format!("random {SHORT} --games 1")).len(), 1);
}
