//! Entries as people send them: folders, archives, projects, and source of 2001.

mod c;
mod confined;
mod java;
mod machine;
mod packages;
mod pascal;
mod strangers;

use serde_json::Value;

use crate::support::{Ran, TestDir, checkout};

/// A file's name and content.
type Files<'a> = &'a [(&'a str, &'a str)];

/// It plays each piece at the left wall, turned as often as `turns()` says.
const BOT: &str = "
void InitTetris(short w, short h, short n, const Piece p[], long t) {}
Placement PlaceTetris(const Board b, short p, short n, long s, long t) {
  Placement answer = {0, 0};
  answer.turns = turns();
  return answer;
}
void TermTetris(void) {}
";
/// The number of pieces that such a bot places if it turns them once. Unturned, it places 20.
const TURNED: u64 = 5;
const ONE_GAME: &str = "--rules research --pieces '####' --games 1 --startup 60s --grace 60s";

/// A C or C++ contestant that gets `turns()` from these lines.
fn bot(lines: &str) -> String {
    format!("#include \"tetris.h\"\n{lines}\n{BOT}")
}

fn write(dir: &TestDir, folder: &str, files: Files) {
    for (name, content) in files {
        dir.write(&format!("{folder}/{name}"), content);
    }
}

/// Writes the files into a folder and packs it. An archive is built confined.
fn write_archive(dir: &TestDir, folder: &str, files: Files) -> String {
    write(dir, folder, files);
    let archive = format!("{folder}.tar.gz");
    Ran::of(dir.program("tar").args(["-czf", &archive, folder])).ok();
    archive
}

/// The number of pieces that an entry places, and its version.
#[track_caller]
fn play(dir: &TestDir, path: &str) -> (u64, String) {
    dir.arena(&format!("run {path} {ONE_GAME} --fresh")).ok();
    let listed = dir.arena("games -n 1 --json").ok().json();
    let game = &listed[0];
    assert_eq!(game["end"], "topped_out", "{game}");
    (game["pieces"].as_u64().unwrap(), game["version"].as_str().unwrap().into())
}

/// Asserts that each of these projects plays with its pieces turned, from an archive.
#[track_caller]
fn assert_all_turn(projects: &[(&str, Files)]) {
    let dir = TestDir::new();
    let archives: Vec<_> =
        projects.iter().map(|(name, files)| write_archive(&dir, name, files)).collect();
    let mut arena = dir.command(&format!("run {} {ONE_GAME} --json", archives.join(" ")));
    // A loaded machine must not reach the limit.
    let ran = Ran::of(arena.env("ARENA_BUILD_TIMEOUT", "1h")).ok().json();
    let games = ran["games"].as_array().unwrap();
    assert_eq!(games.len(), projects.len());
    for game in games {
        assert!(game["pieces"] == TURNED && game["end"] == "topped_out", "{game}");
    }
}

/// Asserts that these samples play, and returns a game of each.
#[track_caller]
fn play_samples(names: &[&str]) -> Vec<Value> {
    let sample = |name| format!("{:?}", checkout("tests/fixtures/entries/as-sent").join(name));
    let paths: Vec<_> = names.iter().map(sample).collect();
    let flags = "--games 1 --time none --max-pieces 6 --startup 60s --grace 60s";
    let games = TestDir::new().games(&format!("{} {flags}", paths.join(" ")));
    assert_eq!(games.len(), names.len());
    for game in &games {
        assert_eq!(game["end"], "piece_limit", "{game}");
    }
    games
}

#[test]
fn the_samples_in_c_play_as_they_were_sent() {
    play_samples(&["c-two-files", "c-src-include", "c-with-driver", "zipped.zip"]);
}

#[test]
#[ignore = "needs g++, fpc, a JDK and python3"]
fn the_other_samples_play_as_they_were_sent() {
    play_samples(&[
        "cpp20",
        "mac-cpp",
        "mac-pascal",
        "java-packages",
        "java-prototype",
        "python-data",
    ]);
}

#[test]
fn an_entry_is_one_version_as_a_file_a_folder_or_an_archive() {
    let (dir, source) = (TestDir::new(), bot("#define turns() 1"));
    dir.write("mine.c", &source);
    let extras =
        [("v2/mine.c", &*source), ("v2/README.md", "Hello"), ("v2/entry.yaml", "author: A")];
    let archive = write_archive(&dir, "sent", &extras);
    let alone = play(&dir, "mine.c");
    assert_eq!(alone.0, TURNED);
    assert_eq!([play(&dir, "sent"), play(&dir, &archive)], [alone.clone(), alone]);
}

#[test]
fn the_contestant_is_found_by_what_the_files_define() {
    let turning = bot("#define turns() 1");
    let flat = bot("#define turns() 0");
    let script = "fn place(game) { #{ turns: 1, column: 0 } }";
    assert_all_turn(&[
        (
            "named",
            &[("bot.c", "int main(void) { return 0; }"), ("ai.c", &turning), ("plot.py", "")],
        ),
        ("old-copy", &[("src/a.c", &turning), ("old/a.c", &flat)]),
        ("described", &[("a.c", &flat), ("b.c", &turning), ("Entry.YML", "main: B.c")]),
        ("script", &[("code/mine.rhai", script), ("tool.c", "int main(void) { return 0; }")]),
    ]);
}

#[test]
fn a_refusal_says_what_was_found_what_was_expected_and_the_fix() {
    let (dir, source) = (TestDir::new(), bot("#define turns() 1"));
    let cases: [(Files, &[&str]); 6] = [
        (&[("a.c", &source), ("b.c", &source)], &["several contestants (a.c, b.c)", "`main: a.c`"]),
        (&[("a.c", "int a;"), ("b.c", "int b;")], &["Found a.c, b.c", "defines InitTetris"]),
        (&[("bot.c.txt", &source)], &["Found bot.c.txt", "rename bot.c.txt to bot.c"]),
        (&[("bot.rar", "")], &["Found bot.rar", "pack it again as .zip"]),
        (&[("a.c", &source), ("entry.yaml", "main: aa.c")], &["entry.yaml", "did you mean `a.c`?"]),
        (
            &[("a.js", ""), ("entry.yaml", "comand: A")],
            &["`command: node a.js`", "did you mean `command`?"],
        ),
    ];
    for (number, (files, words)) in cases.into_iter().enumerate() {
        let archive = write_archive(&dir, &format!("case{number}"), files);
        dir.arena(&format!("run {archive}")).refused(words);
    }
}

#[test]
fn a_linked_source_has_its_helpers_beside_its_target() {
    let dir = TestDir::new();
    let files = [
        ("mine.c", &*bot("#include \"eval.h\"")),
        ("eval.h", "int turns(void);"),
        ("eval.c", "int turns(void) { return 1; }"),
    ];
    write(&dir, "work", &files);
    dir.write("folder/notes.txt", "");
    for link in ["link.c", "folder/link.c"] {
        std::os::unix::fs::symlink(dir.path("work/mine.c"), dir.path(link)).unwrap();
    }
    assert_eq!([play(&dir, "link.c").0, play(&dir, "folder --confine-build=false").0], [TURNED; 2]);
}
