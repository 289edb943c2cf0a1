//! What `arena run` refuses before the first game, and what it leaves alone.

use crate::store::tools::{SHORT, column, games_of};
use crate::support::{Ran, TestDir, assert_has};

/// Builds C source into the library `name`.
fn library(dir: &TestDir, name: &str, source: &str, flags: &[&str]) {
    let source = dir.write("source/library.c", source);
    Ran::of(dir.program("cc").args(["-shared", "-fPIC", "-o", name]).arg(source).args(flags)).ok();
}

const TICK_ONLY: &str =
    "void InitTetris(void) {} int Tetris(void) { return 3; } void TermTetris(void) {}";

/// Asserts that the contestant at `path` is refused at its line, and that no file is made.
#[track_caller]
fn assert_refused(dir: &TestDir, path: &str, words: &[&str]) {
    dir.write("cup.yaml", format!("contestants:\n  - builtin: lowest\n  - path: {path}\n"));
    for mode in ["", "--in-process"] {
        let ran = dir.arena(&format!("run cup.yaml {SHORT} {mode}")).refused(words);
        assert_has(&ran.stderr, &["cup.yaml:3", path]);
        assert_eq!(ran.stdout, "");
        assert!(!dir.path("arena.db").exists());
    }
}

#[test]
fn a_missing_library_is_refused() {
    assert_refused(&TestDir::new(), "gone.so", &[]);
}

#[test]
fn a_file_that_is_no_library_is_refused() {
    let dir = TestDir::new();
    dir.write("text.so", "I am not a library, and never was.\n".repeat(9));
    assert_refused(&dir, "text.so", &["library"]);
}

#[test]
fn a_library_that_lacks_an_entry_point_is_refused() {
    let dir = TestDir::new();
    library(&dir, "half.so", "int PlaceTetris(void) { return 0; } void TermTetris(void) {}", &[]);
    assert_refused(&dir, "half.so", &["InitTetris"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_library_that_needs_a_missing_symbol_or_library_is_refused() {
    let dir = TestDir::new();
    let source = "int helper(void); void InitTetris(void) {} void TermTetris(void) {}
                  int PlaceTetris(void) { return helper(); }";
    library(&dir, "lazy.so", source, &[]);
    assert_refused(&dir, "lazy.so", &["helper"]);
    library(&dir, "libgone.so", "int helper(void) { return 0; }", &[]);
    library(&dir, "needy.so", source, &["-L.", "-lgone"]);
    std::fs::remove_file(dir.path("libgone.so")).unwrap();
    assert_refused(&dir, "needy.so", &["libgone.so"]);
}

#[test]
fn a_library_that_dies_on_load_is_refused() {
    let dir = TestDir::new();
    let dying = "void abort(void); __attribute__((constructor)) static void die(void) { abort(); }";
    library(&dir, "dying.so", &format!("{dying} {TICK_ONLY}"), &[]);
    assert_refused(&dir, "dying.so", &["SIGABRT", "on load"]);
}

#[test]
fn a_compile_error_is_refused_with_its_own_line() {
    let dir = TestDir::new();
    dir.write("typo.c", "\nvoid InitTetris(void) { return oops; }\n");
    assert_refused(&dir, "typo.c", &["typo.c:2", "oops"]);
    dir.write("typo.rhai", "\nfn place(game) { let = 1; }\n");
    assert_refused(&dir, "typo.rhai", &["typo.rhai:2"]);
}

#[test]
fn a_tick_only_bot_is_refused_in_a_placement_scenario() {
    let dir = TestDir::new();
    library(&dir, "ticks.so", TICK_ONLY, &[]);
    assert_refused(&dir, "ticks.so", &["homework", "PlaceTetris"]);
    assert_eq!(dir.games("ticks.so --games 1 --time none")[0]["end"], "topped_out");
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

fn mixed() -> TestDir {
    let dir = TestDir::new();
    dir.write("cup.yaml", MIXED);
    dir.write("text.so", "text");
    dir.column_bot("column.so", 0);
    dir
}

#[test]
fn every_problem_is_shown_at_its_line_and_nothing_stored_changes() {
    let dir = mixed();
    dir.games(&format!("random {SHORT}"));
    let before = dir.bytes("arena.db");
    dir.arena("run cup.yaml").refused(&["cup.yaml:3", "cup.yaml:8", "colour", "--keep-going"]);
    dir.write("cup.yaml", format!("{MIXED}gmaes: 2\n"));
    dir.arena("run cup.yaml --keep-going").refused(&["cup.yaml:9", "games"]);
    assert!(dir.bytes("arena.db") == before);
}

#[test]
fn keep_going_lists_the_refused_and_plays_the_rest() {
    let ran = mixed().arena(&format!("run cup.yaml {SHORT} --keep-going --json")).ok();
    assert_has(&ran.stderr, &["cup.yaml:3", "cup.yaml:8", "left out of the match: text, column"]);
    assert_eq!(column(&games_of(&ran), "contestant"), ["lowest"]);
}

#[test]
fn keep_going_leaves_out_a_missing_file_too() {
    let dir = TestDir::new();
    dir.write("cup.yaml", "games: 1\ncontestants: [{path: gone.c}, {builtin: lowest}]");
    assert_eq!(dir.games(&format!("cup.yaml {SHORT} --keep-going")).len(), 1);
}

#[test]
fn keep_going_needs_someone_to_play() {
    let dir = mixed();
    dir.arena("run text.so --keep-going").refused(&["text"]);
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn a_version_that_is_not_stored_is_refused() {
    let dir = TestDir::new();
    dir.arena("run mine@prev").refused(&["no results in arena.db"]);
    dir.games(&format!("lowest {SHORT} --games 1"));
    dir.arena("run lowst@prev").refused(&["did you mean `lowest`"]);
    dir.arena("run lowest lowest@prev").refused(&["only one version"]);
    dir.arena("run lowest@0123456789").refused(&["no version", "arena history lowest"]);
}

#[test]
fn a_result_file_that_cannot_be_made_is_refused() {
    let dir = TestDir::new();
    dir.write("folder/file", "");
    dir.arena("run lowest --db folder").refused(&["folder", "not a result file"]);
    dir.arena("run lowest --db folder/file/arena.db").refused(&["folder/file/arena.db"]);
    dir.arena("run lowest --db /dev/null").refused(&["not a result file"]);
}
