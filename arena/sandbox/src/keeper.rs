//! The keeper: a small process that starts one command confined, counts what the command starts,
//! and kills all of it when the command or the arena ends.
//!
//! Its arguments are its parent's process id, the memory limit, the scratch folder, any
//! `NAME=value` words and the command. It writes [`STARTED`] on standard output just before the
//! command runs, or else the reason why the command cannot run.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt, parent_id};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitCode};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use rustix::process::{Resource, WaitOptions};
use signal_hook::consts::{SIGCHLD, SIGTERM};
use tetris_common::error::HostFailure;
use tetris_common::usage;

use super::broker::{self, Broker, Listener};
use super::environment::{self, assignment};
use super::{Guest, confine, die_with, has_exited, is_past_limit, kill_group, limit, system};

/// The first argument that makes the arena a keeper.
pub const ROLE: &str = "__keeper";
/// Threads and processes, in all.
pub const MAX_TASKS: u64 = 128;
pub const STARTED: u8 = 0;
/// The keeper exits as its command did, except with these statuses. See [`Exit`](super::Exit).
pub const FULL_SCRATCH: u8 = 249;
pub const OUT_OF_MEMORY: u8 = 250;
pub const TOO_MANY_TASKS: u8 = 251;
pub const NOT_LOADED: u8 = 252;
pub const RESERVED: u8 = 253;

/// Only an error's number comes back from a new process, and `exec` never fails with this one.
const NO_NAMESPACES: i32 = libc::EOPNOTSUPP;
/// Nor with this one, which says that Landlock cannot grant access to a folder.
#[cfg(target_os = "linux")]
const NO_ACCESS: i32 = libc::EXDEV;
const COUNT_EVERY: Duration = Duration::from_millis(50);

/// The `main` of a keeper.
pub fn serve() -> Result<ExitCode> {
    let arguments: Vec<OsString> = std::env::args_os().skip(2).collect();
    let [parent, memory, scratch, words @ ..] = &arguments[..] else {
        bail!("only the arena starts a keeper")
    };
    let (parent, memory): (u32, u64) =
        (parent.to_string_lossy().parse()?, memory.to_string_lossy().parse()?);
    let refuse = |error: io::Error| {
        io::stdout().write_all(error.to_string().as_bytes())?;
        Ok(NOT_LOADED.into())
    };
    let mut watch = match Watch::new() {
        Ok(watch) => watch,
        Err(error) => return refuse(error),
    };
    let scratch = Path::new(scratch);
    let (mut child, listener) = match start(words, scratch, memory) {
        Ok(started) => started,
        #[cfg(target_os = "linux")]
        Err(error) if error.raw_os_error() == Some(NO_ACCESS) => {
            return refuse(io::Error::other(super::files::Unsupported));
        }
        Err(error) if HostFailure::explains(&error) => return refuse(error),
        Err(error) => return Err(error).context("cannot run the command"),
    };
    // The pipes must close when the command closes them.
    rustix::stdio::dup2_stdin(&watch.null).and(rustix::stdio::dup2_stdout(&watch.null))?;

    let broker = listener.map(|listener| Broker::new(listener, scratch, child.id()));
    let mut breach = None;
    while breach.is_none()
        && !has_exited(&child)?
        && !watch.is_dismissed.load(Ordering::SeqCst)
        && parent_id() == parent
    {
        if broker::wait(broker.as_ref(), &watch.signals, COUNT_EVERY) {
            let _ = watch.signals.read(&mut [0; 64]);
        }
        let (processes, tasks, resident) = count_usage();
        breach = [
            (tasks > MAX_TASKS, TOO_MANY_TASKS),
            (resident > memory, OUT_OF_MEMORY),
            (is_past_limit(scratch, &processes), FULL_SCRATCH),
        ]
        .into_iter()
        .find_map(|(is_passed, status)| is_passed.then_some(status));
    }
    kill_group(&child);
    let status = child.wait()?;
    // Orphans come to the keeper. One that has left the group, where nothing forbids it, is let go.
    let group = rustix::process::Pid::from_child(&child);
    while rustix::process::waitpgid(group, WaitOptions::empty()).is_ok() {}
    breach = breach.or_else(|| is_past_limit(scratch, &[]).then_some(FULL_SCRATCH));
    let _ = super::scratch::remove(scratch);
    if let (None, Some(signal)) = (breach, status.signal()) {
        system::die_of(signal);
    }
    let own_status = match status.code().unwrap_or(1) as u8 {
        FULL_SCRATCH..=RESERVED => RESERVED,
        other => other,
    };
    Ok(breach.unwrap_or(own_status).into())
}

/// What the keeper needs once the command runs. It is all made first, so that nothing fails later.
struct Watch {
    /// A byte arrives with each signal.
    signals: UnixStream,
    is_dismissed: Arc<AtomicBool>,
    null: File,
}

impl Watch {
    fn new() -> io::Result<Self> {
        let (signals, sender) = UnixStream::pair()?;
        let is_dismissed = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register(SIGTERM, Arc::clone(&is_dismissed))?;
        for signal in [SIGTERM, SIGCHLD] {
            signal_hook::low_level::pipe::register(signal, sender.try_clone()?)?;
        }
        #[cfg(target_os = "linux")]
        {
            // Only a wake-up: the kernel also sends it when the parent's thread ends and the parent lives.
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::CHILD))?;
            rustix::process::set_child_subreaper(Some(rustix::process::getpid()))?;
        }
        limit(Resource::Core, 0)?;
        let null = File::options().read(true).write(true).open("/dev/null")?;
        Ok(Self { signals, is_dismissed, null })
    }
}

/// The command, and the listener for its broker if it needs one.
type Started = (Child, Option<Listener>);

fn start(words: &[OsString], scratch: &Path, memory: u64) -> io::Result<Started> {
    match spawn(words, scratch, memory, cfg!(target_os = "linux")) {
        Err(error) if error.raw_os_error() == Some(NO_NAMESPACES) => {
            spawn(words, scratch, memory, false)
        }
        started => started,
    }
}

#[cfg_attr(not(target_os = "linux"), allow(unused_mut, unused_variables))]
fn spawn(words: &[OsString], scratch: &Path, memory: u64, with_shm: bool) -> io::Result<Started> {
    let variables: Vec<_> = words.iter().map_while(|word| assignment(word.to_str()?)).collect();
    let (program, arguments) =
        words[variables.len()..].split_first().ok_or(io::ErrorKind::InvalidInput)?;
    let path = std::env::var("PATH").unwrap_or_default();
    let mut command = Command::new(program);
    command.args(arguments).process_group(0).envs(environment::defaults(scratch, memory));
    command.envs(variables.iter().map(|(name, value)| (name, value.replace("$PATH", &path))));
    if cfg!(target_os = "linux") && !with_shm {
        // The Python client then keeps its semaphores in the scratch folder.
        command.env("ARENA_NO_SHM", "1");
    }
    let (keeper, folder) = (std::process::id(), std::env::current_dir()?);
    let (program, scratch) = (PathBuf::from(program), scratch.to_owned());
    let (socket, far_socket) = UnixStream::pair()?;
    let prepare = move || {
        let (mut writable, mut has_broker) = (vec![scratch.as_path()], false);
        #[cfg(target_os = "linux")]
        {
            use super::shared_memory::{FOLDER, make_private};
            let would_hide =
                [&program, &folder, &scratch].iter().any(|path| path.starts_with(FOLDER));
            if with_shm {
                if would_hide || make_private().is_err() {
                    return Err(io::Error::from_raw_os_error(NO_NAMESPACES));
                }
                writable.push(FOLDER.as_ref());
            }
            // Runtimes reserve far more address space than they use, so only writable memory counts.
            limit(Resource::Data, memory)?;
            let calls = broker::calls_for_old_kernels();
            if let Some(listener) = (!calls.is_empty()).then(|| Listener::install(&calls)).flatten()
            {
                listener.send(&far_socket)?;
                has_broker = true;
            }
        }
        die_with(keeper)?;
        let guest = Guest::Command { program: program.clone(), has_broker };
        confine(&guest, &folder, &writable).map_err(|error| match () {
            #[cfg(target_os = "linux")]
            () if error.is::<super::files::Unsupported>() => {
                io::Error::from_raw_os_error(NO_ACCESS)
            }
            () => io::Error::other(error),
        })?;
        rustix::io::write(rustix::stdio::stdout(), &[STARTED])?;
        Ok(())
    };
    #[allow(unsafe_code)]
    // SAFETY: the keeper is a process of its own, and starts no thread.
    let child = unsafe { system::spawn_prepared(&mut command, prepare) }?;
    Ok((child, Listener::take(&socket)))
}

/// The keeper's descendants, their threads, and their resident bytes. It stops counting at the
/// limit, and finds none where there is no `/proc`.
fn count_usage() -> (Vec<u32>, u64, u64) {
    let (mut processes, mut tasks, mut pages) = (Vec::new(), 0, 0);
    for (process, threads) in usage::process_tree(std::process::id()).skip(1) {
        let statistics = fs::read_to_string(format!("/proc/{process}/statm")).unwrap_or_default();
        pages +=
            statistics.split(' ').nth(1).and_then(|resident| resident.parse().ok()).unwrap_or(0);
        processes.push(process);
        tasks += threads.len() as u64;
        if tasks > MAX_TASKS {
            break;
        }
    }
    (processes, tasks, pages * system::page_bytes())
}
