//! `command` contestants. Those here are shell scripts, which speak the protocol themselves.

mod clients;

use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::languages::PATIENT;
use crate::support::{TestDir, assert_has, code_blocks};

/// Bars at the left wall: flat ones last 20 pieces, and upright ones 5.
const BARS: &str = "--rules research --pieces '####' --games 1";
const READY: &str = r#"echo '{"protocol":1,"level":"place"}'"#;
const FLAT: &str = r#"echo '{"turns":0,"column":0}'"#;

/// Runs `hello` for that message, and `answer` for each view, with `$n` counting them from 1.
fn script(hello: &str, answer: &str) -> String {
    format!(
        "#!/bin/sh\nn=0\nwhile read -r line; do case $line in\n\
         *'\"type\":\"hello\"'*) {hello};;\n\
         *'\"board\"'*) n=$((n + 1)); {answer};;\n\
         *) echo '{{}}';;\nesac; done\n"
    )
}

fn write_manifest(dir: &TestDir, contestant: &str) {
    dir.write("match.yaml", format!("{PATIENT}contestants: [{{name: bot, {contestant}}}]"));
}

/// The one game that this contestant plays.
#[track_caller]
fn play(dir: &TestDir, contestant: &str, flags: &str) -> Value {
    write_manifest(dir, contestant);
    dir.games(&format!("match.yaml {flags}")).remove(0)
}

fn play_script(dir: &TestDir, source: &str, flags: &str) -> Value {
    dir.write("bot.sh", source);
    play(dir, "command: [sh, bot.sh]", flags)
}

/// All that is stored of the newest game.
fn newest(dir: &TestDir) -> Value {
    let listed = dir.arena("games -n 1 --json").ok().json();
    listed[0].clone()
}

#[track_caller]
fn assert_crashed(game: &Value, pieces: u64, words: &[&str]) {
    assert_eq!(
        (game["end"].as_str(), game["pieces"].as_u64()),
        (Some("crashed"), Some(pieces)),
        "{game}"
    );
    assert_has(game["detail"].as_str().unwrap(), words);
}

#[test]
fn the_manuals_conversation_is_a_real_one() {
    let (dir, conversation) = (TestDir::new(), code_blocks("docs/protocol.md", "text").remove(0));
    let side = |mark| -> String {
        conversation.split_inclusive('\n').filter_map(|line| line.strip_prefix(mark)).collect()
    };
    dir.write("answers", side("< "));
    dir.write(
        "bot.sh",
        r#"while read -r m && read -r a <&3; do echo "$m" >&2; echo "$a"; done 3< answers"#,
    );
    let game = play(
        &dir,
        "command: [sh, bot.sh], files: [answers], params: {depth: 2}",
        "--rules research --width 3 --height 2 --pieces '###' --max-pieces 1 --games 1",
    );
    assert_eq!((&game["points"], &game["detail"]), (&1.into(), &Value::Null));
    assert_eq!(newest(&dir)["output"].as_str().unwrap().trim_end(), side("> ").trim_end());
}

#[test]
fn a_wrong_answer_ends_the_game_with_a_detail_and_keeps_the_points() {
    let dir = TestDir::new();
    let cases: [(&str, &[&str]); 12] = [
        ("echo thinking...", &["printed `thinking...`", "`place`", "standard error"]),
        ("echo", &["an empty line"]),
        ("echo '[0,0]'", &["printed `[0,0]`"]),
        ("echo \"{'turns':0}\"", &["malformed", "{'turns':0}", r#"{"turns":1,"column":4}"#]),
        (r#"echo '{"turns":0}'"#, &["missing field `column`"]),
        (r#"echo '{"turns":0.5,"column":0}'"#, &["malformed", "0.5"]),
        (r"printf '{\377}\n'", &["malformed"]),
        (r#"echo '{"error":"I give up"}'"#, &["I give up"]),
        ("cat /dev/zero", &["more than 1 MiB"]),
        ("sleep 60 & exit 0", &["exited with status 0 before it answered `place`"]),
        ("printf half; exit 3", &["status 3", "`half` without a line break"]),
        ("exec sleep 60 >&-", &["closed its standard output"]),
    ];
    for (fault, words) in cases {
        let source = script(READY, &format!("if [ $n = 3 ]; then {fault}; else {FLAT}; fi"));
        assert_crashed(&play_script(&dir, &source, BARS), 2, words);
    }
    let game = play_script(&dir, &script(READY, r#"echo '{"turns":4,"column":0}'"#), BARS);
    assert_eq!(game["end"], "illegal_placement");
}

#[test]
fn a_command_that_is_not_ready_is_refused_before_any_game() {
    let dir = TestDir::new();
    write_manifest(&dir, "command: [sh, bot.sh], params: {depth: 2}");
    let cases: [(&str, &[&str]); 6] = [
        ("echo Welcome", &["printed `Welcome`", "`hello`"]),
        ("echo no model >&2; exit 1", &["status 1", "no model"]),
        (r#"echo '{"protocol":2,"level":"new"}'"#, &["version 2", "version 1"]),
        (r#"echo '{"protocol":1,"level":"piece"}'"#, &["`piece`", "`quality`"]),
        (r#"echo '{"protocol":1,"level":"tick"}'"#, &["only answers ticks"]),
        (r#"echo '{"error":"too deep","param":"depth"}'"#, &["`depth` was refused: too deep"]),
    ];
    for (hello, words) in cases {
        dir.write("bot.sh", script(hello, FLAT));
        dir.arena(&format!("run match.yaml {BARS}")).refused(words);
    }
}

#[test]
fn the_tick_level_gets_candidates_with_a_new_piece_only() {
    let (dir, ready) = (TestDir::new(), READY.replace("place", "tick"));
    let answer = r#"case $line in
        *'"is_new_piece":true'*'"features"'*) echo '{"move":"drop"}';;
        *'"candidates"'*) exit;; *) echo '{"move":"none"}';; esac"#;
    let flags = "--pieces '####' --time none --games 1";
    let game = play_script(&dir, &script(&ready, answer), flags);
    assert_eq!((&game["pieces"], &game["points"]), (&20.into(), &210.into()));

    let without = ready.replace('}', r#","candidates":false}"#);
    assert_eq!(play_script(&dir, &script(&without, answer), flags)["points"], 0);
    let game = play_script(&dir, &script(&ready, r#"echo '{"move":"down"}'"#), flags);
    assert_crashed(&game, 0, &["`down` is not a move", "counter_clockwise"]);
}

#[test]
fn the_quality_level_plays_the_first_best_that_does_not_top_out() {
    let (dir, ready) = (TestDir::new(), READY.replace("place", "quality"));
    let rating = |ratings: &str| {
        let source = script(&ready, &format!(r#"echo '{{"ratings":[{ratings}]}}'"#));
        // The candidates are the flat domino, which clears a row, and the two upright ones.
        play_script(
            &dir,
            &source,
            "--rules research --width 2 --height 2 --pieces '##' --games 1 --max-pieces 1",
        )
    };
    assert_eq!(rating("1,1,1")["rows"], 1);
    assert_eq!(rating("null,-1e999,null")["rows"], 0);
    assert_crashed(&rating("1,2"), 0, &["2 ratings for 3 candidates"]);
    assert_crashed(&rating("1,2,\"3\""), 0, &["neither a number nor null"]);

    let source = script(&ready, r#"echo '{"ratings":[0,9,9]}'"#);
    let flags = "--rules research --width 2 --height 1 --pieces '##' --games 1 --max-pieces 3";
    assert_eq!(play_script(&dir, &source, flags)["rows"], 3);
}

#[test]
fn the_round_trip_is_charged_and_starting_and_ending_are_not() {
    let dir = TestDir::new();
    let game = play_script(
        &dir,
        &script(READY, &format!("sleep 0.2; {FLAT}")),
        &format!("{BARS} --max-pieces 2"),
    );
    // A virtual machine's stall is refunded even if it falls into a sleep.
    assert!(game["think_ms"].as_f64().unwrap() >= 300.0, "{game}");

    let slow = script(&format!("sleep 2; {READY}"), FLAT)
        .replace("\n*) echo", "\n*term*) sleep 2; exit 4;;\n*) echo");
    let game = play_script(&dir, &slow, &format!("{BARS} --max-pieces 2"));
    assert!(game["think_ms"].as_f64().unwrap() < 2000.0, "{game}");
    assert_eq!(game["pieces"], 2);
    assert_has(game["detail"].as_str().unwrap(), &["status 4", "`term`"]);

    let leaves = script(READY, FLAT).replace("\n*) echo", "\n*term*) exit;;\n*) echo");
    assert_eq!(play_script(&dir, &leaves, BARS)["detail"], Value::Null);
}

#[test]
fn a_command_has_its_own_files_and_they_make_its_version() {
    let dir = TestDir::new();
    let answer = r#"[ -e rival.txt ] || echo "{\"turns\":$(cat data/deep/turns),\"column\":$(cat "${1#*=}")}""#;
    let bot = dir
        .write("bots/my bot", format!("\u{feff}{}", script(READY, answer).replace('\n', "\r\n")));
    std::fs::set_permissions(bot, PermissionsExt::from_mode(0o644)).unwrap();
    let outside = TestDir::new();
    let column = outside.write("column", "0");
    let contestant =
        format!("command: [bots/my bot, '--column={}'], files: [data]", column.display());
    let pieces_and_version =
        || (play(&dir, &contestant, BARS)["pieces"].clone(), newest(&dir)["version"].clone());

    dir.write("data/deep/turns", "0");
    let flat = pieces_and_version();
    assert_eq!(flat.0, 20);
    dir.write("rival.txt", "");
    assert_eq!(pieces_and_version(), flat);
    dir.write("data/deep/turns", "1");
    assert_eq!(pieces_and_version().0, 5);
    outside.write("column", "10");
    assert_eq!(pieces_and_version().0, 0);
}

#[test]
fn a_command_that_names_what_is_not_there_is_refused() {
    let dir = TestDir::new();
    dir.write("bot.py", "");
    let cases: [(&str, &[&str]); 4] = [
        ("command: [no-such-runtime]", &["`no-such-runtime` is not on PATH"]),
        ("command: [./gone]", &["gone does not exist"]),
        ("command: [sh, bto.py]", &["bto.py does not exist", "`bot.py`"]),
        ("command: [sh], files: [model.json]", &["model.json"]),
    ];
    for (contestant, words) in cases {
        write_manifest(&dir, contestant);
        dir.arena("run match.yaml").refused(words);
    }
}
