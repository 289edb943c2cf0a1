//! The automatic games of a whole class, and of the reference on the same pieces.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tetris_engine::model::program::Version;
use tetris_engine::model::spec::{Limits, RecordMode, Scenario};
use tetris_engine::runner::{Job, Workers};
use tetris_sdk::{End, Rules};

use crate::console::Progress;

/// The games that each submission plays.
#[derive(Clone, Copy, Debug)]
pub struct Games {
    pub count: u64,
    pub first_seed: u64,
    pub max_pieces: u64,
    pub time: Duration,
}

/// How one contestant's games went.
#[derive(Clone, Debug, Default)]
pub struct Played {
    /// A game that is not played, as an earlier one hung, scores nothing.
    pub mean: f64,
    /// The first game that neither topped out nor reached the limit: its seed, end and detail.
    pub mishap: Option<(u64, End, Option<String>)>,
}

impl Games {
    pub fn play(self, versions: &[Arc<Version>], workers: Workers) -> Result<Vec<Played>> {
        let (time, max_pieces) = (Some(self.time), Some(self.max_pieces));
        let scenario =
            Arc::new(Scenario { time, max_pieces, ..Scenario::standard(Rules::Homework) });
        // A busy machine can take seconds to start a JVM.
        let limits = Limits { startup: Duration::from_secs(15), ..Limits::default() };
        let tallies = RefCell::new(vec![(0, false, None); versions.len()]);
        let seeds = self.first_seed..self.first_seed + self.count;
        let games = seeds.flat_map(|seed| (0..versions.len()).map(move |index| (index, seed)));
        let jobs = games.filter(|&(index, _)| !tallies.borrow()[index].1).map(|(index, seed)| {
            let (version, scenario) = (Arc::clone(&versions[index]), Arc::clone(&scenario));
            ((index, seed), Job { version, scenario, seed, limits, record: RecordMode::Ends })
        });
        let mut progress = Progress::new(self.count * versions.len() as u64);
        workers.play(jobs, |(index, seed), outcome| {
            let (points, has_hung, mishap) = &mut tallies.borrow_mut()[index];
            *points += outcome.score.points;
            *has_hung |= outcome.end == End::Hung;
            let is_first = mishap.as_ref().is_none_or(|&(first, _, _)| seed < first);
            if is_first && !matches!(outcome.end, End::ToppedOut | End::PieceLimit) {
                *mishap = Some((seed, outcome.end, outcome.detail));
            }
            progress.advance();
            Ok(ControlFlow::Continue(()))
        })?;
        let played =
            |(points, _, mishap)| Played { mean: points as f64 / self.count as f64, mishap };
        Ok(tallies.into_inner().into_iter().map(played).collect())
    }
}
