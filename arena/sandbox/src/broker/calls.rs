//! Checks each call that a confined program asks for, and makes it.

use std::ffi::{CStr, OsStr, OsString};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{AtFlags, Mode, OFlags, RenameFlags};
use rustix::io::{Errno, Result};
use rustix::process::{Pid, Signal};

use super::listener::{Listener, Request};
use crate::syscalls::RENAMEAT;
use crate::system;

pub const MODE_CALLS: &[c_long] = &[
    SYS_fchmod,
    SYS_fchmodat,
    #[cfg(target_arch = "x86_64")]
    SYS_chmod,
];
const MOVE_CALLS: &[c_long] = &[
    RENAMEAT,
    SYS_renameat2,
    SYS_linkat,
    #[cfg(target_arch = "x86_64")]
    SYS_rename,
    #[cfg(target_arch = "x86_64")]
    SYS_link,
];
/// The first Landlock that can move a file between folders, and that keeps signals in the sandbox.
const LANDLOCK_WITH_MOVES: i64 = 2;
pub const LANDLOCK_WITH_SIGNALS: i64 = 6;

/// The calls that this kernel's Landlock is too old for.
pub fn calls_for_old_kernels() -> Vec<c_long> {
    let version = system::landlock_version();
    let moves = MOVE_CALLS.iter().filter(|_| (1..LANDLOCK_WITH_MOVES).contains(&version));
    moves.copied().chain((version < LANDLOCK_WITH_SIGNALS).then_some(SYS_kill)).collect()
}

pub struct Broker {
    listener: Listener,
    /// The real path of the folder that the program may write.
    folder: PathBuf,
    /// The process group that the program cannot leave.
    group: u32,
}

impl Broker {
    pub fn new(listener: Listener, folder: &Path, group: u32) -> Self {
        Self { listener, folder: folder.canonicalize().unwrap_or_else(|_| folder.into()), group }
    }

    pub(super) fn listener(&self) -> BorrowedFd<'_> {
        self.listener.as_fd()
    }

    /// For a listener that is ready to read.
    pub(super) fn answer_next(&self) {
        let Some(request) = &self.listener.receive() else { return };
        match self.perform(request) {
            // Landlock itself is a sound judge of these, as within a command's own `/dev/shm`.
            Err(_) if MOVE_CALLS.contains(&request.call) => self.listener.let_run(request),
            result => self.listener.answer(request, result),
        }
    }

    #[allow(non_upper_case_globals, reason = "these are the C library's names")]
    fn perform(&self, request: &Request) -> Result<()> {
        let [a, b, c, d, e, _] = request.arguments;
        let path = |folder: u64, name| path_of(request.thread, folder as c_int, name);
        #[cfg(target_arch = "x86_64")]
        const HERE: u64 = AT_FDCWD as u64;
        match request.call {
            SYS_kill => self.kill(a as i32, b as i32),
            SYS_fchmod => {
                self.chmod(format!("/proc/{}/fd/{}", request.thread, a as c_int).into(), b)
            }
            SYS_fchmodat => self.chmod(path(a, b)?, c),
            RENAMEAT => self.rename(path(a, b)?, path(c, d)?, 0),
            SYS_renameat2 => self.rename(path(a, b)?, path(c, d)?, e),
            SYS_linkat => self.link(path(a, b)?, path(c, d)?),
            #[cfg(target_arch = "x86_64")]
            SYS_chmod => self.chmod(path(HERE, a)?, b),
            #[cfg(target_arch = "x86_64")]
            SYS_rename => self.rename(path(HERE, a)?, path(HERE, b)?, 0),
            #[cfg(target_arch = "x86_64")]
            SYS_link => self.link(path(HERE, a)?, path(HERE, b)?),
            _ => Err(Errno::NOSYS),
        }
    }

    fn kill(&self, target: i32, signal: i32) -> Result<()> {
        let group = Pid::from_raw(self.group as i32).ok_or(Errno::SRCH)?;
        let signal = match signal {
            0 => None,
            _ => Some(Signal::from_named_raw(signal).ok_or(Errno::INVAL)?),
        };
        if target == 0 || target == -(self.group as i32) {
            return signal
                .map_or(Ok(()), |signal| rustix::process::kill_process_group(group, signal));
        }
        let process = Pid::from_raw(target.max(0)).ok_or(Errno::PERM)?;
        if rustix::process::getpgid(Some(process))? != group {
            return Err(Errno::PERM);
        }
        signal.map_or(Ok(()), |signal| rustix::process::kill_process(process, signal))
    }

    fn chmod(&self, path: PathBuf, mode: u64) -> Result<()> {
        let file = self.open_own(&path)?;
        // The owner keeps the right to read, so that the arena can measure and remove the files.
        let is_folder = Path::new(&magic_link(&file)).is_dir();
        let kept = if is_folder { Mode::RWXU } else { Mode::RUSR };
        rustix::fs::chmod(magic_link(&file), Mode::from_raw_mode(mode as u32 & 0o777) | kept)
    }

    fn rename(&self, from: PathBuf, to: PathBuf, flags: u64) -> Result<()> {
        let flags = RenameFlags::from_bits_retain(flags as u32) - RenameFlags::WHITEOUT;
        let ((from, old), (to, new)) = (self.split_own(&from)?, self.split_own(&to)?);
        rustix::fs::renameat_with(from, old, to, new, flags)
    }

    fn link(&self, from: PathBuf, to: PathBuf) -> Result<()> {
        let ((from, old), (to, new)) = (self.split_own(&from)?, self.split_own(&to)?);
        rustix::fs::linkat(from, old, to, new, AtFlags::empty())
    }

    /// The folder that holds the path, and the name in it. Neither call follows that name.
    fn split_own(&self, path: &Path) -> Result<(OwnedFd, OsString)> {
        let (folder, name) = path.parent().zip(path.file_name()).ok_or(Errno::ACCESS)?;
        Ok((self.open_own(folder)?, name.into()))
    }

    /// Opens the path first and checks it afterwards, so that the program cannot swap it for a link.
    fn open_own(&self, path: &Path) -> Result<OwnedFd> {
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty())?;
        let real = fs::read_link(magic_link(&file)).map_err(|_| Errno::ACCESS)?;
        if real.starts_with(&self.folder) { Ok(file) } else { Err(Errno::ACCESS) }
    }
}

fn magic_link(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// The path that a thread has at this address, as this process can reach it.
fn path_of(thread: u32, folder: c_int, address: u64) -> Result<PathBuf> {
    let mut bytes = [0; PATH_MAX as usize];
    let memory = File::open(format!("/proc/{thread}/mem"));
    let length = memory.and_then(|memory| memory.read_at(&mut bytes, address));
    let name = CStr::from_bytes_until_nul(&bytes[..length.map_err(|_| Errno::FAULT)?]);
    let name = OsStr::from_bytes(name.map_err(|_| Errno::NAMETOOLONG)?.to_bytes());
    let start = match folder {
        AT_FDCWD => format!("/proc/{thread}/cwd"),
        _ => format!("/proc/{thread}/fd/{folder}"),
    };
    Ok(Path::new(&start).join(name))
}
