//! Finds a Python, and the packages that are installed for it. Nothing here runs a contestant's
//! code.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use tetris_common::bad_input;
use tetris_sandbox::installation::{self, base_python, prefix, venv_setting};

use super::modules::{Modules, provides};
use crate::language::is_native;
use crate::sources::{file_name, names_in};
use crate::tool::{self, Need};

const PYTHON: Need = Need {
    names: &["python3", "python"],
    variable: None,
    what: "Python",
    install: "3.9 or later (Debian and Ubuntu: `apt install python3`; macOS: `brew install python`)",
};

pub struct Interpreter {
    /// The word that starts it: a name on `PATH`, or an absolute path.
    pub word: String,
    /// Its `site-packages` folders.
    pub sites: Vec<PathBuf>,
    is_virtual: bool,
}

impl Interpreter {
    /// Whether a command's first word names a Python.
    pub fn is_named_by(word: &str) -> bool {
        let name = file_name(word.as_ref());
        let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
        matches!(stem, "python" | "pypy")
    }

    /// The Python on `PATH`, as a version manager would choose it in `folder`.
    pub fn on_path(folder: &Path) -> Result<Self> {
        let found = PYTHON.find()?.path;
        Self::at(&file_name(&found), &found, folder)
    }

    /// The Python that `word` was found at. A version manager's shim is slow, and needs files that
    /// a confined contestant cannot read, so the shim is asked what it stands for.
    pub fn at(word: &str, found: &Path, folder: &Path) -> Result<Self> {
        if is_native(found) {
            return Ok(Self::new(word.into(), found));
        }
        let mut command = std::process::Command::new(found);
        command.current_dir(folder).args(["-I", "-c", "import sys; print(sys.executable)"]);
        let output = tool::run(&mut command)?;
        let answer = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        if !output.status.success() || answer.is_empty() {
            let said = tool::shortened(&String::from_utf8_lossy(&output.stderr));
            return Err(bad_input!("{} does not start a Python:\n{said}", found.display()));
        }
        Ok(Self::new(answer.clone(), answer.as_ref()))
    }

    /// The interpreter of the environment in this folder, unless it was made on another machine.
    pub fn of_environment(environment: &Path) -> Option<Self> {
        let program = std::path::absolute(environment.join("bin/python")).ok()?;
        let has_base = base_python(environment).is_some() || is_conda(environment);
        (has_base && is_native(&program))
            .then(|| Self::new(program.to_string_lossy().into(), &program))
    }

    fn new(word: String, program: &Path) -> Self {
        let environment = prefix(program).filter(|prefix| prefix.join("pyvenv.cfg").exists());
        let mut folders = environment.map(sites).unwrap_or_default();
        let base = match environment {
            None => Some(program.to_owned()),
            Some(environment) => venv_setting(environment, "include-system-site-packages")
                .filter(|value| value.eq_ignore_ascii_case("true"))
                .and_then(|_| base_python(environment)),
        };
        if let Some(prefix) =
            base.and_then(|base| base.canonicalize().ok()).as_deref().and_then(prefix)
        {
            folders.extend(sites(prefix));
            if prefix == Path::new("/usr") {
                folders.extend(sites("/usr/local".as_ref()));
            }
        }
        Self { word, sites: folders, is_virtual: environment.is_some() }
    }

    pub fn has(&self, module: &str) -> bool {
        self.sites.iter().any(|site| provides(site, module))
    }

    /// Whether its standard library has this module as a file. A few others are built in.
    pub fn is_standard(&self, module: &str) -> bool {
        let program = which::which(&self.word)
            .and_then(|it| it.canonicalize().or(Ok(it)))
            .unwrap_or_default();
        let base = prefix(&program)
            .and_then(base_python)
            .and_then(|it| it.canonicalize().ok())
            .unwrap_or(program);
        let lib = prefix(&base).unwrap_or(&base).join("lib");
        let mut folders = names_in(&lib)
            .into_iter()
            .filter(|name| name.starts_with("py"))
            .map(|name| lib.join(name));
        ["sys", "time", "math", "itertools"].contains(&module)
            || folders.any(|folder| {
                provides(&folder, module) || provides(&folder.join("lib-dynload"), module)
            })
    }

    /// The folders whose content can change how these modules play. A contestant that needs only
    /// the standard library keeps its version when the system's packages change.
    pub fn dependencies(&self, modules: &Modules) -> Vec<PathBuf> {
        let may_import_any = ["importlib", "__import__", "tetris_arena.gym", ".afterstates("];
        let matters = self.is_virtual
            || modules.unresolved().any(|name| self.has(name))
            || may_import_any.iter().any(|word| modules.mention(word));
        if matters { self.sites.clone() } else { Vec::new() }
    }

    /// The source folders that `pip install -e` has linked in.
    pub fn editable_folders(&self) -> Vec<PathBuf> {
        let links = self.sites.iter().flat_map(|site| {
            names_in(site)
                .into_iter()
                .filter(|name| name.ends_with(".pth"))
                .map(|name| site.join(name))
        });
        let texts: Vec<_> = links.flat_map(fs::read_to_string).collect();
        let folders = texts.iter().flat_map(|text| text.lines()).map(PathBuf::from);
        folders.filter(|folder| folder.is_absolute() && folder.is_dir()).collect()
    }
}

/// The virtual and conda environments that lie directly in this folder.
pub fn environments_in(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let folders = names_in(folder).into_iter().map(|name| folder.join(name));
    folders.filter(|folder| folder.join("pyvenv.cfg").is_file() || is_conda(folder))
}

/// Whether this environment opens nothing to a contestant but itself and an installed Python.
pub fn is_self_contained(environment: &Path) -> bool {
    let Ok(real) = environment.canonicalize() else { return false };
    let is_python =
        |file: &Path| Interpreter::is_named_by(&file.to_string_lossy()) && is_native(file);
    let stays_inside = |part: &PathBuf| {
        part.canonicalize().map_or(true, |to| to.starts_with(&real) || is_python(&to))
    };
    let opened = installation::files(&real.join("bin/python"));
    opened.iter().filter(|part| part.starts_with(&real)).all(stays_inside)
        && base_python(&real)
            .and_then(|base| base.canonicalize().ok())
            .is_none_or(|it| is_python(&it))
}

fn is_conda(folder: &Path) -> bool {
    folder.join("conda-meta").is_dir()
}

/// The package folders in a prefix, in the layouts of Unix, Debian and Windows.
pub fn sites(prefix: &Path) -> Vec<PathBuf> {
    let mut parents = vec![prefix.join("Lib")];
    for lib in [prefix.join("lib"), prefix.join("lib64")] {
        let versions = names_in(&lib).into_iter().filter(|name| name.starts_with("py"));
        parents.extend(versions.map(|name| lib.join(name)));
    }
    let folders = parents
        .iter()
        .flat_map(|parent| ["site-packages", "dist-packages"].map(|name| parent.join(name)));
    let mut found = Vec::new();
    for folder in folders.flat_map(fs::canonicalize) {
        if !found.contains(&folder) {
            found.push(folder);
        }
    }
    found
}
