//! Freezes what a `command:` reads, so that it has a version and can be confined to its own files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::language::{self, Language};
use super::sources::{
    self, MAX_BYTES, MAX_FILES, below, common_folder, file_name, folder_of, tidy,
};
use super::{java, python, support};
use crate::bad_input;
use crate::common::text;
use crate::model::program::{File, Kind, Program};

/// Where files from beyond the manifest's folder go.
const OUTSIDE: &str = "_outside";

/// The program that runs `words` with a copy of the files that they and `files` name. Relative
/// names start at `folder`.
pub fn command(words: &[String], files: &[PathBuf], folder: &Path) -> Result<Program> {
    let Some((first, arguments)) = words.split_first() else {
        return Err(bad_input!(
            "the command is empty; write it as a list, such as [python3, bot.py]"
        ));
    };
    let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let mut frozen = Frozen { folder: tidy(&std::path::absolute(folder)?), files: BTreeMap::new() };
    let mut words = frozen.program(first)?;
    for argument in arguments {
        words.push(frozen.argument(argument, words.len() == 1)?);
    }
    for file in files {
        frozen.add_listed(file)?;
    }
    let (mut words, mut files) = frozen.named(&words);
    add_clients(&mut words, &mut files)?;
    Program::stage(Kind::Command { words }, files)
}

/// A word of the command. It may end in a frozen file, whose name is known only once all are.
struct Word(String, Option<PathBuf>);

struct Frozen {
    /// Absolute, as are the files' paths.
    folder: PathBuf,
    files: BTreeMap<PathBuf, Vec<u8>>,
}

impl Frozen {
    /// An installed program stays where it is. One of the contestant's own is frozen.
    fn program(&mut self, word: &str) -> Result<Vec<Word>> {
        let path = self.folder.join(word);
        let is_python = python::is_interpreter(word);
        if !word.contains('/') && !path.is_file() {
            let found = which::which(word).map_err(|_| {
                let fix = if word.contains(' ') {
                    "give each word as an item of its own, as in [python3, bot.py]"
                } else {
                    "install it, or give its path"
                };
                bad_input!("the program `{word}` is not on PATH; {fix}")
            })?;
            let word = if is_python {
                python::interpreter(word, &found, &self.folder)?
            } else {
                word.into()
            };
            return Ok(vec![Word(word, None)]);
        }
        language::must_exist(&path)?;
        let whole = tidy(&path).to_string_lossy().into_owned();
        if is_python {
            return Ok(vec![Word(python::interpreter(&whole, &path, &self.folder)?, None)]);
        }
        if folder_of(&path).ends_with("bin") && !tidy(&path).starts_with(&self.folder) {
            return Ok(vec![Word(whole, None)]);
        }
        let own = Word("./".into(), Some(self.add(&path)?));
        if Language::by_name(&path) == Some(Language::Python) {
            return Ok(vec![Word(python::default_interpreter(&self.folder)?, None), own]);
        }
        Ok(vec![own])
    }

    /// A file counts whether it is the whole word or the value of `--option=`.
    fn argument(&mut self, word: &str, follows_program: bool) -> Result<Word> {
        let value =
            word.split_once('=').filter(|_| word.starts_with('-')).map_or(word, |pair| pair.1);
        let path = self.folder.join(value);
        if path.is_file() {
            let lead = if value.starts_with("./") { "./" } else { "" };
            let start = format!("{}{lead}", &word[..word.len() - value.len()]);
            return Ok(Word(start, Some(self.add(&path)?)));
        }
        if follows_program && !word.starts_with('-') && Language::by_name(&path).is_some() {
            language::must_exist(&path)?;
        }
        Ok(Word(word.into(), None))
    }

    fn add_listed(&mut self, listed: &Path) -> Result<()> {
        let path = self.folder.join(listed);
        language::must_exist(&path)?;
        sources::files_under(&path).try_for_each(|file| self.add(&file).map(drop))
    }

    /// Data is taken byte for byte. A script is cleaned, as interpreters stumble over a BOM or CRLF.
    fn add(&mut self, file: &Path) -> Result<PathBuf> {
        let path = tidy(file);
        if self.files.contains_key(&path) {
            return Ok(path);
        }
        if Language::by_name(file) == Some(Language::Python) {
            let sources = python::gather(file)?;
            let depth = Path::new(&sources.main).components().count();
            let root = path.ancestors().nth(depth).unwrap_or(&self.folder);
            self.files
                .extend(sources.files.into_iter().map(|file| (root.join(file.name), file.bytes)));
        } else {
            let bytes = sources::read_bytes(file)?;
            let is_script = text::decode(&bytes[..bytes.len().min(8)]).starts_with("#!")
                || file.extension().is_some_and(|ending| ending == "sh" || ending == "java");
            // A program may carry an archive after its first lines.
            let cleaned =
                is_script.then(|| text::decode(&bytes)).filter(|text| !text.contains('\0'));
            self.files.insert(path.clone(), cleaned.map_or(bytes, String::into_bytes));
        }
        let bytes: usize = self.files.values().map(Vec::len).sum();
        if self.files.len() > MAX_FILES || bytes as u64 > MAX_BYTES {
            return Err(bad_input!(
                "with {}, its files pass the limit of {MAX_FILES} files or {} MiB; list only what it reads",
                file.display(),
                MAX_BYTES >> 20
            ));
        }
        Ok(path)
    }

    /// The words and the files, with names that start at the program's folder.
    fn named(self, words: &[Word]) -> (Vec<String>, Vec<File>) {
        let outside: Vec<_> =
            self.files.keys().filter(|path| !path.starts_with(&self.folder)).cloned().collect();
        let outside_root =
            outside.first().map(|first| common_folder(folder_of(first), outside.iter()));
        let name = |path: &Path| match &outside_root {
            Some(root) if !path.starts_with(&self.folder) => {
                format!("{OUTSIDE}/{}", below(root, path))
            }
            _ => below(&self.folder, path),
        };
        let word = |Word(start, file): &Word| {
            format!("{start}{}", file.as_deref().map(name).unwrap_or_default())
        };
        let files = self.files.into_iter().map(|(path, bytes)| File { name: name(&path), bytes });
        (words.iter().map(word).collect(), files.collect())
    }
}

/// Puts a client where Python or Java will look for it, if the contestant names it.
fn add_clients(words: &mut Vec<String>, files: &mut Vec<File>) -> Result<()> {
    let mut clients = Vec::new();
    let is_python = |file: &&File| Language::by_name(file.name.as_ref()) == Some(Language::Python);
    if files.iter().filter(is_python).any(python::uses_client) {
        let scripts = files
            .iter()
            .filter(is_python)
            .filter(|file| words.iter().any(|word| word.trim_start_matches("./") == file.name));
        // Python looks beside a script, and with `-m` in the working folder.
        for folder in
            scripts.filter_map(|script| Path::new(&script.name).parent()).chain(["".as_ref()])
        {
            clients.extend(support::python_files().into_iter().map(|File { name, bytes }| File {
                name: folder.join(name).to_string_lossy().into(),
                bytes,
            }));
        }
    }
    if file_name(words[0].as_ref()) == "java" {
        // The contestant's own options come later, and so win; but two collectors are an error.
        let chooses_collector =
            words.iter().any(|word| word.starts_with("-XX:+Use") && word.ends_with("GC"));
        let flags =
            java::JAVA_FLAGS.iter().filter(|flag| !(chooses_collector && flag.ends_with("GC")));
        words.splice(1..1, flags.map(|flag| flag.to_string()));
        if files.iter().any(java::uses_client) {
            clients.extend(java::client_classes()?);
        }
    }
    for client in clients {
        files.retain(|file| file.name != client.name);
        files.push(client);
    }
    Ok(())
}
