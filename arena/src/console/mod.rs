//! The terminal as the engine's host: messages, progress and signals.

pub mod interrupt;
mod progress;
mod status;

use std::collections::BTreeSet;
use std::io::{IsTerminal, Write};
use std::sync::{Arc, Mutex, PoisonError};

use anstyle::AnsiColor;
use tetris_common::text::printable_lines;
use tetris_common::{Host, Severity};

pub use progress::Progress;
pub use status::Status;

/// Writes to standard error, and follows the signals that [`interrupt::install`] catches.
#[derive(Debug)]
pub struct Console;

pub fn host() -> Arc<dyn Host> {
    Arc::new(Console)
}

impl Host for Console {
    fn catch_interrupts(&self) -> anyhow::Result<()> {
        interrupt::install()
    }

    fn is_cancelled(&self) -> bool {
        interrupt::requested()
    }

    fn suspensions(&self) -> u64 {
        interrupt::suspensions()
    }

    fn wait_out_suspension(&self) {
        interrupt::wait_out_suspension();
    }

    fn report(&self, severity: Severity, text: &str) {
        match severity {
            Severity::Status => Progress::say(text),
            Severity::Note => message("note", text),
            Severity::Warning => message("warning", text),
            Severity::Error => message("error", text),
        }
    }

    fn warn_once(&self, text: &str) {
        static SHOWN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
        if SHOWN.lock().unwrap_or_else(PoisonError::into_inner).insert(text.into()) {
            self.warn(text);
        }
    }

    fn announce(&self, name: &str, left: u64, total: u64) {
        Progress::announce(name, left, total);
    }

    fn progress(&self, total: u64, noun: &'static str) -> Box<dyn FnMut(u64)> {
        let mut progress = Progress::new(total, noun);
        Box::new(move |done| progress.set(done))
    }
}

/// Whether this stream is a terminal that can move its cursor.
pub fn can_redraw(stream: &impl IsTerminal) -> bool {
    stream.is_terminal() && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
}

/// Whether this stream is such a terminal, and its user has not turned colour off.
pub fn has_colour(stream: &impl IsTerminal) -> bool {
    can_redraw(stream) && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// Writes `label: text` to standard error. Unlike `eprintln!`, it survives a closed stream.
pub fn message(label: &str, text: &str) {
    let colour = match label {
        "error" => AnsiColor::Red,
        "warning" => AnsiColor::Yellow,
        _ => AnsiColor::Cyan,
    };
    let (style, text) = (colour.on_default().bold(), printable_lines(text));
    let _ = writeln!(anstream::stderr().lock(), "{style}{label}{style:#}: {text}");
}

/// Writes a warning to standard error. Takes what `format!` takes.
#[doc(hidden)]
#[macro_export]
macro_rules! warn {
    ($($text:tt)*) => { $crate::console::message("warning", &::std::format!($($text)*)) };
}

/// Writes a note to standard error. Takes what `format!` takes.
#[doc(hidden)]
#[macro_export]
macro_rules! note {
    ($($text:tt)*) => { $crate::console::message("note", &::std::format!($($text)*)) };
}
