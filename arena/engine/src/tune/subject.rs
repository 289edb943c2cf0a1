//! The contestant that is being tuned, and how its candidates get their points.

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use tetris_common::{bad_input, text};
use tetris_entry::program::{Kind, Program};
use tetris_player::{Abilities, Params, Refusal};
use tetris_sdk::End;

use super::space::{Axis, Space, SpaceOptions, number};
use crate::model::spec::{Limits, Scenario};
use crate::model::version::Version;
use crate::model::versus::WIN;
use crate::runner::{self, Job, Scheduler};
use crate::schedule::Admitted;
use crate::standings::relative;

/// The length of the game that shows whether a script can use a fraction.
const TRIAL_PIECES: u64 = 20;

pub struct Subject {
    pub program: Program,
    pub space: Space,
    pub scenarios: Vec<Arc<Scenario>>,
    pub limits: Limits,
    /// Whom every candidate meets in versus.
    pub opponent: Option<Arc<Version>>,
    pub scheduler: Scheduler,
    has_failed: Cell<bool>,
}

impl Subject {
    /// Settles the space, and makes sure that the contestant takes params from all over it.
    pub fn new(
        admitted: &Admitted,
        options: &SpaceOptions,
        scenarios: &[Scenario],
        limits: Limits,
        opponent: Option<Arc<Version>>,
        mut scheduler: Scheduler,
    ) -> Result<Self> {
        let Version { program, params, .. } = &*admitted.version;
        let is_versus = scenarios[0].is_versus;
        let builtin = match &program.kind {
            Kind::Builtin { name, .. } if is_versus => {
                tetris_bots::find(name).map(|it| it.in_versus())
            }
            Kind::Builtin { name, .. } => tetris_bots::find(name),
            _ => None,
        };
        let weights = match builtin.map(|builtin| (builtin.numeric_params)()) {
            Some(params) => {
                Some(params.into_iter().map(|(key, value)| (key.into(), value)).collect())
            }
            None => admitted.abilities.weights.clone(),
        };
        let space = match &weights {
            Some(weights) if is_versus => Space::new(weights, params, options)?.nonlinear(),
            Some(weights) => Space::new(weights, params, options)?,
            None => Space::new(&script_defaults(&admitted.abilities, options), params, options)?
                .nonlinear(),
        };
        let is_weight = |axis: &Axis| weights.iter().flatten().any(|(key, _)| *key == axis.key);
        // The arena's own code plays these, and a runner would cost as much as a short game.
        scheduler.in_process |=
            !is_versus && (builtin.is_some() || space.axes.iter().all(is_weight));
        let mut subject = Self {
            program: program.clone(),
            space,
            scenarios: scenarios.iter().cloned().map(Arc::new).collect(),
            limits,
            opponent: is_versus.then(|| opponent.unwrap_or_else(|| admitted.version.clone())),
            scheduler,
            has_failed: Cell::new(false),
        };
        for index in 0..subject.space.axes.len() {
            subject.fit_axis(index, admitted)?;
        }
        Ok(subject)
    }

    /// Makes an axis whole if the contestant cannot use a fraction, then tries its start and ends.
    fn fit_axis(&mut self, index: usize, admitted: &Admitted) -> Result<()> {
        let mut axis = self.space.axes[index].clone();
        let (key, given) = (axis.key.clone(), &admitted.version.params);
        let version = |value: String| {
            let others = given.iter().filter(|param| !param.0.eq_ignore_ascii_case(&key));
            self.version(others.cloned().chain([(key.clone(), value)]).collect())
        };
        let refusal = |value: String| -> Result<Option<Refusal>> {
            let rules = self.scenarios[0].rules();
            Ok(runner::probe(&version(value), rules, self.limits, &*self.scheduler.host)?.err())
        };
        // A script finds out only in play that an index or a loop's end is a fraction.
        let may_be_an_index = has_integer_default(&admitted.abilities, &key);
        let fails = |axis: &Axis| -> Result<bool> {
            let start = axis.text(axis.start);
            Ok(refusal(start.clone())?.is_some()
                || may_be_an_index && self.crashes(version(start))?)
        };
        let mut whole = axis.clone();
        if fails(&axis)? && whole.make_whole().is_ok() && !fails(&whole)? {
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

    /// Whether this version crashes in a short game.
    fn crashes(&self, version: Arc<Version>) -> Result<bool> {
        let scenario =
            Scenario { max_pieces: Some(TRIAL_PIECES), ..Scenario::clone(&self.scenarios[0]) };
        let (scenario, limits) = (Arc::new(scenario), self.limits);
        let job = Job::new(version, scenario, 1, limits);
        let mut has_crashed = false;
        self.scheduler.play([((), job)], |(), outcome| {
            has_crashed = outcome.end == End::Crashed;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(has_crashed)
    }

    pub fn version(&self, params: Params) -> Arc<Version> {
        Arc::new(Version::new(self.program.clone(), params))
    }

    /// The points of these versions on these seeds in each scenario, in order. In versus they are
    /// the percentage of the points of a game from each seat. If the deadline or Ctrl-C comes
    /// first, the list stops at the first game that had not ended.
    pub fn points(
        &self,
        games: &[(Arc<Version>, u64)],
        deadline: Option<Instant>,
    ) -> Result<Vec<Vec<f64>>> {
        let seats = 1 + usize::from(self.opponent.is_some());
        let count = self.scenarios.len() * seats;
        let job = |index: usize| {
            let ((version, seed), scenario) =
                (&games[index / count], &self.scenarios[index % count / seats]);
            let job = Job::new(version.clone(), scenario.clone(), *seed, self.limits);
            (index, Job { opponent: self.opponent.clone(), seat: index % seats, ..job })
        };
        let scale = if self.opponent.is_some() { 50.0 / WIN as f64 } else { 1.0 };
        let mut points = vec![None; games.len() * count];
        self.scheduler.play_until(deadline, (0..points.len()).map(job), |index, outcome| {
            points[index] = Some(scale * outcome.score.points as f64);
            if matches!(outcome.end, End::Crashed | End::Hung) && !self.has_failed.replace(true) {
                let (version, seed) = &games[index / count];
                self.scheduler.host.warn(&format!(
                    "a candidate {}, and keeps the points that it had; later ones are not \
                     reported: {}\n  with --seed {seed} {}",
                    outcome.end,
                    text::printable(outcome.detail.as_deref().unwrap_or("no detail")),
                    super::paste::flags(&version.params)
                ));
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let scenarios = |points: &[Option<f64>]| {
            points.chunks(seats).map(|it| it.iter().copied().sum::<Option<f64>>()).collect()
        };
        Ok(points.chunks(count).map_while(scenarios).collect())
    }
}

/// One number for each of these games. With several scenarios it is the mean of the relative scores,
/// in percent of the best version on the same seed.
pub fn scores(games: &[(Arc<Version>, u64)], points: &[Vec<f64>]) -> Vec<f64> {
    let mut best = HashMap::<(u64, usize), f64>::new();
    for ((_, seed), points) in games.iter().zip(points) {
        for (scenario, &points) in points.iter().enumerate() {
            let best = best.entry((*seed, scenario)).or_default();
            *best = best.max(points);
        }
    }
    let score = |((_, seed), points): (&(_, u64), &Vec<f64>)| match points[..] {
        [only] => only,
        _ => {
            let shares =
                points.iter().enumerate().map(|(at, &own)| relative(own, best[&(*seed, at)]));
            100.0 * shares.sum::<f64>() / points.len() as f64
        }
    };
    games.iter().zip(points).map(score).collect()
}

/// Each param that a script reads with a default, and that default.
fn defaults(abilities: &Abilities) -> impl Iterator<Item = (&String, &String)> {
    abilities.params.iter().flatten().filter_map(|(key, default)| Some((key, default.as_ref()?)))
}

/// The numbers of constant maps are searched if they are named, or if the script has no numeric param.
fn script_defaults(abilities: &Abilities, options: &SpaceOptions) -> Vec<(String, f64)> {
    let numeric = |(key, default): (&String, &String)| Some((key.clone(), number(default)?));
    let mut all: Vec<_> = defaults(abilities).filter_map(numeric).collect();
    if all.is_empty() || !options.ranges.is_empty() {
        let is_wanted = |key: &str| {
            options.ranges.is_empty() || options.ranges.iter().any(|range| range.is_for(key))
        };
        let constants = abilities.constants.iter().filter(|(key, _)| is_wanted(key));
        all.extend(constants.filter_map(|(key, default)| numeric((key, default))));
    }
    all
}

fn has_integer_default(abilities: &Abilities, key: &str) -> bool {
    let constants = abilities.constants.iter().map(|(name, default)| (name, default));
    defaults(abilities)
        .chain(constants)
        .any(|(name, default)| name == key && default.parse::<i64>().is_ok())
}
