//! Builds a copy of a crate, confined, with settings of the arena's own.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::hash::Hasher;
use toml::Value;

use super::project::{ENTRY, Project};
use super::{CARGO, PROFILE, RUSTC_ARGUMENTS, configure, library_file, registry};
use crate::cache::{self, Key};
use crate::job::Job;
use crate::program::File;
use crate::rust::Toolchain;
use crate::shortage::write_error;
use crate::sources::folder_of;
use crate::tree::SourceTree;
use crate::{BuildOptions, Built, Trust, support, tool};

const TARGET: &str = "target";

pub fn build(tree: &SourceTree, manifest: &str, options: BuildOptions) -> Result<Built> {
    let (toolchain, shown) = (Toolchain::for_tree(tree)?, tree.shown_entry(manifest));
    let project = Project::gather(tree, manifest)?;
    for name in project.from_registry.iter().filter(|_| project.vendor.is_none()) {
        tree.reach().packages.require(name, &tree.shown(manifest))?;
    }
    let key = |what: &str| {
        Key::new([&toolchain.version, &format!("{PROFILE:?}"), what]).for_machine(options)
    };
    let library_key = key(&project.manifest).for_confinement(options).with_files(&project.files);
    let library = library_key.get_or_make(|workshop| {
        let build = Build { toolchain: &toolchain, project: &project, shown: &shown, options };
        if tree.reach().trust != Trust::Named {
            support::write(&project.files, workshop)?;
            return build.run(workshop);
        }
        // An author edits one crate again and again, so its dependencies stay compiled.
        let place = std::path::absolute(tree.path(manifest))?;
        let home = key(&place.to_string_lossy()).path_in("crates")?;
        fs::create_dir_all(&home).map_err(|error| write_error(&home, &error))?;
        let _lock = cache::lock(&home.join("build"))?;
        build.run(&refresh(&home, &project.files)?)
    })?;
    Ok(Built { library, sources: super::library_sources(tree)? })
}

struct Build<'a> {
    toolchain: &'a Toolchain,
    project: &'a Project,
    shown: &'a Path,
    options: BuildOptions,
}

impl Build<'_> {
    /// `folder` holds the project's files, and is all that the build may write.
    fn run(&self, folder: &Path) -> Result<Vec<u8>> {
        let Self { project, shown, options, .. } = *self;
        let sysroot = self.toolchain.sysroot()?;
        let tool = Toolchain::own_tool(&sysroot, "cargo").map_or_else(|| CARGO.find(), Ok)?;
        let crates = match &project.vendor {
            Some(vendor) => Some(folder.join(vendor)),
            None if !project.from_registry.is_empty() => {
                let downloads = registry::download(&tool, project, shown)?;
                support::write(&[downloads.lock], folder)?;
                Some(downloads.crates)
            }
            None => None,
        };
        // From the root folder, Cargo finds no settings in the folders above the cache.
        let mut cargo = tool.timed_command("/".as_ref());
        let hidden: Vec<_> = crates.as_deref().into_iter().chain([folder]).collect();
        configure(&mut cargo, &folder.join(TARGET), options, &hidden);
        cargo.envs(Toolchain::own_tool(&sysroot, "rustc").map(|rustc| ("RUSTC", rustc.path)));
        cargo.env("CARGO_HOME", folder.join("cargo-home"));
        let manifest = folder.join(&project.manifest);
        cargo.args(RUSTC_ARGUMENTS).args(["--offline", "--manifest-path"]).arg(&manifest);
        if let Some(crates) = &crates {
            let directory = Value::from(crates.display().to_string());
            cargo.arg("--config=source.crates-io.replace-with='vendored'");
            cargo.arg(format!("--config=source.vendored.directory={directory}"));
        }
        let mut readable = tool::with_linker(&tool);
        readable.extend(crates.clone().into_iter().chain(["/.cargo/config.toml".into()]));
        let job = Job::new(folder, shown, options, readable)?;
        let messages = job.attempt(&mut cargo)?.map_err(|said| {
            let said = crates
                .iter()
                .fold(said, |said, it| said.replace(&format!("{}/", it.display()), ""));
            job.compile_error(
                &said.replace(&format!(" {ENTRY}/"), " ").replace(&format!("`{ENTRY}/"), "`"),
            )
        })?;
        let library = library_file(&messages, folder_of(&manifest));
        job.result(
            library.ok_or_else(|| bad_input!("Cargo made no library of {}", shown.display()))?,
        )
    }
}

/// Makes a folder in `home` that holds these files, and Cargo's target folder from the last build.
///
/// That build may have planted links, so all else is written anew. Cargo goes by dates, so a file
/// keeps its date for as long as its content stays the same.
fn refresh(home: &Path, files: &[File]) -> Result<PathBuf> {
    let (work, record) = (home.join("work"), home.join("dates.json"));
    let known: Option<HashMap<String, SystemTime>> =
        fs::read(&record).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let clear = || {
        fs::create_dir_all(&work)?;
        for entry in fs::read_dir(&work)? {
            let entry = entry?;
            match entry.file_type()?.is_dir() {
                true if entry.file_name() == TARGET && known.is_some() => {}
                true => fs::remove_dir_all(entry.path())?,
                false => fs::remove_file(entry.path())?,
            }
        }
        // Compilers write the real path into their output, and it must be recognised there.
        work.canonicalize()
    };
    let work = clear().map_err(|error| write_error(home, &error))?;
    support::write(files, &work)?;
    let set_dates = || {
        let (mut dates, now) = (HashMap::new(), SystemTime::now());
        for File { name, bytes } in files {
            let content = Hasher::default().part(name).part(bytes).hex();
            let date = known.as_ref().and_then(|known| known.get(&content)).unwrap_or(&now);
            fs::File::open(work.join(name))?.set_modified(*date)?;
            dates.insert(content, *date);
        }
        fs::write(&record, serde_json::to_vec(&dates)?)
    };
    set_dates().map_err(|error| write_error(home, &error))?;
    Ok(work)
}
