//! The contestant's clock: two reads of a counter around each call, and no system call.

#![allow(unsafe_code)]

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tetris_sdk::abi::UNTIMED;

/// A monotonic counter and its rate. The arena measures the rate once, and tells its runners.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Counter {
    /// Whether it is the processor's time-stamp counter, rather than the system's clock.
    stamps: bool,
    counts_a_ms: u64,
}

impl Counter {
    const SYSTEM: Self = Self { stamps: false, counts_a_ms: 1_000_000 };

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
        if rate == 0 { Self::SYSTEM } else { Self { counts_a_ms: rate as u64, ..counter } }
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
        let nanoseconds = (u128::from(counts) * 1_000_000).div_ceil(self.counts_a_ms.into());
        Duration::from_nanos(nanoseconds.try_into().unwrap_or(u64::MAX))
    }

    fn counts(self, duration: Duration) -> u64 {
        (duration.as_nanos() * u128::from(self.counts_a_ms))
            .div_ceil(1_000_000)
            .try_into()
            .unwrap_or(u64::MAX)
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

/// One contestant's budget in one game.
#[derive(Debug)]
pub struct Clock {
    counter: Counter,
    /// In counts, as is `spent`. `u64::MAX` for an untimed game.
    budget: u64,
    spent: u64,
    to_go_ms: u64,
    /// When `spent` reaches this, `to_go_ms` is out of date. It spares each tick a division.
    next_ms: u64,
}

impl Clock {
    pub fn new(counter: Counter, budget: Option<Duration>) -> Self {
        let mut clock = Self {
            counter,
            budget: u64::MAX,
            spent: 0,
            to_go_ms: UNTIMED as u64,
            next_ms: u64::MAX,
        };
        if let Some(budget) = budget {
            clock.budget = counter.counts(budget);
            clock.count_down();
        }
        clock
    }

    /// Runs `call` on the clock.
    #[inline(always)]
    pub fn charge<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let counter = self.counter;
        let start = counter.now();
        let answer = call();
        // Some counters move in steps longer than a quick call; the time must run out all the same.
        self.add(counter.now().saturating_sub(start).max(1));
        answer
    }

    #[inline(always)]
    fn add(&mut self, counts: u64) {
        self.spent += counts;
        if self.spent >= self.next_ms {
            self.count_down();
        }
    }

    #[cold]
    fn count_down(&mut self) {
        self.to_go_ms = self.budget.saturating_sub(self.spent).div_ceil(self.counter.counts_a_ms);
        self.next_ms = self.budget - self.to_go_ms.saturating_sub(1) * self.counter.counts_a_ms;
    }

    /// `timeToGo`: whole milliseconds, rounded up.
    #[inline]
    pub fn to_go_ms(&self) -> u64 {
        self.to_go_ms
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent >= self.budget
    }

    /// The time used, in the counter's units.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_to_go_is_rounded_up_and_the_budget_is_spent_on_reaching_it() {
        let mut clock = Clock::new(Counter::SYSTEM, Some(Duration::from_micros(2500)));
        let cases = [
            (0, 3),
            (499_999, 3),
            (500_000, 2),
            (1_499_999, 2),
            (1_500_000, 1),
            (2_499_999, 1),
            (2_500_000, 0),
        ];
        for (nanoseconds, to_go) in cases {
            clock.add(nanoseconds - clock.spent());
            assert_eq!(
                (clock.to_go_ms(), clock.is_spent()),
                (to_go, to_go == 0),
                "after {nanoseconds} ns"
            );
        }
    }

    #[test]
    fn an_untimed_game_always_has_the_same_time_to_go() {
        let mut clock = Clock::new(Counter::SYSTEM, None);
        clock.add(1 << 60);
        assert_eq!((clock.to_go_ms(), clock.is_spent()), (2_147_483_647, false));
    }

    #[test]
    fn the_counter_agrees_with_the_systems_clock_and_charges_only_calls() {
        let (counter, nap) = (Counter::of_this_machine(), Duration::from_millis(30));
        let mut clock = Clock::new(counter, None);
        std::thread::sleep(nap);
        let start = Instant::now();
        clock.charge(|| std::thread::sleep(nap));
        let (wall, charged) = (start.elapsed(), counter.duration(clock.spent()));
        assert!(
            nap.mul_f64(0.99) <= charged && charged <= wall.mul_f64(1.01),
            "{charged:?} of {wall:?}"
        );
    }
}
