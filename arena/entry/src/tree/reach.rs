//! Decides which files and packages outside its own an entry may use.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::text;

use super::junk::is_junk_name;
use crate::Packages;
use crate::language::must_exist;
use crate::shortage::read_error;
use crate::sources::file_name;

/// The fix for a build that needs a file which it may not read.
pub const WAYS_OUT: &str = "For a project of your own, name that file or folder with --build-files \
    (`build_files` in a manifest), or build with your own rights: --confine-build=false.";

const MANIFEST_ENDINGS: [&str; 4] = ["yaml", "yml", "json", "txt"];
const SQLITE_HEADER: &[u8] = b"SQLite format 3";

/// How far an entry's build may reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// It came from a pattern or an archive, so the files beside it are other people's.
    Received,
    /// The user named it. It is built confined, and a single file may use the files beside it.
    Named,
    /// `confine_build: false`: it is built with the user's rights.
    Full,
}

#[derive(Clone, Debug)]
pub struct Reach {
    pub trust: Trust,
    /// The real paths of the files and folders in `build_files`.
    named: Vec<PathBuf>,
    pub packages: Packages,
}

impl Reach {
    pub const OWN_FILES: Self =
        Self { trust: Trust::Received, named: Vec::new(), packages: Packages::Any };
    pub const ANYWHERE: Self =
        Self { trust: Trust::Full, named: Vec::new(), packages: Packages::Any };

    pub fn new(trust: Trust, build_files: &[PathBuf], packages: &Packages) -> Result<Self> {
        let real = |path: &PathBuf| {
            must_exist(path)?;
            path.canonicalize().map_err(|error| read_error(path, &error))
        };
        Ok(Self {
            trust,
            named: build_files.iter().map(real).collect::<Result<_>>()?,
            packages: packages.clone(),
        })
    }

    /// The same, and this folder too.
    pub fn with(mut self, folder: &Path) -> Self {
        self.named.extend(folder.canonicalize());
        self
    }

    pub fn named(&self) -> &[PathBuf] {
        &self.named
    }

    /// Whether the user has opened this path to the entry, by naming it or by trusting the entry.
    pub fn covers(&self, path: &Path) -> bool {
        let is_named = |real: PathBuf| {
            self.named.iter().any(|named| *named == real || is_shared_in(named, &real))
        };
        self.trust == Trust::Full || path.canonicalize().is_ok_and(is_named)
    }
}

/// Whether this real path lies in the real `folder`, and is neither hidden nor the organiser's.
pub(super) fn is_shared_in(folder: &Path, real: &Path) -> bool {
    let is_visible =
        |inside: &Path| !inside.iter().any(|part| is_junk_name(&part.to_string_lossy()));
    real.strip_prefix(folder).is_ok_and(is_visible) && !is_the_organisers(real)
}

/// Whether this is a result file, a report or a manifest.
pub fn is_the_organisers(file: &Path) -> bool {
    let name = file_name(file).to_lowercase();
    let ending = name.rsplit(['.', '-']).next().unwrap_or_default();
    let mut start = Vec::new();
    let opened = file.is_file().then(|| std::fs::File::open(file).ok()).flatten();
    opened.into_iter().for_each(|file| _ = file.take(1 << 20).read_to_end(&mut start));
    let lists_contestants = || text::decode(&start).to_lowercase().contains("contestants");
    start.starts_with(SQLITE_HEADER)
        || !file.is_dir() && matches!(ending, "db" | "wal" | "shm" | "html")
        || MANIFEST_ENDINGS.contains(&ending) && lists_contestants()
}
