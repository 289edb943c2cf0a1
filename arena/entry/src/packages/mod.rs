//! Gives an entry its registry packages, and runs none of its code or theirs to do so.
//!
//! A program holds only a *lock*: the versions that were resolved. The packages themselves lie in
//! the cache, in one *environment* for each lock, and the program's folder has a link to it. So a
//! stored version gets the same packages again, even after the cache has been deleted.

mod download;
mod npm;
mod pip;
mod requirements;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::{bad_input, host_failure};
pub use tetris_sandbox::PACKAGE_LINKS;

use crate::cache::{self, Key, Workshop};
use crate::program::File;
use crate::shortage::write_error;

pub(crate) use download::run_limited;
pub(crate) use npm::lock as node_lock;
pub(crate) use pip::{SEARCH_PATH, lock as python_lock};
pub(crate) use requirements::Requirements;

/// The registry packages that entries may ask for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Packages {
    #[default]
    Any,
    /// What these depend on is allowed too. With an empty list nothing is downloaded.
    Only(Vec<String>),
}

impl Packages {
    pub fn is_off(&self) -> bool {
        matches!(self, Self::Only(names) if names.is_empty())
    }

    /// `shown` is the file that asks for the package.
    pub(crate) fn require(&self, name: &str, shown: &str) -> Result<()> {
        match self {
            Self::Only(names) if names.iter().all(|known| plain(known) != plain(name)) => {
                let allowed = if names.is_empty() {
                    "no packages".into()
                } else {
                    format!("only {}", names.join(", "))
                };
                Err(bad_input!(
                    "{shown} asks for the package `{name}`, and this match allows {allowed}; do without it, or ask the organiser to add it to `packages`"
                ))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Packages {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Any => f.write_str("any"),
            Self::Only(names) if names.is_empty() => f.write_str("none"),
            Self::Only(names) => f.write_str(&names.join(",")),
        }
    }
}

/// The registries take these spellings for one name.
fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(['_', '.'], "-")
}

/// A package manager.
struct Manager {
    /// The name of its lock among a program's files.
    lock: &'static str,
    /// The name of the link in the program's folder.
    link: &'static str,
    /// Installs a lock's packages into the folder of the link's name in a workshop.
    install: fn(&str, &Path) -> Result<()>,
}

impl Manager {
    fn environment(&self, lock: &[u8]) -> Result<PathBuf> {
        Ok(Key::new([self.lock.as_bytes(), lock]).path_in("packages")?.join(self.link))
    }

    /// Moves what was installed in `workshop` into the cache, unless another arena was quicker.
    fn keep(&self, lock: &[u8], workshop: &Path) -> Result<()> {
        let (made, environment) = (workshop.join(self.link), self.environment(lock)?);
        let moved = fs::create_dir_all(&made)
            .and_then(|()| fs::create_dir_all(environment.parent().unwrap_or(&environment)))
            .and_then(|()| fs::rename(&made, &environment));
        moved.or_else(|error| {
            if environment.is_dir() { Ok(()) } else { Err(write_error(&environment, &error)) }
        })
    }
}

/// Links the environments of a program's locks into its folder, and installs any that is missing.
pub(crate) fn link(folder: &Path, files: &[File]) -> Result<()> {
    for manager in [pip::MANAGER, npm::MANAGER] {
        let Some(lock) = files.iter().find(|file| file.name == manager.lock) else { continue };
        let (environment, link) = (manager.environment(&lock.bytes)?, folder.join(manager.link));
        if !environment.is_dir() {
            let _turn = cache::lock(environment.parent().unwrap_or(&environment))?;
            if !environment.is_dir() {
                let workshop = Workshop::new()?;
                (manager.install)(&String::from_utf8_lossy(&lock.bytes), workshop.path())?;
                manager.keep(&lock.bytes, workshop.path())?;
            }
        }
        // A cache that was moved has links to where it used to be.
        if fs::read_link(&link).is_ok_and(|target| target != environment) {
            let _ = fs::remove_file(&link);
        }
        if let Err(error) = std::os::unix::fs::symlink(&environment, &link)
            && !link.is_dir()
        {
            return Err(host_failure!("cannot write {}: {error}", link.display()));
        }
    }
    Ok(())
}
