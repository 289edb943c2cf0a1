//! The few system calls that no safe crate makes for us.

#![allow(unsafe_code)]

use std::ffi::c_int;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};

/// Names a variable that makes the sandbox use no Landlock version above its value, to test what
/// an older kernel would do.
pub const LANDLOCK_CAP: &str = "ARENA_LANDLOCK";

/// The Landlock ABI that the sandbox uses; 0 if there is none.
pub fn landlock_version() -> i64 {
    let cap = std::env::var(LANDLOCK_CAP).ok().and_then(|cap| cap.trim().parse::<u8>().ok());
    kernels_landlock_version().min(cap.map_or(i64::MAX, i64::from))
}

fn kernels_landlock_version() -> i64 {
    #[cfg(target_os = "linux")]
    {
        const ASK_VERSION: libc::c_ulong = 1;
        // SAFETY: with this flag the call reads no memory and changes nothing.
        return unsafe {
            libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, ASK_VERSION)
        }
        .max(0);
    }
    #[allow(unreachable_code)]
    0
}

/// Whether the kernel can filter system calls.
pub fn has_seccomp() -> bool {
    #[cfg(all(target_os = "linux", any(target_arch = "x86_64", target_arch = "aarch64")))]
    {
        let action = libc::SECCOMP_RET_ERRNO;
        // SAFETY: the call only reads `action`.
        return unsafe {
            libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action)
        } == 0;
    }
    #[allow(unreachable_code)]
    false
}

pub fn page_bytes() -> u64 {
    // SAFETY: `sysconf` has no precondition.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as u64 }
}

/// Moves this process, which has one thread, into new user and mount namespaces.
#[cfg(target_os = "linux")]
pub fn unshare_mounts() -> io::Result<()> {
    use rustix::thread::{UnshareFlags, unshare_unsafe};
    // SAFETY: only unsharing the table of descriptors is unsafe.
    Ok(unsafe { unshare_unsafe(UnshareFlags::NEWUSER | UnshareFlags::NEWNS) }?)
}

#[cfg(target_os = "linux")]
pub fn mount_tmpfs(folder: &std::ffi::CStr, options: &std::ffi::CStr) -> io::Result<()> {
    let (kind, flags) = (c"tmpfs".as_ptr(), libc::MS_NOSUID | libc::MS_NODEV);
    // SAFETY: each pointer is to a C string, which is what tmpfs takes as its options.
    let result =
        unsafe { libc::mount(kind, folder.as_ptr(), kind, flags, options.as_ptr().cast()) };
    if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Whether this process was started with the signal ignored.
pub fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeroes are a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}

/// Ends this process by a signal, as its child ended.
pub fn die_of(signal: c_int) {
    // SAFETY: neither call has a precondition.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

/// Spawns `command` after running `prepare` in the new process.
///
/// # Safety
/// This process has only one thread.
pub(super) unsafe fn spawn_prepared(
    command: &mut Command,
    prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<Child> {
    // SAFETY: with one thread, no lock is held across the fork, so the child may run any code.
    unsafe { command.pre_exec(prepare) }.spawn()
}
