//! Plays a game inside the arena, for debuggers and profilers. Nothing is confined or timed out.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use tetris_common::cache;
use tetris_entry::program::{Kind, Program};
use tetris_player::{Clock, Counter, LoadError, Refusal, Waits};
use tetris_sdk::End;

use super::play::{GameEnd, Sink, conditions, play};
use super::scorer::Scorer;
use super::{Job, blame};
use crate::model::outcome::Outcome;
use crate::model::record::Answer;
use crate::player::SharedBoard;
use crate::player::library::Library;
use crate::player::load::load;

/// `None` if `carry_on` said to stop.
pub fn game(job: &Job, carry_on: impl Fn() -> bool + Sync) -> Result<Option<Outcome>> {
    let program = &job.version.program;
    if program.kind != Kind::Library {
        return play_here(job, Ok(None), &carry_on);
    }
    // Under a new name a library starts clean, even if the loader never let go of the last copy.
    let copy = private_copy(program).context("cannot copy the library")?;
    let library = Library::open(&copy);
    // Its thread-local destructors must run before it is unloaded, and only a thread's end runs them.
    let outcome = std::thread::scope(|scope| {
        let work = || play_here(job, library.as_ref().map(Some).map_err(Clone::clone), &carry_on);
        let thread = super::worker_thread().spawn_scoped(scope, work)?;
        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    });
    drop(library);
    // A profiler reads the symbols by this name after the run, and a link takes no room.
    let _ = fs::remove_file(&copy)
        .and_then(|()| std::os::unix::fs::symlink(program.main_file(), &copy));
    outcome
}

/// A copy of the library under a name that this process has not used.
fn private_copy(program: &Program) -> Result<PathBuf> {
    let folder = cache::item("in-process", &program.hash)?;
    fs::create_dir_all(&folder)?;
    let copy = tempfile::Builder::new().prefix("contestant-").suffix(".so").tempfile_in(folder)?;
    fs::copy(program.main_file(), copy.path())?;
    Ok(copy.into_temp_path().keep()?)
}

fn play_here(
    job: &Job,
    library: Result<Option<&Library>, Refusal>,
    carry_on: &impl Fn() -> bool,
) -> Result<Option<Outcome>> {
    let (counter, board) = (Counter::of_this_machine(), SharedBoard::plain()?);
    let mut sink = Direct { scorer: Scorer::new(job, None)?, failure: Ok(()), carry_on };
    let program = &job.version.program;
    let loaded = library.map_err(LoadError::from).and_then(|library| {
        load(&job.version, library, job.scenario.setup.rules(), job.limits, board)
    });
    // Nothing keeps a library from starting threads here.
    let is_alone = program.kind != Kind::Library;
    let mut clock =
        Clock::new(counter, job.scenario.budget()).with_waits(Waits::of_this_thread(is_alone));
    let game_end = match loaded {
        Ok((mut player, _)) => play(&mut player, sink.scorer.game().clone(), &mut clock, &mut sink),
        Err(LoadError::Refused(refusal)) => {
            Some(GameEnd::new(End::Crashed, format!("on load: {}", refusal.message)))
        }
        Err(LoadError::Host(failure)) => return Err(failure.into()),
    };
    sink.failure?;
    let Some(game_end) = game_end else { return Ok(None) };
    let outcome = sink.scorer.finish(game_end, counter.duration(clock.spent()), String::new())?;
    blame::check_end(outcome.end, program, job.limits)?;
    Ok(Some(Outcome { conditions: job.scenario.is_timed().then(|| conditions(&clock)), ..outcome }))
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
