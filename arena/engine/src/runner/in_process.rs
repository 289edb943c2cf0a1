//! Plays a game inside the arena, for debuggers and profilers. Nothing is confined or timed out.

use std::io;
use std::ops::ControlFlow;
use std::time::Duration;

use anyhow::{Context, Result};
use tetris_sdk::End;

use super::Job;
use super::play::{Sink, Verdict, play};
use super::scorer::Scorer;
use crate::model::outcome::Outcome;
use crate::model::program::Kind;
use crate::model::record::Answer;
use crate::player::library::Library;
use crate::player::load::load;
use crate::player::{Clock, Counter, Refusal, SharedBoard};

/// `None` if `carry_on` said to stop.
pub fn game(job: &Job, carry_on: impl Fn() -> bool + Sync) -> Result<Option<Outcome>> {
    let program = &job.version.program;
    if program.kind != Kind::Library {
        return play_here(job, Ok(None), &carry_on);
    }
    // Under a new name a library starts clean, even if the loader never let go of the last copy.
    let folder = tempfile::tempdir()?;
    let copy = folder.path().join(&program.files[0]);
    std::fs::copy(program.main_file(), &copy).context("cannot copy the library")?;
    let library = Library::open(&copy);
    // Its thread-local destructors must run before it is unloaded, and only a thread's end runs them.
    std::thread::scope(|scope| {
        let work = || play_here(job, library.as_ref().map(Some).map_err(Clone::clone), &carry_on);
        let thread = super::worker_thread().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

fn play_here(
    job: &Job,
    library: Result<Option<&Library>, Refusal>,
    carry_on: &impl Fn() -> bool,
) -> Result<Option<Outcome>> {
    let (counter, board) = (Counter::of_this_machine(), SharedBoard::plain()?);
    let mut sink = Direct { scorer: Scorer::new(job, None)?, failure: Ok(()), carry_on };
    let (verdict, think) = match library.and_then(|library| {
        load(&job.version, library, job.scenario.setup.rules(), job.limits, board)
    }) {
        Ok((mut player, _)) => {
            let mut clock = Clock::new(counter, job.scenario.time);
            let verdict = play(&mut player, sink.scorer.game().clone(), &mut clock, &mut sink);
            (verdict, counter.duration(clock.spent()))
        }
        Err(refusal) => (
            Some(Verdict::new(End::Crashed, format!("on load: {}", refusal.message))),
            Duration::ZERO,
        ),
    };
    sink.failure?;
    Ok(verdict.map(|verdict| sink.scorer.finish(verdict, think, String::new())).transpose()?)
}

struct Direct<'a, F> {
    scorer: Scorer,
    failure: io::Result<()>,
    carry_on: &'a F,
}

impl<F: Fn() -> bool> Sink for Direct<'_, F> {
    #[inline(always)]
    fn answered(&mut self, answer: Answer, _: u64) -> ControlFlow<()> {
        if let Err(error) = self.scorer.apply(answer) {
            self.failure = Err(error);
            return ControlFlow::Break(());
        }
        if (self.carry_on)() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    }
}
