//! `arena new`, and the way from there to a ranked contestant.

use std::fs;

use crate::support::{Ran, TestDir, assert_has, code_blocks, exact};

const SHORT: &str = "--games 1 --time none --max-pieces 20";

/// The template passes `arena check`, and lasts on boards where a careless player does not.
fn plays_well(language: &str) -> TestDir {
    let dir = TestDir::new();
    let said = dir.arena(&format!("new 'my bôt' --lang {language}")).ok().stdout;
    let source = said.strip_prefix("Edit ").unwrap().split(',').next().unwrap();
    assert!(dir.path(source).is_file(), "{said}");
    // The first call on a huge board can be slow on a busy machine.
    dir.arena("check 'my bôt' --grace 10s --startup 60s").ok();
    for scenario in [
        "--rules challenge",
        "--rules homework --height 14",
        "--rules research --width 7",
        "--width 30 --height 30 --pieces pentominoes",
    ] {
        let flags = format!("{scenario} --games 1 --time none --max-pieces 400 --startup 60s");
        for game in dir.games(&format!("'my bôt' dellacherie {flags}")) {
            assert_eq!(game["end"], "piece_limit", "{scenario}: {game}");
        }
    }
    dir
}

#[test]
fn the_rhai_template_plays_well_and_so_does_its_second_form() {
    let dir = plays_well("rhai");
    let source = dir.read("my bôt/bot.rhai");
    let (_, commented) = source.split_once("//\n// fn").unwrap();
    dir.write("second.rhai", format!("{source}\nfn{}", commented.replace("//", "")));
    let games = dir.games("second.rhai 'my bôt' --games 1 --time none --max-pieces 100");
    assert_eq!(games[0]["end"], "piece_limit");
    assert_ne!(exact(&games[0]), exact(&games[1]));
}

#[test]
fn the_c_template_plays_well() {
    plays_well("c");
}

#[test]
fn the_rust_template_plays_well_and_passes_its_own_test_offline() {
    let dir = plays_well("rust");
    let mut cargo = dir.program("cargo");
    cargo.args(["test", "--offline"]).current_dir(dir.path("my bôt"));
    let ran = Ran::of(cargo.env("CARGO_TARGET_DIR", dir.path("target"))).ok();
    assert_has(&ran.stdout, &["1 passed"]);
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
}

#[test]
#[ignore = "needs g++"]
fn the_cpp_template_plays_well() {
    plays_well("C++");
}

#[test]
#[ignore = "needs Free Pascal"]
fn the_pascal_template_plays_well() {
    plays_well("pascal");
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_template_plays_well() {
    plays_well("java");
}

#[test]
#[ignore = "needs python3"]
fn the_python_template_plays_well() {
    plays_well("python");
}

/// A starter has nothing written yet, so all that it can do is start a game.
fn starts_the_homework(language: &str) {
    let dir = TestDir::new();
    let said = dir.arena(&format!("new ada --lang {language} --homework")).ok().stdout;
    assert_has(&said, &["arena grade ada"]);
    let games = dir.games("ada --rules homework --games 1 --startup 60s");
    assert_eq!(games[0]["contestant"], "ada");
    assert!(games[0]["pieces"].as_u64().unwrap() > 0, "{}", games[0]);
}

#[test]
fn the_rhai_homework_plays_as_it_is() {
    starts_the_homework("rhai");
}

#[test]
#[ignore = "needs a JDK"]
fn the_java_homework_plays_as_it_is() {
    starts_the_homework("java");
}

#[test]
fn after_an_edit_only_the_edited_contestant_plays_again() {
    let dir = TestDir::new();
    dir.arena("new mine --lang c").ok();
    let before = dir.games(&format!("mine dellacherie {SHORT}"));
    dir.write("mine/bot.c", dir.read("mine/bot.c").replace("4 * holes", "5 * holes"));
    let after = dir.games(&format!("mine dellacherie {SHORT}"));
    assert_ne!(before[0]["id"], after[0]["id"]);
    assert_eq!(before[1]["id"], after[1]["id"]);
}

#[test]
fn any_name_works_with_the_command_that_is_shown() {
    let dir = TestDir::new();
    for name in ["fn", "2 é's $(bot)", "-x", "a/b/c.rhai", "cup.yaml", "me@prev", "テトリス"] {
        let said = Ran::of(dir.command("new --lang c --").arg(name)).ok().stdout;
        let run = said.lines().find_map(|line| line.strip_prefix("  arena run ")).unwrap();
        let games = dir.games(&format!("{run} {SHORT}"));
        assert_eq!(games[0]["contestant"], name.rsplit('/').next().unwrap());
        assert_eq!(games[0]["end"], "piece_limit");
    }
}

#[test]
fn a_name_that_would_do_harm_is_refused_and_nothing_is_written() {
    let dir = TestDir::new();
    dir.arena("new Dellacherie").refused(&["builtin", "my-Dellacherie"]);
    dir.arena("new ''").refused(&["1 to 200"]);
    dir.arena(&format!("new {}", "x".repeat(201))).refused(&["1 to 200"]);
    dir.arena("new 'a\x1b[2Jb'").refused(&["a\\u{1b}[2Jb", "control character"]);
    dir.arena("new mine --lang c --homework").refused(&["--lang java"]);
    dir.arena("new mine --lang go").refused(&["rust", "python"]);
    assert_eq!(fs::read_dir(dir.path("")).unwrap().count(), 0);
}

#[test]
fn nothing_of_the_users_is_overwritten() {
    let dir = TestDir::new();
    for file in ["mine/bot.rhai", "notes/plan.txt", "file", "clone/.gitignore"] {
        dir.write(file, "keep");
    }
    std::os::unix::fs::symlink("nowhere", dir.path("link")).unwrap();
    for name in ["mine", "notes", "file", "link", "."] {
        dir.arena(&format!("new {name}")).refused(&["already exists"]);
    }
    dir.arena("new file/inside").refused(&["cannot make"]);
    dir.arena("new clone --lang rust").ok();
    assert!(dir.path("clone/Cargo.toml").exists());
    for file in ["mine/bot.rhai", "notes/plan.txt", "file", "clone/.gitignore"] {
        assert_eq!(dir.read(file), "keep");
    }
}

/// A limit on the size of a file stands in for a disk that fills up after the first few files.
#[test]
fn failing_halfway_leaves_what_was_there() {
    let dir = TestDir::new();
    dir.write("clone/.git/HEAD", "keep");
    let listing = |folder: &str| {
        let entries = fs::read_dir(dir.path(folder)).unwrap();
        entries.map(|entry| entry.unwrap().file_name()).collect::<Vec<_>>()
    };
    for name in ["mine", "new/deep/mine", "clone"] {
        let script = format!("trap '' XFSZ; ulimit -f 8; exec \"$0\" new {name} --lang rust");
        let mut limited = dir.program("sh");
        let ran = Ran::of(limited.args(["-c", &script, env!("CARGO_BIN_EXE_arena")])).exits(1);
        assert_has(&ran.stderr, &[&format!("`{name}`"), "nothing was changed", "too large"]);
        assert_eq!(listing(""), ["clone"]);
        assert_eq!(listing("clone"), [".git"]);
    }
    dir.arena("new missing/../mine").refused(&["cannot make"]);
    dir.arena("new new/deep/mine --lang rust").ok();
    assert_eq!(listing("new"), ["deep"]);
    assert!(dir.path("new/deep/mine/tetris-sdk/src/lib.rs").is_file());
}

#[test]
fn the_first_bot_of_the_manual_can_be_made_as_it_says() {
    let (dir, page) = (TestDir::new(), "docs/first-bot.md");
    let (mut verbs, mut said) = (Vec::new(), String::new());
    for command in code_blocks(page, "sh").concat().lines() {
        let arguments = command.strip_prefix("arena ").unwrap();
        let verb = arguments.split(' ').next().unwrap();
        if verb == "compare" {
            dir.write("mine/bot.rhai", code_blocks(page, "rhai").concat());
        }
        let haste = if verb == "run" { "--time 10ms" } else { "" };
        said = dir.arena(&format!("{arguments} {haste}")).ok().stdout;
        verbs.push(verb.to_owned());
    }
    assert_has(&said, &[&code_blocks(page, "text").concat()]);
    assert_eq!(verbs, ["new", "run", "check", "compare"]);
}
