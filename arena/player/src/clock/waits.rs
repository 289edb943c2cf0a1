//! How long this thread has waited for a core that another program, or a virtual machine's host, held.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::time::{Duration, Instant};

use tetris_common::usage::{self, Usage};

/// Follows the kernel's counts for the thread that made it.
#[derive(Debug)]
pub struct Waits {
    /// Stays open, because a confined runner could not open it again.
    file: File,
    last: Reading,
    pub(super) are_refunded: bool,
}

#[derive(Clone, Copy, Debug)]
struct Reading {
    at: Instant,
    ran: Duration,
    /// Behind other programs. The kernel does not count the host's time for each thread.
    queued: Duration,
    sleeps: Option<u64>,
}

impl Reading {
    fn take(file: &File) -> Option<Self> {
        let (at, ran, mut line) = (Instant::now(), usage::thread_time(), [0; 64]);
        let length = file.read_at(&mut line, 0).ok()?;
        let queued = Usage::parse(str::from_utf8(&line[..length]).ok()?)?.waited;
        Some(Self { at, ran, queued, sleeps: usage::thread_sleeps() })
    }

    /// A thread that has not slept has waited whenever it did not run.
    fn wait_since(self, before: Self) -> Duration {
        match self.sleeps.is_some() && self.sleeps == before.sleeps {
            true => (self.at - before.at).saturating_sub(self.ran.saturating_sub(before.ran)),
            false => self.queued.saturating_sub(before.queued),
        }
    }
}

impl Waits {
    /// `None` where the system does not report waits. They must not be refunded to a contestant
    /// that can start threads, because its own threads could be what it waits for.
    pub fn of_this_thread(are_refunded: bool) -> Option<Self> {
        let file = File::open("/proc/thread-self/schedstat").ok()?;
        Some(Self { last: Reading::take(&file)?, file, are_refunded })
    }

    /// The wait since the last call of this method.
    pub(super) fn take(&mut self) -> Duration {
        let now = Reading::take(&self.file).unwrap_or(self.last);
        now.wait_since(std::mem::replace(&mut self.last, now))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hosts_time_is_a_wait_and_sleep_is_not() {
        let (ms, at) = (Duration::from_millis, Instant::now());
        let before = Reading { at, ran: ms(0), queued: ms(0), sleeps: Some(0) };
        for (what, ran, queued, sleeps, expected) in [
            ("alone", 30, 0, 0, 0),
            ("beside a busy loop", 15, 15, 0, 15),
            ("stalled by the host", 12, 2, 0, 18),
            ("asleep", 12, 2, 1, 2),
        ] {
            let after =
                Reading { at: at + ms(30), ran: ms(ran), queued: ms(queued), sleeps: Some(sleeps) };
            assert_eq!(after.wait_since(before), ms(expected), "{what}");
        }
    }
}
