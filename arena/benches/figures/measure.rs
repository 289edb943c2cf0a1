//! Stopwatches, and the one form in which a figure is printed.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Instant;

use crate::support::{Ran, TestDir};

pub fn figure(name: &str, measured: impl std::fmt::Display, target: &str) {
    println!("{name}: {measured}  (target: {target})");
}

/// The seconds that `work` takes, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (f64, T) {
    let start = Instant::now();
    let result = work();
    (start.elapsed().as_secs_f64(), result)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Runs a command that must succeed, with its output dropped. Gives its seconds, and the peak
/// resident megabytes of that one process, sampled every 5 ms.
pub fn seconds_and_megabytes(command: &mut Command) -> (f64, f64) {
    seconds_and_megabytes_of_exit(command, 0)
}

/// The same for a command that must exit with this status.
pub fn seconds_and_megabytes_of_exit(command: &mut Command, expected: i32) -> (f64, f64) {
    timed(|| {
        let mut child = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let mut peak = 0.0;
        loop {
            let status =
                std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let kilobytes =
                status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
            peak = kilobytes
                .map_or(peak, |kilobytes| kilobytes.trim().parse::<f64>().unwrap() * 1024.0 / 1e6);
            if let Some(status) = child.try_wait().unwrap() {
                assert_eq!(status.code(), Some(expected), "{command:?}");
                return peak;
            }
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    })
}

/// The outside yardsticks, built into `dir` as `referee` and `baseline.so`.
pub struct Reference {
    pub referee: PathBuf,
    pub baseline: PathBuf,
}

impl Reference {
    /// Builds `referee.c` and `baseline.c`.
    pub fn build(dir: &TestDir) -> Self {
        let folder = crate::support::checkout("arena/benches/reference");
        let build = |source: &str, flags: &str, output: &str| {
            let mut cc = dir.program("cc");
            Ran::of(cc.arg(folder.join(source)).args(flags.split(' ')).args([
                "-fsigned-char",
                "-o",
                output,
            ]))
            .ok();
            dir.path(output)
        };
        Self {
            referee: build("referee.c", "-O2 -ldl", "referee"),
            baseline: build("baseline.c", "-O3 -march=native -shared -fPIC", "baseline.so"),
        }
    }
}
