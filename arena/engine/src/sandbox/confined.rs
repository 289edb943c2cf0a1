//! A command that runs confined, as the one who started it holds it.

use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};

use super::keeper::{MAX_TASKS, OUT_OF_MEMORY, ROLE, TOO_MANY_TASKS};
use super::{Scratch, arena_as, describe_exit};
use crate::bad_input;

/// Dropping it kills the command and everything that the command started.
pub struct Confined {
    pub stdin: Option<ChildStdin>,
    pub stdout: Option<ChildStdout>,
    keeper: Child,
    memory: u64,
    _scratch: Scratch,
}

impl Confined {
    /// Runs `words` in `folder`, which it may read, with its standard input and output piped. In
    /// its arguments, `$ARENA_MEMORY` and `$TMPDIR` stand for those variables' values.
    pub fn spawn(words: &[String], folder: &Path, memory: u64, stderr: Stdio) -> Result<Self> {
        let (name, arguments) = words.split_first().context("the command is empty")?;
        let scratch = Scratch::new()?;
        let (bytes, folder_name) = (memory.to_string(), scratch.path().to_string_lossy());
        let expand =
            |word: &String| word.replace("$ARENA_MEMORY", &bytes).replace("$TMPDIR", &folder_name);
        let mut keeper = arena_as(ROLE)?
            .args([std::process::id().to_string(), memory.to_string()])
            .args([scratch.path(), &executable(name, folder)?])
            .args(arguments.iter().map(expand))
            .current_dir(folder)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr)
            .spawn()
            .context("cannot start the command's keeper")?;
        let (stdin, stdout) = (keeper.stdin.take(), keeper.stdout.take());
        Ok(Self { stdin, stdout, keeper, memory, _scratch: scratch })
    }

    /// The id of the keeper's process, whose child the command is.
    pub fn keeper_id(&self) -> u32 {
        self.keeper.id()
    }

    /// How the command ended, to be read after a subject; `None` if it still runs after `patience`.
    pub fn exit(&mut self, patience: Duration) -> Option<String> {
        let since = Instant::now();
        let status = loop {
            match self.keeper.try_wait().ok()? {
                Some(status) => break status,
                None if since.elapsed() >= patience => return None,
                None => std::thread::sleep(Duration::from_micros(500)),
            }
        };
        Some(match status.code().and_then(|code| u8::try_from(code).ok()) {
            Some(OUT_OF_MEMORY) => {
                format!("ran out of memory (limits.memory is {} MiB)", self.memory >> 20)
            }
            Some(TOO_MANY_TASKS) => format!("started more than {MAX_TASKS} threads and processes"),
            _ => describe_exit(status),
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
        bad_input!(
            "there is no program `{name}` to run; install it, or give its path, such as `./{name}`"
        )
    })
}
