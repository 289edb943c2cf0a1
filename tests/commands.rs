//! Commands and Python entries in the forms that people write, and what their sandbox allows.

mod forms;
mod python;
#[cfg(target_os = "linux")]
mod sandbox;

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::{Ran, TestDir};

/// Flat bars at the left wall last 20 pieces, and upright ones 5.
const FLAT: u64 = 20;
const UPRIGHT: u64 = 5;

/// A shell contestant that drops bars at the left wall, turned as this expression says.
fn shell_bot(turns: &str) -> String {
    format!(
        "#!/bin/sh\nwhile read -r line; do\n\
         echo \"{{\\\"protocol\\\":1,\\\"level\\\":\\\"place\\\",\\\"turns\\\":{turns},\\\"column\\\":0}}\"\n\
         done\n"
    )
}

fn write_program(dir: &TestDir, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
    let path = dir.write(name, content);
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    path
}

/// Plays one game of bars with the contestant that has these keys. The manifest is in `contest`,
/// and the home folder is `home`.
fn run(dir: &TestDir, mut contestant: Value) -> Ran {
    contestant["name"] = "bot".into();
    let manifest = json!({
        "games": 1,
        "contestants": [contestant],
        "scenarios": [{"rules": "research", "pieces": ["####"], "max_pieces": 100}],
        "limits": {"startup": "2m"},
    });
    dir.write("contest/match.json", manifest.to_string());
    Ran::of(dir.command("run contest/match.json --json").env("HOME", dir.path("home")))
}

/// The pieces that the contestant places before it tops out.
#[track_caller]
fn pieces(dir: &TestDir, contestant: Value) -> u64 {
    let game = &run(dir, contestant).ok().json()["games"][0];
    assert_eq!(game["end"], "topped_out", "{game}");
    game["pieces"].as_u64().unwrap()
}

fn stored_games(dir: &TestDir) -> usize {
    dir.arena("games --json").ok().json().as_array().unwrap().len()
}
