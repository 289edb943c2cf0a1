//! What a versus turn costs the starters, and what compiling gains a script.

use crate::measure::figure;
use crate::support::TestDir;

pub fn run() {
    let dir = TestDir::new();
    let languages = ["rhai", "rust", "c", "python", "java"];
    for language in languages {
        dir.arena(&format!("new {language} --lang {language} --rules versus")).ok();
    }
    let measure = |contestants: &str| {
        let run = format!("run {contestants} --rules versus --games 4 --jobs 1 --json");
        dir.arena(&run).ok().json()["standings"].as_array().unwrap().clone()
    };
    for row in measure(&languages.join(" ")) {
        let time = row["think_us_per_piece"].as_f64().unwrap();
        let name = format!("a move of the starter in {}", row["contestant"]);
        figure(&name, format!("{time:.1} µs, and {} forfeits", row["forfeits"]), "no forfeit");
    }
    let interpreted = measure("rhai rhai --interpret")[0]["think_us_per_piece"].as_f64().unwrap();
    figure("the same script with --interpret", format!("{interpreted:.1} µs"), "none");
}
