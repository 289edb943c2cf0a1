//! What the engine needs of the program that it runs in.

use std::fmt::Debug;

/// Takes the engine's messages and progress, and tells it when to stop. By default a host is silent.
pub trait Host: Debug + Send + Sync {
    /// From now on the work can stop cleanly, so Ctrl-C should cancel it and not end the program.
    fn catch_interrupts(&self) -> anyhow::Result<()> {
        Ok(())
    }

    /// Whether the user has asked for the work to stop.
    fn is_cancelled(&self) -> bool;

    /// A number that changes whenever the program is suspended or resumed.
    fn suspensions(&self) -> u64 {
        0
    }

    /// Waits while the program is about to be suspended, so that no game starts then.
    fn wait_out_suspension(&self) {}

    fn report(&self, _severity: Severity, _text: &str) {}

    /// Warns, unless this text has been shown already.
    fn warn_once(&self, _text: &str) {}

    /// Says that `left` of the `total` games of `name` are not stored yet.
    fn announce(&self, _name: &str, _left: u64, _total: u64) {}

    /// Starts to show the progress of `total` things, such as "games". The result is called with the number that
    /// are done, and dropped at the end.
    fn progress(&self, _total: u64, _noun: &'static str) -> Box<dyn FnMut(u64)> {
        Box::new(drop)
    }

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
