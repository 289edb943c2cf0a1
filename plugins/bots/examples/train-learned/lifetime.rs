//! Estimates the mean number of rows in a game in seconds, where whole games would take hours.
//!
//! This is splitting, a method for rare events. One long game is played. When it gets into danger
//! it is copied, and the copies share its weight; a copy ends when it is safer than where it was
//! made. The weight that tops out is an unbiased count of lost games.

use tetris_sdk::Rng;

use crate::model::network::{BIT, Network};
use crate::model::search::Search;
use crate::model::stack::{Stack, TYPES};

const LEVELS: i32 = 12;
const BATCHES: usize = 20;
/// A piece has four cells, and a row takes ten.
const ROWS_PER_PIECE: f64 = 0.4;

pub struct Lifetime {
    pub rows: f64,
    /// The standard error, as a share of `rows`.
    pub relative_error: f64,
}

/// Plays a main game of about this many pieces, and its copies.
pub fn estimate(search: &mut Search, network: &Network, pieces: u64, seed: u64) -> Lifetime {
    let rng = &mut Rng::new(seed);
    let batch = pieces.div_ceil(BATCHES as u64);
    let safe = usual_log_risk(search, network, rng);
    // A game at level n has the weight 2 to the power of -n.
    let spacing = (-safe / LEVELS).max(BIT);
    let level_of = |log_risk: i32| (log_risk.saturating_sub(safe) / spacing).clamp(0, LEVELS);
    let mut main = Stack::default();
    let losses = [(); BATCHES].map(|()| {
        let mut lost = 0.0;
        // Each game has a board, a level, the level below which it ends, and the pieces left.
        let mut games = vec![(main, 0, 0, batch)];
        while let Some((mut stack, mut level, born, left)) = games.pop() {
            for left in (0..left).rev() {
                let Some(choice) = search.choose(network, &stack, rng.below(TYPES)) else {
                    lost += 0.5_f64.powi(level);
                    (stack, level) = (Stack::default(), 0);
                    if born > 0 {
                        break;
                    }
                    continue;
                };
                let next = level_of(choice.log_risk);
                if next < born {
                    break;
                }
                for crossed in level + 1..=next {
                    let copy = (choice.after, next, crossed, left);
                    games.extend(std::iter::repeat_n(copy, 1 << (crossed - level - 1)));
                }
                (stack, level) = (choice.after, next);
            }
            if born == 0 {
                main = stack;
            }
        }
        lost
    });
    let mean = losses.iter().sum::<f64>() / BATCHES as f64;
    let variance =
        losses.iter().map(|lost| (lost - mean).powi(2)).sum::<f64>() / (BATCHES - 1) as f64;
    Lifetime {
        rows: ROWS_PER_PIECE * batch as f64 / mean,
        relative_error: (variance / BATCHES as f64).sqrt() / mean,
    }
}

/// The log risk that nine boards in ten stay below.
fn usual_log_risk(search: &mut Search, network: &Network, rng: &mut Rng) -> i32 {
    let mut stack = Stack::default();
    let mut log_risks = [(); 2000].map(|()| {
        let choice = search.choose(network, &stack, rng.below(TYPES));
        stack = choice.map(|choice| choice.after).unwrap_or_default();
        choice.map_or(0, |choice| choice.log_risk)
    });
    *log_risks.select_nth_unstable(1800).1
}
