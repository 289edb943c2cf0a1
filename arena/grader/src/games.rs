//! Automatic games. The solution names the moves, and the referee here keeps the board and the score.

use std::time::Duration;

use anyhow::Result;
use tetris_sdk::{Board, End, Game, Order, Piece, Rules, Setup};

use super::solution::{NoMove, Solution};

/// The games that give each submission its mean. They change no mark.
#[derive(Clone, Copy, Debug)]
pub struct Games {
    pub count: u64,
    pub first_seed: u64,
    pub max_pieces: u64,
    pub time: Duration,
}

impl Games {
    /// The mean score, and a note about the first game that ended in a fault. A game that is not
    /// played, because an earlier one hung, scores nothing.
    pub fn play(self, solution: &mut Solution) -> Result<(f64, Option<String>)> {
        let (mut points, mut note) = (0, None);
        for seed in self.seeds() {
            let game = play(solution, seed, self.max_pieces, self.time, |_, _| {})?;
            points += game.points;
            if !matches!(game.end, End::ToppedOut | End::PieceLimit) {
                let detail = game.detail.map_or_else(|| ".".into(), |detail| format!(": {detail}"));
                note.get_or_insert(format!(
                    "Its game with the seed {seed} ended {}{detail}",
                    game.end
                ));
            }
            if game.end == End::Hung {
                break;
            }
        }
        Ok((points as f64 / self.count as f64, note))
    }

    /// The reference solution's mean score; `None` if no games are played.
    pub fn reference(self) -> Option<f64> {
        let points: u64 = self.seeds().map(|seed| reference(seed, self.max_pieces)).sum();
        (self.count > 0).then(|| points as f64 / self.count as f64)
    }

    fn seeds(self) -> impl Iterator<Item = u64> {
        self.first_seed..self.first_seed + self.count
    }
}

pub struct Played {
    pub points: u64,
    pub end: End,
    pub detail: Option<String>,
}

impl Played {
    /// Whether the game had to be stopped.
    pub fn is_stopped(&self) -> bool {
        matches!(self.end, End::Hung | End::OutOfTime)
    }
}

fn new_game(seed: u64, max_pieces: u64) -> Game {
    Game::new(&Setup::standard(Rules::Homework), &Order::Uniform, seed).with_max_pieces(max_pieces)
}

/// `watch` sees the board and the piece before each move.
pub fn play(
    solution: &mut Solution,
    seed: u64,
    max_pieces: u64,
    time: Duration,
    mut watch: impl FnMut(&Board, &Piece),
) -> Result<Played> {
    let mut game = new_game(seed, max_pieces);
    let mut fault = solution.start_game(game.board())?.err();
    let since = solution.spent();
    let (end, detail) = loop {
        match (game.end(), fault.take()) {
            (Some(end), _) => break (end, None),
            (None, Some(NoMove::Hung)) => break (End::Hung, None),
            (None, Some(NoMove::Crashed(why))) => break (End::Crashed, Some(why)),
            (None, None) if solution.spent() - since >= time => break (End::OutOfTime, None),
            (None, None) => {}
        }
        let view = game.view();
        watch(view.board(), view.piece());
        match solution.next_move(view.piece(), view.next_piece().expect("the homework shows it"))? {
            Ok(placement) => drop(game.place(placement)),
            Err(found) => fault = Some(found),
        }
    };
    Ok(Played { points: game.score().points, end, detail })
}

/// The reference solution's score.
pub fn reference(seed: u64, max_pieces: u64) -> u64 {
    let mut game = new_game(seed, max_pieces);
    while game.end().is_none() {
        let view = game.view();
        let placement = view.choose(|candidate| {
            let mut after = view.board().clone();
            after.drop_piece(&candidate.shape, candidate.position);
            -(after.max_height() as f64)
        });
        game.place(placement);
    }
    game.score().points
}
