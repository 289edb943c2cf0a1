//! The `command` of an `entry.yaml`. Its words are a stranger's, so they bring in no file from
//! outside the entry, and nothing of the entry's is started here.

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::problem::quoted;
use tetris_sandbox::assignment;

use super::frozen::cleaned;
use super::program;
use crate::description::is_description;
use crate::packages::{self, Requirements, SEARCH_PATH};
use crate::program::{File, Kind, Program, Protocol};
use crate::python::{self, CLIENT, Modules};
use crate::sources::{file_name, tidy};
use crate::tree::SourceTree;
use crate::{installed, java, support};

/// The program that runs `words` in a copy of the entry's folder.
pub fn described(tree: &SourceTree, words: &[String], protocol: Protocol) -> Result<Program> {
    let words = super::without_env(words);
    let (variables, rest) =
        words.split_at(words.iter().take_while(|word| assignment(word).is_some()).count());
    let refuse = |why: String| bad_input!("{}: {why}", tree.shown("entry.yaml"));
    let mut rest = rest.to_vec();
    let first = rest.first().cloned().ok_or_else(|| {
        refuse("the `command` has no program; write one such as `node bot.js`".into())
    })?;
    let own = tidy(first.replace('\\', "/").as_ref()).display().to_string();
    if tree.contains(&own) {
        rest[0] = format!("./{own}");
        rest.splice(..0, python::is_source(&own).then(|| "python3".into()));
    } else if first.starts_with("/usr/") || first.starts_with("/bin/") {
        rest[0] = file_name(first.as_ref());
    } else if first.contains('/') {
        return Err(refuse(format!(
            "the entry has no file {}; name one of its files, or an installed program such as `node`",
            quoted(&first)
        )));
    }

    let files = tree.read_all(tree.names().iter().filter(|name| !is_description(name)))?;
    let mut files: Vec<_> = files
        .into_iter()
        .map(|File { name, bytes }| File { bytes: cleaned(name.as_ref(), bytes), name })
        .collect();
    let mut modules = Modules::default();
    for file in files.iter().filter(|file| python::is_source(&file.name)) {
        modules.insert(file.name.clone(), file.bytes.clone())?;
    }
    modules.resolve_among_files();
    let mut variables = variables.to_vec();
    if !rest[0].starts_with("./") {
        let found = which::which(&rest[0]).map_err(|_| refuse(format!("the program {} is not installed on this machine; ask the organiser for it, or send a program that is built already", quoted(&rest[0]))))?;
        let launcher = program::installed(&rest[0], &found, ".".as_ref())?;
        let of_python = launcher.python.iter().flat_map(|python| python.dependencies(&modules));
        files.extend(installed::fingerprint(&Vec::from_iter(of_python.chain(launcher.installed)))?);
        rest[0] = launcher.python.map_or(rest[0].clone(), |python| python.word);
    }
    if rest[0] == "java" {
        rest.splice(1..1, java::JAVA_FLAGS.iter().map(|flag| flag.to_string()));
    }
    if modules.sources().next().is_some() {
        let imports: Vec<_> = modules.unresolved().collect();
        files.extend(packages::python_lock(
            &Requirements::find(tree, "entry.yaml")?,
            &imports,
            &tree.reach().packages,
        )?);
        if modules.mention(CLIENT) {
            files.retain(|file| !support::is_ours(&file.name));
            files.extend(support::python_files());
        }
        let given = variables.iter().filter_map(|word| word.strip_prefix("PYTHONPATH="));
        let path: Vec<_> = given.chain([".", SEARCH_PATH]).collect();
        variables.push(format!("PYTHONPATH={}", path.join(":")));
    }
    files.extend(packages::node_lock(tree)?);
    Program::stage(Kind::Command { words: [variables, rest].concat(), protocol }, files)
}
