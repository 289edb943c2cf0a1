//! The counter that the clock reads, and what reading it costs.

#![allow(unsafe_code)]

use std::hint::black_box;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

/// A monotonic counter and its rate. The arena measures the rate once, and tells its runners.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Counter {
    /// Whether it is the processor's time-stamp counter, rather than the system's clock.
    stamps: bool,
    pub(super) counts_per_ms: u64,
    /// The counts that the fences add to an empty call. They are not charged.
    pub(super) fence_cost: u64,
}

impl Counter {
    pub(super) const SYSTEM: Self = Self { stamps: false, counts_per_ms: 1_000_000, fence_cost: 0 };

    pub fn of_this_machine() -> Self {
        static COUNTER: OnceLock<Counter> = OnceLock::new();
        *COUNTER.get_or_init(|| if stamps_are_steady() { Self::calibrated() } else { Self::SYSTEM })
    }

    /// Over 2 ms, readings that are good to 50 ns give the rate to 1 part in 20,000.
    fn calibrated() -> Self {
        let counter = Self { stamps: true, ..Self::SYSTEM };
        let reading = || {
            let bracketed = |_| (counter.now(), Instant::now(), counter.now());
            let tightest =
                (0..16).map(bracketed).min_by_key(|(before, _, after)| after.wrapping_sub(*before));
            tightest
                .map(|(before, time, after)| (before.midpoint(after), time))
                .expect("there are 16")
        };
        let (first_count, first_time) = reading();
        std::thread::sleep(Duration::from_millis(2));
        let (last_count, last_time) = reading();
        let rate = u128::from(last_count.saturating_sub(first_count)) * 1_000_000
            / (last_time - first_time).as_nanos();
        if rate == 0 {
            Self::SYSTEM
        } else {
            Self { counts_per_ms: rate as u64, fence_cost: counter.measure_fences(), ..counter }
        }
    }

    /// Times an empty function, called as a contestant is, with and without the fences. The counter
    /// may move in steps as long as the fences, so this takes the means of batches, and then the
    /// median, which leaves out the batches that were interrupted.
    fn measure_fences(self) -> u64 {
        const BATCH: u64 = 256;
        fn batch(timed_call: impl Fn() -> u64) -> u64 {
            (0..BATCH).fold(0, |sum, _| sum.wrapping_add(timed_call()))
        }
        extern "C" fn empty(_: usize, _: i16, _: i16, _: i64, _: i64) -> i32 {
            0
        }
        let (counter, call) =
            black_box((self, empty as extern "C" fn(usize, i16, i16, i64, i64) -> i32));
        let mut costs = [(); 25].map(|()| {
            let fenced = batch(|| {
                let start = counter.before_call();
                black_box(call(0, 1, 2, 3, 4));
                counter.after_call().wrapping_sub(start)
            });
            let plain = batch(|| {
                let start = counter.now();
                black_box(call(0, 1, 2, 3, 4));
                counter.now().wrapping_sub(start)
            });
            fenced.saturating_sub(plain)
        });
        costs.sort_unstable();
        (costs[costs.len() / 2] + BATCH / 2) / BATCH
    }

    /// The referee's work has ended before this reading, and the call begins after it.
    #[inline(always)]
    pub(super) fn before_call(self) -> u64 {
        let now = self.after_call();
        fence();
        now
    }

    /// The call's last instruction has finished before this reading.
    #[inline(always)]
    pub(super) fn after_call(self) -> u64 {
        fence();
        self.now()
    }

    #[inline(always)]
    fn now(self) -> u64 {
        #[cfg(target_arch = "x86_64")]
        if self.stamps {
            // SAFETY: every x86-64 processor has this instruction, and it touches no memory.
            return unsafe { std::arch::x86_64::_rdtsc() };
        }
        system_nanoseconds()
    }

    /// Rounds up, so that a budget that is spent never reads as less than the budget.
    pub fn duration(self, counts: u64) -> Duration {
        let nanoseconds = (u128::from(counts) * 1_000_000).div_ceil(self.counts_per_ms.into());
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX))
    }

    pub(super) fn counts(self, duration: Duration) -> u64 {
        (duration.as_nanos() * u128::from(self.counts_per_ms))
            .div_ceil(1_000_000)
            .try_into()
            .unwrap_or(u64::MAX)
    }
}

/// `rdtsc` does not wait for earlier instructions. The system's clock has a fence of its own.
#[inline(always)]
fn fence() {
    // SAFETY: every x86-64 processor has this instruction, and it changes no memory.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::asm!("lfence", options(nostack, preserves_flags));
    }
}

#[inline(never)]
fn system_nanoseconds() -> u64 {
    static START: OnceLock<Instant> = OnceLock::new();
    START.get_or_init(Instant::now).elapsed().as_nanos() as u64
}

/// The kernel keeps time by the stamps only if they tick evenly and agree between cores.
fn stamps_are_steady() -> bool {
    let source =
        std::fs::read_to_string("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    cfg!(target_arch = "x86_64") && source.is_ok_and(|source| source.trim() == "tsc")
}
