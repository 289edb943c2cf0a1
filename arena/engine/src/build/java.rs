//! Builds Java, which plays as a command through the client.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Result, anyhow};

use super::cache::Key;
use super::language::Language;
use super::sources::{self, Sources, files_under, folder_of};
use super::support;
use super::tokens::{self, Syntax};
use super::tool::{self, Need, Tool};
use crate::bad_input;
use crate::model::program::{File, Kind, Program};

const INSTALL: &str = "a JDK, 11 or later (Debian and Ubuntu: `apt install default-jdk-headless`; macOS: `brew install openjdk`)";
const JAVAC: Need =
    Need { names: &["javac"], variable: None, what: "a Java compiler", install: INSTALL };
const JAVA: Need = Need { names: &["java"], variable: None, what: "Java", install: INSTALL };

/// Inline concatenation spares a game the 30 ms that the first `+` of strings would cost it.
const JAVAC_FLAGS: &str = "-encoding UTF-8 -g -nowarn -proc:none -XDstringConcat=inline \
                           -J-XX:+UseSerialGC -J-XX:TieredStopAtLevel=1 -J-XX:-UsePerfData";

/// Few threads, a heap that fits `limits.memory`, and nothing of the JVM's on standard output.
pub(super) const JAVA_FLAGS: &[&str] = &[
    "-XX:+UseSerialGC",
    "-XX:CICompilerCount=2",
    "-XX:MaxRAM=$ARENA_MEMORY",
    "-XX:MaxRAMPercentage=70",
    "-XX:-UsePerfData",
    "-XX:+DisplayVMOutputToStderr",
    "-Xlog:disable",
    "-Djava.io.tmpdir=$TMPDIR",
    "-Djava.awt.headless=true",
    "-Dfile.encoding=UTF-8",
];

const SYNTAX: Syntax = Syntax {
    skipped: &[("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")],
    has_escapes: true,
};

/// The words and signs of Java source, outside its comments and strings.
pub fn tokens(text: &str) -> Vec<&str> {
    tokens::of(text, &SYNTAX)
}

pub fn javac() -> Result<Tool> {
    JAVAC.find()
}

pub fn java() -> Result<Tool> {
    JAVA.find()
}

/// The command that runs this class from the program's folder.
pub fn words(main_class: &str) -> Vec<String> {
    let words = ["java"].iter().chain(JAVA_FLAGS).copied().chain(["-cp", ".", main_class]);
    words.map(String::from).collect()
}

/// The package `arena`, compiled.
pub fn client_classes() -> Result<Vec<File>> {
    compile(&support::java_files(), &[], "the Java client".as_ref()).map_err(|error| {
        if javac().is_err() { error } else { anyhow!("{error}\nInstall {INSTALL}.") }
    })
}

pub(super) fn build(file: &Path) -> Result<Program> {
    let Sources { main, mut files } = gather(file)?;
    let main = files.iter_mut().find(|source| source.name == main).expect("it was gathered");
    let text = String::from_utf8_lossy(&main.bytes).into_owned();
    let outline = Outline::of(&text);
    if let Some(public) = outline.public {
        // Downloads and hand-ins get renamed, and javac insists on the class's name.
        main.name = format!("{public}.java");
    }
    let mut types = outline.types.iter().map(|name| format!("{}{name}", outline.package));
    let first = types.next().ok_or_else(|| bad_input!("{} declares no class", file.display()))?;

    let uses_client = files.iter().any(uses_client);
    let client = if uses_client { client_classes()? } else { Vec::new() };
    let mut classes = compile(&files, &client, file)?;
    classes.extend(client);
    java()?;
    let words = if uses_client {
        words("arena.Arena").into_iter().chain([first]).chain(types).collect()
    } else {
        words(&first)
    };
    Program::stage(Kind::Command { words }, classes)
}

/// Whether this is source or a class file that names the package `arena`.
pub(super) fn uses_client(file: &File) -> bool {
    if file.name.ends_with(".class") {
        return file.bytes.windows(6).any(|word| word == b"arena/");
    }
    let names_it = |text: &str| tokens(text).windows(2).any(|pair| pair == ["arena", "."]);
    Language::by_name(file.name.as_ref()) == Some(Language::Java)
        && names_it(&String::from_utf8_lossy(&file.bytes))
}

/// The class files of `sources`. `shown` names them in a compile error.
fn compile(sources: &[File], classpath: &[File], shown: &Path) -> Result<Vec<File>> {
    let javac = javac()?;
    let key = Key::new([&javac.identity(), JAVAC_FLAGS]).with_files(sources).with_files(classpath);
    let folder = key.get_or_make(|workshop| {
        support::write(sources, workshop)?;
        support::write(classpath, &workshop.join(".classpath"))?;
        let mut command = javac.timed_command(workshop);
        command.args(JAVAC_FLAGS.split(' ')).args(["-cp", ".classpath", "-d", ".classes"]);
        command.args(sources.iter().map(|source| format!("./{}", source.name)));
        tool::compile(command.env("LC_ALL", "C.UTF-8"), shown)?;
        Ok(workshop.join(".classes"))
    })?;
    let read = |path: std::path::PathBuf| {
        Ok(File { name: sources::below(&folder, &path), bytes: std::fs::read(path)? })
    };
    files_under(&folder).map(read).collect()
}

/// The file, and the classes beside it that it names.
fn gather(file: &Path) -> Result<Sources> {
    let beside: BTreeSet<_> = sources::names_in(folder_of(file)).into_iter().collect();
    let mut own = BTreeSet::new();
    Sources::gather(file, |text| {
        let words = tokens(text);
        own.extend(declared(&words).map(String::from));
        let others = words.into_iter().filter(|word| !own.contains(*word));
        let files: BTreeSet<_> = others.map(|word| format!("{word}.java")).collect();
        files.intersection(&beside).cloned().collect()
    })
}

/// The names of the classes that these [`tokens`] declare, at any depth.
pub fn declared<'a>(tokens: &[&'a str]) -> impl Iterator<Item = &'a str> {
    tokens.windows(2).filter(|pair| declares_type(pair[0])).map(|pair| pair[1])
}

fn declares_type(word: &str) -> bool {
    matches!(word, "class" | "interface" | "enum" | "record")
}

/// What a source file declares at its top level.
#[derive(Debug, Default, PartialEq)]
struct Outline<'a> {
    /// With a dot at its end, or empty.
    package: String,
    /// The public one first.
    types: Vec<&'a str>,
    public: Option<&'a str>,
}

impl<'a> Outline<'a> {
    fn of(text: &'a str) -> Self {
        let (mut outline, mut depth, mut is_public) = (Self::default(), 0, false);
        let mut words = tokens(text).into_iter();
        while let Some(word) = words.next() {
            match word {
                "{" | "(" => depth += 1,
                "}" | ")" => depth -= 1,
                _ if depth != 0 => {}
                "package" => {
                    outline.package = words.by_ref().take_while(|word| *word != ";").collect();
                    outline.package.push('.');
                }
                "public" => is_public = true,
                _ if !declares_type(word) => {}
                _ if std::mem::take(&mut is_public) => {
                    outline.public = words.next();
                    outline.types.splice(..0, outline.public);
                }
                _ => outline.types.extend(words.next()),
            }
        }
        outline
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outline_passes_over_comments_strings_and_inner_classes() {
        let text = r#"/* public class No */ package a . b;
            class Helper { public class Inner {} char c = '}'; String s = "\"} class No"; }
            @Tag(Helper.class) public final class Bot {} // class No"#;
        let expected =
            Outline { package: "a.b.".into(), types: vec!["Bot", "Helper"], public: Some("Bot") };
        assert_eq!(Outline::of(text), expected);
    }
}
