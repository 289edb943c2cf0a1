//! Builds a crate with Cargo.

mod copy;
mod in_place;
mod project;
mod registry;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use tetris_common::bad_input;

use super::find::is_main_code;
use super::sources::folder_of;
use super::tool::Need;
use super::tree::SourceTree;
use super::{BuildOptions, rust};
use crate::program::File;

pub use copy::build as build_copy;
pub use in_place::build as build_in_place;

const CARGO: Need =
    Need { names: &["cargo"], variable: None, what: "Cargo", install: rust::INSTALL };

/// These overrule the crate's own profile, so that all entries are built alike. The SDK inlines
/// what matters, so link-time optimisation would only make each build several times as long.
const PROFILE: [(&str, &str); 6] = [
    ("OPT_LEVEL", "3"),
    ("LTO", "off"),
    ("CODEGEN_UNITS", "1"),
    ("PANIC", "unwind"),
    ("DEBUG", "false"),
    ("STRIP", "debuginfo"),
];

const RUSTC_ARGUMENTS: [&str; 6] = [
    "rustc",
    "--release",
    "--lib",
    "--crate-type=cdylib",
    "--quiet",
    "--message-format=json-render-diagnostics",
];

/// Whether this `Cargo.toml` exists, and is not only a workspace's.
pub fn is_package(manifest: &Path) -> bool {
    // Cargo explains a manifest that cannot be parsed.
    let has_package = |text: String| {
        text.parse::<toml::Table>().map_or(true, |table| table.contains_key("package"))
    };
    std::fs::read_to_string(manifest).is_ok_and(has_package)
}

/// The tree's Rust files, but for those of programs, tests and dependencies.
pub fn library_sources(tree: &SourceTree) -> Result<Vec<File>> {
    let is_program =
        |name: &str| name.split('/').any(|part| matches!(part, "bin" | "main.rs" | "build.rs"));
    let is_own = |name: &&String| name.ends_with(".rs") && is_main_code(name) && !is_program(name);
    tree.read_all(tree.names().iter().filter(is_own))
}

/// Replaces the settings of whoever started the arena, which may be Cargo itself. The `hidden`
/// folders leave no trace in the library.
fn configure(cargo: &mut Command, target: &Path, options: BuildOptions, hidden: &[&Path]) {
    for (name, _) in std::env::vars_os() {
        let settings =
            ["CARGO_PROFILE_", "CARGO_BUILD_TARGET", "CARGO_MAKEFLAGS", "RUSTC_WORKSPACE"];
        if settings.iter().any(|start| name.to_string_lossy().starts_with(start)) {
            cargo.env_remove(name);
        }
    }
    cargo.envs(PROFILE.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
    let native = (!options.portable).then(|| rust::NATIVE.to_owned());
    let remap = hidden.iter().map(|folder| format!("--remap-path-prefix={}=", folder.display()));
    let flags: Vec<_> = native.into_iter().chain(remap).collect();
    cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.join("\x1f")).env("CARGO_INCREMENTAL", "0");
    cargo.env("CARGO_TARGET_DIR", target).env("CARGO_BUILD_BUILD_DIR", target);
    cargo.env("CARGO_TERM_COLOR", "never");
}

/// The library of the crate in `folder`, according to Cargo's messages.
fn library_file(messages: &[u8], folder: &Path) -> Option<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        manifest_path: PathBuf,
        filenames: Vec<PathBuf>,
    }
    serde_json::Deserializer::from_slice(messages)
        .into_iter::<serde_json::Value>()
        .map_while(|message| message.ok())
        .filter_map(|message| Artifact::deserialize(message).ok())
        .filter(|artifact| folder_of(&artifact.manifest_path) == folder)
        .flat_map(|artifact| artifact.filenames)
        .find(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION.as_ref()))
}

fn users_home() -> Option<PathBuf> {
    let given = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    std::path::absolute(given.or_else(|| Some(std::env::home_dir()?.join(".cargo")))?).ok()
}

fn is_a_workspace(shown: &Path) -> anyhow::Error {
    bad_input!("{} is a workspace; name the folder of one crate in it", shown.display())
}
