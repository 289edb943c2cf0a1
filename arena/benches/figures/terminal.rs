//! What `arena play` and `arena watch` cost while nobody presses a key, in a real terminal.

#[path = "../../../tests/terminal/tmux.rs"]
mod tmux;

use std::fs;
use std::time::Duration;

use self::tmux::Tmux;
use crate::measure::{figure, timed};
use crate::support::TestDir;

/// The seconds for which the threads of a process and of its descendants have run.
fn processor_seconds(pid: &str) -> f64 {
    let thread = |task: std::io::Result<fs::DirEntry>| {
        let task = task.unwrap().path();
        let read = |name| fs::read_to_string(task.join(name)).unwrap();
        let own: f64 = read("schedstat").split(' ').next().unwrap().parse().unwrap();
        own / 1e9 + read("children").split_whitespace().map(processor_seconds).sum::<f64>()
    };
    fs::read_dir(format!("/proc/{pid}/task")).unwrap().map(thread).sum()
}

pub fn run() {
    for (name, arguments, keys, shown, target) in [
        ("play, paused", "play", "p", "PAUSED", "under 2%"),
        ("play, a piece falling by itself", "play", "", "points", "under 2%"),
        ("watch, two contestants, paused", "watch bcts dt10 --paused", "", "rating", "under 2%"),
        ("watch, two contestants, at 1x", "watch bcts dt10", "", "rating", "none"),
    ] {
        let dir = TestDir::new();
        let tmux = Tmux::with(&dir, (170, 50), "NO_COLOR=", arguments);
        tmux.shows(&["points"]);
        tmux.press(keys).shows(&[shown]);
        std::thread::sleep(Duration::from_millis(500));
        let before = processor_seconds(&tmux.pid());
        let (wall, ()) = timed(|| std::thread::sleep(Duration::from_secs(5)));
        let share = (processor_seconds(&tmux.pid()) - before) / wall;
        figure(name, format!("{:.3}% of a core, runners included", share * 100.0), target);
    }
}
