//! A versus game inside the arena. Each side has a thread, since native code keeps its state there.

use std::thread::ScopedJoinHandle;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, bounded};
use tetris_player::Clock;
use tetris_sdk::versus::{Move, View};

use super::{Account, Referee, Side, play_side, referee};
use crate::model::outcome::Outcome;
use crate::runner::play::{GameEnd, conditions};
use crate::runner::{Confine, Job, with_player, worker_thread};

struct LocalSide<'scope> {
    questions: Sender<View>,
    answers: Receiver<Move>,
    thread: ScopedJoinHandle<'scope, Result<Account>>,
}

impl Referee for (Receiver<View>, Sender<Move>) {
    fn exchange(&mut self, answer: Option<Move>, _: &Clock) -> Option<View> {
        answer.into_iter().try_for_each(|answer| self.1.send(answer)).ok()?;
        self.0.recv().ok()
    }
}

impl Side for LocalSide<'_> {
    fn ask(&mut self, view: &View) -> Result<Option<Move>> {
        Ok(self.questions.send(view.clone()).ok().and_then(|()| self.answers.recv().ok()))
    }

    fn finish(self) -> Result<Account> {
        drop(self.questions);
        self.thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

/// `None` if `carry_on` said to stop.
pub fn game(job: &Job, carry_on: impl Fn() -> bool) -> Result<Option<Outcome>> {
    std::thread::scope(|scope| {
        let [own, other] = job.versions().map(|version| {
            let ((questions, asked), (answered, answers)) = (bounded(1), bounded(1));
            let job = Job { version: version.clone(), ..job.clone() };
            let play = move || {
                with_player(&job, Confine::No, |loaded, mut clock| {
                    let game_end = match loaded {
                        Ok(mut it) => play_side(it.player(), &mut clock, &mut (asked, answered)),
                        Err(refusal) => GameEnd::on_load(&refusal),
                    };
                    let (think, conditions) = (clock.think(), conditions(&clock));
                    Ok(Account {
                        game_end,
                        think,
                        output: String::new(),
                        conditions,
                        disturbed: false,
                    })
                })
            };
            let thread = worker_thread().spawn_scoped(scope, play);
            thread.map(|thread| LocalSide { questions, answers, thread })
        });
        Ok(referee(job, [own?, other?], &carry_on)?.map(|played| played.outcome))
    })
}
