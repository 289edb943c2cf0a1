//! Finds a compiler or an interpreter, runs it, and words what goes wrong.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail};

use crate::bad_input;

const MAX_MINUTES: u32 = 5;
const MAX_LINES_SHOWN: usize = 40;
const MAX_CHARACTERS_A_LINE: usize = 400;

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
    fn on_path(name: &str, arguments: &[String]) -> Option<Self> {
        let path = std::path::absolute(which::which(name).ok()?).ok()?;
        Some(Self { path, arguments: arguments.into() })
    }

    /// Changes when the program is upgraded, and costs no process.
    pub fn identity(&self) -> String {
        let stamp = fs::metadata(&self.path).map(|file| (file.len(), file.mtime())).ok();
        format!("{:?} {:?} {stamp:?}", self.path.canonicalize().ok(), self.arguments)
    }

    pub fn command(&self, folder: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(&self.arguments).current_dir(folder).stdin(Stdio::null());
        command
    }

    /// Like [`command`](Self::command), with a limit on each process's time: a line of source can
    /// ask a compiler for no end of it.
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
        let mut command = Self { path: "/bin/sh".into(), arguments: Vec::new() }.command(folder);
        command.args(["-c", &script]).arg(&self.path).args(&self.arguments);
        command
    }
}

/// Runs a compiler on `source`, and gives its standard output. Its failure is the source's fault.
pub fn compile(command: &mut Command, source: &Path) -> Result<Vec<u8>> {
    let output = run(command)?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = if output.stderr.trim_ascii().is_empty() { output.stdout } else { output.stderr };
    Err(compile_error(source, &String::from_utf8_lossy(&said)))
}

/// Runs a program to its end. It is an error only if a signal or a full disk stopped it.
pub fn run(command: &mut Command) -> Result<Output> {
    let program = Path::new(command.get_program()).display().to_string();
    let output = command.output().with_context(|| format!("cannot run {program}"))?;
    if output.status.signal() == Some(libc::SIGXCPU) {
        return Err(bad_input!(
            "the compiler was stopped after {MAX_MINUTES} minutes; give it less to work out"
        ));
    }
    if output.status.code().is_none() {
        bail!("the build was stopped ({})", output.status);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() && said.contains("No space left on device") {
        bail!("the build found the disk full:\n{}", shortened(&said));
    }
    Ok(output)
}

pub fn compile_error(source: &Path, message: &str) -> anyhow::Error {
    bad_input!("{} does not compile:\n{}", source.display(), shortened(message))
}

/// The first errors are those that matter.
pub fn shortened(message: &str) -> String {
    let lines: Vec<_> = message.trim_end().lines().collect();
    let cut =
        |line: &&str| line.trim_start_matches("./").chars().take(MAX_CHARACTERS_A_LINE).collect();
    let mut shown: Vec<String> = lines.iter().take(MAX_LINES_SHOWN).map(cut).collect();
    if lines.len() > shown.len() {
        shown.push(format!("(and {} more lines)", lines.len() - shown.len()));
    }
    shown.join("\n")
}
