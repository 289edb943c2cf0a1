//! The files that a contestant or its build may read and write, enforced by Landlock.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};

use super::{Guest, installation, system};

/// The newest version whose rights are all handled here.
const NEWEST_LANDLOCK: i64 = 6;

/// Landlock denies a folder that it was told to allow.
#[derive(Debug)]
pub struct Unsupported;

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(
            "Landlock cannot grant access to the cache or the temporary folder, as happens on a \
             Windows drive under WSL 2; set ARENA_CACHE and TMPDIR to folders on a Linux file system",
        )
    }
}

impl std::error::Error for Unsupported {}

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
    if let Guest::Command { program, .. } = guest {
        readable.extend(RUNTIMES.split_whitespace().map(PathBuf::from));
        readable.extend(settings(&SETTINGS));
        readable.extend(installation::files(program));
        readable.extend(crate::PACKAGE_LINKS.map(|name| folder.join(name)));
    }
    let own = writable.iter().copied().chain(folder.is_dir().then_some(folder));
    allow_only(&readable, writable)?;
    check_access(own)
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
    let version = system::landlock_version().min(NEWEST_LANDLOCK);
    if version == 0 {
        return Ok(());
    }
    let abi = ABI::from(version as i32);
    let everything = AccessFs::from_all(abi);
    let writing = everything & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::IoctlDev);
    let mut rules = Ruleset::default().handle_access(everything)?;
    if !AccessNet::from_all(abi).is_empty() {
        rules = rules.handle_access(AccessNet::from_all(abi))?;
    }
    if !Scope::from_all(abi).is_empty() {
        rules = rules.scope(Scope::from_all(abi))?;
    }
    rules
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable.iter().chain([&Path::new("/dev/null")]), writing))?
        .restrict_self()?;
    Ok(())
}

/// Fails if the confined thread cannot read these folders of its own. Landlock knows a folder by
/// its inode, and some file systems make a new inode at each look-up. That must not be taken for a
/// contestant's failure.
pub fn check_access<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let is_denied = |folder| {
        std::fs::File::open(folder).is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    if folders.into_iter().any(is_denied) { Err(Unsupported.into()) } else { Ok(()) }
}
