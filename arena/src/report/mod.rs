//! One HTML file that shows a match, offline.
//!
//! Each part of the page has a module, which turns results into plain data for its template in
//! `assets/report`. Each part also limits its own size, and the page says what was left out.

mod axis;
mod ends;
mod frames;
mod head_to_head;
mod page;
mod replays;
mod resolved;
mod scopes;
mod scores;
mod speed;
mod versions;

use anyhow::Result;
use serde_json::json;
use tetris_engine::model::results::Results;
use tetris_engine::standings::Standings;
use tetris_engine::store::Store;

use crate::output::words;

/// The report on `results`, which are from `store`.
pub fn html(store: &Store, results: &Results) -> Result<String> {
    let (of, standings) = (&results.of, Standings::of(results));
    let replays = replays::of(store, &standings)?;
    let scopes = scopes::of(&standings, &replays);
    let faults = ends::faults(store, &standings, &replays)?;
    let notes =
        standings.notes.iter().map(|note| &note.text).chain(&scopes.notes).chain(&replays.notes);
    let content = json!({
        "name": of.name,
        "ranking": of.ranking,
        "plan": words::plan(of),
        "last_run": date(store.last_run(&of.name)?),
        "arena": env!("CARGO_PKG_VERSION"),
        "notes": notes.collect::<Vec<_>>(),
        "close_mark": words::CLOSE_MARK,
        "close_legend": words::CLOSE_LEGEND,
        "nothing_to_rank": words::NOTHING_TO_RANK,
        "scopes": scopes.views,
        "has_replays": !replays.is_empty(),
        "versions": versions::of(store, &standings)?,
        "faults": faults,
        "contestants": of.contestants,
        "manifest": resolved::manifest(of),
        "machines": results.machines,
    });
    page::render(&content, &replays.data)
}

/// As in "2001-01-31 12:00 UTC".
fn date(time: std::time::SystemTime) -> String {
    let stamp = humantime::format_rfc3339_seconds(time).to_string();
    format!("{} {} UTC", &stamp[..10], &stamp[11..16])
}
