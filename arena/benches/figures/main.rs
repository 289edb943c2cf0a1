//! The end-to-end figures of `docs/performance.md`, measured on the built binary.
//!
//! `cargo bench --bench figures` takes them all; section names after `--` take only those.

mod bots;
mod clock;
mod cluster;
mod entries;
mod evaluator;
mod grade;
mod host;
mod load;
mod manifest;
mod measure;
mod protocol;
mod report;
mod results;
mod scripts;
mod serve;
#[expect(dead_code, reason = "the tests use the rest")]
#[path = "../../../tests/serve/site.rs"]
mod site;
mod standings;
#[path = "../../../tests/support.rs"]
mod support;
mod terminal;
mod tune;
mod versus;

const SECTIONS: &[(&str, fn())] = &[
    ("bots", bots::run),
    ("challenge", bots::challenge),
    ("clock", clock::run),
    ("cluster", cluster::run),
    ("entries", entries::run),
    ("evaluator", evaluator::run),
    ("grade", grade::run),
    ("host", host::run),
    ("lifetime", results::lifetime),
    ("listing", results::listing),
    ("load", load::run),
    ("manifest", manifest::run),
    ("protocol", protocol::run),
    ("report", report::run),
    ("scripts", scripts::run),
    ("serve", serve::run),
    ("standings", standings::run),
    ("survival", bots::survival),
    ("terminal", terminal::run),
    ("tune", tune::run),
    ("versus", versus::run),
    ("widths", scripts::widths),
];

fn main() {
    let asked: Vec<String> =
        std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let names: Vec<_> = SECTIONS.iter().map(|(name, _)| *name).collect();
    assert!(
        asked.iter().all(|word| names.contains(&word.as_str())),
        "the sections are {}",
        names.join(", ")
    );
    for (name, run) in SECTIONS {
        if asked.is_empty() || asked.iter().any(|word| word == name) {
            println!("## {name}");
            run();
        }
    }
}
