//! Batch features for plugins, and the cap on vector instructions.

use serde_json::Value;

use crate::support::{Ran, TestDir, exact};

const UNTIMED: &str = "--games 2 --time none --max-pieces 300 --startup 60s";
const SCENARIOS: [&str; 4] = [
    "--rules research --height 7",
    "--rules challenge",
    "--rules homework --width 9 --height 12",
    "--rules research --width 40 --height 70 --pieces pentominoes",
];

/// Two contestants' games, which must be the same move for move.
#[track_caller]
fn assert_alike(games: &[Value]) {
    assert_eq!(games.len(), 4);
    for pair in games.chunks(2) {
        assert_ne!(pair[0]["contestant"], pair[1]["contestant"]);
        assert_eq!(exact(&pair[0]), exact(&pair[1]), "{}", pair[0]);
    }
}

fn the_starter_plays_as_the_builtin_does(language: &str) {
    let dir = TestDir::new();
    dir.arena(&format!("new mine --lang {language}")).ok();
    for scenario in SCENARIOS {
        assert_alike(&dir.games(&format!("mine dellacherie {scenario} {UNTIMED}")));
    }
}

#[test]
fn the_c_starter_plays_as_the_builtin_does() {
    the_starter_plays_as_the_builtin_does("c");
}

#[test]
fn the_rust_starter_plays_as_the_builtin_does() {
    the_starter_plays_as_the_builtin_does("rust");
}

#[test]
#[ignore = "needs g++"]
fn the_cpp_starter_plays_as_the_builtin_does() {
    the_starter_plays_as_the_builtin_does("cpp");
}

#[test]
#[ignore = "needs Free Pascal"]
fn the_pascal_starter_plays_as_the_builtin_does() {
    the_starter_plays_as_the_builtin_does("pascal");
}

#[test]
fn the_host_keeps_the_promises_of_the_header() {
    let dir = TestDir::new();
    dir.write("probe.c", include_str!("fixtures/batch/probe.c"));
    dir.write("twin.rhai", "fn weights() { #{ holes: -1000, landing_height: -1 } }");
    for (scenario, place) in SCENARIOS.into_iter().zip(["", "--in-process"].into_iter().cycle()) {
        assert_alike(&dir.games(&format!("probe.c twin.rhai {scenario} {UNTIMED} {place}")));
    }
}

#[test]
fn the_cap_reaches_a_confined_plugin() {
    let dir = TestDir::new();
    dir.write(
        "tell.rs",
        "use tetris_sdk::{PlacePlayer, Placement, Simd, View};
         #[derive(Default)]
         struct Tell;
         impl PlacePlayer for Tell {
             fn place(&mut self, _: &View) -> Placement { panic!(\"using {}\", Simd::current()) }
         }
         tetris_sdk::export!(place: Tell);",
    );
    let mut run = dir.command("run tell.rs --games 1 --startup 60s --json");
    let said = Ran::of(run.env("ARENA_SIMD", "portable")).stdout;
    assert!(said.contains("using portable"), "{said}");
}

#[test]
fn every_instruction_set_plays_the_same_game() {
    let played = ["portable", "avx2", "avx512"].map(|cap| {
        let dir = TestDir::new();
        let mut run = dir.command(&format!("run dt10 {} {UNTIMED} --json", SCENARIOS[0]));
        let result = Ran::of(run.env("ARENA_SIMD", cap)).ok().json();
        [0, 1].map(|game| exact(&result["games"][game]))
    });
    assert_eq!([&played[1], &played[2]], [&played[0]; 2]);
}
