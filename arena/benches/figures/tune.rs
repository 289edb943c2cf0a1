//! What `arena tune` reaches from zero weights. The search takes 25 seconds, unless
//! `ARENA_TUNE_TIME` gives it another limit, such as the target's `10m`.

use crate::measure::{figure, timed};
use crate::support::TestDir;

const SCENARIO: &str = "--rules research --height 10";

pub fn run() {
    let (dir, limit) = (TestDir::new(), std::env::var("ARENA_TUNE_TIME").unwrap_or("25s".into()));
    let tune = format!("tune linear {SCENARIO} --jobs 2 --time-limit {limit}");
    let (seconds, found) = timed(|| dir.arena(&tune).ok().stdout);
    let params = found.lines().last().unwrap();
    println!("{}\n{params}", found.lines().next().unwrap());

    let run = format!("run linear {SCENARIO} --games 2000 --in-process --json {params}");
    let standing = &dir.arena(&run).ok().json()["standings"][0];
    let [mean, ci95] = ["mean", "ci95"].map(|key| standing[key].as_f64().unwrap());
    figure(
        &format!("rows on 10x10, seeds 1 to 2000, after tuning for {seconds:.0} s on two cores"),
        format!("{mean:.0} ± {ci95:.0}"),
        "at least 5000 within 600 s",
    );
}
