//! Asks make or CMake, confined, how it would compile an entry. The arena takes the macros, the
//! folders and the language standard; optimisation flags are the same for every entry.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tetris_common::error::is_bad_input;
use tetris_common::text;

use crate::cache::Key;
use crate::job::Job;
use crate::language::is_code;
use crate::program::File;
use crate::sources::{below, file_name, tidy};
use crate::tool::{self, Tool};
use crate::tree::SourceTree;
use crate::{BuildOptions, support};

const MAKEFILES: [&str; 3] = ["GNUmakefile", "makefile", "Makefile"];
const CMAKE_LISTS: &str = "CMakeLists.txt";
const CMAKE_FOLDER: &str = ".cmake";
/// Packages are for a project's tests or its user interface, and one that is missing would stop CMake.
const NO_PACKAGES: &str = "macro(find_package)\nendmacro()\nmacro(pkg_check_modules)\nendmacro()\n";
const CMAKE_FLAGS: &str = "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
    -DBUILD_TESTING=OFF -DFETCHCONTENT_FULLY_DISCONNECTED=ON -Wno-dev";

/// Empty if the entry has no such project file, or its tool is not installed.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Recipe {
    flags: BTreeMap<String, Flags>,
    /// The source files that any command names.
    named: BTreeSet<String>,
    /// The source files and headers that the tool makes, and the entry lacks.
    generated: Vec<(String, String)>,
    /// What went wrong, to be shown if the entry then does not build.
    pub complaint: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Flags {
    /// `-D` and `-U`.
    pub macros: Vec<String>,
    pub standard: Option<String>,
    /// From the tree's root.
    search_path: Vec<String>,
}

impl Recipe {
    /// Of the nearest Makefile in the folder of `main` or above it, or else of the outermost CMake project.
    pub fn find(tree: &SourceTree, main: &str) -> Result<Self> {
        let folders = || Path::new(main).ancestors().skip(1).filter(|_| !tree.is_single_file());
        let holds = |folder: &Path, name: &str| tree.contains(&folder.join(name).to_string_lossy());
        let make = folders().find(|folder| MAKEFILES.iter().any(|name| holds(folder, name)));
        let cmake = folders().filter(|folder| holds(folder, CMAKE_LISTS)).last();
        let (name, folder) = match (make, cmake) {
            (Some(folder), _) => ("make", folder),
            (None, Some(folder)) => ("cmake", folder),
            (None, None) => return Ok(Self::default()),
        };
        let failed = |complaint| Self { complaint: Some(complaint), ..Self::default() };
        let Some(tool) = Tool::on_path(name, &[]) else {
            return Ok(failed(format!(
                "`{name}` is not on PATH, so the project's own flags are not used"
            )));
        };
        match Self::ask(tree, main, folder, &tool, make.is_some()) {
            Err(error) if is_bad_input(&error) => Ok(failed(error.to_string())),
            recipe => recipe,
        }
    }

    fn ask(
        tree: &SourceTree,
        main: &str,
        folder: &Path,
        tool: &Tool,
        is_make: bool,
    ) -> Result<Self> {
        let mut files = tree.read_all(tree.names())?;
        for file in &mut files {
            let name = file_name(file.name.as_ref());
            if MAKEFILES.contains(&&*name) || name == CMAKE_LISTS || name.ends_with(".mk") {
                file.bytes = text::decode(&file.bytes).into();
            }
        }
        let key = Key::new([&tool.identity(), main, CMAKE_FLAGS]).with_files(&files);
        let json = key.get_or_make(|workshop| {
            support::write_executable(&files, workshop)?;
            let options = BuildOptions { confined: true, ..BuildOptions::default() };
            let mut readable = tool::with_linker(tool);
            readable
                .extend(tool.path.canonicalize()?.ancestors().nth(2).map(|it| it.join("share")));
            let job = Job::new(workshop, tree.origin(), options, readable)?;
            let (folder, recipe) = (&workshop.join(folder), Self::default());
            let mut asking = Asking { tree, job, tool, folder, recipe };
            if is_make { asking.make(main) } else { asking.cmake() }?;
            Ok(serde_json::to_vec(&asking.recipe)?)
        })?;
        Ok(serde_json::from_slice(&json)?)
    }

    pub fn names(&self, source: &str) -> bool {
        self.named.contains(source)
    }

    /// Whether the project says which files go with `main`.
    pub fn lists_helpers_of(&self, main: &str) -> bool {
        self.names(main) && self.named.len() > 1
    }

    /// A file that the project does not compile gets the flags of `main`.
    pub fn flags(&self, source: &str, main: &str) -> Flags {
        self.flags.get(source).or(self.flags.get(main)).cloned().unwrap_or_default()
    }

    /// The folders of all `-I` flags, those for `main` first.
    pub fn search_path(&self, main: &str) -> Vec<String> {
        let all = self.flags.get(main).into_iter().chain(self.flags.values());
        let mut seen = BTreeSet::new();
        all.flat_map(|flags| &flags.search_path).filter(|it| seen.insert(*it)).cloned().collect()
    }

    pub fn generated(&self) -> Vec<File> {
        let file = |(name, text): (String, String)| File { name, bytes: text.into() };
        self.generated.iter().cloned().map(file).collect()
    }
}

struct Asking<'a> {
    tree: &'a SourceTree,
    job: Job<'a>,
    tool: &'a Tool,
    /// Where the project's file lies, in a copy of the entry.
    folder: &'a Path,
    recipe: Recipe,
}

impl Asking<'_> {
    fn make(&mut self, main: &str) -> Result<()> {
        // The database of rules, each of which starts a paragraph.
        let database = self.run(&["-p", "-q", "-r"])?;
        let rules = database.split("\n\n").filter(|rule| !rule.contains("# Not a target"));
        let lines = rules.flat_map(str::lines).filter(|line| !line.starts_with(['#', '\t', '.']));
        let targets =
            lines.filter_map(|line| line.split_once(':')).filter(|rule| !rule.1.starts_with('='));
        let targets: BTreeSet<_> =
            targets.map(|rule| rule.0).filter(|it| !it.contains([' ', '%', '='])).collect();

        let is_missing = |name: &&str| is_code(name.as_ref()) && !self.folder.join(name).exists();
        let missing: Vec<_> =
            targets.iter().copied().filter(is_missing).filter(|it| !it.ends_with(".so")).collect();
        if !missing.is_empty() {
            self.run(&[&["-s", "-k", "--"], &missing[..]].concat())?;
            missing.iter().for_each(|name| self.keep(&self.folder.join(name)));
        }

        // The first command that compiles a file counts, so libraries come before drivers and tests.
        let is_library =
            |name: &&str| [".so", ".dylib", ".dll"].iter().any(|it| name.ends_with(it));
        let default = database.lines().find_map(|line| line.strip_prefix(".DEFAULT_GOAL := "));
        self.dry_run(Vec::from_iter(targets.into_iter().filter(is_library).chain(default)))?;
        if !self.recipe.flags.contains_key(main) {
            // Make's own rule shows the flags that any file would get.
            let (object, named) =
                (self.job.folder.join(main).with_extension("o"), self.recipe.named.clone());
            self.dry_run(vec![&below(self.folder, &object)])?;
            self.recipe.named = named;
        }
        Ok(())
    }

    fn dry_run(&mut self, goals: Vec<&str>) -> Result<()> {
        let printed = self.run(&[&["-n", "-B", "-k", "-w", "--"], &goals[..]].concat())?;
        let mut folders = Vec::new();
        for line in printed.replace("\\\n", " ").lines() {
            if let Some((_, folder)) = line.split_once(": Entering directory ") {
                folders.push(std::path::PathBuf::from(folder.trim_matches(['\'', '`'])));
            } else if line.contains(": Leaving directory ") {
                folders.pop();
            } else {
                let mut folder = folders.last().cloned().unwrap_or(self.folder.into());
                for command in line.split("&&").flat_map(|part| part.split("; ")) {
                    match &shlex::split(command).unwrap_or_default()[..] {
                        [cd, to] if cd == "cd" => folder.push(to),
                        words => self.add_command(&folder, words),
                    }
                }
            }
        }
        Ok(())
    }

    fn cmake(&mut self) -> Result<()> {
        #[derive(Deserialize)]
        struct Compilation {
            directory: String,
            command: String,
        }
        let (build, setup) =
            (self.job.folder.join(CMAKE_FOLDER), self.job.folder.join(".setup.cmake"));
        support::write(
            &[File { name: file_name(&setup), bytes: NO_PACKAGES.into() }],
            self.job.folder,
        )?;
        let own = [
            format!("-B{}", build.display()),
            format!("-DCMAKE_PROJECT_INCLUDE={}", setup.display()),
        ];
        self.run(&Vec::from_iter(
            own.iter().map(String::as_str).chain(CMAKE_FLAGS.split_whitespace()).chain(["."]),
        ))?;

        let listed = self.job.result(build.join("compile_commands.json")).unwrap_or_default();
        let mut compilations: Vec<Compilation> =
            serde_json::from_slice(&listed).unwrap_or_default();
        compilations.sort_by_key(|it| !it.command.contains("-fPIC"));
        for Compilation { directory, command } in compilations {
            self.add_command(directory.as_ref(), &shlex::split(&command).unwrap_or_default());
        }
        let made = crate::walk(&build, |path| !path.ends_with("CMakeFiles") && !path.is_symlink())
            .flatten();
        made.filter(|file| is_code(file.path())).for_each(|file| self.keep(file.path()));
        Ok(())
    }

    /// The tool's standard output, even if it fails: a rule that fails may be for a driver.
    fn run(&mut self, arguments: &[&str]) -> Result<String> {
        let output = self
            .job
            .output(self.tool.limited_command(self.folder).env("LC_ALL", "C").args(arguments))?;
        let said = String::from_utf8_lossy(&output.stderr)
            .replace(&format!("{}/", self.job.folder.display()), "");
        if !output.status.success() && !said.is_empty() {
            self.recipe.complaint.get_or_insert(tool::shortened(&said));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    fn keep(&mut self, generated: &Path) {
        let file =
            |bytes: Vec<u8>| (below(self.job.folder, &tidy(generated)), text::decode(&bytes));
        self.recipe.generated.extend(self.job.result(generated).map(file));
    }

    fn add_command(&mut self, folder: &Path, words: &[String]) {
        let from_root = |path: &str| below(self.job.folder, &tidy(&folder.join(path)));
        let mut flags = Flags::default();
        for (at, word) in words.iter().enumerate() {
            let value = |flag| match word.strip_prefix(flag)? {
                "" => words.get(at + 1).map(String::as_str),
                joined => Some(joined),
            };
            flags.macros.extend(
                ["-D", "-U"].into_iter().find_map(|it| Some(format!("{it}{}", value(it)?))),
            );
            let searched = value("-I").or(value("-isystem")).map(|path| tidy(&folder.join(path)));
            flags.search_path.extend(searched.map(|it| {
                format!("./{}", crate::sources::relative_path(self.job.folder, &it).display())
            }));
            flags.standard = (word.starts_with("-std=") && !word.contains(char::is_whitespace))
                .then(|| word.clone())
                .or(flags.standard);
        }
        flags.macros.retain(|flag| !flag.contains(['\0', '`']) && !flag.contains("$("));
        // Other commands build drivers and tests, perhaps with macros of their own.
        let is_for_library =
            words.iter().any(|word| ["-c", "-shared", "-dynamiclib"].contains(&&**word));
        let is_known = |name: &String| {
            self.tree.contains(name) || self.recipe.generated.iter().any(|it| it.0 == *name)
        };
        let sources: Vec<_> = words
            .iter()
            .map(|word| from_root(word))
            .filter(super::is_source)
            .filter(is_known)
            .collect();
        for source in sources {
            if is_for_library {
                self.recipe.flags.entry(source.clone()).or_insert_with(|| flags.clone());
            }
            self.recipe.named.insert(source);
        }
    }
}
