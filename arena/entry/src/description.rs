//! Reads `entry.yaml`, in which an entry gives its name, its author and its command.

use std::path::Path;

use anyhow::Result;
use serde_yaml::{Mapping, Value};
use tetris_common::text;
use tetris_common::yaml::with_plain_spaces;

use super::tree::{Reach, SourceTree, is_archive};
use crate::program::Protocol;

const FILE_NAMES: [&str; 2] = ["entry.yaml", "entry.yml"];
const KEYS: [&str; 5] = ["name", "author", "main", "command", "protocol"];
const EXAMPLE: &str = "write lines such as `name: Stacker` and `author: Ada Lovelace`, with quotes around a value that has `:` or `@`";
const MAX_BYTES: usize = 4096;
const MAX_CHARACTERS: usize = 200;

/// What an entry says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub name: Option<String>,
    pub author: Option<String>,
    /// The file to play, for an entry that holds several contestants.
    pub main: Option<String>,
    /// A program that speaks the protocol, and its arguments.
    pub command: Option<Vec<String>>,
    /// What that program speaks.
    pub protocol: Protocol,
    /// What was ignored, and the fix. A mistake here does not keep an entry from playing.
    pub note: Option<String>,
}

/// The description in a folder or an archive. It is empty if the entry has none.
pub fn describe(path: &Path) -> Result<Description> {
    if !path.is_dir() && !is_archive(path) {
        return Ok(Description::default());
    }
    // The user's own folder may have links to anywhere. The description itself is never such a link.
    let is_plain_file =
        |name: &&str| path.join(name).symlink_metadata().is_ok_and(|found| found.is_file());
    match FILE_NAMES.into_iter().find(is_plain_file) {
        Some(name) => {
            Description::read(&SourceTree::open(&path.join(name), &Reach::OWN_FILES)?, name)
        }
        None => Description::from_tree(&SourceTree::open(path, &Reach::OWN_FILES)?),
    }
}

impl Description {
    pub(super) fn from_tree(tree: &SourceTree) -> Result<Self> {
        match tree
            .names()
            .iter()
            .find(|name| is_description(name))
            .filter(|_| !tree.is_single_file())
        {
            Some(name) => Self::read(tree, name),
            None => Ok(Self::default()),
        }
    }

    fn read(tree: &SourceTree, name: &str) -> Result<Self> {
        let mut description = Self::parse(&tree.text(name)?);
        description.note = description.note.map(|problem| format!("{name}: {problem}"));
        Ok(description)
    }

    fn parse(source: &str) -> Self {
        let ignored = |why: String| Self {
            note: Some(format!("it is ignored, because {why}")),
            ..Self::default()
        };
        if source.len() > MAX_BYTES {
            return ignored(format!("it is larger than the limit of {} KiB", MAX_BYTES >> 10));
        }
        let fields = match serde_yaml::from_str::<Option<Mapping>>(&with_plain_spaces(source)) {
            Ok(fields) => fields.unwrap_or_default(),
            Err(error) => return ignored(format!("it is not valid YAML ({error}); {EXAMPLE}")),
        };
        let mut description = Self::default();
        for (key, value) in fields {
            if let Err(problem) =
                description.set(&key.as_str().unwrap_or_default().to_lowercase(), &value)
            {
                description.note.get_or_insert(problem);
            }
        }
        description
    }

    fn set(&mut self, key: &str, value: &Value) -> Result<(), String> {
        let field = match key {
            "name" => &mut self.name,
            "author" | "authors" => &mut self.author,
            "main" => &mut self.main,
            "protocol" => {
                let typed = line(value).unwrap_or_default();
                let found = Protocol::NAMES.iter().find(|it| it.0.eq_ignore_ascii_case(&typed));
                self.protocol = found.ok_or("`protocol` must be `tbp` or `arena`")?.1;
                return Ok(());
            }
            "command" => {
                let words = match value {
                    Value::Sequence(items) => items.iter().map(line).collect(),
                    _ => line(value).and_then(|line| shlex::split(&line)),
                };
                let words = words.filter(|words| !words.concat().contains('\0'));
                let words = words.ok_or(
                    "`command` must be a program and its arguments, such as `node bot.js`",
                )?;
                self.command = Some(words).filter(|words| !words.is_empty());
                return Ok(());
            }
            // Entrants add keys of their own, such as `email`. A typing mistake is reported.
            _ => {
                let near = KEYS
                    .iter()
                    .find(|known| key != "mail" && strsim::osa_distance(key, known) == 1);
                return near.map_or(Ok(()), |known| {
                    Err(format!("`{key}` is not a key; did you mean `{known}`?"))
                });
            }
        };
        let line = line(value)
            .filter(|line| line.chars().count() <= MAX_CHARACTERS)
            .filter(|line| text::printable(line) == **line)
            .ok_or_else(|| {
                format!("`{key}` must be one line of at most {MAX_CHARACTERS} characters")
            })?;
        *field = Some(line).filter(|line| !line.is_empty());
        Ok(())
    }
}

pub(super) fn is_description(name: &str) -> bool {
    FILE_NAMES.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// A list is for a team of authors.
fn line(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Bool(word) => Some(word.to_string()),
        Value::Number(number) => Some(number.to_string()),
        Value::String(text) => Some(text.trim().into()),
        Value::Sequence(items) => {
            Some(items.iter().map(line).collect::<Option<Vec<_>>>()?.join(", "))
        }
        Value::Mapping(_) | Value::Tagged(_) => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_description_is_read_as_people_write_it() {
        for (source, name, author) in [
            ("", None, None),
            ("name:\u{a0}a\nauthor:\tB", Some("a"), Some("B")),
            ("# nothing yet\nname:\n", None, None),
            ("Name: 2001\nAUTHOR: ' Zoë '\nemail: z@example.org", Some("2001"), Some("Zoë")),
            ("{\"name\": \"a\", \"authors\": [\"B\", \"C\"]}", Some("a"), Some("B, C")),
        ] {
            let read = Description::parse(source);
            assert_eq!((read.name.as_deref(), read.author.as_deref()), (name, author), "{source}");
        }
    }

    #[test]
    fn a_wrong_description_gets_a_note_with_the_fix() {
        for (source, words) in [
            ("Ada Lovelace", "write lines such as"),
            ("name: a\nname: b", "duplicate"),
            ("name: a: b", "line 1"),
            ("auther: Ada", "did you mean `author`?"),
            ("name: \"a\\nb\"", "one line"),
            ("name: {a: b}", "one line"),
            (&format!("name: {}", "a".repeat(201)), "200 characters"),
            (&"#".repeat(5000), "4 KiB"),
        ] {
            let problem = Description::parse(source).note.unwrap();
            assert!(problem.contains(words), "{source}: {problem}");
        }
    }
}
