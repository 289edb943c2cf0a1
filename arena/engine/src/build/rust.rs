//! Builds a single Rust file against the SDK that the arena carries.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Result, anyhow};

use super::cache::Key;
use super::sources::Sources;
use super::tool::{self, Need, Tool};
use super::{BuildOptions, LIBRARY, support};
use crate::bad_input;

pub const INSTALL: &str = "Rust from https://rustup.rs";
pub const NATIVE: &str = "-Ctarget-cpu=native";

const RUSTC: Need = Need {
    names: &["rustc"],
    variable: Some("RUSTC"),
    what: "the Rust compiler",
    install: INSTALL,
};
const FLAGS: &str = "--edition=2024 -Copt-level=3 -Ccodegen-units=1 -Awarnings";
const SDK_FLAGS: &str = "--crate-name=tetris_sdk --crate-type=rlib src/lib.rs -o sdk.rlib";
const LIBRARY_FLAGS: &str = "--crate-name=contestant --crate-type=cdylib -Clto=fat \
                             -Cstrip=debuginfo --extern=tetris_sdk=libtetris_sdk.rlib";

pub fn build(file: &Path, options: BuildOptions) -> Result<PathBuf> {
    let sources = Sources::gather(file, modules)?;
    let (rustc, sdk) = (RUSTC.find()?, support::sdk_files());
    let version = version()?;
    let key = |flags| Key::new([version, FLAGS, flags]).for_machine(options).with_files(&sdk);
    key(LIBRARY_FLAGS).with_files(&sources.files).get_or_make(|workshop| {
        let built_sdk = key(SDK_FLAGS).get_or_make(|workshop| {
            support::write(&sdk, workshop)?;
            tool::compile(&mut command(&rustc, workshop, SDK_FLAGS, options), "the SDK".as_ref())
                .map_err(|error| {
                anyhow!("{error}\nIt needs Rust {}.", env!("CARGO_PKG_RUST_VERSION"))
            })?;
            Ok(workshop.join("sdk.rlib"))
        })?;
        support::write(&sources.files, workshop)?;
        std::fs::copy(built_sdk, workshop.join("libtetris_sdk.rlib"))?;
        let mut command = command(&rustc, workshop, LIBRARY_FLAGS, options);
        tool::compile(command.args(["-o", LIBRARY, &sources.argument()]), file)?;
        Ok(workshop.join(LIBRARY))
    })
}

fn command(rustc: &Tool, workshop: &Path, flags: &str, options: BuildOptions) -> Command {
    let mut command = rustc.timed_command(workshop);
    command.args(FLAGS.split(' ')).args(flags.split(' '));
    command.args((!options.portable).then_some(NATIVE));
    let as_rustc_sees_it = workshop.canonicalize().unwrap_or_else(|_| workshop.into());
    command.arg(format!("--remap-path-prefix={}=", as_rustc_sees_it.display()));
    command
}

/// The compiler's version. Its file says nothing of that, as it is usually rustup's proxy.
pub fn version() -> Result<&'static str> {
    static VERSION: OnceLock<String> = OnceLock::new();
    if let Some(version) = VERSION.get() {
        return Ok(version);
    }
    let output = tool::run(RUSTC.find()?.command("/".as_ref()).arg("-vV"))?;
    if !output.status.success() {
        let said = tool::shortened(&String::from_utf8_lossy(&output.stderr));
        return Err(bad_input!("`rustc` does not work; install {INSTALL}\n{said}"));
    }
    Ok(VERSION.get_or_init(|| String::from_utf8_lossy(&output.stdout).into_owned()))
}

/// The files of `mod name;`, `include!("name")` and `include_str!("name")`.
fn modules(text: &str) -> Vec<String> {
    let declared = text.split("mod ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
    let declared = declared.filter(|name| !name.contains(char::is_whitespace));
    let included = ["include!(\"", "include_str!(\""].into_iter().flat_map(|opening| {
        text.split(opening).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0.to_owned()))
    });
    declared
        .flat_map(|name| [format!("{name}.rs"), format!("{name}/mod.rs")])
        .chain(included)
        .collect()
}
