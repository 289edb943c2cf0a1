//! The worker's own referee. Only the answers that it accepts count, so every score is that of a
//! legal game.

use std::io;
use std::time::Duration;

use tetris_player::Budget;
use tetris_sdk::{End, Game, Lock};

use super::Job;
use super::play::GameEnd;
use crate::model::outcome::Outcome;
use crate::model::record::{Answer, Recorder, Snapshot};

/// An answer is remarked on if it came this long after the budget was spent.
const NOTABLY_LATE: Duration = Duration::from_millis(100);

pub struct Scorer {
    game: Game,
    recorder: Recorder,
    budget: Budget,
}

impl Scorer {
    pub fn new(job: &Job, start: Option<&Snapshot>) -> io::Result<Self> {
        let mut game = job.scenario.game(job.seed);
        if let Some(start) = start {
            game = start.resume(game);
        }
        Ok(Self {
            recorder: Recorder::new(job.record, &game)?,
            game,
            budget: job.scenario.budget(),
        })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Whether the game loop could have passed this answer on.
    #[inline(always)]
    pub fn accepts(&self, answer: Answer) -> bool {
        let by_moves = self.game.view().setup().rules().is_played_by_ticks();
        self.game.end().is_none()
            && match answer {
                Answer::Move(_) => by_moves,
                Answer::Placement(placement) => !by_moves && self.game.allows(placement),
            }
    }

    #[inline(always)]
    pub fn apply(&mut self, answer: Answer) -> io::Result<Option<Lock>> {
        let lock = answer.apply(&mut self.game);
        self.recorder.push(answer, &self.game)?;
        Ok(lock)
    }

    pub fn finish(
        self,
        mut game_end: GameEnd,
        think: Duration,
        output: String,
    ) -> io::Result<Outcome> {
        match (self.game.end(), game_end.end) {
            (Some(end), _) => game_end.end = end,
            (None, End::OutOfTime) if self.budget.is_timed() => {
                let late = think.saturating_sub(self.budget.game.unwrap_or(think));
                if late >= NOTABLY_LATE {
                    game_end.add(&format!(
                        "its last call returned {} ms after the budget was spent",
                        late.as_millis()
                    ));
                }
            }
            (None, End::IllegalPlacement | End::Crashed | End::Hung) => {}
            (None, _) => game_end = tampered(),
        }
        let GameEnd { end, detail, failed_after_game, hotspots } = game_end;
        Ok(Outcome {
            score: self.game.score(),
            think,
            end,
            detail,
            output,
            flagged: false,
            failed_after_game,
            hotspots,
            conditions: None,
            record: self.recorder.finish()?,
            opponent: None,
        })
    }
}

pub fn tampered() -> GameEnd {
    GameEnd::new(End::Crashed, "it overwrote the runner's own memory")
}
