//! A file that release 0.1.0 wrote, with timed and untimed games of builtins.

use serde_json::Value;

use super::tools::{column, extends};
use crate::support::{TestDir, assert_has, checkout};

fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/store/old-clock.yaml");
    dir.copy("tests/fixtures/store/old-clock.json");
    dir.write(
        "arena.db",
        std::fs::read(checkout("tests/fixtures/store/old-clock.sqlite")).unwrap(),
    );
    dir
}

fn schema(dir: &TestDir) -> i32 {
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    db.pragma_query_value(None, "user_version", |row| row.get(0)).unwrap()
}

#[track_caller]
fn assert_standings_of_the_release(dir: &TestDir) {
    let old: Value = serde_json::from_str(&dir.read("old-clock.json")).unwrap();
    let new = dir.arena("leaderboard old-clock --json --with-games").ok().json();
    assert!(extends(&new, &old), "{new}");
}

#[test]
fn commands_that_read_leave_it_as_it_is() {
    let dir = dir();
    let (before, names) = (dir.bytes("arena.db"), dir.names(""));
    assert_standings_of_the_release(&dir);
    let id = dir.listed("games")[0]["id"].clone();
    let moves = format!("games {id} --moves");
    for command in ["history lowest", "verify", "season old-clock", "report --out -", &moves] {
        dir.arena(command).ok();
    }
    dir.arena("close old-clok").refused(&["`old-clock`"]);
    assert_eq!(dir.names(""), names);
    dir.arena("merge arena.db --db copy.db").ok();
    assert_has(&dir.arena("verify --db copy.db").ok().stdout, &["12 verified"]);
    assert!(dir.bytes("arena.db") == before);
}

#[test]
fn its_timed_games_are_played_again_and_stay_in_their_own_match() {
    let dir = dir();
    let ran = dir.arena("run old-clock.yaml --name again --json").ok();
    assert_has(&ran.stderr, &["6 games to play, and 6 stored"]);
    assert_eq!(schema(&dir), 3);
    assert_standings_of_the_release(&dir);
    assert_has(&dir.arena("verify").ok().stdout, &["18 verified"]);

    let old = column(&dir.listed("games --match old-clock"), "id");
    for game in dir.listed("games --match again") {
        let is_timed = game["scenario"] == "timed";
        assert_eq!(
            [!old.contains(&game["id"]), game["speed"].is_number()],
            [is_timed; 2],
            "{game}"
        );
    }
}

#[test]
fn history_keeps_the_clocks_apart_and_untimed_games_together() {
    let dir = dir();
    dir.games("old-clock.yaml --games 4");
    let history = dir.listed("history lowest");
    assert_eq!(column(&history, "scenario"), ["timed", "timed-2", "untimed"]);
    assert_eq!(dir.listed("history lowest --scenario timed"), history[..2]);
    assert_eq!(column(&history, "games"), [3, 4, 4]);
    let is_old = |row: &Value| row["settings"].as_str().unwrap().contains("0.1.0");
    assert_eq!(history.iter().map(is_old).collect::<Vec<_>>(), [true, false, false]);
}

#[test]
fn its_matches_can_be_closed() {
    let dir = dir();
    dir.arena("close old-clock").ok();
    assert_standings_of_the_release(&dir);
    assert_has(&dir.arena("verify").ok().stdout, &["old-clock: closed, and unchanged"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_kill_at_any_write_of_the_upgrade_loses_nothing() {
    let dir = dir();
    let (original, mut schemas) = (dir.bytes("arena.db"), Vec::new());
    for write in 1.. {
        dir.write("arena.db", &original);
        let mut command = dir.on_disk("killed", "seal other");
        let status = command.env("KILL_AT", write.to_string()).output().unwrap().status;
        assert_standings_of_the_release(&dir);
        // Opening the file folds in what the killed arena had committed.
        schemas.push(schema(&dir));
        dir.arena("seal other").ok();
        assert_has(&dir.arena("verify").ok().stdout, &["12 verified"]);
        if status.code().is_some() {
            assert!(status.success());
            break;
        }
    }
    schemas.dedup();
    assert_eq!(schemas, [1, 3], "kills must fall before the upgrade's commit and after it");
}
