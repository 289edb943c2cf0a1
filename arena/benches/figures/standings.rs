//! How `arena leaderboard` grows with the stored games.

use rusqlite::Connection;
use serde_json::json;

use crate::measure::{figure, median, seconds_and_megabytes, timed};
use crate::support::TestDir;

const CONTESTANTS: u32 = 100;
const PLAYED: u32 = 10;

/// A folder whose `arena.db` has a few short games of many contestants.
pub fn played() -> TestDir {
    let dir = TestDir::new();
    let contestant = |at| json!({"name": format!("c{at}"), "builtin": "dellacherie", "params": {"holes": format!("-{at}.5")}});
    let contestants: Vec<_> = (0..CONTESTANTS).map(contestant).collect();
    dir.write("cup.yaml", json!({"games": PLAYED, "contestants": contestants}).to_string());
    dir.arena("run cup.yaml --time none --max-pieces 10").ok();
    dir
}

pub fn run() {
    let dir = played();
    for (file, games) in [("small.db", 100_000), ("large.db", 1_000_000)] {
        multiply(&dir, file, games);
        let printed = dir.arena(&format!("leaderboard --json --db {file}")).ok().json();
        assert_eq!(printed["standings"][0]["games"], games / CONTESTANTS);
    }

    let seconds = |file: &str| timed(|| dir.arena(&format!("leaderboard --db {file}")).ok()).0;
    let pairs: Vec<_> = (0..5).map(|_| (seconds("small.db"), seconds("large.db"))).collect();
    let large = median(pairs.iter().map(|(_, large)| *large));
    let ratio = median(pairs.iter().map(|(small, large)| large / small));
    figure("leaderboard of a million stored games", format!("{large:.2} s"), "at most 2 s");
    let (_, megabytes) = seconds_and_megabytes(&mut dir.command("leaderboard --db large.db"));
    figure("its memory", format!("{megabytes:.0} MB"), "none");
    figure("time to rank ten times the games", format!("{ratio:.1}x"), "at most 12x");
    let (_, megabytes) =
        seconds_and_megabytes(&mut dir.command("leaderboard --json --with-games --db small.db"));
    figure("memory to print 100,000 games as JSON", format!("{megabytes:.0} MB"), "under 200 MB");
}

/// Makes a result file with this many games, by copying the played ones to later seeds.
pub fn multiply(dir: &TestDir, file: &str, games: u32) {
    let played = Connection::open(dir.path("arena.db")).unwrap();
    played.execute("VACUUM INTO ?", [dir.path(file).to_str()]).unwrap();
    let seeds = games / CONTESTANTS;
    let sql = format!(
        "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -200000;
         CREATE TEMP TABLE played AS SELECT * FROM games;
         WITH RECURSIVE shifts(by) AS (
             SELECT {PLAYED} UNION ALL SELECT by + {PLAYED} FROM shifts WHERE by + {PLAYED} < {seeds})
         INSERT INTO games
         SELECT id + by, series, seed + by, played, points, pieces, rows, ticks, think_ns, end,
                flagged, whole, detail, output, record
         FROM shifts CROSS JOIN played;
         UPDATE matches SET resolved = json_set(resolved, '$.games', {seeds});"
    );
    Connection::open(dir.path(file)).unwrap().execute_batch(&sql).unwrap();
}
