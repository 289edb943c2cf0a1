//! Tells the user's mistakes from the arena's failures, for the exit status.

use std::fmt;
use std::io::{self, ErrorKind};

/// A mistake in what the user gave. Its text names the file, the place and the fix.
#[derive(Debug)]
pub struct BadInput(pub String);

impl fmt::Display for BadInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BadInput {}

/// An `anyhow::Error` that ends the arena with status 2. Takes what `format!` takes.
#[doc(hidden)]
#[macro_export]
macro_rules! bad_input {
    ($($text:tt)*) => {
        ::anyhow::Error::new($crate::error::BadInput(::std::format!($($text)*)))
    };
}

/// The machine failed, not the contestant: it ran out of descriptors, processes, memory or disk,
/// or lost the cache. It ends the command with status 1, and is never stored as a result.
#[derive(Debug)]
pub struct HostFailure(pub String);

impl HostFailure {
    /// Whether this error of the system says that the machine has run out of something.
    pub fn explains(error: &io::Error) -> bool {
        use ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        use libc::{EAGAIN, EIO, EMFILE, ENFILE, ENOMEM};
        // An error to which a library has added a path keeps its kind, but not its number.
        let is_full = matches!(error.kind(), FileTooLarge | QuotaExceeded | StorageFull);
        matches!(error.raw_os_error(), Some(EAGAIN | EIO | EMFILE | ENFILE | ENOMEM)) || is_full
    }
}

impl fmt::Display for HostFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. This is a fault of the machine, not of a contestant", self.0)
    }
}

impl std::error::Error for HostFailure {}

/// An `anyhow::Error` that holds a [`HostFailure`]. Takes what `format!` takes.
#[doc(hidden)]
#[macro_export]
macro_rules! host_failure {
    ($($text:tt)*) => {
        ::anyhow::Error::new($crate::error::HostFailure(::std::format!($($text)*)))
    };
}

pub fn is_bad_input(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| cause.is::<BadInput>())
}
