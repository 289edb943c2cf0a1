//! The variables that a command starts with.

use std::ffi::OsString;
use std::path::Path;

/// Numerical libraries start a thread and a large buffer for each core, which passes the limits on
/// a big machine.
const THREAD_COUNTS: [&str; 7] = [
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "BLIS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
    "RAYON_NUM_THREADS",
];

/// Without these, .NET needs a socket, a mapped file of 2 TB, and ICU.
const DOTNET: [(&str, &str); 4] = [
    ("DOTNET_EnableDiagnostics", "0"),
    ("DOTNET_EnableWriteXorExecute", "0"),
    ("DOTNET_gcServer", "0"),
    ("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1"),
];

/// With any other encoding, Java cannot read a file whose path is not ASCII.
const LOCALE: &str = if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" };

/// The name and the value, if a shell would take this word for `NAME=value`.
pub fn assignment(word: &str) -> Option<(&str, &str)> {
    word.split_once('=').filter(|(name, _)| {
        name.starts_with(|first: char| !first.is_ascii_digit())
            && name.chars().all(|character| character.is_ascii_alphanumeric() || character == '_')
    })
}

/// What a command gets besides the variables that are kept from the arena's environment.
pub(super) fn defaults(scratch: &Path, memory: u64) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![
        ("ARENA_MEMORY", memory.to_string().into()),
        ("HOME", scratch.into()),
        ("TMPDIR", scratch.into()),
        ("LC_ALL", LOCALE.into()),
        ("DOTNET_GCHeapHardLimit", format!("{:x}", memory / 10 * 6).into()),
    ];
    variables.extend(THREAD_COUNTS.map(|name| (name, "1".into())));
    variables.extend(DOTNET.map(|(name, value)| (name, value.into())));
    variables
}
