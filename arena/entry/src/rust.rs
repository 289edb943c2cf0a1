//! Builds a Rust file and its modules against the SDK that the arena carries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use tetris_common::bad_input;
use tetris_common::error::is_bad_input;

use super::cache::Key;
use super::job::Job;
use super::sources::MAX_FILES;
use super::tool::{self, Need, Tool};
use super::tree::SourceTree;
use super::{BuildOptions, Built, LIBRARY, support};
use crate::program::File;

pub const INSTALL: &str = "Rust from https://rustup.rs";
pub const NATIVE: &str = "-Ctarget-cpu=native";

const RUSTC: Need = Need {
    names: &["rustc"],
    variable: Some("RUSTC"),
    what: "the Rust compiler",
    install: INSTALL,
};
const FLAGS: &str = "--edition=2024 -Copt-level=3 -Ccodegen-units=1 -Cembed-bitcode=no -Awarnings";
const SDK_FLAGS: &str = "--crate-name=tetris_sdk --crate-type=rlib src/lib.rs -o sdk.rlib";
const LIBRARY_FLAGS: &str = "--crate-name=contestant --crate-type=cdylib \
                             -Cstrip=debuginfo --extern=tetris_sdk=libtetris_sdk.rlib";

/// The compiler that rustup chooses for one folder.
pub struct Toolchain {
    rustc: Tool,
    folder: PathBuf,
    /// The compiler's file says nothing of this, as it is usually rustup's proxy.
    pub version: String,
}

impl Toolchain {
    /// For the user's own source, which a `rust-toolchain.toml` in `folder` or above applies to.
    pub fn for_folder(folder: &Path) -> Result<Self> {
        let mut toolchain =
            Self { rustc: RUSTC.find()?, folder: folder.into(), version: String::new() };
        toolchain.version = toolchain.ask("-vV")?;
        Ok(toolchain)
    }

    /// A stranger's `rust-toolchain.toml` could name any program as the compiler.
    pub fn for_tree(tree: &SourceTree) -> Result<Self> {
        Self::for_folder(if tree.is_trusted() { tree.root() } else { "/".as_ref() })
    }

    /// The folder that the toolchain is installed in.
    pub fn sysroot(&self) -> Result<PathBuf> {
        Ok(self.ask("--print=sysroot")?.trim_end().into())
    }

    /// The toolchain's own `rustc` or `cargo`, since rustup's proxy cannot run confined.
    pub fn own_tool(sysroot: &Path, name: &str) -> Option<Tool> {
        Some(sysroot.join("bin").join(name))
            .filter(|path| path.is_absolute() && path.is_file())
            .map(Tool::at)
    }

    fn ask(&self, question: &str) -> Result<String> {
        let output = tool::run(self.rustc.command(&self.folder).arg(question))?;
        if !output.status.success() {
            let said = tool::shortened(&String::from_utf8_lossy(&output.stderr));
            return Err(bad_input!("`rustc` does not work; install {INSTALL}\n{said}"));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

pub fn build(tree: &SourceTree, main: &str, options: BuildOptions) -> Result<Built> {
    let (root, sources) = gather(tree, main)?;
    let (toolchain, sdk, shown) =
        (Toolchain::for_tree(tree)?, support::sdk_files(), tree.shown_entry(main));
    let key =
        |flags| Key::new([&toolchain.version, FLAGS, flags]).for_machine(options).with_files(&sdk);
    let library_key = key(LIBRARY_FLAGS).for_confinement(options).with_files(&sources);
    let library = library_key.get_or_make(|workshop| {
        let sysroot = toolchain.sysroot()?;
        let own = Toolchain::own_tool(&sysroot, "rustc").filter(|_| options.confined);
        let rustc = own.as_ref().unwrap_or(&toolchain.rustc);
        let command = |folder: &Path, flags: &str| {
            let mut command = command(rustc, folder, flags, options);
            // The build's folder is not the source's, and rustup must choose as it did there.
            command.env("RUSTUP_TOOLCHAIN", &sysroot);
            command
        };
        let built_sdk = key(SDK_FLAGS).get_or_make(|workshop| {
            support::write(&sdk, workshop)?;
            let job = Job::new(workshop, "the SDK".as_ref(), BuildOptions::default(), Vec::new())?;
            job.compile(&mut command(workshop, SDK_FLAGS)).map_err(|error| {
                match is_bad_input(&error) {
                    true => anyhow!("{error}\nIt needs Rust {}.", env!("CARGO_PKG_RUST_VERSION")),
                    false => error,
                }
            })?;
            job.result("sdk.rlib")
        })?;
        support::write(&sources, workshop)?;
        support::write(&[File { name: "libtetris_sdk.rlib".into(), bytes: built_sdk }], workshop)?;
        let job = Job::new(workshop, &shown, options, tool::with_linker(rustc))?;
        // With `./` in front, no file name can be an option.
        job.compile(command(workshop, LIBRARY_FLAGS).args(["-o", LIBRARY, &format!("./{root}")]))?;
        job.result(LIBRARY)
    })?;
    Ok(Built { library, sources })
}

fn command(rustc: &Tool, workshop: &Path, flags: &str, options: BuildOptions) -> Command {
    let mut command = rustc.timed_command(workshop);
    command.args(FLAGS.split(' ')).args(flags.split(' '));
    command.args((!options.portable).then_some(NATIVE));
    command.arg(format!("--remap-path-prefix={}=", workshop.display()));
    command
}

/// The main file's name in the build, and that file with all that it names.
fn gather(tree: &SourceTree, main: &str) -> Result<(String, Vec<File>)> {
    let mut found = BTreeMap::new();
    // Each file's name as the compiler will look for it, its real name, and whether it is text.
    let mut waiting = vec![(main.to_owned(), main.to_owned(), true)];
    while let Some((as_named, name, is_text)) = waiting.pop() {
        if found.contains_key(&as_named) {
            continue;
        }
        if found.len() == MAX_FILES {
            return Err(bad_input!("{} uses more than {MAX_FILES} files", tree.shown(main)));
        }
        let bytes = if is_text { tree.text(&name)?.into() } else { tree.bytes(&name)? };
        let stem = Path::new(&as_named).file_stem().unwrap_or_default().to_string_lossy();
        for (path, is_text) in named_files(&String::from_utf8_lossy(&bytes), &stem) {
            let wanted = super::sources::tidy(&Path::new(&as_named).with_file_name(&path));
            let wanted = wanted.display().to_string();
            waiting.extend(tree.beside(&name, &path).map(|real| (wanted, real, is_text)));
        }
        found.insert(as_named, bytes);
    }
    let staged = tree.stager(found.keys());
    let files = found.iter().map(|(name, bytes)| File { name: staged(name), bytes: bytes.clone() });
    Ok((staged(main), files.collect()))
}

/// The files of `mod name;`, `#[path]` and the `include` macros, and whether each is text.
fn named_files(text: &str, own_stem: &str) -> Vec<(String, bool)> {
    let declared = text.split("mod ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0));
    let declared = declared.filter(|name| !name.contains(char::is_whitespace));
    let modules = declared.flat_map(|name| [name.to_owned(), format!("{own_stem}/{name}")]);
    let modules = modules.flat_map(|name| [format!("{name}.rs"), format!("{name}/mod.rs")]);
    let openings = ["include!(", "include_str!(", "include_bytes!(", "#[path ="];
    let included = openings.into_iter().flat_map(|opening| {
        text.split(opening).skip(1).filter_map(move |rest| {
            let (name, _) = rest.trim_start().strip_prefix('"')?.split_once('"')?;
            Some((name.to_owned(), opening != "include_bytes!("))
        })
    });
    modules.map(|name| (name, true)).chain(included).collect()
}
