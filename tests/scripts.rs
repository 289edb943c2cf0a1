//! Rhai contestants, played by the binary. The engine's unit tests try most of the language.

use std::fs;

use serde_json::Value;

use crate::support::{TestDir, assert_has, checkout, code_blocks, exact};

const SHORT: &str = "--games 2 --time none --max-pieces 40";

/// Asserts that two contestants play the same games, and returns those of the first.
#[track_caller]
fn alike(dir: &TestDir, arguments: &str) -> Vec<Value> {
    let games = dir.games(arguments);
    let same = |pair: &[Value]| {
        assert_eq!(exact(&pair[0]), exact(&pair[1]), "{arguments}: {}", pair[0]["detail"]);
        pair[0].clone()
    };
    games.chunks(2).map(same).collect()
}

fn one_game(dir: &TestDir, source: &str, flags: &str) -> Value {
    dir.write("bot.rhai", source);
    dir.games(&format!("bot.rhai --games 1 {flags}")).remove(0)
}

#[test]
fn each_example_plays_every_rule_set_that_its_form_allows() {
    for file in fs::read_dir(checkout("scripts")).unwrap() {
        let (dir, name) = (TestDir::new(), file.unwrap().file_name().into_string().unwrap());
        if !name.ends_with(".rhai") {
            continue;
        }
        dir.copy(&format!("scripts/{name}"));
        for rules in ["challenge", "homework", "research"] {
            let arguments = format!("{name} --rules {rules} {SHORT}");
            if name == "tick.rhai" && rules != "challenge" {
                dir.arena(&format!("run {arguments}")).refused(&["tick", rules]);
                continue;
            }
            for game in dir.games(&arguments) {
                assert_eq!(game["end"], "piece_limit", "{arguments}: {game}");
                assert!(game["rows"].as_u64().unwrap() >= 10, "{arguments}: {game}");
            }
        }
    }
}

#[test]
fn examples_play_the_same_games_as_the_builtins_of_their_formulas() {
    let dir = TestDir::new();
    for (script, builtin, flags) in [
        ("weights.rhai", "bcts", "--rules research --height 8 --games 5"),
        ("weights.rhai", "bcts", "--time none --max-pieces 2000 --games 2"),
        ("quality.rhai", "dellacherie", "--rules research --height 7 --games 3"),
        ("quality.rhai", "dellacherie", "--pieces pentominoes --height 9 --time none --games 3"),
        ("lookahead.rhai", "lookahead", "--rules homework --height 6 --max-pieces 40 --games 2"),
    ] {
        dir.copy(&format!("scripts/{script}"));
        alike(&dir, &format!("{script} {builtin} {flags}"));
    }
}

#[test]
fn params_reach_a_function_and_overrule_weights() {
    let dir = TestDir::new();
    dir.copy("scripts/quality.rhai");
    dir.write("weights.rhai", code_blocks("docs/scripts.md", "rhai weights").concat());
    let flags = "--rules research --height 7 --games 3";
    let plain = alike(&dir, &format!("quality.rhai weights.rhai {flags}"));
    let params = "--params quality:holes=2.5 --params weights:holes=2.5";
    let changed = alike(&dir, &format!("quality.rhai weights.rhai {flags} {params}"));
    assert_ne!(Vec::from_iter(plain.iter().map(exact)), Vec::from_iter(changed.iter().map(exact)));
    dir.arena("run weights.rhai --params hoels=1").refused(&["`hoels` is not a feature"]);
}

#[test]
fn steering_is_the_pilots() {
    let dir = TestDir::new();
    dir.write("steered.rhai", "fn tetris(game) { game.falling.steer([3, 1]) }");
    dir.write("placed.rhai", "fn place(game) { #{ turns: 3, column: 1 } }");
    alike(&dir, &format!("steered.rhai placed.rhai {SHORT}"));
}

#[test]
fn answers_out_of_range_are_judged_by_the_rules() {
    let dir = TestDir::new();
    dir.write("odd.rhai", "fn tetris(game) { 1 << 32 | 3 }");
    dir.write("idle.rhai", "fn tetris(game) { Move::None }");
    alike(&dir, &format!("odd.rhai idle.rhai {SHORT}"));
    for answer in ["[4, 0]", "[0, -1]", "[0, 65536]"] {
        let game = one_game(&dir, &format!("fn place(game) {{ {answer} }}"), "");
        assert_eq!(game["end"], "illegal_placement", "{answer}");
    }
}

#[test]
fn a_script_that_breaks_a_limit_crashes_at_its_line_and_keeps_its_points() {
    let dir = TestDir::new();
    for (fault, cause, flags) in [
        ("deeper()", "stack overflow", ""),
        ("deeper()", "stack overflow", "--in-process --fresh"),
        ("let a = []; loop { a.push(0); }", "an array", ""),
        ("let a = [0]; loop { a += a; }", "memory limit", "--memory 32MiB"),
        ("let s = \"x\"; loop { s += s; }", "a string", ""),
        ("let m = #{}; for i in 0..1 << 40 { m[`${i}`] = [i]; }", "8 MiB", "--memory 32MiB"),
        ("sleep(1e30)", "`sleep` is not available", ""),
    ] {
        let source = format!(
            "fn place(game) {{ if game.points == 3 {{ deeper() }} else {{ game.candidates[0] }} }}\n\
             fn deeper() {{\n{fault}\n}}"
        );
        let game = one_game(&dir, &source, &format!("--rules homework {flags}"));
        assert_eq!((&game["end"], &game["points"]), (&"crashed".into(), &3.into()), "{game}");
        assert_has(game["detail"].as_str().unwrap(), &["bot.rhai, line 3: ", cause]);
    }
}

#[test]
fn an_endless_loop_is_stopped() {
    let game = one_game(&TestDir::new(), "fn place(game) { loop {} }", "--time 10ms --grace 100ms");
    assert_eq!(game["end"], "hung");
}

#[test]
fn what_a_script_prints_is_kept_with_its_game() {
    let dir = TestDir::new();
    let source =
        "fn place(game) { print(game.piece); debug(`at ${game.points}`); throw \"enough\" }";
    let game = one_game(&dir, source, "--order 2");
    assert_eq!(game["detail"], "bot.rhai, line 1: enough");
    let shown = dir.arena(&format!("games {}", game["id"].as_str().unwrap())).ok();
    assert_has(&shown.stdout, &[".#./###", "line 1: \"at 0\""]);
}

#[test]
fn a_script_that_cannot_play_is_refused_before_any_game() {
    let dir = TestDir::new();
    dir.write("helper.rhai", "export const X = 1;");
    for (source, words) in [
        ("fn place(game) {\n    let x = ;\n}", &["bot.rhai:2:13", "let x = ;"][..]),
        ("import \"helper\" as h;\nfn place(game) { }", &["bot.rhai:1:1", "`import`"]),
        ("fn play(game) { }", &["fn place(game)"]),
        ("fn place(game) { }\nloop { }", &["bot"]),
    ] {
        dir.write("bot.rhai", source);
        dir.arena("run bot.rhai dellacherie --startup 2s").refused(words);
        assert!(!dir.path("arena.db").exists());
    }
}

#[test]
fn a_script_reads_the_same_however_it_was_saved() {
    let dir = TestDir::new();
    let clean = "// Déjà vu\nfn place(game) {\n    throw `café\n`.len();\n}\n";
    let utf16 = |bom: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{bom}{clean}").replace('\n', "\r\n").encode_utf16().flat_map(bytes).collect()
    };
    for (name, bytes) in [
        ("bom.rhai", format!("\u{feff}{clean}").into_bytes()),
        ("crlf.rhai", clean.replace('\n', "\r\n").into_bytes()),
        ("cr.rhai", clean.replace('\n', "\r").into_bytes()),
        ("le.rhai", utf16("\u{feff}", u16::to_le_bytes)),
        ("be.rhai", utf16("\u{feff}", u16::to_be_bytes)),
        ("latin.rhai", clean.replace("café", "cafe").chars().map(|one| one as u8).collect()),
        ("shebang.rhai", clean.replacen("//", "#!", 1).into_bytes()),
        ("pasted.rhai", clean.replace("    ", "\u{a0} \u{a0}\u{200b} ").into_bytes()),
        ("Mon Été.RHAI", clean.replace("    ", "\t").trim_end().into()),
    ] {
        dir.write(name, bytes);
        let games = dir.games(&format!("'{name}' --games 1"));
        assert_eq!(games[0]["detail"], format!("{name}, line 3: 5"));
    }
}

#[test]
fn a_students_own_functions_drive_the_homework() {
    let dir = TestDir::new();
    // The reference solution, as a student might write it.
    let rating = "fn compute_move_quality(board, piece, position, next_piece) {
        while is_legal_position(board, piece, new_position(position.row + 1, position.column)) {
            position.row += 1;
        }
        board.add_piece(piece, position);
        -collapse_rows(board).max_height
    }";
    let functions = "fn is_legal_position(board, piece, at) {
        at.row >= 0 && at.row + piece.height <= board.height
            && at.column >= 0 && at.column + piece.width <= board.width
            && !piece.cells.some(|cell| board.is_filled(at.row + cell.row, at.column + cell.column))
    }
    fn collapse_rows(board) {
        let collapsed = new_board(board.width, board.height);
        let to = board.height;
        for row in range(board.height - 1, -1, -1) {
            let full = true;
            for column in 0..board.width { full &= board.is_filled(row, column); }
            if full { continue; }
            to -= 1;
            for column in 0..board.width { collapsed.set(to, column, board.is_filled(row, column)); }
        }
        collapsed
    }";
    let flags = "--rules homework --width 5 --height 8 --games 3";
    dir.write("student.rhai", format!("{functions}\n{rating}"));
    let games = alike(&dir, &format!("student.rhai lowest {flags}"));
    assert!(games.iter().any(|game| game["rows"].as_u64() > Some(0)));

    let careless = functions.replace("at.column + piece.width <= board.width", "at.column == 4");
    let game = one_game(&dir, &format!("{careless}\n{rating}"), "--rules homework --width 5");
    assert_eq!(game["end"], "illegal_placement");
}

#[test]
fn the_manuals_examples_play() {
    let (dir, page) = (TestDir::new(), "docs/scripts.md");
    let examples = [code_blocks(page, "rhai"), code_blocks(page, "rhai weights")].concat();
    assert!(examples.len() >= 4);
    for example in examples {
        let game = one_game(&dir, &example, "--time none --max-pieces 8");
        assert_eq!(game["end"], "piece_limit", "{example}\n{game}");
    }
}

#[test]
fn the_manual_names_every_feature() {
    let page = fs::read_to_string(checkout("docs/scripts.md")).unwrap();
    for feature in tetris_sdk::Feature::ALL {
        assert_has(&page, &[&format!("`{feature}`")]);
    }
}
