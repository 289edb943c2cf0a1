//! The commands that compile and link C and C++, in whichever dialect the source is written.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use super::project::{Project, Role, Unit};
use super::stand_ins;
use crate::job::Job;
use crate::tool::{Need, Tool};
use crate::{BuildOptions, LIBRARY, symbols};

struct Dialect {
    compiler: Need,
    /// For `-x`, since compilers read `.C` as C++ and do not know `.CP`.
    name: &'static str,
    /// The flags of each attempt, in order. The last is for source of 2001.
    standards: &'static [&'static str],
}

const C: Dialect = Dialect {
    compiler: Need {
        names: &["cc", "gcc", "clang"],
        variable: Some("CC"),
        what: "a C compiler",
        install: "one (Debian and Ubuntu: `apt install gcc`; macOS: `xcode-select --install`)",
    },
    name: "c",
    standards: &["", "-std=gnu2x", "-std=gnu99 -D_ISOC99_SOURCE", "-std=gnu89"],
};

/// Only for a compiler that knows no later standard.
const CPP_20: &str = "-std=gnu++2a";

const CPP: Dialect = Dialect {
    compiler: Need {
        names: &["c++", "g++", "clang++"],
        variable: Some("CXX"),
        what: "a C++ compiler",
        install: "one (Debian and Ubuntu: `apt install g++`; macOS: `xcode-select --install`)",
    },
    name: "c++",
    standards: &["-std=gnu++2b", CPP_20, "", "-std=gnu++14", "-std=gnu++98 -fpermissive"],
};

/// `docs/languages.md` gives the reason for each.
const FLAGS: &str = "-O3 -fPIC -fsigned-char -fno-strict-aliasing -ffp-contract=off -w";
/// Source from Visual Studio or CodeWarrior marks its exports with these, which mean nothing here.
const DLL_KEYWORDS: &str = "-D__declspec(x)= -D__cdecl= -D__stdcall= -D__forceinline=__inline__";
const ELF_FLAGS: &str = "-fno-semantic-interposition";
const LINK_FLAGS: &str = "-shared -lm";
const ELF_LINK_FLAGS: &str = "-Wl,-Bsymbolic -Wl,-z,defs -Wl,--build-id=none";
const NATIVE: &str = if cfg!(target_arch = "x86_64") { "-march=native" } else { "-mcpu=native" };
/// With these, an entry is as fast in several files as in one. Clang would need another linker.
const GCC_LTO: &str = "-flto -flto-partition=one -frandom-seed=0";

const ARCHIVER: Need =
    Need { names: &["ar"], variable: Some("AR"), what: "an archiver", install: "binutils" };

/// A compiled unit.
#[derive(Clone)]
pub struct Object<'a> {
    pub unit: &'a Unit,
    file: String,
}

/// The compilers that one project needs, and their flags.
pub struct Compilers {
    /// For C and for C++. The error says what to install.
    tools: [Result<Tool, String>; 2],
    flags: Vec<String>,
    link_flags: Vec<&'static str>,
    lto_flags: Vec<&'static str>,
    /// With it, the library is compiled with line numbers, which it then takes out.
    pub stripper: Option<Tool>,
}

impl Compilers {
    pub fn find(project: &Project, options: BuildOptions) -> Result<Self> {
        let find = |dialect: &Dialect, is_cpp| {
            let mut units = project.units.iter().filter(|unit| unit.is_cpp == is_cpp).peekable();
            if units.peek().is_none() {
                return Ok(Err(String::new()));
            }
            match dialect.compiler.find() {
                Err(error) if units.any(|unit| unit.role == Role::Required) => Err(error),
                found => Ok(found.map_err(|error| format!("{error}\n"))),
            }
        };
        let tools = [find(&C, false)?, find(&CPP, true)?];
        let on_elf = |flags| if cfg!(target_os = "macos") { "" } else { flags };
        let native = if options.portable { "" } else { NATIVE };
        let flags = [FLAGS, DLL_KEYWORDS, on_elf(ELF_FLAGS), native, "-I", stand_ins::FOLDER];
        let flags = words(&flags).into_iter().map(String::from);
        let is_gcc =
            |tool: &Tool| ["gcc", "g++"].iter().any(|name| tool.real_name().contains(name));
        let has_lto = tools.iter().flatten().all(is_gcc);
        Ok(Self {
            tools,
            flags: flags.collect(),
            link_flags: words(&[LINK_FLAGS, on_elf(ELF_LINK_FLAGS)]),
            lto_flags: words(&[if has_lto { on_elf(GCC_LTO) } else { "" }]),
            stripper: symbols::stripper(),
        })
    }

    /// Changes when a compiler or a flag does.
    pub fn identity(&self) -> String {
        let tools: Vec<_> =
            self.tools.iter().flatten().chain(&self.stripper).map(Tool::identity).collect();
        let attempts = (C.standards, CPP.standards);
        format!("{:?}", (tools, &self.flags, &self.link_flags, &self.lto_flags, attempts))
    }

    pub fn installations(&self) -> Vec<PathBuf> {
        let archiver = ARCHIVER.find().ok();
        let tools = self.tools.iter().flatten().chain(&self.stripper).chain(&archiver);
        tools.flat_map(Tool::installation).collect()
    }

    /// Makes the library of one source file. The inner error is the compiler's message.
    pub fn build_alone(&self, job: &Job, unit: &Unit) -> Result<Result<(), String>> {
        self.try_each_standard(job, unit, &[&["-o", LIBRARY], &self.link_flags[..]].concat())
    }

    pub fn compile<'a>(
        &self,
        job: &Job,
        unit: &'a Unit,
        number: usize,
    ) -> Result<Result<Object<'a>, String>> {
        let file = format!(".arena-{number}.o");
        // Old C defines a global variable in a header that several files include.
        let common = if unit.is_cpp { "-fno-common" } else { "-fcommon" };
        let flags = [&["-c", "-o", &file, common], &self.lto_flags[..]].concat();
        Ok(self.try_each_standard(job, unit, &flags)?.map(|()| Object { unit, file: file.clone() }))
    }

    /// Links all that is `required`, and what that needs of an archive of the objects `offered`.
    /// Gives the names of the source files that it took from there.
    pub fn link(
        &self,
        job: &Job,
        required: &[Object],
        offered: &[Object],
    ) -> Result<Result<BTreeSet<String>, String>> {
        const ARCHIVE: &str = ".arena.a";
        let all = || required.iter().chain(offered);
        let has_cpp = all().any(|object| object.unit.is_cpp);
        let tool = self.tools[usize::from(has_cpp)].as_ref().expect("it made one of the objects");
        let mut command = self.command(tool, job);
        command.args(&self.lto_flags).args(required.iter().map(|object| &object.file));
        if !offered.is_empty() {
            let _ = std::fs::remove_file(job.folder.join(ARCHIVE));
            let mut archiver = ARCHIVER.find()?.limited_command(job.folder);
            job.compile(
                archiver.args(["rcs", ARCHIVE]).args(offered.iter().map(|object| &object.file)),
            )?;
            command.args([ARCHIVE, "-Wl,-t,-t"]);
        }
        Ok(match job.attempt(command.args(["-o", LIBRARY]).args(&self.link_flags))? {
            Ok(trace) => {
                let trace = String::from_utf8_lossy(&trace);
                Ok(offered
                    .iter()
                    .filter(|it| trace.contains(&it.file))
                    .map(|it| it.unit.name.clone())
                    .collect())
            }
            Err(said) => Err(all().fold(said, |said, it| said.replace(&it.file, &it.unit.name))),
        })
    }

    fn try_each_standard(
        &self,
        job: &Job,
        unit: &Unit,
        last: &[&str],
    ) -> Result<Result<(), String>> {
        let dialect = if unit.is_cpp { &CPP } else { &C };
        let tool = match &self.tools[usize::from(unit.is_cpp)] {
            Ok(tool) => tool,
            Err(missing) => return Ok(Err(missing.clone())),
        };
        let own = unit.flags.standard.iter().filter(|flag| flag.contains("++") == unit.is_cpp);
        let standards: Vec<_> =
            own.map(String::as_str).chain(dialect.standards.iter().copied()).collect();
        // CodeWarrior gave every file the Toolbox's declarations without an `#include`.
        let prefix = format!("-include {}/{}", stand_ins::FOLDER, stand_ins::TOOLBOX);
        let prefixes = if unit.calls_toolbox { [&*prefix, ""] } else { ["", &prefix] };
        let mut messages: Vec<String> = Vec::new();
        for prefix in prefixes {
            for &standard in &standards {
                if standard == CPP_20
                    && !messages.last().is_some_and(|said| is_unknown_standard(said))
                {
                    continue;
                }
                let mut command = self.command(tool, job);
                command.args(&unit.flags.macros).args(words(&[standard, prefix]));
                command.args(["-x", dialect.name, &format!("./{}", unit.name)]).args(last);
                match job.attempt(&mut command)? {
                    Ok(_) => return Ok(Ok(())),
                    // Only in C does linking depend on the dialect, through `inline`.
                    Err(said) if unit.is_cpp && said.contains("undefined reference") => {
                        return Ok(Err(said));
                    }
                    Err(said) => messages.push(said),
                }
            }
            if !unit.calls_toolbox && !messages.iter().any(|said| stand_ins::misses_toolbox(said)) {
                break;
            }
        }
        // The dialect with the fewest errors is most likely the one that the author wrote in.
        let rank = |said: &String| (is_unknown_standard(said), said.matches("error: ").count());
        Ok(Err(messages.into_iter().min_by_key(rank).expect("every dialect has a standard")))
    }

    fn command(&self, tool: &Tool, job: &Job) -> Command {
        let mut command = tool.limited_command(job.folder);
        // The date and time macros would make each build a new version.
        command.env("SOURCE_DATE_EPOCH", "0").args(&self.flags);
        if self.stripper.is_some() {
            command.arg("-g1").arg(format!("-fdebug-prefix-map={}=.", job.folder.display()));
        }
        // Some messages are read here, so they must not be translated.
        command.env("LC_ALL", "C");
        command
    }
}

fn is_unknown_standard(message: &str) -> bool {
    message.lines().next().is_some_and(|line| line.contains("-std="))
}

fn words<'a>(lists: &[&'a str]) -> Vec<&'a str> {
    lists.iter().flat_map(|list| list.split_whitespace()).collect()
}
