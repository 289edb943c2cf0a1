//! A command that runs `java`: its class path, its options and the client.

use std::path::Path;

use anyhow::Result;

use super::frozen::{Frozen, Word};
use crate::java;
use crate::program::File;
use crate::sources::{files_under, names_in, tidy};

const PATH_OPTIONS: [&str; 5] = ["-cp", "-classpath", "--class-path", "-p", "--module-path"];

/// The arena's options, and then the command's own arguments.
pub fn arguments(
    frozen: &mut Frozen,
    arguments: &[String],
    class_path_variable: Option<&str>,
) -> Result<Vec<Word>> {
    // The contestant's own options come later, and so win; but two collectors are an error.
    let chooses_collector =
        arguments.iter().any(|word| word.starts_with("-XX:+Use") && word.ends_with("GC"));
    let flags = java::JAVA_FLAGS.iter().filter(|flag| !(chooses_collector && flag.ends_with("GC")));
    let mut words: Vec<Word> = flags.map(|flag| Word::from(*flag)).collect();

    let (mut rest, mut paths) = (arguments.iter().peekable(), Vec::new());
    let mut own = Vec::new();
    while let Some(option) = rest.next_if(|word| word.starts_with('-') && *word != "-jar") {
        let (name, value) = option.split_once('=').unzip();
        match (name.unwrap_or(option), value) {
            (name, Some(value)) if PATH_OPTIONS.contains(&name) => paths.push((name, value)),
            (name, None) if PATH_OPTIONS.contains(&name) => {
                paths.push((name, rest.next().map_or("", String::as_str)));
            }
            _ => own.push(super::argument(frozen, option)?),
        }
    }
    let names_class = rest.peek().is_some_and(|word| {
        frozen.folder.join(word.replace('.', "/")).with_extension("class").is_file()
    });
    if paths.is_empty() {
        paths.extend(class_path_variable.or(names_class.then_some(".")).map(|path| ("-cp", path)));
    }
    for argument in rest {
        own.push(super::argument(frozen, argument)?);
    }
    let paths = paths.into_iter().map(|(option, path)| Ok((option, search_path(frozen, path)?)));
    let paths = paths.collect::<Result<Vec<_>>>()?;

    let as_file = |(path, bytes): (&Path, &[u8])| File {
        name: path.to_string_lossy().into(),
        bytes: bytes.into(),
    };
    let uses_client = frozen.files().map(as_file).any(|file| java::uses_client(&file));
    if uses_client {
        frozen.insert_all(&frozen.folder.clone(), java::client_classes()?)?;
    }
    for (option, path) in paths {
        words.extend([option.into(), if uses_client { path.text(":.") } else { path }]);
    }
    words.extend(own);
    Ok(words)
}

/// Freezes the jars and folders of a path such as `classes:lib/*`.
fn search_path(frozen: &mut Frozen, path: &str) -> Result<Word> {
    let mut word = Word::default();
    for (index, entry) in path.split(':').enumerate() {
        word = word.text(if index == 0 { "" } else { ":" });
        let wildcard = entry.strip_suffix('*');
        let place = frozen.folder.join(super::expand_home(wildcard.unwrap_or(entry)));
        let files: Vec<_> = if wildcard.is_some() {
            let jars = names_in(&place).into_iter().filter(|name| name.ends_with(".jar"));
            jars.map(|name| place.join(name)).collect()
        } else {
            // The manifest's folder holds more than this contestant.
            let is_shared = frozen.folder.starts_with(tidy(&place));
            let is_for_java = |file: &Path| {
                file.extension().is_some_and(|ending| ending == "class" || ending == "properties")
            };
            files_under(&place).filter(|file| !is_shared || is_for_java(file)).collect()
        };
        files.iter().try_for_each(|file| frozen.add(file))?;
        word = match (files.is_empty(), wildcard) {
            (true, _) => word.text(entry),
            (false, Some(_)) => word.path(&place).text("/*"),
            (false, None) => word.path(&place),
        };
    }
    Ok(word)
}
