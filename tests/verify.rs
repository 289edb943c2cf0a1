//! Records, and `arena verify`.

use rusqlite::Connection;

use crate::store::tools::column;
use crate::support::{TestDir, assert_has};

const LONG: &str = "dellacherie random --time none --max-pieces 450 --games 2";

fn counts(dir: &TestDir, status: i32) -> [u64; 3] {
    let verdict = dir.arena("verify --json").exits(status).json();
    let mismatches = verdict["mismatches"].as_array().unwrap().len() as u64;
    [verdict["verified"].as_u64().unwrap(), verdict["unchecked"].as_u64().unwrap(), mismatches]
}

#[test]
fn every_kind_of_end_verifies_with_the_contestants_gone() {
    let dir = TestDir::new();
    dir.column_bot("wide.so", 99);
    dir.column_bot("fragile.so", 0);
    for rules in ["challenge", "homework", "research"] {
        let flags = format!("--rules {rules} --games 1 --record full");
        let bots = "fragile.so wide.so random dellacherie --params crash_at=2";
        dir.games(&format!("{bots} {flags} --time none --max-pieces 350"));
        dir.games(&format!("fragile.so --params nap_ms=10 {flags} --time 25ms"));
    }
    dir.games("fragile.so --params nap_ms=60000 --games 1 --time 1ms --grace 50ms");
    dir.games("dellacherie random --rules versus --time-per-piece none --games 1");
    let ends = column(&dir.listed("games"), "end");
    for end in tetris_sdk::End::ALL {
        assert!(ends.contains(&end.name().into()), "no game ended {end}");
    }
    let elsewhere = TestDir::new();
    elsewhere.write("arena.db", dir.bytes("arena.db"));
    assert_eq!(counts(&elsewhere, 0), [18, 0, 0]);
}

#[test]
fn it_says_how_many_it_could_not_check() {
    let dir = TestDir::new();
    dir.games(LONG);
    let ran = dir.arena("verify").ok();
    assert_eq!(ran.stdout, "4 games: 2 verified, 2 could not be checked in full, 0 altered\n");
    assert_has(&ran.stderr, &["record: full"]);
}

#[test]
fn its_json_writes_control_characters_as_escapes() {
    let (dir, name) = (TestDir::new(), "a\u{9b}2J\u{202e}");
    dir.games("lowest --games 1");
    let db = Connection::open(dir.path("arena.db")).unwrap();
    db.execute("UPDATE series SET contestant = ?", [name]).unwrap();
    let ran = dir.arena("verify --json").exits(1);
    assert_eq!(ran.json()["mismatches"][0]["contestant"], name);
    assert!(ran.stdout.is_ascii(), "{:?}", ran.stdout);
}

#[test]
fn it_names_the_game_that_was_altered() {
    for record in ["full", "ends"] {
        let dir = TestDir::new();
        let id = dir.games(&format!("{LONG} --record {record}"))[2]["id"].clone();
        let id = id.as_str().unwrap();
        let good = dir.bytes("arena.db");
        for (change, problem) in [
            ("points = points + 1", "points, but its record gives"),
            ("pieces = pieces - 1", "pieces, but"),
            ("rows = 0", "rows, but"),
            ("ticks = 1", "ticks, but"),
            ("points = -5", "no game can have"),
            ("end = 'topped_out'", "does not end topped_out"),
            ("seed = 9", ""),
            ("series = 3 - series", "altered"),
            ("series = 99", "no contestant"),
            ("think_ns = 1", "altered"),
            ("flagged = 1 - flagged", "altered"),
            ("whole = 1 - whole", ""),
            ("output = 'hello'", "altered"),
            ("record = x''", "cut short"),
            ("record = substr(record, 1, length(record) - 1)", "cut short"),
            ("record = CAST(record || x'00' AS BLOB)", "cannot be replayed"),
            ("record = (SELECT record FROM games WHERE seed = 1 AND pieces = 450)", ""),
        ] {
            dir.write("arena.db", &good);
            dir.sql("arena.db", &format!("UPDATE games SET {change} WHERE id = 0x{id}"));
            let ran = dir.arena("verify").exits(1);
            assert_has(&ran.stdout, &[id, problem, " 1 altered"]);
        }
    }
}

#[test]
fn no_change_to_a_byte_of_a_record_goes_unseen() {
    let dir = TestDir::new();
    dir.games("dellacherie --time none --max-pieces 450 --games 1");
    let db = Connection::open(dir.path("arena.db")).unwrap();
    let record: Vec<u8> = db.query_row("SELECT record FROM games", [], |row| row.get(0)).unwrap();
    for at in 0..record.len() {
        let mut altered = record.clone();
        altered[at] ^= 1 << (at % 8);
        let copy = "INSERT INTO games SELECT ?, series, seed, played, points, pieces, rows, ticks,
                    think_ns, end, flagged, whole, detail, output, ? FROM games WHERE rowid = 1";
        db.execute(copy, (at as i64, &altered)).unwrap();
        // A copy has a false id anyway, so those only show that no record makes it fail otherwise.
        if at % 97 == 0 {
            db.execute("UPDATE games SET record = ? WHERE rowid = 1", [&altered]).unwrap();
            assert_eq!(counts(&dir, 1), [0, 0, at as u64 + 2]);
        }
    }
    db.execute("UPDATE games SET record = ? WHERE rowid = 1", [&record]).unwrap();
    assert_eq!(counts(&dir, 1), [0, 1, record.len() as u64]);
}

#[test]
fn altered_settings_are_found() {
    let dir = TestDir::new();
    dir.games(LONG);
    dir.sql("arena.db", "UPDATE settings SET limits = replace(limits, '5', '6')");
    assert_eq!(counts(&dir, 1), [0, 0, 4]);
}

#[test]
fn a_long_record_is_stored_in_parts_that_merge_and_verify() {
    let dir = TestDir::new();
    let flags = "--rules research --width 1 --pieces '#' --max-pieces 300000 --record full";
    assert_eq!(dir.games(&format!("random {flags} --games 1 --db long.db"))[0]["pieces"], 300_000);
    dir.arena("merge long.db").ok();
    assert_eq!(counts(&dir, 0), [1, 0, 0]);
    dir.sql("arena.db", "DELETE FROM record_parts WHERE part = 2");
    assert_eq!(counts(&dir, 1), [0, 0, 1]);
}

#[test]
fn a_full_record_takes_at_most_three_bytes_a_piece() {
    for rules in ["challenge", "homework", "research"] {
        let dir = TestDir::new();
        let names: Vec<_> = tetris_bots::BUILTINS.iter().map(|builtin| builtin.name).collect();
        let flags =
            format!("--rules {rules} --time none --max-pieces 1000 --games 2 --record full");
        dir.games(&format!("{} {flags}", names.join(" ")));
        let db = Connection::open(dir.path("arena.db")).unwrap();
        let most = "SELECT contestant, 1.0 * sum(length(record)) / sum(pieces) AS bytes
                    FROM games JOIN series ON number = series GROUP BY contestant ORDER BY bytes DESC";
        let (name, bytes): (String, f64) = db.query_row(most, [], |row| row.try_into()).unwrap();
        assert!(bytes <= 3.0, "{name} takes {bytes} bytes a piece under {rules}");
    }
}
