//! Crates, built by the real Cargo.

use std::fs::File;
use std::time::SystemTime;

use super::builds::{ONE_GAME, play};
use crate::support::{Ran, TestDir, checkout};

/// It does without the SDK, and so builds quickly. Its answer is a `Placement` in column 0.
const BOT: &str = r#"
#[no_mangle] extern "C" fn InitTetris() {}
#[no_mangle] extern "C" fn PlaceTetris() -> u32 { turns::TURNS }
#[no_mangle] extern "C" fn TermTetris() { assert!(std::hint::black_box(true)) }
"#;

fn write_crate(dir: &TestDir, folder: &str, turns: u8) {
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let rest = "[dependencies]\nturns.path = \"turns\"\n[workspace]\n";
    dir.write(&format!("{folder}/Cargo.toml"), package("bot") + rest);
    dir.write(&format!("{folder}/src/lib.rs"), BOT);
    dir.write(&format!("{folder}/turns/Cargo.toml"), package("turns"));
    let source = dir
        .write(&format!("{folder}/turns/src/lib.rs"), format!("pub const TURNS: u32 = {turns};"));
    // As from an archive: Cargo alone would think that nothing has changed.
    File::open(source).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn a_path_dependency_counts_whatever_its_date_and_a_place_does_not() {
    let dir = TestDir::new();
    write_crate(&dir, "a", 0);
    write_crate(&dir, "far/a way", 0);
    let flat = play(&dir, "a", "cache");
    assert_eq!(flat.0, 20);
    assert_eq!(play(&dir, "'far/a way'", "another cache"), flat);
    assert!(!dir.path("a/target").exists());

    write_crate(&dir, "a", 1);
    assert_eq!(play(&dir, "a", "cache").0, 5);

    // A crate that has not changed needs no Cargo.
    std::fs::create_dir(dir.path("bin")).unwrap();
    std::os::unix::fs::symlink(which::which("rustc").unwrap(), dir.path("bin/rustc")).unwrap();
    let mut arena = dir.command(&format!("run a {ONE_GAME}"));
    Ran::of(arena.env("ARENA_CACHE", dir.path("cache")).env("PATH", dir.path("bin"))).ok();
}

#[test]
fn a_crate_of_this_checkout_builds_while_cargo_is_running() {
    let games = TestDir::new()
        .games(&format!("{:?} {ONE_GAME} --max-pieces 30", checkout("plugins/rust-place")));
    assert_eq!(games[0]["end"], "piece_limit");
}

#[test]
fn a_wrong_crate_is_refused_with_cargos_message() {
    let dir = TestDir::new();
    write_crate(&dir, "a", 0);
    dir.write("a/src/lib.rs", "\nconst A: u8 = oops;");
    dir.arena("run a").refused(&["a/Cargo.toml does not compile", "src/lib.rs:2", "oops"]);
    dir.write("a/Cargo.toml", "[package\n");
    dir.arena("run a").refused(&["Cargo.toml"]);
    dir.write("a/Cargo.toml", "[workspace]\nmembers = [\"turns\"]\n");
    dir.arena("run a").refused(&["is a workspace; name the folder of one crate"]);
}
