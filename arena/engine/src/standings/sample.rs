//! The games that every contestant has played, laid out for sums and paired differences.

use std::ops::Range;
use std::time::Duration;

use tetris_sdk::End;

use super::estimate::{Estimate, t95};
use crate::model::results::{Results, Summary};
use crate::model::spec::Ranking;

/// Points as a share of the best on the same game.
pub fn relative(points: f64, best: f64) -> f64 {
    if best == 0.0 { 1.0 } else { points / best }
}

/// A contestant's sums over the compared games.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub points: u64,
    pub pieces: u64,
    pub rows: u64,
    pub think: Duration,
    pub interpreted: Duration,
    ends: [u64; End::ALL.len()],
}

impl Tally {
    pub(super) fn add(&mut self, game: &Summary) {
        self.points = self.points.saturating_add(game.score.points);
        self.pieces = self.pieces.saturating_add(game.score.pieces);
        self.rows = self.rows.saturating_add(game.score.rows);
        self.think = self.think.saturating_add(game.think);
        self.interpreted = self.interpreted.saturating_add(game.interpreted);
        if let Some(at) = End::ALL.iter().position(|&end| end == game.end) {
            self.ends[at] += 1;
        }
    }

    /// In microseconds. `None` if no piece has locked.
    pub fn think_per_piece(&self) -> Option<f64> {
        (self.pieces > 0).then(|| self.think.as_secs_f64() * 1e6 / self.pieces as f64)
    }

    /// Every kind of end, with how many games had it. `won` is listed only if a game had it.
    pub fn ends(&self) -> impl Iterator<Item = (End, u64)> + use<> {
        End::ALL.iter().copied().zip(self.ends).filter(|&(end, count)| end != End::Won || count > 0)
    }
}

/// One seed of one scenario.
#[derive(Clone, Copy, Debug)]
struct Round {
    game: u64,
    /// Counted from the sample's first.
    scenario: usize,
    best: f64,
}

#[derive(Clone, Debug)]
pub struct Sample {
    scenarios: Range<usize>,
    /// Seed by seed.
    rounds: Vec<Round>,
    /// By contestant, then by round.
    points: Vec<Vec<f64>>,
    tallies: Vec<Tally>,
    /// How many rounds each scenario has.
    counts: Vec<usize>,
    /// From the root of the seeds' squared residuals to the interval's half-width.
    factor: Option<f64>,
}

impl Sample {
    pub fn overall(results: &Results) -> Self {
        Self::new(results, 0..results.of.scenarios.len())
    }

    pub fn scenario(results: &Results, index: usize) -> Self {
        Self::new(results, index..index + 1)
    }

    pub(super) fn new(results: &Results, scenarios: Range<usize>) -> Self {
        let (of, contestants) = (&results.of, results.of.contestants.len());
        let planned = of.games as usize * scenarios.len();
        let mut sample = Self {
            scenarios: scenarios.clone(),
            rounds: Vec::new(),
            points: (0..contestants).map(|_| Vec::with_capacity(planned)).collect(),
            tallies: vec![Tally::default(); contestants],
            counts: vec![0; scenarios.len()],
            factor: None,
        };
        for game in 0..of.games {
            for (at, scenario) in scenarios.clone().enumerate() {
                let first = (game as usize * of.scenarios.len() + scenario) * contestants;
                sample.add(game, at, &results.games[first..first + contestants]);
            }
        }
        let seeds = sample.rounds.chunk_by(|a, b| a.game == b.game).count();
        // A scenario's one game says nothing of how its scores spread.
        if !sample.counts.contains(&1) {
            let correction = (seeds as f64 / (seeds as f64 - 1.0)).sqrt();
            sample.factor = t95(seeds).map(|t| t * correction / sample.rounds.len() as f64);
        }
        sample
    }

    fn add(&mut self, game: u64, scenario: usize, played: &[Option<Summary>]) {
        if played.iter().any(Option::is_none) {
            return;
        }
        let mut best = 0;
        for (contestant, summary) in played.iter().flatten().enumerate() {
            self.tallies[contestant].add(summary);
            self.points[contestant].push(summary.score.points as f64);
            best = best.max(summary.score.points);
        }
        self.counts[scenario] += 1;
        self.rounds.push(Round { game, scenario, best: best as f64 });
    }

    /// The indices of the scenarios that it covers.
    pub fn scenarios(&self) -> Range<usize> {
        self.scenarios.clone()
    }

    /// How many games of each contestant it holds.
    pub fn games(&self) -> u64 {
        self.rounds.len() as u64
    }

    pub fn tally(&self, contestant: usize) -> Tally {
        self.tallies[contestant]
    }

    /// What this ranking goes by, game by game.
    pub fn values(&self, contestant: usize, ranking: Ranking) -> impl Iterator<Item = f64> {
        (0..self.rounds.len()).map(move |round| self.value(contestant, round, ranking))
    }

    /// The mean of what this ranking goes by.
    pub fn score(&self, contestant: usize, ranking: Ranking) -> Estimate {
        self.estimate(|round| self.value(contestant, round, ranking))
    }

    /// How far `a` is ahead of `b`, paired game by game.
    pub fn lead(&self, a: usize, b: usize, ranking: Ranking) -> Estimate {
        self.estimate(|round| self.value(a, round, ranking) - self.value(b, round, ranking))
    }

    fn value(&self, contestant: usize, round: usize, ranking: Ranking) -> f64 {
        let (points, best) = (self.points[contestant][round], self.rounds[round].best);
        match ranking {
            Ranking::Total | Ranking::Rating => points,
            Ranking::Relative => relative(points, best),
        }
    }

    /// Scenarios are chosen, and only seeds are drawn. So a game is measured from the mean of its
    /// own scenario, and the games of one seed, which may share their pieces, count as one value.
    fn estimate(&self, value: impl Fn(usize) -> f64) -> Estimate {
        let mut means = vec![0.0; self.counts.len()];
        for (at, round) in self.rounds.iter().enumerate() {
            means[round.scenario] += value(at);
        }
        let mean = (self.games() > 0).then(|| means.iter().sum::<f64>() / self.games() as f64);
        means.iter_mut().zip(&self.counts).for_each(|(sum, &count)| *sum /= count.max(1) as f64);

        let (mut squares, mut residual) = (0.0, 0.0);
        for (at, round) in self.rounds.iter().enumerate() {
            residual += value(at) - means[round.scenario];
            if self.rounds.get(at + 1).is_none_or(|next| next.game != round.game) {
                (squares, residual) = (squares + residual * residual, 0.0);
            }
        }
        Estimate { mean, ci95: self.factor.map(|factor| factor * f64::sqrt(squares)) }
    }
}
