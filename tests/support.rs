//! A scratch folder to run the arena in, and ways to read what it printed.

#![allow(dead_code)]

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const ARENA: &str = env!("CARGO_BIN_EXE_arena");

/// A path in the checkout.
pub fn checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap().join(path)
}

/// An empty folder that is the arena's working folder. All tests share one build cache.
pub struct TestDir(TempDir);

impl TestDir {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Copies a file of the checkout here, under its own name.
    pub fn copy(&self, from: &str) -> PathBuf {
        self.write(from.rsplit('/').next().unwrap(), fs::read(checkout(from)).unwrap())
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, set up as the arena is.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).stdin(Stdio::null()).env_remove("RUST_BACKTRACE");
        command.env("TMPDIR", self.0.path().join(""));
        command.env("ARENA_CACHE", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        command
    }

    /// The arena with these arguments, split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(ARENA);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn arena(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The `games` of `arena run ARGUMENTS --json`, which must succeed.
    #[track_caller]
    pub fn games(&self, arguments: &str) -> Vec<Value> {
        self.arena(&format!("run {arguments} --json")).ok().json()["games"]
            .as_array()
            .unwrap()
            .clone()
    }
}

/// A finished process.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")).into()
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts exit status 2, and each of these in the message.
    #[track_caller]
    pub fn refused(self, words: &[&str]) -> Self {
        let ran = self.exits(2);
        assert_has(&ran.stderr, words);
        ran
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error} in:\n{}", self.stdout))
    }
}

impl From<std::process::Output> for Ran {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            status: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

#[track_caller]
pub fn assert_has(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "`{word}` is not in:\n{text}");
    }
}

/// What is the same in every untimed run of a game: seed, points, pieces, rows, ticks and end.
pub fn exact(game: &Value) -> Value {
    ["seed", "points", "pieces", "rows", "ticks", "end"]
        .iter()
        .map(|key| game.get(key).unwrap_or_else(|| panic!("no {key} in {game}")).clone())
        .collect()
}

/// The fenced blocks of a page in the checkout whose info string is `info`.
pub fn code_blocks(page: &str, info: &str) -> Vec<String> {
    let text = fs::read_to_string(checkout(page)).unwrap();
    let blocks = text.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    blocks.filter(|(found, _)| found.trim() == info).map(|(_, code)| code.to_owned()).collect()
}

/// A process that keeps one core busy until it is dropped.
pub struct BusyLoop {
    /// The core's number, for `taskset`.
    pub core: String,
    process: std::process::Child,
}

impl BusyLoop {
    /// On the first core that this process may use.
    pub fn start() -> Self {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let allowed = status.split("Cpus_allowed_list:").nth(1).unwrap().trim_start();
        Self::on(allowed.chars().take_while(char::is_ascii_digit).collect())
    }

    pub fn on(core: String) -> Self {
        let mut command = Command::new("taskset");
        let process =
            command.args(["-c", &core, "sh", "-c", "while :; do :; done"]).spawn().unwrap();
        Self { core, process }
    }
}

impl Drop for BusyLoop {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
