//! The contestant that is being tuned, and how its candidates get their points.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use tetris_engine::bad_input;
use tetris_engine::common::text;
use tetris_engine::model::program::{Kind, Program, Version};
use tetris_engine::model::spec::{Limits, Params, RecordMode, Scenario};
use tetris_engine::player::Refusal;
use tetris_engine::runner::{self, Job, Workers};
use tetris_engine::schedule::Admitted;
use tetris_sdk::End;

use super::space::{Axis, Space, SpaceFlags};
use crate::console::Console;
use crate::warn;

pub struct Subject {
    pub program: Program,
    pub space: Space,
    pub scenario: Arc<Scenario>,
    pub limits: Limits,
    pub workers: Workers,
    has_failed: Cell<bool>,
}

impl Subject {
    /// Settles the space, and makes sure that the contestant takes params from all over it.
    pub fn new(
        admitted: &Admitted,
        flags: &SpaceFlags,
        scenario: Scenario,
        limits: Limits,
        mut workers: Workers,
    ) -> Result<Self> {
        let Version { program, params, .. } = &*admitted.version;
        let builtin = match &program.kind {
            Kind::Builtin { name, .. } => tetris_bots::find(name),
            _ => None,
        };
        let defaults = match builtin.map(|builtin| (builtin.numeric_params)()) {
            Some(params) => params.into_iter().map(|(key, value)| (key.into(), value)).collect(),
            None => admitted.abilities.weights.clone().unwrap_or_default(),
        };
        let space = Space::new(&defaults, params, flags)?;
        let is_weight = |axis: &Axis| defaults.iter().any(|(key, _)| *key == axis.key);
        // The arena's own code plays these, and a runner would cost as much as a short game.
        workers.in_process |= builtin.is_some() || space.axes.iter().all(is_weight);
        let mut subject = Self {
            program: program.clone(),
            space,
            scenario: Arc::new(scenario),
            limits,
            workers,
            has_failed: Cell::new(false),
        };
        for index in 0..subject.space.axes.len() {
            subject.fit_axis(index, params)?;
        }
        Ok(subject)
    }

    /// Makes an axis whole if a fraction is refused, then tries its start and its ends.
    fn fit_axis(&mut self, index: usize, given: &Params) -> Result<()> {
        let mut axis = self.space.axes[index].clone();
        let key = axis.key.clone();
        let refusal = |value: String| -> Result<Option<Refusal>> {
            let others = given.iter().filter(|param| !param.0.eq_ignore_ascii_case(&key));
            let version = self.version(others.cloned().chain([(key.clone(), value)]).collect());
            Ok(runner::probe(&version, self.scenario.setup.rules(), self.limits, &Console)?.err())
        };
        let mut whole = axis.clone();
        if refusal(axis.text(axis.start))?.is_some()
            && whole.make_whole().is_ok()
            && refusal(whole.text(whole.start))?.is_none()
        {
            axis = whole;
        }
        for value in axis.ends.into_iter().flat_map(<[f64; 2]>::from).chain([axis.start]) {
            if let Some(Refusal { message, .. }) = refusal(axis.text(value))? {
                return Err(bad_input!("cannot try {key}={}: {message}", axis.text(value)));
            }
        }
        self.space.axes[index] = axis;
        Ok(())
    }

    pub fn version(&self, params: Params) -> Arc<Version> {
        Arc::new(Version::new(self.program.clone(), params))
    }

    /// The points of these versions on these seeds, in order. If the deadline or Ctrl-C comes
    /// first, the list stops at the first game that had not ended.
    pub fn points(
        &self,
        games: &[(Arc<Version>, u64)],
        deadline: Option<Instant>,
    ) -> Result<Vec<f64>> {
        let jobs = games.iter().map(|(version, seed)| Job {
            version: Arc::clone(version),
            scenario: Arc::clone(&self.scenario),
            seed: *seed,
            limits: self.limits,
            record: RecordMode::Ends,
        });
        let mut points = vec![None; games.len()];
        self.workers.play_until(deadline, jobs.enumerate(), |index, outcome| {
            points[index] = Some(outcome.score.points as f64);
            if matches!(outcome.end, End::Crashed | End::Hung) && !self.has_failed.replace(true) {
                let (version, seed) = &games[index];
                warn!(
                    "a candidate {}, and keeps the points that it had; later ones are not \
                     reported: {}\n  with --seed {seed} {}",
                    outcome.end,
                    text::printable(outcome.detail.as_deref().unwrap_or("no detail")),
                    super::paste::flags(&version.params)
                );
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(points.into_iter().map_while(|points| points).collect())
    }
}
