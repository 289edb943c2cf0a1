//! Tells a machine that has run out of something from an entry that is at fault.

use std::io;
use std::path::Path;

use rustix::process::{Resource, getrlimit};
use tetris_common::error::HostFailure;
use tetris_common::{bad_input, host_failure, room};

/// A compiler that fails with less than this to work with is given the benefit of the doubt.
const MIN_DISK_BYTES: usize = 8 << 20;
const MIN_DESCRIPTORS: u64 = 24;
const MIN_THREADS: usize = 24;

/// The error for one of an entry's own files.
pub fn read_error(path: &Path, error: &io::Error) -> anyhow::Error {
    let message = format!("cannot read {}: {error}", path.display());
    if HostFailure::explains(error) { host_failure!("{message}") } else { bad_input!("{message}") }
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
    if let Err(error) = room::for_bytes(folder, MIN_DISK_BYTES)
        && HostFailure::explains(&error)
    {
        return Some(format!("cannot write in {}: {error}", folder.display()));
    }
    let error = room::for_threads(MIN_THREADS).err()?;
    Some(format!("no more processes can be started: {error}; raise `ulimit -u`"))
}
