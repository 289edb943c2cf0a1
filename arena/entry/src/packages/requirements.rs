//! Reads what a Python entry asks for, and lets through only names and versions.

use anyhow::Result;
use tetris_common::bad_input;
use tetris_common::problem::quoted;
use toml::{Table, Value};

use super::plain;
use crate::language::Language;
use crate::python::notebook;
use crate::sources::{folder_of, tidy};
use crate::tree::SourceTree;

const MAX_REQUIREMENTS: usize = 500;
/// How many files one `requirements.txt` may take in with `-r`.
const MAX_FILES: usize = 10;
/// pip takes a name with one of these endings for a file.
const FILE_ENDINGS: [&str; 11] =
    [".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".tbz", ".xz", ".txz", ".tlz", ".lz"];

#[derive(Clone, Debug, Default)]
pub struct Requirements {
    /// What messages call the file that has them.
    pub shown: String,
    /// Each package's plain name, and its whole requirement.
    pub lines: Vec<(String, String)>,
}

impl Requirements {
    /// Those of the nearest `requirements.txt` or `pyproject.toml` above `main`, or else of a
    /// notebook's own `pip install` lines.
    pub fn find(tree: &SourceTree, main: &str) -> Result<Self> {
        let exists = |name: String| match tree.is_single_file() {
            true => Some(name).filter(|name| {
                tree.has_neighbours()
                    && tree.path(name).is_file()
                    && tree.may_read(&tree.path(name))
            }),
            false => tree.names().iter().find(|known| known.eq_ignore_ascii_case(&name)).cloned(),
        };
        for folder in std::path::Path::new(main).ancestors().skip(1) {
            let file = |name| exists(folder.join(name).display().to_string());
            let mut found = Self::default();
            if let Some(name) = file("requirements.txt") {
                found.read_list(tree, name, &exists)?;
            } else if let Some(name) = file("pyproject.toml") {
                found.shown = tree.shown(&name);
                found.read_project(&tree.text(&name)?)?;
            }
            if !found.lines.is_empty() {
                return Ok(found);
            }
        }
        let mut found = Self { shown: tree.shown(main), lines: Vec::new() };
        if Language::by_name(main.as_ref()) == Some(Language::Notebook) {
            notebook::read(tree, main)?.installs.iter().try_for_each(|word| found.add(word))?;
        }
        Ok(found)
    }

    fn read_list(
        &mut self,
        tree: &SourceTree,
        first: String,
        exists: &dyn Fn(String) -> Option<String>,
    ) -> Result<()> {
        let (mut files, mut next) = (vec![first], 0);
        while let Some(file) = files.get(next).cloned() {
            for (number, line) in (1..).zip(tree.text(&file)?.lines()) {
                self.shown = format!("{}, line {number}", tree.shown(&file));
                let line = format!(" {line}");
                let line = line.split(" #").next().unwrap_or_default();
                let line =
                    line.split("--hash").next().unwrap_or_default().trim_end_matches('\\').trim();
                let included = line.strip_prefix("-r").or(line.strip_prefix("--requirement"));
                let path = |name: &str| {
                    tidy(&folder_of(file.as_ref()).join(name.trim())).display().to_string()
                };
                match included.and_then(|name| exists(path(name))) {
                    Some(name) if files.contains(&name) => {}
                    Some(name) if files.len() < MAX_FILES => files.push(name),
                    _ => self.add(line)?,
                }
            }
            next += 1;
        }
        self.shown = tree.shown(&files[0]);
        Ok(())
    }

    fn read_project(&mut self, text: &str) -> Result<()> {
        let project: Table = text.parse().map_err(|error| bad_input!("{}: {error}", self.shown))?;
        let at = |keys: &[&str]| {
            keys[1..].iter().try_fold(project.get(keys[0])?, |value, key| value.get(key))
        };
        for line in at(&["project", "dependencies"]).and_then(Value::as_array).into_iter().flatten()
        {
            self.add(line.as_str().unwrap_or("?"))?;
        }
        let of_poetry = at(&["tool", "poetry", "dependencies"]).and_then(Value::as_table);
        for (name, value) in of_poetry.into_iter().flatten().filter(|(name, _)| *name != "python") {
            self.add(&match value.get("version").unwrap_or(value).as_str() {
                Some("*") => name.clone(),
                Some(exact) if exact.starts_with(|first: char| first.is_ascii_digit()) => {
                    format!("{name}=={exact}")
                }
                Some(range) => format!("{name}{}", from_poetry(range)),
                None => format!("{name} @ {value}"),
            })?;
        }
        Ok(())
    }

    /// The arena brings its own client, so a requirement of that is left out.
    pub fn add(&mut self, line: &str) -> Result<()> {
        let is_in_name = |sign: char| sign.is_ascii_alphanumeric() || "._-".contains(sign);
        let (name, rest) = line.split_at(line.find(|sign| !is_in_name(sign)).unwrap_or(line.len()));
        if line.is_empty()
            || plain(name) == "tetris-arena"
            || line.contains("subdirectory=sdk/python")
        {
            return Ok(());
        }
        let is_file = |word: &str| {
            FILE_ENDINGS.iter().any(|ending| word.to_ascii_lowercase().trim().ends_with(ending))
        };
        let is_plain = name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && rest.chars().all(|sign| is_in_name(sign) || " \t[](),;<>=!~*+'\"".contains(sign))
            && !rest.replace('\t', " ").contains(" -")
            && !line.split([';', '[']).any(is_file);
        if !is_plain {
            return Err(bad_input!(
                "{}: {} is not a package's name with its versions, such as `numpy>=2`; an entry cannot choose a URL, a path, an index or an option of pip",
                self.shown,
                quoted(line)
            ));
        }
        if self.lines.len() == MAX_REQUIREMENTS {
            return Err(bad_input!(
                "{}: the packages pass the limit of {MAX_REQUIREMENTS}",
                self.shown
            ));
        }
        self.lines.push((plain(name), line.into()));
        Ok(())
    }
}

/// Poetry's `^1.2` and `~1.2` in pip's words.
fn from_poetry(range: &str) -> String {
    let Some(least) = range.strip_prefix(['^', '~']).filter(|rest| !rest.starts_with('=')) else {
        return range.into();
    };
    let parts: Vec<_> = least.split('.').collect();
    let fixed = if range.starts_with('~') {
        2
    } else {
        1 + parts.iter().take_while(|part| **part == "0").count()
    };
    format!(">={least},=={}.*", parts[..fixed.min(parts.len())].join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_and_versions_reach_pip() {
        let add = |line| Requirements::default().add(line).is_ok();
        for line in
            ["toolz", "Num_Py >= 2, <3", "a[b,c]==1.*; sys_platform == 'linux'", "torch==2.1+cpu"]
        {
            assert!(add(line), "{line}");
        }
        for line in [
            "-e .",
            ".",
            "../a",
            "a/b",
            "a.whl",
            "A.Tar.Gz[x]",
            "a @ b",
            "git+ssh:a",
            "-i a",
            "a\t--no-binary",
            "a${HOME}",
            "a\n-e",
        ] {
            assert!(!add(line), "{line}");
        }
    }

    #[test]
    fn poetrys_ranges_keep_their_meaning() {
        let ranges = ["^1.2", "^0.3.1", "~1.2.3", "~=1.2", ">=2"].map(from_poetry);
        assert_eq!(ranges, [">=1.2,==1.*", ">=0.3.1,==0.3.*", ">=1.2.3,==1.2.*", "~=1.2", ">=2"]);
    }
}
