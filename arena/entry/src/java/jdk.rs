//! Finds the JDK that `javac` stands for.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use tetris_common::bad_input;

use crate::BuildOptions;
use crate::language::is_native;
use crate::tool::{self, Need, Tool};

pub const INSTALL: &str = "a JDK, 11 or later (Debian and Ubuntu: `apt install default-jdk-headless`; macOS: `brew install openjdk`)";
const JAVAC: Need =
    Need { names: &["javac"], variable: None, what: "a Java compiler", install: INSTALL };
const JAVA: Need = Need { names: &["java"], variable: None, what: "Java", install: INSTALL };
/// These would give the compiler options that are no part of the cache's key.
const OPTION_VARIABLES: [&str; 4] =
    ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS", "CLASSPATH"];

pub fn java() -> Result<Tool> {
    JAVA.find()
}

pub struct Jdk {
    /// As found on `PATH`. It may be a version manager's shim.
    found: Tool,
    /// The JDK's own `javac`.
    real: Tool,
    /// Names the JDK's version, and not where it lies.
    pub release: String,
}

impl Jdk {
    pub fn find() -> Result<Self> {
        let found = JAVAC.find()?;
        let target = found.path.canonicalize().unwrap_or_else(|_| found.path.clone());
        let release = |home: &Path| std::fs::read_to_string(home.join("release")).ok();
        // Starting a JVM takes long, so only a shim is asked.
        if let Some(release) =
            target.ancestors().nth(2).and_then(release).filter(|_| is_native(&target))
        {
            return Ok(Self { real: Tool::at(target), found, release });
        }
        let mut command = found.command(".".as_ref());
        let output =
            tool::run(clean(&mut command).args(["-J-XshowSettings:properties", "-version"]))?;
        let settings = String::from_utf8_lossy(&output.stderr);
        if !output.status.success() {
            let said = tool::shortened(&settings);
            return Err(bad_input!("`javac` does not work; install {INSTALL}\n{said}"));
        }
        let setting = |name: &str| {
            settings.lines().find_map(|line| line.trim().strip_prefix(name)?.strip_prefix(" = "))
        };
        let home = setting("java.home").map(Path::new);
        let real = home.map(|home| home.join("bin/javac")).filter(|javac| javac.is_file());
        let release = home.and_then(release).unwrap_or_default()
            + setting("java.runtime.version").unwrap_or_default()
            + &*String::from_utf8_lossy(&output.stdout);
        Ok(Self { real: real.map_or_else(|| found.clone(), Tool::at), found, release })
    }

    pub fn identity(&self) -> String {
        format!("{} {} {}", self.found.identity(), self.real.identity(), self.release)
    }

    pub fn installation(&self) -> Vec<PathBuf> {
        self.real.installation()
    }

    /// A shim needs files that a confined build cannot read.
    pub fn javac(&self, folder: &Path, options: BuildOptions) -> Command {
        let mut command =
            if options.confined { &self.real } else { &self.found }.timed_command(folder);
        clean(&mut command);
        command
    }

    /// The word that starts Java in a game, where a shim would not work either.
    pub fn launcher(&self) -> Result<String> {
        let own = self.real.path.with_file_name("java");
        let is_shimmed = !is_native(&self.found.path) || !is_native(&java()?.path);
        Ok(if is_shimmed && own.is_file() { own.display().to_string() } else { "java".into() })
    }
}

fn clean(command: &mut Command) -> &mut Command {
    for name in OPTION_VARIABLES {
        command.env_remove(name);
    }
    // With no locale, Java reads file names as ASCII.
    command.env("LC_ALL", "C.UTF-8")
}

/// Changes when the JDK does, also behind a shim.
pub fn identity() -> Result<String> {
    Ok(Jdk::find()?.identity())
}
