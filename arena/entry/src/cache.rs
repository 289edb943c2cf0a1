//! Finished builds, kept under the hash of all that went into them.
//!
//! Each is one file that starts with its own checksum. A file that is missing or damaged is built
//! again.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;
use tetris_common::hash::Hasher;
use tetris_common::{bad_input, cache, host_failure, machine};

use super::BuildOptions;
use super::shortage::write_error;
use crate::program::File;

const WORKSHOPS: &str = "workshops";
const LIMIT_VARIABLE: &str = "ARENA_CACHE_LIMIT";
const DEFAULT_LIMIT: u64 = 2 << 30;
/// How often a build is started if the cache keeps being deleted under it.
const MAX_ATTEMPTS: usize = 3;

/// The name of one build's result.
pub struct Key(Hasher);

impl Key {
    /// `recipe` is the compiler and its flags.
    pub fn new(recipe: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut hasher = Hasher::default();
        hasher.part("checksummed").part(env!("CARGO_PKG_VERSION"));
        for part in recipe {
            hasher.part(part);
        }
        Self(hasher)
    }

    /// For machine code. Different machines may share one cache, through a home folder.
    pub fn for_machine(mut self, options: BuildOptions) -> Self {
        let processor = if options.portable { String::new() } else { processor() };
        self.0.part(std::env::consts::ARCH).part(processor);
        self
    }

    /// An unconfined build may have read any file, so it cannot stand in for a confined one.
    pub fn for_confinement(mut self, options: BuildOptions) -> Self {
        self.0.part([u8::from(options.confined)]);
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
        self.path_in("builds")
    }

    /// The item of this name in a part of the cache.
    pub fn path_in(&self, part: &str) -> Result<PathBuf> {
        cache::item(part, &self.0.hex())
    }

    /// What [`keep_bytes`](Self::keep_bytes) stored; `None` if it is missing or damaged.
    pub fn load(&self) -> Result<Option<Vec<u8>>> {
        let stored = fs::read(self.path()?).unwrap_or_default();
        let intact = stored.split_first_chunk().filter(|(sum, rest)| **sum == self.checksum(rest));
        Ok(intact.map(|(_, bytes)| bytes.into()))
    }

    /// Stores a result in one step, so that nobody sees half of it.
    pub fn keep_bytes(&self, bytes: &[u8]) -> Result<()> {
        let (path, workshop) = (self.path()?, Workshop::new()?);
        let draft = workshop.path().join("draft");
        let kept = fs::write(&draft, [&self.checksum(bytes), bytes].concat())
            .and_then(|()| fs::rename(&draft, &path));
        match kept {
            // A cache that was just deleted need not keep anything.
            Err(error) if error.kind() != ErrorKind::NotFound => Err(write_error(&path, &error)),
            _ => Ok(()),
        }
    }

    fn checksum(&self, bytes: &[u8]) -> [u8; 32] {
        self.0.clone().part(bytes).bytes()
    }

    /// The result, which is made now if it is not there. `make` works in an empty folder.
    pub fn get_or_make(&self, make: impl Fn(&Path) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
        if let Some(bytes) = self.load()? {
            return Ok(bytes);
        }
        let _lock = lock(&self.path()?)?;
        if let Some(bytes) = self.load()? {
            return Ok(bytes);
        }
        let mut attempt = 1;
        let bytes = loop {
            let workshop = Workshop::new()?;
            let made = make(workshop.path());
            match workshop.ensure_intact() {
                Ok(()) => break made?,
                Err(error) if attempt == MAX_ATTEMPTS => return Err(error),
                Err(_) => attempt += 1,
            }
        };
        self.keep_bytes(&bytes)?;
        Ok(bytes)
    }

    /// Like [`get_or_make`](Self::get_or_make), for a result of several files.
    pub fn get_or_make_files(
        &self,
        make: impl Fn(&Path) -> Result<Vec<File>>,
    ) -> Result<Vec<File>> {
        let packed = self.get_or_make(|workshop| Ok(pack(&make(workshop)?)))?;
        Ok(unpack(&packed).expect("the checksum is that of packed files"))
    }
}

/// Each file's name and content, each after its length.
fn pack(files: &[File]) -> Vec<u8> {
    let mut packed = Vec::new();
    for part in files.iter().flat_map(|file| [file.name.as_bytes(), &file.bytes]) {
        packed.extend((part.len() as u64).to_le_bytes());
        packed.extend(part);
    }
    packed
}

fn unpack(mut packed: &[u8]) -> Option<Vec<File>> {
    let part = |packed: &mut &[u8]| {
        let length = u64::from_le_bytes(packed.split_off(..8)?.try_into().ok()?);
        Some(packed.split_off(..length as usize)?.to_vec())
    };
    let mut files = Vec::new();
    while !packed.is_empty() {
        let name = String::from_utf8(part(&mut packed)?).ok()?;
        files.push(File { name, bytes: part(&mut packed)? });
    }
    Some(files)
}

/// An empty folder in the cache, which is removed when this is dropped.
#[derive(Debug)]
pub struct Workshop {
    parent: TempDir,
    path: PathBuf,
    _seal: fs::File,
}

impl Workshop {
    /// Lies beside the folder, where a confined build cannot touch it.
    const SEAL: &str = "seal";

    pub fn new() -> Result<Self> {
        let all = cache::folder(WORKSHOPS)?;
        let create = || {
            // Compilers write the real path into their output, and it must be recognised there.
            let parent = TempDir::with_prefix_in("build-", all.canonicalize()?)?;
            let path = parent.path().join("work");
            let seal = fs::File::create(parent.path().join(Self::SEAL))?;
            cache::hold(&seal)?;
            fs::create_dir(&path)?;
            Ok(Self { parent, path, _seal: seal })
        };
        create().map_err(|error| write_error(&all, &error))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Fails if the cache has been deleted, or its files emptied, since the folder was made.
    pub fn ensure_intact(&self) -> Result<()> {
        let seal = fs::metadata(self.parent.path().join(Self::SEAL));
        if seal.is_ok_and(|seal| seal.len() > 0) && self.path.is_dir() {
            return Ok(());
        }
        Err(host_failure!("the cache was deleted or emptied during a build; run the command again"))
    }
}

/// Removes what killed arenas have left in the cache, and keeps the rest within its limit. Only the
/// first call in a process does the work.
pub fn tidy() -> Result<()> {
    let limit = limit()?;
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| {
        let is_abandoned = |workshop: &PathBuf| cache::is_abandoned(&workshop.join(Workshop::SEAL));
        cache::existing(WORKSHOPS)
            .filter(is_abandoned)
            .for_each(|left| _ = fs::remove_dir_all(left));
        cache::prune(limit);
    });
    Ok(())
}

/// Like [`tidy`], for a process that runs for days. None of its programs may be in use meanwhile,
/// and each must be staged again afterwards.
pub fn tidy_again() -> Result<()> {
    cache::release_items();
    limit().map(cache::prune)
}

fn limit() -> Result<u64> {
    match std::env::var(LIMIT_VARIABLE).ok().filter(|value| !value.is_empty()) {
        None => Ok(DEFAULT_LIMIT),
        Some(value) => tetris_common::numbers::size(&value)
            .map_err(|why| bad_input!("{LIMIT_VARIABLE}: {why}")),
    }
}

/// Waits until no other thread or arena works on `path`. The lock ends when the file is dropped,
/// or its process dies.
pub fn lock(path: &Path) -> Result<fs::File> {
    let path = path.with_extension("lock");
    let file = fs::File::create(&path).map_err(|error| write_error(&path, &error))?;
    // Where a file system has no locks, the same work may be done twice.
    let _ = file.lock();
    Ok(file)
}

/// What `-march=native` depends on. A virtual machine may hide features that its model has.
fn processor() -> String {
    let info = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let features =
        info.lines().find(|line| line.starts_with("flags") || line.starts_with("Features"));
    machine::processor() + features.unwrap_or_default()
}
