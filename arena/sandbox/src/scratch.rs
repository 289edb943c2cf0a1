//! Private temporary folders, such as the one that a contestant may write during a game. Those of
//! an arena that was killed are removed by the next one.

use std::collections::HashMap;
use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rustix::process::{Pid, getuid, test_kill_process};

const PREFIX: &str = "arena-scratch-";
/// For all of a contestant's files together.
pub const MAX_SCRATCH_BYTES: u64 = 64 << 20;
pub const MAX_SCRATCH_FILES: usize = 4096;

/// Dropping it removes the folder.
pub struct Scratch(PathBuf);

impl Scratch {
    /// A new folder in the system's temporary folder.
    pub fn new() -> Result<Self> {
        static SWEPT: std::sync::Once = std::sync::Once::new();
        // A runner's temporary folder is its own scratch folder, so only the arena finds anything.
        SWEPT.call_once(sweep);
        let parent = std::path::absolute(std::env::temp_dir())?;
        let prefix = format!("{PREFIX}{}-", std::process::id());
        let folder = tempfile::Builder::new()
            .prefix(&prefix)
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(&parent);
        folder.map(|folder| Self(folder.keep())).with_context(|| {
            format!("cannot make a scratch folder in {}; set TMPDIR", parent.display())
        })
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = remove(&self.0);
    }
}

/// Whether the files in this folder pass a limit, with those that these processes have deleted and
/// still hold open. A folder that was made unreadable could hide any amount, so it passes too.
pub fn is_past_limit(folder: &Path, processes: &[u32]) -> bool {
    let mut files = HashMap::new();
    let mut add = |file: fs::Metadata| {
        let bytes = if file.is_file() { file.len().min(file.blocks() * 512) } else { 0 };
        files.insert(file.ino(), bytes);
    };
    for (count, found) in walkdir::WalkDir::new(folder).min_depth(1).into_iter().enumerate() {
        let is_hidden = |error: &io::Error| {
            matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::InvalidFilename)
        };
        match found.map_err(io::Error::from).and_then(|found| found.path().symlink_metadata()) {
            _ if count == MAX_SCRATCH_FILES => return true,
            Ok(file) => add(file),
            Err(error) if is_hidden(&error) => return true,
            Err(_) => {}
        }
    }
    let name = folder.file_name().unwrap_or_default();
    for process in processes {
        for open in fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten() {
            if fs::read_link(open.path()).is_ok_and(|path| path.iter().any(|part| part == name)) {
                fs::metadata(open.path()).into_iter().for_each(&mut add);
            }
        }
    }
    files.values().sum::<u64>() > MAX_SCRATCH_BYTES
}

/// Unlike `remove_dir_all`, this copes with folders that are unreadable or nested without end: it
/// lifts each one to the top before it looks inside.
pub(super) fn remove(root: &Path) -> io::Result<()> {
    let open_up = |folder: &Path| fs::set_permissions(folder, PermissionsExt::from_mode(0o700));
    let mut names = (0u64..).map(|number| root.join(format!("lifted-{number}")));
    let mut folders = Vec::new();
    let mut empty = |folder: &Path, folders: &mut Vec<PathBuf>| {
        for entry in fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()? {
            if !entry.file_type()?.is_dir() {
                fs::remove_file(entry.path())?;
                continue;
            }
            let lifted = names.find(|name| name.symlink_metadata().is_err()).unwrap_or_default();
            open_up(&entry.path())?;
            fs::rename(entry.path(), &lifted)?;
            folders.push(lifted);
        }
        io::Result::Ok(())
    };
    if fs::remove_dir(root).is_ok() {
        return Ok(());
    }
    empty(root, &mut folders)?;
    while let Some(folder) = folders.pop() {
        empty(&folder, &mut folders)?;
        fs::remove_dir(folder)?;
    }
    fs::remove_dir(root)
}

/// Removes the folders of arenas that were killed.
fn sweep() {
    for entry in fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let owner = name
            .to_str()
            .and_then(|name| name.strip_prefix(PREFIX)?.split('-').next()?.parse::<u32>().ok());
        let Some(owner) = owner.and_then(|owner| Pid::from_raw(owner.try_into().ok()?)) else {
            continue;
        };
        let ours =
            entry.metadata().is_ok_and(|found| found.is_dir() && found.uid() == getuid().as_raw());
        if ours && test_kill_process(owner) == Err(rustix::io::Errno::SRCH) {
            let _ = remove(&entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use rustix::fs::{Mode, OFlags, mkdirat, open, openat, symlinkat};

    use super::*;

    #[test]
    fn a_deep_tree_goes_and_what_it_links_to_stays() {
        let (scratch, outside) = (Scratch::new().unwrap(), tempfile::tempdir().unwrap());
        fs::write(outside.path().join("kept"), "").unwrap();
        let mut folder = open(scratch.path(), OFlags::DIRECTORY, Mode::empty()).unwrap();
        for _ in 0..3000 {
            mkdirat(&folder, "lifted-0", Mode::RWXU).unwrap();
            folder = openat(&folder, "lifted-0", OFlags::DIRECTORY, Mode::empty()).unwrap();
        }
        symlinkat(outside.path(), &folder, "link").unwrap();
        mkdirat(&folder, "closed", Mode::empty()).unwrap();
        let root = scratch.path().to_owned();
        drop(scratch);
        assert!(!root.exists() && outside.path().join("kept").exists());
    }
}
