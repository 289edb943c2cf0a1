//! Many short games.
//!
//! `ARENA_LOAD` is the number of games to play. The targets are
//! for 100000, which takes minutes; the default is a tenth of that.

use rusqlite::Connection;
use serde_json::json;

use crate::measure::{figure, seconds_and_megabytes};
use crate::support::TestDir;

pub const CONTESTANTS: u64 = 100;

pub fn size() -> u64 {
    let size = std::env::var("ARENA_LOAD").map_or(Ok(10_000), |games| games.parse());
    size.ok().filter(|size| size % 1000 == 0 && *size > 0).expect("ARENA_LOAD is whole thousands")
}

/// Writes `load.yaml`: contestants that differ, and play well enough to reach `max_pieces`.
pub fn write_manifest(dir: &TestDir, max_pieces: u64) {
    let contestant = |index| {
        let params = json!({
            "landing_height": -1, "row_transitions": -1, "column_transitions": -1,
            "holes": -4.0 - index as f64 / 100.0,
        });
        json!({"name": format!("bot-{index}"), "builtin": "linear", "params": params})
    };
    let manifest = json!({
        "contestants": (0..CONTESTANTS).map(contestant).collect::<Vec<_>>(),
        "scenarios": [{"max_pieces": max_pieces}],
    });
    dir.write("load.yaml", manifest.to_string());
}

pub fn run() {
    let (dir, games) = (TestDir::new(), size());
    write_manifest(&dir, 10);
    let jobs = 4 * tetris_common::machine::cores();
    let play = |games: u64| {
        let flags = format!("--games {} --jobs {jobs} --db {games}.db", games / CONTESTANTS);
        seconds_and_megabytes(&mut dir.command(&format!("run load.yaml {flags}")))
    };
    let ((few_seconds, _), (seconds, megabytes)) = (play(games / 10), play(games));
    let (kept, hung): (i64, i64) = Connection::open(dir.path(&format!("{games}.db")))
        .unwrap()
        .query_row(
            "SELECT count(DISTINCT series || ' ' || seed), sum(end = 'hung') FROM games",
            [],
            |row| row.try_into(),
        )
        .unwrap();
    let name = format!("{games} games of 10 pieces, {CONTESTANTS} contestants, {jobs} jobs");
    let lost = games as i64 - kept;
    figure(&name, format!("{seconds:.1} s, {lost} lost, {hung} hung"), "none lost, none hung");
    figure("the host's memory", format!("{megabytes:.0} MB"), "under 200 MB");
    figure("ten times the games, to run", format!("{:.1}x", seconds / few_seconds), "at most 12x");
}
