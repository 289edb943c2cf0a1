//! Finds ranks that the machine may have decided: those that change once every timed game is
//! scaled to the same amount of computing.

use std::ops::Range;

use tetris_sdk::End;

use super::Leaderboard;
use crate::model::results::{Results, Summary};
use crate::model::spec::Ranking;

/// The machine's speed is measured no better than this, so a smaller advantage is not reported.
const MIN_ADVANTAGE: f64 = 0.02;

/// Two contestants whose order depends on the conditions of their games.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Upset {
    /// The indices of the contestants in the match.
    pub favoured: usize,
    pub hindered: usize,
    /// How much the conditions raised one score against the other. 0.1 is a tenth.
    pub advantage: f64,
}

/// The highest such pair of a leaderboard, which ranks these scenarios.
pub fn upset(results: &Results, scenarios: Range<usize>, board: &Leaderboard<'_>) -> Option<Upset> {
    let scores = scores(results, scenarios);
    let pair = |favoured: usize, hindered: usize| {
        let (above, below) = (scores[favoured], scores[hindered]);
        let advantage = (above.actual / above.scaled) / (below.actual / below.scaled) - 1.0;
        let is_upset = below.scaled > above.scaled && advantage >= MIN_ADVANTAGE;
        is_upset.then_some(Upset { favoured, hindered, advantage })
    };
    board.rows.iter().find_map(|above| {
        let mut others = board.rows.iter().filter(|below| below.rank >= above.rank);
        others.find_map(|below| pair(above.index, below.index))
    })
}

/// The sum of what the ranking goes by.
#[derive(Clone, Copy, Default)]
struct Score {
    actual: f64,
    /// If every game of a seed had had that seed's mean computing power.
    scaled: f64,
}

/// By contestant, over the games that all have played.
fn scores(results: &Results, scenarios: Range<usize>) -> Vec<Score> {
    let of = &results.of;
    let mut scores = vec![Score::default(); of.contestants.len()];
    if of.is_versus() || of.scenarios[scenarios.clone()].iter().all(|scenario| !scenario.is_timed())
    {
        return scores;
    }
    let rounds = results.games.chunks(of.contestants.len()).zip((0..of.scenarios.len()).cycle());
    for (round, scenario) in rounds {
        if !scenarios.contains(&scenario) || round.iter().any(Option::is_none) {
            continue;
        }
        let games = || round.iter().flatten();
        let mean_power =
            games().filter_map(power).sum::<f64>() / games().filter_map(power).count() as f64;
        let actual = |game: &Summary| game.score.points as f64;
        // More computing earns more points only in a game that the clock ended.
        let scaled = |game: &Summary| match power(game) {
            Some(power) if game.end == End::OutOfTime => actual(game) * mean_power / power,
            _ => actual(game),
        };
        let best_actual = games().map(actual).fold(0.0, f64::max);
        let best_scaled = games().map(scaled).fold(0.0, f64::max);
        let value = |points: f64, best: f64| match of.ranking {
            Ranking::Total | Ranking::Rating => points,
            Ranking::Relative if best == 0.0 => 1.0,
            Ranking::Relative => points / best,
        };
        for (score, game) in scores.iter_mut().zip(games()) {
            score.actual += value(actual(game), best_actual);
            score.scaled += value(scaled(game), best_scaled);
        }
    }
    scores
}

/// How much computing a second of the game's budget bought, if that was measured.
fn power(game: &Summary) -> Option<f64> {
    let conditions = game.conditions?;
    let charged_wait = conditions.waited.saturating_sub(conditions.refunded);
    let running = 1.0 - charged_wait.as_secs_f64() / game.think.as_secs_f64();
    // A game that hardly ran at all cannot be scaled with any accuracy.
    let power = conditions.speed * running.clamp(0.05, 1.0);
    (power.is_finite() && power > 0.0).then_some(power)
}
