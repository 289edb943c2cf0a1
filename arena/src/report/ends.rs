//! How games ended: the counts of each kind, and every fault with its detail and output.

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Value, json};
use tetris_sdk::End;

use super::replays::Replays;
use crate::output::words;
use crate::standings::{Leaderboard, Standings, is_fault};
use crate::store::Store;
use crate::text::{self, grouped};

/// For all faults together. Every contestant that has any gets an equal part, and its first.
const MOST_BYTES: usize = 1_200_000;
/// What the page's mark-up adds to an entry, and to each game that it names.
const ENTRY_BYTES: usize = 300;
const GAME_BYTES: usize = 80;
const MOST_GAMES_AN_ENTRY: usize = 20;

/// A row a contestant, and a column for each kind of end that occurred.
pub fn counts(board: &Leaderboard<'_>) -> Value {
    let occurred = |end: &End| {
        board
            .rows
            .iter()
            .flat_map(|row| row.tally.ends())
            .any(|(one, count)| one == *end && count > 0)
    };
    let kinds: Vec<_> = End::ALL.iter().copied().filter(occurred).collect();
    let rows = board.rows.iter().map(|row| {
        let cell = |(_, count): (End, u64)| {
            (count > 0).then(
                || json!({"count": grouped(count), "percent": (count * 100).div_ceil(board.games)}),
            )
        };
        let cells = row.tally.ends().filter(|(end, _)| kinds.contains(end)).map(cell);
        json!({"name": row.contestant.name, "cells": cells.collect::<Vec<_>>()})
    });
    json!({"kinds": kinds.iter().map(|end| end.name()).collect::<Vec<_>>(), "rows": rows.collect::<Vec<_>>()})
}

/// Faults that have the same end, detail and output.
struct Entry {
    count: u64,
    games: Vec<Value>,
}

/// For each contestant that has faults, in the standings' order.
pub fn faults(store: &Store, standings: &Standings<'_>, replays: &Replays) -> Result<Vec<Value>> {
    let (results, of) = (standings.results, &standings.results.of);
    let mut by_contestant = vec![Vec::new(); of.contestants.len()];
    for (index, game) in results.games.iter().enumerate() {
        if let Some(game) = game.as_ref().filter(|game| is_fault(game)) {
            by_contestant[of.slot(index).contestant].push((of.slot(index), game));
        }
    }
    let allowance =
        MOST_BYTES / by_contestant.iter().filter(|games| !games.is_empty()).count().max(1);

    let mut views = Vec::new();
    for row in standings.overall.rows.iter().filter(|row| !by_contestant[row.index].is_empty()) {
        let games = &by_contestant[row.index];
        let (mut entries, mut places) = (Vec::new(), HashMap::new());
        let (mut spent, mut shown) = (0, 0);
        for (slot, game) in games {
            if spent >= allowance {
                break;
            }
            let key = (game.end, game.detail.as_deref(), store.game_by_id(game.id)?.output);
            let place = *places.entry(key).or_insert_with_key(|key| {
                spent += ENTRY_BYTES + escaped_size(key.1.unwrap_or("")) + escaped_size(&key.2);
                entries.push((key.clone(), Entry { count: 0, games: Vec::new() }));
                entries.len() - 1
            });
            let entry = &mut entries[place].1;
            (entry.count, shown) = (entry.count + 1, shown + 1);
            if entry.games.len() < MOST_GAMES_AN_ENTRY {
                let scenario = &of.scenarios[slot.scenario].name;
                spent += GAME_BYTES + escaped_size(scenario);
                entry.games.push(json!({
                    "id": game.id.to_string(),
                    "scenario": scenario,
                    "seed": of.seed + slot.game,
                    "has_replay": replays.has(game.id),
                }));
            }
        }
        let view = |((end, detail, output), entry): ((End, Option<&str>, String), Entry)| {
            json!({
                "end": end.name(),
                "detail": detail,
                "output": output,
                "count": words::counted(entry.count, "game"),
                "more": entry.count - entry.games.len() as u64,
                "games": entry.games,
            })
        };
        views.push(json!({
            "contestant": row.contestant.name,
            "entries": entries.into_iter().map(view).collect::<Vec<_>>(),
            "left_out": games.len() - shown,
        }));
    }
    Ok(views)
}

/// At least the bytes that this text takes in the page.
fn escaped_size(text: &str) -> usize {
    let text = text::printable_lines(text);
    text.len() + 5 * text.matches(['<', '>', '&', '"', '\'', '/']).count()
}
