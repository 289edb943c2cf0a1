//! Finds the files that were installed with a program, which that program may read.

use std::fs;
use std::path::{Path, PathBuf};

/// The parts of an installation prefix.
const PARTS: [&str; 9] =
    ["bin", "lib", "lib64", "libexec", "share", "conf", "release", "pyvenv.cfg", "ssl/openssl.cnf"];
/// A folder that holds one of these is somebody's home.
const HOME_MARKS: [&str; 6] = [".local", ".config", ".cache", ".ssh", ".profile", ".bashrc"];
/// The parts of .NET's folder, which has no `bin`.
const DOTNET_PARTS: [&str; 2] = ["host", "shared"];

/// The program, and what was installed with it.
pub fn files(program: &Path) -> Vec<PathBuf> {
    let with_target = |program: PathBuf| program.canonicalize().into_iter().chain([program]);
    let mut programs: Vec<_> = with_target(program.into()).collect();
    // A virtual environment has no standard library, and its interpreter may be a copy.
    let bases: Vec<_> =
        programs.iter().filter_map(|program| base_python(prefix(program)?)).collect();
    programs.extend(bases.into_iter().flat_map(with_target));
    programs.iter().flat_map(|program| beside(program)).chain(programs.clone()).collect()
}

/// The folder that holds the program's `bin`.
pub fn prefix(program: &Path) -> Option<&Path> {
    program.parent().filter(|folder| folder.ends_with("bin"))?.parent()
}

/// The interpreter that the virtual environment in this folder was made from.
pub fn base_python(prefix: &Path) -> Option<PathBuf> {
    let home = PathBuf::from(venv_setting(prefix, "home")?);
    let version = venv_setting(prefix, "version").or_else(|| venv_setting(prefix, "version_info"));
    let minor = version.iter().flat_map(|version| version.split('.').take(2)).collect::<Vec<_>>();
    let names = [format!("python{}", minor.join(".")), "python3".into(), "pypy3".into()];
    names.iter().map(|name| home.join(name)).find(|program| program.exists())
}

/// A value in the `pyvenv.cfg` in this folder.
pub fn venv_setting(prefix: &Path, key: &str) -> Option<String> {
    let text = fs::read_to_string(prefix.join("pyvenv.cfg")).ok()?;
    let mut settings = text.lines().filter_map(|line| line.split_once('='));
    settings.find(|(found, _)| found.trim() == key).map(|(_, value)| value.trim().into())
}

fn beside(program: &Path) -> Vec<PathBuf> {
    let folder = program.parent().unwrap_or(program);
    match prefix(program) {
        Some(prefix) if is_personal(prefix) => own_files(prefix, program),
        Some(prefix) => PARTS.iter().map(|part| prefix.join(part)).collect(),
        // A version manager, such as pyenv, keeps its interpreters beside its shims.
        None if folder.ends_with("shims") => folder.parent().map(Into::into).into_iter().collect(),
        None if program.ends_with("dotnet") => DOTNET_PARTS.map(|part| folder.join(part)).into(),
        None => Vec::new(),
    }
}

/// Whether a user keeps other things than programs in this prefix.
fn is_personal(prefix: &Path) -> bool {
    prefix.ends_with(".local") || HOME_MARKS.iter().any(|mark| prefix.join(mark).exists())
}

/// Shared libraries, and what has the program's name: `lib/python3.12` for `bin/python3`.
fn own_files(prefix: &Path, program: &Path) -> Vec<PathBuf> {
    let stem = |path: &Path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.trim_end_matches(|last: char| last.is_ascii_digit() || ".-".contains(last)).to_owned()
    };
    let is_own = |path: &PathBuf| stem(path) == stem(program) || stem(path).ends_with(".so");
    let parts = ["bin", "lib", "lib64", "libexec", "share"].map(|part| prefix.join(part));
    let entries = parts.iter().flat_map(fs::read_dir).flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_own).collect()
}
