//! Reads from `CMakeLists.txt` the flags and the sources that CMake would put into a Makefile.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use super::makefile::{expand, inside};
use crate::build::tree::SourceTree;

const FILE_NAME: &str = "CMakeLists.txt";
/// What is inside these is most often about debugging, tests or another system.
const BLOCKS: [&str; 5] = ["if", "foreach", "while", "function", "macro"];
const SCOPES: [&str; 6] = ["PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"];
/// Reading stops after this much, with variables filled in, because a list can be appended to itself.
const MAX_BYTES: usize = 256 << 10;

/// What goes into one library or program. Folders are from the tree's root.
#[derive(Debug, Default, PartialEq)]
pub struct Target {
    pub flags: Vec<String>,
    pub sources: Vec<String>,
}

#[derive(Default)]
struct Lists {
    variables: BTreeMap<String, String>,
    /// By name. The empty name has what applies to all.
    targets: BTreeMap<String, Target>,
    libraries: Vec<String>,
    programs: Vec<String>,
    bytes_read: usize,
}

/// Joins the libraries of the files in the folder of `source` and above it. With no library, the
/// first program stands in. The others are drivers and tests, perhaps with macros of their own.
pub fn read(tree: &SourceTree, source: &str) -> Result<Target> {
    let mut lists = Lists::default();
    let folders: Vec<_> = Path::new(source).ancestors().skip(1).collect();
    for folder in folders.into_iter().rev() {
        let name = inside(folder, FILE_NAME);
        if tree.contains(&name) {
            lists.run(&tree.text(&name)?, folder);
        }
    }
    Ok(lists.joined())
}

impl Lists {
    fn run(&mut self, text: &str, folder: &Path) {
        // A leading slash marks a path that starts at the tree's root.
        let here = format!("/{}", folder.display());
        self.variables.entry("CMAKE_SOURCE_DIR".into()).or_insert(here.clone());
        for name in ["CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"] {
            self.variables.insert(name.into(), here.clone());
        }
        let mut depth = 0_usize;
        for (command, arguments) in commands(text) {
            if BLOCKS.contains(&command.as_str()) {
                depth += 1;
            } else if command.strip_prefix("end").is_some_and(|block| BLOCKS.contains(&block)) {
                depth = depth.saturating_sub(1);
            } else if depth == 0 {
                let arguments = expand(&arguments, &self.variables);
                self.bytes_read += arguments.len();
                if self.bytes_read > MAX_BYTES {
                    return;
                }
                self.apply(&command, &shlex::split(&arguments).unwrap_or_default(), folder);
            }
        }
    }

    fn apply(&mut self, command: &str, words: &[String], folder: &Path) {
        let Some((first, rest)) = words.split_first() else { return };
        let from_root = |path: &str| match path.strip_prefix('/') {
            Some(path) => inside(Path::new(""), path.trim_start_matches('/')),
            None => inside(folder, path),
        };
        let (target, words) = match command.starts_with("target_") {
            true => (first.as_str(), rest),
            false => ("", words),
        };
        let words = words.iter().map(String::as_str).filter(|word| !SCOPES.contains(word));
        match command.trim_start_matches("target_").trim_start_matches("add_") {
            "project" => {
                self.set("PROJECT_NAME", first.clone());
                self.set("PROJECT_SOURCE_DIR", format!("/{}", folder.display()));
            }
            "set" => {
                let value = rest.iter().take_while(|word| *word != "CACHE");
                self.set(first, value.cloned().collect::<Vec<_>>().join(" "));
            }
            "list" if first == "APPEND" && !rest.is_empty() => {
                let old = self.variables.get(&rest[0]).map_or("", String::as_str);
                self.set(&rest[0], format!("{old} {}", rest[1..].join(" ")));
            }
            "library" | "executable" => {
                let is_library = command == "add_library";
                (if is_library { &mut self.libraries } else { &mut self.programs })
                    .push(first.clone());
                self.target(first).sources.extend(rest.iter().map(|path| from_root(path)));
            }
            "sources" => self.target(target).sources.extend(words.map(from_root)),
            "compile_definitions" => {
                let flags = words.map(|word| format!("-D{}", word.trim_start_matches("-D")));
                self.target(target).flags.extend(flags);
            }
            "definitions" | "compile_options" => {
                self.target(target).flags.extend(words.map(String::from));
            }
            "include_directories" => {
                self.target(target)
                    .flags
                    .extend(words.map(|path| format!("-I./{}", from_root(path))));
            }
            _ => {}
        }
    }

    fn set(&mut self, name: &str, value: String) {
        self.variables.insert(name.into(), value);
    }

    fn target(&mut self, name: &str) -> &mut Target {
        self.targets.entry(name.into()).or_default()
    }

    fn joined(mut self) -> Target {
        let mut all = self.targets.remove("").unwrap_or_default();
        for (language, standard) in [("C", "gnu"), ("CXX", "gnu++")] {
            let setting = |name| self.variables.get(&format!("CMAKE_{language}_{name}"));
            all.flags.extend(setting("STANDARD").map(|year| format!("-std={standard}{year}")));
            all.flags
                .extend(setting("FLAGS").and_then(|flags| shlex::split(flags)).unwrap_or_default());
        }
        let stand_in = self.programs.first().filter(|_| self.libraries.is_empty());
        for name in self.libraries.iter().chain(stand_in) {
            let own = self.targets.remove(name).unwrap_or_default();
            all.flags.extend(own.flags);
            all.sources.extend(own.sources);
        }
        all
    }
}

/// Each command's name in lower case, and its arguments without comments.
fn commands(text: &str) -> impl Iterator<Item = (String, String)> {
    let mut characters = text.chars();
    std::iter::from_fn(move || {
        let (mut name, mut arguments) = (String::new(), String::new());
        let (mut depth, mut is_quoted) = (0_usize, false);
        loop {
            let character = characters.next()?;
            match character {
                '\\' if depth > 0 => arguments.extend(['\\', characters.next()?]),
                '#' if !is_quoted => {
                    let rest = characters.as_str();
                    let end = if rest.starts_with("[[") { "]]" } else { "\n" };
                    characters = rest.split_once(end)?.1.chars();
                    arguments.push(' ');
                }
                '(' if depth == 0 => depth = 1,
                ')' if depth == 1 && !is_quoted => {
                    return Some((name.trim().to_lowercase(), arguments));
                }
                _ if depth == 0 => name.push(character),
                _ => {
                    match character {
                        '"' => is_quoted = !is_quoted,
                        '(' if !is_quoted => depth += 1,
                        ')' if !is_quoted => depth -= 1,
                        _ => {}
                    }
                    arguments.push(character);
                }
            }
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(files: &[(&str, &str)]) -> Target {
        let mut lists = Lists::default();
        files.iter().for_each(|(folder, text)| lists.run(text, folder.as_ref()));
        lists.joined()
    }

    #[test]
    fn only_the_libraries_flags_are_taken() {
        let top = "PROJECT (bot C) # add_definitions(-DNO)\nset(CMAKE_C_STANDARD 11)\n\
                   set(DEPTH 2 CACHE STRING \"Plies (1 or 2)\")\n#[[\nadd_definitions(-DNO)]]\n\
                   set(CMAKE_C_FLAGS \"${CMAKE_C_FLAGS} -DFAST\")\n\
                   if((A) OR B)\n add_definitions(-DNO)\nendif()\n\
                   include_directories(${PROJECT_SOURCE_DIR}/inc)\n";
        let inner = "set(SOURCES a.c)\nlist(APPEND SOURCES ../b.c)\n\
                     add_library(${PROJECT_NAME} ${SOURCES})\nadd_executable(test t.c)\n\
                     target_compile_definitions(bot PRIVATE\n DEPTH=${DEPTH} # plies\n \"NAME=\\\"#1\\\"\")\n\
                     target_include_directories(bot SYSTEM PUBLIC lib)\n\
                     target_compile_definitions(test PRIVATE NO)\nadd_definitions(-DNO";
        let target = joined(&[("", top), ("src", inner)]);
        let flags =
            ["-I./inc", "-std=gnu11", "-DFAST", "-DDEPTH=2", "-DNAME=\"#1\"", "-I./src/lib"];
        assert_eq!(target.flags, flags);
        assert_eq!(target.sources, ["src/a.c", "b.c"]);
    }

    #[test]
    fn without_a_library_the_first_program_stands_in() {
        let text = "add_executable(bot a.c)\nadd_executable(test t.c)\n\
                    target_compile_options(bot PRIVATE -DYES)\ntarget_compile_options(test PRIVATE -DNO)";
        let expected = Target { flags: vec!["-DYES".into()], sources: vec!["a.c".into()] };
        assert_eq!(joined(&[("", text)]), expected);
    }

    #[test]
    fn a_list_that_keeps_doubling_ends_the_reading() {
        let text =
            format!("set(A a.c)\nadd_library(bot ${{A}})\n{}", "list(APPEND A ${A})\n".repeat(60));
        assert_eq!(joined(&[("", &text)]).sources, ["a.c"]);
    }
}
