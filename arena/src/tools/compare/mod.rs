//! Plays two contestants on the same seeds until it is clear which is better.

mod judge;
pub mod rivals;
mod sequential;
pub mod show;
#[cfg(test)]
mod simulation;
mod status;

use std::ops::ControlFlow;

use anyhow::Result;
use tetris_engine::common::machine;
use tetris_engine::model::results::{Results, Summary};
use tetris_engine::model::spec::Match;
use tetris_engine::runner::Workers;
use tetris_engine::schedule::Plan;
use tetris_engine::store::Store;

pub use judge::{Judge, Margin};
pub use status::Status;

pub struct Comparison {
    pub judge: Judge,
    /// The games that were judged.
    pub results: Results,
    /// How many of them were stored before.
    pub reused: u64,
}

/// Judges the stored games of a plan with two contestants and one scenario, unless `fresh`, and
/// plays the others until there is a verdict, the plan's end or Ctrl-C.
pub fn play(
    plan: &Plan,
    store: &Store,
    workers: Workers,
    margin: Margin,
    fresh: bool,
) -> Result<Comparison> {
    let (mut judge, machine) = (Judge::new(margin), machine::kind());
    let mut wanted = vec![true; plan.of.slot_count()];
    if !fresh {
        let stored = store.results_of(&plan.of, Some(&machine))?.games;
        let is_timed = plan.of.scenarios[0].time.is_some();
        for (index, game) in stored.iter().enumerate() {
            if let Some(game) = game
                && (!is_timed || were_played_together(game, stored[index ^ 1].as_ref()))
            {
                wanted[index] = false;
                judge.hear(plan.of.slot(index), game.score.points);
            }
        }
    }
    if !judge.is_decided() {
        let mut status = Status::new("playing the first games");
        plan.play(store, workers, &wanted, |slot, game| {
            if judge.hear(slot, game.score.points) {
                status.show(|| show::progress(&judge));
            }
            Ok(if judge.is_decided() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
    }
    let judged = Match { games: judge.evidence().pairs(), ..plan.of.clone() };
    let reused = wanted[..judged.slot_count()].iter().filter(|&&wanted| !wanted).count() as u64;
    Ok(Comparison { results: store.results_of(&judged, Some(&machine))?, judge, reused })
}

/// Timed games of different runs met different loads, so their difference says little.
fn were_played_together(game: &Summary, other: Option<&Summary>) -> bool {
    let sitting = |game: &Summary| game.conditions.map(|conditions| conditions.sitting);
    sitting(game).is_some() && sitting(game) == other.and_then(sitting)
}
