//! What a runner loads, frozen in the cache under the hash of its content.
//!
//! A run plays this copy, so a file that is rebuilt meanwhile cannot change it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use tetris_common::cache;
use tetris_common::hash::Hasher;

/// How a program is started. This is stored in result files.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Builtin {
        name: String,
        revision: u32,
    },
    /// Its one file is a shared library.
    Library,
    /// Its one file is a Rhai script, in UTF-8.
    Script,
    /// A script that is never compiled to native code. It is slower, so it is another version.
    InterpretedScript,
    /// These words, run in the program's folder.
    Command {
        words: Vec<String>,
        /// The default is left out, so that it is no part of a program's hash.
        #[serde(default, skip_serializing_if = "Protocol::is_default")]
        protocol: Protocol,
    },
}

impl Kind {
    /// A command that speaks the arena's own protocol.
    pub fn command(words: Vec<String>) -> Self {
        Self::Command { words, protocol: Protocol::Arena }
    }
}

/// What a command speaks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Protocol {
    #[default]
    Arena,
    /// The Tetris Bot Protocol.
    Tbp,
}

impl Protocol {
    pub const NAMES: &[(&str, Self)] = &[("arena", Self::Arena), ("tbp", Self::Tbp)];

    fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

/// One of a program's files.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative, and without `..`.
    pub name: String,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Program {
    pub kind: Kind,
    pub hash: String,
    /// Holds the files and nothing else. Empty for a builtin.
    pub folder: PathBuf,
    /// The files' names, sorted.
    pub files: Vec<String>,
}

impl Program {
    pub fn builtin(name: &str, revision: u32) -> Self {
        let kind = Kind::Builtin { name: name.into(), revision };
        Self { hash: hash(&kind, &[]), kind, folder: PathBuf::new(), files: Vec::new() }
    }

    /// Puts the files into the cache, unless they are there already.
    pub fn stage(kind: Kind, mut files: Vec<File>) -> Result<Self> {
        files.sort_by(|a, b| a.name.cmp(&b.name));
        let hash = hash(&kind, &files);
        let (folder, programs) = (cache::item("programs", &hash)?, cache::folder("programs")?);
        for file in &files {
            let stays_inside =
                Path::new(&file.name).components().all(|part| matches!(part, Component::Normal(_)));
            ensure!(stays_inside, "`{}` cannot be the name of a contestant's file", file.name);
            let path = folder.join(&file.name);
            if !fs::read(&path).is_ok_and(|found| found == file.bytes) {
                write_whole(&programs, &path, &file.bytes)
                    .with_context(|| format!("cannot write {}", path.display()))?;
            }
        }
        fs::create_dir_all(&folder)?;
        crate::packages::link(&folder, &files)?;
        Ok(Self { kind, hash, folder, files: files.into_iter().map(|file| file.name).collect() })
    }

    /// The path of a library's or a script's one file.
    pub fn main_file(&self) -> PathBuf {
        self.folder.join(self.files.first().map_or("", String::as_str))
    }

    /// Whether the cache still holds exactly this program's files.
    pub fn is_intact(&self) -> bool {
        let is_broken = |link: PathBuf| link.is_symlink() && !link.exists();
        !crate::PACKAGE_LINKS.iter().any(|name| is_broken(self.folder.join(name)))
            && self.read_files().is_ok_and(|files| hash(&self.kind, &files) == self.hash)
    }

    /// What [`stage`](Self::stage) needs to make this program again.
    pub fn read_files(&self) -> Result<Vec<File>> {
        let read = |name: &String| {
            let path = self.folder.join(name);
            let bytes =
                fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
            Ok(File { name: name.clone(), bytes })
        };
        self.files.iter().map(read).collect()
    }
}

fn hash(kind: &Kind, files: &[File]) -> String {
    let mut hasher = Hasher::default();
    hasher.part(serde_json::to_vec(kind).expect("a kind is plain data"));
    for file in files {
        hasher.part(&file.name).part(&file.bytes);
    }
    hasher.hex()
}

/// Another arena, or a kill, never sees half a file.
fn write_whole(staging: &Path, path: &Path, bytes: &[u8]) -> std::io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(staging))?;
    let draft = tempfile::NamedTempFile::new_in(staging)?.into_temp_path();
    fs::write(&draft, bytes)?;
    fs::set_permissions(&draft, Permissions::from_mode(0o500))?;
    Ok(draft.persist(path)?)
}
