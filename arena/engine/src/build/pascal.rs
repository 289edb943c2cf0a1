//! Builds Pascal with Free Pascal: a `library` as it is, and a `unit` inside a library of ours.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cache::Key;
use super::sources::{Sources, file_name};
use super::tokens::{self, Syntax};
use super::tool::{self, Need};
use super::{BuildOptions, LIBRARY, support};
use crate::bad_input;
use crate::model::program::File;

const FPC: Need = Need {
    names: &["fpc"],
    variable: Some("FPC"),
    what: "Free Pascal",
    install: "it (Debian and Ubuntu: `apt install fp-compiler`; macOS: `brew install fpc`)",
};
const FLAGS: &str = "-O2 -Cg -CX -XX -Sg -l- -v0e";
/// Tried in turn, for source that has no `{$mode}`. A `.p` file is most likely from a Mac.
const MODES: [&str; 3] = ["-Mobjfpc", "-Mmacpas", "-Mdelphi"];
const WRAPPER: &str = include_str!("wrapper.pas");
const WRAPPER_FILE: &str = "arenawrapper.pas";

const SYNTAX: Syntax =
    Syntax { skipped: &[("{", "}"), ("(*", "*)"), ("//", "\n"), ("'", "'")], has_escapes: false };

pub fn build(file: &Path) -> Result<PathBuf> {
    let Sources { main, mut files } = Sources::gather(file, named_files)?;
    let source = files.iter_mut().find(|source| source.name == main).expect("it was gathered");
    let text = String::from_utf8_lossy(&source.bytes).to_lowercase();
    let (name, wrapper) = match tokens::of(&text, &SYNTAX)[..] {
        ["unit", name, ref rest @ ..] => (name, Some(wrapper(name, rest, file)?)),
        ["library", name, ..] => (name, None),
        _ => {
            return Err(bad_input!(
                "{} must be a `unit` whose interface has InitTetris, TermTetris, and Tetris or \
                 PlaceTetris; or a `library` that exports them",
                file.display()
            ));
        }
    };
    // The compiler finds a unit by its name, and passes file names on to the linker unquoted.
    let staged = format!("{name}.pas");
    let folder = Path::new(&main).with_file_name("");
    let beside = |name: &str| folder.join(name).to_string_lossy().into_owned();
    source.name = beside(&staged);
    let root = if wrapper.is_some() { WRAPPER_FILE } else { &staged };
    let ours = wrapper.map(|text| File { name: WRAPPER_FILE.into(), bytes: text.into() });
    let ours = support::pascal_files().into_iter().chain(ours);
    files.extend(ours.map(|File { name, bytes }| File { name: beside(&name), bytes }));

    let mut modes = MODES;
    let is_mac = file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("p"));
    if is_mac && !text.contains("{$mode") {
        modes.swap(0, 1);
    }
    let fpc = FPC.find()?;
    let key = Key::new([&fpc.identity(), FLAGS, modes[0], root])
        .for_machine(BuildOptions { portable: true, ..BuildOptions::default() });
    key.with_files(&files).get_or_make(|workshop| {
        support::write(&files, workshop)?;
        let (folder, mut complaints) = (workshop.join(&folder), Vec::new());
        for mode in modes {
            let mut command = fpc.limited_command(&folder);
            command.args(FLAGS.split(' ')).args([mode, "-B", &format!("-o{LIBRARY}"), root]);
            let output = tool::run(&mut command)?;
            if output.status.success() {
                return Ok(folder.join(LIBRARY));
            }
            complaints.push(
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned(),
            );
        }
        let said = complaints[0].replace(&staged, &file_name(file));
        Err(tool::compile_error(file, &said))
    })
}

/// The files of `uses` and of `{$I name}`.
fn named_files(text: &str) -> Vec<String> {
    let mut files = Vec::new();
    let lower = text.to_lowercase();
    for clause in tokens::of(&lower, &SYNTAX).split(|word| *word == "uses").skip(1) {
        let units =
            clause.iter().take_while(|word| **word != ";").filter(|word| **word != "tetrisarena");
        files.extend(
            units.flat_map(|unit| ["pas", "pp", "p"].map(|ending| format!("{unit}.{ending}"))),
        );
    }
    for directive in
        text.split("{$").skip(1).filter_map(|rest| rest.split_once('}')?.0.split_once(' '))
    {
        if matches!(&*directive.0.to_lowercase(), "i" | "include") {
            let name = directive.1.trim().trim_matches('\'');
            files.extend([name.into(), format!("{name}.inc")]);
        }
    }
    files
}

/// The library that exports a unit's routines. The unit may have its own names for the types, so
/// the wrapper is told them by macros.
fn wrapper(unit: &str, words: &[&str], file: &Path) -> Result<String> {
    let interface = words.split(|word| *word == "implementation").next().unwrap_or_default();
    let mut macros = format!("{{$macro on}}{{$define ENTRY_UNIT:={unit}}}");
    // Each routine, with the arguments whose types are the unit's own.
    let routines: [(&str, &[(usize, &str)]); 7] = [
        ("inittetris", &[(3, "PIECES")]),
        ("termtetris", &[]),
        ("tetris", &[(0, "TICK_BOARD")]),
        ("placetetris", &[(0, "PLACE_BOARD")]),
        ("ratetetris", &[(0, "RATE_BOARD"), (3, "RATE_PLACEMENT")]),
        ("configuretetris", &[]),
        ("tetriserror", &[]),
    ];
    for (routine, arguments) in routines {
        let Some(types) = argument_types(interface, routine) else { continue };
        write!(macros, "{{$define HAS_{routine}}}")?;
        for &(index, name) in arguments {
            match types.get(index).copied() {
                Some(["array", "of", .., own]) => write!(macros, "{{$define {name}_OF:={own}}}")?,
                Some([.., own]) => write!(macros, "{{$define {name}_TYPE:={own}}}")?,
                _ => {
                    return Err(bad_input!(
                        "{}: `{routine}` must have the arguments that tetris.h gives it, each with a type",
                        file.display()
                    ));
                }
            }
        }
    }
    Ok(macros + WRAPPER)
}

/// The type of each argument of a routine, if it is declared.
fn argument_types<'a>(interface: &'a [&'a str], routine: &str) -> Option<Vec<&'a [&'a str]>> {
    let declares =
        |pair: &[&str]| matches!(pair[0], "procedure" | "function") && pair[1] == routine;
    let rest = &interface[interface.windows(2).position(declares)? + 2..];
    let arguments =
        rest.strip_prefix(&["("]).unwrap_or_default().split(|word| *word == ")").next()?;
    let groups = arguments.split(|word| *word == ";").flat_map(|group| {
        let mut halves = group.split(|word| *word == ":");
        let names = halves.next().unwrap_or_default().split(|word| *word == ",");
        std::iter::repeat_n(halves.next().unwrap_or_default(), names.count())
    });
    Some(groups.collect())
}
