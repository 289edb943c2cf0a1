//! Builds a crate that is not confined where it lies, into a target folder of the arena's own.
//!
//! Only a build can tell which files a crate reads. So each build leaves a list of them, and a
//! later one that finds those files unchanged needs no Cargo at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::Deserialize;
use tetris_common::error::is_bad_input;
use tetris_common::hash::Hasher;

use super::{CARGO, PROFILE, RUSTC_ARGUMENTS, configure, library_file};
use crate::BuildOptions;
use crate::cache::{self, Key};
use crate::job::Job;
use crate::rust::Toolchain;
use crate::shortage::{read_error, write_error};
use crate::sources::{file_name, files_under, folder_of, relative_path, tidy};

/// Cargo and rustup look for these in the crate's folder and in every folder above it.
const SETTINGS: [&str; 4] =
    [".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];

/// The library of the crate that has this `Cargo.toml`.
pub fn build(manifest: &Path, options: BuildOptions) -> Result<Vec<u8>> {
    let shown = folder_of(manifest);
    let folder = shown.canonicalize().map_err(|error| read_error(shown, &error))?;
    let recipe =
        [Toolchain::for_folder(&folder)?.version, format!("{PROFILE:?}"), settings(&folder)];
    let key =
        |what: &str| Key::new(recipe.iter().map(String::as_str).chain([what])).for_machine(options);
    let target = key("target").path_in("crates")?.join("target");
    let job = Crate { shown, folder, target, options };

    let list = key(&fingerprint(&job.folder, &["Cargo.toml".into(), "src/lib.rs".into()]));
    let cached = || {
        let inputs: Vec<_> = serde_json::from_slice(&list.load().ok()??).ok()?;
        key(&format!("library {}", fingerprint(&job.folder, &inputs))).load().ok()?
    };
    if let Some(library) = cached() {
        return Ok(library);
    }
    let home = folder_of(&job.target);
    fs::create_dir_all(home).map_err(|error| write_error(home, &error))?;
    let _lock = cache::lock(&job.target)?;
    if let Some(library) = cached() {
        return Ok(library);
    }
    let started = SystemTime::now();
    let (library, inputs) = job.run().or_else(|error| {
        // Cargo trusts its target folder, which may have been damaged or deleted.
        let names_target = format!("{error:#}").contains(&file_name(home));
        if is_bad_input(&error) && !names_target {
            return Err(error);
        }
        let _ = fs::remove_dir_all(&job.target);
        job.run()
    })?;
    let built_from = fingerprint(&job.folder, &inputs);
    let was_edited = |input: &PathBuf| {
        let modified = fs::metadata(job.folder.join(input)).and_then(|file| file.modified());
        !input.ends_with("Cargo.lock")
            && modified.is_ok_and(|time| (started..=SystemTime::now()).contains(&time))
    };
    if !inputs.iter().any(was_edited) {
        key(&format!("library {built_from}")).keep_bytes(&library)?;
        list.keep_bytes(&serde_json::to_vec(&inputs)?)?;
    }
    Ok(library)
}

/// The hash of the settings that apply to a crate in this folder.
fn settings(folder: &Path) -> String {
    let nearby = folder.ancestors().flat_map(|folder| SETTINGS.map(|name| folder.join(name)));
    let mut hasher = Hasher::default();
    for file in nearby.chain(super::users_home().map(|home| home.join("config.toml"))) {
        if let Ok(content) = fs::read(file) {
            hasher.part(content);
        }
    }
    hasher.hex()
}

/// The hash of these files and folders, whose names start at `folder`. Being absent counts too.
fn fingerprint(folder: &Path, inputs: &[PathBuf]) -> String {
    let mut hasher = Hasher::default();
    for input in inputs {
        hasher.part(input.as_os_str().as_encoded_bytes());
        for file in files_under(&folder.join(input)) {
            hasher.part(file.file_name().unwrap_or_default().as_encoded_bytes());
            hasher.part(fs::read(file).unwrap_or_default());
        }
    }
    hasher.hex()
}

struct Crate<'a> {
    /// The crate's folder as the user named it.
    shown: &'a Path,
    folder: PathBuf,
    /// Shared by all crates, so that each dependency is compiled once.
    target: PathBuf,
    options: BuildOptions,
}

#[derive(Deserialize)]
struct Workspace {
    packages: Vec<Package>,
    workspace_root: PathBuf,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    manifest_path: PathBuf,
    dependencies: Vec<Dependency>,
    targets: Vec<Target>,
}

#[derive(Deserialize)]
struct Dependency {
    path: Option<PathBuf>,
    kind: Option<String>,
}

#[derive(Deserialize)]
struct Target {
    kind: Vec<String>,
}

impl Crate<'_> {
    /// The library, and all that it was made from, named from the crate's folder.
    fn run(&self) -> Result<(Vec<u8>, Vec<PathBuf>)> {
        let mut inputs = BTreeSet::new();
        let packages = self.local_packages(&mut inputs)?;
        let stamps = self.forget_changed(&packages)?;
        let messages = self.job()?.compile(self.cargo()?.args(RUSTC_ARGUMENTS))?;
        let library = library_file(&messages, &self.folder)
            .with_context(|| format!("Cargo made no library of {}", self.shown.display()))?;
        for (stamp, content) in stamps {
            fs::write(&stamp, content).map_err(|error| write_error(&stamp, &error))?;
        }
        inputs.extend(prerequisites(&fs::read_to_string(library.with_extension("d"))?));
        inputs.retain(|input| !input.starts_with(&self.target));
        Ok((
            fs::read(library)?,
            inputs.iter().map(|input| relative_path(&self.folder, &tidy(input))).collect(),
        ))
    }

    /// The crate and its path dependencies, by folder. Adds the files that steer their build.
    fn local_packages(&self, inputs: &mut BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, String>> {
        let (mut known, mut found) = (BTreeMap::<PathBuf, Package>::new(), BTreeMap::new());
        let mut waiting = vec![self.folder.clone()];
        while let Some(folder) = waiting.pop() {
            if !known.contains_key(&folder) {
                let mut cargo = self.cargo()?;
                cargo.args(["metadata", "--no-deps", "--format-version=1", "--manifest-path"]);
                let said = self.job()?.compile(cargo.arg(folder.join("Cargo.toml")))?;
                let workspace: Workspace = serde_json::from_slice(&said)?;
                let steering = ["Cargo.toml", "Cargo.lock"];
                inputs.extend(steering.map(|name| workspace.workspace_root.join(name)));
                let by_folder =
                    |package: Package| (folder_of(&package.manifest_path).into(), package);
                known.extend(workspace.packages.into_iter().map(by_folder));
            }
            let package = known.get(&folder).ok_or_else(|| super::is_a_workspace(self.shown))?;
            if found.insert(folder.clone(), package.name.clone()).is_none() {
                inputs.extend([folder.join("Cargo.toml"), folder.join("build.rs")]);
                // A build script need not say what it reads.
                if package.targets.iter().any(|target| target.kind == ["custom-build"]) {
                    inputs.insert(folder);
                }
                let used =
                    package.dependencies.iter().filter(|used| used.kind.as_deref() != Some("dev"));
                waiting.extend(used.filter_map(|used| used.path.clone()));
            }
        }
        Ok(found)
    }

    /// Cargo goes by names and dates, and would mistake a crate of the same name, or a restored
    /// file, for what it has already built. Returns the stamps to write once the build has succeeded.
    fn forget_changed(
        &self,
        packages: &BTreeMap<PathBuf, String>,
    ) -> Result<Vec<(PathBuf, String)>> {
        let mut stamps = Vec::new();
        for (folder, name) in packages {
            let stamp = self.target.with_extension(format!("{name}.stamp"));
            let content = fingerprint(folder, &[".".into()]);
            if *folder == self.folder || fs::read_to_string(&stamp).ok().as_ref() != Some(&content)
            {
                fs::write(&stamp, "").map_err(|error| write_error(&stamp, &error))?;
                // This fails for an optional dependency that is not in use, and for faults that
                // the build will report.
                let clean = ["clean", "--release", &format!("--package={name}")];
                let _ = self.job()?.attempt(self.cargo()?.args(clean))?;
                stamps.push((stamp, content));
            }
        }
        Ok(stamps)
    }

    fn cargo(&self) -> Result<Command> {
        let mut cargo = CARGO.find()?.timed_command(&self.folder);
        configure(&mut cargo, &self.target, self.options, &[]);
        Ok(cargo)
    }

    fn job(&self) -> Result<Job<'_>> {
        Job::new(folder_of(&self.target), self.shown, self.options, Vec::new())
    }
}

/// The files after the colon of a Makefile rule.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let (_, files) = rule.split_once(": ").unwrap_or_default();
    let files = files.trim().replace("\\ ", "\0");
    files.split_terminator(' ').map(|file| file.replace('\0', " ").into()).collect()
}
