//! The arena in a real terminal: a tmux server of its own, with one window.

#![allow(dead_code)]

use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::support::{ARENA, Ran, TestDir};

const PATIENCE: Duration = Duration::from_secs(90);

/// Runs its arguments as a job, as a person's shell would, and says how it left the terminal.
const SHELL: &str = r#"
printf '\033]2;my title\007'
set -m
modes=$(stty -g)
sh -c 'echo $$ >pid; exec "$@"' sh "$@"
while status=$?; do
    [ "$modes" = "$(stty -g)" ] && echo "modes as before"
    echo "status $status."
    read -r _ || exit
    fg
done
"#;

/// The dir, and the server's socket.
pub struct Tmux<'a>(&'a TestDir, PathBuf);

impl<'a> Tmux<'a> {
    /// `arena ARGUMENTS` in a window of 80x24, without colour.
    pub fn start(dir: &'a TestDir, arguments: &str) -> Self {
        Self::with(dir, (80, 24), "NO_COLOR=1", arguments)
    }

    pub fn with(dir: &'a TestDir, size: (u16, u16), variable: &str, arguments: &str) -> Self {
        static SERVERS: AtomicU32 = AtomicU32::new(0);
        let tmux = Self(dir, dir.path(&format!("tmux-{}", SERVERS.fetch_add(1, Relaxed))));
        let [width, height] = [size.0, size.1].map(|side| side.to_string());
        let arguments = shlex::split(arguments).unwrap();
        let mut words = vec!["new-session", "-d", "-x", &width, "-y", &height];
        words.extend(["sh", "-c", SHELL, "sh", "env", variable, ARENA]);
        words.extend(arguments.iter().map(String::as_str));
        tmux.ask(&words);
        tmux
    }

    fn command(&self) -> std::process::Command {
        let mut tmux = self.0.program("tmux");
        tmux.env_remove("NO_COLOR").args(["-u", "-f", "/dev/null", "-S"]).arg(&self.1);
        tmux
    }

    #[track_caller]
    pub fn ask(&self, words: &[&str]) -> String {
        Ran::of(self.command().args(words)).ok().stdout
    }

    /// Presses keys, which have tmux's names and spaces between them.
    pub fn press(&self, keys: &str) -> &Self {
        self.ask(&["send-keys"].into_iter().chain(keys.split_whitespace()).collect::<Vec<_>>());
        self
    }

    pub fn resize(&self, width: u16, height: u16) -> &Self {
        self.ask(&["resize-window", "-x", &width.to_string(), "-y", &height.to_string()]);
        self
    }

    pub fn screen(&self) -> String {
        self.ask(&["capture-pane", "-p", "-J"])
    }

    pub fn variable(&self, name: &str) -> String {
        self.ask(&["display", "-p", &format!("#{{{name}}}")]).trim_end().into()
    }

    /// The arena's process id.
    pub fn pid(&self) -> String {
        self.0.read("pid").trim().into()
    }

    /// The first screen that passes the test.
    #[track_caller]
    pub fn until(&self, what: &str, test: impl Fn(&str) -> bool) -> String {
        let start = Instant::now();
        loop {
            let screen = self.screen();
            if test(&screen) {
                return screen;
            }
            assert!(start.elapsed() < PATIENCE, "waited in vain for {what}:\n{screen}");
            std::thread::sleep(Duration::from_millis(30));
        }
    }

    #[track_caller]
    pub fn shows(&self, words: &[&str]) -> String {
        self.until(&format!("{words:?}"), |screen| words.iter().all(|word| screen.contains(word)))
    }

    /// Waits until the figures under this label are these, from left to right.
    #[track_caller]
    pub fn counts(&self, label: &str, values: &[u64]) -> String {
        self.until(&format!("{label} {values:?}"), |screen| figures(screen, label) == values)
    }

    /// Waits for the arena to exit or stop with this status, and checks how it left the terminal.
    #[track_caller]
    pub fn is_restored(&self, status: i32) -> String {
        let screen = self.shows(&[&format!("status {status}.")]);
        assert!(screen.contains(&format!("modes as before\nstatus {status}.")), "{screen}");
        let state = ["alternate_on", "cursor_flag", "pane_title"].map(|name| self.variable(name));
        assert_eq!(state, ["0", "1", "my title"]);
        screen
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        let _ = self.command().arg("kill-server").output();
    }
}

/// The numbers that stand under this label, beside each board.
pub fn figures(screen: &str, label: &str) -> Vec<u64> {
    let lines: Vec<Vec<char>> = screen.lines().map(|line| line.chars().collect()).collect();
    let label: Vec<char> = label.chars().collect();
    let under = |pair: &[Vec<char>], at: usize| -> Option<u64> {
        let figure = pair[1].get(at..)?.iter().take_while(|&&character| character != ' ');
        figure.filter(|&&character| character != ',').collect::<String>().parse().ok()
    };
    let mut found = Vec::new();
    for pair in lines.windows(2) {
        let places = (0..pair[0].len()).filter(|&at| pair[0][at..].starts_with(&label));
        found.extend(places.filter_map(|at| under(pair, at)));
    }
    found
}

/// The first board's settled cells as a drawing, without the empty rows. It reads a screen without
/// colour, at the normal size.
pub fn stack(screen: &str) -> String {
    let rows = screen.lines().filter_map(|line| line.split('│').nth(1));
    let cells = |row: &str| -> String {
        row.chars().step_by(2).map(|left| if left == '[' { '#' } else { '.' }).collect()
    };
    rows.map(cells).filter(|row| row.contains('#')).collect::<Vec<_>>().join("/")
}
