//! What the engine needs of the program that it runs in.

use std::fmt::Debug;

/// Takes the engine's messages and progress, and tells it when to stop.
pub trait Host: Debug + Sync {
    /// Whether the user has asked for the work to stop.
    fn is_cancelled(&self) -> bool;

    /// A number that changes whenever the program is suspended or resumed.
    fn suspensions(&self) -> u64;

    /// Waits while the program is about to be suspended, so that no game starts then.
    fn wait_out_suspension(&self);

    fn report(&self, severity: Severity, text: &str);

    /// Warns, unless this text has been shown already.
    fn warn_once(&self, text: &str);

    /// Says that `left` of the `total` games of `name` are not stored yet.
    fn announce(&self, name: &str, left: u64, total: u64);

    /// Starts to show the progress of `total` games. The result is called with the number that
    /// are done, and dropped at the end.
    fn progress(&self, total: u64) -> Box<dyn FnMut(u64)>;

    fn note(&self, text: &str) {
        self.report(Severity::Note, text);
    }

    fn warn(&self, text: &str) {
        self.report(Severity::Warning, text);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// A line of progress, without a label.
    Status,
    Note,
    Warning,
    Error,
}
