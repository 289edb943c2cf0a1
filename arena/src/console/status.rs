//! Progress for work whose length is not known ahead: one line on standard error.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

/// Redrawing takes time from the contestants, so it is seldom.
const REDRAW_EVERY: Duration = Duration::from_millis(250);
const LOG_EVERY: Duration = Duration::from_secs(5);

/// On a terminal the line is redrawn, and goes when this is dropped. Elsewhere a new line is
/// written every few seconds.
pub struct Status {
    bar: Option<ProgressBar>,
    due: Instant,
}

impl Status {
    pub fn new(first: &str) -> Self {
        let bar = crate::console::can_redraw(&std::io::stderr()).then(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            let style = style.expect("the template is sound");
            let bar = ProgressBar::new_spinner().with_style(style).with_message(first.to_owned());
            bar.enable_steady_tick(REDRAW_EVERY);
            bar
        });
        Self { bar, due: Instant::now() }
    }

    /// `line` is asked only if it will be shown.
    pub fn show(&mut self, line: impl FnOnce() -> String) {
        let now = Instant::now();
        if now < self.due {
            return;
        }
        match &self.bar {
            Some(bar) => bar.set_message(line()),
            None => drop(writeln!(std::io::stderr(), "{}", line())),
        }
        self.due = now + if self.bar.is_some() { REDRAW_EVERY } else { LOG_EVERY };
    }
}

impl Drop for Status {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}
