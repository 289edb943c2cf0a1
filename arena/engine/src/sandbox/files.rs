//! The files that a contestant or its build may read and write, enforced by Landlock.

use std::path::{Path, PathBuf};

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

use super::{Guest, installation};

/// Older kernels enforce as much of it as they know.
const LANDLOCK: ABI = ABI::V6;

/// What the loader needs for a library's own libraries, and what the C library reads unasked.
const LIBRARIES: &str = "/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /nix/store /etc/ld.so.cache \
    /dev/urandom /dev/random /dev/zero /etc/localtime /usr/share/zoneinfo";
/// What interpreters and virtual machines need besides. `/proc` as a whole would show the arena's
/// command line, and so perhaps the seed.
const RUNTIMES: &str = "/bin /usr/bin /usr/libexec /usr/share /usr/local/bin /usr/local/share \
    /etc/passwd /etc/group /etc/nsswitch.conf /etc/ssl/openssl.cnf /etc/crypto-policies \
    /proc/self /proc/cpuinfo /proc/meminfo /proc/stat /proc/cgroups /proc/sys/vm \
    /sys/devices/system/cpu /sys/kernel/mm /sys/fs/cgroup";
/// Runtimes whose settings in `/etc` have a version in their name.
const SETTINGS: [&str; 4] = ["java", "python", "perl", "mono"];

pub fn restrict(guest: &Guest, folder: &Path, writable: &[&Path]) -> Result<()> {
    let mut readable: Vec<PathBuf> =
        LIBRARIES.split_whitespace().map(PathBuf::from).chain([folder.into()]).collect();
    if let Guest::Command(program) = guest {
        readable.extend(RUNTIMES.split_whitespace().map(PathBuf::from));
        readable.extend(settings(&SETTINGS));
        readable.extend(installation::files(program));
    }
    allow_only(&readable, writable)
}

/// What is in `/etc` under a name that has one of these starts.
pub fn settings(starts: &[&str]) -> impl Iterator<Item = PathBuf> {
    let entries = std::fs::read_dir("/etc").into_iter().flatten().flatten();
    let is_named = |entry: &std::fs::DirEntry| {
        starts.iter().any(|start| entry.file_name().to_string_lossy().starts_with(start))
    };
    entries.filter(is_named).map(|entry| entry.path())
}

/// Keeps the calling thread, and all that it starts, from other files, and from the network.
pub fn allow_only(readable: &[PathBuf], writable: &[&Path]) -> Result<()> {
    let everything = AccessFs::from_all(LANDLOCK);
    let writing = everything & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev);
    Ruleset::default()
        .handle_access(everything)?
        .handle_access(AccessNet::from_all(LANDLOCK))?
        .scope(Scope::from_all(LANDLOCK))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(LANDLOCK)))?
        .add_rules(path_beneath_rules(writable.iter().chain([&Path::new("/dev/null")]), writing))?
        .restrict_self()?;
    Ok(())
}
