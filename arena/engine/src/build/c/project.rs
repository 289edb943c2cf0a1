//! Decides which of an entry's C and C++ files make the library.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;

use super::includes::Texts;
use super::makefile::Makefile;
use super::{SYNTAX, defines, stand_ins};
use crate::build::find::is_side_code;
use crate::build::language::Language;
use crate::build::tokens;
use crate::build::tree::SourceTree;
use crate::model::program::File;

/// The functions of `tetris.h`, but for `InitTetris`, of which each contestant has exactly one.
const INTERFACE: [&str; 6] =
    ["Tetris", "PlaceTetris", "TermTetris", "ConfigureTetris", "TetrisError", "RateTetris"];
/// How many drivers are searched for a function or variable that the entry lacks.
const MAX_DRIVERS: usize = 4;

/// A file that is compiled on its own.
pub struct Unit {
    pub name: String,
    pub is_cpp: bool,
    /// It defines part of the interface, so the entry cannot play without it.
    pub is_required: bool,
    /// It has a `main`, or lies among tests or examples.
    pub is_driver: bool,
    pub calls_toolbox: bool,
}

/// An entry as the compilers get it. All names are those of `files`.
pub struct Project {
    pub files: Vec<File>,
    pub units: BTreeMap<String, Unit>,
    /// The sets of units to try to link, the most likely first.
    pub link_sets: Vec<Vec<String>>,
}

/// A unit under its name in the tree, with the names of all that it includes.
struct SourceFile {
    unit: Unit,
    reaches: Vec<String>,
    has_init: bool,
    interface: Vec<&'static str>,
}

impl Project {
    pub fn of(
        tree: &SourceTree,
        main: &str,
        makefile: &Makefile,
        generated: &[File],
    ) -> Result<Self> {
        let mut texts = Texts::new(tree, &makefile.search_path, generated);
        let (mut sources, companions) = read_sources(tree, main, generated, &mut texts)?;
        let main = choose_units(&mut sources, main, tree.is_single_file());
        let sets = link_sets(&sources, &main, &companions, makefile, tree.is_single_file());
        sources.retain(|name, _| sets.iter().any(|set| set.contains(name)));

        let names: BTreeSet<_> =
            sources.values().flat_map(|source| source.reaches.clone()).collect();
        let staged = tree.stager(names.iter());
        let mut files = texts.stage(names.iter(), &staged);
        let is_cpp = sources[&main].unit.is_cpp;
        let own =
            sources.values().filter(|source| !source.unit.is_driver && source.unit.calls_toolbox);
        let own = own.flat_map(|source| &source.reaches);
        let own: Vec<_> = own.map(|name| tokens::of(texts.content(name), &SYNTAX)).collect();
        files.push(stand_ins::toolbox(|call| {
            // C++ may overload `Random`, and call the Toolbox's from its own.
            let overloads = |words: &[&str]| {
                is_cpp
                    && tokens::contains(words, &[call, "(", ")"])
                    && !tokens::contains(words, &[call, "(", ")", "{"])
                    && !tokens::contains(words, &[call, "(", "void"])
            };
            own.iter().any(|words| defines(words, call) && !overloads(words))
        }));
        let units = sources.into_values().map(|SourceFile { unit, .. }| {
            (staged(&unit.name), Unit { name: staged(&unit.name), ..unit })
        });
        let link_sets = sets.iter().map(|set| set.iter().map(|name| staged(name)).collect());
        Ok(Self { files, units: units.collect(), link_sets: link_sets.collect() })
    }
}

/// Every source file that might be needed, and those among them that have the stem of a header
/// which the entry includes.
fn read_sources(
    tree: &SourceTree,
    main: &str,
    generated: &[File],
    texts: &mut Texts,
) -> Result<(BTreeMap<String, SourceFile>, Vec<String>)> {
    let is_source = |name: &&String| {
        matches!(Language::by_name(name.as_ref()), Some(Language::C | Language::Cpp))
    };
    let mut sources = BTreeMap::new();
    let (mut companions, mut next) = (vec![main.to_owned()], 0);
    while let Some(name) = companions.get(next).cloned() {
        let source = SourceFile::read(&name, main, texts)?;
        for header in source.reaches.iter().filter(|name| !is_source(name)) {
            let stem = Path::new(header).file_stem().unwrap_or_default().to_string_lossy();
            let names = || ["c", "cpp", "cc", "cp", "cxx"].map(|ending| format!("{stem}.{ending}"));
            let beside = names().into_iter().find_map(|name| tree.beside(header, &name));
            let found = beside.or_else(|| names().iter().find_map(|name| tree.nearest(main, name)));
            companions.extend(found.filter(|found| !companions.contains(found)));
        }
        sources.insert(name, source);
        next += 1;
    }
    let others = tree.names().iter().chain(generated.iter().map(|file| &file.name));
    for name in others.filter(is_source) {
        if !sources.contains_key(name) {
            sources.insert(name.clone(), SourceFile::read(name, main, texts)?);
        }
    }
    Ok((sources, companions))
}

impl SourceFile {
    fn read(name: &str, main: &str, texts: &mut Texts) -> Result<Self> {
        let reaches = texts.read(name)?;
        let all: Vec<_> =
            reaches.iter().map(|name| tokens::of(texts.content(name), &SYNTAX)).collect();
        let unit = Unit {
            name: name.into(),
            is_cpp: Language::by_name(name.as_ref()) == Some(Language::Cpp),
            is_required: false,
            is_driver: defines(&all[0], "main") || is_side_code(name) && !is_side_code(main),
            calls_toolbox: all.iter().flatten().any(|word| stand_ins::is_toolbox_call(word)),
        };
        // `Tetris` may also be a class, whose constructor does not return a `MoveType`.
        let is_defined = |function: &&str| {
            defines(&all[0], function)
                && (*function != "Tetris" || tokens::contains(&all[0], &["MoveType", "Tetris"]))
        };
        let interface = INTERFACE.into_iter().filter(is_defined).collect();
        Ok(Self { unit, has_init: defines(&all[0], "InitTetris"), interface, reaches })
    }
}

/// Removes other contestants and the files that are compiled through an `#include`. Returns the
/// unit that holds `main`.
fn choose_units(
    sources: &mut BTreeMap<String, SourceFile>,
    main: &str,
    is_single_file: bool,
) -> String {
    let includes_main = |source: &&SourceFile| {
        !source.unit.is_driver && source.reaches[1..].iter().any(|name| name == main)
    };
    let outer = sources.values().find(includes_main).filter(|_| !is_single_file);
    let root = outer.map_or(main.to_owned(), |source| source.unit.name.clone());
    let own = sources[main].interface.clone();
    sources.retain(|name, source| {
        let is_rival = source.has_init
            || source.reaches.iter().any(|name| name == main)
            || source.interface.iter().any(|function| own.contains(function));
        *name == root || !is_rival
    });
    let kept = sources.values().filter(|source| !source.unit.is_driver || source.unit.name == root);
    let included: BTreeSet<_> = kept.flat_map(|source| source.reaches[1..].to_vec()).collect();
    sources.retain(|name, _| *name == root || !included.contains(name));
    for SourceFile { unit, interface, .. } in sources.values_mut() {
        unit.is_driver &= unit.name != root;
        unit.is_required = unit.name == root || !interface.is_empty() && !unit.is_driver;
    }
    root
}

fn link_sets(
    sources: &BTreeMap<String, SourceFile>,
    main: &str,
    companions: &[String],
    makefile: &Makefile,
    is_single_file: bool,
) -> Vec<Vec<String>> {
    let mut sets = Vec::new();
    let mut add = |is_member: &dyn Fn(&Unit) -> bool| {
        let units = sources.values().map(|source| &source.unit);
        let members = units.filter(|unit| unit.is_required || is_member(unit));
        let set: Vec<_> = members.map(|unit| unit.name.clone()).collect();
        if !sets.contains(&set) {
            sets.push(set);
        }
    };
    let is_companion = |unit: &Unit| companions.contains(&unit.name);
    if is_single_file {
        add(&|_| false);
    }
    if makefile.names(main) {
        add(&|unit| !unit.is_driver && makefile.names(&unit.name));
    }
    add(&|unit| !unit.is_driver);
    // A stray file may clash with the rest, and a helper may have a `main` for its own tests.
    add(&|unit| !unit.is_driver && is_companion(unit));
    add(&|unit| !unit.is_driver || is_companion(unit));
    add(&is_companion);
    let drivers = sources.values().filter(|source| source.unit.is_driver);
    for driver in drivers.take(MAX_DRIVERS) {
        add(&|unit| !unit.is_driver || unit.name == driver.unit.name);
    }
    sets
}
