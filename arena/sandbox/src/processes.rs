//! Starting the arena's own helper processes, and ending them.

use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use rustix::process::{Pid, Signal, WaitId, WaitIdOptions};

use super::system::LANDLOCK_CAP;

/// All that a contestant learns of the arena's environment.
const KEPT_VARIABLES: &[&str] =
    &["PATH", "LANG", "LC_ALL", "TZ", "JAVA_HOME", "RUST_BACKTRACE", "ARENA_SIMD", LANDLOCK_CAP];

/// The arena's binary in one of its roles. It gets a process group of its own, so that the
/// terminal's Ctrl-C reaches only the arena.
pub fn arena_as(role: &str) -> io::Result<Command> {
    // This path goes on naming the running code if the file is replaced in the middle of a match.
    let binary =
        if cfg!(target_os = "linux") { "/proc/self/exe".into() } else { std::env::current_exe()? };
    let mut command = Command::new(binary);
    command.arg0("arena").arg(role).process_group(0).env_clear();
    command.envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    Ok(command)
}

/// Has the kernel kill this process when its parent dies, however that happens.
pub fn die_with(parent: u32) -> io::Result<()> {
    #[cfg(target_os = "linux")]
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    if std::os::unix::process::parent_id() == parent {
        Ok(())
    } else {
        Err(io::Error::other("the arena has gone"))
    }
}

/// Does not reap the child, so its number still names its process group.
pub fn has_exited(child: &Child) -> io::Result<bool> {
    let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    Ok(rustix::process::waitid(WaitId::Pid(Pid::from_child(child)), options)?.is_some())
}

/// For a child that leads a process group, and has not been reaped.
pub fn kill_group(child: &Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(child), Signal::KILL);
}

/// Reads after a subject: "exited with status 3".
pub fn describe_exit(status: ExitStatus) -> String {
    let Some(signal) = status.signal() else {
        return format!("exited with status {}", status.code().unwrap_or(0));
    };
    let meaning = match signal {
        libc::SIGSEGV => " (segmentation fault)",
        libc::SIGABRT => " (abort)",
        libc::SIGFPE => " (arithmetic error)",
        libc::SIGILL => " (illegal instruction)",
        libc::SIGBUS => " (bus error)",
        libc::SIGXFSZ => " (file too large)",
        _ => "",
    };
    match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("died of {name}{meaning}"),
        None => format!("died of signal {signal}"),
    }
}
