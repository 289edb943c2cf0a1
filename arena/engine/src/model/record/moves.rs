//! A record as one entry for each piece that locked, for analysis.

use std::io::{self, Read};

use tetris_sdk::{Board, Features, Lock, Score, Turn};

use super::{Answer, Replay, Step};

/// One piece of a game.
#[derive(Clone, Debug)]
pub struct PlayedMove {
    pub lock: Lock,
    /// The clockwise turns with which it locked.
    pub turns: Turn,
    /// What it earned, drops included.
    pub points: u64,
    /// The game's counts after it. `pieces` is its number, from 1.
    pub score: Score,
    /// Of the move, and of the board that it left.
    pub features: Features,
    /// How many pieces just before this one the record lacks.
    pub skipped: u64,
}

/// Reads the pieces of a replay, one at a time.
pub struct Moves<R> {
    replay: Replay<R>,
    /// The number of the last piece that was read.
    last: u64,
}

impl<R: Read> Moves<R> {
    pub fn new(replay: Replay<R>) -> Self {
        Self { replay, last: 0 }
    }

    /// `None` at the record's end.
    pub fn read(&mut self) -> io::Result<Option<PlayedMove>> {
        let (mut board, mut points) = self.start_of_piece();
        loop {
            // Under `challenge` a piece locks only while it rests, and then it cannot turn.
            let turned = self.replay.game().view().falling().turns;
            let (turns, lock) = match self.replay.step()? {
                None => return Ok(None),
                Some(Step::Answer(Answer::Move(_), Some(lock))) => (turned, lock),
                Some(Step::Answer(Answer::Placement(at), Some(lock))) => (at.turns, lock),
                Some(Step::Answer(_, None)) => continue,
                Some(Step::Skip) => {
                    (board, points) = self.start_of_piece();
                    continue;
                }
            };
            let score = self.replay.game().score();
            let skipped = (score.pieces - 1).saturating_sub(self.last);
            self.last = score.pieces;
            let features = Features::after(&board, &lock.shape, lock.position);
            let points = score.points - points;
            return Ok(Some(PlayedMove { lock, turns, points, score, features, skipped }));
        }
    }

    fn start_of_piece(&self) -> (Board, u64) {
        (self.replay.game().board().clone(), self.replay.game().score().points)
    }
}
