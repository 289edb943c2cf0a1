//! The files that a command takes with it, and the words that name them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::{bad_input, text};

use crate::program::File;
use crate::sources::{self, MAX_BYTES, MAX_FILES, below, common_folder, folder_of, tidy};

/// Where files from beyond the manifest's folder go.
const OUTSIDE: &str = "_outside";

/// A word of the command. A frozen file's name is known only once all files are.
#[derive(Clone, Default)]
pub struct Word(Vec<Part>);

#[derive(Clone)]
enum Part {
    Text(String),
    Frozen(PathBuf),
}

impl Word {
    pub fn text(mut self, text: &str) -> Self {
        self.0.push(Part::Text(text.into()));
        self
    }

    pub fn path(mut self, path: &Path) -> Self {
        self.0.push(Part::Frozen(tidy(path)));
        self
    }

    /// The frozen files and folders that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.iter().filter_map(|part| match part {
            Part::Frozen(path) => Some(path),
            Part::Text(_) => None,
        })
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Self::default().text(text)
    }
}

pub struct Frozen {
    /// The manifest's folder. It is absolute, as are the files' paths.
    pub folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
}

impl Frozen {
    pub fn new(folder: &Path) -> Result<Self> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        Ok(Self { folder: tidy(&std::path::absolute(folder)?), files: BTreeMap::new(), bytes: 0 })
    }

    pub fn add(&mut self, file: &Path) -> Result<()> {
        if self.files.contains_key(&tidy(file)) {
            return Ok(());
        }
        self.insert(file, cleaned(file, sources::read_bytes(file)?))
    }

    /// Replaces any file at this path.
    pub fn insert(&mut self, file: &Path, bytes: Vec<u8>) -> Result<()> {
        self.bytes += bytes.len() as u64;
        self.bytes -= self.files.insert(tidy(file), bytes).map_or(0, |old| old.len() as u64);
        if self.files.len() > MAX_FILES || self.bytes > MAX_BYTES {
            return Err(bad_input!(
                "with {}, its files pass the limit of {MAX_FILES} files or {} MiB; list only what it reads",
                file.display(),
                MAX_BYTES >> 20
            ));
        }
        Ok(())
    }

    /// Files whose names start at `folder`.
    pub fn insert_all(&mut self, folder: &Path, files: Vec<File>) -> Result<()> {
        files.into_iter().try_for_each(|file| self.insert(&folder.join(file.name), file.bytes))
    }

    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8])> {
        self.files.iter().map(|(path, bytes)| (path.as_path(), bytes.as_slice()))
    }

    /// The words and the files, with names that start at the program's folder.
    pub fn named(self, words: &[Word]) -> (Vec<String>, Vec<File>) {
        let is_outside = |path: &&PathBuf| !path.starts_with(&self.folder);
        let files: Vec<_> = self.files.keys().filter(is_outside).cloned().collect();
        let in_words = words.iter().flat_map(Word::paths).filter(is_outside);
        let outside: Vec<_> = files.iter().chain(in_words).cloned().collect();
        let outside_root =
            outside.first().map(|first| common_folder(folder_of(first), outside.iter()));
        let name = |path: &Path| match &outside_root {
            _ if path == self.folder => ".".into(),
            Some(root) if !path.starts_with(&self.folder) => {
                format!("{OUTSIDE}/{}", below(root, path))
            }
            _ => below(&self.folder, path),
        };
        let part = |part: &Part| match part {
            Part::Text(text) => text.clone(),
            Part::Frozen(path) => name(path),
        };
        let words = words.iter().map(|word| word.0.iter().map(part).collect()).collect();
        let files = self.files.into_iter().map(|(path, bytes)| File { name: name(&path), bytes });
        (words, files.collect())
    }
}

/// Data is taken byte for byte. A script is cleaned, as interpreters stumble over a BOM or CRLF.
pub fn cleaned(file: &Path, bytes: Vec<u8>) -> Vec<u8> {
    let is_script = text::decode(&bytes[..bytes.len().min(8)]).starts_with("#!")
        || file.extension().is_some_and(|ending| ending == "sh" || ending == "java");
    // A program may carry an archive after its first lines.
    let cleaned = is_script.then(|| text::decode(&bytes)).filter(|text| !text.contains('\0'));
    cleaned.map_or(bytes, String::into_bytes)
}
