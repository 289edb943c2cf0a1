//! Runs the compilers of one build, confined if it is asked to, and decides whose fault a failure is.

use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::{bad_input, host_failure};
use tetris_sandbox::{BuildLimit, BuildSandbox, describe_exit};

use super::tool::{self, MAX_MINUTES};
use super::tree::WAYS_OUT;
use super::{BuildOptions, shortage};

/// Sets the wall-clock limit of a confined build.
const TIMEOUT_VARIABLE: &str = "ARENA_BUILD_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(5 * 60);

/// How compilers say that they cannot open a file. These words only add a hint to their message.
const MISSING_FILE: [&str; 6] = [
    "Permission denied",
    "No such file",
    "outside the entry",
    "file not found",
    "Can't find unit",
    "Cannot open include",
];

/// One build, which may take several commands.
pub struct Job<'a> {
    pub folder: &'a Path,
    /// What messages call the source.
    shown: &'a Path,
    confinement: Option<Confinement>,
}

struct Confinement {
    toolchain: Vec<PathBuf>,
    started: Instant,
    timeout: Duration,
}

impl<'a> Job<'a> {
    /// A confined build writes only in `folder`, and reads only that, `toolchain` and the system's
    /// compilers and libraries.
    pub fn new(
        folder: &'a Path,
        shown: &'a Path,
        options: BuildOptions,
        toolchain: Vec<PathBuf>,
    ) -> Result<Self> {
        let confine =
            || Ok(Confinement { toolchain, started: Instant::now(), timeout: timeout()? });
        let confinement: Result<_> = options.confined.then(confine).transpose();
        Ok(Self { folder, shown, confinement: confinement? })
    }

    /// Runs a tool, whose failure is for the caller to judge unless the machine caused it.
    pub fn output(&self, command: &mut Command) -> Result<Output> {
        let output = match &self.confinement {
            Some(confinement) => self.run_confined(command, confinement)?,
            None => tool::output(command)?,
        };
        let shortage = || shortage::find(self.folder, &self.complaint(&output));
        match (!output.status.success()).then(shortage).flatten() {
            Some(shortage) => {
                Err(host_failure!("cannot build {}: {shortage}", self.shown.display()))
            }
            None => Ok(output),
        }
    }

    fn complaint(&self, Output { stdout, stderr, .. }: &Output) -> String {
        let said = if stderr.trim_ascii().is_empty() { stdout } else { stderr };
        String::from_utf8_lossy(said).replace(&format!("{}/", self.folder.display()), "")
    }

    /// Runs a compiler. The inner error is what it said about the source.
    pub fn attempt(&self, command: &mut Command) -> Result<Result<Vec<u8>, String>> {
        let output = self.output(command)?;
        if output.status.success() {
            return Ok(Ok(output.stdout));
        }
        let said = self.complaint(&output);
        match output.status.signal() {
            None => Ok(Err(said)),
            Some(libc::SIGXCPU) => Err(bad_input!(
                "the compiler was stopped after {MAX_MINUTES} minutes; compute less at compile time"
            )),
            // A stranger's build script can kill its own compiler.
            Some(_) if self.confinement.is_some() => {
                Ok(Err(format!("{said}the compiler {}", describe_exit(output.status))))
            }
            Some(_) => Err(host_failure!("the compiler {}", describe_exit(output.status))),
        }
    }

    /// Runs a compiler, and returns its standard output. Its failure is the source's fault.
    pub fn compile(&self, command: &mut Command) -> Result<Vec<u8>> {
        self.attempt(command)?.map_err(|said| self.compile_error(&said))
    }

    pub fn compile_error(&self, said: &str) -> anyhow::Error {
        let may_lack_file = MISSING_FILE.iter().any(|words| said.contains(words));
        let hint = match self.confinement {
            Some(_) if may_lack_file => format!(
                "\nThe build is confined: it can read only the entry's own files and the \
                 toolchain, so copy each file that it needs into the entry. {WAYS_OUT}"
            ),
            _ => String::new(),
        };
        bad_input!("{} does not compile:\n{}{hint}", self.shown.display(), tool::shortened(said))
    }

    /// A file that the build has made.
    pub fn result(&self, path: impl AsRef<Path>) -> Result<Vec<u8>> {
        let path = self.folder.join(path);
        // The arena is not confined, so it must not follow a link that the build has planted.
        let is_own = |real: PathBuf| real.starts_with(self.folder) && real.is_file();
        if self.confinement.is_some() && !path.canonicalize().is_ok_and(is_own) {
            return Err(bad_input!("the build of {} made no library", self.shown.display()));
        }
        super::sources::read_bytes(&path)
    }

    fn run_confined(&self, command: &mut Command, confinement: &Confinement) -> Result<Output> {
        let Confinement { toolchain, started, timeout } = confinement;
        let sandbox =
            BuildSandbox { folder: self.folder, toolchain, deadline: *started + *timeout };
        let ended = sandbox
            .run(command)
            .map_err(|error| host_failure!("cannot start a confined build: {error}"))?;
        ended.map_err(|limit| {
            let limit = match limit {
                BuildLimit::Time => {
                    format!("{} ({TIMEOUT_VARIABLE})", humantime::format_duration(*timeout))
                }
                BuildLimit::Processes(count) => format!("{count} processes"),
                BuildLimit::Memory(bytes) => format!("{} GiB of memory", bytes >> 30),
                BuildLimit::Disk(bytes) => format!("{} GiB of files", bytes >> 30),
            };
            bad_input!(
                "the build of {} was stopped at the limit of {limit}; compute less at compile time",
                self.shown.display()
            )
        })
    }
}

fn timeout() -> Result<Duration> {
    const MAX_TIMEOUT: Duration = Duration::from_secs(365 * 24 * 60 * 60);
    match std::env::var(TIMEOUT_VARIABLE).ok().filter(|value| !value.is_empty()) {
        None => Ok(DEFAULT_TIMEOUT),
        // This is the organiser's mistake, so it must not become an entry's refusal.
        Some(value) => {
            humantime::parse_duration(&value).map(|t| t.min(MAX_TIMEOUT)).map_err(|_| {
                anyhow::anyhow!(
                    "{TIMEOUT_VARIABLE} is `{value}`; give a time such as `90s` or `10m`"
                )
            })
        }
    }
}
