//! Keeps a stranger's code from touching anything but its own game. `docs/confinement.md` says
//! what is guaranteed. This crate knows nothing of Tetris, and promises no API.

mod broker;
mod build;
mod confined;
mod environment;
#[cfg(target_os = "linux")]
mod files;
pub mod installation;
mod keeper;
mod processes;
mod scratch;
#[cfg(target_os = "linux")]
mod shared_memory;
#[cfg(target_os = "linux")]
mod syscalls;
mod system;

use std::path::{Path, PathBuf};

use anyhow::Result;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tetris_common::Host;

pub use build::{BuildLimit, BuildSandbox};
pub use confined::{Confined, Exit};
pub use environment::assignment;
pub use keeper::{ROLE, serve};
pub use processes::{arena_as, describe_exit, die_with, has_exited, kill_group};
pub use scratch::{MAX_SCRATCH_BYTES, Scratch, is_past_limit};
pub use system::{has_seccomp, is_ignored};

/// The memory that a confined program gets, unless the user chooses.
pub const DEFAULT_MEMORY: u64 = 1 << 30;
const MAX_OPEN_FILES: u64 = 256;

/// What is being confined.
#[derive(Clone, Debug, PartialEq, Eq)]
enum Guest {
    /// A library, script or builtin in a runner: one thread, and no other program.
    Runner,
    /// A command, started from this executable.
    Command {
        program: PathBuf,
        /// A broker decides on its signals, where Landlock cannot.
        has_broker: bool,
    },
}

/// Confines this process, which has one thread and works in its scratch folder. Beyond what it
/// has mapped already, it gets `memory` bytes.
pub fn confine_runner(folder: &Path, memory: u64) -> Result<()> {
    let statistics = std::fs::read_to_string("/proc/self/statm").unwrap_or_default();
    let pages: u64 = statistics.split(' ').next().and_then(|pages| pages.parse().ok()).unwrap_or(0);
    if pages > 0 {
        limit(Resource::As, memory.saturating_add(pages * system::page_bytes()))?;
    }
    confine(&Guest::Runner, folder, &[&std::env::current_dir()?])
}

/// `folder` may be read, and `writable` also written.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn confine(guest: &Guest, folder: &Path, writable: &[&Path]) -> Result<()> {
    limit(Resource::Core, 0)?;
    limit(Resource::Fsize, MAX_SCRATCH_BYTES)?;
    limit(Resource::Nofile, MAX_OPEN_FILES)?;
    #[cfg(target_os = "linux")]
    {
        files::restrict(guest, folder, writable)?;
        drop_privileges()?;
        syscalls::restrict(guest)?;
    }
    Ok(())
}

/// Otherwise root could raise the limits again.
#[cfg(target_os = "linux")]
fn drop_privileges() -> rustix::io::Result<()> {
    use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};
    let none = CapabilitySet::empty();
    set_no_new_privs(true)?;
    set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })
}

fn limit(resource: Resource, max: u64) -> std::io::Result<()> {
    let max = Some(max.min(getrlimit(resource).maximum.unwrap_or(u64::MAX)));
    Ok(setrlimit(resource, Rlimit { current: max, maximum: max })?)
}

/// The guards that this system lacks, each with what that lets a contestant do.
pub fn missing_guards() -> Vec<&'static str> {
    if !cfg!(target_os = "linux") {
        return vec![
            "contestants are confined only on Linux: here they can use your files, the network and any memory",
        ];
    }
    let guards = [
        (
            system::landlock_version() > 0,
            "this kernel has no Landlock, so contestants can read and write your files",
        ),
        (
            system::has_seccomp(),
            "this system has no seccomp filters, so contestants can use the network and start processes",
        ),
    ];
    guards.into_iter().filter(|(is_present, _)| !is_present).map(|(_, text)| text).collect()
}

/// Says, once, which guards this system lacks.
pub fn warn_of_missing_guards(host: &dyn Host) {
    missing_guards().into_iter().for_each(|text| host.warn_once(text));
}

/// The links in a command's folder to its Python and Node.js packages, which it may read.
pub const PACKAGE_LINKS: [&str; 2] = [".site-packages", "node_modules"];
