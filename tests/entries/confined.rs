//! What a confined build can and cannot do.

#![cfg(target_os = "linux")]

use std::net::TcpListener;

use super::{ONE_GAME, TURNED, assert_all_turn, bot, play, write_archive};
use crate::support::{Ran, TestDir};

const MANIFEST: &str = "[package]\nname = \"bot\"\nedition = \"2021\"\n";

/// A Rust contestant that does without the SDK, and so builds quickly.
fn rust_bot(turns: &str) -> String {
    format!(
        "#[unsafe(no_mangle)] extern \"C\" fn InitTetris() {{}}
         #[unsafe(no_mangle)] extern \"C\" fn PlaceTetris() -> u32 {{ {turns} }}
         #[unsafe(no_mangle)] extern \"C\" fn TermTetris() {{}}"
    )
}

#[test]
fn a_file_from_elsewhere_is_refused_and_not_shown() {
    let dir = TestDir::new();
    let secret = dir.write("private/secret.h", "swordfish").display().to_string();
    let cases = [
        (format!("#include \"{secret}\""), "is outside the entry"),
        (format!("#include <../../../../../../../../..{secret}>"), "is outside the entry"),
        (format!("#define SECRET(x) #x\n#include SECRET({secret})"), "The build is confined"),
        (format!("__asm__(\".include \\\"{secret}\\\"\");"), "secret.h"),
    ];
    for (number, (line, words)) in cases.into_iter().enumerate() {
        let source = bot(&format!("{line}\n#define turns() 1"));
        let archive = write_archive(&dir, &format!("case{number}"), &[("a.c", &source)]);
        let ran = dir.arena(&format!("run {archive}")).refused(&[words]);
        assert!(!ran.stderr.contains("swordfish"), "{}", ran.stderr);
    }
}

#[test]
fn an_unconfined_build_does_not_stand_in_for_a_confined_one() {
    let dir = TestDir::new();
    let secret = dir.write("secret.h", "#define turns() 1");
    let source = bot(&format!("#define NAME(x) #x\n#include NAME({})", secret.display()));
    let archive = write_archive(&dir, "a", &[("a.c", &source)]);
    assert_eq!(play(&dir, "a --confine-build=false").0, TURNED);
    dir.arena(&format!("run {archive}")).refused(&["The build is confined"]);
}

#[test]
fn a_build_script_reaches_nothing_but_its_own_files() {
    let (dir, server) = (TestDir::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (secret, planted) = (dir.write("secret", "swordfish"), dir.path("planted"));
    let script = format!(
        "fn main() {{
           assert!(std::fs::read({secret:?}).is_err() && std::fs::write({planted:?}, \"\").is_err());
           assert!(std::net::TcpStream::connect(\"{}\").is_err());
           assert!(std::env::var(\"ARENA_CACHE\").is_err());
           std::fs::copy(\"turns.txt\", std::env::var(\"OUT_DIR\").unwrap() + \"/turns.rs\").unwrap();
         }}",
        server.local_addr().unwrap()
    );
    let library = rust_bot("include!(concat!(env!(\"OUT_DIR\"), \"/turns.rs\"))");
    let settings = "[build]\nrustc-wrapper = \"false\"";
    let archive = write_archive(
        &dir,
        "a",
        &[
            ("Cargo.toml", MANIFEST),
            (".cargo/config.toml", settings),
            ("build.rs", &script),
            ("turns.txt", "1"),
            ("src/lib.rs", &library),
        ],
    );
    assert_eq!(play(&dir, &archive).0, TURNED);
    assert!(!planted.exists());
}

#[test]
fn a_build_that_never_ends_is_refused_at_the_wall_clock_limit() {
    let dir = TestDir::new();
    let script = "fn main() { loop { std::thread::park() } }";
    let files = [("Cargo.toml", MANIFEST), ("build.rs", script), ("src/lib.rs", &rust_bot("1"))];
    let mut arena = dir.command(&format!("run {}", write_archive(&dir, "a", &files)));
    Ran::of(arena.env("ARENA_BUILD_TIMEOUT", "1s")).refused(&["stopped at the limit of 1s"]);
}

#[test]
fn a_crate_gets_the_sdk_vendored_crates_and_crates_that_were_downloaded() {
    let needs = |dependency| format!("{MANIFEST}[dependencies]\n{dependency}");
    let vendored = "[package]\nname = \"one\"\nversion = \"1.0.0\"";
    let workspace = "[workspace]\nmembers = [\"bot\"]";
    assert_all_turn(&[
        (
            "sdk",
            &[
                ("Cargo.toml", &needs("tetris-sdk.path = \"../../sdk\"")),
                ("src/lib.rs", &rust_bot("tetris_sdk::abi::VERSION.min(1) as u32")),
            ],
        ),
        (
            "vendored",
            &[
                ("Cargo.toml", &needs("one = \"1\"")),
                ("src/lib.rs", &rust_bot("one::ONE")),
                ("vendor/one/Cargo.toml", vendored),
                ("vendor/one/src/lib.rs", "pub const ONE: u32 = 1;"),
            ],
        ),
        // The arena itself was built with this crate.
        (
            "downloaded",
            &[
                ("Cargo.toml", workspace),
                ("bot/Cargo.toml", &needs("strsim = \"0.11\"")),
                ("bot/src/lib.rs", &rust_bot("strsim::levenshtein(\"a\", \"b\") as u32")),
            ],
        ),
        (
            "modules",
            &[
                ("src/lib.rs", &format!("mod a; {}", rust_bot("a::b::ONE"))),
                ("src/a.rs", "pub mod b;"),
                (
                    "src/a/b.rs",
                    "pub const ONE: u32 = include_bytes!(\"../../one.bin\").len() as u32;",
                ),
                ("one.bin", "\r"),
            ],
        ),
    ]);
}

#[test]
fn a_dependency_that_no_registry_has_is_refused_with_the_fix() {
    let dir = TestDir::new();
    let manifest = format!("{MANIFEST}[dependencies]\nstrsim = \"999\"");
    let archive =
        write_archive(&dir, "a", &[("Cargo.toml", &manifest), ("src/lib.rs", &rust_bot("1"))]);
    let ran =
        dir.arena(&format!("run {archive} {ONE_GAME}")).refused(&["strsim", "`cargo vendor`"]);
    assert!(!ran.stderr.contains("workshops"), "{}", ran.stderr);
}

#[test]
fn settings_above_the_users_own_crate_give_a_new_build_and_version() {
    let dir = TestDir::new();
    dir.write("a/Cargo.toml", format!("{MANIFEST}[workspace]"));
    dir.write("a/src/lib.rs", rust_bot("env!(\"TURNS\").len() as u32"));
    let [flat, turned] = ["", "x"].map(|value| {
        dir.write(".cargo/config.toml", format!("[env]\nTURNS = {value:?}"));
        play(&dir, "a --confine-build=false")
    });
    assert_eq!((flat.0, turned.0), (20, TURNED));
    assert_ne!(flat.1, turned.1);
}
