//! What the arena carries for contestants to be written against: the SDK, and each language's part.

use std::fs;
use std::io::ErrorKind::{AlreadyExists, InvalidFilename, IsADirectory, NotADirectory};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::Result;
use include_dir::{Dir, DirEntry, include_dir};
use tetris_common::bad_input;

use super::shortage::write_error;
use crate::program::File;

static SDK: [(&str, Dir); 2] = [
    ("include", include_dir!("$TETRIS_SDK_ROOT/include")),
    ("src", include_dir!("$TETRIS_SDK_ROOT/src")),
];
static CLIENTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/clients");

/// The SDK as a crate that stands alone.
pub fn sdk_files() -> Vec<File> {
    let manifest = format!(
        "[package]\nname = \"tetris-sdk\"\nversion = \"{}\"\nedition = \"2024\"\n\
         rust-version = \"{}\"\nlicense = \"{}\"\n\n[lib]\ntest = false\ndoctest = false\n",
        env!("CARGO_PKG_VERSION"),
        env!("CARGO_PKG_RUST_VERSION"),
        env!("CARGO_PKG_LICENSE"),
    );
    let under = |(folder, files): &(&'static str, Dir)| {
        let folder = *folder;
        embedded(files)
            .into_iter()
            .map(move |file| File { name: format!("{folder}/{}", file.name), ..file })
    };
    let mut files: Vec<_> = SDK.iter().flat_map(under).collect();
    files.push(File { name: "Cargo.toml".into(), bytes: manifest.into() });
    files
}

/// `tetris.h`.
pub fn header_files() -> Vec<File> {
    vec![File { name: "tetris.h".into(), bytes: tetris_sdk::abi::HEADER.into() }]
}

/// The package `tetris_arena`, without its environments.
pub fn python_files() -> Vec<File> {
    macro_rules! modules {
        ($($name:literal),*) => {
            vec![$(File {
                name: concat!("tetris_arena/", $name).into(),
                bytes: include_bytes!(concat!(env!("TETRIS_SDK_ROOT"), "/python/src/tetris_arena/", $name)).into(),
            }),*]
        };
    }
    modules!["__init__.py", "_client.py", "_game.py", "_launch.py", "_versus.py", "_view.py"]
}

/// The package `arena`.
pub fn java_files() -> Vec<File> {
    client("java")
}

/// The unit `TetrisArena`.
pub fn pascal_files() -> Vec<File> {
    client("pascal")
}

/// Whether this path is in a copy of the Python or Pascal client, and so not a contestant's.
pub(super) fn is_ours(path: &str) -> bool {
    let is_client = |part: &str| {
        part.trim_end_matches(".py") == "tetris_arena"
            || part.eq_ignore_ascii_case("tetrisarena.pas")
    };
    path.split('/').any(is_client)
}

/// Writes files into a folder, which is made if need be.
pub fn write(files: &[File], folder: &Path) -> Result<()> {
    files.iter().try_for_each(|file| {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::write(&path, &file.bytes))
            .map_err(|error| match error.kind() {
                InvalidFilename | NotADirectory | IsADirectory | AlreadyExists => {
                    bad_input!("cannot write {}: {error}", path.display())
                }
                _ => write_error(&path, &error),
            })
    })
}

/// Like [`write`], for files that may be scripts. A source tree does not keep their modes.
pub(super) fn write_executable(files: &[File], folder: &Path) -> Result<()> {
    write(files, folder)?;
    files.iter().map(|file| folder.join(&file.name)).try_for_each(|path| {
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755))
            .map_err(|error| write_error(&path, &error))
    })
}

fn client(language: &str) -> Vec<File> {
    CLIENTS.get_dir(language).map(embedded).unwrap_or_default()
}

/// The files in an embedded folder, named from it, without what tools leave in a checkout.
pub(super) fn embedded(root: &Dir) -> Vec<File> {
    let (mut files, mut waiting) = (Vec::new(), Vec::from_iter(root.entries()));
    while let Some(entry) = waiting.pop() {
        let name = super::sources::below(root.path(), entry.path());
        match entry {
            _ if name.starts_with('.') || name.ends_with("__pycache__") => {}
            DirEntry::Dir(folder) => waiting.extend(folder.entries()),
            DirEntry::File(file) => files.push(File { name, bytes: file.contents().into() }),
        }
    }
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files
}
