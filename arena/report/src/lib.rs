//! One HTML file that shows a match, offline. This crate only reads a result file, and promises no API.
//!
//! Each part of the page has a module, which turns results into plain data for its template in
//! `assets`. Each part also limits its own size, and the page says what was left out.

mod axis;
mod ends;
mod frames;
mod head_to_head;
mod labels;
mod page;
pub mod parts;
mod replays;
mod resolved;
mod scopes;
mod scores;
mod speed;
mod versions;
mod versus;

use anyhow::Result;
use serde_json::json;
use tetris_common::text;
use tetris_engine::model::results::{GameId, Results};
use tetris_engine::model::spec::RefusedEntry;
use tetris_engine::standings::Standings;
use tetris_engine::store::Store;
use tetris_engine::words;

/// For the reasons of all refused entries together.
const MAX_REASON_CHARACTERS: usize = 500_000;

/// The report on `results`, which are from `store`. The `chosen` games get a replay too.
pub fn html(
    store: &Store,
    results: &Results,
    chosen: &[GameId],
    host: &dyn tetris_common::Host,
) -> Result<String> {
    let (of, standings) = (&results.of, Standings::new(results));
    let replays = replays::choose(store, &standings, chosen, host)?;
    let scopes = scopes::gather(
        &standings,
        &|contestant, scenario| replays.best(contestant, scenario),
        !of.is_versus(),
    );
    let faults = ends::faults(store, &standings, &replays)?;
    let notes =
        standings.notes.iter().map(|note| &note.text).chain(&scopes.notes).chain(&replays.notes);
    let refused = |entry: &RefusedEntry| {
        json!({
            "credit": words::credit(&entry.name, &entry.author),
            "first_line": words::reason(entry).first().cloned().unwrap_or_default(),
            "reason": words::cut(&entry.reason, MAX_REASON_CHARACTERS / of.refused.len()),
        })
    };
    let content = json!({
        "name": of.name,
        "ranking": of.ranking,
        "is_versus": of.is_versus(),
        "plan": words::plan(of),
        "last_run": date(store.last_run(&of.name)?),
        "arena": env!("CARGO_PKG_VERSION"),
        "notes": notes.collect::<Vec<_>>(),
        "close_mark": words::CLOSE_MARK,
        "close_legend": words::CLOSE_LEGEND,
        "nothing_to_rank": words::NOTHING_TO_RANK,
        "scopes": scopes.views,
        "replays": replays.listed,
        "name_in_shell": text::shell_word(&of.name),
        "is_sealed": of.is_sealed(),
        "seal": words::seal(of),
        "refused": of.refused.iter().map(refused).collect::<Vec<_>>(),
        "versions": versions::view(store, &standings)?,
        "faults": faults,
        "contestants": of.contestants,
        "manifest": resolved::manifest(of),
        "machines": results.machines,
    });
    page::render(&content, &replays.data, of.is_versus())
}

/// As in "2001-01-31 12:00 UTC".
pub fn date(time: std::time::SystemTime) -> String {
    let stamp = humantime::format_rfc3339_seconds(time).to_string();
    format!("{} {} UTC", &stamp[..10], &stamp[11..16])
}
