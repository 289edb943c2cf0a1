//! Asks a contestant how it rates the candidates of a position.
//!
//! It asks a second copy of the contestant, in a runner of its own. So being asked can neither
//! change nor slow nor crash the game that is watched, and any position of a stored game will do.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use tetris_engine::model::record::{Answer, Snapshot};
use tetris_engine::runner::{self, Job, Observer, Pace};
use tetris_sdk::{Game, Lock, Placement};

use super::feed::{Leash, Worker};
use crate::console::Console;

pub type Ratings = Vec<(Placement, f64)>;

/// Each question gets one reply, which is empty if the contestant gave no ratings.
pub struct Rater {
    questions: Sender<Snapshot>,
    replies: Receiver<Ratings>,
    _worker: Worker,
}

impl Rater {
    pub fn start(job: Job) -> Self {
        let ((questions, asked), (reply, replies)) = (unbounded(), unbounded());
        let worker = Worker::spawn(move |leash| {
            Twin { asked, reply, leash, question: None, reached: None }.serve(&job);
        });
        Self { questions, replies, _worker: worker }
    }

    pub fn ask(&self, position: Snapshot) {
        let _ = self.questions.send(position);
    }

    pub fn reply(&self) -> Option<Ratings> {
        self.replies.try_recv().ok()
    }
}

/// The second copy plays on for as long as its game is the one that is asked about. That spares a start
/// for each piece, and a contestant with a memory then rates as the watched one does.
struct Twin {
    asked: Receiver<Snapshot>,
    reply: Sender<Ratings>,
    leash: Leash,
    /// Asked, and not yet replied to.
    question: Option<Snapshot>,
    /// Where its game stands, if a piece has just appeared.
    reached: Option<Snapshot>,
}

impl Twin {
    fn serve(mut self, job: &Job) {
        while self.leash.is_held() {
            let Some(start) = self.question.take().or_else(|| self.asked.recv().ok()) else {
                return;
            };
            (self.question, self.reached) = (Some(start.clone()), None);
            let was_abandoned =
                matches!(runner::observe(job, Some(&start), &mut self, &Console), Ok(None));
            // If it ended further on, as when its time ran out, a fresh copy may do better.
            if !was_abandoned && self.question == Some(start) {
                self.rated(Ratings::new());
            }
        }
    }
}

impl Observer for Twin {
    fn rated(&mut self, ratings: Ratings) {
        if self.question.take().is_some() {
            let _ = self.reply.send(ratings);
        }
    }

    fn answered(&mut self, _: Answer, lock: Option<Lock>, game: &Game, _: Duration) {
        self.reached = lock.map(|_| Snapshot::of(game));
    }

    fn pace(&mut self) -> Option<Pace> {
        if let Some(reached) = self.reached.take()
            && *self.question.insert(self.asked.recv().ok()?) != reached
        {
            return None;
        }
        self.leash.is_held().then_some(Pace { answers: 1, ratings: true })
    }
}
