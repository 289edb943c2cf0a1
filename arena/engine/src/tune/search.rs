//! The search: generations on training seeds, then a final on validation seeds.

use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::hash::Hasher;
use tetris_player::Params;
use tetris_sdk::Rng;

use super::journal::{Generation, Journal, State};
use super::strategy::HEAT;
use super::subject::{Subject, scores};
use crate::model::spec::SEED_LIMIT;
use crate::standings::Estimate;

/// The share of the time limit that is kept for the final.
const FINAL_SHARE: f64 = 0.1;
/// The centres of the last one in this many generations are averaged, which cancels much noise.
const AVERAGED_ONE_IN: usize = 5;
/// How often the files are written, at most. A kill loses this much, or one generation.
const SAVE_EVERY: Duration = Duration::from_millis(500);

/// How much work a search does. All of this may change when one is resumed.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    pub time_limit: Option<Duration>,
    pub generations: Option<usize>,
    /// In the first generation.
    pub candidates: usize,
    pub validation_games: Option<u64>,
}

pub struct Search<'a> {
    pub subject: &'a Subject,
    pub seed: u64,
    pub effort: Effort,
}

/// What a search ends with.
pub struct Found {
    pub params: Params,
    pub is_start: bool,
    /// Unless no seed of the final was played by all.
    pub validation: Option<Validation>,
}

#[derive(Clone, Debug)]
pub struct Validation {
    pub games: usize,
    pub start: Estimate,
    pub tuned: Estimate,
    /// The points of the start and of the result in each scenario.
    pub scenarios: Vec<[Estimate; 2]>,
}

/// Each use of seeds has a stretch of its own, in the upper half of all seeds.
#[derive(Clone, Copy)]
enum Seeds {
    Training,
    Progress,
    Final,
}

impl Seeds {
    fn get(self, search: u64, index: u64) -> u64 {
        const STRETCH: u64 = SEED_LIMIT / 8;
        let first = Rng::new(search).next_u64();
        SEED_LIMIT / 2 + self as u64 * STRETCH + first.wrapping_add(index) % STRETCH
    }
}

impl Search<'_> {
    /// The hash of all that gives a stored state its meaning.
    pub fn key(&self) -> Result<String> {
        let Subject { program, space, scenarios, limits, .. } = self.subject;
        let mut hasher = Hasher::default();
        hasher.part(&program.hash);
        for scenario in scenarios {
            hasher.part(serde_json::to_vec(&(space, scenario, limits, self.seed))?);
        }
        self.subject.opponent.iter().for_each(|opponent| _ = hasher.part(&opponent.id));
        Ok(hasher.hex())
    }

    /// Plays generations until a limit or Ctrl-C, and shows each to `progress`.
    pub fn train(
        &self,
        state: &mut State,
        journal: &Journal,
        mut progress: impl FnMut(&State),
    ) -> Result<()> {
        let (began, spent) = (Instant::now(), state.seconds());
        let deadline = self.effort.time_limit.and_then(|limit| {
            let left = limit.as_secs_f64() * (1.0 - FINAL_SHARE) - spent;
            began.checked_add(Duration::try_from_secs_f64(left.max(0.0)).ok()?)
        });
        let mut saved = began;
        while self.effort.generations.is_none_or(|most| state.generations.len() < most)
            && deadline.is_none_or(|deadline| Instant::now() < deadline)
            && self.generation(state, deadline, || spent + began.elapsed().as_secs_f64())?
        {
            if saved.elapsed() >= SAVE_EVERY {
                journal.save(state, &self.subject.space)?;
                saved = Instant::now();
            }
            progress(state);
        }
        journal.save(state, &self.subject.space)
    }

    /// Adds a generation to `state`, unless it is cut short. It depends on `state` alone, so a
    /// resumed search goes as an unbroken one does.
    fn generation(
        &self,
        state: &mut State,
        deadline: Option<Instant>,
        seconds: impl Fn() -> f64,
    ) -> Result<bool> {
        let (subject, space, played) = (self.subject, &self.subject.space, state.games());
        // Cheap steps find the hill. Near its top the slope is slight, and takes more games to see.
        let heats = (self.effort.candidates + state.generations.len()).div_ceil(HEAT);
        let seed =
            |seeds: Seeds, heat: usize| seeds.get(self.seed, played / HEAT as u64 + heat as u64);
        let draws = state.strategy.draw(heats, &mut Rng::new(!seed(Seeds::Training, 0)));
        let candidates = draws.iter().enumerate().map(|(index, draw)| {
            let params = space.params(&state.strategy.point(draw));
            (subject.version(params), seed(Seeds::Training, index / HEAT))
        });
        // The centre's games are likely the longest, so they start first.
        let centre = subject.version(space.params(&state.strategy.centre));
        let checks = (0..heats).map(|heat| (centre.clone(), seed(Seeds::Progress, heat)));
        // A relative score needs a rival, and the centre's is the start.
        let (start, rivals) =
            (subject.version(space.start()), if subject.scenarios.len() > 1 { heats } else { 0 });
        let rivals = (0..rivals).map(|heat| (start.clone(), seed(Seeds::Progress, heat)));
        let games: Vec<_> = checks.chain(candidates).chain(rivals).collect();
        let points = subject.points(&games, deadline)?;
        if points.len() < games.len() {
            return Ok(false);
        }
        let scores = scores(&games, &points);
        let (validation, training) = scores[..heats + draws.len()].split_at(heats);
        state.strategy.update(&draws, training, space.origin().as_deref());
        space.confine(&mut state.strategy.centre);
        state.generations.push(Generation {
            games: played + draws.len() as u64,
            seconds: seconds(),
            candidates: draws.len(),
            training_mean: mean(training),
            validation_mean: mean(validation),
            spread: state.strategy.spread(),
            centre: state.strategy.centre.clone(),
        });
        Ok(true)
    }

    /// Plays the averaged centre, the last one and the start on the same new seeds.
    pub fn finish(&self, state: &State) -> Result<Found> {
        let space = &self.subject.space;
        let mut finalists =
            vec![space.params(&averaged(state)), space.params(&state.strategy.centre)];
        finalists.retain(|params| *params != space.start());
        finalists.dedup();
        finalists.push(space.start());
        let versions: Vec<_> =
            finalists.iter().map(|params| self.subject.version(params.clone())).collect();

        let seeds = self.effort.validation_games.unwrap_or((state.games() / 32).clamp(10, 2000));
        let games = (0..seeds).flat_map(|index| {
            versions.iter().map(move |one| (one.clone(), Seeds::Final.get(self.seed, index)))
        });
        let time = self.effort.time_limit.map(|limit| limit.mul_f64(FINAL_SHARE));
        let deadline = time.and_then(|time| Instant::now().checked_add(time));
        let games: Vec<_> = games.collect();
        let points = self.subject.points(&games, deadline)?;

        let scores = scores(&games, &points);
        let rounds = scores.chunks_exact(versions.len());
        let estimate = |of: &dyn Fn(&[f64]) -> f64| {
            Estimate::from_values(&rounds.clone().map(of).collect::<Vec<_>>())
        };
        // An earlier finalist is the better bet, and gives way only to a lead that luck hardly explains.
        let winner = (1..versions.len()).fold(0, |best, rival| {
            let lead = estimate(&|round| round[rival] - round[best]);
            let wins = lead.mean.zip(lead.ci95).is_some_and(|(lead, ci95)| lead > ci95 / 2.0);
            if wins { rival } else { best }
        });
        let in_scenario = |scenario: usize, version: usize| {
            let values = points.chunks_exact(versions.len()).map(|round| round[version][scenario]);
            Estimate::from_values(&values.collect::<Vec<_>>())
        };
        let validation = (rounds.len() > 0).then(|| Validation {
            games: rounds.len(),
            start: estimate(&|round| round[versions.len() - 1]),
            tuned: estimate(&|round| round[winner]),
            scenarios: (0..self.subject.scenarios.len())
                .map(|at| [versions.len() - 1, winner].map(|version| in_scenario(at, version)))
                .collect(),
        });
        let is_start = winner == finalists.len() - 1;
        Ok(Found { params: finalists.swap_remove(winner), is_start, validation })
    }
}

fn averaged(state: &State) -> Vec<f64> {
    let count = state.generations.len().div_ceil(AVERAGED_ONE_IN);
    let last = &state.generations[state.generations.len() - count..];
    let average = |axis| last.iter().map(|one| one.centre[axis] / count as f64).sum();
    (0..state.strategy.centre.len()).map(average).collect()
}

fn mean(points: &[f64]) -> f64 {
    points.iter().sum::<f64>() / points.len() as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_uses_share_a_seed_and_none_is_a_seed_that_people_type() {
        for (search, index) in [(0, 0), (1, 0), (1, 1 << 40), (SEED_LIMIT - 1, u64::MAX)] {
            let eighths = [Seeds::Training, Seeds::Progress, Seeds::Final]
                .map(|seeds| seeds.get(search, index) / (SEED_LIMIT / 8));
            assert_eq!(eighths, [4, 5, 6]);
        }
    }
}
