//! Asks a second copy of a contestant about the position that is shown: how it rates the
//! candidates, or what it prints.
//!
//! The copy has a runner of its own. So being asked can neither change nor slow nor crash the game
//! that is watched, and any position of a stored game will do.

use std::time::Duration;

use crossbeam_channel::{Receiver, Sender, unbounded};
use tetris_engine::model::record::{Answer, Snapshot};
use tetris_engine::position::ranking::Ratings;
use tetris_engine::runner::{self, Job, Observer, Pace};
use tetris_sdk::{Game, Lock};

use super::feed::{StopSignal, Worker};
use super::printed::{Output, OutputBuffer};
use crate::console::Console;

/// One copy cannot do both, because rating may print too.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Topic {
    Ratings,
    Output,
}

/// It is empty if the contestant gave nothing on the topic.
pub struct Reply {
    pub ratings: Ratings,
    pub output: Option<Output>,
}

/// Each question gets one reply.
pub struct Twin {
    questions: Sender<Snapshot>,
    replies: Receiver<Reply>,
    _worker: Worker,
}

impl Twin {
    pub fn start(job: Job, topic: Topic) -> Self {
        let ((questions, asked), (reply, replies)) = (unbounded(), unbounded());
        let worker = Worker::spawn(move |stop| {
            let output = OutputBuffer::default();
            Server { topic, asked, reply, stop, question: None, reached: None, output }.serve(&job);
        });
        Self { questions, replies, _worker: worker }
    }

    pub fn ask(&self, position: Snapshot) {
        let _ = self.questions.send(position);
    }

    pub fn reply(&self) -> Option<Reply> {
        self.replies.try_recv().ok()
    }
}

/// The copy plays on for as long as its game is the one that is asked about. That saves a start for
/// each piece, and a contestant that remembers earlier pieces then answers as the watched one does.
struct Server {
    topic: Topic,
    asked: Receiver<Snapshot>,
    reply: Sender<Reply>,
    stop: StopSignal,
    /// Asked, and not yet replied to.
    question: Option<Snapshot>,
    /// Where its game stands, if a piece has just appeared.
    reached: Option<Snapshot>,
    output: OutputBuffer,
}

impl Server {
    fn serve(mut self, job: &Job) {
        while !self.stop.is_raised() {
            let Some(start) = self.question.take().or_else(|| self.asked.recv().ok()) else {
                return;
            };
            (self.question, self.reached) = (Some(start.clone()), None);
            self.output = OutputBuffer::default();
            let was_abandoned =
                matches!(runner::observe(job, Some(&start), &mut self, &Console), Ok(None));
            // If it ended further on, as when its time ran out, a new copy may do better.
            if !was_abandoned && self.question == Some(start) {
                self.send(Ratings::new());
            }
        }
    }

    fn send(&mut self, ratings: Ratings) {
        if let Some(Snapshot { score, .. }) = self.question.take() {
            let output = self.output.take(score.pieces..=score.pieces);
            let _ = self.reply.send(Reply { ratings, output });
        }
    }
}

impl Observer for Server {
    fn rated(&mut self, ratings: Ratings) {
        self.send(ratings);
    }

    fn printed(&mut self, bytes: &[u8]) {
        self.output.push(bytes);
    }

    fn answered(&mut self, _: Answer, lock: Option<Lock>, game: &Game, _: Duration) {
        self.reached = lock.map(|_| Snapshot::from_game(game));
        if lock.is_some() && self.topic == Topic::Output {
            self.send(Ratings::new());
        }
    }

    fn pace(&mut self) -> Option<Pace> {
        if let Some(reached) = self.reached.take()
            && *self.question.insert(self.asked.recv().ok()?) != reached
        {
            return None;
        }
        let ratings = self.topic == Topic::Ratings;
        (!self.stop.is_raised()).then_some(Pace { answers: 1, ratings })
    }
}
