//! Judges a quality function by its play, on games that no flag changes.

use anyhow::Result;
use tetris_sdk::{Board, Piece, Position, Turn, is_legal_position};

use crate::case::{Case, Method};
use crate::games;
use crate::solution::{Answer, Solution};

const FIRST_SEED: u64 = 1_000_001;
const MAX_GAMES: u64 = 20;
/// About twice what the reference lasts.
const MAX_PIECES: u64 = 130;
/// How many times the reference's score counts as better play.
const BETTER: f64 = 1.1;
/// By luck, the ratio of two equal players is off by about 0.33 after one game, and that shrinks
/// with the square root of the games. Play ends early at two such errors ahead, or one behind.
const UNDECIDED: std::ops::Range<f64> = -0.33..0.66;
const MIN_GAMES: u64 = 3;

/// The positions in which the next piece is varied, and in how many of them it must matter.
const MAX_POSITIONS: usize = 40;
const MIN_CHANGED_MOVES: usize = 2;
/// Ratings that differ by less than this share differ only by rounding.
const TOLERANCE: f64 = 1e-6;

#[derive(Clone, Copy, Debug)]
pub struct GoodPlay {
    /// Its score on the fixed games, divided by the reference's.
    pub ratio: f64,
    pub uses_next_piece: bool,
}

/// `None` unless the solution plays better than the reference.
pub fn judge(solution: &mut Solution) -> Result<Option<GoodPlay>> {
    let (mut own, mut reference, mut positions) = (0, 0, Vec::new());
    let (since, mut is_like_reference) = (solution.spent(), true);
    for (played, seed) in (1..=MAX_GAMES).zip(FIRST_SEED..) {
        let left = solution.allowance.challenge.saturating_sub(solution.spent() - since);
        let game = games::play(solution, seed, MAX_PIECES, left, |board, piece| {
            positions.push((board.clone(), *piece))
        })?;
        let expected = games::reference(seed, MAX_PIECES);
        (own, reference) = (own + game.points, reference + expected);
        is_like_reference &= game.points == expected;
        let lead = (own as f64 / reference as f64 - 1.0) * (played as f64).sqrt();
        let is_decided = is_like_reference || !UNDECIDED.contains(&lead);
        if game.is_stopped() || played >= MIN_GAMES && is_decided {
            break;
        }
    }
    let ratio = own as f64 / reference as f64;
    if ratio < BETTER {
        return Ok(None);
    }
    Ok(Some(GoodPlay { ratio, uses_next_piece: uses_next_piece(solution, &positions)? }))
}

/// Whether another next piece makes it choose another move, in positions from its own games.
fn uses_next_piece(solution: &mut Solution, positions: &[(Board, Piece)]) -> Result<bool> {
    let (pieces, mut changed) = (Piece::tetrominoes(), 0);
    let positions = positions.iter().step_by((positions.len() / MAX_POSITIONS).max(1));
    for (index, (board, piece)) in positions.take(MAX_POSITIONS).enumerate() {
        let mut rate = |offset: usize| {
            ratings(solution, board, piece, pieces[(index + offset) % pieces.len()])
        };
        let (Some(first), Some(again), Some(second), Some(third)) =
            (rate(0)?, rate(0)?, rate(1)?, rate(3)?)
        else {
            return Ok(false);
        };
        // A rating with a random part changes its moves without looking at the next piece.
        if chooses_differently(&first, &again) {
            return Ok(false);
        }
        changed += usize::from(
            chooses_differently(&first, &second) || chooses_differently(&first, &third),
        );
        if changed == MIN_CHANGED_MOVES {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The ratings of all legal moves, in the order of automatic play; `None` if the solution stopped.
fn ratings(
    solution: &mut Solution,
    board: &Board,
    piece: &Piece,
    next: Piece,
) -> Result<Option<Vec<f64>>> {
    let moves = Turn::ALL.into_iter().flat_map(|turns| {
        (0..board.width() as i32).map(move |column| (*piece.shape(turns), Position::new(0, column)))
    });
    let question =
        |piece| Case { board: board.clone(), piece: Some(piece), next: Some(next) }.to_string();
    let questions: Vec<_> =
        moves.filter(|(shape, at)| is_legal_position(board, shape, *at)).map(question).collect();
    let answers = solution.ask_all(
        Method::ComputeMoveQuality,
        &questions.iter().map(String::as_str).collect::<Vec<_>>(),
    )?;
    let rating = |answer: &Answer| {
        answer.quality().filter(|quality| !quality.is_nan()).unwrap_or(f64::NEG_INFINITY)
    };
    let is_whole =
        answers.len() == questions.len() && answers.iter().all(|answer| !answer.was_fatal);
    Ok(is_whole.then(|| answers.iter().map(rating).collect()))
}

fn chooses_differently(one: &[f64], other: &[f64]) -> bool {
    let best = |ratings: &[f64]| {
        (0..ratings.len()).rev().max_by(|&a, &b| ratings[a].total_cmp(&ratings[b]))
    };
    let Some((first, second)) = best(one).zip(best(other)) else { return false };
    let prefers = |ratings: &[f64], chosen: usize, rival: usize| {
        ratings[chosen] - ratings[rival]
            > TOLERANCE * ratings[chosen].abs().min(ratings[rival].abs()).min(f64::MAX)
    };
    prefers(one, first, second) || prefers(other, second, first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_best_move_is_another_choice() {
        for (one, other, expected) in [
            ([1.0, 2.0], [11.0, 12.0], false),
            ([1.0, 1.0], [3.0, 3.0 + 1e-12], false),
            ([1.0, 1.0], [3.0, 3.5], true),
            ([0.0, f64::NEG_INFINITY], [f64::NEG_INFINITY, 0.0], true),
        ] {
            assert_eq!(chooses_differently(&one, &other), expected, "{one:?} {other:?}");
        }
    }
}
