//! Plays two contestants on the same seeds until it is clear which is better.

mod judge;
mod rivals;
mod sequential;
#[cfg(test)]
mod simulation;
mod sprt;

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;

use crate::manifest::MatchOverrides;
use crate::model::results::{Results, Summary};
use crate::model::spec::Match;
use crate::runner::Scheduler;
use crate::store::Store;

pub use judge::{Conclusion, Judge, Margin};
pub use sprt::{Sprt, elo};

/// A versus game says only who won, so a small margin takes thousands of them.
const VERSUS_MARGIN: Margin = Margin::Percent(5.0);
const SOLO_MARGIN: Margin = Margin::Percent(2.0);

pub struct Comparison {
    pub judge: Judge,
    /// The games that were judged.
    pub results: Results,
    /// How many of them were stored before.
    pub reused: u64,
}

pub struct Options {
    /// One or two, as a command line names them. One alone meets its previous version.
    pub contestants: Vec<String>,
    /// Its `games` is the most that are played.
    pub overrides: MatchOverrides,
    /// Whether to play exactly that many.
    pub is_fixed: bool,
    /// A manifest whose scenarios are played.
    pub scenarios: Option<PathBuf>,
    pub margin: Option<Margin>,
    /// Whether to play every game again, stored or not.
    pub fresh: bool,
    pub db: PathBuf,
}

/// Judges the stored games, and plays others until there is a verdict, the last game or Ctrl-C.
/// `progress` is called before the first game that is played, and after each pair.
pub fn compare(
    options: &Options,
    scheduler: &Scheduler,
    mut progress: impl FnMut(&Judge),
) -> Result<Comparison> {
    let (Options { margin, fresh, .. }, host) = (options, &scheduler.host);
    let mut plan = rivals::plan(options, host)?;
    let each = plan.of.games_per_seed();
    plan.of.games = plan.of.games.next_multiple_of(each);
    if plan.versions[0].id == plan.versions[1].id {
        host.note("these are one version, with the same params, so they share their games");
    }
    let store = &Store::open(&options.db, host.clone())?;
    store.add_contestants(&plan.of.contestants, &plan.versions)?;
    host.catch_interrupts()?;

    let fixed_pairs = options.is_fixed.then_some(plan.of.games / each);
    let judge = match plan.of.is_versus() {
        true => Judge::new(margin.unwrap_or(VERSUS_MARGIN)).for_versus(),
        false => Judge::new(margin.unwrap_or(SOLO_MARGIN)),
    };
    let mut judge = judge.with_plan(plan.of.scenarios.len(), fixed_pairs);
    let machine = crate::model::machine_kind();
    let mut wanted = vec![true; plan.of.slot_count()];
    if !fresh {
        let stored = store.results_of(&plan.of, Some(&machine))?.games;
        for (index, game) in stored.iter().enumerate() {
            let is_timed = plan.of.scenarios[plan.of.slot(index).scenario].is_timed();
            if let Some(game) = game
                && (!is_timed || were_played_together(game, stored[index ^ 1].as_ref()))
            {
                wanted[index] = false;
                judge.hear(plan.of.slot(index), game.score.points);
            }
        }
    }
    if !judge.is_decided() {
        progress(&judge);
        plan.play(store, scheduler, &wanted, |slot, game| {
            if judge.hear(slot, game.score.points) {
                progress(&judge);
            }
            Ok(if judge.is_decided() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })?;
    }
    let judged = Match { games: judge.evidence().pairs() * each, ..plan.of.clone() };
    let reused = wanted[..judged.slot_count()].iter().filter(|&&wanted| !wanted).count() as u64;
    let reused = judged.games_in(reused);
    Ok(Comparison { results: store.results_of(&judged, Some(&machine))?, judge, reused })
}

/// Timed games of different runs met different loads, so their difference says little.
fn were_played_together(game: &Summary, other: Option<&Summary>) -> bool {
    let sitting = |game: &Summary| game.conditions.map(|conditions| conditions.sitting);
    sitting(game).is_some() && sitting(game) == other.and_then(sitting)
}
