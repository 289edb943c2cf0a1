//! A command that runs confined, as the process that started it holds it.

use std::fmt;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, getpgid, kill_process, kill_process_group};
use tetris_common::{bad_input, host_failure, usage};

use super::environment::assignment;
use super::keeper::{self, MAX_TASKS, ROLE};
use super::scratch::{MAX_SCRATCH_BYTES, MAX_SCRATCH_FILES};
use super::{Scratch, arena_as, describe_exit};

/// Dropping it kills the command and everything that the command started.
pub struct Confined {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    keeper: Child,
    /// The command's process group, once it has been looked up.
    group: Option<Pid>,
    memory: u64,
    _scratch: Scratch,
}

/// How a command ended. Its text reads after a subject: "exited with status 3".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It ended by itself, or by a signal.
    Status(ExitStatus),
    /// It exited with one of the statuses that the keeper uses for the other variants.
    ReservedStatus,
    OutOfMemory {
        limit: u64,
    },
    TooManyTasks,
    FullScratch,
    /// The machine lacked the resources to load it.
    NotLoaded,
}

impl Exit {
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Status(status) if status.success())
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => f.write_str(&describe_exit(*status)),
            Self::ReservedStatus => {
                let (first, last) = (keeper::FULL_SCRATCH, keeper::RESERVED);
                write!(f, "exited with a status from {first} to {last}")
            }
            Self::OutOfMemory { limit } => {
                write!(f, "ran out of memory (limits.memory is {} MiB)", limit >> 20)
            }
            Self::TooManyTasks => write!(f, "started more than {MAX_TASKS} threads and processes"),
            Self::FullScratch => write!(
                f,
                "passed the limit of {} MiB or {MAX_SCRATCH_FILES} files in its scratch folder",
                MAX_SCRATCH_BYTES >> 20
            ),
            Self::NotLoaded => f.write_str("could not be loaded for lack of memory or descriptors"),
        }
    }
}

impl Confined {
    /// Runs `words` in `folder`, which it may read, with its standard input and output piped.
    /// Leading `NAME=value` words set variables. In the words, `$ARENA_MEMORY` and `$TMPDIR` stand
    /// for those variables' values.
    ///
    /// # Errors
    /// Bad input if the program is not installed. Every other error is a `HostFailure`.
    pub fn spawn(words: &[String], folder: &Path, memory: u64, stderr: Stdio) -> Result<Self> {
        let program_at = words.iter().position(|word| assignment(word).is_none());
        let (assignments, words) = words.split_at(program_at.context("the command is empty")?);
        let program = executable(&words[0], folder)?;
        let scratch = Scratch::new()?;
        let (bytes, scratch_name) = (memory.to_string(), scratch.path().to_string_lossy());
        let expand =
            |word: &String| word.replace("$ARENA_MEMORY", &bytes).replace("$TMPDIR", &scratch_name);
        // The keeper is not confined, so the command's variables reach it only as arguments.
        let started = arena_as(ROLE).and_then(|mut keeper| {
            keeper
                .args([std::process::id().to_string(), memory.to_string()])
                .arg(scratch.path())
                .args(assignments.iter().map(expand))
                .arg(&program)
                .args(words[1..].iter().map(expand))
                .current_dir(folder)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(stderr)
                .spawn()
        });
        let mut keeper = started.map_err(|error| {
            host_failure!("cannot start a command in {}: {error}", folder.display())
        })?;
        let (stdin, stdout) = (keeper.stdin.take(), keeper.stdout.take());
        let mut confined = Self { stdin, stdout, keeper, group: None, memory, _scratch: scratch };
        confined.wait_for_start()?;
        Ok(confined)
    }

    /// Until the keeper has sent its first byte, no code of the contestant's has run.
    fn wait_for_start(&mut self) -> Result<()> {
        let (output, mut reason) = (self.stdout.as_mut().expect("it is piped"), Vec::new());
        let _ = output.take(1).read_to_end(&mut reason);
        if reason == [keeper::STARTED] {
            return Ok(());
        }
        let _ = output.read_to_end(&mut reason);
        let reason = match self.keeper.wait() {
            Ok(status) if reason.is_empty() => format!("its keeper {}", describe_exit(status)),
            _ => String::from_utf8_lossy(&reason).into_owned(),
        };
        Err(host_failure!("cannot start a command: {reason}"))
    }

    /// The process id of the command's parent.
    pub fn keeper_id(&self) -> u32 {
        self.keeper.id()
    }

    /// Stops or continues the command and all that it has started, where there is a `/proc`.
    pub fn set_paused(&mut self, is_paused: bool) {
        self.group = self.group.or_else(|| {
            let (child, _) = usage::process_tree(self.keeper.id()).nth(1)?;
            getpgid(Some(Pid::from_raw(child as i32)?)).ok()
        });
        // Once the keeper has ended, the number may be another group's.
        if let (Some(group), Ok(None)) = (self.group, self.keeper.try_wait()) {
            let _ = kill_process_group(group, if is_paused { Signal::STOP } else { Signal::CONT });
        }
    }

    /// How the command ended; `None` if it still runs after `patience`.
    pub fn exit(&mut self, patience: Duration) -> Option<Exit> {
        let since = Instant::now();
        let status = loop {
            match self.keeper.try_wait().ok()? {
                Some(status) => break status,
                None if since.elapsed() >= patience => return None,
                None => std::thread::sleep(Duration::from_micros(500)),
            }
        };
        Some(match status.code().and_then(|code| u8::try_from(code).ok()) {
            Some(keeper::OUT_OF_MEMORY) => Exit::OutOfMemory { limit: self.memory },
            Some(keeper::TOO_MANY_TASKS) => Exit::TooManyTasks,
            Some(keeper::FULL_SCRATCH) => Exit::FullScratch,
            Some(keeper::NOT_LOADED) => Exit::NotLoaded,
            Some(keeper::RESERVED) => Exit::ReservedStatus,
            _ => Exit::Status(status),
        })
    }
}

impl Drop for Confined {
    fn drop(&mut self) {
        if let Ok(None) = self.keeper.try_wait() {
            let _ = kill_process(Pid::from_child(&self.keeper), Signal::TERM);
            let _ = self.keeper.wait();
        }
    }
}

fn executable(name: &str, folder: &Path) -> Result<PathBuf> {
    which::which_in(name, std::env::var_os("PATH"), folder).map_err(|_| {
        if name.starts_with("./") {
            return host_failure!("{} is gone from the cache", folder.join(name).display());
        }
        bad_input!(
            "there is no program `{name}` to run; install it, or give its path, such as `./{name}`"
        )
    })
}
