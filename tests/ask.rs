//! `arena ask`, and position files as tests.

use serde_json::{Value, json};

use crate::support::{TestDir, assert_has, checkout, code_blocks};

const WELL: &str = "#########.\n#########.\n#########.\n#########.\n";

fn with_a_well() -> TestDir {
    let dir = TestDir::new();
    dir.write("well.txt", WELL);
    dir
}

#[track_caller]
fn ask(dir: &TestDir, arguments: &str) -> Value {
    dir.arena(&format!("ask {arguments} --json")).ok().json()
}

fn placement(reply: &Value) -> [i64; 2] {
    ["turns", "column"].map(|key| reply[key].as_i64().unwrap())
}

#[test]
fn a_builtin_fills_the_well_under_every_rule_set_and_nothing_is_stored() {
    let dir = with_a_well();
    for rules in ["challenge", "homework", "research"] {
        let reply = ask(&dir, &format!("dellacherie --board well.txt --piece I --rules {rules}"));
        assert_eq!((placement(&reply), &reply["row"]), ([1, 9], &json!(16)), "{rules}");
        assert_eq!(reply["features"]["rows_cleared"], 4.0);
        assert_eq!(reply["moves"].as_array().unwrap().is_empty(), rules != "challenge");
        let best = reply["candidates"].as_array().unwrap();
        assert_eq!(
            (best.len(), placement(&best[0]), &best[0]["played"]),
            (5, [1, 9], &json!(true))
        );
        assert!(best[0]["rating"].as_f64().unwrap() > best[1]["rating"].as_f64().unwrap());
    }
    let text = dir.arena("ask dellacherie --board well.txt --piece 0").ok().stdout;
    let plays = "dellacherie plays turns 1, column 9, which clears 4 rows.";
    assert_has(&text, &[plays, "  19  #########@", "played #1", "rating", "landing_height"]);
    assert!(!dir.path("arena.db").exists());
}

#[test]
fn the_contestant_sees_the_position_and_its_output_is_shown_once_and_harmlessly() {
    let dir = TestDir::new();
    dir.write("p.txt", "piece: T\nnext: Z\npoints: 70\nwidth: 5\nheight: 7\n#....\n#.#..\n");
    let says = "${game.piece_index} ${game.next_piece_index} ${game.points} ${game.board.heights}";
    dir.write("bot.rhai", format!("fn place(game) {{ print(`{says}` + \"\\x1b\"); [0, 2] }}"));
    let reply = ask(&dir, "bot.rhai --board p.txt");
    assert_eq!(reply["output"], "2 4 70 [2, 0, 1, 0, 0]\x1b\n");
    assert_eq!((placement(&reply), &reply["candidates"]), ([0, 2], &json!([])));
    let text = dir.arena("ask bot.rhai --board p.txt --piece s --next '####'").ok().stdout;
    assert_has(&text, &["bot printed:\n    3 0 70 [2, 0, 1, 0, 0]\\u{1b}\n"]);

    let rate = "fn compute_move_quality(b, p, at, next) { print(at.column); at.column }";
    dir.write("rates.rhai", rate);
    let reply = ask(&dir, "rates.rhai --board p.txt --piece O --rules research --candidates 2");
    assert_eq!(reply["output"], "0\n1\n2\n3\n");
    assert_eq!(reply["candidates"][1]["rating"], 2.0);
}

#[test]
fn a_tick_level_library_is_followed_under_an_overhang() {
    let dir = TestDir::new();
    let source = r#"#include <stdio.h>
        #include "tetris.h"
        static int ticks;
        void InitTetris(short w, short h, short n, const Piece p[], long t) {}
        MoveType Tetris(const Board b, short a, short n, long p, long t) {
          printf("tick %d,", ticks);
          return ticks++ == 0 ? kDrop : kMoveLeft;
        }
        void TermTetris(void) {}"#;
    dir.write("bot.c", source);
    dir.write("p.txt", "pieces: #\npiece: 0\nwidth: 3\naccept: column 0, row 19\n#..\n...\n");
    let reply = ask(&dir, "bot.c --board p.txt");
    assert_eq!((placement(&reply), &reply["accepted"]), ([0, 0], &json!(true)));
    assert_eq!(reply["moves"], json!(["drop", "left"]));
    assert_eq!(reply["output"], "tick 0,tick 1,");
}

#[test]
#[ignore = "needs python3 and a JDK"]
fn commands_answer_as_the_builtin_with_their_formula_does() {
    let dir = with_a_well();
    let question = "--board well.txt --piece L --rules homework --startup 60s";
    let expected = ask(&dir, &format!("dellacherie {question}"));
    for plugin in ["plugins/python", "plugins/java"] {
        let reply = ask(&dir, &format!("'{}' {question}", checkout(plugin).display()));
        assert_eq!(reply["candidates"], expected["candidates"], "{plugin}");
    }
}

#[test]
fn no_move_is_a_failure_but_a_move_that_tops_out_is_not() {
    let dir = with_a_well();
    for (body, end) in [("print(\"last\"); throw 1", "crashed"), ("[0, 9]", "illegal_placement")] {
        dir.write("bot.rhai", format!("fn place(game) {{ {body} }}"));
        let reply = dir.arena("ask bot.rhai --board well.txt --piece I --json").exits(1).json();
        assert_eq!((&reply["end"], reply.get("turns")), (&json!(end), Some(&Value::Null)));
        assert_eq!(reply["output"] == "last\n", end == "crashed");
    }
    for rules in ["challenge", "research"] {
        let flags = format!("--board well.txt --piece O --height 4 --rules {rules}");
        assert_eq!(ask(&dir, &format!("lowest {flags}"))["tops_out"], true);
    }
}

#[test]
fn a_board_reads_the_same_however_it_was_saved_and_a_bad_one_is_refused_at_its_line() {
    let dir = with_a_well();
    dir.write("notepad.txt", format!("\u{feff}{}", WELL.replace('\n', " \r\n")));
    let [plain, notepad] =
        ["well", "notepad"].map(|name| ask(&dir, &format!("bcts --board {name}.txt --piece J")));
    assert_eq!(plain, notepad);
    dir.write("ragged.txt", "#########.\n#######.\n");
    dir.write("huge.txt", ".".repeat(1 << 20));
    for (arguments, words) in [
        ("--board ragged.txt --piece I", "ragged.txt:2:1"),
        ("--board well.txt --piece I --height 3", "well.txt:4:1"),
        ("--board well.txt --piece I --width 9", "well.txt:1:1"),
        ("--board well.txt --piece X", "--piece: `X` is not a piece"),
        ("--board well.txt", "--piece"),
        ("--board huge.txt --piece I", "limit of 256 KiB"),
        ("--board none.txt --piece I", "none.txt"),
        ("--piece I", "--board"),
        ("--game 1", "--at"),
    ] {
        dir.arena(&format!("ask lowest {arguments}")).refused(&[words]);
    }
}

#[test]
fn a_stored_position_gets_the_move_that_led_to_the_next_one() {
    let dir = TestDir::new();
    dir.games("dellacherie --games 1 --time none --max-pieces 750");
    let id = dir.arena("games --json").ok().json()[0]["id"].as_str().unwrap().to_owned();
    let board = |name: &str| -> tetris_sdk::Board {
        let rows = dir.read(name).split_once("\n\n").unwrap().1.to_owned();
        format!("{}{rows}", "..........\n".repeat(20 - rows.lines().count())).parse().unwrap()
    };
    for at in [1, 40, 601, 749] {
        let reply = ask(&dir, &format!("--game {id} --at {at} --save {at}.txt"));
        let next = ask(&dir, &format!("lowest --game {id} --at {} --save {at}+.txt", at + 1));
        assert_eq!(reply["next"].as_u64().unwrap(), next["piece"]);
        let piece = tetris_sdk::Piece::tetrominoes()[reply["piece"].as_u64().unwrap() as usize];
        let ([turns, column], mut after) = (placement(&reply), board(&format!("{at}.txt")));
        assert_eq!(after.max_height() == 0, at == 1);
        let top = tetris_sdk::Position::new(0, column as i32);
        after.drop_piece(piece.shape(tetris_sdk::Turn::ALL[turns as usize]), top);
        assert_eq!(after, board(&format!("{at}+.txt")));
        assert_eq!(ask(&dir, &format!("dellacherie --board {at}.txt")), reply);
    }
    for (flags, words) in [
        ("--at 0", "from 1"),
        ("--at 102", "pieces 102 to 600"),
        ("--at 600", "pieces 102 to 600"),
        ("--at 751", "ends with piece 750"),
        ("--at 2 --save 1.txt", "1.txt"),
    ] {
        dir.arena(&format!("ask lowest --game {id} {flags}")).refused(&[words]);
    }
}

#[test]
fn the_piece_at_which_a_stored_game_crashed_can_be_asked_about() {
    let dir = TestDir::new();
    dir.write("bot.rhai", "fn place(game) { if game.points == 2 { throw \"third\" } [0, 0] }");
    dir.games("bot.rhai --games 1 --rules homework");
    let id = dir.arena("games --json").ok().json()[0]["id"].as_str().unwrap().to_owned();
    assert_has(&dir.arena(&format!("ask --game {id} --at 3")).exits(1).stdout, &["third"]);
    dir.arena(&format!("ask --game {id} --at 4")).refused(&["ends with piece 3"]);
}

#[test]
fn the_shipped_positions_pass_a_good_contestant_and_each_fails_a_bad_one() {
    let (dir, folder) = (TestDir::new(), checkout("positions"));
    let check = |bot: &str| dir.arena(&format!("check {bot} --positions '{}'", folder.display()));
    let manual = std::fs::read_to_string(checkout("docs/positions.md")).unwrap();
    let names: Vec<_> = folder.read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    let passed = check("dellacherie").ok().stdout;
    dir.write("left.rhai", "fn place(game) { [0, 0] }");
    let bad = ["left.rhai", "linear --params holes=5,landing_height=1"];
    let failed = bad.map(|bot| check(bot).exits(1).stdout).concat();
    for name in names.iter().map(|name| name.to_str().unwrap()) {
        let has = |text: &str, verdict| {
            text.lines().any(|line| line.starts_with(verdict) && line.contains(name))
        };
        assert!(has(&passed, "pass") && has(&failed, "FAIL"), "{name}:\n{passed}{failed}");
        assert_has(&manual, &[name]);
    }
}

#[test]
fn a_wrong_answer_fails_with_its_note_and_a_command_that_shows_it() {
    let dir = TestDir::new();
    dir.write("bot.rhai", "fn place(game) { if game.piece_index == 2 { throw 1 } [0, params.at] }");
    dir.write("set/a.txt", "piece: O\naccept: column 3");
    dir.write("set/it's/b", "piece: O\nreject: column 3\nnote: Stay by the wall.");
    dir.write("set/c.pos", "piece: T");
    for skipped in ["README.md", ".DS_Store", "a.txt~", ".git/config"] {
        dir.write(&format!("set/{skipped}"), "not a position");
    }
    let ran = dir.arena("check bot.rhai --params at=3 --positions set").exits(1);
    let [right, crashed, wrong] = ran.stdout.lines().collect::<Vec<_>>()[..] else {
        panic!("{}", ran.stdout)
    };
    assert_has(right, &["pass", "a.txt", "turns 0, column 3"]);
    assert_has(crashed, &["FAIL", "c.pos", "crashed"]);
    assert_has(wrong, &["FAIL", "rejects `column 3`", "Stay by the wall."]);
    let reply = ask(&dir, wrong.split_once("to reproduce: arena ask ").unwrap().1);
    assert_eq!((placement(&reply), &reply["accepted"]), ([0, 3], &json!(false)));
    dir.arena("check bot.rhai --params at=3 --positions set/a.txt").ok();

    dir.write("set/z.txt", "piece: O\n#..");
    assert_eq!(dir.arena("check lowest --positions set").refused(&["z.txt:2:1"]).stdout, "");
    dir.write("empty/README.md", "");
    dir.arena("check lowest --positions empty").refused(&["no position files"]);
    dir.arena("check lowest --positions missing").refused(&["missing"]);
}

#[test]
fn the_examples_of_the_manual_run() {
    let dir = TestDir::new();
    for file in checkout("positions").read_dir().unwrap().map(Result::unwrap) {
        let name = format!("positions/{}", file.file_name().display());
        dir.write(&name, std::fs::read(file.path()).unwrap());
    }
    let commands = code_blocks("docs/positions.md", "sh").concat();
    assert!(commands.lines().count() > 2);
    commands.lines().for_each(|line| _ = dir.arena(line.strip_prefix("arena ").unwrap()).ok());
    dir.write("example.txt", &code_blocks("docs/positions.md", "position")[0]);
    assert_eq!(ask(&dir, "dellacherie --board example.txt")["accepted"], true);
}
