//! The size and time of a report on 40 contestants and 10,000 games.

use serde_json::json;

use crate::measure::{figure, median, timed};
use crate::support::TestDir;

pub fn run() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/report/crasher.c");
    let player = |at| json!({"name": format!("player-{at}"), "builtin": "dellacherie", "params": {"holes": format!("-{at}.5")}});
    let mut contestants: Vec<_> = (0..39).map(player).collect();
    contestants.push(json!({"path": "crasher.c"}));
    // Most games are long enough to fill a replay.
    let scenario =
        |name, width| json!({"name": name, "width": width, "time": "none", "max_pieces": 399});
    let scenarios = [scenario("classic", 10), scenario("wide", 16)];
    dir.write(
        "cup.yaml",
        json!({"games": 125, "contestants": contestants, "scenarios": scenarios}).to_string(),
    );
    assert_eq!(dir.games("cup.yaml").len(), 10_000);

    let seconds = median((0..3).map(|_| timed(|| dir.arena("report --out report.html").ok()).0));
    let megabytes = dir.read("report.html").len() as f64 / 1e6;
    figure("report on 40 contestants and 10,000 games", format!("{megabytes:.2} MB"), "under 5 MB");
    figure("time to write it", format!("{seconds:.2} s"), "at most 5 s");
}
