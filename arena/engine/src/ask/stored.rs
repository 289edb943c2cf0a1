//! Takes a position from a stored game.

use anyhow::{Context, Result};
use tetris_common::bad_input;
use tetris_common::text::grouped;

use crate::model::record::Replay;
use crate::position::Position;
use crate::store::{Store, StoredGame};

/// The position in which piece `number`, counted from 1, is to be placed.
pub fn position(store: &Store, game: &StoredGame, number: u64) -> Result<Position> {
    let damaged = || format!("cannot read the game {}; `arena verify` checks every game", game.id);
    let mut replay =
        Replay::new(&game.scenario, game.seed, store.record(game.id)?).with_context(damaged)?;
    let locked = |replay: &Replay<_>| replay.game().score().pieces;
    // The number of the last piece that was passed. One that did not lock counts too.
    let mut last = 0;
    while locked(&replay) + 1 < number && replay.game().end().is_none() {
        last = locked(&replay) + 1;
        if replay.step().with_context(damaged)?.is_none() {
            break;
        }
    }
    if number > locked(&replay) + 1 || replay.game().end().is_some() {
        let (id, last) = (game.id, grouped(last));
        return Err(bad_input!("the game {id} ends with piece {last}; give --at 1 to {last}"));
    }
    if number <= locked(&replay) {
        return Err(bad_input!(
            "pieces {} to {} of the game {} were not kept; `arena run --record full` keeps all",
            grouped(last + 1),
            grouped(locked(&replay)),
            game.id
        ));
    }
    Ok(Position::from_game(&game.scenario, replay.game()))
}
