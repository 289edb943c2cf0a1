//! Freezes a Python contestant with its modules and data, and chooses its interpreter.

mod data;
mod interpreter;
mod modules;
pub(super) mod notebook;

use std::path::{Path, PathBuf};

use anyhow::Result;

pub(super) use self::interpreter::Interpreter;
use self::interpreter::environments_in;
pub(super) use self::modules::{CLIENT, Modules, is_source};
use super::sources::{below, folder_of};
use super::{SourceTree, installed, support};
use crate::Trust;
use crate::language::Language;
use crate::packages::{self, Requirements, SEARCH_PATH};
use crate::program::{Kind, Program};

/// The text of a source file, or the code of a notebook.
pub fn source(tree: &SourceTree, name: &str) -> Result<String> {
    match Language::by_name(name.as_ref()) {
        Some(Language::Notebook) => Ok(notebook::read(tree, name)?.source),
        _ => tree.text(name),
    }
}

/// `file` is the name in `tree` of the file to run.
pub fn build(tree: &SourceTree, file: &str) -> Result<Program> {
    let is_notebook = Language::by_name(file.as_ref()) == Some(Language::Notebook);
    let (mut modules, main) = match (tree.has_neighbours(), is_notebook) {
        (true, false) => gather_beside(&tree.path(file), tree.origin())?,
        (false, false) => (gather_tree(tree, Modules::default())?, file.to_owned()),
        (_, true) => gather_notebook(tree, file)?,
    };
    let reached = modules.reached_from(&main);
    let mention = |word| reached.iter().any(|text| text.contains(word));
    let needs_client = mention(CLIENT) || !(mention("stdin") || mention("input("));

    let (python, has_own_environment) = choose_interpreter(tree, &mut modules)?;
    let imports: Vec<_> = modules.unresolved().collect();
    // The list beside a lone file may be another program's, so what is installed comes first.
    let is_provided = has_own_environment
        || tree.has_neighbours()
            && imports.iter().all(|name| python.has(name) || python.is_standard(name));
    let lock = match is_provided || tree.reach().packages.is_off() {
        true => None,
        false => packages::python_lock(
            &Requirements::find(tree, file)?,
            &imports,
            &tree.reach().packages,
        )?,
    };
    let mut words = Vec::from_iter(search_path(&modules, &main, needs_client, lock.is_some()));
    words.extend([python.word.clone(), "-B".into()]);
    match package_of(&modules, &main) {
        _ if needs_client => {
            let run = format!("__import__('{CLIENT}')._run(__import__('sys').argv[1])");
            words.extend(["-c".into(), run, format!("./{main}")]);
        }
        Some(package) => {
            let path = below(folder_of_name(package), &Path::new(&main).with_extension(""));
            words.extend(["-m".into(), path.replace('/', ".")]);
        }
        None => words.push(format!("./{main}")),
    }
    let fingerprint = installed::fingerprint(&python.dependencies(&modules))?;
    let mut files = modules.into_files();
    files.extend(fingerprint.into_iter().chain(lock));
    if needs_client {
        files.extend(support::python_files());
    }
    Program::stage(Kind::command(words), files)
}

/// All of a folder's or an archive's source and data.
fn gather_tree(tree: &SourceTree, mut modules: Modules) -> Result<Modules> {
    let names = tree.names().iter().map(String::as_str);
    let code = names.filter(|name| is_source(name) || name.ends_with(".so"));
    for name in code.chain(tree.data_names()) {
        modules.insert(name.into(), tree.bytes(name)?)?;
    }
    modules.resolve_among_files();
    Ok(modules)
}

/// A notebook's code as a file of its own, with what that needs, and that file's name.
fn gather_notebook(tree: &SourceTree, name: &str) -> Result<(Modules, String)> {
    let (mut modules, main) = (Modules::default(), format!("{name}.py"));
    modules.insert(main.clone(), source(tree, name)?.into())?;
    if !tree.has_neighbours() {
        return Ok((gather_tree(tree, modules)?, main));
    }
    modules.resolve(&[tree.root().into()], |_, _| true)?;
    data::add_named(&mut modules, tree.root())?;
    Ok((modules, main))
}

/// One file with what it imports and the data that it names, and the file's name among them.
/// `link` is the path by which the user named it.
fn gather_beside(file: &Path, link: &Path) -> Result<(Modules, String)> {
    let file = file.canonicalize()?;
    let (text, folder) = (super::sources::read_text(&file)?, folder_of(&file));
    let packages = folder.ancestors().take_while(|folder| folder.join("__init__.py").is_file());
    let names_package = |package: &&Path| {
        let is_inside = |module: &&str| module.starts_with('.') || top_is(module, package);
        modules::imports(&text).iter().any(is_inside)
    };
    let package = packages.last().filter(names_package);
    let root = package.map_or(folder, folder_of);

    let (mut modules, main) = (Modules::default(), below(root, &file));
    modules.read(main.clone(), &file)?;
    if let Some(package) = package {
        modules.require(&below(root, package));
    }
    let folders = [root.to_owned(), folder_of(link).to_owned()];
    modules.resolve(&folders, |_, _| true)?;
    folders.iter().try_for_each(|folder| data::add_named(&mut modules, folder))?;
    Ok((modules, main))
}

fn top_is(module: &str, package: &Path) -> bool {
    module.split('.').next().is_some_and(|top| package.ends_with(top))
}

/// The Python on `PATH`, or that of an environment in the entry's folder that has what the entry
/// imports, and whether there is such an environment. Modules that the chosen interpreter could not
/// read are added to `modules`.
fn choose_interpreter(tree: &SourceTree, modules: &mut Modules) -> Result<(Interpreter, bool)> {
    let is_lone_stranger = tree.is_single_file() && !tree.has_neighbours();
    let top = if tree.root().starts_with(tree.origin()) { tree.origin() } else { tree.root() };
    let folders = tree.root().ancestors().take_while(|folder| folder.starts_with(top));
    let environments: Vec<_> =
        folders.filter(|_| !is_lone_stranger).flat_map(environments_in).collect();
    // An environment decides what the sandbox may read, so one that was sent is never run.
    let may_run = |environment: &&PathBuf| match tree.reach().trust {
        Trust::Received => false,
        Trust::Named => interpreter::is_self_contained(environment),
        Trust::Full => true,
    };
    let mut own =
        environments.iter().filter(may_run).filter_map(|it| Interpreter::of_environment(it));
    let is_useful = |python: &Interpreter| modules.unresolved().any(|name| python.has(name));
    let own = own.find(is_useful);
    let has_own = own.is_some();
    let python = match own {
        Some(python) => python,
        None => Interpreter::on_path(if tree.is_trusted() { tree.root() } else { ".".as_ref() })?,
    };

    let root = top.canonicalize()?;
    let is_inside = |file: &Path| file.canonicalize().is_ok_and(|file| file.starts_with(&root));
    let sites: Vec<_> = environments.iter().flat_map(|folder| interpreter::sites(folder)).collect();
    modules.resolve(&sites, |name, file| !python.has(name) && is_inside(file))?;
    if tree.reach().trust != Trust::Received {
        // The links in an entry's own environment could name any folder.
        let may_take = |file: &Path| !has_own || is_inside(file) || tree.may_read(file);
        modules.resolve(&python.editable_folders(), |name, file| {
            !python.has(name) && may_take(file)
        })?;
    }
    Ok((python, has_own))
}

/// The outermost package that holds this file.
fn package_of<'a>(modules: &Modules, file: &'a str) -> Option<&'a Path> {
    let is_package =
        |folder: &&Path| modules.contains(&format!("{}/__init__.py", folder.display()));
    Path::new(file).ancestors().skip(1).take_while(is_package).last()
}

/// Empty for a name at the top.
fn folder_of_name(name: &Path) -> &Path {
    name.parent().unwrap_or(name)
}

/// A `PYTHONPATH=` word, if imports may start in other folders than the main file's.
fn search_path(
    modules: &Modules,
    main: &str,
    needs_client: bool,
    has_packages: bool,
) -> Option<String> {
    let main_folder = folder_of_name(main.as_ref());
    let has_src = modules.sources().any(|(name, _)| name.starts_with("src/"));
    if main_folder.as_os_str().is_empty() && !has_src && !has_packages {
        return None;
    }
    let folders = [
        package_of(modules, main).map(folder_of_name),
        // The client adds this folder itself.
        (!needs_client).then_some(main_folder),
        Some("".as_ref()),
        has_src.then_some("src".as_ref()),
        has_packages.then_some(SEARCH_PATH.as_ref()),
    ];
    let folders = folders.into_iter().flatten().map(|folder| Path::new(".").join(folder));
    Some(format!("PYTHONPATH={}", std::env::join_paths(folders).ok()?.display()))
}
