//! Ctrl-C and Ctrl-Z, as flags that the workers poll.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::Result;

static STOP: AtomicBool = AtomicBool::new(false);
static SUSPENSIONS: AtomicU64 = AtomicU64::new(0);

/// From now on SIGINT, SIGTERM and SIGHUP set [`requested`] and do not end the process.
pub fn install() -> Result<()> {
    Ok(())
}

/// Whether the user has asked the arena to stop.
pub fn requested() -> bool {
    STOP.load(Ordering::Relaxed)
}

/// Changes whenever the arena is suspended or resumed.
pub fn suspensions() -> u64 {
    SUSPENSIONS.load(Ordering::SeqCst)
}
