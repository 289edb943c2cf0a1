//! How games ended: the counts of each kind, and every fault with its detail and output.

use anyhow::Result;
use serde_json::{Value, json};
use tetris_common::text::{self, grouped};
use tetris_engine::model::results::{Slot, Summary};
use tetris_engine::model::spec::Match;
use tetris_engine::standings::{Leaderboard, Standing, Standings, is_fault};
use tetris_engine::store::Store;
use tetris_engine::words;
use tetris_sdk::End;

use super::replays::Replays;

/// For all faults together. Every contestant that has any gets an equal part, and its first.
const MAX_BYTES: usize = 1_000_000;
/// What the page's mark-up adds to each of these.
const KIND_BYTES: usize = 120;
const OUTPUT_BYTES: usize = 50;
const GAME_BYTES: usize = 60;
/// Of one contestant. Each is a look-up in the result file.
const MAX_GAMES: usize = 2000;
const MAX_GAMES_PER_OUTPUT: usize = 20;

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
        let games = row.versus.as_ref().map_or(board.games, |it| it.record.games);
        let cell = |kind: &End| {
            let count = row.tally.ends().find(|(end, _)| end == kind).map_or(0, |(_, count)| count);
            (count > 0)
                .then(|| json!({"count": grouped(count), "percent": (count * 100).div_ceil(games)}))
        };
        let cells = kinds.iter().map(cell);
        json!({"name": row.contestant.name, "cells": cells.collect::<Vec<_>>()})
    });
    json!({"kinds": kinds.iter().map(|end| end.name()).collect::<Vec<_>>(), "rows": rows.collect::<Vec<_>>()})
}

/// A contestant's faults that have the same end and detail, by their output.
struct Kind<'a> {
    end: End,
    detail: Option<&'a str>,
    outputs: Vec<Output>,
}

struct Output {
    /// `None` if there was no room for it.
    text: Option<String>,
    is_withheld: bool,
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
    let faulty: Vec<_> =
        standings.overall.rows.iter().filter(|row| !by_contestant[row.index].is_empty()).collect();
    let view = |row: &&Standing<'_>| {
        let games = &by_contestant[row.index];
        let kinds = gather(store, of, games, MAX_BYTES / faulty.len(), replays)?;
        Ok(json!({
            "contestant": row.contestant.name,
            "kinds": kinds.iter().map(Kind::view).collect::<Vec<_>>(),
            "left_out": games.len() as u64 - kinds.iter().map(Kind::count).sum::<u64>(),
        }))
    };
    faulty.iter().map(view).collect()
}

/// Takes games until they fill `allowance` bytes of the page. The last quarter of that is for
/// details alone, so that a flood of output does not hide them.
fn gather<'a>(
    store: &Store,
    of: &Match,
    games: &[(Slot, &'a Summary)],
    allowance: usize,
    replays: &Replays,
) -> Result<Vec<Kind<'a>>> {
    let (mut kinds, mut spent) = (Vec::<Kind<'_>>::new(), 0);
    for (slot, game) in games.iter().take(MAX_GAMES) {
        let (end, detail) = (game.end, game.detail.as_deref());
        let has_room = spent < allowance / 4 * 3;
        let kind = find_or_add(
            &mut kinds,
            |kind| (kind.end, kind.detail) == (end, detail),
            || {
                spent += KIND_BYTES + escaped_size(detail.unwrap_or_default());
                Kind { end, detail, outputs: Vec::new() }
            },
        );
        let listed = has_room.then(|| store.listed_game(game.id)).transpose()?;
        let is_withheld = listed.as_ref().map_or(of.is_sealed(), |game| game.is_output_withheld);
        let text = listed.map(|game| game.output);
        let output = find_or_add(
            &mut kind.outputs,
            |output| output.text == text && output.is_withheld == is_withheld,
            || {
                spent += OUTPUT_BYTES + text.as_deref().map_or(0, escaped_size);
                Output { text: text.clone(), is_withheld, count: 0, games: Vec::new() }
            },
        );
        output.count += 1;
        if output.games.len() < MAX_GAMES_PER_OUTPUT {
            let scenario = &of.scenarios[slot.scenario].name;
            spent += GAME_BYTES + escaped_size(scenario);
            output.games.push(json!({
                "id": game.id.to_string(),
                "scenario": scenario,
                "seed": words::seed(of, slot.game),
                "link": replays.link(slot.contestant, game.id),
            }));
        }
        if spent >= allowance {
            break;
        }
    }
    Ok(kinds)
}

fn find_or_add<T>(
    items: &mut Vec<T>,
    is_it: impl Fn(&T) -> bool,
    make: impl FnOnce() -> T,
) -> &mut T {
    let at = items.iter().position(is_it).unwrap_or_else(|| {
        items.push(make());
        items.len() - 1
    });
    &mut items[at]
}

impl Kind<'_> {
    fn count(&self) -> u64 {
        self.outputs.iter().map(|output| output.count).sum()
    }

    fn view(&self) -> Value {
        let output = |Output { text, is_withheld, count, games }: &Output| {
            let more = count - games.len() as u64;
            json!({"output": text, "is_withheld": is_withheld, "games": games, "more": more})
        };
        json!({
            "end": self.end.name(),
            "detail": self.detail,
            "count": tetris_common::text::counted(self.count(), "game"),
            "outputs": self.outputs.iter().map(output).collect::<Vec<_>>(),
        })
    }
}

/// At least the bytes that this text takes in the page.
fn escaped_size(text: &str) -> usize {
    let text = text::printable_lines(text);
    text.len() + 5 * text.matches(['<', '>', '&', '"', '\'', '/']).count()
}
