//! Builds a crate where it lies, with Cargo, into a target folder of the arena's own.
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

use super::cache::{self, Key};
use super::sources::{common_folder, files_under, folder_of, tidy};
use super::tool::{self, Need};
use super::{BuildOptions, rust};
use crate::bad_input;
use crate::common::hash::Hasher;

const CARGO: Need =
    Need { names: &["cargo"], variable: None, what: "Cargo", install: rust::INSTALL };

/// These overrule the crate's own profile, so that all entries are built alike.
const PROFILE: [(&str, &str); 6] = [
    ("OPT_LEVEL", "3"),
    ("LTO", "fat"),
    ("CODEGEN_UNITS", "1"),
    ("PANIC", "unwind"),
    ("DEBUG", "false"),
    ("STRIP", "debuginfo"),
];

/// The library of the crate that has this `Cargo.toml`.
pub fn build(manifest: &Path, options: BuildOptions) -> Result<Vec<u8>> {
    let shown = folder_of(manifest);
    let recipe = [rust::version()?.into(), format!("{PROFILE:?}")];
    let key = |what: &str| Key::new([&recipe[0], &recipe[1], what]).for_machine(options);
    let job = Job { shown, folder: shown.canonicalize()?, target: key("target").path()?, options };

    let list = key(&fingerprint(&job.folder, &["Cargo.toml".into(), "src/lib.rs".into()]));
    let cached = || {
        let inputs: Vec<_> = serde_json::from_slice(&fs::read(list.path().ok()?).ok()?).ok()?;
        fs::read(key(&format!("library {}", fingerprint(&job.folder, &inputs))).path().ok()?).ok()
    };
    if let Some(library) = cached() {
        return Ok(library);
    }
    let _turn = cache::wait_for_turn(&job.target)?;
    if let Some(library) = cached() {
        return Ok(library);
    }
    let started = SystemTime::now();
    let (library, inputs) = job.run()?;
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

struct Job<'a> {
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

#[derive(Deserialize)]
struct Artifact {
    manifest_path: PathBuf,
    filenames: Vec<PathBuf>,
}

impl Job<'_> {
    /// The library, and all that it was made from, named from the crate's folder.
    fn run(&self) -> Result<(Vec<u8>, Vec<PathBuf>)> {
        let mut inputs = BTreeSet::new();
        let packages = self.local_packages(&mut inputs)?;
        let stamps = self.forget_changed(&packages)?;
        let mut cargo = self.cargo("rustc")?;
        cargo.args(["--release", "--lib", "--crate-type=cdylib", "--quiet"]);
        let messages =
            tool::compile(cargo.arg("--message-format=json-render-diagnostics"), self.shown)?;
        let library = serde_json::Deserializer::from_slice(&messages)
            .into_iter::<serde_json::Value>()
            .map_while(|message| message.ok())
            .filter_map(|message| Artifact::deserialize(message).ok())
            .filter(|artifact| folder_of(&artifact.manifest_path) == self.folder)
            .flat_map(|artifact| artifact.filenames)
            .find(|file| file.extension() == Some(std::env::consts::DLL_EXTENSION.as_ref()))
            .with_context(|| format!("Cargo made no library of {}", self.shown.display()))?;
        for (stamp, content) in stamps {
            fs::write(stamp, content)?;
        }
        inputs.extend(prerequisites(&fs::read_to_string(library.with_extension("d"))?));
        inputs.retain(|input| !input.starts_with(&self.target));
        Ok((fs::read(library)?, inputs.iter().map(|input| self.relative(input)).collect()))
    }

    /// The crate and its path dependencies, by folder. Adds the files that steer their build.
    fn local_packages(&self, inputs: &mut BTreeSet<PathBuf>) -> Result<BTreeMap<PathBuf, String>> {
        let (mut known, mut found) = (BTreeMap::<PathBuf, Package>::new(), BTreeMap::new());
        let mut waiting = vec![self.folder.clone()];
        while let Some(folder) = waiting.pop() {
            if !known.contains_key(&folder) {
                let mut cargo = self.cargo("metadata")?;
                cargo.args(["--no-deps", "--format-version=1", "--manifest-path"]);
                let said = tool::compile(cargo.arg(folder.join("Cargo.toml")), self.shown)?;
                let workspace: Workspace = serde_json::from_slice(&said)?;
                let steering =
                    ["Cargo.toml", "Cargo.lock", ".cargo/config.toml", "rust-toolchain.toml"];
                inputs.extend(steering.map(|name| workspace.workspace_root.join(name)));
                let by_folder =
                    |package: Package| (folder_of(&package.manifest_path).into(), package);
                known.extend(workspace.packages.into_iter().map(by_folder));
            }
            let package = known.get(&folder).ok_or_else(|| {
                bad_input!(
                    "{} is a workspace; name the folder of one crate in it",
                    self.shown.display()
                )
            })?;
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

    /// Cargo goes by names and dates, and would take a namesake, or a file that was put back, for
    /// what it has already built. Gives the stamps to write once the build has succeeded.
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
                fs::write(&stamp, "")?;
                // This fails for an optional dependency that is not in use, and for faults that
                // the build will report.
                tool::run(self.cargo("clean")?.args(["--release", &format!("--package={name}")]))?;
                stamps.push((stamp, content));
            }
        }
        Ok(stamps)
    }

    /// Cargo, without the settings of whoever started the arena, which may be Cargo itself.
    fn cargo(&self, verb: &str) -> Result<Command> {
        let mut cargo = CARGO.find()?.timed_command(&self.folder);
        for (name, _) in std::env::vars_os() {
            let settings =
                ["CARGO_PROFILE_", "CARGO_BUILD_TARGET", "CARGO_MAKEFLAGS", "RUSTC_WORKSPACE"];
            if settings.iter().any(|start| name.to_string_lossy().starts_with(start)) {
                cargo.env_remove(name);
            }
        }
        cargo.envs(PROFILE.map(|(key, value)| (format!("CARGO_PROFILE_RELEASE_{key}"), value)));
        let native = if self.options.portable { "" } else { rust::NATIVE };
        cargo.env("CARGO_ENCODED_RUSTFLAGS", native).env("CARGO_INCREMENTAL", "0");
        cargo.env("CARGO_TARGET_DIR", &self.target).env("CARGO_BUILD_BUILD_DIR", &self.target);
        cargo.env("CARGO_TERM_COLOR", "never").arg(verb);
        Ok(cargo)
    }

    fn relative(&self, path: &Path) -> PathBuf {
        let path = &tidy(path);
        let root = common_folder(&self.folder, std::iter::once(path));
        let up = self.folder.components().skip(root.components().count()).map(|_| Path::new(".."));
        up.chain(path.strip_prefix(&root)).collect()
    }
}

/// The files after the colon of a Makefile rule.
fn prerequisites(rule: &str) -> Vec<PathBuf> {
    let (_, files) = rule.split_once(": ").unwrap_or_default();
    let files = files.trim().replace("\\ ", "\0");
    files.split_terminator(' ').map(|file| file.replace('\0', " ").into()).collect()
}
