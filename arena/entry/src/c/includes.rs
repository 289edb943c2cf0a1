//! Follows `#include` lines through a source tree.
//!
//! An author's compiler had a search path, and perhaps ignored letter case. Here each line is
//! resolved once and rewritten to name its file exactly, so the compiler needs neither.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use tetris_common::bad_input;

use super::stand_ins;
use crate::program::File;
use crate::sources::{MAX_BYTES, MAX_FILES, file_name, relative_path};
use crate::tokens;
use crate::tree::SourceTree;

/// A source file or a header.
pub struct Text {
    pub content: String,
    includes: Vec<Include>,
}

struct Include {
    /// The directive's name with its quotes or angle brackets.
    name: Range<usize>,
    /// From the `#` to the end of the name.
    directive: Range<usize>,
    target: Target,
}

enum Target {
    Local(String),
    StandIn(File),
    /// A file elsewhere on the machine, which the entry may not use.
    Outside,
}

/// Files by their name in the tree, with all that they include.
pub struct Texts<'a> {
    tree: &'a SourceTree,
    /// The project's `-I` folders, from the tree's root.
    search_path: &'a [String],
    generated: &'a [File],
    texts: BTreeMap<String, Text>,
    bytes: usize,
}

impl<'a> Texts<'a> {
    pub fn new(tree: &'a SourceTree, search_path: &'a [String], generated: &'a [File]) -> Self {
        Self { tree, search_path, generated, texts: BTreeMap::new(), bytes: 0 }
    }

    /// Reads a file and all that it includes, and returns their names.
    pub fn read(&mut self, name: &str) -> Result<Vec<String>> {
        let (mut reached, mut next) = (vec![name.to_owned()], 0);
        while let Some(name) = reached.get(next).cloned() {
            if !self.texts.contains_key(&name) {
                self.load(&name)?;
            }
            for include in &self.texts[&name].includes {
                if let Target::Local(target) = &include.target
                    && !reached.contains(target)
                {
                    reached.push(target.clone());
                }
            }
            next += 1;
        }
        Ok(reached)
    }

    /// The content of a file that has been read.
    pub fn content(&self, name: &str) -> &str {
        &self.texts[name].content
    }

    /// These files as the compiler gets them, and the stand-ins that they use.
    pub fn stage<'n>(
        &self,
        names: impl Iterator<Item = &'n String>,
        staged: impl Fn(&str) -> String,
    ) -> Vec<File> {
        let mut files = BTreeMap::new();
        for name in names {
            let (text, own_name) = (&self.texts[name], staged(name));
            let mut content = text.content.clone();
            for Include { name, directive, target } in text.includes.iter().rev() {
                match target {
                    Target::Local(target) => {
                        let folder = Path::new(&own_name).with_file_name("");
                        let path = relative_path(&folder, staged(target).as_ref());
                        content.replace_range(name.clone(), &format!("\"{}\"", path.display()));
                    }
                    Target::StandIn(file) => {
                        let path = format!("{}/{}", stand_ins::FOLDER, file.name);
                        files.insert(path, file.bytes.clone());
                        content.replace_range(name.clone(), &format!("<{}>", file.name));
                    }
                    // The preprocessor knows whether the line counts, or is inside an `#if 0`.
                    Target::Outside => {
                        let spelled = text.content[name.clone()].to_owned();
                        let error = format!(
                            "#error {spelled} is outside the entry; send the entry as a folder \
                             with a copy of that file in it"
                        );
                        content.replace_range(directive.clone(), &error);
                    }
                }
            }
            files.insert(own_name, content.into_bytes());
        }
        files.into_iter().map(|(name, bytes)| File { name, bytes }).collect()
    }

    fn load(&mut self, name: &str) -> Result<()> {
        let content = match self.generated.iter().find(|file| file.name == name) {
            Some(file) => String::from_utf8_lossy(&file.bytes).into_owned(),
            None => self.tree.text(name)?,
        };
        self.bytes += content.len();
        if self.texts.len() == MAX_FILES || self.bytes as u64 > MAX_BYTES {
            return Err(bad_input!(
                "{} has more than the limit of {MAX_FILES} files or {} MiB of C and C++",
                self.tree.origin().display(),
                MAX_BYTES >> 20
            ));
        }
        let resolve = |(directive, spelling, is_macro): (Range<usize>, Range<usize>, bool)| {
            let is_quoted = content[spelling.clone()].starts_with('"');
            let spelled = &content[spelling.start + 1..spelling.end - 1];
            let target = match is_macro {
                true => self.macro_target(name, spelled),
                false => self.target(name, spelled, is_quoted),
            };
            Some(Include { name: spelling, directive, target: target? })
        };
        let includes = directives(&content).filter_map(resolve).collect();
        self.texts.insert(name.into(), Text { content, includes });
        Ok(())
    }

    /// A header's name in a `#define` may be included through that macro.
    fn macro_target(&self, from: &str, spelled: &str) -> Option<Target> {
        let extension = Path::new(spelled).extension()?.to_str()?.to_ascii_lowercase();
        let is_code = extension.starts_with('h') && extension != "html"
            || ["c", "cpp", "inc", "inl", "def"].contains(&extension.as_str());
        self.target(from, spelled, true)
            .filter(|found| is_code && !matches!(found, Target::Outside))
    }

    /// `None` leaves the line to the compiler.
    fn target(&self, from: &str, spelled: &str, is_quoted: bool) -> Option<Target> {
        let path = portable(spelled);
        let base = file_name(path.as_ref());
        let beside = || self.tree.beside(from, &path).filter(|_| is_quoted);
        let on_search_path = || {
            let find = |folder| self.tree.beside("Makefile", &format!("{folder}/{path}"));
            self.search_path.iter().find_map(find)
        };
        let generated = || {
            let found = self.generated.iter().find(|file| Path::new(&file.name).ends_with(&base));
            found.map(|file| file.name.clone())
        };
        if path.starts_with('/') && self.tree.is_trusted() && Path::new(&path).is_file() {
            return None;
        }
        if let Some(name) = beside().or_else(on_search_path).or_else(generated) {
            return Some(Target::Local(name));
        }
        let is_absolute = path.starts_with('/') || path.get(1..3) == Some(":/");
        let escapes = is_absolute || path.split('/').any(|part| part == "..");
        if path.starts_with("/usr/include/") && !path.contains("..") {
            return None;
        }
        // A header such as `Time.h` or `Types.h` is the author's own only if it is in quotes.
        let stand_in = stand_ins::header(&path);
        let is_systems = stand_ins::is_standard(&path) || stand_in.is_some() && !is_tetris_h(&base);
        let anywhere = || {
            let by_base =
                || self.tree.nearest(from, &base).filter(|_| escapes || is_quoted && path != base);
            let is_system_folder = ["sys/", "bits/", "linux/"].iter().any(|f| path.starts_with(f));
            let found = self.tree.nearest(from, &path).or_else(by_base);
            found.filter(|found| found != from && !is_system_folder && (is_quoted || !is_systems))
        };
        let outside = || {
            let lies_beside = is_quoted && self.tree.path(from).with_file_name(&path).is_file();
            (!self.tree.is_trusted() && (escapes || lies_beside)).then_some(Target::Outside)
        };
        anywhere().map(Target::Local).or(stand_in.map(Target::StandIn)).or_else(outside)
    }
}

fn is_tetris_h(name: &str) -> bool {
    name.eq_ignore_ascii_case("tetris.h")
}

/// Windows separates folders with `\`. The classic Mac OS did with `:`, and `::` went up one.
fn portable(spelled: &str) -> String {
    let path = spelled.replace("\\\\", "/").replace('\\', "/");
    if path.contains('/') {
        return path;
    }
    path.strip_prefix(':').map_or(path.replace(':', "/"), |relative| {
        let parts = relative.split(':').map(|part| if part.is_empty() { ".." } else { part });
        parts.collect::<Vec<_>>().join("/")
    })
}

/// Each directive that names a file: its range, the name's range, and whether it is a `#define`.
/// It takes no notice of `#if`, so it may find too many.
fn directives(text: &str) -> impl Iterator<Item = (Range<usize>, Range<usize>, bool)> {
    let offset = move |part: &str| tokens::range_in(text, part).start;
    text.lines().filter_map(move |line| {
        let directive = &line[line.find('#')?..];
        let rest = directive[1..].trim_start();
        let (word, rest) = rest.split_at(rest.find(|c: char| !c.is_alphabetic() && c != '_')?);
        let name = match word {
            "include" | "import" => rest.trim_start(),
            "define" => rest.trim_start().split_once(char::is_whitespace)?.1.trim_start(),
            _ => return None,
        };
        let closer = match name.chars().next()? {
            '"' => '"',
            '<' => '>',
            _ => return None,
        };
        let end = offset(name) + name[1..].find(closer)? + 2;
        Some((offset(directive)..end, offset(name)..end, word == "define"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn directives_are_found_in_their_usual_spellings() {
        let text = "#include<a.h>\n /**/ # import \"b c.h\" // \"no\"\n#define C \"c.h\"\n\
                    #include_next <d.h>\n#include E\n#include \"open\n#pragma \"é\"";
        let names: Vec<_> = directives(text).map(|(_, name, _)| &text[name]).collect();
        assert_eq!(names, ["<a.h>", "\"b c.h\"", "\"c.h\""]);
    }

    #[test]
    fn other_systems_paths_become_ours() {
        let paths = ["a\\b.h", "a\\\\b.h", ":a:b.h", "::a:b.h", "C:\\a.h"].map(portable);
        assert_eq!(paths, ["a/b.h", "a/b.h", "a/b.h", "../a/b.h", "C:/a.h"]);
    }
}
