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

pub fn is_bad_input(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| cause.is::<BadInput>())
}

/// Whether the reader of standard output went away, as `head` does.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let from_csv = || match cause.downcast_ref::<csv::Error>()?.kind() {
            csv::ErrorKind::Io(error) => Some(error.kind()),
            _ => None,
        };
        let from_json = || cause.downcast_ref::<serde_json::Error>()?.io_error_kind();
        let kind = cause
            .downcast_ref::<io::Error>()
            .map(io::Error::kind)
            .or_else(from_json)
            .or_else(from_csv);
        kind == Some(ErrorKind::BrokenPipe)
    })
}

/// For a command whose exit status must still tell of its job when nobody reads the output.
pub fn ignore_closed_pipe(printed: anyhow::Result<()>) -> anyhow::Result<()> {
    printed.or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}
