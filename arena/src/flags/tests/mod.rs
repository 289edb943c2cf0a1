//! Manifests read from real files, and flags from real command lines.

mod flags;
mod forms;
mod properties;
mod refusals;

use clap::Parser;
use tempfile::TempDir;
use tetris_common::error::is_bad_input;
use tetris_engine::manifest::{Loaded, load};
use tetris_engine::model::spec::{Entry, Manifest, Scenario};

use super::MatchFlags;

const ONE: &str = "contestants: [{builtin: lowest}]\n";

#[derive(Parser)]
struct Line {
    #[command(flatten)]
    flags: MatchFlags,
    #[arg(id = super::POSITIONAL)]
    arguments: Vec<String>,
}

fn command_line(line: &str) -> Result<Loaded, String> {
    let words = shlex::split(&format!("run {line}")).unwrap();
    let line = Line::try_parse_from(words).map_err(|error| error.to_string())?;
    line.flags.overrides().and_then(|overrides| load(&line.arguments, &overrides)).map_err(
        |error| {
            assert!(is_bad_input(&error), "{error}");
            error.to_string()
        },
    )
}

/// Saves `content` as `cup.yaml`, and loads that with these flags.
fn saved(content: impl AsRef<[u8]>, flags: &str) -> Result<Loaded, String> {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("cup.yaml");
    std::fs::write(&path, content).unwrap();
    command_line(&format!("'{}' {flags}", path.display()))
}

#[track_caller]
fn read(content: impl AsRef<[u8]>) -> Manifest {
    saved(content, "").unwrap_or_else(|message| panic!("{message}")).manifest
}

/// A manifest whose one contestant has these keys too, from line 3 on.
fn with_entry(keys: &str) -> String {
    format!("contestants:\n  - builtin: lowest\n    {keys}\n")
}

/// A manifest whose one scenario has these keys, from line 3 on.
fn with_scenario(keys: &str) -> String {
    format!("{ONE}scenarios:\n  - {keys}\n")
}

#[track_caller]
fn entry(keys: &str) -> Entry {
    read(with_entry(keys)).contestants.remove(0)
}

#[track_caller]
fn scenario(keys: &str) -> Scenario {
    read(with_scenario(keys)).scenarios.remove(0)
}

fn pairs(params: &[(&str, &str)]) -> tetris_player::Params {
    params.iter().map(|&(key, value)| (key.into(), value.into())).collect()
}

#[track_caller]
fn assert_has(message: &str, words: &[&str]) {
    for word in words {
        assert!(message.contains(word), "`{word}` is not in:\n{message}");
    }
}
