//! How long processes have run, and how long they have waited for a core, as Linux reports it.

use std::fs;
use std::time::{Duration, Instant};

/// Past this many threads a command is stopped anyway.
const MAX_THREADS: usize = 1024;

/// All zero where the system does not say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub ran: Duration,
    pub waited: Duration,
}

impl Usage {
    /// From the line of a `schedstat` file.
    pub fn parse(line: &str) -> Option<Self> {
        let mut times = line.split(' ').map(|count| count.parse().ok().map(Duration::from_nanos));
        Some(Self { ran: times.next()??, waited: times.next()?? })
    }

    /// Of one thread, by its folder under `/proc`, such as `thread-self`.
    pub fn of_thread(folder: &str) -> Self {
        let line = fs::read_to_string(format!("/proc/{folder}/schedstat")).unwrap_or_default();
        Self::parse(&line).unwrap_or_default()
    }

    /// Of every living thread of a process and of its descendants.
    fn of_tree(process: u32) -> Self {
        let threads = process_tree(process).flat_map(|(_, threads)| threads).take(MAX_THREADS);
        threads.map(|thread| Self::of_thread(&thread)).fold(Self::default(), |total, one| Self {
            ran: total.ran + one.ran,
            waited: total.waited + one.waited,
        })
    }
}

/// A process and then its descendants, each with its threads, all as folders under `/proc`.
pub fn process_tree(process: u32) -> impl Iterator<Item = (String, Vec<String>)> {
    let mut waiting = vec![process.to_string()];
    std::iter::from_fn(move || {
        let process = waiting.pop()?;
        let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let thread = |task: fs::DirEntry| {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            waiting.extend(children.split_whitespace().map(String::from));
            format!("{process}/task/{}", task.file_name().display())
        };
        let threads = tasks.map(thread).collect();
        Some((process, threads))
    })
}

/// Follows how much other programs delay a process and its descendants.
#[derive(Debug)]
pub struct Interference {
    process: u32,
    since: Instant,
    before: Usage,
}

impl Interference {
    pub fn start(process: u32) -> Self {
        Self { process, before: Usage::of_tree(process), since: Instant::now() }
    }

    /// The delay so far, and the wall time that it is a part of.
    pub fn measure(&self) -> (Duration, Duration) {
        let wall = self.since.elapsed();
        (delay(self.before, Usage::of_tree(self.process), wall), wall)
    }
}

/// Threads that wait for each other are no interference, and neither is sleep. So this is the wait,
/// but at most the time in which none of them ran.
fn delay(before: Usage, after: Usage, wall: Duration) -> Duration {
    let ran = after.ran.saturating_sub(before.ran);
    after.waited.saturating_sub(before.waited).min(wall.saturating_sub(ran))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_other_programs_interfere() {
        let ms = Duration::from_millis;
        for (what, ran, waited, expected) in [
            ("alone", 100, 0, 0),
            ("asleep", 10, 0, 0),
            ("beside a busy loop", 50, 50, 50),
            ("with three busy threads", 100, 200, 0),
            ("with both", 75, 225, 25),
        ] {
            let after = Usage { ran: ms(ran), waited: ms(waited) };
            assert_eq!(delay(Usage::default(), after, ms(100)), ms(expected), "{what}");
        }
    }
}
