//! The contestants of a live versus game, on a thread of their own so that the screen never waits.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::thread::JoinHandle;

use anyhow::Result;
use crossbeam_channel::{Receiver, Sender, unbounded};
use tetris_engine::runner::Job;
use tetris_engine::runner::versus::RemoteSide;
use tetris_sdk::versus::{Move, View};

/// For each contestant: its move, or why it forfeits.
pub type Answers = Vec<Result<Move, String>>;

/// Dropping it stops the contestants.
pub struct Bots {
    questions: Option<Sender<Vec<View>>>,
    pub answers: Receiver<Result<Answers>>,
    is_wanted: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Bots {
    pub fn start(jobs: Vec<Job>) -> Self {
        let ((questions, asked), (answered, answers)) = (unbounded::<Vec<View>>(), unbounded());
        let is_wanted = Arc::new(AtomicBool::new(true));
        let flag = is_wanted.clone();
        let thread = std::thread::spawn(move || {
            let carry_on = || flag.load(Relaxed);
            let start = |job: &Job| RemoteSide::start(&job.version, job, None, &carry_on);
            let play = || {
                let mut sides = jobs.iter().map(start).collect::<Result<Vec<_>>>()?;
                for views in asked {
                    let mut moves = Answers::new();
                    for (side, view) in std::mem::take(&mut sides).into_iter().zip(&views) {
                        moves.push(side.answer(view)?.map(|(side, answer)| {
                            sides.push(side);
                            answer
                        }));
                    }
                    let _ = answered.send(Ok(moves));
                }
                Ok(())
            };
            let _ = play().map_err(|error| answered.send(Err(error)));
        });
        Self { questions: Some(questions), answers, is_wanted, thread: Some(thread) }
    }

    pub fn ask(&self, views: Vec<View>) {
        self.questions.iter().for_each(|questions| _ = questions.send(views.clone()));
    }
}

impl Drop for Bots {
    fn drop(&mut self) {
        self.is_wanted.store(false, Relaxed);
        self.questions = None;
        self.thread.take().map(JoinHandle::join);
    }
}
