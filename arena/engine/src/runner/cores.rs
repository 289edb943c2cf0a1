//! Gives each timed game a core of its own, so that it keeps its caches and gains nothing by
//! starting threads. Only Linux can pin a process.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tetris_common::usage::Usage;

/// A logical processor that the arena may use.
#[derive(Clone, Copy, Debug)]
struct Processor {
    number: usize,
    /// The lowest number among the hardware threads of its physical core.
    core: usize,
    games: usize,
}

/// The processors, with the games that each is playing.
pub struct Cores(Mutex<Vec<Processor>>);

/// Dropping it frees the processor.
pub struct Claim<'a> {
    cores: &'a Cores,
    index: usize,
    pub processor: usize,
}

impl Cores {
    pub fn new() -> Self {
        let processor = |number| {
            let path = format!("/sys/devices/system/cpu/cpu{number}/topology/thread_siblings_list");
            let siblings = std::fs::read_to_string(path).unwrap_or_default();
            let first = siblings.trim().split([',', '-']).next().and_then(|one| one.parse().ok());
            Processor { number, core: first.unwrap_or(number), games: 0 }
        };
        Self(Mutex::new(system::allowed().into_iter().map(processor).collect()))
    }

    pub fn claim(&self) -> Option<Claim<'_>> {
        // The kernel wakes a thread on an idle processor if it has one. It knows of other
        // programs, as the arena does not, so its choice is the first choice.
        std::thread::sleep(Duration::from_micros(1));
        let mut processors = self.lock();
        let index = least_used(&processors, system::current())?;
        processors[index].games += 1;
        Some(Claim { cores: self, index, processor: processors[index].number })
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Processor>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.cores.lock()[self.index].games -= 1;
    }
}

fn least_used(processors: &[Processor], preferred: usize) -> Option<usize> {
    let busy: Vec<_> = processors.iter().filter(|one| one.games > 0).collect();
    let on_core =
        |core| busy.iter().filter(|one| one.core == core).map(|one| one.games).sum::<usize>();
    (0..processors.len()).min_by_key(|&index| {
        let Processor { number, core, games } = processors[index];
        (on_core(core), games, number != preferred)
    })
}

/// Keeps this thread, and all that it starts, on one processor. A game can do without that.
pub fn pin(processor: usize) {
    system::allow(&[processor]);
}

/// Keeps this thread on one processor until it is dropped.
pub struct Pinned(Vec<usize>);

impl Pinned {
    pub fn new(processor: usize) -> Self {
        let before = system::allowed();
        pin(processor);
        Self(before)
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        system::allow(&self.0);
    }
}

/// Whether another program wants this processor, as a short turn on it shows.
pub fn is_contended(processor: usize) -> bool {
    const TURN: Duration = Duration::from_millis(20);
    let _pinned = Pinned::new(processor);
    let (before, start) = (Usage::of_thread("thread-self"), Instant::now());
    while start.elapsed() < TURN {
        std::hint::spin_loop();
    }
    Usage::of_thread("thread-self").since(before).waited > TURN / 5
}

#[cfg(target_os = "linux")]
mod system {
    use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

    pub fn allowed() -> Vec<usize> {
        let set = sched_getaffinity(None).unwrap_or_default();
        (0..CpuSet::MAX_CPU).filter(|&number| set.is_set(number)).collect()
    }

    pub fn current() -> usize {
        sched_getcpu()
    }

    pub fn allow(processors: &[usize]) {
        let mut set = CpuSet::new();
        processors.iter().for_each(|&processor| set.set(processor));
        let _ = sched_setaffinity(None, &set);
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    pub fn allowed() -> Vec<usize> {
        Vec::new()
    }

    pub fn current() -> usize {
        0
    }

    pub fn allow(_processors: &[usize]) {}
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_physical_core_is_used_before_any_sibling_thread() {
        let mut processors =
            [0, 1, 2, 3].map(|number| Processor { number, core: number % 2, games: 0 });
        let order = [(); 5].map(|()| {
            let index = least_used(&processors, 2).unwrap();
            processors[index].games += 1;
            index
        });
        assert_eq!(order, [2, 1, 0, 3, 2]);
    }
}
