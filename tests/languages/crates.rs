//! Crates, built by the real Cargo.

use std::fs::File;
use std::time::SystemTime;

use super::builds::{ONE_GAME, play};
use crate::support::{Desk, Ran, checkout};

/// It does without the SDK, and so builds quickly. Its answer is a `Placement` in column 0.
const BOT: &str = r#"
#[no_mangle] extern "C" fn InitTetris() {}
#[no_mangle] extern "C" fn PlaceTetris() -> u32 { turns::TURNS }
#[no_mangle] extern "C" fn TermTetris() { assert!(std::hint::black_box(true)) }
"#;

fn write_crate(desk: &Desk, folder: &str, turns: u8) {
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n");
    let rest = "[dependencies]\nturns.path = \"turns\"\n[workspace]\n";
    desk.write(&format!("{folder}/Cargo.toml"), package("bot") + rest);
    desk.write(&format!("{folder}/src/lib.rs"), BOT);
    desk.write(&format!("{folder}/turns/Cargo.toml"), package("turns"));
    let source = desk
        .write(&format!("{folder}/turns/src/lib.rs"), format!("pub const TURNS: u32 = {turns};"));
    // As from an archive: Cargo alone would think that nothing has changed.
    File::open(source).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
}

#[test]
fn a_path_dependency_counts_whatever_its_date_and_a_place_does_not() {
    let desk = Desk::new();
    write_crate(&desk, "a", 0);
    write_crate(&desk, "far/a way", 0);
    let flat = play(&desk, "a", "cache");
    assert_eq!(flat.0, 20);
    assert_eq!(play(&desk, "'far/a way'", "another cache"), flat);
    assert!(!desk.path("a/target").exists());

    write_crate(&desk, "a", 1);
    assert_eq!(play(&desk, "a", "cache").0, 5);

    // A crate that has not changed needs no Cargo.
    std::fs::create_dir(desk.path("bin")).unwrap();
    std::os::unix::fs::symlink(which::which("rustc").unwrap(), desk.path("bin/rustc")).unwrap();
    let mut arena = desk.command(&format!("run a {ONE_GAME}"));
    Ran::of(arena.env("ARENA_CACHE", desk.path("cache")).env("PATH", desk.path("bin"))).ok();
}

#[test]
fn a_crate_of_this_checkout_builds_while_cargo_is_running() {
    let games = Desk::new()
        .games(&format!("{:?} {ONE_GAME} --max-pieces 30", checkout("plugins/rust-place")));
    assert_eq!(games[0]["end"], "piece_limit");
}

#[test]
fn a_wrong_crate_is_refused_with_cargos_message() {
    let desk = Desk::new();
    write_crate(&desk, "a", 0);
    desk.write("a/src/lib.rs", "\nconst A: u8 = oops;");
    desk.arena("run a").refused(&["a does not compile", "src/lib.rs:2", "oops"]);
    desk.write("a/Cargo.toml", "[package\n");
    desk.arena("run a").refused(&["Cargo.toml"]);
    desk.write("a/Cargo.toml", "[workspace]\nmembers = [\"turns\"]\n");
    desk.arena("run a").refused(&["is a workspace; name the folder of one crate"]);
}
