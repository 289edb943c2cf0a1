//! Tests whether the machine still has room for files and threads.

use std::io::{self, Write};
use std::path::Path;
use std::sync::RwLock;

use rustix::process::{Resource, getrlimit};

/// Writes this many bytes to a temporary file in `folder`.
pub fn for_bytes(folder: &Path, bytes: usize) -> io::Result<()> {
    // Writing past this limit would raise a signal.
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < bytes as u64) {
        return Err(io::Error::from_raw_os_error(libc::EFBIG));
    }
    tempfile::tempfile_in(folder)?.write_all(&vec![1; bytes])
}

/// What this user may still write on the folder's file system. `None` if it does not say.
pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok().filter(|disk| disk.f_blocks > 0)?;
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Runs this many threads at once. They count towards the same limits as processes.
pub fn for_threads(count: usize) -> io::Result<()> {
    let gate = RwLock::new(());
    std::thread::scope(|scope| {
        let _closed = gate.write();
        (0..count).try_for_each(|_| {
            let thread = std::thread::Builder::new().stack_size(64 << 10);
            thread.spawn_scoped(scope, || drop(gate.read())).map(drop)
        })
    })
}
