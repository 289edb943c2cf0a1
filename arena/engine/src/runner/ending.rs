//! Says why a runner ended, if it did not get to say so itself.

use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use anyhow::Result;
use tetris_common::host_failure;
use tetris_entry::program::{Kind, Program};
use tetris_entry::symbols;
use tetris_sandbox::Exit;
use tetris_sdk::End;

use super::channel::{Phase, Shared};
use super::faults::Cause;
use super::play::GameEnd;
use super::process::Runner;
use super::scorer::tampered;
use super::wire::Report;
use crate::model::spec::Limits;

/// Why a worker stops its runner.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// It passed this limit of time.
    Overstay(String),
    FullScratch,
}

pub struct Ending {
    pub end: End,
    pub detail: String,
    /// It died of a signal that a person, a scheduler or the kernel sends.
    pub from_outside: bool,
    /// Its scratch folder passed the limit, which overrules whatever the runner has reported.
    pub has_filled_scratch: bool,
}

impl Ending {
    /// Stops the runner.
    pub fn find(
        runner: &mut Runner,
        stop: Option<Stop>,
        program: &Program,
        limits: Limits,
    ) -> Result<Self> {
        let died = runner.wait(Duration::ZERO)?;
        let status = runner.stop()?;
        let phase = runner.shared().phase();
        let from_outside = died && phase != Phase::Done && is_from_outside(status);
        if !runner.said_hello() && stop.is_none() && !from_outside {
            return Err(host_failure!(
                "a runner {} before it loaded its contestant: {}",
                tetris_sandbox::describe_exit(status),
                runner.output().trim()
            ));
        }
        let when = match phase {
            Phase::Loading => "on load",
            Phase::Init => "in InitTetris",
            Phase::Playing => "in mid-game",
            Phase::Term | Phase::Done => "in TermTetris",
        };
        let has_filled_scratch = stop == Some(Stop::FullScratch) || runner.left_full_scratch();
        let (end, detail) = match stop {
            _ if has_filled_scratch => (End::Crashed, format!("it {}", Exit::FullScratch)),
            Some(Stop::Overstay(reason)) => (End::Hung, format!("stopped {when}: {reason}")),
            _ => {
                let (exit, cause) = (tetris_sandbox::describe_exit(status), cause(runner, limits));
                let offset = runner.shared().fault_offset.load(Relaxed);
                let is_known = offset != 0 && program.kind == Kind::Library;
                let place = is_known.then(|| symbols::locate(&program.main_file(), offset));
                let place = place.flatten().map(|place| format!(", {place}")).unwrap_or_default();
                (End::Crashed, format!("{exit} {when}{cause}{place}"))
            }
        };
        Ok(Self { end, detail, from_outside, has_filled_scratch })
    }

    /// How the game ended, by the runner's report if there is one. A library can forge that.
    pub fn game_end(&self, shared: &Shared, is_library: bool) -> Result<GameEnd> {
        Ok(match (Report::receive(shared), shared.phase()) {
            _ if self.has_filled_scratch => GameEnd::new(self.end, &self.detail),
            (Some(Report::Played(game_end)), Phase::Done) => game_end,
            (Some(Report::Played(mut game_end)), Phase::Term) => {
                game_end.add(&self.detail);
                game_end.failed_after_game = true;
                game_end
            }
            (Some(Report::Refused(refusal)), Phase::Done) => GameEnd::on_load(&refusal),
            (Some(Report::HostFailed(why)), Phase::Done) if !is_library => {
                return Err(host_failure!("{why}"));
            }
            (_, Phase::Term | Phase::Done) => tampered(),
            _ => GameEnd::new(self.end, &self.detail),
        })
    }
}

fn cause(runner: &Runner, limits: Limits) -> String {
    match Cause::noted_in(runner.shared()) {
        Some(Cause::Memory) => {
            format!(": it ran out of memory (limits.memory is {} MiB)", limits.memory >> 20)
        }
        Some(Cause::Board) => {
            ": it wrote to the board that it was shown, which is read-only".into()
        }
        Some(Cause::Stack) => ": stack overflow".into(),
        Some(Cause::Null) => ": it used a null pointer".into(),
        None => String::new(),
    }
}

fn is_from_outside(status: ExitStatus) -> bool {
    matches!(status.signal(), Some(libc::SIGKILL | libc::SIGTERM | libc::SIGINT | libc::SIGHUP))
}
