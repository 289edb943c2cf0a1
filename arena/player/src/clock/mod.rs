//! The contestant's clock: two reads of a counter around each call. Only after a long call does it
//! make a system call, to find out how much of that call was spent waiting for a core.

mod counter;
mod speed;
mod waits;

use std::time::Duration;

use tetris_sdk::abi::UNTIMED;

pub use counter::Counter;
pub use waits::Waits;

use self::speed::Speed;

/// Losing the core to another program takes longer than this.
const LONG: Duration = Duration::from_micros(50);
/// How many times the core's speed is measured in a game that uses its whole budget.
const SPEED_SAMPLES: u64 = 16;

/// What one call of a command costs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Charge {
    pub time: Duration,
    /// A wait for the core, which is not in `time`.
    pub refunded: Duration,
    /// The part of `time` that may have been such a wait too.
    pub doubtful: Duration,
}

/// A contestant's time: for the game, for each piece, both or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    pub game: Option<Duration>,
    pub piece: Option<Duration>,
}

impl Budget {
    pub const NONE: Self = Self { game: None, piece: None };

    pub fn for_game(time: Duration) -> Self {
        Self { game: Some(time), piece: None }
    }

    pub fn is_timed(self) -> bool {
        self != Self::NONE
    }
}

/// One contestant's budget in one game.
#[derive(Debug)]
pub struct Clock {
    counter: Counter,
    /// In counts, as is `spent`. The budget is `u64::MAX` if the game has none.
    game_budget: u64,
    piece_budget: Option<u64>,
    /// The value of `spent` at which the first of the two is spent.
    deadline: u64,
    spent: u64,
    to_go_ms: u64,
    /// When `spent` reaches this, `to_go_ms` is out of date. It spares each tick a division.
    next_ms: u64,
    /// [`LONG`] in counts, and the counter's reading after the last call.
    long: u64,
    last_end: u64,
    waits: Option<Waits>,
    /// Inside calls, in counts.
    waited: u64,
    refunded: u64,
    speed: Speed,
    /// When `spent` reaches this, the speed is measured again.
    next_sample: u64,
}

impl Clock {
    pub fn new(counter: Counter, budget: Budget) -> Self {
        let mut clock = Self {
            counter,
            game_budget: budget.game.map_or(u64::MAX, |time| counter.counts(time)),
            piece_budget: budget.piece.map(|time| counter.counts(time)),
            deadline: u64::MAX,
            spent: 0,
            to_go_ms: UNTIMED as u64,
            next_ms: u64::MAX,
            long: counter.counts(LONG),
            last_end: 0,
            waits: None,
            waited: 0,
            refunded: 0,
            speed: Speed::default(),
            next_sample: 0,
        };
        if budget.game.is_some() {
            clock.deadline = clock.game_budget;
            clock.count_down();
        }
        clock
    }

    /// The clock, now also following how long its thread waits for a core.
    pub fn with_waits(mut self, waits: Option<Waits>) -> Self {
        self.waits = waits;
        self.forget_waits();
        self
    }

    /// The wait so far fell outside the contestant's calls, so it must not be refunded later.
    pub fn forget_waits(&mut self) {
        self.last_end = self.counter.after_call();
        self.waits.iter_mut().for_each(|waits| _ = waits.take());
    }

    pub fn is_timed(&self) -> bool {
        self.game_budget != u64::MAX || self.piece_budget.is_some()
    }

    pub fn piece_budget(&self) -> Option<Duration> {
        self.piece_budget.map(|counts| self.counter.duration(counts))
    }

    /// Starts the budget for a piece afresh.
    #[inline(always)]
    pub fn begin_piece(&mut self) {
        if let Some(budget) = self.piece_budget {
            self.deadline = self.game_budget.min(self.spent.saturating_add(budget));
            self.count_down();
        }
    }

    /// Runs a call whose work is done by other processes. `measure` is given its wall time.
    pub fn charge_measured(
        &mut self,
        call: impl FnOnce(),
        measure: impl FnOnce(Duration) -> Charge,
    ) {
        let counter = self.counter;
        let start = counter.before_call();
        call();
        let wall = counter.duration(counter.after_call().saturating_sub(start));
        let Charge { time, refunded, doubtful } = measure(wall);
        self.waited += counter.counts(refunded + doubtful);
        self.refunded += counter.counts(refunded);
        self.add(counter.counts(time).max(1));
    }

    /// Runs `call` on the clock.
    #[inline(always)]
    pub fn charge<T>(&mut self, call: impl FnOnce() -> T) -> T {
        let counter = self.counter;
        let start = counter.before_call();
        let answer = call();
        let end = counter.after_call();
        let mut counts = end.saturating_sub(start).saturating_sub(counter.fence_cost);
        if end.wrapping_sub(self.last_end) > self.long {
            counts -= self.refund(start, end, counts);
        }
        self.last_end = end;
        // Some counters move in steps longer than a quick call; the time must run out all the same.
        self.add(counts.max(1));
        answer
    }

    /// How many of a call's `counts` are not charged.
    #[cold]
    fn refund(&mut self, start: u64, end: u64, counts: u64) -> u64 {
        let Some(waits) = &mut self.waits else { return 0 };
        let waited = self.counter.counts(waits.take());
        let outside =
            start.saturating_sub(self.last_end) + self.counter.after_call().saturating_sub(end);
        let inside = wait_inside_call(waited, outside, counts);
        self.waited += inside;
        let refund = if waits.are_refunded { inside } else { 0 };
        self.refunded += refund;
        refund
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
        self.to_go_ms =
            self.deadline.saturating_sub(self.spent).div_ceil(self.counter.counts_per_ms);
        self.next_ms = self.deadline - self.to_go_ms.saturating_sub(1) * self.counter.counts_per_ms;
        if self.spent >= self.next_sample {
            self.speed.sample(self.counter);
            self.next_sample = self.spent
                + match self.game_budget {
                    // The game's length is not known, so the samples become rarer as it goes on.
                    u64::MAX => self.spent / 4 + self.counter.counts_per_ms,
                    budget => budget / SPEED_SAMPLES,
                };
        }
    }

    /// How long the contestant has waited for a core inside its calls, and how much of that was
    /// not charged.
    pub fn waited(&self) -> [Duration; 2] {
        [self.waited, self.refunded].map(|counts| self.counter.duration(counts))
    }

    /// The core's mean speed, in millions of calibration steps per second; 0 if the game is untimed.
    pub fn speed(&self) -> f64 {
        self.speed.mean()
    }

    /// `timeToGo`: whole milliseconds, rounded up.
    #[inline]
    pub fn to_go_ms(&self) -> u64 {
        self.to_go_ms
    }

    #[inline]
    pub fn is_spent(&self) -> bool {
        self.spent >= self.deadline
    }

    pub fn think(&self) -> Duration {
        self.counter.duration(self.spent)
    }

    /// The time used, in the counter's units.
    #[inline]
    pub fn spent(&self) -> u64 {
        self.spent
    }
}

/// The kernel does not say when a wait fell, so all that could have fallen outside the call did.
fn wait_inside_call(waited: u64, outside: u64, call: u64) -> u64 {
    waited.saturating_sub(outside).min(call)
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    #[test]
    fn only_a_wait_that_must_have_fallen_inside_the_call_is_refunded() {
        for (waited, outside, call, refund) in [
            (0, 1, 3000, 0),
            (3000, 1, 3100, 2999),
            (3000, 3000, 100, 0),
            (6000, 3000, 3100, 3000),
            (9000, 10, 100, 100),
        ] {
            assert_eq!(wait_inside_call(waited, outside, call), refund);
        }
    }

    #[test]
    fn time_to_go_is_rounded_up_and_the_budget_is_spent_on_reaching_it() {
        let mut clock = Clock::new(Counter::SYSTEM, Budget::for_game(Duration::from_micros(2500)));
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
    fn each_piece_has_its_budget_afresh_within_what_is_left_of_the_games() {
        let [game, piece] = [10, 4].map(|time| Some(Duration::from_millis(time)));
        let mut clock = Clock::new(Counter::SYSTEM, Budget { game, piece });
        for (at_start, used_ms, is_spent) in
            [(4, 3, false), (4, 3, false), (4, 3, false), (1, 1, true)]
        {
            clock.begin_piece();
            assert_eq!(clock.to_go_ms(), at_start);
            clock.add(used_ms * 1_000_000);
            assert_eq!((clock.to_go_ms(), clock.is_spent()), (at_start - used_ms, is_spent));
        }
        let mut clock = Clock::new(Counter::SYSTEM, Budget { game: None, piece });
        clock.add(50_000_000);
        assert!(clock.is_timed() && !clock.is_spent());
        clock.begin_piece();
        clock.add(4_000_000);
        assert!(clock.is_spent());
    }

    #[test]
    fn an_untimed_game_always_has_the_same_time_to_go() {
        let mut clock = Clock::new(Counter::SYSTEM, Budget::NONE);
        clock.add(1 << 60);
        assert_eq!((clock.to_go_ms(), clock.is_spent()), (2_147_483_647, false));
    }

    #[test]
    fn the_counter_agrees_with_the_systems_clock_and_charges_only_calls() {
        let (counter, nap) = (Counter::of_this_machine(), Duration::from_millis(30));
        let mut clock = Clock::new(counter, Budget::NONE);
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
