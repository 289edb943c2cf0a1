//! Keeps what a contestant prints out of the arena's results.

#![allow(unsafe_code)]

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};

use rustix::stdio::{dup2_stdin, dup2_stdout};

unsafe extern "C" {
    #[cfg_attr(target_vendor = "apple", link_name = "__stdoutp")]
    #[cfg_attr(not(target_vendor = "apple"), link_name = "stdout")]
    static C_STDOUT: *mut libc::FILE;
}

/// In a runner: there is nothing to read, and standard output joins standard error.
pub fn detach() -> io::Result<()> {
    dup2_stdin(std::fs::File::open("/dev/null")?)?;
    dup2_stdout(io::stderr())?;
    // SAFETY: nothing has used C's standard output yet. By lines, a crash loses none that is whole.
    unsafe { libc::setvbuf(C_STDOUT, std::ptr::null_mut(), libc::_IOLBF, 0) };
    Ok(())
}

/// Writes out what Rust and C have buffered.
pub fn flush() {
    let _ = io::stdout().flush();
    // SAFETY: a null stream means every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// While it lives, the arena's standard output goes to its standard error.
pub struct Diverted(OwnedFd);

impl Diverted {
    pub fn new() -> io::Result<Self> {
        flush();
        let saved = io::stdout().as_fd().try_clone_to_owned()?;
        dup2_stdout(io::stderr())?;
        Ok(Self(saved))
    }
}

impl Drop for Diverted {
    fn drop(&mut self) {
        flush();
        let _ = dup2_stdout(&self.0);
    }
}
