//! Versus contestants in each language.

use serde_json::{Value, json};

use super::{UNTIMED, run, sides};
use crate::support::{TestDir, assert_has, checkout, code_blocks};

/// A game from each seat against a builtin that attacks.
fn games_of(dir: &TestDir, flags: &str) -> Value {
    run(dir, &format!("mine champion --params champion:width=1 --games 2 --max-pieces 80 {flags}"))
}

fn starter(language: &str) -> Vec<Value> {
    let dir = TestDir::new();
    assert_has(
        &dir.arena(&format!("new mine --lang {language} --rules versus")).ok().stdout,
        &["--rules versus"],
    );
    dir.arena("run mine").refused(&["only plays the two-player game", "--rules versus"]);
    let games = sides(&games_of(&dir, ""));
    assert!(games[0][6].as_u64().unwrap() > 5, "{games:?}");
    games
}

#[test]
fn the_starters_in_rhai_c_and_rust_play_the_same_games() {
    let games = starter("c");
    assert_eq!((starter("rhai"), starter("rust")), (games.clone(), games));
}

#[test]
#[ignore = "needs g++, Python and Java"]
fn the_starters_in_cpp_python_and_java_play_the_same_games() {
    let games = starter("c");
    ["cpp", "python", "java"]
        .into_iter()
        .for_each(|language| assert_eq!(starter(language), games, "{language}"));
}

#[test]
fn compiled_scripts_play_as_the_interpreter_does() {
    let folder =
        std::fs::read_dir(checkout("tests/fixtures/versus")).unwrap().map(|it| it.unwrap().path());
    let files = folder.filter(|path| path.extension().is_some_and(|it| it == "rhai"));
    let sources = files.map(|path| std::fs::read_to_string(path).unwrap());
    let sources: Vec<_> = sources.chain(code_blocks("docs/versus.md", "rhai")).collect();
    assert!(sources.len() >= 3);
    for source in sources {
        let dir = TestDir::new();
        dir.write("mine/bot.rhai", &source);
        let flags = "--max-pieces 25";
        let arguments = |more| format!("mine dellacherie --games 1 {flags} {more}");
        let compiled = run(&dir, &arguments(""));
        assert_eq!(sides(&compiled), sides(&run(&dir, &arguments("--interpret"))), "{source}");
        let own = compiled["standings"]
            .as_array()
            .unwrap()
            .iter()
            .find(|it| it["contestant"] == "mine")
            .unwrap();
        assert_eq!(
            (&own["interpreted_ms"], &own["forfeits"]),
            (&json!(0.0), &json!(0)),
            "{source}"
        );
    }
}

#[test]
fn a_library_can_play_both_games() {
    let dir = TestDir::new();
    dir.write(
        "mine/bot.rs",
        "use tetris_sdk::versus::{Move, VersusPlayer, View};
        #[derive(Default)] struct Holder;
        impl VersusPlayer for Holder { fn versus(&mut self, view: &View) -> Move { view.choose(|it| f64::from(it.holds)) } }
        tetris_sdk::export!(place: tetris_sdk::Linear, versus: Holder);",
    );
    assert_eq!(
        dir.games("mine --rules research --games 1 --max-pieces 3")[0]["end"],
        "piece_limit"
    );
    let moves = dir
        .arena(&format!("games {} --moves --json", games_of(&dir, "")["games"][0]["id"]))
        .ok()
        .json();
    assert_eq!(moves[0]["piece"], "T", "the first piece is an I");
}

#[test]
fn solo_contestants_play_on_through_garbage() {
    let dir = TestDir::new();
    let files = [
        "tests/fixtures/release/plugin.rs",
        "scripts/place.rhai",
        "scripts/weights.rhai",
        "plugins/homework/solution.rhai",
    ];
    let files = files.map(|file| format!("{:?}", checkout(file))).join(" ");
    let cup = run(
        &dir,
        &format!("champion {files} dellacherie --params width=2 --gauntlet champion --games 1"),
    );
    let of = |name: &str| {
        sides(&cup).into_iter().find(|side| side[0] == name).unwrap().as_array().unwrap()[1..]
            .to_vec()
    };
    assert_eq!(of("plugin"), of("dellacherie"), "they have one formula");
    assert!(
        cup["games"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["end"] == "won" || it["end"] == "topped_out"),
        "{cup}"
    );
    dir.arena(&format!("run {:?} lowest {UNTIMED}", checkout("scripts/tick.rhai")))
        .refused(&["only answers ticks"]);
}

#[test]
fn a_contestant_that_fails_forfeits_with_the_reason() {
    let dir = TestDir::new();
    let c = |body: &str| {
        format!(
            "#include <unistd.h>\nvoid InitTetris(void) {{}} void TermTetris(void) {{}}\nint VersusTetris(void *view) {{ {body} }}"
        )
    };
    let cases = [
        ("null.c", c("return *(volatile int *)8;"), "crashed", "SIGSEGV"),
        ("range.c", c("return 999;"), "illegal_placement", "not one of the candidates 0 to 50"),
        ("slow.c", c("usleep(250000); return 0;"), "out_of_time", "time_per_piece is 200.0 ms"),
        ("stuck.c", c("for (;;) pause();"), "hung", "limits.grace"),
        (
            "wrong.rhai",
            "fn versus(game) { 3 }".into(),
            "crashed",
            "must return one of game.candidates",
        ),
        ("column.rhai", "fn place(game) { [0, 99] }".into(), "illegal_placement", "column 99"),
    ];
    for (file, source, end, words) in cases {
        dir.write(file, source);
        let games = dir.games(&format!(
            "{file} lowest --rules versus --games 1 --time-per-piece 200ms --grace 300ms"
        ));
        assert_eq!((&games[0]["end"], &games[1]["end"]), (&json!(end), &json!("won")), "{games:?}");
        assert_has(games[0]["detail"].as_str().unwrap(), &[words]);
    }
    let both = run(&dir, "null.c range.c --games 2");
    assert_eq!(super::rows(&both, "draws forfeits"), json!([[2, 2], [2, 2]]));
    dir.arena("verify").ok();
    assert_has(&dir.arena("check null.c").exits(1).stdout, &["FAIL  versus", "--builtin champion"]);
}
