//! How long processes have run, and how long they have waited for a core, as Linux reports it.

#![allow(unsafe_code)]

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

    pub fn since(self, before: Self) -> Self {
        Self {
            ran: self.ran.saturating_sub(before.ran),
            waited: self.waited.saturating_sub(before.waited),
        }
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

/// What the whole machine is doing, from `/proc/loadavg`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    /// The threads that run or wait for a core.
    pub runnable: usize,
    /// The number of the newest thread or process.
    pub last_task: u32,
}

impl Load {
    pub fn read() -> Option<Self> {
        let line = fs::read_to_string("/proc/loadavg").ok()?;
        let mut fields = line.split([' ', '/', '\n']).skip(3);
        Some(Self {
            runnable: fields.next()?.parse().ok()?,
            last_task: fields.nth(1)?.parse().ok()?,
        })
    }
}

/// The machine's logical processors, whether or not this process may use them.
pub fn online_processors() -> usize {
    // SAFETY: `sysconf` has no precondition.
    unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) }.max(1) as usize
}

/// The processor time of the calling thread.
pub fn thread_time() -> Duration {
    read_clock(libc::CLOCK_THREAD_CPUTIME_ID).unwrap_or_default()
}

/// How often the calling thread has slept or blocked.
pub fn thread_sleeps() -> Option<u64> {
    #[cfg(target_os = "linux")]
    // SAFETY: `rusage` is plain numbers, and the call writes nothing else.
    unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        (libc::getrusage(libc::RUSAGE_THREAD, &mut usage) == 0).then_some(usage.ru_nvcsw as u64)
    }
    #[cfg(not(target_os = "linux"))]
    None
}

/// The processor that the calling thread is on, and the time that a virtual machine's host has kept
/// it from running, in steps of 10 ms.
pub fn stolen_time() -> Option<(u32, Duration)> {
    // It is the 39th field of the file.
    let processor = stat("thread-self")?.get(36)?.parse().ok()?;
    Some((processor, stolen_from(processor, &fs::read_to_string("/proc/stat").ok()?)?))
}

fn stolen_from(processor: u32, stat: &str) -> Option<Duration> {
    let name = format!("cpu{processor} ");
    let counts = stat.lines().find_map(|line| line.strip_prefix(&name))?;
    Some(Duration::from_millis(10 * counts.split(' ').nth(7)?.parse::<u64>().ok()?))
}

/// The processor time of all threads that a process has had. `None` if it is gone.
pub fn process_time(process: u32) -> Option<Duration> {
    // This is the clock that `clock_getcpuclockid` names on Linux, without its system call.
    read_clock((!process << 3 | 2) as libc::clockid_t)
}

fn read_clock(clock: libc::clockid_t) -> Option<Duration> {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes only `time`, and fails for a clock that does not exist.
    let is_read = unsafe { libc::clock_gettime(clock, &mut time) } == 0;
    is_read.then(|| Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// The processor time of the children that a process has waited for, in steps of 10 ms.
pub fn reaped_time(process: u32) -> Duration {
    let fields = stat(&process.to_string()).unwrap_or_default();
    let ticks = fields.iter().skip(13).take(2).filter_map(|field| field.parse::<u64>().ok());
    Duration::from_millis(10 * ticks.sum::<u64>())
}

/// Whether the thread with this folder under `/proc` runs, or waits for a core.
pub fn is_running(folder: &str) -> bool {
    stat(folder).is_some_and(|fields| fields.first().is_some_and(|state| state == "R"))
}

/// The fields of the `stat` file in this folder under `/proc`, from the state on. The name before
/// them may hold any bytes.
pub fn stat(folder: &str) -> Option<Vec<String>> {
    let bytes = fs::read(format!("/proc/{folder}/stat")).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    Some(text.rsplit_once(')')?.1.split_whitespace().map(String::from).collect())
}

/// A process and then its descendants, each with its threads as folders under `/proc`.
pub fn process_tree(process: u32) -> impl Iterator<Item = (u32, Vec<String>)> {
    let mut waiting = vec![process];
    std::iter::from_fn(move || {
        let process = waiting.pop()?;
        let tasks = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
        let thread = |task: fs::DirEntry| {
            let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
            waiting.extend(children.split_whitespace().flat_map(str::parse::<u32>));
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
    let Usage { ran, waited } = after.since(before);
    waited.min(wall.saturating_sub(ran))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stolen_time_is_that_of_one_processor() {
        let stat =
            "cpu  9 9 9 9 9 9 9 12 0 0\ncpu10 1 2 3 4 5 6 7 8 0 0\ncpu1 1 2 3 4 5 6 7 4 0 0\n";
        assert_eq!(stolen_from(1, stat), Some(Duration::from_millis(40)));
        assert_eq!(stolen_time().is_some(), cfg!(target_os = "linux"));
    }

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
