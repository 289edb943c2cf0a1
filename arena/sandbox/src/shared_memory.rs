//! A `/dev/shm` of the command's own, where the C library keeps semaphores and shared memory.
//!
//! The machine's `/dev/shm` holds other programs' data, and what is left there stays. So a command
//! gets an empty one, in new user and mount namespaces, or none at all.

use std::ffi::CString;
use std::{fs, io};

use rustix::process::{getegid, geteuid};

use super::{MAX_SCRATCH_BYTES, system};

pub const FOLDER: &str = "/dev/shm";

/// For a process with one thread. After a failure the process may be half way, and must exit.
pub fn make_private() -> io::Result<()> {
    let (user, group) = (geteuid().as_raw(), getegid().as_raw());
    system::unshare_mounts()?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))?;
    // The namespace belongs to a new user namespace, so this mount does not spread to others.
    let options = CString::new(format!("size={MAX_SCRATCH_BYTES},nr_inodes=4096"))?;
    system::mount_tmpfs(&CString::new(FOLDER)?, &options)
}
