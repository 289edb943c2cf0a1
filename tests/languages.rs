//! `path:` in every language, with the real compilers.

mod builds;
mod crates;
mod pascal;

use serde_json::Value;

use crate::support::{Ran, TestDir, assert_has, checkout, code_blocks, exact};

/// Every rule set, with odd pieces and boards.
const SCENARIOS: &str = "
games: 2
scenarios:
  - {name: a, rules: challenge, time: none, max_pieces: 60}
  - {name: b, rules: homework, width: 13, height: 30, pieces: pentominoes, max_pieces: 60}
  - {name: c, rules: research, width: 7, height: 70, pieces: ['#.#', '#', '##/#.'], max_pieces: 60}
";

/// Room for a JVM to start on a loaded machine.
pub const PATIENT: &str = "limits: {startup: 60s, grace: 20s}\n";

/// A contestant in a manifest, by its path in the checkout.
pub fn entry(path: &str) -> String {
    format!("path: {:?}", checkout(path))
}

/// Asserts that all these contestants play the same games, and gives the first one's.
#[track_caller]
pub fn play_alike(dir: &TestDir, contestants: &[String], scenarios: &str) -> Vec<Value> {
    let listed =
        contestants.iter().enumerate().map(|(n, keys)| format!("  - {{name: c{n}, {keys}}}\n"));
    dir.write(
        "alike.yaml",
        format!("{PATIENT}contestants:\n{}{scenarios}", listed.collect::<String>()),
    );
    let games = dir.games("alike.yaml");
    let of = |n| {
        let own = games.iter().filter(|game| game["contestant"] == format!("c{n}"));
        own.inspect(|game| assert_ne!(game["end"], "crashed", "{game}"))
            .map(exact)
            .collect::<Vec<_>>()
    };
    for (n, keys) in contestants.iter().enumerate() {
        assert_eq!(of(n), of(0), "{keys}");
    }
    assert!(of(0).iter().all(|game| game[2].as_u64() > Some(3)), "{:?}", of(0));
    of(0)
}

pub fn play_alike_everywhere(contestants: &[String]) -> Vec<Value> {
    play_alike(&TestDir::new(), contestants, SCENARIOS)
}

fn the_same_bot(files: &[&str], salt: u8) -> Vec<Value> {
    let salted = |file| {
        format!(
            "{}, params: {{salt: {salt}}}",
            entry(&format!("tests/fixtures/languages/same/{file}"))
        )
    };
    play_alike_everywhere(&files.iter().map(salted).collect::<Vec<_>>())
}

/// Asserts that these files of the dir play as the C++ entry of 2001 does when it is built as C.
#[track_caller]
fn play_as_the_entry_of_2001(dir: &TestDir, files: &[String]) {
    let source = fixture_of_2001("Entry.cp").replace("short, short,", "short a, short b,");
    let source = source.replace("short, long, long", "short a, long b, long c");
    dir.write("yardstick.c", source.replace("[], long", "[], long c"));
    let files = ["yardstick.c".to_owned()].into_iter().chain(files.iter().cloned());
    let contestants: Vec<_> = files.map(|file| format!("path: {file:?}")).collect();
    let games = play_alike(dir, &contestants, "games: 2\nscenarios: [{time: none}]");
    assert!(games[0][1].as_u64() > Some(50), "it saw its arguments, and so dropped: {games:?}");
}

fn fixture_of_2001(name: &str) -> String {
    std::fs::read_to_string(checkout("tests/fixtures/languages/2001").join(name)).unwrap()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect()
}

#[test]
fn one_bot_plays_the_same_games_in_c_rust_and_rhai() {
    assert_ne!(the_same_bot(&["bot.c", "bot.rs", "bot.rhai"], 1), the_same_bot(&["bot.c"], 2));
}

#[test]
#[ignore = "needs g++, fpc, a JDK and python3"]
fn one_bot_plays_the_same_games_in_all_seven_languages() {
    the_same_bot(&["bot.c", "bot.rs", "bot.rhai", "bot.cpp", "bot.pas", "Bot.java", "bot.py"], 3);
}

#[test]
#[ignore = "needs g++, fpc, a JDK and python3"]
fn every_language_reads_utf16_under_a_hostile_name_in_capitals() {
    let (dir, mut contestants) = (TestDir::new(), Vec::new());
    for file in ["bot.c", "bot.rs", "bot.rhai", "bot.cpp", "bot.pas", "Bot.java", "bot.py"] {
        let source = std::fs::read_to_string(checkout("tests/fixtures/languages/same").join(file));
        let name = format!("é $x/-o @é; $(b) {}", file.to_uppercase());
        dir.write(&name, utf16(&source.unwrap()));
        contestants.push(format!("path: {name:?}, params: {{salt: 1}}"));
    }
    play_alike(&dir, &contestants, "games: 1\nscenarios: [{rules: research}]");
}

#[test]
#[ignore = "needs a JDK and python3"]
fn the_python_and_java_examples_play_as_dellacherie() {
    play_alike_everywhere(&[
        "builtin: dellacherie".into(),
        entry("plugins/python"),
        entry("plugins/java"),
    ]);
}

#[test]
#[ignore = "needs g++ and fpc"]
fn the_cpp_and_pascal_examples_play_alike_and_last() {
    let with_param = |path| format!("{}, params: {{gap_cost: 9}}", entry(path));
    let games = play_alike_everywhere(&["plugins/cpp", "plugins/pascal"].map(with_param));
    assert_eq!(games[0][5], "piece_limit");
}

#[test]
#[ignore = "needs g++"]
fn a_cpp_entry_of_2001_runs_unchanged_however_it_spells_its_types() {
    let (dir, source) = (TestDir::new(), fixture_of_2001("Entry.cp"));
    let (opening, body) = source.split_at(source.find("static int").unwrap());
    dir.write("own/TETRIS.H", opening);
    let variants = [
        ("plain.cp", source.clone()),
        ("mac.cp", source.replace('\n', "\r")),
        ("mutable.cc", source.replace("const ", "")),
        ("signed.cpp", source.replace("typedef char", "typedef signed char")),
        (
            "enum.cpp",
            source.replace("typedef enum {", "enum MoveType {").replace("} MoveType;", "};"),
        ),
        ("old.cpp", source.replace("TermTetris(void)", "TermTetris(void) throw(int)")),
        ("own/entry.cpp", format!("#include \"Tetris.h\"\n{body}")),
        ("ours.cpp", format!("#include \"Tetris.h\"\n{body}")),
    ];
    let files = variants.map(|(name, source)| dir.write(name, source).display().to_string());
    play_as_the_entry_of_2001(&dir, &files);
}

#[test]
#[ignore = "needs fpc, a JDK and python3"]
fn the_examples_of_the_manual_play() {
    let (dir, block) = (TestDir::new(), |info| code_blocks("docs/languages.md", info).remove(0));
    dir.write("dropper.pas", block("pascal"));
    assert_eq!(dir.games("dropper.pas --games 1 --time none")[0]["end"], "topped_out");

    dir.write("learner.py", block("python"));
    dir.write("Bot.java", block("java"));
    let games = play_alike(&dir, &["path: learner.py".into(), "path: Bot.java".into()], SCENARIOS);
    dir.write("model.json", "{}");
    let command = code_blocks("docs/commands.md", "yaml").remove(0);
    dir.write("match.yaml", format!("{PATIENT}{command}{SCENARIOS}"));
    assert_eq!(dir.games("match.yaml").iter().map(exact).collect::<Vec<_>>(), games);
}

#[test]
fn a_missing_compiler_is_named_with_what_to_install() {
    let dir = TestDir::new();
    let cases = [
        ("a.c", "int a;", "apt install gcc"),
        ("a.cpp", "int a;", "apt install g++"),
        ("a.pas", "library a; end.", "apt install fp-compiler"),
        ("a.rs", "", "rustup.rs"),
        ("a.java", "class A {}", "apt install default-jdk-headless"),
        ("a.py", "", "apt install python3"),
    ];
    for (file, source, advice) in cases {
        dir.write(file, source);
        let mut arena = dir.command(&format!("run {file}"));
        for variable in ["CC", "CXX", "RUSTC", "FPC"] {
            arena.env_remove(variable);
        }
        Ran::of(arena.env("PATH", dir.path("nothing"))).refused(&["is not on PATH", advice]);
    }
}

#[test]
#[ignore = "needs g++, fpc, a JDK and python3"]
fn a_compile_error_is_refused_with_its_file_and_line() {
    let dir = TestDir::new();
    let cases = [
        ("My Bot.cpp", "\nint a = oops;", "My Bot.cpp:2"),
        ("My Bot.pas", "unit A; interface\nvar a: oops; implementation end.", "My Bot.pas(2,"),
        ("My Bot.rs", "\nconst A: u8 = oops;", "My Bot.rs:2"),
        ("Bot.java", "public class Bot {\nint a = oops; }", "Bot.java:2"),
        ("My Bot.py", "\ndef oops(:", "My Bot.py, line 2"),
    ];
    for (file, source, place) in cases {
        dir.write(file, source);
        let ran = dir.arena(&format!("run '{file}' --startup 60s")).refused(&[place]);
        assert_has(&ran.stderr, &["oops"]);
    }
}
