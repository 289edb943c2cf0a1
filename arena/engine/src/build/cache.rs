//! Finished builds, kept under the hash of all that went into them.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

use super::BuildOptions;
use crate::common::hash::Hasher;
use crate::common::machine;
use crate::model::program::File;

/// A workshop of this age was left by a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 60 * 60);

/// The name of one build's result.
pub struct Key(Hasher);

impl Key {
    /// `recipe` is the compiler and its flags.
    pub fn new(recipe: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Hasher::default();
        hasher.part(env!("CARGO_PKG_VERSION"));
        for part in recipe {
            hasher.part(part);
        }
        Self(hasher)
    }

    /// For machine code. Unlike machines may share one cache, through a home folder.
    pub fn for_machine(mut self, options: BuildOptions) -> Self {
        self.0.part(std::env::consts::ARCH).part(if options.portable { "" } else { processor() });
        self
    }

    pub fn with_files(mut self, files: &[File]) -> Self {
        for file in files {
            self.0.part(&file.name).part(&file.bytes);
        }
        self
    }

    /// Where the result is, or will be.
    pub fn path(&self) -> Result<PathBuf> {
        Ok(machine::cache("builds")?.join(self.0.hex()))
    }

    /// The result, made now if it is not there. `make` works in an empty folder, and says which
    /// file or folder in it is the result.
    pub fn get_or_make(&self, make: impl FnOnce(&Path) -> Result<PathBuf>) -> Result<PathBuf> {
        let path = self.path()?;
        if !path.exists() {
            let _turn = wait_for_turn(&path)?;
            if !path.exists() {
                let workshop = workshop()?;
                self.keep(&make(workshop.path())?)?;
            }
        }
        Ok(path)
    }

    /// Moves a result from a workshop into the cache in one step, so nobody sees half of it.
    pub fn keep(&self, result: &Path) -> Result<()> {
        let path = self.path()?;
        // A folder cannot replace the equal one that another arena has just put there.
        fs::rename(result, &path)
            .or_else(|error| if path.is_dir() { Ok(()) } else { Err(error) })
            .with_context(|| format!("cannot write {}", path.display()))
    }

    pub fn keep_bytes(&self, bytes: &[u8]) -> Result<()> {
        let workshop = workshop()?;
        let draft = workshop.path().join("draft");
        fs::write(&draft, bytes).with_context(|| format!("cannot write {}", draft.display()))?;
        self.keep(&draft)
    }
}

/// An empty folder on the cache's file system.
pub fn workshop() -> Result<TempDir> {
    let parent = machine::cache("workshops")?;
    for left in fs::read_dir(&parent).into_iter().flatten().flatten() {
        let age = left.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        if age > Some(ABANDONED_AFTER) {
            let _ = fs::remove_dir_all(left.path());
        }
    }
    TempDir::with_prefix_in("build-", &parent)
        .with_context(|| format!("cannot write in {}", parent.display()))
}

/// Waits until no other thread or arena works on `path`. The turn ends when the file is dropped,
/// or its process dies.
pub fn wait_for_turn(path: &Path) -> Result<fs::File> {
    let path = path.with_extension("lock");
    let file =
        fs::File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
    // Where a file system has no locks, the same work may be done twice.
    let _ = file.lock();
    Ok(file)
}

/// What `-march=native` depends on. A virtual machine may hide features that its model has.
fn processor() -> &'static str {
    static PROCESSOR: OnceLock<String> = OnceLock::new();
    PROCESSOR.get_or_init(|| {
        let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
        let features =
            info.lines().find(|line| line.starts_with("flags") || line.starts_with("Features"));
        machine::kind() + features.unwrap_or_default()
    })
}
