//! The one folder that a contestant may write, which lasts one game.

use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

use anyhow::{Context, Result};
use rustix::process::{Pid, getuid, test_kill_process};
use tempfile::TempDir;

const PREFIX: &str = "arena-scratch-";

/// Dropping it removes the folder.
pub struct Scratch(TempDir);

impl Scratch {
    /// A new folder in the system's temporary folder.
    pub fn new() -> Result<Self> {
        static SWEPT: std::sync::Once = std::sync::Once::new();
        SWEPT.call_once(|| drop(std::thread::Builder::new().spawn(sweep)));
        Self::within(&std::env::temp_dir())
    }

    pub(super) fn within(parent: &Path) -> Result<Self> {
        let prefix = format!("{PREFIX}{}-", std::process::id());
        let folder = tempfile::Builder::new()
            .prefix(&prefix)
            .permissions(PermissionsExt::from_mode(0o700))
            .tempdir_in(parent);
        folder.map(Self).with_context(|| {
            format!("cannot make a scratch folder in {}; set TMPDIR", parent.display())
        })
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

/// Removes the folders of arenas that were killed.
fn sweep() {
    for entry in std::fs::read_dir(std::env::temp_dir()).into_iter().flatten().flatten() {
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
            let _ = std::fs::remove_dir_all(entry.path());
        }
    }
}
