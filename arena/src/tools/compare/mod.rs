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
use tetris_engine::model::results::Results;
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
        for (index, game) in store.results_of(&plan.of, Some(&machine))?.games.iter().enumerate() {
            if let Some(game) = game {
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
