//! Measures the time that a confined program uses, without the time that it waits for a core.

use std::fs;
use std::time::{Duration, Instant};

use tetris_common::usage;

/// How often the program is looked at while the arena waits for it.
pub const INTERVAL: Duration = Duration::from_millis(50);

/// A program is charged its processor time, and each interval at whose end it is asleep. Where
/// there is no `/proc`, it is charged every interval.
pub struct Meter {
    keeper: u32,
    processor_time: Duration,
    spent: Duration,
    last_sample: Instant,
}

impl Meter {
    pub fn new(keeper: u32) -> Self {
        Self {
            keeper,
            processor_time: Duration::ZERO,
            spent: Duration::ZERO,
            last_sample: Instant::now(),
        }
    }

    pub fn spent(&self) -> Duration {
        self.spent
    }

    pub fn until_next_sample(&self) -> Duration {
        INTERVAL.saturating_sub(self.last_sample.elapsed())
    }

    /// To be called only while the program owes an answer.
    pub fn sample(&mut self) {
        let (total, is_busy) = self.look().unwrap_or((self.processor_time, false));
        let used = total.saturating_sub(self.processor_time);
        self.spent += if is_busy { used } else { used.max(INTERVAL) };
        (self.processor_time, self.last_sample) = (total, Instant::now());
    }

    /// The program's processor time, and whether it is running, or waiting for a core or a disk.
    fn look(&self) -> Option<(Duration, bool)> {
        let keeper = self.keeper;
        let children = fs::read_to_string(format!("/proc/{keeper}/task/{keeper}/children")).ok()?;
        // Until the keeper has started the program, the wait is not the program's.
        let Some(process) = children.split_whitespace().next() else {
            return Some((self.processor_time, is_busy(&keeper.to_string())));
        };
        let ticks: u64 = usage::stat(process)?
            .get(11..15)?
            .iter()
            .filter_map(|field| field.parse::<u64>().ok())
            .sum();
        let mut threads = fs::read_dir(format!("/proc/{process}/task")).ok()?.flatten();
        let is_busy = threads.any(|thread| is_busy(&thread.file_name().to_string_lossy()));
        // Linux reports these times in hundredths of a second on every architecture that we support.
        Some((Duration::from_millis(10 * ticks), is_busy))
    }
}

fn is_busy(task: &str) -> bool {
    usage::stat(task)
        .is_some_and(|fields| fields.first().is_some_and(|state| state == "R" || state == "D"))
}
