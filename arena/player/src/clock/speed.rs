//! Measures how fast the core is, with a short loop that runs off the clock.

use std::hint::black_box;

use super::Counter;

const STEPS: u32 = 2048;

/// The mean of the samples so far.
#[derive(Debug, Default)]
pub struct Speed {
    sum: f64,
    samples: u32,
}

impl Speed {
    /// Takes about 10 µs. The quicker of two passes counts, because one may be interrupted.
    pub fn sample(&mut self, counter: Counter) {
        let pass = || {
            let start = counter.before_call();
            work();
            counter.after_call().saturating_sub(start).max(1)
        };
        self.sum += f64::from(STEPS) / counter.duration(pass().min(pass())).as_secs_f64() / 1e6;
        self.samples += 1;
    }

    /// In millions of steps per second; 0 without a sample.
    pub fn mean(&self) -> f64 {
        self.sum / f64::from(self.samples.max(1))
    }
}

/// Independent chains fill the core's units, so a busy sibling thread slows this as it slows a bot.
#[inline(never)]
fn work() {
    let [mut a, mut b, mut c, mut d, mut e, mut f] = black_box([1_u64, 2, 3, 4, 5, 6]);
    for _ in 0..STEPS {
        a = (a ^ a >> 7).wrapping_add(b);
        b = (b ^ b << 9).wrapping_add(c);
        c = (c ^ c >> 5).wrapping_add(d);
        d = (d ^ d << 3).wrapping_add(e);
        e = (e ^ e >> 11).wrapping_add(f);
        f = (f ^ f << 13).wrapping_add(a);
    }
    black_box([a, b, c, d, e, f]);
}
