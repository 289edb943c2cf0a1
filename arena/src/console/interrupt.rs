//! Ctrl-C and Ctrl-Z, as flags that the workers poll.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anyhow::Result;
use signal_hook::consts::{SIGCONT, SIGHUP, SIGINT, SIGTERM, SIGTSTP, SIGXFSZ};
use signal_hook::iterator::Signals;
use signal_hook::{flag, low_level};
use tetris_common::host_failure;

/// Long enough for every worker to see a suspension coming, and stop its runner.
const NOTICE: Duration = Duration::from_millis(100);

static STOP: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static RESUMED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);
static SUSPENSIONS: Mutex<u64> = Mutex::new(0);
/// Held from Ctrl-Z until the arena runs again.
static SUSPENDING: Mutex<()> = Mutex::new(());

/// From now on SIGINT, SIGTERM and SIGHUP set [`requested`] and do not end the process. A second
/// Ctrl-C does.
pub fn install() -> Result<()> {
    static INSTALLED: AtomicBool = AtomicBool::new(false);
    if INSTALLED.swap(true, SeqCst) {
        return Ok(());
    }
    let pressed = Arc::new(AtomicBool::new(false));
    flag::register_conditional_default(SIGINT, Arc::clone(&pressed))?;
    flag::register(SIGINT, pressed)?;
    for signal in [SIGINT, SIGTERM] {
        flag::register(signal, Arc::clone(&STOP))?;
    }
    // `nohup` has asked for the run to go on when its terminal closes.
    if !tetris_sandbox::is_ignored(SIGHUP) {
        flag::register(SIGHUP, Arc::clone(&STOP))?;
    }
    flag::register(SIGCONT, Arc::clone(&RESUMED))?;
    survive_file_size_limit()?;
    let mut suspensions = Signals::new([SIGTSTP])?;
    let follow = move || {
        for signal in suspensions.forever() {
            let _gate = lock(&SUSPENDING);
            *lock(&SUSPENSIONS) += 1;
            std::thread::sleep(NOTICE);
            let _ = low_level::emulate_default_handler(signal);
        }
    };
    let started = std::thread::Builder::new().spawn(follow);
    started.map_err(|error| host_failure!("cannot start a thread: {error}"))?;
    Ok(())
}

/// From now on, a write past the file size limit is an error like a full disk.
pub fn survive_file_size_limit() -> Result<()> {
    flag::register(SIGXFSZ, Arc::default())?;
    Ok(())
}

/// Whether the user has asked the arena to stop.
pub fn requested() -> bool {
    STOP.load(SeqCst)
}

/// Changes whenever the arena is suspended or resumed.
pub fn suspensions() -> u64 {
    let mut count = lock(&SUSPENSIONS);
    *count += u64::from(RESUMED.swap(false, SeqCst));
    *count
}

/// Waits while the arena is about to be suspended, so that no game starts then.
pub fn wait_out_suspension() {
    drop(lock(&SUSPENDING));
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
