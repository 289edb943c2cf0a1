//! A result file of schema 1, which every later arena must open, rank, verify and resume.

use super::tools::{column, games_of, outcomes};
use crate::support::{TestDir, assert_has};

const FILE: &str = "--db schema-1.sqlite";

/// The file holds this match, and before it one with another version of `tidy`.
fn dir() -> TestDir {
    let dir = TestDir::new();
    for name in ["schema-1.sqlite", "schema-1.yaml", "tidy.rhai", "fragile.rhai"] {
        dir.copy(&format!("tests/fixtures/release/{name}"));
    }
    dir
}

#[test]
fn it_ranks() {
    let json = dir().arena(&format!("leaderboard {FILE} --json")).ok().json();
    let standings = json["standings"].as_array().unwrap();
    assert_eq!(column(standings, "contestant"), ["tidy", "fragile"]);
    assert_eq!(column(standings, "total"), [42_556, 91]);
}

#[test]
fn it_lists_games_and_versions() {
    let dir = dir();
    let crashed = &dir.listed(&format!("games fragile --end crashed {FILE}"))[0];
    assert_has(crashed["detail"].as_str().unwrap(), &["enough"]);
    assert_eq!(crashed["output"], "goodbye\n");
    let history = dir.listed(&format!("history tidy --scenario ticks {FILE}"));
    assert_eq!(column(&history, "params"), ["holes=-2", "holes=-4"]);
}

#[test]
fn it_verifies_and_merges() {
    let dir = dir();
    dir.arena("merge schema-1.sqlite").ok();
    for db in [FILE, ""] {
        assert_has(
            &dir.arena(&format!("verify {db}")).ok().stdout,
            &["22 verified, 2 could not be checked"],
        );
    }
}

#[test]
fn it_resumes_and_its_games_are_those_of_this_arena() {
    let dir = dir();
    let stored = dir.arena(&format!("leaderboard {FILE} --json --with-games")).ok();
    let resumed = dir.arena(&format!("run schema-1.yaml --games 3 {FILE} --json")).ok();
    // Scripts now compare floats exactly, so their old games are played again.
    assert_has(&resumed.stderr, &["18 games to play"]);
    assert_eq!(outcomes(&games_of(&resumed))[..12], outcomes(&games_of(&stored)));
    assert_eq!(outcomes(&games_of(&resumed)), outcomes(&dir.games("schema-1.yaml --games 3")));
}

#[test]
fn its_versions_play() {
    let games = dir().games(&format!("tidy@prev --games 1 --time none --max-pieces 9 {FILE}"));
    assert_eq!(games[0]["end"], "piece_limit");
}

#[test]
fn once_upgraded_it_has_the_tables_of_a_new_file() {
    let dir = dir();
    for db in [FILE, ""] {
        dir.games(&format!("schema-1.yaml --games 1 {db}"));
    }
    let columns = |name| {
        let db = rusqlite::Connection::open(dir.path(name)).unwrap();
        let sql =
            "SELECT group_concat(concat_ws(' ', t.name, c.name, c.type, c.pk) ORDER BY t.name, cid)
                   FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'";
        db.query_row(sql, [], |row| row.get::<_, String>(0)).unwrap()
    };
    assert_eq!(columns("arena.db"), columns("schema-1.sqlite"), "this needs a new schema version");
}
