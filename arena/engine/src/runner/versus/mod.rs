//! Plays a versus game. The worker is the only referee, so no runner ever has the seed. It asks the
//! two sides one after the other, on one core, and tells neither of the other's move.

mod local;
mod remote;
mod side;

use std::time::Duration;

use anyhow::Result;
use tetris_sdk::versus::{Move, View};

use super::Job;
use super::cores::Pinned;
use super::play::GameEnd;
use super::scorer::tampered;
use super::supervise::Supervised;
use crate::model::outcome::{Conditions, Outcome};
use crate::model::versus::{Recorder, is_forfeit, score};

pub(super) use local::game as game_in_process;
pub use remote::RemoteSide;
pub use side::Adaptor;
pub(super) use side::{Question, Referee, play_side};

/// A contestant, as the worker holds it.
trait Side {
    /// `None` if it forfeits, or if the game is no longer wanted.
    fn ask(&mut self, view: &View) -> Result<Option<Move>>;

    fn finish(self) -> Result<Account>;
}

/// What a side says of its game, once that is over.
struct Account {
    game_end: GameEnd,
    think: Duration,
    output: String,
    conditions: Conditions,
    disturbed: bool,
}

/// `None` if `carry_on` said to stop.
pub(super) fn game(
    job: &Job,
    processor: Option<usize>,
    carry_on: &dyn Fn() -> bool,
) -> Result<Option<Supervised>> {
    let _pinned = processor.map(Pinned::new);
    let start = |version| RemoteSide::start(version, job, processor, carry_on);
    let [own, other] = job.versions();
    referee(job, [start(own)?, start(other)?], carry_on)
}

/// `sides` are the job's contestant and its opponent.
fn referee(
    job: &Job,
    mut sides: [impl Side; 2],
    carry_on: &dyn Fn() -> bool,
) -> Result<Option<Supervised>> {
    let (mut game, mut recorder) = (job.scenario.versus_game(job.seed), Recorder::default());
    sides.rotate_left(job.seat);
    while !game.is_over() {
        let answers = [sides[0].ask(&game.view(0))?, sides[1].ask(&game.view(1))?];
        if !carry_on() {
            return Ok(None);
        }
        recorder.push(&game.turn(answers));
    }
    sides.rotate_left(job.seat);

    let mut disturbed = false;
    let mut outcome = |side: Account, seat: usize| {
        let Account { mut game_end, think, output, conditions, .. } = side;
        let end = game.end(seat).expect("the game is over");
        match (is_forfeit(end), is_forfeit(game_end.end)) {
            // A side sends only legal moves, and says why if it has none.
            (true, false) => game_end = tampered(),
            (true, true) => {}
            (false, has_failed) => {
                (game_end.end, game_end.failed_after_game) =
                    (end, game_end.failed_after_game || has_failed)
            }
        }
        disturbed |= side.disturbed;
        let GameEnd { end, detail, failed_after_game, hotspots } = game_end;
        anyhow::Ok(Outcome {
            score: score(&game, seat),
            think,
            end,
            detail,
            output,
            flagged: false,
            failed_after_game,
            conditions: job.scenario.is_timed().then_some(conditions),
            hotspots,
            record: recorder.record()?,
            opponent: None,
        })
    };
    let [own, other] = sides;
    let (own, other) = (outcome(own.finish()?, job.seat)?, outcome(other.finish()?, 1 - job.seat)?);
    Ok(Some(Supervised { outcome: Outcome { opponent: Some(other.into()), ..own }, disturbed }))
}
