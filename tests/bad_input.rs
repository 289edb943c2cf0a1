//! What `arena run` refuses before the first game, and what it leaves alone.

use crate::store::tools::{SHORT, column, games_of};
use crate::support::{Desk, Ran, assert_has};

/// Builds C source into the library `name`.
fn library(desk: &Desk, name: &str, source: &str, flags: &[&str]) {
    let source = desk.write("source/library.c", source);
    Ran::of(desk.program("cc").args(["-shared", "-fPIC", "-o", name]).arg(source).args(flags)).ok();
}

const TICK_ONLY: &str =
    "void InitTetris(void) {} int Tetris(void) { return 3; } void TermTetris(void) {}";

/// Asserts that the contestant at `path` is refused at its line, and that no file is made.
#[track_caller]
fn assert_refused(desk: &Desk, path: &str, words: &[&str]) {
    desk.write("cup.yaml", format!("contestants:\n  - builtin: lowest\n  - path: {path}\n"));
    for mode in ["", "--in-process"] {
        let ran = desk.arena(&format!("run cup.yaml {SHORT} {mode}")).refused(words);
        assert_has(&ran.stderr, &["cup.yaml:3", path]);
        assert_eq!(ran.stdout, "");
        assert!(!desk.path("arena.db").exists());
    }
}

#[test]
fn a_missing_library_is_refused() {
    assert_refused(&Desk::new(), "gone.so", &[]);
}

#[test]
fn a_file_that_is_no_library_is_refused() {
    let desk = Desk::new();
    desk.write("text.so", "I am not a library, and never was.\n".repeat(9));
    assert_refused(&desk, "text.so", &["library"]);
}

#[test]
fn a_library_that_lacks_an_entry_point_is_refused() {
    let desk = Desk::new();
    library(&desk, "half.so", "int PlaceTetris(void) { return 0; } void TermTetris(void) {}", &[]);
    assert_refused(&desk, "half.so", &["InitTetris"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_needs_a_missing_symbol_or_library_is_refused() {
    let desk = Desk::new();
    let source = "int helper(void); void InitTetris(void) {} void TermTetris(void) {}
                  int PlaceTetris(void) { return helper(); }";
    library(&desk, "lazy.so", source, &[]);
    assert_refused(&desk, "lazy.so", &["helper"]);
    library(&desk, "libgone.so", "int helper(void) { return 0; }", &[]);
    library(&desk, "needy.so", source, &["-L.", "-lgone"]);
    std::fs::remove_file(desk.path("libgone.so")).unwrap();
    assert_refused(&desk, "needy.so", &["libgone.so"]);
}

#[test]
fn a_library_that_dies_on_load_is_refused() {
    let desk = Desk::new();
    let dying = "void abort(void); __attribute__((constructor)) static void die(void) { abort(); }";
    library(&desk, "dying.so", &format!("{dying} {TICK_ONLY}"), &[]);
    assert_refused(&desk, "dying.so", &["SIGABRT", "on load"]);
}

#[test]
fn a_compile_error_is_refused_with_its_own_line() {
    let desk = Desk::new();
    desk.write("typo.c", "\nvoid InitTetris(void) { return oops; }\n");
    assert_refused(&desk, "typo.c", &["typo.c:2", "oops"]);
    desk.write("typo.rhai", "\nfn place(game) { let = 1; }\n");
    assert_refused(&desk, "typo.rhai", &["typo.rhai:2"]);
}

#[test]
fn a_tick_only_bot_is_refused_in_a_placement_scenario() {
    let desk = Desk::new();
    library(&desk, "ticks.so", TICK_ONLY, &[]);
    assert_refused(&desk, "ticks.so", &["homework", "PlaceTetris"]);
    assert_eq!(desk.games("ticks.so --games 1 --time none")[0]["end"], "topped_out");
}

const MIXED: &str = "games: 1
contestants:
  - path: text.so
  - builtin: lowest
  - path: column.so
    params:
      nap_ms: 0
      colour: red
";

fn mixed() -> Desk {
    let desk = Desk::new();
    desk.write("cup.yaml", MIXED);
    desk.write("text.so", "text");
    desk.column_bot("column.so", 0);
    desk
}

#[test]
fn every_problem_is_shown_at_its_line_and_nothing_stored_changes() {
    let desk = mixed();
    desk.games(&format!("random {SHORT}"));
    let before = desk.bytes("arena.db");
    desk.arena("run cup.yaml").refused(&["cup.yaml:3", "cup.yaml:8", "colour", "--keep-going"]);
    desk.write("cup.yaml", format!("{MIXED}gmaes: 2\n"));
    desk.arena("run cup.yaml --keep-going").refused(&["cup.yaml:9", "games"]);
    assert!(desk.bytes("arena.db") == before);
}

#[test]
fn keep_going_lists_the_refused_and_plays_the_rest() {
    let ran = mixed().arena(&format!("run cup.yaml {SHORT} --keep-going --json")).ok();
    assert_has(&ran.stderr, &["cup.yaml:3", "cup.yaml:8", "left out of the match: text, column"]);
    assert_eq!(column(&games_of(&ran), "contestant"), ["lowest"]);
}

#[test]
fn keep_going_leaves_out_a_missing_file_too() {
    let desk = Desk::new();
    desk.write("cup.yaml", "games: 1\ncontestants: [{path: gone.c}, {builtin: lowest}]");
    assert_eq!(desk.games(&format!("cup.yaml {SHORT} --keep-going")).len(), 1);
}

#[test]
fn keep_going_needs_someone_to_play() {
    let desk = mixed();
    desk.arena("run text.so --keep-going").refused(&["text"]);
    assert!(!desk.path("arena.db").exists());
}

#[test]
fn a_version_that_is_not_stored_is_refused() {
    let desk = Desk::new();
    desk.arena("run mine@prev").refused(&["no results in arena.db"]);
    desk.games(&format!("lowest {SHORT} --games 1"));
    desk.arena("run lowst@prev").refused(&["did you mean `lowest`"]);
    desk.arena("run lowest lowest@prev").refused(&["only one version"]);
    desk.arena("run lowest@0123456789").refused(&["no version", "arena history lowest"]);
}

#[test]
fn a_result_file_that_cannot_be_made_is_refused() {
    let desk = Desk::new();
    desk.write("folder/file", "");
    desk.arena("run lowest --db folder").refused(&["folder", "not a result file"]);
    desk.arena("run lowest --db folder/file/arena.db").refused(&["folder/file/arena.db"]);
    desk.arena("run lowest --db /dev/null").refused(&["not a result file"]);
}
