//! A reader of standard output that goes away is no failure.

use std::io::{self, ErrorKind};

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
