//! Looks for a fault of the machine before a failure is put down to a contestant.

use anyhow::Result;
use rustix::process::{Resource, getrlimit};
use tetris_common::{host_failure, room};
use tetris_entry::program::{Kind, Program};
use tetris_sandbox::MAX_SCRATCH_BYTES;
use tetris_sdk::End;

use crate::model::spec::Limits;

/// What an ordinary runtime, such as the JVM, needs in order to start.
const COMMAND_FILES: u64 = 64;
const COMMAND_THREADS: usize = 32;

pub fn is_failure(end: End) -> bool {
    matches!(end, End::Crashed | End::Hung | End::IllegalPlacement)
}

/// Whether the temporary folder lacks the room that a contestant is promised.
pub fn is_disk_full() -> bool {
    room::free_bytes(&std::env::temp_dir()).is_some_and(|free| free < MAX_SCRATCH_BYTES)
}

/// Fails if this end of a game may be the machine's doing.
pub fn check_end(end: End, program: &Program, limits: Limits) -> Result<()> {
    if is_failure(end) {
        return check_failure(program, limits);
    }
    // A contestant may play on, and badly, without its data. Hashing is too slow for every game.
    let is_lost =
        |name: &String| !program.folder.join(name).metadata().is_ok_and(|file| file.len() > 0);
    if program.files.iter().any(is_lost) { check_cache(program) } else { Ok(()) }
}

/// For a contestant that has failed: fails if the machine may be the cause.
pub fn check_failure(program: &Program, limits: Limits) -> Result<()> {
    check_cache(program)?;
    let folder = std::env::temp_dir();
    if matches!(program.kind, Kind::Library | Kind::Command { .. }) && stays_full() {
        return Err(host_failure!(
            "a contestant failed, and {} has less than the {} MiB free that it may write; make \
             room, or set TMPDIR",
            folder.display(),
            MAX_SCRATCH_BYTES >> 20
        ));
    }
    room::for_bytes(&folder, 4096).map_err(|error| {
        host_failure!("cannot write in {} ({error}); make room, or set TMPDIR", folder.display())
    })?;
    for (resource, flag) in [(Resource::As, 'v'), (Resource::Data, 'd')] {
        if let Some(bytes) = getrlimit(resource).maximum.filter(|&bytes| bytes < limits.memory) {
            return Err(host_failure!(
                "a contestant failed, and `ulimit -{flag}` allows {} MiB, which is less than limits.memory; raise the one or lower the other",
                bytes >> 20
            ));
        }
    }
    if matches!(program.kind, Kind::Command { .. }) { check_room_for_command() } else { Ok(()) }
}

/// Another game that has passed its limit is stopped, and its files are removed, within this time.
fn stays_full() -> bool {
    (0..10).all(|_| {
        let is_full = is_disk_full();
        std::thread::sleep(std::time::Duration::from_millis(if is_full { 50 } else { 0 }));
        is_full
    })
}

fn check_cache(program: &Program) -> Result<()> {
    if program.is_intact() {
        return Ok(());
    }
    Err(host_failure!(
        "the files in {} were deleted or changed during the run; run the same command again to build them again",
        program.folder.display()
    ))
}

fn check_room_for_command() -> Result<()> {
    if let Some(files) = getrlimit(Resource::Nofile).maximum.filter(|&files| files < COMMAND_FILES)
    {
        return Err(host_failure!(
            "a command failed, and `ulimit -n` allows only {files} open files; raise it to at least {COMMAND_FILES}"
        ));
    }
    room::for_threads(COMMAND_THREADS).map_err(|error| {
        host_failure!("a command failed, and the machine has no room for more threads ({error}); raise `ulimit -u`, or lower --jobs")
    })
}
