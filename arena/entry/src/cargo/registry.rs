//! Downloads a crate's registry dependencies, in a step that runs none of the entry's code.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::{bad_input, host_failure};

use super::project::{ENTRY, LOCK, MANIFEST, Project};
use crate::cache::{self, Key, Workshop};
use crate::packages::run_limited;
use crate::program::File;
use crate::shortage::write_error;
use crate::support;
use crate::tool::Tool;

const CRATES: &str = "crates";
/// A package that any working registry can satisfy.
const PROBE: [(&str, &str); 2] = [
    (MANIFEST, "[package]\nname = \"probe\"\n[workspace]\n[dependencies]\ncfg-if = \"1\"\n"),
    ("src/lib.rs", ""),
];

/// The crates that one project needs and no others, so its build sees nothing else of the user's.
pub struct Downloads {
    pub crates: PathBuf,
    pub lock: File,
}

pub fn download(cargo: &Tool, project: &Project, shown: &Path) -> Result<Downloads> {
    let decides = |file: &&File| file.name.ends_with(MANIFEST) || file.name == LOCK;
    let manifests: Vec<_> = project.files.iter().filter(decides).cloned().collect();
    let home = Key::new([cargo.identity()]).with_files(&manifests).path_in("vendored")?;
    fs::create_dir_all(&home).map_err(|error| write_error(&home, &error))?;
    let (_lock, crates) = (cache::lock(&home.join("download"))?, home.join(CRATES));
    // The lock file is written last, so it shows that the rest is there.
    let mut bytes = fs::read(home.join(LOCK)).unwrap_or_default();
    if bytes.is_empty() {
        let _ = fs::remove_dir_all(&crates);
        let workshop = Workshop::new()?;
        support::write(&project.files, workshop.path())?;
        let vendor = |flags| vendor(cargo, workshop.path(), &crates, flags);
        if vendor(&["--offline"])?.is_err()
            && let Err(said) = vendor(&[])?
        {
            return Err(explain(cargo, shown, &said)?);
        }
        let keep = || {
            fs::create_dir_all(&crates)?;
            fs::rename(workshop.path().join(LOCK), home.join(LOCK))?;
            fs::read(home.join(LOCK))
        };
        bytes = keep().map_err(|error| write_error(&home, &error))?;
    }
    Ok(Downloads { crates, lock: File { name: LOCK.into(), bytes } })
}

/// The inner error is what Cargo said.
fn vendor(cargo: &Tool, project: &Path, into: &Path, flags: &[&str]) -> Result<Result<(), String>> {
    // From the root folder, Cargo reads only the user's own settings, such as a mirror.
    let mut command = cargo.timed_command("/".as_ref());
    command.env("CARGO_TERM_COLOR", "never").env("CARGO_CACHE_RUSTC_INFO", "0");
    command.args(["vendor", "--quiet", "--respect-source-config"]).args(flags);
    command.arg("--manifest-path").arg(project.join(MANIFEST)).arg(into);
    Ok(run_limited(&mut command, into, MANIFEST)?.map_err(|said| {
        let said = said.replace(&format!("{}/", project.display()), "");
        said.replace(&*project.to_string_lossy(), ".").replace(&format!("{ENTRY}/"), "")
    }))
}

/// The registry itself is tested, because an entry could put any words into Cargo's message.
fn explain(cargo: &Tool, shown: &Path, said: &str) -> Result<anyhow::Error> {
    let workshop = Workshop::new()?;
    let files = PROBE.map(|(name, text)| File { name: name.into(), bytes: text.into() });
    support::write(&files, workshop.path())?;
    Ok(match vendor(cargo, workshop.path(), &workshop.path().join(CRATES), &[])? {
        Ok(()) => bad_input!(
            "the dependencies of {} cannot be downloaded:\n{said}\nCorrect them, or send them with \
             the crate (`cargo vendor`).",
            shown.display()
        ),
        Err(why) => host_failure!("cannot reach the registry for {}:\n{why}", shown.display()),
    })
}
