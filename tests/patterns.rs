//! A folder of entries as a contest: `path: "entries/*"`.

use serde_json::Value;

use crate::support::{TestDir, assert_has};

const SHORT: &str = "--games 1 --time none --max-pieces 3";
const SCRIPT: &str = "fn weights() { #{ holes: -4 } }";

/// The contestants of a match in their order, each with its author.
fn contestants(dir: &TestDir, arguments: &str) -> Vec<String> {
    let result = dir.arena(&format!("run {arguments} {SHORT} --json")).ok().json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let with_author = |game: &Value| {
        let mut rows = result["standings"].as_array().unwrap().iter();
        let row = rows.find(|row| row["contestant"] == game["contestant"]).unwrap();
        format!("{} by {}", text(&row["contestant"]), text(&row["author"]))
    };
    result["games"].as_array().unwrap().iter().map(with_author).collect()
}

#[test]
fn each_match_is_an_entry_under_a_name_of_its_own() {
    let dir = TestDir::new();
    for file in [
        "zoe.rhai",
        "ann.rhai",
        "ann/bot.rhai",
        "bob/bot.rhai",
        "eve/bot.rhai",
        ".hidden.rhai",
        "old.rhai~",
    ] {
        dir.write(&format!("round [1]/entries/{file}"), SCRIPT);
    }
    dir.write("round [1]/entries/bob/entry.yaml", "name: Stacker\nauthor: Bob");
    dir.write("round [1]/entries/eve/entry.yaml", "name: zoe");
    dir.write("round [1]/cup.yaml", "contestants: [{path: 'entries/*'}, {builtin: lowest}]");
    assert_eq!(
        contestants(&dir, "'round [1]/cup.yaml'"),
        [
            "ann by ann",
            "ann.rhai by ann.rhai",
            "Stacker by Bob",
            "eve by eve",
            "zoe by zoe",
            "lowest by lowest"
        ]
    );
    assert_eq!(contestants(&dir, "'round [1]/entries/*.RHAI'"), ["ann by ann", "zoe by zoe"]);
}

#[test]
fn a_path_that_exists_is_never_a_pattern() {
    let dir = TestDir::new();
    for file in ["bot[1].rhai", "bot1.rhai", "*.rhai"] {
        dir.write(file, SCRIPT);
    }
    dir.write("cup.yaml", "contestants: [{path: 'bot[1].rhai'}, {path: '*.rhai'}]");
    assert_eq!(contestants(&dir, "cup.yaml"), ["bot[1] by bot[1]", "* by *"]);
}

#[test]
fn a_wrong_pattern_is_refused_at_its_line() {
    let dir = TestDir::new();
    dir.write("entries/a.rhai", SCRIPT);
    for (keys, words) in [
        ("path: entrys/*", "matches no entry"),
        ("path: 'entries/a**'", "not a file or a pattern"),
        ("path: entries/*, name: all", "remove `name`"),
    ] {
        dir.write("cup.yaml", format!("games: 1\ncontestants: [{{{keys}}}]"));
        dir.arena("run cup.yaml").refused(&["cup.yaml:2", words]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn every_entry_is_built_confined_unless_the_manifest_says_otherwise() {
    let dir = TestDir::new();
    let header = dir.write("private/drop.h", "#define DROP 3");
    let source = format!(
        "#include {header:?}\nvoid InitTetris(void) {{}} int Tetris(void) {{ return DROP; }} void TermTetris(void) {{}}"
    );
    dir.write("entries/bot.c", source);
    for (keys, status) in [
        ("path: entries/*", 2),
        ("path: entries/bot.c, confine_build: true", 2),
        ("path: entries/*, confine_build: false", 0),
        ("path: entries/bot.c", 2),
        ("path: entries/bot.c, build_files: private", 0),
    ] {
        dir.write("cup.yaml", format!("contestants: [{{{keys}}}]"));
        dir.arena(&format!("run cup.yaml {SHORT}")).exits(status);
    }
}

#[test]
fn a_param_that_a_script_never_reads_gets_a_warning() {
    let dir = TestDir::new();
    dir.write("mine.rhai", "fn weights() { #{ wells: params.depth ?? -1.0 } }");
    let run =
        |params: &str| dir.arena(&format!("run mine.rhai {SHORT} --params {params}")).ok().stderr;
    assert_has(
        &run("detph=-4"),
        &["warning: mine never reads the param `detph`; did you mean `depth`?"],
    );
    assert!(!run("depth=-4,holes=-1").contains("warning"));
}

#[test]
fn params_go_to_the_contestant_that_was_typed_first() {
    let dir = TestDir::new();
    dir.write("mine.rhai", SCRIPT);
    dir.arena(&format!("run --path mine.rhai lowest --params holes=-1 {SHORT}")).ok();
    dir.arena(&format!("run lowest --path mine.rhai --params holes=-1 {SHORT}"))
        .refused(&["lowest", "holes"]);
}
