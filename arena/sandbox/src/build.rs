//! Runs a compiler on a stranger's source. `docs/entries.md` says what is guaranteed.

#[cfg(target_os = "linux")]
mod rules;

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tetris_common::usage;

use super::broker::{self, Broker};
use super::{kill_group, system};

const MAX_PROCESSES: u64 = 256;
const MAX_RESIDENT_BYTES: u64 = 8 << 30;
const MAX_DISK_BYTES: u64 = 4 << 30;
/// The rest of what a compiler prints is dropped.
const MAX_OUTPUT_BYTES: u64 = 16 << 20;
const CHECK_EVERY: Duration = Duration::from_millis(250);

/// All that a build learns of the arena's environment, besides what its command sets.
const KEPT_VARIABLES: [&str; 3] = ["PATH", "SDKROOT", "DEVELOPER_DIR"];

/// What one confined build may use.
#[derive(Clone, Debug)]
pub struct BuildSandbox<'a> {
    /// Holds the build's files. It is the only place that the build may write.
    pub folder: &'a Path,
    /// The files and folders that it may read, besides the system's compilers and libraries.
    pub toolchain: &'a [PathBuf],
    pub deadline: Instant,
}

/// The limit at which a build was stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuildLimit {
    Time,
    Processes(u64),
    Memory(u64),
    Disk(u64),
}

impl BuildSandbox<'_> {
    /// Runs the command to its end, and then kills whatever it has left running.
    pub fn run(&self, command: &mut Command) -> io::Result<Result<Output, BuildLimit>> {
        // Files, unlike pipes, cannot be held open by a process that outlives the compiler.
        let (stdout, stderr) =
            (tempfile::tempfile_in(self.folder)?, tempfile::tempfile_in(self.folder)?);
        command.stdin(Stdio::null()).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        self.set_environment(command);
        let ended = std::thread::scope(|scope| {
            let group = Group::start()?;
            let (id, (sender, started), (ended, far_end)) =
                (group.id(), mpsc::channel(), UnixStream::pair()?);
            // Landlock, seccomp and capabilities apply to one thread and to what it starts.
            let thread = std::thread::Builder::new().spawn_scoped(scope, move || {
                let _closed_at_the_end = far_end;
                let _ = sender.send(self.confine_thread(id)?);
                command.process_group(id as i32).status()
            })?;
            let broker = started
                .recv()
                .ok()
                .flatten()
                .map(|listener| Broker::new(listener, self.folder, id));
            while !broker::wait(broker.as_ref(), &ended, CHECK_EVERY) {
                if let Some(limit) = self.passed_limit(id, [&stdout, &stderr]) {
                    return Ok(Err(limit));
                }
            }
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).map(Ok)
        })?;
        let (stdout, stderr) = (read_start(stdout)?, read_start(stderr)?);
        Ok(ended.map(|status| Output { status, stdout, stderr }))
    }

    fn set_environment(&self, command: &mut Command) {
        let own = command.get_envs().filter_map(|(name, value)| Some((name.into(), value?.into())));
        let own: Vec<(std::ffi::OsString, std::ffi::OsString)> = own.collect();
        command.env_clear().env("HOME", self.folder).env("TMPDIR", self.folder);
        command
            .envs(KEPT_VARIABLES.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("CCACHE_DISABLE", "1").envs(own);
    }

    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    fn confine_thread(&self, group: u32) -> io::Result<Option<broker::Listener>> {
        cfg_select! {
            target_os = "linux" => rules::restrict_thread(self, group).map_err(io::Error::other),
            _ => Ok(None),
        }
    }

    fn passed_limit(&self, group: u32, outputs: [&File; 2]) -> Option<BuildLimit> {
        let (processes, resident) = census(group);
        let files = walkdir::WalkDir::new(self.folder).into_iter().flatten();
        let sizes = files.filter_map(|file| Some(file.metadata().ok()?.len()));
        let sizes =
            sizes.chain(outputs.iter().filter_map(|file| Some(file.metadata().ok()?.len())));
        let written = sizes.fold(0, u64::saturating_add);
        [
            (Instant::now() >= self.deadline, BuildLimit::Time),
            (processes > MAX_PROCESSES, BuildLimit::Processes(MAX_PROCESSES)),
            (resident > MAX_RESIDENT_BYTES, BuildLimit::Memory(MAX_RESIDENT_BYTES)),
            (written > MAX_DISK_BYTES, BuildLimit::Disk(MAX_DISK_BYTES)),
        ]
        .into_iter()
        .find_map(|(is_passed, limit)| is_passed.then_some(limit))
    }
}

/// A process group that is killed when this is dropped, or when the arena dies.
struct Group(Child);

impl Group {
    /// The leader waits for its input to close, which happens however the arena ends.
    fn start() -> io::Result<Self> {
        let mut leader = Command::new("/bin/sh");
        leader.args(["-c", "read -r line; kill -s KILL 0"]).env_clear().process_group(0);
        leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn id(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        kill_group(&self.0);
        let _ = self.0.wait();
    }
}

/// The number of processes in a group, and their resident bytes. Zeroes where there is no `/proc`.
fn census(group: u32) -> (u64, u64) {
    /// Positions in `/proc/PID/stat`, counted from the field after the program's name.
    const GROUP: usize = 2;
    const RESIDENT_PAGES: usize = 21;
    let resident_pages = |process: fs::DirEntry| {
        let fields = usage::stat(process.file_name().to_str()?)?;
        let is_member = fields.get(GROUP)?.parse() == Ok(group);
        fields.get(RESIDENT_PAGES)?.parse::<u64>().ok().filter(|_| is_member)
    };
    let members = fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(resident_pages);
    members.fold((0, 0), |(count, bytes), pages| (count + 1, bytes + pages * system::page_bytes()))
}

fn read_start(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use tempfile::TempDir;

    use super::*;

    fn run(folder: &Path, script: &str, seconds: u64) -> Result<Output, BuildLimit> {
        let deadline = Instant::now() + Duration::from_secs(seconds);
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script]).current_dir(folder).env("GIVEN", "given");
        BuildSandbox { folder, toolchain: &[], deadline }.run(&mut shell).unwrap()
    }

    #[test]
    fn a_build_uses_only_its_own_folder() {
        let (own, other) = (TempDir::new().unwrap(), TempDir::new().unwrap());
        let secret = other.path().join("secret");
        fs::write(&secret, "hidden").unwrap();
        let mode = || fs::metadata(&secret).unwrap().permissions().mode();
        let (before, path) = (mode(), secret.display());
        let script = format!(
            "cat {path}; echo x > {path}; echo x > {path}.new; chmod 777 {path}; chmod 755 {path}; ln -s {path} soft; chmod 755 soft; ln {path} link; \
             rm {path}; echo $GIVEN $CARGO_PKG_NAME > own; cat own link"
        );
        assert_eq!(run(own.path(), &script, 600).unwrap().stdout, b"given\n");
        assert_eq!((fs::read_to_string(&secret).unwrap(), mode()), ("hidden".into(), before));
        assert_eq!(fs::read_dir(other.path()).unwrap().count(), 1);
    }

    #[test]
    fn a_build_can_make_its_own_files_executable() {
        let own = TempDir::new().unwrap();
        let output = run(own.path(), "echo echo ran > tool; chmod +x tool; ./tool", 600);
        assert_eq!(output.unwrap().stdout, b"ran\n");
    }

    #[test]
    fn a_build_that_sleeps_is_stopped_at_its_deadline() {
        let own = TempDir::new().unwrap();
        assert_eq!(run(own.path(), "sleep 600", 0), Err(BuildLimit::Time));
    }

    #[test]
    fn nothing_outlives_a_build() {
        let own = TempDir::new().unwrap();
        let output = run(own.path(), "setsid true || echo denied; sleep 600 & echo $!", 600);
        let said = String::from_utf8(output.unwrap().stdout).unwrap();
        let stat = format!("/proc/{}/stat", said.strip_prefix("denied\n").unwrap().trim());
        let is_alive = || fs::read_to_string(&stat).is_ok_and(|stat| !stat.contains(") Z "));
        let give_up = Instant::now() + Duration::from_secs(60);
        while is_alive() {
            assert!(Instant::now() < give_up, "the background process still runs");
            std::thread::sleep(Duration::from_millis(10));
        }
    }
}
