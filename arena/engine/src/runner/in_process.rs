//! Plays a game inside the arena, for debuggers and profilers. Nothing is confined or timed out.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::{fs, io};

use anyhow::{Context, Result};
use tetris_common::cache;
use tetris_entry::program::{Kind, Program};
use tetris_player::{Clock, Counter, LoadError, Refusal, Waits};
use tetris_sandbox::Scratch;

use super::child::link_data;
use super::play::{GameEnd, Sink, conditions, play};
use super::scorer::Scorer;
use super::{Job, blame};
use crate::model::outcome::Outcome;
use crate::model::record::Answer;
use crate::player::SharedBoard;
use crate::player::library::Library;
use crate::player::load::{Loaded, load};

/// Whether this whole process is confined as a runner is, for good, before a library is loaded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Confine {
    No,
    Process,
}

/// Loads a contestant, and gives it to `work` with a clock.
pub fn with_player<T: Send>(
    job: &Job,
    confine: Confine,
    work: impl FnOnce(Result<Loaded, Refusal>, Clock) -> Result<T> + Send,
) -> Result<T> {
    let program = &job.version.program;
    let play = |library: Result<Option<&Library>, Refusal>, board| {
        let loaded = library.map_err(LoadError::from).and_then(|library| {
            load(&job.version, library, job.scenario.rules(), job.limits, board)
        });
        let loaded = match loaded {
            Ok((player, _)) => Ok(player),
            Err(LoadError::Refused(refusal)) => Err(refusal),
            Err(LoadError::Host(failure)) => return Err(failure.into()),
        };
        // Nothing keeps a library from starting threads here.
        let waits = Waits::of_this_thread(program.kind != Kind::Library);
        work(
            loaded,
            Clock::new(Counter::of_this_machine(), job.scenario.budget()).with_waits(waits),
        )
    };
    let board = SharedBoard::plain()?;
    if program.kind != Kind::Library {
        return play(Ok(None), board);
    }
    if confine == Confine::Process {
        let scratch = Scratch::new()?;
        std::env::set_current_dir(scratch.path())?;
        link_data(program)?;
        tetris_sandbox::confine_runner(&program.folder, job.limits.memory)?;
        return play(
            Library::open(&program.main_file()).as_ref().map(Some).map_err(Clone::clone),
            board,
        );
    }
    // Under a new name a library starts clean, even if the loader never let go of the last copy.
    let copy = private_copy(program).context("cannot copy the library")?;
    let library = Library::open(&copy);
    // Its thread-local destructors must run before it is unloaded, and only a thread's end runs them.
    let outcome = std::thread::scope(|scope| {
        let work = || play(library.as_ref().map(Some).map_err(Clone::clone), board);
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

/// `None` if `carry_on` said to stop.
pub fn game(job: &Job, carry_on: impl Fn() -> bool + Sync) -> Result<Option<Outcome>> {
    with_player(job, Confine::No, |loaded, mut clock| {
        let scorer = Scorer::new(job, None)?;
        let mut sink = Direct { scorer, failure: Ok(()), carry_on: &carry_on };
        let game_end = match loaded {
            Ok(mut player) => play(&mut player, sink.scorer.game().clone(), &mut clock, &mut sink),
            Err(refusal) => Some(GameEnd::on_load(&refusal)),
        };
        sink.failure?;
        let Some(game_end) = game_end else { return Ok(None) };
        let outcome = sink.scorer.finish(game_end, clock.think(), String::new())?;
        blame::check_end(outcome.end, &job.version.program, job.limits)?;
        let conditions = job.scenario.is_timed().then(|| conditions(&clock));
        Ok(Some(Outcome { conditions, ..outcome }))
    })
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
