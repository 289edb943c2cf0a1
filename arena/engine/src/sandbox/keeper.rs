//! The keeper: a small process that starts one command confined, counts what the command starts,
//! and kills all of it when the command or the arena ends.
//!
//! Its arguments are its parent's process id, the memory limit, the scratch folder and the command.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::path::PathBuf;
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGTERM};

use super::{Guest, confine, die_with, has_exited, kill_group, limit, system};

/// The first argument that makes the arena a keeper.
pub const ROLE: &str = "__keeper";
/// Threads and processes, in all.
pub const MAX_TASKS: u64 = 128;
/// The keeper's exit statuses for a command that it had to kill.
pub const OUT_OF_MEMORY: u8 = 250;
pub const TOO_MANY_TASKS: u8 = 251;

const COUNT_EVERY: Duration = Duration::from_millis(50);

/// The `main` of a keeper.
pub fn serve() -> Result<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(2).collect();
    let [parent, memory, scratch, program, arguments @ ..] = &arguments[..] else {
        bail!("only the arena starts a keeper")
    };
    let (parent, memory): (u32, u64) =
        (parent.to_string_lossy().parse()?, memory.to_string_lossy().parse()?);

    let (mut alarm, ringer) = UnixStream::pair()?;
    alarm.set_read_timeout(Some(COUNT_EVERY))?;
    let dismissed = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(SIGTERM, Arc::clone(&dismissed))?;
    for signal in [SIGTERM, SIGCHLD] {
        signal_hook::low_level::pipe::register(signal, ringer.try_clone()?)?;
    }
    #[cfg(target_os = "linux")]
    {
        // Only a wake-up: the kernel also sends it when the parent's thread ends and the parent lives.
        rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::CHILD))?;
        rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
    }
    limit(Resource::Core, 0)?;
    let mut child = start(program.into(), arguments, scratch.into(), memory)?;
    // The pipes must close when the command closes them.
    let null = File::options().read(true).write(true).open("/dev/null")?;
    rustix::stdio::dup2_stdin(&null).and(rustix::stdio::dup2_stdout(&null))?;

    let mut breach = None;
    while breach.is_none()
        && !has_exited(&child)?
        && !dismissed.load(Ordering::SeqCst)
        && parent_id() == parent
    {
        let _ = alarm.read(&mut [0; 64]);
        breach = match census() {
            (tasks, _) if tasks > MAX_TASKS => Some(TOO_MANY_TASKS),
            (_, resident) if resident > memory => Some(OUT_OF_MEMORY),
            _ => None,
        };
    }
    kill_group(&child);
    let status = child.wait()?;
    // Orphans come to the keeper. One that has left the group, where nothing forbids it, is let go.
    let group = rustix::process::Pid::from_child(&child);
    while rustix::process::waitpgid(group, WaitOptions::empty()).is_ok() {}
    let _ = super::scratch::remove(scratch.as_ref());
    if let (None, Some(signal)) = (breach, status.signal()) {
        system::die_of(signal);
    }
    Ok(breach.unwrap_or(status.code().unwrap_or(1) as u8).into())
}

fn start(program: PathBuf, arguments: &[OsString], scratch: PathBuf, memory: u64) -> Result<Child> {
    let mut command = Command::new(&program);
    command.args(arguments).process_group(0).env("ARENA_MEMORY", memory.to_string());
    command.env("HOME", &scratch).env("TMPDIR", &scratch);
    let (keeper, folder, guest) =
        (std::process::id(), std::env::current_dir()?, Guest::Command(program.clone()));
    let prepare = move || {
        die_with(keeper)?;
        // Runtimes reserve far more address space than they use, so only writable memory counts.
        #[cfg(target_os = "linux")]
        limit(Resource::Data, memory)?;
        confine(&guest, &folder, &scratch).map_err(io::Error::other)
    };
    system::spawn_prepared(&mut command, prepare)
        .with_context(|| format!("cannot run {}", program.display()))
}

/// The threads of all the keeper's descendants, and their resident bytes. It stops counting at the
/// limit, and gives zeroes where there is no `/proc`.
fn census() -> (u64, u64) {
    let (mut tasks, mut pages, keeper) = (0, 0, std::process::id().to_string());
    let mut processes = vec![keeper.clone()];
    while let Some(process) = processes.pop().filter(|_| tasks <= MAX_TASKS) {
        let counts = u64::from(process != keeper);
        let statistics = fs::read_to_string(format!("/proc/{process}/statm")).unwrap_or_default();
        pages += counts
            * statistics.split(' ').nth(1).and_then(|resident| resident.parse().ok()).unwrap_or(0);
        for task in fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten() {
            tasks += counts;
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            processes.extend(children.split_whitespace().map(String::from));
        }
    }
    (tasks, pages * system::page_bytes())
}
