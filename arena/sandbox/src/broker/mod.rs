//! Makes, on behalf of a confined program, the calls that Landlock cannot limit to that program's
//! own files and processes.
//!
//! | Call | Why it comes here |
//! |---|---|
//! | `chmod` | Landlock does not cover it, and a linker needs it |
//! | `rename`, `link` | Landlock 1 denies them between any two folders |
//! | `kill` | Before Landlock 6, it would reach all of the user's processes |

use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

#[cfg(target_os = "linux")]
mod calls;
#[cfg(target_os = "linux")]
mod listener;
#[cfg(not(target_os = "linux"))]
mod unsupported;

#[cfg(not(target_os = "linux"))]
pub use self::unsupported::{Broker, Listener};
#[cfg(target_os = "linux")]
pub use self::{
    calls::{Broker, LANDLOCK_WITH_SIGNALS, MODE_CALLS, calls_for_old_kernels},
    listener::Listener,
};

/// Waits until `wakeup` can be read, which it then says, or the time is up. Meanwhile the broker
/// answers calls, if there is one.
pub fn wait(broker: Option<&Broker>, wakeup: &UnixStream, time: Duration) -> bool {
    let deadline = Instant::now() + time;
    let mut ends = vec![PollFd::new(wakeup, PollFlags::IN)];
    ends.extend(broker.map(|broker| PollFd::from_borrowed_fd(broker.listener(), PollFlags::IN)));
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        if poll(&mut ends, Timespec::try_from(left).ok().as_ref()).is_err() {
            break;
        }
        match (ends.get(1).map(PollFd::revents), broker) {
            (Some(events), Some(broker)) if events.contains(PollFlags::IN) => broker.answer_next(),
            // Every process of the program has ended.
            (Some(events), _) if !events.is_empty() => drop(ends.pop()),
            _ => {}
        }
        if !ends[0].revents().is_empty() {
            return true;
        }
    }
    false
}
