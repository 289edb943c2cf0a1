//! Builds Java, which plays as a command through the client.

mod jdk;
mod outline;
mod project;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use tetris_common::error::is_bad_input;

use self::jdk::Jdk;
use self::project::Project;
use super::cache::Key;
use super::job::Job;
use super::language::Language;
use super::sources::{below, files_under};
use super::tree::SourceTree;
use super::{BuildOptions, support};
use crate::program::{File, Kind, Program};

pub use jdk::{identity, java};
pub use outline::{declared, evidence, is_client, player_types, tokens};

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

/// Plays a class that has the three functions of 2001, which a system property names.
const ADAPTOR: &str = "ArenaPrototype";
/// Two JDKs may make the same class files and still run them differently. This file in a program
/// makes each a version of its own.
const RELEASE_FILE: &str = ".jdk-release";

/// The command that runs this class from the program's folder.
pub fn words(main_class: &str) -> Vec<String> {
    let words = ["java"].iter().chain(JAVA_FLAGS).copied().chain(["-cp", ".", main_class]);
    words.map(String::from).collect()
}

/// The package `arena`, compiled.
pub fn client_classes() -> Result<Vec<File>> {
    compile_ours(&Jdk::find()?, &support::java_files(), &[])
}

pub(super) fn build(tree: &SourceTree, main: &str, options: BuildOptions) -> Result<Program> {
    let project = Project::gather(tree, main)?;
    let jdk = Jdk::find()?;
    let uses_client = project.prototype.is_some()
        || project.sources[..project.own_sources].iter().any(uses_client);
    let client =
        if uses_client { compile_ours(&jdk, &support::java_files(), &[])? } else { Vec::new() };
    let classpath = [&client[..], &project.jars].concat();
    let mut files = compile(
        &jdk,
        &project.sources,
        project.own_sources,
        &classpath,
        &tree.shown_entry(main),
        options,
    )?;

    let mut words = words(if uses_client { "arena.Arena" } else { &project.types[0] });
    words[0] = jdk.launcher()?;
    let classpath_at = words.len() - 2;
    words[classpath_at].extend(project.jars.iter().map(|jar| format!(":{}", jar.name)));
    if let Some(class) = &project.prototype {
        let bytes = include_bytes!("ArenaPrototype.java").into();
        files.extend(compile_ours(
            &jdk,
            &[File { name: format!("{ADAPTOR}.java"), bytes }],
            &client,
        )?);
        words.insert(1, format!("-Darena.prototype={class}"));
        words.push(ADAPTOR.into());
    } else if uses_client {
        words.extend(project.types);
    }
    files.extend(classpath);
    files.push(File { name: RELEASE_FILE.into(), bytes: jdk.release.into() });
    files.extend(project.data);
    Program::stage(Kind::command(words), files)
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

/// If the arena's own classes do not compile, the JDK is at fault.
fn compile_ours(jdk: &Jdk, sources: &[File], classpath: &[File]) -> Result<Vec<File>> {
    let compiled = compile(
        jdk,
        sources,
        sources.len(),
        classpath,
        "the Java client".as_ref(),
        Default::default(),
    );
    compiled.map_err(|error| match !is_bad_input(&error) {
        true => error,
        false => anyhow!("{error}\nInstall {}.", jdk::INSTALL),
    })
}

/// The class files of the first `own` sources, which reflection may load. If those do not compile,
/// javac takes only what the very first one needs. `classpath` has class files and jars.
fn compile(
    jdk: &Jdk,
    sources: &[File],
    own: usize,
    classpath: &[File],
    shown: &Path,
    options: BuildOptions,
) -> Result<Vec<File>> {
    let key = Key::new([&jdk.identity(), JAVAC_FLAGS, &own.to_string()]).for_confinement(options);
    key.with_files(sources).with_files(classpath).get_or_make_files(|workshop| {
        support::write(sources, workshop)?;
        support::write(classpath, &workshop.join(".classpath"))?;
        let jars = classpath.iter().filter(|file| file.name.ends_with(".jar"));
        let jars: String = jars.map(|jar| format!(":.classpath/{}", jar.name)).collect();
        let job = Job::new(workshop, shown, options, jdk.installation())?;
        let folder = workshop.join(".classes");
        let javac = |roots: &[File]| {
            let _ = std::fs::remove_dir_all(&folder);
            let mut command = jdk.javac(workshop, options);
            command.args(JAVAC_FLAGS.split(' ')).args(["-sourcepath", ".", "-Xprefer:source"]);
            command.args(["-cp", &format!(".classpath{jars}"), "-d", ".classes"]);
            job.attempt(command.args(roots.iter().map(|source| format!("./{}", source.name))))
        };
        match javac(&sources[..own])? {
            Err(_) if own > 1 => javac(&sources[..1])?,
            compiled => compiled,
        }
        .map_err(|said| job.compile_error(&said))?;
        let read =
            |path: PathBuf| Ok(File { bytes: job.result(&path)?, name: below(&folder, &path) });
        files_under(&folder).map(read).collect()
    })
}
