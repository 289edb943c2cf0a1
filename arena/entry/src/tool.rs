//! Finds a compiler or an interpreter, and makes commands for it.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::Result;
use tetris_common::{bad_input, host_failure};

use super::shortage;
use super::sources::{file_name, folder_of};

pub(super) const MAX_MINUTES: u32 = 5;
const MAX_LINES_SHOWN: usize = 40;
const MAX_CHARACTERS_PER_LINE: usize = 400;

/// A program that a language needs.
pub struct Need {
    /// The first of these on `PATH` is taken.
    pub names: &'static [&'static str],
    /// An environment variable that names another.
    pub variable: Option<&'static str>,
    pub what: &'static str,
    pub install: &'static str,
}

/// A program that was found.
#[derive(Clone, Debug)]
pub struct Tool {
    pub path: PathBuf,
    arguments: Vec<String>,
}

impl Need {
    pub fn find(&self) -> Result<Tool> {
        let Self { what, install, .. } = self;
        let chosen = self.variable.and_then(|name| Some((name, std::env::var(name).ok()?)));
        if let Some((variable, value)) = chosen.filter(|(_, value)| !value.trim().is_empty()) {
            let words = shlex::split(&value).unwrap_or_default();
            let found = words.split_first().and_then(|(name, rest)| Tool::on_path(name, rest));
            return found.ok_or_else(|| {
                bad_input!(
                    "this needs {what}, and `{value}`, which {variable} names, was not found; \
                     unset {variable}, or install {install}"
                )
            });
        }
        self.names.iter().find_map(|name| Tool::on_path(name, &[])).ok_or_else(|| {
            bad_input!(
                "this needs {what}, and `{}` is not on PATH; install {install}",
                self.names[0]
            )
        })
    }
}

impl Tool {
    pub(super) fn on_path(name: &str, arguments: &[String]) -> Option<Self> {
        let path = std::path::absolute(which::which(name).ok()?).ok()?;
        Some(Self { path, arguments: arguments.into() })
    }

    pub fn at(path: PathBuf) -> Self {
        Self { path, arguments: Vec::new() }
    }

    /// The name of the file that its links lead to, such as `x86_64-linux-gnu-gcc-12` for `cc`.
    pub fn real_name(&self) -> String {
        file_name(&self.path.canonicalize().unwrap_or_default())
    }

    /// The program and what was installed with it, for a confined build to read. Its prefix may be
    /// a home folder, so only the parts that hold programs, headers and libraries count.
    pub fn installation(&self) -> Vec<PathBuf> {
        const PARTS: [&str; 7] = ["bin", "conf", "include", "lib", "lib64", "libexec", "release"];
        let mut paths = Vec::new();
        for program in [self.path.clone()].into_iter().chain(self.path.canonicalize()) {
            if folder_of(&program).ends_with("bin") {
                let in_prefix = fs::read_dir(folder_of(folder_of(&program))).into_iter().flatten();
                // A compiler may keep its system root in a folder named after its target.
                let is_part =
                    |name: String| PARTS.contains(&name.as_str()) || name.contains("-linux-");
                let parts = in_prefix.flatten().map(|part| part.path());
                paths.extend(parts.filter(|part| is_part(file_name(part))));
            }
            paths.push(program);
        }
        paths
    }

    /// Changes when the program is upgraded, and costs no process.
    pub fn identity(&self) -> String {
        let stamp =
            fs::metadata(&self.path).map(|file| (file.len(), file.mtime(), file.mtime_nsec())).ok();
        format!("{:?} {:?} {stamp:?}", self.path.canonicalize().ok(), self.arguments)
    }

    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(folder).stdin(Stdio::null());
        command
    }

    /// Like [`command`](Self::command), with a limit on each process's time: a line of source can
    /// keep a compiler busy for ever.
    pub fn timed_command(&self, folder: &Path) -> Command {
        self.command_after("", folder)
    }

    /// Like [`timed_command`](Self::timed_command), and with 2 GiB. That is too little for a JVM on
    /// a large machine, or for a large crate.
    pub fn limited_command(&self, folder: &Path) -> Command {
        self.command_after("ulimit -d 2097152;", folder)
    }

    fn command_after(&self, limit: &str, folder: &Path) -> Command {
        // A soft limit, so that SIGXCPU tells it from a kill.
        let limits = format!("ulimit -c 0; ulimit -S -t {}; {limit}", MAX_MINUTES * 60);
        let script = format!(r#"{{ {limits} }} 2>/dev/null; exec "$0" "$@""#);
        let mut command = Self::at("/bin/sh".into()).command(folder);
        command.args(["-c", &script]).arg(&self.path).args(&self.arguments);
        command
    }
}

/// What a confined build may read of this compiler, and of the C compiler that links for it.
pub(super) fn with_linker(compiler: &Tool) -> Vec<PathBuf> {
    let linker = Tool::on_path("cc", &[]);
    [compiler].into_iter().chain(&linker).flat_map(Tool::installation).collect()
}

/// Runs one of the machine's programs to its end. It is an error only if the machine stopped it.
pub fn run(command: &mut Command) -> Result<Output> {
    let output = output(command)?;
    let program = Path::new(command.get_program()).display();
    if output.status.code().is_none() {
        return Err(host_failure!("{program} was stopped ({})", output.status));
    }
    let said = String::from_utf8_lossy(&output.stderr);
    match (!output.status.success()).then(|| shortage::find(&std::env::temp_dir(), &said)).flatten()
    {
        Some(shortage) => Err(host_failure!("cannot run {program}: {shortage}")),
        None => Ok(output),
    }
}

pub(super) fn output(command: &mut Command) -> Result<Output> {
    let output = command.output();
    output.map_err(|error| host_failure!("cannot run {}: {error}", command.get_program().display()))
}

/// The first errors are those that matter.
pub fn shortened(message: &str) -> String {
    let lines: Vec<_> = message.trim_end().lines().collect();
    let cut =
        |line: &&str| line.trim_start_matches("./").chars().take(MAX_CHARACTERS_PER_LINE).collect();
    let mut shown: Vec<String> = lines.iter().take(MAX_LINES_SHOWN).map(cut).collect();
    if lines.len() > shown.len() {
        shown.push(format!("(and {} more lines)", lines.len() - shown.len()));
    }
    shown.join("\n")
}
