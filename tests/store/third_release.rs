//! A result file of schema 3, with versus games and a served contest, which every later arena must open.

use serde_json::{Value, json};

use super::tools::{column, extends};
use crate::serve::site::Site;
use crate::support::{TestDir, assert_has};

/// What `arena invite` gave the entrant who has sent a file.
const TOKEN: &str = "36106c2bd0b8672148b2c6a85465fb5596e1163a";

fn dir() -> TestDir {
    let dir = TestDir::new();
    for name in ["schema-3.yaml", "schema-3.json", "tidy.rhai", "fragile.rhai", "fighter.rhai"] {
        dir.copy(&format!("tests/fixtures/release/{name}"));
    }
    std::fs::rename(dir.copy("tests/fixtures/release/schema-3.sqlite"), dir.path("arena.db"))
        .unwrap();
    dir
}

#[test]
fn its_closed_match_has_the_published_ratings_and_its_sealed_one_is_secret() {
    let dir = dir();
    let published: Value = serde_json::from_str(&dir.read("schema-3.json")).unwrap();
    assert!(published["standings"][0]["rating"].is_number());
    let found = dir.arena("leaderboard closed --json --with-games").ok().json();
    assert!(extends(&found, &published), "{found}");

    assert_eq!(column(&dir.listed("games --match sealed"), "seed"), [const { json!(null) }; 12]);
    dir.arena("close sealed").ok();
    assert_has(&dir.arena("verify").ok().stdout, &["38 verified", "closed: closed, and unchanged"]);
}

#[test]
fn its_served_contest_goes_on() {
    let dir = dir();
    let site = Site::start(&dir, "schema-3.yaml");
    let sent = site.get("/api/submissions/1", TOKEN).expect(200).json();
    assert_eq!((&sent["file"], &sent["active"]), (&json!("fighter.rhai"), &json!(true)));
    let ladder = site.get("/api/standings", "").expect(200).json();
    assert_eq!(column(ladder["standings"].as_array().unwrap(), "games"), [6; 4]);
    assert_has(&site.get("/organiser", &site.organiser).expect(200).text(), &["Invited bo."]);
}
