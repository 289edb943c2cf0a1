//! Runs a package manager within limits, and decides whose fault a failure is.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use rustix::process::{Pid, Signal, kill_process_group};
use tetris_common::{bad_input, cache, host_failure, numbers};

use crate::cache::Workshop;
use crate::{shortage, tool};

const LIMIT_VARIABLE: &str = "ARENA_PACKAGES_LIMIT";
const DEFAULT_LIMIT: u64 = 1 << 30;
const TIME_LIMIT: Duration = Duration::from_secs(10 * 60);

/// Runs a download that fills `folder`. The inner error is what the package manager said.
pub fn run_limited(
    command: &mut Command,
    folder: &Path,
    shown: &str,
) -> Result<Result<(), String>> {
    let limit = match std::env::var(LIMIT_VARIABLE).ok().filter(|value| !value.is_empty()) {
        None => DEFAULT_LIMIT,
        Some(value) => numbers::size(&value).map_err(|why| anyhow!("{LIMIT_VARIABLE}: {why}"))?,
    };
    let (notes, program) =
        (Workshop::new()?, Path::new(command.get_program()).display().to_string());
    let log = notes.path().join("log");
    let start = |command: &mut Command| {
        let file = File::create(&log)?;
        command.stdout(file.try_clone()?).stderr(file).process_group(0).spawn()
    };
    let mut child =
        start(command).map_err(|error| host_failure!("cannot run {program}: {error}"))?;
    let started = Instant::now();
    let (status, is_too_large) = loop {
        let (status, is_too_large) = (child.try_wait()?, cache::size(folder) > limit);
        if status.is_some() || is_too_large || started.elapsed() > TIME_LIMIT {
            break (status, is_too_large);
        }
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_millis(20), Duration::from_millis(500)),
        );
    };
    if status.is_none() {
        let _ = kill_process_group(Pid::from_child(&child), Signal::KILL);
        child.wait()?;
    }
    let said = String::from_utf8_lossy(&fs::read(&log).unwrap_or_default())
        .replace(&*folder.to_string_lossy(), ".");
    match status {
        _ if is_too_large => Err(bad_input!(
            "the packages of {shown} pass the limit of {} MiB ({LIMIT_VARIABLE}); ask only for those that it needs to play",
            limit >> 20
        )),
        None => Ok(Err(format!(
            "the download was stopped after {}",
            humantime::format_duration(TIME_LIMIT)
        ))),
        Some(status) if status.success() => Ok(Ok(())),
        Some(status) if status.code().is_none() => {
            Err(host_failure!("{program} was stopped ({status})"))
        }
        Some(_) => match shortage::find(notes.path(), &said) {
            Some(shortage) => Err(host_failure!("cannot run {program}: {shortage}")),
            None => Ok(Err(tool::shortened(&said))),
        },
    }
}

/// Runs a download in `workshop`. If it fails, the registry itself is tested with `probe`, because
/// an entry could put any words into the message. Only a second failure is then the entry's fault.
pub fn fetch(
    download: impl Fn(&Path) -> Command,
    probe: impl Fn(&Path) -> Command,
    workshop: &Path,
    shown: &str,
) -> Result<()> {
    if run_limited(&mut download(workshop), workshop, shown)?.is_ok() {
        return Ok(());
    }
    let scratch = Workshop::new()?;
    run_limited(&mut probe(scratch.path()), scratch.path(), shown)?
        .map_err(|why| host_failure!("cannot reach the registry for {shown}:\n{why}"))?;
    run_limited(&mut download(workshop), workshop, shown)?.map_err(|said| {
        bad_input!("the packages of {shown} cannot be installed:\n{said}\nCorrect their names and versions. A package that has to be built from source cannot be used.")
    })
}
