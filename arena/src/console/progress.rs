//! Progress on standard error: a bar on a terminal, and a few plain lines anywhere else.

use std::io::Write;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};
use tetris_common::text::{counted, grouped};

use crate::console::{can_redraw, has_colour};

/// A log gets a line for each tenth of the games, but no more often than this.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Progress {
    bar: Option<ProgressBar>,
    /// What is counted, in the plural.
    noun: &'static str,
    total: u64,
    done: u64,
    started: Instant,
    /// When the last line was written, and at which tenth.
    last_line: (Instant, u64),
}

impl Progress {
    /// The bar goes when this is dropped.
    pub fn new(total: u64, noun: &'static str) -> Self {
        let stderr = std::io::stderr();
        let bar = (can_redraw(&stderr) && total > 0).then(|| {
            let colour = if has_colour(&stderr) { ":.cyan" } else { "" };
            let template = format!(
                "{{wide_bar{colour}}} {{human_pos}}/{{human_len}} {noun}, {{elapsed}}{{msg}}"
            );
            let style = ProgressStyle::with_template(&template).expect("the template is sound");
            // Redrawing takes time from the contestants, so it is seldom.
            let bar =
                ProgressBar::with_draw_target(Some(total), ProgressDrawTarget::stderr_with_hz(5))
                    .with_style(style.progress_chars("━╸ "))
                    .with_finish(ProgressFinish::AndClear);
            bar.enable_steady_tick(Duration::from_millis(250));
            bar
        });
        let now = Instant::now();
        Self { bar, noun, total, done: 0, started: now, last_line: (now, 0) }
    }

    /// Says that `left` of `total` games are not stored yet.
    pub fn announce(name: &str, left: u64, total: u64) {
        let (games, stored) = (counted(left, "game"), grouped(total - left));
        Self::say(&match left {
            _ if left == total => format!("{name}: {games} to play"),
            0 => format!("{name}: every game is stored; --fresh plays them again"),
            _ => format!("{name}: {games} to play, and {stored} stored"),
        });
    }

    pub fn set(&mut self, done: u64) {
        self.done = done.min(self.total);
        if self.done == 0 {
            return;
        }
        let share_left = (self.total - self.done) as f64 / self.done as f64;
        let left = HumanDuration(self.started.elapsed().mul_f64(share_left));
        let tenth = self.done * 10 / self.total;
        if let Some(bar) = &self.bar {
            bar.set_position(self.done);
            bar.set_message(format!(", about {left:#} left"));
        } else if (self.last_line.1 + 1..10).contains(&tenth)
            && self.last_line.0.elapsed() >= BETWEEN_LINES
        {
            let (done, total) = (grouped(self.done), grouped(self.total));
            Self::say(&format!("{done} of {total} {}, about {left} left", self.noun));
            self.last_line = (Instant::now(), tenth);
        }
    }

    /// Writes a line while there is no bar. A closed stream is no reason to stop a match.
    pub fn say(line: &str) {
        let _ = writeln!(std::io::stderr(), "{}", tetris_common::text::printable(line));
    }
}
