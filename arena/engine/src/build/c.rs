//! Builds C and C++.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cache::Key;
use super::sources::Sources;
use super::tool::{self, Need};
use super::{BuildOptions, LIBRARY, support};
use crate::model::program::File;

pub struct Dialect {
    compiler: Need,
    /// For `-x`, since compilers read `.C` as C++ and do not know `.CP`.
    name: &'static str,
    /// For a second try, at source that only a compiler of 2001 would take.
    old: &'static [&'static str],
}

pub const C: Dialect = Dialect {
    compiler: Need {
        names: &["cc", "gcc", "clang"],
        variable: Some("CC"),
        what: "a C compiler",
        install: "one (Debian and Ubuntu: `apt install gcc`; macOS: `xcode-select --install`)",
    },
    name: "c",
    old: &["-std=gnu89"],
};

pub const CPP: Dialect = Dialect {
    compiler: Need {
        names: &["c++", "g++", "clang++"],
        variable: Some("CXX"),
        what: "a C++ compiler",
        install: "one (Debian and Ubuntu: `apt install g++`; macOS: `xcode-select --install`)",
    },
    name: "c++",
    old: &["-std=gnu++98", "-fpermissive"],
};

/// `docs/languages.md` gives the reason for each.
const FLAGS: &[&str] = &[
    "-O3",
    "-shared",
    "-fPIC",
    "-fsigned-char",
    "-fno-strict-aliasing",
    "-ffp-contract=off",
    "-w",
];
const ELF_FLAGS: &[&str] = &["-fno-semantic-interposition", "-Wl,-Bsymbolic", "-Wl,-z,defs"];
const NATIVE: &str = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };
/// Where `tetris.h` is found by an entry that brings none.
const INCLUDE: &str = ".arena";

pub fn build(file: &Path, dialect: &Dialect, options: BuildOptions) -> Result<PathBuf> {
    let sources = gather(file)?;
    let compiler = dialect.compiler.find()?;
    let mut flags = FLAGS.to_vec();
    flags.extend(if cfg!(target_os = "macos") { &[] } else { ELF_FLAGS });
    flags.extend((!options.portable).then_some(NATIVE));
    let main = sources.argument();
    flags.extend(["-I", INCLUDE, "-o", LIBRARY, "-x", dialect.name, &main, "-lm"]);

    let key = Key::new([compiler.identity(), flags.join(" ")]).for_machine(options);
    key.with_files(&sources.files).get_or_make(|workshop| {
        support::write(&sources.files, workshop)?;
        let compile = |more: &[&str]| {
            let mut command = compiler.limited_command(workshop);
            // The date and time macros would make each build a new version.
            tool::compile(command.env("SOURCE_DATE_EPOCH", "0").args(more).args(&flags), file)
        };
        compile(&[]).or_else(|error| compile(dialect.old).map_err(|_| error))?;
        Ok(workshop.join(LIBRARY))
    })
}

/// The file, its local headers, and `tetris.h` under each spelling that they use.
fn gather(file: &Path) -> Result<Sources> {
    let mut spellings = BTreeSet::new();
    let mut sources = Sources::gather(file, |text| {
        let ours = includes(text).filter(|(name, _)| name.eq_ignore_ascii_case("tetris.h"));
        spellings.extend(ours.map(|(name, _)| format!("{INCLUDE}/{name}")));
        includes(text).filter(|(_, is_local)| *is_local).map(|(name, _)| name.into()).collect()
    })?;
    let header = |name| File { name, bytes: tetris_sdk::abi::HEADER.into() };
    sources.files.extend(spellings.into_iter().map(header));
    Ok(sources)
}

/// Each included name, and whether it is in quotes. It errs toward too many: it takes no notice
/// of `#if`, and a quoted name in a `#define` may be included through that macro.
fn includes(text: &str) -> impl Iterator<Item = (&str, bool)> {
    text.lines().filter_map(|line| {
        let directive = line.split_once('#')?.1.trim_start();
        let rest =
            ["include", "import", "define"].iter().find_map(|word| directive.strip_prefix(word))?;
        let (opener, rest) = rest[rest.find(['"', '<'])?..].split_at(1);
        let (name, _) = rest.split_once(['"', '>'])?;
        Some((name, opener == "\""))
    })
}
