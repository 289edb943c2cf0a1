//! The memory and time that one submission gets.

use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    /// In bytes, for each process of the solution.
    pub memory: u64,
    /// After this much of the solution's time, a property is judged on the trials so far.
    pub property: Duration,
    /// Likewise for the games of the challenge problem.
    pub challenge: Duration,
    /// From this moment on, every call counts as hung.
    pub deadline: Option<Instant>,
}

impl Default for Allowance {
    fn default() -> Self {
        let [property, challenge] = [20, 300].map(Duration::from_secs);
        Self { memory: tetris_sandbox::DEFAULT_MEMORY, property, challenge, deadline: None }
    }
}

impl Allowance {
    /// By default Gradescope gives a submission 768 MB, half a core and 10 minutes, and no mark at
    /// all if it passes them. The compiler and two processes of a solution may run at once.
    pub fn gradescope() -> Self {
        let [property, challenge, all] = [5, 90, 8 * 60].map(Duration::from_secs);
        Self { memory: 256 << 20, property, challenge, deadline: Some(Instant::now() + all) }
    }
}
