//! Gathers Python modules by following their imports.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::{bad_input, text};

use crate::program::File;
use crate::sources::{self, MAX_BYTES, MAX_FILES, below, files_under, names_in};

pub const CLIENT: &str = "tetris_arena";

/// Files by their names. Modules are found in many folders, but are all put in one.
#[derive(Default)]
pub struct Modules {
    files: BTreeMap<String, Vec<u8>>,
    bytes: u64,
    /// The top-level names that the files import, and whether each is among the files.
    imports: BTreeMap<String, bool>,
}

impl Modules {
    /// Source is stored as UTF-8 if it was Unicode, and all else byte for byte. A copy of the client is left
    /// out: it is there for an editor, and the arena brings its own.
    pub fn insert(&mut self, name: String, mut bytes: Vec<u8>) -> Result<()> {
        if self.files.contains_key(&name) || parts(&name).any(|part| part == CLIENT) {
            return Ok(());
        }
        if is_source(&name) {
            let decoded = text::decode(&bytes);
            let source = without_coding(&decoded);
            imports(&source).into_iter().for_each(|module| self.require(module));
            // Python itself reads any other encoding that the file declares.
            if !decoded.contains(char::REPLACEMENT_CHARACTER) || source == decoded {
                bytes = source.into();
            }
        }
        self.bytes += bytes.len() as u64;
        if self.files.len() == MAX_FILES || self.bytes > MAX_BYTES {
            let max = MAX_BYTES >> 20;
            return Err(bad_input!(
                "with {name}, its files pass the limit of {MAX_FILES} files or {max} MiB; \
                 install large packages instead of keeping them beside the source"
            ));
        }
        self.files.insert(name, bytes);
        Ok(())
    }

    pub fn read(&mut self, name: String, file: &Path) -> Result<()> {
        self.insert(name, sources::read_bytes(file)?)
    }

    /// Notes an import of this dotted name.
    pub fn require(&mut self, module: &str) {
        let top = module.split('.').next().unwrap_or_default();
        if !top.is_empty() && top != CLIENT {
            self.imports.entry(top.into()).or_insert(false);
        }
    }

    /// Takes each imported module from the first of `folders` that has it, and then what that
    /// module imports. `may_take` is asked about each file, with the module's name.
    pub fn resolve(
        &mut self,
        folders: &[PathBuf],
        may_take: impl Fn(&str, &Path) -> bool,
    ) -> Result<()> {
        let mut tried = BTreeSet::new();
        loop {
            let next = self.unresolved().find(|name| !tried.contains(*name)).map(String::from);
            let Some(name) = next else { return Ok(()) };
            if let Some(folder) = folders.iter().find(|folder| provides(folder, &name)) {
                for file in files_of(folder, &name).filter(|file| may_take(&name, file)) {
                    self.read(below(folder, &file), &file)?;
                    self.imports.insert(name.clone(), true);
                }
            }
            tried.insert(name);
        }
    }

    /// Marks the imports that the files themselves could satisfy, wherever they lie.
    pub fn resolve_among_files(&mut self) {
        for part in self.files.keys().filter(|name| is_source(name)).flat_map(|name| parts(name)) {
            self.imports.entry(part.into()).and_modify(|is_found| *is_found = true);
        }
    }

    /// The imports that must come from the standard library or an installed package.
    pub fn unresolved(&self) -> impl Iterator<Item = &str> {
        self.imports.iter().filter(|(_, is_found)| !**is_found).map(|(name, _)| name.as_str())
    }

    pub fn contains(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Each source file's name and text.
    pub fn sources(&self) -> impl Iterator<Item = (&str, &str)> {
        let sources = self.files.iter().filter(|(name, _)| is_source(name));
        sources.map(|(name, bytes)| (name.as_str(), str::from_utf8(bytes).unwrap_or_default()))
    }

    pub fn mention(&self, word: &str) -> bool {
        self.sources().any(|(_, text)| text.contains(word))
    }

    /// The texts of `main`, and of the modules that it may reach by imports.
    pub fn reached_from(&self, main: &str) -> Vec<&str> {
        let (reached, mut others): (Vec<_>, Vec<_>) =
            self.sources().partition(|(name, _)| *name == main);
        let mut texts: Vec<_> = reached.into_iter().map(|(_, text)| text).collect();
        let mut scanned = 0;
        while let Some(&text) = texts.get(scanned) {
            let modules = imports(text);
            let is_named = |part: &str| modules.iter().any(|one| one.split('.').any(|p| p == part));
            let named = others.extract_if(.., |(name, _)| parts(name).any(is_named));
            texts.extend(named.map(|(_, text)| text));
            scanned += 1;
        }
        texts
    }

    pub fn into_files(self) -> Vec<File> {
        self.files.into_iter().map(|(name, bytes)| File { name, bytes }).collect()
    }
}

pub fn is_source(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|ending| ending.eq_ignore_ascii_case("py"))
}

/// The folders and the stem of a file's name.
fn parts(name: &str) -> impl Iterator<Item = &str> {
    name.strip_suffix(".py").unwrap_or(name).split('/')
}

/// Whether `import name` finds anything in this folder.
pub fn provides(folder: &Path, name: &str) -> bool {
    files_of(folder, name).next().is_some()
}

/// A module, or a whole package with its data. A plain folder gives only its source.
fn files_of(folder: &Path, name: &str) -> impl Iterator<Item = PathBuf> + use<> {
    let is_module = |file: &String| {
        let ending = file.strip_prefix(name).filter(|ending| ending.starts_with('.'));
        // Wheels keep a package's shared libraries in `NAME.libs`.
        ending.is_some_and(|ending| matches!(ending, ".py" | ".libs") || ending.ends_with(".so"))
    };
    let modules: Vec<_> =
        names_in(folder).into_iter().filter(is_module).map(|file| folder.join(file)).collect();
    let package = folder.join(name);
    let has_data = package.join("__init__.py").is_file();
    let is_package = package.is_dir() && !package.join("pyvenv.cfg").exists();
    let in_package = is_package.then(|| files_under(&package)).into_iter().flatten();
    let in_package = in_package.filter(move |file| has_data || is_source(&file.to_string_lossy()));
    modules.into_iter().flat_map(|module| files_under(&module)).chain(in_package)
}

/// The text is UTF-8 by now, whatever its first two lines declare.
fn without_coding(text: &str) -> String {
    let declares = |line: &str| line.trim_start().starts_with('#') && line.contains("coding");
    let lines = text.split_inclusive('\n').enumerate();
    lines.map(|(number, line)| if number < 2 && declares(line) { "\n" } else { line }).collect()
}

/// The dotted name in each `import`. That of a relative import starts with a dot.
pub fn imports(text: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    for statement in text.split(['\n', ';', ':']).map(str::trim_start) {
        if let Some(names) = statement.strip_prefix("import ") {
            modules.extend(names.split(','));
        }
        modules.extend(statement.strip_prefix("from "));
    }
    let ends_name = |character: char| !character.is_alphanumeric() && !"_.".contains(character);
    modules.iter().filter_map(|module| module.trim().split(ends_name).next()).collect()
}
