//! Turns what a person sent (a file, a folder or an archive) into a source tree.

mod archive;
mod junk;
mod reach;
mod resolve;

use std::cell::Cell;
use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::error::{HostFailure, is_bad_input};

use super::cache::Workshop;
use super::language::{Language, must_exist};
use super::shortage::read_error;
use super::sources::{self, MAX_BYTES, MAX_FILES, below, file_name, folder_of, tidy};
use crate::program::File;

pub use archive::{ArchiveLimits, is_archive, unpack_archive};
pub use junk::is_junk;
pub use reach::{Reach, Trust, WAYS_OUT, is_the_organisers};

/// The number of files and folders in a tree. A contestant may use [`MAX_FILES`] of them.
const MAX_MEMBERS: usize = 20_000;
/// How many archives may lie one inside the other.
const MAX_NESTING: usize = 3;

/// The files of an entry, on disk, without junk and without wrapper folders.
#[derive(Debug)]
pub struct SourceTree {
    origin: PathBuf,
    /// What messages call `root`.
    shown_root: PathBuf,
    root: PathBuf,
    names: Vec<String>,
    is_single_file: bool,
    reach: Reach,
    /// Holds `root`, if the files came in an archive.
    unpacked: Option<Workshop>,
}

impl SourceTree {
    /// Lists a file or a folder, or unpacks an archive. `path` itself may be a link to anywhere.
    pub fn open(path: &Path, reach: &Reach) -> Result<Self> {
        must_exist(path)?;
        let mut tree = if path.is_dir() {
            Self::of_folder(path, path, reach)?
        } else {
            Self::of_file(path, reach)?
        };
        for _ in 0..MAX_NESTING {
            let Some(name) = tree.only_archive() else { break };
            tree = tree.unpack(name)?;
        }
        Ok(tree)
    }

    /// The tree of an archive in this one.
    pub(super) fn unpack(&self, name: &str) -> Result<Self> {
        let (unpacked, shown) = (Workshop::new()?, self.shown_entry(name));
        let inner = archive::unpack(
            &self.path(name),
            &shown,
            unpacked.path(),
            ArchiveLimits::ONE_ENTRY,
            junk::is_junk_name,
        )
        .and_then(|()| Self::of_folder(unpacked.path(), &shown, &Reach::OWN_FILES));
        unpacked.ensure_intact()?;
        let mut reach = self.reach.clone();
        reach.trust = Trust::Received;
        Ok(Self {
            origin: self.origin.clone(),
            unpacked: Some(unpacked),
            reach,
            ..self.checked(inner)?
        })
    }

    fn of_file(path: &Path, reach: &Reach) -> Result<Self> {
        // A linked source file has its helpers beside its target.
        let target = path.canonicalize().map_err(|error| read_error(path, &error))?;
        let kind = |file: &Path| (Language::by_name(file), is_archive(file));
        let is_like_target = kind(path) == kind(&target) || kind(path) == (None, false);
        if !is_like_target && reach.trust == Trust::Received {
            return Err(bad_input!(
                "{} is a link to another kind of file; replace the link with the entry itself",
                path.display()
            ));
        }
        let file = if path.is_symlink() && is_like_target { &target } else { path };
        Ok(Self {
            origin: path.into(),
            shown_root: file.with_file_name(""),
            root: folder_of(file).into(),
            names: vec![file_name(file)],
            is_single_file: true,
            reach: reach.clone(),
            unpacked: None,
        })
    }

    fn of_folder(folder: &Path, shown: &Path, reach: &Reach) -> Result<Self> {
        let has_bad_link = Cell::new(false);
        let may_follow = |link: &Path| {
            has_bad_link.set(!reach.covers(link));
            !has_bad_link.get()
        };
        let names = list(folder, shown, &may_follow, MAX_MEMBERS).or_else(|error| {
            if has_bad_link.get() {
                return Err(bad_input!("{error}. {WAYS_OUT}"));
            }
            // The user's own source may lie beside a large data set, or a folder that is locked.
            let is_usable =
                |file: PathBuf| file.is_file() && (!file.is_symlink() || reach.covers(&file));
            let mut top = sources::names_in(folder);
            top.retain(|name| is_usable(folder.join(name)) && !junk::is_junk_name(name));
            let has_source = top.iter().any(|name| Language::by_name(name.as_ref()).is_some());
            let is_own = reach.trust != Trust::Received && is_bad_input(&error);
            if is_own && has_source && top.len() <= MAX_MEMBERS { Ok(top) } else { Err(error) }
        })?;
        let mut tree = Self {
            origin: shown.into(),
            shown_root: shown.into(),
            root: folder.into(),
            names,
            is_single_file: false,
            reach: reach.clone(),
            unpacked: None,
        };
        while let Some(wrapper) = tree.wrapper() {
            tree.names.iter_mut().for_each(|name| drop(name.drain(..=wrapper.len())));
            tree.root.push(&wrapper);
            tree.shown_root.push(&wrapper);
        }
        Ok(tree)
    }

    /// The folder that holds every file, unless the entry's code may depend on that folder's name.
    fn wrapper(&self) -> Option<String> {
        let (first, _) = self.names.first()?.split_once('/')?;
        let holds = |name: &String| name.split_once('/').is_some_and(|(top, _)| top == first);
        let is_package = self.contains(&format!("{first}/__init__.py"));
        (self.names.iter().all(holds) && first != "src" && !is_package).then(|| first.into())
    }

    fn only_archive(&self) -> Option<&str> {
        match &self.names[..] {
            [only] if is_archive(only.as_ref()) => Some(only),
            _ => None,
        }
    }

    /// The path that was opened.
    pub fn origin(&self) -> &Path {
        &self.origin
    }

    /// The folder at which the names start.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Relative and sorted.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn contains(&self, name: &str) -> bool {
        self.names.binary_search_by(|known| known.as_str().cmp(name)).is_ok()
    }

    /// Whether one file was named. The other files in [`root`](Self::root) are then not listed.
    pub fn is_single_file(&self) -> bool {
        self.is_single_file
    }

    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    /// Whether it is built with the user's own rights.
    pub fn is_trusted(&self) -> bool {
        self.reach.trust == Trust::Full
    }

    /// Whether it is a single file that may use the files beside it.
    pub fn has_neighbours(&self) -> bool {
        self.is_single_file && self.reach.trust != Trust::Received
    }

    /// Whether the entry may use this file, which is not listed.
    pub fn may_read(&self, path: &Path) -> bool {
        // A linked file may have its helpers beside the link or beside its target.
        let mut folders =
            [self.root(), folder_of(&self.origin)].into_iter().flat_map(Path::canonicalize);
        let is_beside = |real: PathBuf| folders.any(|folder| reach::is_shared_in(&folder, &real));
        self.reach.covers(path) || self.has_neighbours() && path.canonicalize().is_ok_and(is_beside)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    /// What a message calls this file, such as `alice.zip/src/bot.c`.
    pub fn shown(&self, name: &str) -> String {
        self.shown_root.join(name).display().to_string()
    }

    /// What a message calls the whole entry, whose main file is this.
    pub(super) fn shown_entry(&self, main: &str) -> PathBuf {
        if self.is_single_file { self.origin.clone() } else { self.shown_root.join(main) }
    }

    pub fn bytes(&self, name: &str) -> Result<Vec<u8>> {
        self.checked(sources::read_limited(&self.path(name), self.shown(name).as_ref(), MAX_BYTES))
    }

    /// The file as UTF-8 with `\n` line ends, however it was saved.
    pub fn text(&self, name: &str) -> Result<String> {
        self.checked(sources::read_text_as(&self.path(name), self.shown(name).as_ref()))
    }

    /// An unpacked archive lies in the cache, which may be deleted at any time.
    fn checked<T>(&self, read: Result<T>) -> Result<T> {
        self.unpacked.iter().try_for_each(Workshop::ensure_intact)?;
        read
    }

    /// The files that a program may read as it plays: all but source, documents and project files.
    pub fn data_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str).filter(|name| junk::is_data(name))
    }

    /// These files, byte for byte, if they are within the limits of one contestant.
    pub fn read_all(&self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Vec<File>> {
        let (mut files, mut total) = (Vec::new(), 0);
        for name in names {
            let file = File { name: name.as_ref().into(), bytes: self.bytes(name.as_ref())? };
            total += file.bytes.len() as u64;
            files.push(file);
            if files.len() > MAX_FILES || total > MAX_BYTES {
                return Err(bad_input!(
                    "with {}, the entry passes the limit of {MAX_FILES} files or {} MiB; remove \
                     the files that it does not read",
                    self.shown(name.as_ref()),
                    MAX_BYTES >> 20
                ));
            }
        }
        Ok(files)
    }
}

/// The name of an entry that has no other: `alice` for `alice`, `alice.c` and `alice.tar.gz`.
pub fn entry_stem(path: &Path) -> String {
    let name = file_name(path);
    match archive::stem(&name) {
        _ if path.is_dir() => name,
        Some(stem) => stem.into(),
        None => path.file_stem().unwrap_or_default().to_string_lossy().into_owned(),
    }
}

/// The sorted names of the files under `folder`. `may_follow` is asked about each link that leads
/// outside it.
fn list(
    folder: &Path,
    shown: &Path,
    may_follow: &dyn Fn(&Path) -> bool,
    max_members: usize,
) -> Result<Vec<String>> {
    let real_folder = folder.canonicalize().map_err(|error| read_error(shown, &error))?;
    let check_link = |path: &Path| {
        if link_target(path).is_none_or(|to| to.starts_with(&real_folder)) || may_follow(path) {
            return Ok(());
        }
        Err(bad_input!(
            "{} is a link to a place outside the entry; replace the link with a copy of the file",
            shown.join(below(folder, path)).display()
        ))
    };
    let mut names = Vec::new();
    for (count, found) in sources::walk(folder, |path| !is_junk(path)).enumerate() {
        if count > max_members {
            return Err(too_many_members(shown, max_members));
        }
        match found {
            Ok(entry) => {
                if entry.depth() > 0 && entry.path_is_symlink() {
                    check_link(entry.path())?;
                }
                // No source file can refer to a name that is not Unicode.
                let name = entry.path().strip_prefix(folder).ok().and_then(Path::to_str);
                names.extend(name.filter(|_| entry.file_type().is_file()).map(String::from));
            }
            Err(error) => match (error.path().unwrap_or(folder), error.io_error()) {
                (path, _) if path != folder && is_junk(path) => {}
                (path, Some(cause)) if !path.is_symlink() || HostFailure::explains(cause) => {
                    return Err(read_error(&shown.join(below(folder, path)), cause));
                }
                // A broken link or a loop.
                (path, _) => check_link(path)?,
            },
        }
    }
    names.sort();
    Ok(names)
}

/// Where a link leads, even if nothing is there.
fn link_target(link: &Path) -> Option<PathBuf> {
    let broken = || Some(folder_of(link).canonicalize().ok()?.join(fs::read_link(link).ok()?));
    link.canonicalize().ok().or_else(|| broken().map(|target| tidy(&target)))
}

fn too_many_members(shown: &Path, limit: usize) -> anyhow::Error {
    bad_input!(
        "{} has more than the limit of {limit} files and folders; keep only the entry's \
         source and data",
        shown.display()
    )
}

/// Whether this path is relative and has no `..`.
fn stays_inside(path: &Path) -> bool {
    path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

#[cfg(test)]
mod tests;
