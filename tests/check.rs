//! `arena check`.

use crate::support::{Ran, TestDir, assert_has};

/// A script that plays legally unless `fault` steps in.
fn script(fault: &str) -> String {
    format!("fn place(game) {{\n{fault}\ngame.candidates[-1] }}")
}

fn failures(ran: &Ran) -> Vec<&str> {
    ran.stdout.lines().filter(|line| !line.starts_with("pass")).collect()
}

fn failed_cases(ran: &Ran) -> Vec<&str> {
    failures(ran).iter().map(|line| line.split("  ").nth(1).unwrap()).collect()
}

/// The game that the command at the end of this line plays.
fn reproduce(dir: &TestDir, line: &str) -> serde_json::Value {
    dir.games(line.split_once("to reproduce: arena run ").unwrap().1).remove(0)
}

#[test]
fn a_sound_contestant_passes_every_case_and_nothing_is_stored() {
    let dir = TestDir::new();
    let ran = dir.arena("check dellacherie").ok();
    assert_eq!((ran.stdout.lines().count(), failures(&ran).len()), (14, 0));
    let cases = ["narrow", "wide", "short", "huge", "pentominoes", "odd pieces", "tiny budget"];
    assert_has(&ran.stdout, &cases);
    assert_has(&ran.stdout, &["homework", "research", "deterministic"]);
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn each_kind_of_fault_fails_its_own_cases_with_a_command_that_reproduces_it() {
    let dir = TestDir::new();
    for (fault, cases, end) in [
        ("if game.board.width > 16 { throw 1 }", &["wide", "huge"][..], "crashed"),
        (
            "if game.board.width < 5 { return [0, 4] }",
            &["narrow", "one column"],
            "illegal_placement",
        ),
        ("if game.piece.shape(0).height == 7 { throw 1 }", &["odd pieces"], "crashed"),
        ("game.next_piece.shape(0);", &["research"], "crashed"),
        ("while game.piece_index > 6 {}", &["pentominoes"], "hung"),
    ] {
        dir.write("bot.rhai", script(fault));
        let ran = dir.arena("check bot.rhai").exits(1);
        assert_eq!(failed_cases(&ran), cases, "{}", ran.stdout);
        let line = failures(&ran)[0];
        assert_has(line, &[end]);
        assert_eq!(reproduce(&dir, line)["end"], end, "{line}");
    }
}

#[test]
fn the_command_keeps_the_params_the_limits_and_an_awkward_path() {
    let dir = TestDir::new();
    let fault = "if game.board.height == 1 { throw `${params.say}\n\x1b[31m` }";
    dir.write("-it's été.rhai", script(fault));
    let flags = "--params 'say=$a b' --memory 100MB --grace 1500ms --rules research";
    let ran = dir.arena(&format!("check {flags} -- \"-it's été.rhai\"")).exits(1);
    let [line] = failures(&ran)[..] else { panic!("{}", ran.stdout) };
    assert_has(line, &["$a b\\n\\u{1b}", "--memory=100000000", "--grace='1s 500ms'", "research"]);
    assert_has(reproduce(&dir, line)["detail"].as_str().unwrap(), &["$a b\n"]);
}

#[test]
fn a_contestant_that_plays_by_the_time_of_day_is_not_deterministic() {
    let dir = TestDir::new();
    let source = r#"#include <time.h>
        #include "tetris.h"
        static long start;
        void InitTetris(short w, short h, short n, const Piece p[], long t) { start = time(0); }
        /* A move for each bit of the time. */
        MoveType Tetris(const Board b, short a, short n, long p, long t) {
          MoveType move = start & 1 ? kMoveLeft : kMoveRight;
          start >>= 1;
          return move;
        }
        void TermTetris(void) {}"#;
    dir.write("bot.c", source);
    let ran = dir.arena("check bot.c").exits(1);
    assert_eq!(failed_cases(&ran), ["deterministic"]);
    assert_has(&ran.stdout, &["for piece 1;"]);
    assert!(!ran.stdout.contains("homework"), "a tick-level contestant plays only the challenge");
}

#[test]
fn a_crash_after_the_game_is_a_failure() {
    let dir = TestDir::new();
    let source = r#"#include <stdlib.h>
        #include "tetris.h"
        static short width;
        void InitTetris(short w, short h, short n, const Piece p[], long t) { width = w; }
        MoveType Tetris(const Board b, short a, short n, long p, long t) { return kDrop; }
        void TermTetris(void) { if (width == 4) abort(); }"#;
    dir.write("bot.c", source);
    assert_eq!(failed_cases(&dir.arena("check bot.c").exits(1)), ["narrow"]);
}

#[test]
fn a_contestant_that_cannot_be_loaded_is_bad_input() {
    let dir = TestDir::new();
    dir.write("broken.rhai", "fn place(game) { ) }");
    dir.copy("scripts/tick.rhai");
    dir.arena("check broken.rhai").refused(&["broken.rhai:1:18"]);
    dir.arena("check delacherie").refused(&["dellacherie"]);
    dir.arena("check tick.rhai --rules homework").refused(&["homework"]);
}

#[test]
#[ignore = "needs python3"]
fn a_command_can_be_checked() {
    let dir = TestDir::new();
    dir.arena("new py --lang python").ok();
    dir.write(
        "py/bot.py",
        dir.read("py/bot.py")
            .replace("    return view", "    assert view.board.width > 1\n    return view"),
    );
    let ran = dir.arena("check --command 'python3 py/bot.py' --files py/tetris_arena").exits(1);
    assert_eq!(failed_cases(&ran), ["one column"]);
    assert_eq!(reproduce(&dir, failures(&ran)[0])["end"], "crashed");
}

#[test]
fn a_late_last_answer_passes_with_a_warning_unless_a_crash_follows() {
    let dir = TestDir::new();
    let source = r#"#include <stdlib.h>
        #include <unistd.h>
        #include "tetris.h"
        void InitTetris(short w, short h, short n, const Piece p[], long t) {}
        static int was_late;
        MoveType Tetris(const Board b, short a, short n, long p, long t) {
          if (t <= 1) { was_late = 1; usleep(200000); }
          return kDrop;
        }
        void TermTetris(void) { if (was_late) AFTERWARDS; }"#;
    dir.write("slow.c", source.replace("AFTERWARDS", "was_late = 0"));
    let ran = dir.arena("check slow.c --grace 60s").ok();
    assert_has(&ran.stdout, &["pass  tiny budget    out_of_time"]);
    assert_has(&ran.stderr, &["warning: tiny budget: ", "ms after the budget was spent"]);
    dir.write("slow.c", source.replace("AFTERWARDS", "abort()"));
    assert_eq!(failed_cases(&dir.arena("check slow.c --grace 60s").exits(1)), ["tiny budget"]);
}

#[test]
fn the_lines_that_are_interpreted_are_named_with_their_cost() {
    let dir = TestDir::new();
    let check = |line: &str, flags: &str| {
        dir.write("bot.rhai", format!("fn compute_move_quality(b, p, at, n) {{\n{line}\n}}"));
        dir.arena(&format!("check bot.rhai --rules research {flags}")).ok()
    };
    let slow = "`${at.column}`.len";
    assert_has(
        &check(slow, "").stderr,
        &["warning: bot was interpreted for", "%  bot.rhai, line 2: `len` of this value"],
    );
    assert!(!check("at.column", "").stderr.contains("interpreted"));
    let json = check(slow, "--json").json();
    assert_eq!((&json["passed"], &json["cases"][0]["passed"]), (&true.into(), &true.into()));
    assert_has(json["interpreted"][0]["place"].as_str().unwrap(), &["line 2"]);
}
