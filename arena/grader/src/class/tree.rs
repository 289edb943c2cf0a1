//! A teacher's files in memory, with archives opened and source files read.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::error::is_bad_input;
use tetris_common::{host_failure, text};
use tetris_entry::homework::{JavaFile, MAX_SOURCE_BYTES};
use tetris_entry::{ArchiveLimits, file_name, is_archive, is_junk};

/// A download, a student's archive in it, and one more in that.
const MAX_NESTING: usize = 4;
const CLASS_LIMITS: ArchiveLimits = ArchiveLimits { members: 200_000, bytes: 4 << 30 };

#[derive(Clone, Debug)]
pub struct Node {
    pub name: String,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub enum Content {
    Folder(Vec<Node>),
    Archive(Vec<Node>),
    Java(JavaFile),
    Rhai(String),
    /// The first line of a `.txt` file.
    Text(String),
    Other,
    /// With the reason.
    Unreadable(String),
}

impl Node {
    pub fn read(path: &Path) -> Result<Self> {
        Reader { nesting: 0, is_class: true }.read(path, &Listing::new(path)?)
    }

    pub fn children(&self) -> &[Self] {
        match &self.content {
            Content::Folder(children) | Content::Archive(children) => children,
            _ => &[],
        }
    }

    pub fn is_container(&self) -> bool {
        matches!(self.content, Content::Folder(_) | Content::Archive(_))
    }

    pub fn java(&self) -> Option<&JavaFile> {
        if let Content::Java(file) = &self.content { Some(file) } else { None }
    }

    pub fn has_code(&self) -> bool {
        matches!(self.content, Content::Java(_) | Content::Rhai(_))
            || self.children().iter().any(Self::has_code)
    }

    /// The files in it, or itself if it is a file, each with its path from `prefix`.
    pub fn files(&self, prefix: &str) -> Vec<(String, &Self)> {
        let path =
            if prefix.is_empty() { self.name.clone() } else { format!("{prefix}/{}", self.name) };
        if self.children().is_empty() {
            return vec![(path, self)];
        }
        self.children().iter().flat_map(|child| child.files(&path)).collect()
    }

    pub fn rename(&mut self, name: &str) {
        self.name = name.into();
        if let Content::Java(file) = &mut self.content {
            file.name = name.into();
        }
    }
}

/// What each folder of a tree holds, or why it cannot be read.
#[derive(Default)]
struct Listing {
    children: HashMap<PathBuf, Vec<PathBuf>>,
    errors: HashMap<PathBuf, String>,
}

impl Listing {
    fn new(root: &Path) -> Result<Self> {
        let leads_back = |link: &Path| {
            let real = |path: &Path| path.canonicalize().ok();
            let ends = link.is_symlink().then(|| real(link).zip(real(link.parent()?))).flatten();
            ends.is_some_and(|(target, folder)| folder.starts_with(target))
        };
        // A backup file may be all that a student has uploaded.
        let is_wanted = |path: &Path| !is_junk(path) || super::names::is_upload(&file_name(path));
        let is_kept = |path: &Path| is_wanted(path) && !leads_back(path);
        let mut listing = Self::default();
        for found in tetris_entry::walk(root, is_kept) {
            let path = match found {
                Ok(entry) => entry.into_path(),
                Err(error) => match error.path().zip(error.io_error()) {
                    Some((link, _)) if link.is_symlink() && is_kept(link) => link.into(),
                    Some((path, cause)) => {
                        let error = tetris_entry::read_error(file_name(path).as_ref(), cause);
                        if !is_bad_input(&error) {
                            return Err(error);
                        }
                        listing.errors.insert(path.into(), error.to_string());
                        continue;
                    }
                    // A loop of links.
                    None => continue,
                },
            };
            let folder = path.parent().filter(|_| path != root).map(Path::to_owned);
            folder
                .into_iter()
                .for_each(|folder| listing.children.entry(folder).or_default().push(path.clone()));
        }
        Ok(listing)
    }
}

struct Reader {
    nesting: usize,
    /// Whether an archive here may hold a whole class, as no other students lie beside it.
    is_class: bool,
}

impl Reader {
    /// One student's bad file must not stop the class, but a failure of the machine does.
    fn read(&mut self, path: &Path, listing: &Listing) -> Result<Node> {
        let name = file_name(path);
        let content = self.content(path, &name, listing).or_else(|error| {
            let folder = format!("{}/", path.parent().unwrap_or(path).display());
            if is_bad_input(&error) {
                Ok(Content::Unreadable(error.to_string().replace(&folder, "")))
            } else {
                Err(error)
            }
        })?;
        Ok(Node { name, content })
    }

    fn content(&mut self, path: &Path, name: &str, listing: &Listing) -> Result<Content> {
        let lower = name.to_lowercase();
        let source = || -> Result<String> {
            let size =
                fs::metadata(path).map_err(|error| tetris_entry::read_error(path, &error))?.len();
            if size > MAX_SOURCE_BYTES {
                return Err(tetris_common::bad_input!(
                    "{name} is larger than the limit of {} KiB",
                    MAX_SOURCE_BYTES >> 10
                ));
            }
            Ok(text::decode(
                &fs::read(path).map_err(|error| tetris_entry::read_error(path, &error))?,
            ))
        };
        Ok(if self.nesting > 0 && path.is_symlink() {
            Content::Unreadable(format!("{name} is a link; hand in the file itself"))
        } else if let Some(why) = listing.errors.get(path) {
            Content::Unreadable(why.clone())
        } else if path.is_dir() {
            Content::Folder(self.children(path, listing)?)
        } else if !path.is_file() {
            Content::Unreadable(format!("{name} is not a file that can be read"))
        } else if is_archive(path) {
            self.unpack(path, name)?
        } else if lower.ends_with(".java") || lower.ends_with(".txt") && lower.contains(".java") {
            Content::Java(JavaFile::new(name, source()?))
        } else if lower.ends_with(".rhai") || lower.ends_with(".txt") && lower.contains(".rhai") {
            Content::Rhai(source()?)
        } else if lower.ends_with(".txt") {
            // Some courses accept no `.java` uploads.
            let file = JavaFile::new(name, source()?);
            if file.implements_logic && file.methods > 0 && !file.text.starts_with("Name: ") {
                Content::Java(file)
            } else {
                Content::Text(file.text.lines().next().unwrap_or_default().into())
            }
        } else {
            Content::Other
        })
    }

    fn children(&mut self, folder: &Path, listing: &Listing) -> Result<Vec<Node>> {
        let paths = listing.children.get(folder).map_or(&[][..], Vec::as_slice);
        let is_class = self.is_class;
        self.is_class &= paths.len() == 1;
        let children = paths.iter().map(|path| self.read(path, listing)).collect();
        self.is_class = is_class;
        children
    }

    fn unpack(&mut self, archive: &Path, name: &str) -> Result<Content> {
        if self.nesting == MAX_NESTING {
            return Ok(Content::Unreadable(format!(
                "{name} lies inside {MAX_NESTING} other archives; unpack it"
            )));
        }
        let folder = tetris_sandbox::Scratch::new().map_err(|error| host_failure!("{error:#}"))?;
        let limits = if self.is_class && self.nesting == 0 {
            CLASS_LIMITS
        } else {
            ArchiveLimits::ONE_ENTRY
        };
        tetris_entry::unpack_archive(archive, folder.path(), limits)?;
        self.nesting += 1;
        let children = self.children(folder.path(), &Listing::new(folder.path())?);
        self.nesting -= 1;
        Ok(Content::Archive(children?))
    }
}
