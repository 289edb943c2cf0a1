//! What was written against a release still works. The fixtures are never edited; the result file
//! and the manifest among them are tried with the store and the manifests.

use serde_json::{Value, json};

use crate::support::{TestDir, assert_has, checkout, exact};

fn play(contestant: &str, rules: &str) -> Value {
    exact(
        &TestDir::new()
            .games(&format!("{contestant} --rules {rules} --games 1 --time none --max-pieces 300"))
            [0],
    )
}

#[test]
fn a_rust_plugin_of_the_first_sdk_builds_and_plays() {
    let plugin = format!("{:?}", checkout("tests/fixtures/release/plugin.rs"));
    for rules in ["challenge", "homework", "research"] {
        let game = play(&plugin, rules);
        assert_eq!(game[5], "piece_limit");
        assert_eq!(game, play("dellacherie", rules));
    }
}

#[test]
fn a_c_plugin_of_the_first_abi_builds_and_plays() {
    let plugin = format!("{:?} --params stride=5", checkout("tests/fixtures/release/c/plugin.c"));
    assert_eq!(play(&plugin, "challenge"), json!([1, 89, 11, 0, 51, "topped_out"]));
    assert_eq!(play(&plugin, "research"), json!([1, 0, 16, 0, 17, "topped_out"]));
}

#[test]
fn versus_contestants_of_the_third_release_build_and_play() {
    for file in ["fighter.rhai", "versus/plugin.c", "versus/plugin.rs"] {
        let path = checkout(&format!("tests/fixtures/release/{file}"));
        let run = format!("{path:?} lowest --rules versus --time-per-piece none --games 1");
        let game = &TestDir::new().games(&run)[0];
        assert_eq!(
            json!([game["result"], game["pieces"], game["attack"]]),
            json!(["win", 54, 4]),
            "{file}"
        );
    }
}

#[test]
fn a_position_file_of_the_second_release_is_read() {
    let (dir, file) = (TestDir::new(), checkout("tests/fixtures/release/position.txt"));
    dir.arena(&format!("check dellacherie --positions {file:?}")).ok();
    let wrong = dir.arena(&format!("check random --positions {file:?}")).exits(1);
    assert_has(&wrong.stdout, &["`turns 1, column 5` or `rows_cleared 2`", "the last column"]);
}

#[test]
fn a_plugin_of_a_later_abi_is_refused() {
    let dir = TestDir::new();
    dir.write("later.c", "int TetrisAbiVersion(void) { return 2; }");
    dir.arena("run later.c").refused(&["ABI version 2", "update the arena"]);
}
