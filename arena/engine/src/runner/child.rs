//! The runner process: it confines itself, loads one contestant and plays one game.
//!
//! Its standard input is the shared file, its standard output a socket to wake the worker by, and
//! its standard error the pipe for whatever the contestant prints.

use std::fs::File;
use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::process::ExitCode;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use anyhow::{Context, Result};
use tetris_entry::program::{Kind, Program};
use tetris_player::{Clock, LoadError, Waits};
use tetris_sdk::{Game, Placement, versus};

use super::channel::{Channel, Phase, RING_BYTES, Shared};
use super::play::{GameEnd, Sink, conditions, play};
use super::versus::{Referee, play_side};
use super::wire::{Cursor, HELLO, Orders, Report};
use super::{cores, faults, streams};
use crate::model::record::{Answer, Snapshot};
use crate::model::versus::encode;
use crate::player::SharedBoard;
use crate::player::library::Library;
use crate::player::load::load;

/// The `main` of a runner process. Returns only if the runner cannot set itself up.
pub fn serve() -> Result<ExitCode> {
    let file = File::from(std::io::stdin().as_fd().try_clone_to_owned()?);
    let mut wakeup = UnixStream::from(std::io::stdout().as_fd().try_clone_to_owned()?);
    let (channel, orders) =
        Channel::open(&file).context("only the arena itself starts a runner")?;
    let shared: &'static Shared = Box::leak(Box::new(channel));
    let Orders { version, scenario, limits, arena, game } = serde_json::from_slice(&orders)?;
    #[allow(unsafe_code)]
    // SAFETY: the file is a channel's. The worker never touches its board, and cannot shrink it.
    let board = unsafe { SharedBoard::guarded(&file) }?;
    drop(file);
    streams::detach()?;
    let program = &version.program;
    faults::install(shared, board.shown(), &program.main_file())?;
    tetris_sandbox::die_with(arena)?;
    if let Some(processor) = game.as_ref().and_then(|game| game.processor) {
        cores::pin(processor);
    }
    let (is_command, mut waits) = (matches!(program.kind, Kind::Command { .. }), None);
    // A command is confined in a process of its own, out of reach of the seed and the clock.
    if !is_command {
        // Without seccomp, a library could start threads.
        waits =
            Waits::of_this_thread(program.kind != Kind::Library || tetris_sandbox::has_seccomp());
        link_data(program).context("cannot link a contestant's data files")?;
        tetris_sandbox::confine_runner(&program.folder, limits.memory)
            .context("cannot confine the runner")?;
    }
    wakeup.write_all(&[HELLO])?;

    let finish = |report: Report| -> ! {
        report.send(shared);
        streams::flush();
        shared.enter(Phase::Done);
        faults::exit_at_once()
    };
    let library =
        (program.kind == Kind::Library).then(|| Library::open(&program.main_file())).transpose();
    let library = library.unwrap_or_else(|refusal| finish(Report::Refused(refusal)));
    let loaded = load(&version, library.as_ref(), scenario.rules(), limits, board);
    let (mut player, abilities) = loaded.unwrap_or_else(|error| match error {
        LoadError::Refused(refusal) => finish(Report::Refused(refusal)),
        LoadError::Host(failure) => finish(Report::HostFailed(failure.0)),
    });
    let Some(orders) = game else { finish(Report::Loaded(abilities)) };

    let mut game = scenario.game(orders.seed.unwrap_or_default());
    if let Some(start) = orders.start {
        game = Snapshot::read(&mut &start[..], scenario.setup.empty_board())?.resume(game);
    }
    if orders.seed.is_none() {
        shared.take_pieces(&mut game);
    }
    let mut ring = Ring {
        cursor: Cursor { shared, at: 0 },
        wakeup,
        flush_at: 0,
        answers_left: 0,
        ratings: false,
        is_sealed: orders.seed.is_none(),
    };
    ring.take_pace();
    let mut clock = Clock::new(orders.counter, scenario.budget()).with_waits(waits);
    shared.enter(Phase::Init);
    if scenario.is_versus {
        finish(Report::Played(play_side(player.player(), &mut clock, &mut ring)));
    }
    let game_end = play(&mut player, game, &mut clock, &mut ring);
    finish(Report::Played(game_end.context("a runner abandons no game")?))
}

/// Lets a library open its data files by their own names, from its scratch folder.
pub fn link_data(program: &Program) -> std::io::Result<()> {
    let in_data =
        program.files.iter().filter_map(|name| name.strip_prefix("data/")?.split('/').next());
    for name in std::collections::BTreeSet::from_iter(in_data) {
        std::os::unix::fs::symlink(program.folder.join("data").join(name), name)?;
    }
    Ok(())
}

/// Passes answers to the worker.
struct Ring {
    cursor: Cursor<'static>,
    wakeup: UnixStream,
    flush_at: u64,
    answers_left: u32,
    ratings: bool,
    is_sealed: bool,
}

impl Ring {
    fn take_pace(&mut self) {
        let shared = self.cursor.shared;
        // Half the ring leaves room for the longest event.
        self.flush_at = self.cursor.at + RING_BYTES as u64 / 2;
        self.answers_left = shared.batch.load(Relaxed).max(1);
        self.ratings = shared.ratings.load(Relaxed) != 0;
    }

    fn publish(&self, clock: &Clock) {
        self.cursor.shared.set_conditions(conditions(clock));
        self.cursor.shared.spent.store(clock.spent(), Relaxed);
    }

    /// Waits, off the clock, while the worker replays the batch. If the two ran at once, the
    /// worker would take the core from some contestant in the middle of a call.
    #[cold]
    fn flush(&mut self) {
        let shared = self.cursor.shared;
        shared.flushed.store(self.cursor.at, Release);
        let _ = self.wakeup.write(&[0]);
        while shared.read.load(Acquire) < self.cursor.at {
            // The contestant may have closed the socket; the worker looks by itself now and then.
            if !self.wakeup.read(&mut [0; 64]).is_ok_and(|count| count > 0) {
                std::thread::sleep(Duration::from_millis(1));
            }
        }
        self.take_pace();
    }
}

/// The cursor counts the exchanges, and the report carries them.
impl Referee for Ring {
    fn exchange(&mut self, answer: Option<versus::Move>, clock: &Clock) -> Option<versus::View> {
        let shared = self.cursor.shared;
        answer.map(encode).map_or(Report::Ready, Report::Answered).send(shared);
        self.publish(clock);
        shared.enter(Phase::Playing);
        self.cursor.at += 1;
        self.flush();
        let Report::Asked(question) = Report::receive(shared)? else { return None };
        question.map(|question| question.into_view())
    }

    fn ended(&mut self, game_end: &GameEnd, clock: &Clock) {
        Sink::ended(self, game_end, clock);
    }
}

impl Sink for Ring {
    #[inline(always)]
    fn answered(&mut self, answer: Answer, spent: u64) -> ControlFlow<()> {
        self.cursor.put_answer(answer);
        self.cursor.shared.spent.store(spent, Relaxed);
        self.cursor.shared.written.store(self.cursor.at, Release);
        self.answers_left -= 1;
        if self.answers_left == 0 || self.cursor.at >= self.flush_at {
            self.flush();
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn deal(&mut self, game: &mut Game, clock: &mut Clock) {
        if self.is_sealed && game.end().is_none() {
            self.flush();
            self.cursor.shared.take_pieces(game);
            clock.forget_waits();
        }
    }

    fn began(&mut self, spent: u64) {
        self.cursor.shared.spent.store(spent, Relaxed);
        self.cursor.shared.enter(Phase::Playing);
    }

    #[inline(always)]
    fn wants_ratings(&self) -> bool {
        self.ratings
    }

    fn rated(&mut self, ratings: &[(Placement, f64)]) {
        self.cursor.put_ratings(ratings);
    }

    fn ended(&mut self, game_end: &GameEnd, clock: &Clock) {
        self.publish(clock);
        Report::Played(game_end.clone()).send(self.cursor.shared);
        self.cursor.shared.enter(Phase::Term);
    }
}
