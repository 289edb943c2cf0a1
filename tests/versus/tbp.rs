//! The Tetris Bot Protocol, in both directions.

use std::io::Write;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::{ARENA, Ran, TestDir, assert_has};

fn dir() -> TestDir {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/versus/tbp.py");
    dir
}

/// The test bot's side of one game, with its output.
fn game(dir: &TestDir, mode: &str, flags: &str) -> Value {
    let games = dir.games(&format!("--tbp 'python3 tbp.py {mode}' {flags} --games 1"));
    let own = games.iter().find(|game| game["contestant"] == "tbp").unwrap();
    dir.arena(&format!("games {} --json", own["id"])).ok().json()[0].clone()
}

#[test]
#[ignore = "needs Python"]
fn a_bot_is_told_of_holds_bags_and_garbage_and_is_paused_in_the_opponents_turn() {
    let dir = dir();
    dir.write("sleeper.c", "#include <unistd.h>\nvoid InitTetris(void) {} void TermTetris(void) {}\nint VersusTetris(void) { return usleep(150000); }");
    let paused = game(&dir, "", "sleeper.c --time-per-piece 250ms --max-pieces 4");
    assert!(paused["output"].as_str().unwrap().matches("paused").count() >= 3, "{paused}");

    let long = game(&dir, "", "champion --time-per-piece 40ms --params champion:time_share=0.1");
    assert!(long["pieces"].as_u64().unwrap() > 14 && long["end"] != "crashed", "{long}");
    let starts = long["output"].as_str().unwrap().matches("start with").count() as u64;
    assert!((2..long["pieces"].as_u64().unwrap() / 2).contains(&starts), "{long}");

    let claims = game(&dir, "claims", "dellacherie --time-per-piece 40ms --max-pieces 12");
    assert_eq!((&claims["end"], &claims["attack"]), (&json!("piece_limit"), &json!(0)), "{claims}");
    dir.arena("verify").ok();
}

#[test]
fn a_bot_that_is_named_without_its_protocol_is_refused_with_the_flag() {
    let dir = TestDir::new();
    dir.write(
        "bot.c",
        r#"#include <stdio.h>
        int main(void) { puts("{\"type\":\"info\"}"); fflush(stdout); while (getchar() >= 0); }"#,
    );
    Ran::of(dir.program("cc").args(["bot.c", "-o", "bot"])).ok();
    for named in ["./bot", "--command ./bot"] {
        dir.arena(&format!("run lowest {named} --rules versus")).refused(&["--tbp"]);
    }
}

#[test]
#[ignore = "needs Python"]
fn a_bot_that_misbehaves_forfeits_with_the_reason() {
    let dir = dir();
    for (mode, end, words) in [
        ("late", "out_of_time", "too late"),
        ("silent", "out_of_time", "too late"),
        ("floods", "crashed", "flooded"),
        ("endless", "crashed", "a line of more than 1 MiB"),
        ("exits", "crashed", "exited with status 3"),
        ("illegal", "illegal_placement", "suggested no legal move"),
    ] {
        let game = game(&dir, mode, "lowest");
        assert_eq!(
            (&game["end"], &game["result"]),
            (&json!(end), &json!("loss")),
            "{mode}: {game}"
        );
        assert_has(game["detail"].as_str().unwrap(), &[words]);
    }
    dir.arena("run lowest --tbp 'python3 tbp.py refuses'").refused(&["unsupported_rules"]);
    dir.arena("run lowest --tbp 'python3 tbp.py' --rules research").refused(&["--rules versus"]);
    dir.arena("run --tbp 'python3 tbp.py' lowest --params depth=2").refused(&["has no params"]);
}

#[test]
#[ignore = "needs Python"]
fn a_manifest_and_an_entry_can_name_the_protocol() {
    let dir = dir();
    dir.write("entries/ann/tbp.py", dir.read("tbp.py"));
    dir.write("entries/ann/entry.yaml", "command: python3 tbp.py\nProtocol: TBP\n");
    let contestants = "- path: entries/*\n- command: python3 tbp.py claims\n  protocol: tbp";
    dir.write(
        "cup.yaml",
        format!("games: 1\nscenarios: [{{max_pieces: 3}}]\ncontestants:\n{contestants}\n"),
    );
    assert!(dir.games("cup.yaml").iter().all(|game| game["end"] == "piece_limit"));
    dir.arena("report").ok();
    assert_has(&dir.read("report.html"), &["protocol: tbp", "rules: versus"]);
    assert_has(&dir.arena("check entries/ann").ok().stdout, &["pass  versus", "pass  garbage"]);
}

#[test]
fn a_contestant_is_a_bot_for_another_front_end() {
    let dir = TestDir::new();
    dir.arena("new mine --lang c --rules versus").ok();
    dir.write("noisy.rhai", "fn versus(game) { print(\"hello\"); game.candidates.reduce(|best, c| if c.attack > best.attack { c } else { best }, game.candidates[0]) }");
    let row = |y| Value::from_iter((0..10).map(|x| (y < 4 && x > 0).then_some("G")));
    let start = json!({"type": "start", "hold": null, "queue": ["O", "I"], "combo": 0, "back_to_back": false, "board": Value::from_iter((0..40).map(row))});
    let converse = |bot: &str, last: &str| {
        let mut command = dir.command(&format!("tbp {bot}"));
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let lines = format!(
            "{{\"type\":\"rules\"}}\n{{\"type\":\"new\"}}\r\n{start}\n{{\"type\":\"suggest\"}}\n{last}\n"
        );
        child.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
        Ran::from(child.wait_with_output().unwrap())
    };
    for bot in ["champion", "mine", "noisy.rhai"] {
        let said = converse(bot, r#"{"type":"quit"}"#).ok().stdout;
        let said: Vec<Value> =
            said.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        assert_eq!(
            Value::from_iter(said.iter().map(|it| it["type"].clone())),
            json!(["info", "ready", "suggestion"])
        );
        assert_eq!(
            said[2]["moves"][0]["location"],
            json!({"type": "I", "orientation": "east", "x": 0, "y": 2})
        );
    }
    let off_the_board = r#"{"type":"play","move":{"location":{"type":"O","orientation":"north","x":99,"y":0},"spin":"none"}}"#;
    converse("lowest", off_the_board).refused(&["line 5", "does not fit"]);
    converse("lowest", "hello").refused(&["line 5", "no message"]);
}

#[test]
fn a_contestant_plays_the_same_game_through_the_protocol() {
    let dir = TestDir::new();
    let side = |contestant: &str| {
        let games = dir.games(&format!("dellacherie {contestant} --rules versus --time-per-piece 200ms --games 1 --max-pieces 12"));
        dir.arena(&format!("games {} --moves", games[1]["id"])).ok().stdout
    };
    assert_eq!(side(&format!("--tbp '{ARENA} tbp lookahead'")), side("lookahead"));
}
