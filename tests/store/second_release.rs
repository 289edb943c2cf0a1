//! A result file of schema 2, which every later arena must open, rank, verify and resume.

use serde_json::{Value, json};

use super::tools::{column, extends};
use crate::support::{TestDir, assert_has};

fn dir() -> TestDir {
    let dir = TestDir::new();
    for name in ["schema-2.yaml", "schema-2.json", "tidy.rhai", "fragile.rhai"] {
        dir.copy(&format!("tests/fixtures/release/{name}"));
    }
    std::fs::rename(dir.copy("tests/fixtures/release/schema-2.sqlite"), dir.path("arena.db"))
        .unwrap();
    dir
}

#[test]
fn its_closed_match_has_the_published_standings_and_verifies() {
    let dir = dir();
    let published: Value = serde_json::from_str(&dir.read("schema-2.json")).unwrap();
    assert_eq!(published["refused"][0]["author"], "late");
    assert!(published["games"][0]["speed"].is_number() && published["salt"].is_string());
    dir.arena("merge arena.db --db copy.db").ok();
    for db in ["arena.db", "copy.db"] {
        let found =
            dir.arena(&format!("leaderboard closed --json --with-games --db {db}")).ok().json();
        assert!(extends(&found, &published), "{found}");
        let verify = format!("verify --db {db} --commitment {}", published["commitment"]);
        assert_has(
            &dir.arena(&verify).ok().stdout,
            &["24 verified", "closed: closed, and unchanged"],
        );
    }
}

#[test]
fn its_sealed_match_stays_secret_until_it_is_closed() {
    let dir = dir();
    let seeds = || column(&dir.listed("games --match sealed"), "seed");
    assert_eq!(seeds(), [const { json!(null) }; 8]);
    dir.arena("close sealed").ok();
    assert_eq!(seeds().iter().filter(|seed| seed.is_u64()).count(), 8);
    dir.arena("verify").ok();
}

#[test]
fn its_open_match_resumes() {
    let ran = dir().arena("run schema-2.yaml --keep-going --name open --seed 1 --games 3").ok();
    assert_has(&ran.stderr, &["4 games to play, and 8 stored"]);
}
