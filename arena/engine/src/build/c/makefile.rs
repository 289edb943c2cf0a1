//! Takes from a Makefile what the arena's own build needs: macros, folders, the language standard,
//! the list of sources, and generated files. Optimisation flags are the same for every entry.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::cmake;
use crate::build::cache::Key;
use crate::build::job::Job;
use crate::build::language::Language;
use crate::build::sources::{file_name, tidy};
use crate::build::tool::Need;
use crate::build::tree::SourceTree;
use crate::build::{BuildOptions, support};
use crate::model::program::File;

const MAKE: Need = Need {
    names: &["make", "gmake"],
    variable: None,
    what: "make, to generate some of its source",
    install: "it (Debian and Ubuntu: `apt install make`; macOS: `xcode-select --install`)",
};
const FILE_NAMES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const FLAG_VARIABLES: &str = "$(CC) $(CXX) $(CPPFLAGS) $(CFLAGS) $(CXXFLAGS)";
/// Bounds the work on variables that refer to themselves.
const MAX_EXPANSIONS: usize = 200;
const MAX_LINE_BYTES: usize = 1 << 16;

/// Empty for an entry that has neither a Makefile nor a `CMakeLists.txt`.
#[derive(Debug, Default, PartialEq)]
pub struct Makefile {
    /// Its folder in the tree.
    folder: PathBuf,
    /// `-D` flags.
    pub defines: Vec<String>,
    /// `-std=` flags.
    pub standards: Vec<String>,
    /// The folders of `-I` flags, from the tree's root.
    pub search_path: Vec<String>,
    /// The source and object files that it names, without their extension.
    stems: BTreeSet<String>,
    /// The source files and headers that it has a rule for.
    targets: Vec<String>,
}

impl Makefile {
    /// The nearest one in the folder of this source file, or above it.
    pub fn of(tree: &SourceTree, source: &str) -> Result<Self> {
        if tree.is_single_file() {
            return Ok(Self::default());
        }
        let folders = Path::new(source).ancestors().skip(1);
        let mut places =
            folders.flat_map(|folder| FILE_NAMES.map(|name| (folder, inside(folder, name))));
        let Some((folder, name)) = places.find(|(_, name)| tree.contains(name)) else {
            let (target, mut makefile) = (cmake::read(tree, source)?, Self::default());
            makefile.add_flags(&target.flags);
            target.sources.iter().for_each(|path| makefile.add_source(path));
            return Ok(makefile);
        };
        let makefile = Self::parse(&tree.text(&name)?);
        let search_path =
            makefile.search_path.iter().map(|path| format!("./{}", inside(folder, path)));
        Ok(Self { folder: folder.into(), search_path: search_path.collect(), ..makefile })
    }

    /// Whether it names this source file, or its object file.
    pub fn names(&self, source: &str) -> bool {
        let stem = Path::new(source).with_extension("");
        self.stems.iter().any(|named| stem.ends_with(named))
    }

    /// The source files that it makes and the entry lacks. These recipes always run confined.
    pub fn generate(&self, tree: &SourceTree, options: BuildOptions) -> Result<Vec<File>> {
        let missing: Vec<_> = self
            .targets
            .iter()
            .filter(|name| !tree.contains(&inside(&self.folder, name)))
            .collect();
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let (make, mut files) = (MAKE.find()?, tree.read_all(tree.names())?);
        for file in
            files.iter_mut().filter(|file| FILE_NAMES.contains(&&*file_name(file.name.as_ref())))
        {
            file.bytes = tree.text(&file.name)?.into();
        }
        Key::new([make.identity(), format!("{self:?}")]).with_files(&files).get_or_make_files(
            |workshop| {
                support::write_executable(&files, workshop)?;
                let options = BuildOptions { confined: true, ..options };
                let job = Job::new(workshop, tree.origin(), options, make.installation())?;
                job.compile(
                    make.limited_command(&workshop.join(&self.folder))
                        .args(["-s", "--"])
                        .args(&missing),
                )?;
                let read = |name: String| Ok(File { bytes: job.result(&name)?, name });
                missing.iter().map(|name| read(inside(&self.folder, name))).collect()
            },
        )
    }

    fn parse(text: &str) -> Self {
        let text = text.replace("\\\n", " ");
        let (mut variables, mut rules, mut recipes) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut conditions = 0_usize;
        for line in text.lines().map(|line| line.split('#').next().unwrap_or_default()) {
            let assignment = line.split_once('=').and_then(|(name, value)| {
                let bare = name.trim_end_matches([':', '?', '+']).trim();
                let bare = bare.trim_start_matches("override ").trim_start_matches("export ");
                (!bare.contains([':', ' ', '\t'])).then_some((bare, name.ends_with('+'), value))
            });
            match (line.split_whitespace().next().unwrap_or_default(), assignment) {
                ("ifeq" | "ifneq" | "ifdef" | "ifndef", _) => conditions += 1,
                ("endif", _) => conditions = conditions.saturating_sub(1),
                // A condition is most often about debugging, or about another system.
                _ if conditions > 0 => {}
                _ if line.starts_with('\t') => recipes.push(line),
                (_, Some((name, appends, value))) => {
                    let old = variables.get(name).map_or("", String::as_str);
                    let old = if old.len() < MAX_LINE_BYTES { old } else { "" };
                    let value = value.replacen(&format!("$({name})"), old, 1);
                    let value =
                        format!("{} {value}", if appends { old } else { "" }).trim().to_owned();
                    variables.insert(name, value);
                }
                _ if line.starts_with(' ') => recipes.push(line),
                _ => rules.push(line),
            }
        }
        let words = |line: &str| shlex::split(&expand(line, &variables)).unwrap_or_default();
        // The other recipes build drivers and tests, perhaps with macros of their own.
        let for_library = |words: &Vec<String>| {
            words.iter().any(|word| ["-c", "-shared", "-dynamiclib"].contains(&word.as_str()))
        };
        let commands = recipes.iter().map(|line| words(line)).filter(for_library);
        let mut makefile = Self::default();
        for command in [words(FLAG_VARIABLES)].into_iter().chain(commands) {
            makefile.add_flags(&command);
        }
        let values = variables.values().map(String::as_str);
        for word in values.chain(rules.iter().chain(&recipes).copied()).flat_map(words) {
            makefile.add_source(word.trim_matches([':', ';', '(', ')']));
        }
        let targets = rules.iter().filter_map(|rule| rule.split_once(':')).flat_map(|r| words(r.0));
        let is_code = |name: &String| {
            let is_header = [".h", ".hpp", ".inc"].iter().any(|ending| name.ends_with(ending));
            (is_header || is_source(name.as_ref()))
                && !name.contains(['%', '='])
                && !name.starts_with(['.', '/'])
        };
        makefile.targets = targets.filter(is_code).collect();
        makefile.targets.retain(|name| !name.contains(".."));
        makefile
    }

    fn add_source(&mut self, word: &str) {
        let path = tidy(word.as_ref());
        if is_source(&path) || path.extension().is_some_and(|ending| ending == "o") {
            self.stems.insert(path.with_extension("").display().to_string());
        }
    }

    fn add_flags(&mut self, words: &[String]) {
        for (word, next) in words.iter().zip(words.iter().skip(1).map(Some).chain([None])) {
            let value = |flag| match word.strip_prefix(flag)? {
                "" => next.map(String::as_str),
                joined => Some(joined),
            };
            let (list, item) = match (value("-D"), value("-I")) {
                (Some(definition), _) => (&mut self.defines, format!("-D{definition}")),
                (_, Some(folder)) => (&mut self.search_path, folder.into()),
                _ if word.starts_with("-std=") => (&mut self.standards, word.clone()),
                _ => continue,
            };
            if !list.contains(&item) && !item.contains(['$', '\0']) && item.len() < 1000 {
                list.push(item);
            }
        }
        self.standards.retain(|flag| !flag.contains(char::is_whitespace));
    }
}

pub fn inside(folder: &Path, name: &str) -> String {
    tidy(&folder.join(name)).display().to_string()
}

fn is_source(path: &Path) -> bool {
    matches!(Language::by_name(path), Some(Language::C | Language::Cpp))
}

/// Fills in `$(NAME)` and `${NAME}`, the innermost first. A function call becomes nothing.
pub fn expand(line: &str, variables: &BTreeMap<impl Borrow<str> + Ord, String>) -> String {
    let mut line = line.to_owned();
    for _ in 0..MAX_EXPANSIONS {
        let Some(start) = line.rfind("$(").max(line.rfind("${")) else { break };
        let Some(end) = line[start..].find([')', '}']).map(|length| start + length) else { break };
        let value = variables.get(&line[start + 2..end]).filter(|_| line.len() < MAX_LINE_BYTES);
        line.replace_range(start..=end, value.map_or("", String::as_str));
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_librarys_flags_are_taken() {
        let makefile = Makefile::parse(
            "DEPTH ?= 2 # plies\nINC := lib/inc\nCFLAGS = -O0 -std=c11 \\\n -DDEPTH=$(DEPTH)\n\
             CFLAGS += -I ${INC} -DNAME='\"a b\"' $(shell pkg-config --cflags x) $(CFLAGS2)\n\
             CFLAGS2 = $(CFLAGS2)\nifdef DEBUG\nCFLAGS += -DDEBUG\nendif\nOBJS = bot.o\n\
             debug: CFLAGS += -DTRACE\nbot.so: $(OBJS) ./src/eval.c\n\tcc -shared -DFAST $^\n\
             test: test.c\n\tcc -DTEST $^\ntable.h: gen\n\t./gen > $@\n%.o: %.c\n",
        );
        assert_eq!(makefile.defines, ["-DDEPTH=2", "-DNAME=\"a b\"", "-DFAST"]);
        assert_eq!(makefile.search_path, ["lib/inc"]);
        assert_eq!(makefile.standards, ["-std=c11"]);
        assert_eq!(makefile.targets, ["table.h"]);
        let named = ["src/bot.c", "src/eval.c", "old/eval.c"].map(|name| makefile.names(name));
        assert_eq!(named, [true, true, false]);
    }
}
