//! Tells what a path holds: which file is the contestant, and in which language.

use std::fs;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::sources::{file_name, folder_of, names_in};
use crate::bad_input;
use crate::common::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Library,
    Rhai,
    C,
    Cpp,
    Pascal,
    Rust,
    Crate,
    Java,
    Python,
}

const EXTENSIONS: &[(&str, Language)] = &[
    ("rhai", Language::Rhai),
    ("c", Language::C),
    ("cpp", Language::Cpp),
    ("cc", Language::Cpp),
    ("cp", Language::Cpp),
    ("cxx", Language::Cpp),
    ("pas", Language::Pascal),
    ("p", Language::Pascal),
    ("pp", Language::Pascal),
    ("rs", Language::Rust),
    ("java", Language::Java),
    ("py", Language::Python),
    ("so", Language::Library),
    ("dylib", Language::Library),
];

impl Language {
    /// By its name, or else by the first bytes of a library.
    pub fn of(file: &Path) -> Result<Self> {
        Self::by_name(file).or_else(|| is_native(file).then_some(Self::Library)).ok_or_else(|| {
            let known: Vec<_> = EXTENSIONS.iter().map(|(ending, _)| format!(".{ending}")).collect();
            bad_input!(
                "{} is not a library, nor source that the arena builds ({}, or a crate's folder); \
                 any other program can play as a `command`",
                file.display(),
                known.join(" ")
            )
        })
    }

    pub fn by_name(file: &Path) -> Option<Self> {
        if file.file_name()? == "Cargo.toml" {
            return Some(Self::Crate);
        }
        let extension = file.extension()?;
        let known = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known));
        known.map(|(_, language)| *language)
    }
}

/// Whether it is machine code: a library or a program.
pub fn is_native(file: &Path) -> bool {
    const ELF_AND_MACH_O: [[u8; 4]; 3] = [*b"\x7fELF", *b"\xcf\xfa\xed\xfe", *b"\xca\xfe\xba\xbe"];
    let mut start = [0; 4];
    fs::File::open(file).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && ELF_AND_MACH_O.contains(&start)
}

/// The file that `path:` builds. In a folder that is its `Cargo.toml`, the source called `bot`, the
/// one called as the folder is, or the only one.
pub fn entry_file(path: &Path) -> Result<PathBuf> {
    must_exist(path)?;
    if path.is_dir() { in_folder(path) } else { Ok(path.into()) }
}

/// Refuses all but a file or a folder.
pub fn must_exist(path: &Path) -> Result<()> {
    match fs::metadata(path) {
        Ok(found) if found.is_file() || found.is_dir() => Ok(()),
        Ok(_) => Err(bad_input!("{} is neither a file nor a folder", path.display())),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let beside = names_in(folder_of(path));
            let hint = text::nearest(&file_name(path), beside.iter().map(String::as_str))
                .map(|name| format!("; did you mean `{name}`?"));
            Err(bad_input!("{} does not exist{}", path.display(), hint.unwrap_or_default()))
        }
        Err(error) => Err(bad_input!("cannot read {}: {error}", path.display())),
    }
}

fn in_folder(folder: &Path) -> Result<PathBuf> {
    if folder.join("Cargo.toml").is_file() {
        return Ok(folder.join("Cargo.toml"));
    }
    let mut files: Vec<_> = names_in(folder).iter().map(|name| folder.join(name)).collect();
    files.retain(|file| {
        file.is_file()
            && Language::by_name(file).is_some()
            && !file_name(file).starts_with('.')
            && !super::support::is_ours(&file_name(file))
    });
    // A library that lies beside source was most likely built from it, and may be stale.
    let is_source = |file: &PathBuf| Language::by_name(file) != Some(Language::Library);
    if files.iter().any(is_source) {
        files.retain(is_source);
    }
    for stem in ["bot".into(), file_name(&folder.canonicalize()?)] {
        let has_stem =
            |file: &PathBuf| file.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(&stem));
        if files.iter().any(has_stem) {
            files.retain(has_stem);
        }
    }
    match &files[..] {
        [only] => Ok(only.clone()),
        [] => Err(bad_input!(
            "the folder {} holds no contestant: it has no Cargo.toml and no source file; \
             `arena new` makes one",
            folder.display()
        )),
        several => {
            let names: Vec<_> = several.iter().take(10).map(|file| file_name(file)).collect();
            Err(bad_input!(
                "the folder {} holds several contestants ({}); name one of the files",
                folder.display(),
                names.join(", ")
            ))
        }
    }
}
