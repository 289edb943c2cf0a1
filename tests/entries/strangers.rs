//! Entries in other forms than one source file, and entrants who send one after another.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{write, write_archive};
use crate::support::{TestDir, assert_has, checkout};

pub const SHORT: &str = "--games 1 --time none --max-pieces 20 --startup 60s";
const GOOD: &str = "fn weights() { #{ holes: -4, landing_height: -1 } }";

pub fn sent(name: &str) -> String {
    format!("{:?}", checkout("tests/fixtures/entries/strangers").join(name))
}

fn notes(standings: &Value) -> String {
    standings["notes"].to_string()
}

#[test]
#[ignore = "needs Node.js"]
fn a_command_a_notebook_and_a_model_play_as_they_were_sent() {
    let entries =
        ["node", "notebook.ipynb", "python-model/bot.py", "free-text"].map(sent).join(" ");
    let standings = TestDir::new().arena(&format!("run {entries} {SHORT} --json")).ok().json();
    let games = standings["games"]
        .as_array()
        .unwrap()
        .iter()
        .map(|game| json!([game["contestant"], game["pieces"]]));
    assert_eq!(
        Value::from_iter(games),
        json!([["Noder", 20], ["notebook", 20], ["bot", 20], ["free-text", 20]])
    );
    assert_has(&notes(&standings), &["free-text: entry.yaml", "not valid YAML"]);
}

#[test]
fn an_entrys_command_gets_no_file_from_outside() {
    let dir = TestDir::new();
    let secret = dir.write("secret.txt", "the organiser's");
    let script = format!(
        "#!/bin/sh\r\nread hello; printf '{{\"error\":\"%s, %s\"}}\\n' \"$(cat data)\" \"$(cat \"$1\" {secret:?})\"\r\n"
    );
    for (name, command) in
        [("a", "./run ../secret.txt".into()), ("b", format!("[sh, run, {secret:?}]"))]
    {
        let archive = write_archive(
            &dir,
            name,
            &[
                ("run", &script),
                ("data", "its own"),
                ("entry.yaml", &format!("command: {command}")),
            ],
        );
        let ran = dir.arena(&format!("run {archive}")).refused(&["its own, "]);
        assert!(!ran.stderr.contains("organiser's"), "{}", ran.stderr);
    }
    for (command, words) in [("../a/run", "no such"), ("no-such-program x", "not installed")] {
        write(&dir, "c", &[("entry.yaml", &format!("command: {command}")), ("data", "")]);
        dir.arena("run c").refused(&["entry.yaml", &words.replace("no such", "has no file")]);
    }
}

#[test]
fn a_notebook_names_the_cell_of_an_error() {
    let dir = TestDir::new();
    let cells = [
        "%%bash\nexit 1",
        "if True:\n    !ls\nlen?",
        "display(1)\ndef place(view):\n    return 1 / 0",
    ];
    dir.write(
        "a.ipynb",
        json!({"cells": cells.map(|source| json!({"cell_type": "code", "source": source}))})
            .to_string(),
    );
    assert_has(
        dir.games(&format!("a.ipynb {SHORT}"))[0]["detail"].as_str().unwrap(),
        &["a.ipynb, cell 3, line 3"],
    );
    dir.write("a.ipynb", "{");
    dir.arena("run a.ipynb").refused(&["a.ipynb is not a notebook"]);
}

#[test]
fn a_lone_file_takes_the_data_that_it_names_in_part_and_no_rival() {
    let dir = TestDir::new();
    write_archive(&dir, "rival", &[("bot.rhai", GOOD)]);
    write(&dir, ".", &[("net_7.npz", ""), ("model/config.json", ""), ("notes.txt", "")]);
    dir.write("bot.py", "import os\nn = 7\nNAMES = f'net_{n}.npz', 'model', 'rival', f'{n}'\ndef place(view):\n    raise Exception(sorted(os.listdir()))\n");
    assert_has(
        dir.games(&format!("bot.py {SHORT}"))[0]["detail"].as_str().unwrap(),
        &["['bot.py', 'model', 'net_7.npz', 'tetris_arena']"],
    );
}

#[test]
fn a_refused_replacement_leaves_the_last_good_version_playing() {
    let dir = TestDir::new();
    write(
        &dir,
        "entries",
        &[
            ("alice/bot.rhai", GOOD),
            ("alice/entry.yaml", "name: Stacker\nauthor: Alice"),
            ("bob.rhai", &GOOD.replace('4', "5")),
            ("Icon\r", ""),
        ],
    );
    let run = || dir.arena(&format!("run 'entries/*' --name cup {SHORT} --json")).ok().json();
    let first = run();
    std::fs::remove_dir_all(dir.path("entries/alice")).unwrap();
    dir.write("entries/Alice.zip", "not an archive");
    for _ in 0..2 {
        let later = run();
        assert_eq!(later["standings"], first["standings"]);
        assert_has(&notes(&later), &["Stacker plays its last good version"]);
    }
    dir.arena("feedback cup --out told").ok();
    assert_has(
        &dir.read("told/Stacker.txt"),
        &["newest entry was refused", "Alice.zip", "pass  standard"],
    );
    std::fs::remove_file(dir.path("entries/Alice.zip")).unwrap();
    assert_eq!(run()["standings"].as_array().unwrap().len(), 1);
}

#[test]
fn an_authors_name_is_compared_without_case_and_spacing() {
    let dir = TestDir::new();
    dir.write("cup.yaml", "contestants: [{builtin: dt10, author: Ada Lovelace}, {builtin: bcts, author: 'adalove lace'}, {builtin: random}]");
    let standings = dir.arena(&format!("run cup.yaml {SHORT} --json")).ok().json();
    assert_eq!(standings["standings"][2]["prize"], "second", "{standings}");
    assert_eq!(
        dir.arena("season cup --json").ok().json()["standings"].as_array().unwrap().len(),
        2
    );
}

#[test]
fn feedback_is_private_and_has_nothing_of_a_sealed_round() {
    let dir = TestDir::new();
    let telltale = "let seen = []; fn place(game) { this.seen.push(game.piece_index); if this.seen.len == 12 { throw `saw ${this.seen}`; } game.candidates[this.seen.len % game.candidates.len] }";
    write(&dir, "entries", &[("ann.rhai", telltale), ("bo.rhai", "fn place(")]);
    dir.arena(&format!(
        "run 'entries/*' --name cup --seed sealed --keep-going --height 60 {SHORT}"
    ))
    .ok();
    dir.arena("feedback cup --out told").ok();
    let (ann, bo) = (dir.read("told/ann.txt"), dir.read("told/bo.txt"));
    assert_has(&ann, &["FAIL  standard", "classic, seed 1: crashed", "saw ["]);
    assert_has(&bo, &["refused", "bo.rhai:1:10"]);
    assert!(!ann.contains("bo.rhai") && !bo.contains("ann"));
    assert_eq!(dir.path("told/ann.txt").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    dir.arena("close cup").ok();
    let sealed = dir.arena("leaderboard cup --json --with-games").ok().json()["games"][0].clone();
    let pieces = sealed["detail"].as_str().unwrap().split("saw").nth(1).unwrap();
    assert!(!ann.contains(pieces) && !ann.contains(&sealed["seed"].to_string()));
}
