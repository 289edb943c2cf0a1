//! The memory of a long listing, and how well lifetimes are estimated from short games.

use serde_json::Value;

use crate::measure::{figure, seconds_and_megabytes};
use crate::standings::{multiply, played};
use crate::support::TestDir;

pub fn listing() {
    let dir = played();
    multiply(&dir, "large.db", 1_000_000);
    for flags in ["--format json", "--format csv", "--format json --match cup"] {
        let mut command = dir.command(&format!("games --db large.db {flags}"));
        let (seconds, megabytes) = seconds_and_megabytes(&mut command);
        let name = format!("listing a million games with {flags}");
        figure(&name, format!("{megabytes:.0} MB in {seconds:.1} s"), "under 100 MB");
    }
}

/// The games are untimed, so these figures are the same on every machine.
pub fn lifetime() {
    let dir = TestDir::new();
    let standing = |flags: &str| {
        let arguments = format!("run dt10 --rules research --height 10 --json {flags}");
        dir.arena(&arguments).ok().json()["standings"][0].clone()
    };
    let number = |value: &Value| value.as_f64().unwrap();
    let full = standing("--games 2000");
    let (mean, ci95) = (number(&full["mean"]), number(&full["ci95"]));
    figure(
        "dt10 on 10x10, mean of 2,000 full games",
        format!("{mean:.0} ± {ci95:.0} rows"),
        "none",
    );
    for max_pieces in [500, 2000, 10_000] {
        // These are the same games, cut short, so the luck of the seeds is on both sides.
        let short = standing(&format!("--games 2000 --max-pieces {max_pieces}"));
        let [estimate, low, high] =
            ["mean", "low", "high"].map(|key| number(&short["lifetime"][key]));
        figure(
            &format!("2,000 games of at most {max_pieces} pieces"),
            format!(
                "mean {:.0}, lifetime {estimate:.0} ({low:.0} to {high:.0})",
                number(&short["mean"])
            ),
            "the interval holds the mean of full games",
        );
    }
}
