//! Names the function and the line at which a library crashed.
//!
//! The line numbers are kept beside the library and not in it, so a new comment is no new version.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use tetris_common::cache;
use tetris_common::hash::Hasher;
use tetris_sandbox::{BuildSandbox, Scratch};

use super::job::Job;
use super::shortage::write_error;
use super::sources::{file_name, tidy};
use super::tool::Tool;

const PATIENCE: Duration = Duration::from_secs(10);
const MAX_CHARACTERS: usize = 200;

/// The program that takes line numbers out of a library, if it is installed.
pub(super) fn stripper() -> Option<Tool> {
    Tool::on_path("objcopy", &[]).filter(|_| cfg!(target_os = "linux"))
}

/// A library that the job has made, without its line numbers.
pub(super) fn stripped(job: &Job, stripper: &Tool, library: &str) -> Result<Vec<u8>> {
    const STRIPPED: &str = ".arena-stripped.so";
    job.compile(stripper.limited_command(job.folder).args(["--strip-debug", library, STRIPPED]))?;
    job.result(STRIPPED)
}

/// Keeps the copy of `library` that has its line numbers.
pub(super) fn keep(library: &[u8], with_lines: &[u8]) -> Result<()> {
    let path = place(library)?;
    if fs::read(&path).is_ok_and(|kept| kept == with_lines) {
        return Ok(());
    }
    fs::write(&path, with_lines).map_err(|error| write_error(&path, &error))
}

fn place(library: &[u8]) -> Result<PathBuf> {
    cache::item("symbols", &Hasher::default().part(library).hex())
}

/// As in "in choose at bot.c:12". `None` if the symbols do not say, or binutils is not installed.
pub fn locate(library: &Path, offset: u64) -> Option<String> {
    let kept = place(&fs::read(library).ok()?).ok().filter(|kept| kept.is_file());
    let file = kept.unwrap_or_else(|| library.into());
    let (tool, scratch) = (Tool::on_path("addr2line", &[])?, Scratch::new().ok()?);
    let mut command = tool.limited_command(scratch.path());
    command
        .args(["--functions", "--demangle", "--inlines", "-e"])
        .arg(&file)
        .arg(format!("{offset:#x}"));
    // It reads a stranger's file.
    let toolchain = &[tool.installation(), vec![file]].concat();
    let sandbox =
        BuildSandbox { folder: scratch.path(), toolchain, deadline: Instant::now() + PATIENCE };
    let answer = sandbox.run(&mut command).ok()?.ok()?.stdout;
    Some(describe(&String::from_utf8_lossy(&answer))?.chars().take(MAX_CHARACTERS).collect())
}

/// The answer has a function and a place for each inlined call, the innermost first.
fn describe(answer: &str) -> Option<String> {
    let lines: Vec<_> = answer.lines().collect();
    let frames = lines.as_chunks().0;
    let is_own =
        |[_, place]: &&[&str; 2]| !place.starts_with("/usr/") && !place.starts_with("/rustc/");
    let [function, place] =
        frames.iter().find(is_own).or(frames.last()).filter(|it| it[0] != "??")?;
    let (file, line) = place.split(" (").next()?.rsplit_once(':')?;
    let file = Path::new(file);
    let file = if file.is_absolute() { file_name(file) } else { tidy(file).display().to_string() };
    Some(match line.parse::<u32>() {
        Ok(line @ 1..) => format!("in {function} at {file}:{line}"),
        _ => format!("in {function}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_place_in_the_entry_is_named() {
        for (answer, expected) in [
            ("f\n././src/a.c:7 (discriminator 2)\ng\n./a.c:9\n", Some("in f at src/a.c:7")),
            ("std::at()\n/usr/include/vector:1\ng\n/home/ann/a.cpp:9\n", Some("in g at a.cpp:9")),
            ("f\n??:?\n", Some("in f")),
            ("??\n??:0\n", None),
        ] {
            assert_eq!(describe(answer).as_deref(), expected);
        }
    }
}
