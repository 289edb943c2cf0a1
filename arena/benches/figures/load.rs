//! Many short games, and a large result file.
//!
//! `ARENA_LOAD` is the number of games to play, and ten times as many are ranked. The targets are
//! for 100000, which takes minutes; the default is a tenth of that.

use rusqlite::Connection;
use serde_json::json;

use crate::measure::{figure, median, seconds_and_megabytes, timed};
use crate::support::Desk;

pub const CONTESTANTS: u64 = 100;

pub fn size() -> u64 {
    let size = std::env::var("ARENA_LOAD").map_or(Ok(10_000), |games| games.parse());
    size.ok().filter(|size| size % 1000 == 0 && *size > 0).expect("ARENA_LOAD is whole thousands")
}

/// Writes `load.yaml`: contestants that differ, and play well enough to reach `max_pieces`.
pub fn write_manifest(desk: &Desk, max_pieces: u64) {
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
    desk.write("load.yaml", manifest.to_string());
}

/// Makes `db` shard `number` of `count` of a match of `games` games. One seed is played, at a
/// length that fills a `record: ends`, and its rows are copied to the other seeds under random ids.
pub fn stock(desk: &Desk, db: &str, games: u64, (number, count): (u64, u64)) {
    if !desk.path("sample.db").exists() {
        write_manifest(desk, 1050);
        desk.arena("run load.yaml --games 1 --db sample.db").ok();
    }
    std::fs::copy(desk.path("sample.db"), desk.path(db)).unwrap();
    let seeds = games / CONTESTANTS;
    let sql = format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -100000;
         CREATE TEMP TABLE sample AS SELECT * FROM games;
         DELETE FROM games;
         WITH seeds(n) AS (SELECT {number} UNION ALL SELECT n + {count} FROM seeds
                           WHERE n + {count} <= {seeds})
         INSERT INTO games SELECT random(), series, n, played + n, points + abs(random() % 1000),
             pieces, rows, ticks, think_ns, end, flagged, whole, detail, output, record
         FROM seeds CROSS JOIN sample;
         UPDATE matches SET resolved = json_set(resolved, '$.games', {seeds});
         PRAGMA journal_mode = WAL"
    );
    Connection::open(desk.path(db)).unwrap().execute_batch(&sql).unwrap();
}

pub fn run() {
    play(size());
    rank(10 * size());
}

fn play(games: u64) {
    let desk = Desk::new();
    write_manifest(&desk, 10);
    let jobs = 4 * num_cpus::get_physical().min(num_cpus::get());
    let play = |games: u64| {
        let flags = format!("--games {} --jobs {jobs} --db {games}.db", games / CONTESTANTS);
        seconds_and_megabytes(&mut desk.command(&format!("run load.yaml {flags}")))
    };
    let ((few_seconds, _), (seconds, megabytes)) = (play(games / 10), play(games));
    let (kept, hung): (i64, i64) = Connection::open(desk.path(&format!("{games}.db")))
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

fn rank(games: u64) {
    let desk = Desk::new();
    let rank = |games: u64| {
        stock(&desk, &format!("{games}.db"), games, (1, 1));
        let once = || {
            let (seconds, ran) =
                timed(|| desk.arena(&format!("leaderboard --db {games}.db --json")));
            assert_eq!(ran.ok().json()["standings"][0]["games"], games / CONTESTANTS);
            seconds
        };
        median([once(), once(), once()])
    };
    let (few_seconds, seconds) = (rank(games / 10), rank(games));
    let (_, megabytes) =
        seconds_and_megabytes(&mut desk.command(&format!("leaderboard --db {games}.db")));
    let name = format!("the leaderboard of {games} stored games");
    figure(&name, format!("{seconds:.2} s, {megabytes:.0} MB"), "a million within 2 s");
    figure("ten times the games, to rank", format!("{:.1}x", seconds / few_seconds), "at most 12x");
}
