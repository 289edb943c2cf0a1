//! Reads `entry.yaml`, in which an entry gives its name and its author.

use std::path::Path;

use anyhow::Result;
use serde_yaml::{Mapping, Value};
use tetris_common::yaml::with_plain_spaces;
use tetris_common::{bad_input, text};

use super::tree::{Reach, SourceTree, is_archive};

const FILE_NAMES: [&str; 2] = ["entry.yaml", "entry.yml"];
const KEYS: [&str; 3] = ["name", "author", "main"];
const EXAMPLE: &str = "write lines such as `name: Stacker` and `author: Ada Lovelace`";
const MAX_BYTES: usize = 4096;
const MAX_CHARACTERS: usize = 200;

/// What an entry says about itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Description {
    pub name: Option<String>,
    pub author: Option<String>,
    /// The file to play, for an entry that holds several contestants.
    pub main: Option<String>,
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
        let is_description =
            |name: &&String| FILE_NAMES.iter().any(|known| name.eq_ignore_ascii_case(known));
        match tree.names().iter().find(is_description).filter(|_| !tree.is_single_file()) {
            Some(name) => Self::read(tree, name),
            None => Ok(Self::default()),
        }
    }

    fn read(tree: &SourceTree, name: &str) -> Result<Self> {
        Self::parse(&tree.text(name)?)
            .map_err(|problem| bad_input!("{}: {problem}", tree.shown(name)))
    }

    fn parse(source: &str) -> Result<Self, String> {
        if source.len() > MAX_BYTES {
            return Err(format!("it is larger than the limit of {} KiB", MAX_BYTES >> 10));
        }
        let fields: Option<Mapping> = serde_yaml::from_str(&with_plain_spaces(source))
            .map_err(|error| format!("{error}; {EXAMPLE}"))?;
        let mut description = Self::default();
        for (key, value) in fields.unwrap_or_default() {
            let key = key.as_str().unwrap_or_default().to_lowercase();
            let field = match key.as_str() {
                "name" => &mut description.name,
                "author" | "authors" => &mut description.author,
                "main" => &mut description.main,
                // Entrants add keys of their own, such as `email`. A typing mistake is reported.
                _ => match KEYS.iter().find(|known| strsim::osa_distance(&key, known) == 1) {
                    Some(known) if key != "mail" => {
                        return Err(format!("`{key}` is not a key; did you mean `{known}`?"));
                    }
                    _ => continue,
                },
            };
            let line = line(&value)
                .filter(|line| line.chars().count() <= MAX_CHARACTERS)
                .filter(|line| text::printable(line) == **line)
                .ok_or_else(|| {
                    format!("`{key}` must be one line of at most {MAX_CHARACTERS} characters")
                })?;
            *field = Some(line).filter(|line| !line.is_empty());
        }
        Ok(description)
    }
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
            let read = Description::parse(source).unwrap();
            assert_eq!((read.name.as_deref(), read.author.as_deref()), (name, author), "{source}");
        }
    }

    #[test]
    fn a_wrong_description_is_refused_with_the_fix() {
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
            let problem = Description::parse(source).unwrap_err();
            assert!(problem.contains(words), "{source}: {problem}");
        }
    }
}
