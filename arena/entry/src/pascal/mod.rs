//! Builds Pascal with Free Pascal: a `library` as it is, and a `unit` inside a library of ours.

mod source;
mod wrapper;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;

use self::source::{Form, PascalSource};
use super::cache::Key;
use super::find::Evidence;
use super::job::Job;
use super::language::Language;
use super::sources::{MAX_FILES, file_name};
use super::tool::Need;
use super::tree::SourceTree;
use super::{BuildOptions, Built, LIBRARY, support};
use crate::program::File;

const FPC: Need = Need {
    names: &["fpc"],
    variable: Some("FPC"),
    what: "Free Pascal",
    install: "it (Debian and Ubuntu: `apt install fp-compiler`; macOS: `brew install fpc`)",
};
/// `-Xs-` keeps the symbols, for profilers.
const FLAGS: &str = "-O2 -Cg -CX -XX -Xs- -Sg -l- -v0e";
/// Tried in turn, for source that has no `{$mode}`. Source from a Mac starts with the second.
const MODES: [&str; 4] = ["-Mobjfpc", "-Mmacpas", "-Mdelphi", "-Mtp"];
const WRAPPER_FILE: &str = "arenawrapper.pas";
const TOOLBOX: &str = include_str!("arenatoolbox.pas");

pub fn build(tree: &SourceTree, main: &str, options: BuildOptions) -> Result<Built> {
    let (shown, text) = (tree.shown_entry(main), tree.text(main)?);
    let is_mac =
        main.to_ascii_lowercase().ends_with(".p") || PascalSource::new(&text).uses_toolbox();
    let has_mode = text.to_ascii_lowercase().contains("{$mode");
    let text = PascalSource::new(&text).as_unit().unwrap_or(text);
    let source = PascalSource::new(&text);
    let (name, wrapper) = match source.form() {
        Form::Unit(name) => (name, Some(wrapper::around(name, &source.words(), &shown)?)),
        Form::Library(name) => (name, None),
        Form::Other => {
            return Err(bad_input!(
                "{} must be a `unit` whose interface has InitTetris, TermTetris, and Tetris or \
                 PlaceTetris; or a `library` that exports them",
                shown.display()
            ));
        }
    };
    // The compiler finds a unit by its name, and passes file names on to the linker unquoted.
    let staged = format!("{name}.pas");
    let (sources, real_names) = gather(tree, main, &staged, &text)?;
    let root = if wrapper.is_some() { WRAPPER_FILE } else { &staged };
    let wrapper = wrapper.map(|text| File { name: WRAPPER_FILE.into(), bytes: text.into() });
    let toolbox = File { name: "arenatoolbox.pas".into(), bytes: TOOLBOX.into() };
    let ours = support::pascal_files().into_iter().chain(wrapper).chain([toolbox]);
    let files: Vec<_> = sources.iter().cloned().chain(ours).collect();

    let mut modes = MODES;
    if is_mac && !has_mode {
        modes.swap(0, 1);
    }
    let fpc = FPC.find()?;
    let key = Key::new([&fpc.identity(), FLAGS, modes[0], root]).for_confinement(options);
    let key = key.for_machine(BuildOptions { portable: true, ..options });
    let library = key.with_files(&files).get_or_make(|workshop| {
        support::write(&files, workshop)?;
        let job = Job::new(workshop, &shown, options, fpc.installation())?;
        let mut first_message = None;
        for mode in modes {
            let mut command = fpc.limited_command(workshop);
            command.args(FLAGS.split(' ')).args([mode, "-B", &format!("-o{LIBRARY}"), root]);
            match job.attempt(&mut command)? {
                Ok(_) => return job.result(LIBRARY),
                Err(said) => first_message = first_message.or(Some(said)),
            }
        }
        let with_real_name = |line: &str| match line.split_once('(') {
            Some((file, rest)) if real_names.contains_key(file) => {
                format!("{}({rest}\n", real_names[file])
            }
            _ => format!("{line}\n"),
        };
        let said = first_message.unwrap_or_default();
        Err(job.compile_error(&said.lines().map(with_real_name).collect::<String>()))
    })?;
    Ok(Built { library, sources })
}

/// The main file with its units and include files, all in one folder, and each file's real name.
fn gather(
    tree: &SourceTree,
    main: &str,
    staged: &str,
    text: &str,
) -> Result<(Vec<File>, BTreeMap<String, String>)> {
    let units = units_by_name(tree)?;
    let (mut files, mut real_names) = (Vec::new(), BTreeMap::new());
    let mut waiting = vec![(main.to_owned(), staged.to_owned())];
    while let Some((name, staged)) = waiting.pop() {
        if real_names.contains_key(&staged) {
            continue;
        }
        if files.len() == MAX_FILES {
            return Err(bad_input!("{} uses more than {MAX_FILES} files", tree.shown(main)));
        }
        let text = if name == main { text.to_owned() } else { tree.text(&name)? };
        let source = PascalSource::new(&text);
        let find = |path: &str| {
            tree.beside(&name, path).or_else(|| tree.nearest(&name, &file_name(path.as_ref())))
        };
        let find_unit = |unit: &str| {
            let by_file =
                ["pas", "pp", "p"].iter().find_map(|ending| find(&format!("{unit}.{ending}")));
            by_file.or_else(|| units.get(unit).cloned()).filter(|_| unit != "tetrisarena")
        };
        for unit in source.used_units() {
            waiting.extend(find_unit(unit).map(|found| (found, format!("{unit}.pas"))));
        }
        let mut edits = source.toolbox_edits(|unit| find_unit(unit).is_some());
        for (range, path) in source.includes() {
            let found =
                ["", ".inc", ".pas"].iter().find_map(|ending| find(&format!("{path}{ending}")));
            if let Some(found) = found {
                let flat = found.to_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "_");
                edits.push((range, format!("{{$I {flat}.inc}}")));
                waiting.push((found, format!("{flat}.inc")));
            } else if !tree.is_trusted() && (Path::new(&path).is_absolute() || path.contains(".."))
            {
                let error = "is outside the entry; send the entry with a copy of that file";
                edits.push((range, format!("{{$fatal {path} {error}}}")));
            }
        }
        files.push(File { name: staged.clone(), bytes: source.edited(edits).into() });
        real_names.insert(staged, file_name(name.as_ref()));
    }
    Ok((files, real_names))
}

/// The tree's files by the name of the unit in them, which on a Mac need not be the file's.
fn units_by_name(tree: &SourceTree) -> Result<BTreeMap<String, String>> {
    let mut units = BTreeMap::new();
    for name in tree.names() {
        if Language::by_name(name.as_ref()) == Some(Language::Pascal)
            && let Form::Unit(unit) = PascalSource::new(&tree.text(name)?).form()
        {
            units.insert(unit.to_owned(), name.clone());
        }
    }
    Ok(units)
}

pub fn evidence(text: &str) -> Option<Evidence> {
    let source = PascalSource::new(text);
    if matches!(source.form(), Form::Library(_)) && text.contains("InitTetris") {
        return Some(Evidence::Starts);
    }
    source.declares("inittetris").then_some(Evidence::Defines)
}
