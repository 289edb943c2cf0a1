//! Tells a machine that has run out of something from an entry that is at fault.

use std::io;
use std::path::Path;
use std::sync::RwLock;

use rustix::process::{Resource, getrlimit};

use crate::bad_input;
use crate::common::error::HostFailure;
use crate::host_failure;

/// A compiler that fails with less than this to work with is given the benefit of the doubt.
const MIN_DISK_BYTES: usize = 8 << 20;
const MIN_DESCRIPTORS: u64 = 24;
const MIN_THREADS: usize = 24;

/// Whether the error is about the machine, and not about one file.
pub fn is_shortage(error: &io::Error) -> bool {
    HostFailure::explains(error) || error.kind() == io::ErrorKind::FileTooLarge
}

/// The error for one of an entry's own files.
pub fn read_error(path: &Path, error: &io::Error) -> anyhow::Error {
    let message = format!("cannot read {}: {error}", path.display());
    if is_shortage(error) { host_failure!("{message}") } else { bad_input!("{message}") }
}

/// The error for a file in the cache.
pub fn write_error(path: &Path, error: &io::Error) -> anyhow::Error {
    host_failure!("cannot write {}: {error}", path.display())
}

/// What the machine lacks, after a compiler has failed in `folder` with this output.
///
/// The machine itself is tested. The output alone proves nothing: an entry could stop a whole
/// contest with `#error No space left on device`.
pub fn find(folder: &Path, output: &str) -> Option<String> {
    let descriptors = getrlimit(Resource::Nofile).current.unwrap_or(u64::MAX);
    let blames_descriptors = ["Too many open files", "Error 24"].iter().any(|t| output.contains(t));
    if descriptors < MIN_DESCRIPTORS || blames_descriptors && descriptors < 256 {
        return Some(format!("only {descriptors} files may be open; raise `ulimit -n`"));
    }
    if let Err(error) = try_disk(folder)
        && is_shortage(&error)
    {
        return Some(format!("cannot write in {}: {error}", folder.display()));
    }
    let error = try_threads().err()?;
    Some(format!("no more processes can be started: {error}; raise `ulimit -u`"))
}

fn try_disk(folder: &Path) -> io::Result<()> {
    // Writing past this limit would raise a signal.
    if getrlimit(Resource::Fsize).current.is_some_and(|limit| limit < MIN_DISK_BYTES as u64) {
        return Err(io::Error::from_raw_os_error(libc::EFBIG));
    }
    io::Write::write_all(&mut tempfile::tempfile_in(folder)?, &vec![1; MIN_DISK_BYTES])
}

/// Threads count towards the same limits as processes.
fn try_threads() -> io::Result<()> {
    let gate = RwLock::new(());
    std::thread::scope(|scope| {
        let _closed = gate.write();
        (0..MIN_THREADS).try_for_each(|_| {
            std::thread::Builder::new().spawn_scoped(scope, || drop(gate.read())).map(drop)
        })
    })
}
