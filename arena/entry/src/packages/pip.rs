//! Installs wheels with pip. Unpacking a wheel runs none of its code.

use std::path::Path;

use anyhow::Result;
use tetris_common::error::is_bad_input;
use tetris_common::{bad_input, host_failure};

use super::{Manager, PACKAGE_LINKS, Packages, Requirements, download, plain};
use crate::cache::Key;
use crate::program::File;
use crate::python::Interpreter;
use crate::sources::names_in;
use crate::tool::{self, Tool};

pub(super) const MANAGER: Manager = Manager { lock: ".python-lock", link: SEARCH_PATH, install };
/// The folder that a program adds to `PYTHONPATH`.
pub const SEARCH_PATH: &str = PACKAGE_LINKS[0];

/// The lock for these requirements; `None` if there is nothing to download. `imports` are the
/// modules that the entry does not have itself.
pub fn lock(wanted: &Requirements, imports: &[&str], allowed: &Packages) -> Result<Option<File>> {
    if wanted.lines.is_empty() || allowed.is_off() {
        return Ok(None);
    }
    let python = Python::find()?;
    let imports: Vec<_> = imports
        .iter()
        .filter(|name| !python.standard.iter().any(|it| it == *name))
        .map(|name| plain(name))
        .collect();
    let resolve = |lines: &[(String, String)]| {
        lines.iter().try_for_each(|(name, _)| allowed.require(name, &wanted.shown))?;
        let lines: Vec<_> = lines.iter().map(|(_, line)| line.as_str()).collect();
        let bytes =
            Key::new([MANAGER.lock, &python.abi, &lines.join("\n")]).get_or_make(|workshop| {
                python.install(&lines, workshop, &wanted.shown)?;
                let pin = |name: &String| {
                    Some(format!("{}\n", name.strip_suffix(".dist-info")?.replacen('-', "==", 1)))
                };
                let pins: String =
                    names_in(&workshop.join(SEARCH_PATH)).iter().filter_map(pin).collect();
                let lock = format!("{}\n{pins}", python.abi).into_bytes();
                MANAGER.keep(&lock, workshop)?;
                Ok(lock)
            })?;
        Ok(Some(File { name: MANAGER.lock.into(), bytes }))
    };
    // `pip freeze` lists all that its author had, such as packages for another system.
    let mut imported = wanted.lines.clone();
    imported.retain(|(name, _)| imports.contains(name));
    let is_enough = imports.iter().all(|import| imported.iter().any(|(name, _)| name == import));
    match resolve(&wanted.lines) {
        Err(error) if is_bad_input(&error) && imports.is_empty() => Ok(None),
        Err(error) if is_bad_input(&error) && is_enough && imported.len() < wanted.lines.len() => {
            resolve(&imported)
        }
        resolved => resolved,
    }
}

/// A lock may come from somebody else's result file, so it is checked like an entry's own list.
fn install(lock: &str, workshop: &Path) -> Result<()> {
    let (python, mut lines) = (Python::find()?, lock.lines());
    if let Some(abi) = lines.next().filter(|abi| *abi != python.abi) {
        return Err(bad_input!(
            "its packages are for {abi}, and this machine has {}; play it from its source",
            python.abi
        ));
    }
    let mut pins = Requirements { shown: "the stored version".into(), lines: Vec::new() };
    lines.try_for_each(|line| pins.add(line))?;
    let lines: Vec<_> = pins.lines.iter().map(|(_, line)| line.as_str()).collect();
    if lines.is_empty() { Ok(()) } else { python.install(&lines, workshop, &pins.shown) }
}

/// The machine's own Python. One in an entry's folder is never started outside the sandbox.
struct Python {
    tool: Tool,
    abi: String,
    /// The modules of its standard library.
    standard: Vec<String>,
}

impl Python {
    fn find() -> Result<Self> {
        const QUESTION: &str = "import sys, sysconfig; print(sysconfig.get_config_var('SOABI'), *getattr(sys, 'stdlib_module_names', ()))";
        let tool = Tool::at(which::which(Interpreter::on_path(".".as_ref())?.word)?);
        let answer = tool::run(tool.command("/".as_ref()).args(["-I", "-c", QUESTION]))?.stdout;
        let mut words = str::from_utf8(&answer)?.split_whitespace().map(String::from);
        let abi =
            words.next().ok_or_else(|| host_failure!("{} does not run", tool.path.display()))?;
        Ok(Self { abi, standard: words.collect(), tool })
    }

    /// pip reads the user's own settings, such as a mirror.
    fn install(&self, lines: &[&str], workshop: &Path, shown: &str) -> Result<()> {
        const FLAGS: &str = "-I -m pip install --quiet --no-input --disable-pip-version-check --no-cache-dir --retries 2 \
            --no-user --no-warn-conflicts --upgrade --only-binary :all: --target";
        let pip = |folder: &Path, lines: &[&str]| {
            let mut command = self.tool.command(folder);
            command
                .env("TMPDIR", folder)
                .env("PIP_ROOT_USER_ACTION", "ignore")
                .env("PIP_REQUIRE_VIRTUALENV", "0");
            command.args(FLAGS.split_whitespace()).arg(SEARCH_PATH).arg("--").args(lines);
            command
        };
        download::fetch(
            |folder| pip(folder, lines),
            |folder| pip(folder, &["six"]),
            workshop,
            shown,
        )
    }
}
