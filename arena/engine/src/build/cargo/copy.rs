//! Builds a copy of a crate that someone else sent, with settings of the arena's own.
//!
//! The copy has no hidden files, so the crate's `.cargo/config.toml` is not read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::{Table, Value};

use super::{CARGO, PROFILE, RUSTC_ARGUMENTS, configure, library_file};
use crate::bad_input;
use crate::build::cache::Key;
use crate::build::job::Job;
use crate::build::rust::Toolchain;
use crate::build::shortage::write_error;
use crate::build::sources::{file_name, folder_of, relative_path, tidy};
use crate::build::tree::SourceTree;
use crate::build::{BuildOptions, Built, support, tool};
use crate::model::program::File;

const SDK: &str = "tetris-sdk";
/// Inside the crate's workspace, because Cargo hashes the absolute path of anything outside it.
const SDK_FOLDER: &str = ".arena/tetris-sdk";
const CRATE_FOLDER: &str = "crate";
const OFFLINE_HINT: &str = "A confined build has no network. The author can send the dependencies \
    with the crate (`cargo vendor`), or the organiser can download them first (`cargo fetch`).";

pub fn build(tree: &SourceTree, manifest: &str, options: BuildOptions) -> Result<Built> {
    let (toolchain, shown) = (Toolchain::for_tree(tree)?, tree.shown_entry(manifest));
    let files = prepare(tree, manifest)?;
    let key =
        Key::new([&toolchain.version, &format!("{PROFILE:?}"), manifest]).for_machine(options);
    let library = key.for_confinement(options).with_files(&files).get_or_make(|workshop| {
        let (folder, sysroot) = (workshop.join(CRATE_FOLDER), toolchain.sysroot()?);
        support::write(&files, &folder)?;
        let tool = Toolchain::own_tool(&sysroot, "cargo").map_or_else(|| CARGO.find(), Ok)?;
        // From the root folder, Cargo finds no settings in the folders above the cache.
        let mut cargo = tool.timed_command("/".as_ref());
        configure(&mut cargo, &workshop.join("target"), options, Some(workshop));
        cargo.envs(Toolchain::own_tool(&sysroot, "rustc").map(|rustc| ("RUSTC", rustc.path)));
        cargo.args(RUSTC_ARGUMENTS).arg("--manifest-path").arg(folder.join(manifest));
        let mut readable = tool::with_linker(&tool);
        readable.push("/.cargo/config.toml".into());
        if options.confined {
            let home = workshop.join("cargo-home");
            readable.extend(share_downloads(&home).map_err(|error| write_error(&home, &error))?);
            cargo.env("CARGO_HOME", home).arg("--offline");
        }
        let vendor = Path::new(manifest).with_file_name("vendor");
        if files.iter().any(|file| {
            file.name.ends_with(CHECKSUMS) && Path::new(&file.name).starts_with(&vendor)
        }) {
            let directory = Value::from(folder.join(vendor).display().to_string());
            cargo.arg("--config=source.crates-io.replace-with='vendored'");
            cargo.arg(format!("--config=source.vendored.directory={directory}"));
        }
        let job = Job::new(workshop, &shown, options, readable)?;
        let messages = job.attempt(&mut cargo)?.map_err(|said| {
            let error = job.compile_error(&said.replace(&format!("{CRATE_FOLDER}/Cargo"), "Cargo"));
            if said.contains("offline") { bad_input!("{error}\n{OFFLINE_HINT}") } else { error }
        })?;
        let library = library_file(&messages, folder_of(&folder.join(manifest)));
        job.result(
            library.ok_or_else(|| bad_input!("Cargo made no library of {}", shown.display()))?,
        )
    })?;
    Ok(Built { library, sources: super::library_sources(tree)? })
}

const CHECKSUMS: &str = ".cargo-checksum.json";

/// The files of the copy: the tree's, with manifests that stand alone, and the SDK if they need it.
fn prepare(tree: &SourceTree, manifest: &str) -> Result<Vec<File>> {
    let mut files = tree.read_all(tree.names())?;
    let read = |name: &str| {
        let table = tree.text(name)?.parse::<Table>();
        table.map_err(|error| bad_input!("{}: {error}", tree.shown(name)))
    };
    let above = Path::new(manifest).ancestors().skip(1).map(|folder| folder.join("Cargo.toml"));
    let above: Vec<_> = above.map(|path| path.display().to_string()).collect();
    let is_workspace =
        |name: &&String| read(name).is_ok_and(|table| table.contains_key("workspace"));
    let root =
        above.iter().filter(|name| tree.contains(name)).find(is_workspace).unwrap_or(&above[0]);
    if !read(manifest)?.contains_key("package") {
        return Err(super::is_a_workspace(tree.origin()));
    }
    let sdk_folder = Path::new(root).with_file_name(SDK_FOLDER);
    let (mut needs_sdk, mut added) = (false, Vec::new());
    for file in files.iter_mut().filter(|file| file_name(file.name.as_ref()) == "Cargo.toml") {
        let folder = Path::new(&file.name).with_file_name("");
        if folder.parent().is_some_and(|parent| parent.ends_with("vendor")) {
            added.push(vendored_checksums(tree, &folder));
            continue;
        }
        // Cargo reports a broken manifest if the build needs it.
        let Ok(mut table) = read(&file.name) else { continue };
        if file.name == *root {
            table.entry("workspace").or_insert(Table::new().into());
        }
        let is_sent = |path: &str| {
            tidy(&folder.join(path).join("Cargo.toml"))
                .to_str()
                .is_some_and(|name| tree.contains(name))
        };
        needs_sdk |= supply_sdk(&mut table, &relative_path(&folder, &sdk_folder), &is_sent);
        file.bytes = table.to_string().into();
    }
    let in_sdk_folder =
        |File { name, bytes }| File { name: sdk_folder.join(name).display().to_string(), bytes };
    added.extend(support::sdk_files().into_iter().filter(|_| needs_sdk).map(in_sdk_folder));
    files.extend(added);
    Ok(files)
}

/// Points each dependency on the SDK at the arena's copy, unless the entry has a copy of its own.
fn supply_sdk(table: &mut Table, sdk: &Path, is_sent: &dyn Fn(&str) -> bool) -> bool {
    let mut is_supplied = false;
    for (key, value) in table {
        if key == SDK || value.get("package").and_then(Value::as_str) == Some(SDK) {
            let has_own = value.get("path").and_then(Value::as_str).is_some_and(is_sent);
            if !has_own && value.get("workspace").is_none() {
                let fields = [("package", SDK.to_owned()), ("path", sdk.display().to_string())];
                *value =
                    Table::from_iter(fields.map(|(key, text)| (key.into(), text.into()))).into();
                is_supplied = true;
            }
        } else if let Some(inner) = value.as_table_mut() {
            is_supplied |= supply_sdk(inner, sdk, is_sent);
        }
    }
    is_supplied
}

/// Cargo needs this hidden file in each vendored crate. It lists no files, since the copy lacks
/// the hidden ones, and gives the checksum that `Cargo.lock` expects.
fn vendored_checksums(tree: &SourceTree, folder: &Path) -> File {
    let field = |table: &Value, key: &str| table.get(key)?.as_str().map(String::from);
    let checksum = || {
        let read = |path: PathBuf| {
            let name = path.to_str().filter(|name| tree.contains(name))?;
            tree.text(name).ok()?.parse::<Table>().ok()
        };
        let package = read(folder.join("Cargo.toml"))?.remove("package")?;
        let lock = read(folder.parent()?.with_file_name("Cargo.lock"))?;
        let is_same = |locked: &&Value| {
            ["name", "version"].iter().all(|key| field(locked, key) == field(&package, key))
        };
        field(lock.get("package")?.as_array()?.iter().find(is_same)?, "checksum")
    };
    let content = serde_json::json!({"files": {}, "package": checksum()});
    File { name: folder.join(CHECKSUMS).display().to_string(), bytes: content.to_string().into() }
}

/// Makes a Cargo home that has the crates which the user has downloaded, and none of the user's
/// tokens. Returns the folders that it links to.
fn share_downloads(home: &Path) -> std::io::Result<Vec<PathBuf>> {
    std::fs::create_dir_all(home.join("registry"))?;
    let Some(users) = super::users_home() else { return Ok(Vec::new()) };
    // A mirror's downloads are filed under its address.
    let settings = std::fs::read_to_string(users.join("config.toml")).unwrap_or_default();
    let mut settings = settings.parse::<Table>().unwrap_or_default();
    settings.retain(|key, _| key == "source");
    std::fs::write(home.join("config.toml"), settings.to_string())?;
    let mut shared = Vec::new();
    for part in
        ["registry/index", "registry/cache"].into_iter().filter(|part| users.join(part).is_dir())
    {
        std::os::unix::fs::symlink(users.join(part), home.join(part))?;
        shared.push(users.join(part));
    }
    Ok(shared)
}
