//! What a large contest costs: to play, to keep and to merge. Ten times `ARENA_LOAD` games are
//! merged; see `load`.

use rusqlite::Connection;

use crate::load;
use crate::measure::{figure, seconds_and_megabytes, timed};
use crate::support::{TestDir, assert_has};

const SHARDS: u64 = 10;

pub fn run() {
    merge(10 * load::size());
    play();
}

fn merge(games: u64) {
    let dir = TestDir::new();
    let mut merge = dir.command("merge --db all.db");
    for number in 1..=SHARDS {
        stock(&dir, &format!("{number}.db"), games, (number, SHARDS));
        merge.arg(format!("{number}.db"));
    }
    let (seconds, megabytes) = seconds_and_megabytes(&mut merge);
    assert_has(&dir.arena("merge 1.db --db all.db").ok().stdout, &["complete"]);
    figure(
        &format!("merging {games} games from {SHARDS} files"),
        format!("{seconds:.1} s, {megabytes:.0} MB"),
        "a million in at most 30 s and 200 MB",
    );
    let bytes = dir.path("all.db").metadata().unwrap().len();
    figure("a game in the file, with `record: ends`", format!("{} bytes", bytes / games), "none");
}

/// Makes `db` shard `number` of `count` of a match of `games` games. One seed is played, at a
/// length that fills a `record: ends`, and its rows are copied to the other seeds under random ids.
fn stock(dir: &TestDir, db: &str, games: u64, (number, count): (u64, u64)) {
    if !dir.path("sample.db").exists() {
        load::write_manifest(dir, 1050);
        dir.arena("run load.yaml --games 1 --db sample.db").ok();
    }
    std::fs::copy(dir.path("sample.db"), dir.path(db)).unwrap();
    let seeds = games / load::CONTESTANTS;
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
    Connection::open(dir.path(db)).unwrap().execute_batch(&sql).unwrap();
}

fn play() {
    const GAMES: u32 = 4;
    let dir = TestDir::new();
    for bot in ["dellacherie", "dt10"] {
        let flags = format!("--games {GAMES} --jobs 1 --record full --db {bot}.db");
        let (seconds, _) = timed(|| dir.arena(&format!("run {bot} {flags}")).ok());
        let (verify_seconds, _) = timed(|| dir.arena(&format!("verify --db {bot}.db")).ok());
        let (pieces, bytes): (f64, f64) = Connection::open(dir.path(&format!("{bot}.db")))
            .unwrap()
            .query_row(
                "SELECT total(pieces),
                        total(length(record)) + (SELECT total(length(bytes)) FROM record_parts)
                 FROM games",
                [],
                |row| row.try_into(),
            )
            .unwrap();
        let games = f64::from(GAMES);
        figure(
            &format!("a default game of {bot}"),
            format!(
                "{:.0} pieces, {:.2} s to play, {:.3} s to verify",
                pieces / games,
                seconds / games,
                verify_seconds / games
            ),
            "none",
        );
        figure("its full record", format!("{:.2} bytes a piece", bytes / pieces), "at most 3");
    }
}
