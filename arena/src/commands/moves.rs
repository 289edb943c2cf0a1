//! `arena games ID --moves`.

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::table::Cell;
use tetris_common::text::grouped;
use tetris_engine::model::record::{Moves, PlayedMove, Replay};
use tetris_engine::model::versus;
use tetris_engine::store::{Store, StoredGame};
use tetris_sdk::Feature;
use tetris_sdk::versus::{Lock, Move};

use crate::note;
use crate::output::{Format, TableStream};

const KEYS: [&str; 9] =
    ["number", "piece", "shape", "turns", "column", "row", "points", "total_points", "skipped"];
const VERSUS_KEYS: [&str; 10] = [
    "number",
    "piece",
    "orientation",
    "x",
    "y",
    "spin",
    "rows_cleared",
    "attack",
    "sent",
    "garbage",
];

/// Prints a row for each piece that locked.
pub fn print(store: &Store, game: &StoredGame, format: Format, limit: u64) -> Result<()> {
    let damaged = |error| {
        bad_input!(
            "the record of the game {} cannot be replayed ({error}); `arena verify` checks {}",
            game.id,
            store.path().display()
        )
    };
    if let Some(seat) = &game.scenario.seat {
        let mut replay = versus::Replay::new(&game.scenario, game.seed, store.record(game.id)?)
            .map_err(damaged)?;
        let mut table = TableStream::new(VERSUS_KEYS, format);
        for number in 1..=limit {
            let Some(locks) = replay.step().map_err(damaged)? else { break };
            locks[seat.number].iter().try_for_each(|lock| table.row(versus_cells(number, lock)))?;
        }
        return table.finish();
    }
    let replay = Replay::new(&game.scenario, game.seed, store.record(game.id)?).map_err(damaged)?;
    let keys = KEYS.into_iter().chain(Feature::ALL.iter().map(|feature| feature.name()));
    let (mut moves, mut table) = (Moves::new(replay), TableStream::new(keys, format));
    let mut gaps = Vec::new();
    for _ in 0..limit {
        let Some(played) = moves.read().map_err(damaged)? else { break };
        let number = played.score.pieces;
        gaps.extend((played.skipped > 0).then(|| (number - played.skipped, number - 1)));
        table.row(cells(&played))?;
    }
    table.finish()?;
    for (first, last) in gaps {
        note!(
            "the record has a gap: pieces {} to {} are missing; play with `record: full` to keep \
             every move",
            grouped(first),
            grouped(last)
        );
    }
    Ok(())
}

fn cells(played: &PlayedMove) -> impl Iterator<Item = Cell> {
    let PlayedMove { lock, score, .. } = played;
    let cells: [Cell; KEYS.len()] = [
        Cell::Plain(score.pieces),
        lock.piece.get().into(),
        lock.shape.to_string().into(),
        Cell::Plain(played.turns.get() as u64),
        Cell::Plain(lock.position.column as u64),
        Cell::Plain(lock.position.row as u64),
        played.points.into(),
        score.points.into(),
        played.skipped.into(),
    ];
    let feature = |&feature: &Feature| match feature {
        Feature::LandingHeight => Cell::Number(played.features.get(feature), 1),
        _ => Cell::Count(played.features.get(feature) as u64),
    };
    cells.into_iter().chain(Feature::ALL.iter().map(feature))
}

fn versus_cells(number: u64, lock: &Lock) -> impl Iterator<Item = Cell> {
    let Move { location: at, spin } = lock.played;
    let [x, y] = [at.x, at.y].map(|coordinate| Cell::Plain(coordinate as u64));
    let counts = [lock.clear.rows, lock.clear.attack, lock.sent, lock.garbage.len() as u32];
    let cells = [
        Cell::Plain(number),
        at.piece.name().into(),
        at.orientation.name().into(),
        x,
        y,
        spin.name().into(),
    ];
    cells.into_iter().chain(counts.map(|count| Cell::Count(count.into())))
}
