//! The layout that `docs/architecture.md` describes.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crate::support::checkout;

/// The modules that a crate's root declares, in its order.
fn modules(root: &str) -> Vec<String> {
    let text = fs::read_to_string(checkout(root)).unwrap();
    let declared = |line: &str| {
        Some(line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';')?.to_owned())
    };
    text.lines().filter_map(declared).collect()
}

/// Each Rust file under `folder`, with its code and without its comments.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let files = walkdir::WalkDir::new(folder).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |path: std::path::PathBuf| {
        let text = fs::read_to_string(&path).unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim().starts_with("//")).collect();
        (path.strip_prefix(folder).unwrap().display().to_string(), code.join("\n"))
    };
    files.filter(|path| path.extension().is_some_and(|found| found == "rs")).map(read).collect()
}

/// The first names of the paths that start at the crate's root, in a file `depth` modules below it.
fn imports(code: &str, depth: usize) -> BTreeSet<String> {
    let first_name = |path: &str| {
        path.trim_start().chars().take_while(|&one| one.is_alphanumeric() || one == '_').collect()
    };
    let mut names = BTreeSet::new();
    // Inside `mod tests`, `super` is the file itself.
    let outside_tests = code.split("mod tests {").next().unwrap();
    let climbs = "super::".repeat(depth);
    for rest in code.split("crate::").skip(1).chain(outside_tests.split(&climbs).skip(1)) {
        match rest.strip_prefix('{') {
            Some(list) => names.extend(list.split(';').next().unwrap().split(',').map(first_name)),
            None => names.extend([first_name(rest)]),
        }
    }
    names
}

#[test]
fn imports_are_found_in_every_form() {
    let code = "use crate::{a,\n b::X};\nuse super::super::c::Y; use super::d; crate::e::f();";
    assert_eq!(Vec::from_iter(imports(code, 2)), ["a", "b", "c", "e"]);
}

#[test]
fn each_engine_module_imports_only_those_before_it() {
    let mut order = modules("arena/engine/src/lib.rs");
    order.retain(|module| module != "seeded");
    let designed = "model manifest player runner store standings words schedule position ask check compare tune feedback tbp";
    assert_eq!(order.join(" "), designed);
    for (index, module) in order.iter().enumerate() {
        let folder = checkout("arena/engine/src").join(module);
        let files = sources(&if folder.is_dir() { folder } else { folder.with_extension("rs") });
        assert!(!files.is_empty(), "{module} has no files");
        for (file, code) in files {
            let depth = file.matches('/').count() + 2
                - usize::from(file.is_empty() || file.ends_with("mod.rs"));
            let imports = imports(&code, depth);
            let later: Vec<_> =
                order[index + 1..].iter().filter(|one| imports.contains(*one)).collect();
            assert!(later.is_empty(), "{module}/{file} imports {later:?}");
        }
    }
}

/// Each crate of `arena`, with those of the others that it may use.
const CRATES: [(&str, &str); 9] = [
    ("common", ""),
    ("sandbox", "common"),
    ("entry", "common sandbox sdk"),
    ("player", "common sdk"),
    ("script", "common player sdk"),
    ("engine", "bots common entry player sandbox script sdk"),
    ("grader", "common entry player sandbox script sdk"),
    ("report", "common engine sdk"),
    ("server", "common engine entry report sandbox"),
];

#[test]
fn each_crate_uses_only_what_it_may_know() {
    for (name, allowed) in CRATES {
        let manifest = fs::read_to_string(checkout(&format!("arena/{name}/Cargo.toml"))).unwrap();
        let used =
            manifest.lines().filter_map(|line| line.strip_prefix("tetris-")?.split('.').next());
        assert_eq!(used.collect::<Vec<_>>().join(" "), allowed, "{name}");
        assert!(!manifest.contains("clap"), "{name} reads flags");
    }
}

#[test]
fn only_the_binary_prints_or_exits() {
    for (name, _) in CRATES {
        for (file, code) in sources(&checkout(&format!("arena/{name}/src"))) {
            let code = code.split("#[cfg(test)]\nmod tests {").next().unwrap();
            let is_test = file.contains("tests") || file.ends_with("simulation.rs");
            for call in ["println!(", "print!(", "dbg!(", "process::exit("] {
                assert!(is_test || !code.contains(call), "{name}/{file} has {call}");
            }
        }
    }
}

#[test]
fn the_sources_hold_no_symbolic_link() {
    for folder in ["arena", "sdk/src", "sdk/include", "plugins", "scripts"] {
        for entry in walkdir::WalkDir::new(checkout(folder)) {
            let entry = entry.unwrap();
            // No build reads a licence.
            let is_licence = entry.file_name().to_string_lossy().starts_with("LICENSE");
            assert!(is_licence || !entry.path_is_symlink(), "{}", entry.path().display());
        }
    }
}
