//! Gathers an entry's C and C++ files, and ranks them for the linker.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::includes::Texts;
use super::recipe::{Flags, Recipe};
use super::{SYNTAX, defines, is_source, stand_ins};
use crate::find::is_side_code;
use crate::language::Language;
use crate::program::File;
use crate::tokens;
use crate::tree::SourceTree;

/// The functions of `tetris.h`, but for `InitTetris`, of which each contestant has exactly one.
const INTERFACE: [&str; 7] = [
    "Tetris",
    "PlaceTetris",
    "VersusTetris",
    "TermTetris",
    "ConfigureTetris",
    "TetrisError",
    "RateTetris",
];

/// How likely a file is to be part of the contestant, the most likely first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// It defines part of the interface.
    Required,
    /// The author's own code, as far as the project's files tell.
    Helper,
    /// Any other file, such as a driver or a test. It is linked only if something refers to it.
    Spare,
}

/// A file that is compiled on its own.
#[derive(Debug)]
pub struct Unit {
    pub name: String,
    pub role: Role,
    /// It has the stem of a header that the contestant includes.
    pub is_companion: bool,
    pub is_cpp: bool,
    pub calls_toolbox: bool,
    pub flags: Flags,
}

/// An entry as the compilers get it. All names are those of `files`.
pub struct Project {
    pub files: Vec<File>,
    /// In the order in which the linker should look at them.
    pub units: Vec<Unit>,
}

impl Project {
    pub fn gather(tree: &SourceTree, main: &str, recipe: &Recipe) -> Result<Self> {
        let (search_path, generated) = (recipe.search_path(main), recipe.generated());
        let mut texts = Texts::new(tree, &search_path, &generated);
        let companions = companions(tree, main, &mut texts)?;
        let all =
            tree.names().iter().chain(generated.iter().map(|file| &file.name)).filter(is_source);
        let mut reaches = BTreeMap::new();
        for name in all.chain(&companions) {
            reaches.insert(name.as_str(), texts.read(name)?);
        }

        let words = |name: &str| tokens::split(texts.content(name), &SYNTAX);
        let is_driver =
            |name: &str| defines(&words(name), "main") || is_side_code(name) && !is_side_code(main);
        let includes = |name: &str, other: &str| reaches[name][1..].iter().any(|it| it == other);
        let outer = reaches.keys().find(|name| includes(name, main) && !is_driver(name));
        let root = outer.filter(|_| !tree.is_single_file()).map_or(main, |name| name);
        let taken = interface(&words(main));
        let mut units = Vec::new();
        for (&name, reached) in &reaches {
            let own = words(name);
            let is_rival = defines(&own, "InitTetris")
                || includes(name, main)
                || interface(&own).iter().any(|it| taken.contains(it));
            let role = match () {
                () if name == root => Role::Required,
                () if is_rival || includes(root, name) => continue,
                () if is_driver(name) => Role::Spare,
                () if !interface(&own).is_empty() => Role::Required,
                () if tree.is_single_file()
                    || recipe.lists_helpers_of(root) && !recipe.names(name) =>
                {
                    Role::Spare
                }
                () => Role::Helper,
            };
            units.push(Unit {
                name: name.into(),
                role,
                is_companion: companions.iter().any(|it| it == name),
                is_cpp: Language::by_name(name.as_ref()) == Some(Language::Cpp),
                calls_toolbox: reached
                    .iter()
                    .flat_map(|name| words(name))
                    .any(stand_ins::is_toolbox_call),
                flags: recipe.flags(name, root),
            });
        }
        // A file that a helper includes is compiled through that helper.
        let helpers = units.iter().filter(|unit| unit.role != Role::Spare);
        let included: BTreeSet<_> = helpers.flat_map(|unit| &reaches[&*unit.name][1..]).collect();
        units.retain(|unit| unit.name == root || !included.contains(&unit.name));
        units.sort_by_key(|unit| (unit.role, !unit.is_companion));

        let names: BTreeSet<_> = units.iter().flat_map(|unit| &reaches[&*unit.name]).collect();
        let staged = tree.stager(names.iter().copied());
        let mut files = texts.stage(names.iter().copied(), &staged);
        let callers = units.iter().filter(|unit| unit.calls_toolbox && !is_driver(&unit.name));
        let callers: Vec<_> =
            callers.flat_map(|unit| &reaches[&*unit.name]).map(|it| words(it)).collect();
        let is_cpp = Language::by_name(root.as_ref()) == Some(Language::Cpp);
        files.push(stand_ins::toolbox(|call| {
            callers.iter().any(|it| defines(it, call) && !(is_cpp && overloads(it, call)))
        }));
        units.iter_mut().for_each(|unit| unit.name = staged(&unit.name));
        Ok(Self { files, units })
    }
}

/// `main`, and in turn the source files that have the stem of a header which those before include.
fn companions(tree: &SourceTree, main: &str, texts: &mut Texts) -> Result<Vec<String>> {
    let (mut companions, mut next) = (vec![main.to_owned()], 0);
    while let Some(name) = companions.get(next) {
        for header in texts.read(name)?.iter().filter(|name| !is_source(name)) {
            let stem = Path::new(header).file_stem().unwrap_or_default().to_string_lossy();
            let names = || ["c", "cpp", "cc", "cp", "cxx"].map(|ending| format!("{stem}.{ending}"));
            let beside = names().into_iter().find_map(|name| tree.beside(header, &name));
            let found = beside.or_else(|| names().iter().find_map(|name| tree.nearest(main, name)));
            companions.extend(found.filter(|found| !companions.contains(found)));
        }
        next += 1;
    }
    Ok(companions)
}

fn interface(words: &[&str]) -> Vec<&'static str> {
    // `Tetris` may also be a class, whose constructor does not return a `MoveType`.
    let is_function =
        |name: &str| name != "Tetris" || tokens::contains(words, &["MoveType", "Tetris"]);
    INTERFACE.into_iter().filter(|name| defines(words, name) && is_function(name)).collect()
}

/// C++ may overload `Random`, and call the Toolbox's from its own.
fn overloads(words: &[&str], call: &str) -> bool {
    let has = |run: &[&str]| tokens::contains(words, run);
    has(&[call, "(", ")"]) && !has(&[call, "(", ")", "{"]) && !has(&[call, "(", "void"])
}
