//! How long this thread has waited for a core that another program held.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::Duration;

use tetris_common::usage::Usage;

/// Follows the kernel's count for the thread that made it.
#[derive(Debug)]
pub struct Waits {
    /// Stays open, because a confined runner could not open it again.
    file: File,
    last: Duration,
    pub(super) are_refunded: bool,
}

impl Waits {
    /// `None` where the system does not report waits. They must not be refunded to a contestant
    /// that can start threads, because its own threads could be what it waits for.
    pub fn of_this_thread(are_refunded: bool) -> Option<Self> {
        let file = File::open("/proc/thread-self/schedstat").ok()?;
        Some(Self { file, last: Duration::ZERO, are_refunded })
    }

    /// The wait since the last call of this method.
    pub(super) fn take(&mut self) -> Duration {
        let mut line = [0; 64];
        let length = self.file.read_at(&mut line, 0).unwrap_or(0);
        let usage = str::from_utf8(&line[..length]).ok().and_then(Usage::parse);
        let total = usage.map_or(self.last, |usage| usage.waited);
        total.saturating_sub(std::mem::replace(&mut self.last, total))
    }
}
