//! The cache, local headers, folders and bad paths, all tried with C.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::utf16;
use crate::support::{Desk, Ran};

/// It turns each piece as often as `TURNS` says, and plays it at the left wall.
const BOT: &str = r#"#include "TETRIS.h"
#include "parts/Choice.h"
void InitTetris(short w, short h, short n, const Piece p[], long t) {}
Placement PlaceTetris(const Board b, short p, short n, long s, long t) { return (Placement){TURNS, 0}; }
void TermTetris(void) {}
const char *where = __FILE__ __TIME__;
"#;

pub const ONE_GAME: &str = "--rules research --pieces '####' --games 1";

fn write_bot(desk: &Desk, folder: &str, turns: u8) {
    desk.write(&format!("{folder}/src/bot.c"), BOT);
    desk.write(&format!("{folder}/src/parts/choice.h"), utf16("#include \"../../turns.h\"\n"));
    desk.write(&format!("{folder}/turns.h"), format!("#define TURNS {turns}\n"));
}

/// Plays a bot, with the desk's folder `cache` for a cache. Gives its pieces and its version.
pub fn play(desk: &Desk, bot: &str, cache: &str) -> (u64, String) {
    let mut arena = desk.command(&format!("run {bot} {ONE_GAME} --fresh"));
    Ran::of(arena.env("ARENA_CACHE", desk.path(cache))).ok();
    let listed = desk.arena("games -n 1 --json").ok().json();
    let game = &listed[0];
    (game["pieces"].as_u64().unwrap(), game["version"].as_str().unwrap().into())
}

/// A `cc` that runs this line first.
fn write_compiler(desk: &Desk, line: &str) {
    let path = desk.write("compiler", format!("#!/bin/sh\n{line}\nexec cc \"$@\"\n"));
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o755)).unwrap();
}

fn with_compiler(desk: &Desk, arguments: &str) -> std::process::Command {
    let mut arena = desk.command(&format!("run a/src {ONE_GAME} {arguments}"));
    arena.env("ARENA_CACHE", desk.path("cache")).env("CC", desk.path("compiler"));
    arena.env("LOG", desk.path("log"));
    arena
}

#[test]
fn a_local_header_counts_and_a_place_does_not() {
    let desk = Desk::new();
    write_bot(&desk, "a", 0);
    write_bot(&desk, "far/away", 0);
    let flat = play(&desk, "a/src/bot.c", "cache");
    assert_eq!(flat.0, 20);
    assert_eq!(play(&desk, "far/away/src/bot.c", "another cache"), flat);

    write_bot(&desk, "a", 1);
    let upright = play(&desk, "a/src/bot.c", "cache");
    assert_eq!(upright.0, 5);
    assert_ne!(upright.1, flat.1);
}

#[test]
fn arenas_that_build_at_once_compile_once_with_the_flags_of_the_manual() {
    let desk = Desk::new();
    write_bot(&desk, "a", 0);
    write_compiler(&desk, r#"echo "$@" >> "$LOG"; sleep 0.3"#);
    let start = |n| {
        let mut arena = with_compiler(&desk, &format!("--db {n}.db"));
        arena.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    };
    for arena in [1, 2, 3].map(start) {
        Ran::from(arena.wait_with_output().unwrap()).ok();
    }
    let log = desk.read("log");
    assert_eq!(log.lines().count(), 1, "{log}");

    let manual = std::fs::read_to_string(crate::support::checkout("docs/languages.md")).unwrap();
    let (flags, _) = log.split_once(" -I ").unwrap();
    for flag in flags.split(' ') {
        assert!(manual.contains(&flag.replace("-mcpu", "-march")), "{flag} is not in the manual");
    }
}

#[test]
fn a_build_for_a_cluster_assumes_nothing_of_this_processor() {
    let desk = Desk::new();
    write_bot(&desk, "a", 0);
    write_compiler(&desk, r#"echo "$@" > "$LOG""#);
    for (flags, is_native) in [("", true), ("--shard 1/1", false)] {
        Ran::of(&mut with_compiler(&desk, flags)).ok();
        assert_eq!(desk.read("log").contains("=native"), is_native);
    }
}

#[test]
fn a_build_that_was_killed_leaves_nothing_in_the_way() {
    let desk = Desk::new();
    write_bot(&desk, "a", 0);
    let once =
        r#"[ -e "$LOG" ] || { touch "$LOG"; echo half > contestant.so; kill -9 $PPID; exit; }"#;
    write_compiler(&desk, once);
    assert_eq!(Ran::of(&mut with_compiler(&desk, "")).status, None);
    assert_eq!(Ran::of(&mut with_compiler(&desk, "--json")).ok().json()["games"][0]["pieces"], 20);
}

#[test]
fn a_compiler_that_passes_its_time_costs_only_its_own_contestant() {
    let desk = Desk::new();
    write_bot(&desk, "a", 0);
    desk.write("b.rs", "");
    // It notes the limit that it was given, and runs into a shorter one.
    let spin = r#"case "$*" in *contestant*) ;; *sdk.rlib*) touch sdk.rlib; exit;; *) exit;; esac
        ulimit -t >> "$LOG"; ulimit -S -t 0; while :; do :; done"#;
    write_compiler(&desk, spin);
    let mut arena = with_compiler(&desk, "b.rs lowest --max-pieces 9 --keep-going --json");
    let ran = Ran::of(arena.env("RUSTC", desk.path("compiler"))).ok();
    assert_eq!(ran.stderr.matches("stopped after 5 minutes").count(), 2, "{}", ran.stderr);
    assert_eq!(ran.json()["standings"][0]["contestant"], "lowest");
    assert!(desk.read("log").lines().all(|seconds| seconds == "300"));
}

#[test]
fn a_file_name_is_never_an_option() {
    let desk = Desk::new();
    let source = BOT.replace("#include \"parts/Choice.h\"", "#define TURNS 0");
    for name in ["-oout.c", "@options.c", "a b;$(c)'.C"] {
        desk.write(name, &source);
        desk.write("match.yaml", format!("contestants: [{{name: a, path: {name:?}}}]"));
        assert_eq!(desk.games(&format!("match.yaml {ONE_GAME}"))[0]["pieces"], 20);
    }
}

#[test]
fn an_entrys_own_function_wins_over_the_systems() {
    let desk = Desk::new();
    let own = "__attribute__((noinline)) long random(void) { return 1; }\n#define TURNS random()";
    desk.write("bot.c", BOT.replace("#include \"parts/Choice.h\"", own));
    assert_eq!(desk.games(&format!("bot.c {ONE_GAME}"))[0]["pieces"], 5);
}

#[test]
fn a_folder_plays_its_bot_and_not_a_stale_library_or_a_helper() {
    let desk = Desk::new();
    write_bot(&desk, "a", 1);
    desk.write("a/src/bot.so", "stale");
    desk.write("a/src/plot.py", "");
    assert_eq!(desk.games(&format!("a/src {ONE_GAME}"))[0]["pieces"], 5);
}

#[test]
fn what_cannot_be_built_is_refused_with_the_cause() {
    let desk = Desk::new();
    desk.write("typo.c", "\nint a = oops;");
    desk.write("unlinked.c", "void nowhere(void);\nvoid TermTetris(void) { nowhere(); }");
    desk.write("headless.c", "#include \"gone.h\"");
    desk.write("flood.c", "int a = ;\n".repeat(500));
    desk.write("notes.txt", "text");
    desk.write("empty/notes.txt", "");
    desk.write("two/a.c", "");
    desk.write("two/b.rhai", "");
    let cases: [(&str, &[&str]); 9] = [
        ("typo.c", &["typo.c does not compile", "typo.c:2:", "oops"]),
        ("unlinked.c", &["nowhere"]),
        ("headless.c", &["gone.h"]),
        ("flood.c", &["flood.c:1:", "more lines"]),
        ("tpyo.c", &["tpyo.c"]),
        ("notes.txt", &["notes.txt is not a library", ".rhai", "`command`"]),
        ("empty", &["holds no contestant"]),
        ("two", &["several contestants (a.c, b.rhai)"]),
        ("/dev/null", &["/dev/null"]),
    ];
    for (path, words) in cases {
        desk.write("match.yaml", format!("contestants: [{{path: {path}}}]"));
        desk.arena("run match.yaml").refused(words);
    }
}
