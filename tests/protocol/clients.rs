//! The Python and Java clients.

use serde_json::Value;

use super::{BARS, assert_crashed, newest, play, write_manifest};
use crate::languages::{entry, play_alike, play_alike_everywhere};
use crate::support::{TestDir, assert_has, code_blocks};

/// A contestant that runs `third` before its third answer, in line 8.
fn python(third: &str) -> String {
    format!(
        "print('loading')\nimport os, sys\nfrom tetris_arena import *\nn = 0\n\
         def place(view):\n    global n; n += 1\n    if n == 3:\n        {third}\n\
         \x20   return view.candidates[0]\nplay()\n"
    )
}

/// A contestant that runs `third` before its third answer, in line 5.
fn java(third: &str) -> String {
    format!(
        "package my.bots; import arena.*;\n\
         public class Bot implements PlacePlayer {{ int n; static {{ System.out.println(\"loading\"); }}\n\
         public static void main(String[] words) {{ Arena.play(new Bot()); }}\n\
         public Placement place(View view) {{ if (++n == 3) {{\n{third}\n\
         }} return view.candidates().get(0).placement(); }} }}\n"
    )
}

fn output(dir: &TestDir) -> String {
    newest(dir)["output"].as_str().unwrap().into()
}

#[test]
#[ignore = "needs a JDK and python3"]
fn each_client_plays_the_quality_and_tick_levels() {
    let level = |file: &str| entry(&format!("tests/fixtures/languages/levels/{file}"));
    let builtin = || "builtin: dellacherie".to_owned();
    play_alike_everywhere(&[builtin(), level("quality.py"), level("Quality.java")]);
    let scenario = "games: 2\nscenarios: [{time: none, max_pieces: 60}]";
    play_alike(&TestDir::new(), &[builtin(), level("tick.py"), level("Tick.java")], scenario);
}

#[test]
#[ignore = "needs a JDK and python3"]
fn both_clients_show_the_same_view() {
    let dir = TestDir::new();
    dir.write("bot.py", python(
        "c = view.candidates[-1]; print(view.setup.rules, view.setup.width, len(view.setup.pieces), \
         view.board.heights, view.piece.box[2], c.shape.height, c.position.row, c.landing.row, \
         view.falling.position.column, view.time_to_go, *map(float, c.features))",
    ));
    let features = tetris_sdk::Feature::ALL.iter().map(|feature| {
        let method = feature.name().split('_').enumerate().map(|(n, word)| match n {
            0 => word.into(),
            _ => word[..1].to_uppercase() + &word[1..],
        });
        format!("(double) c.features().{}()", method.collect::<String>())
    });
    dir.write(
        "Bot.java",
        java(&format!(
            "Candidate c = view.candidates().get(view.candidates().size() - 1); \
         for (Object part : new Object[] {{view.setup().rules(), view.setup().width(), \
         view.setup().pieces().size(), java.util.Arrays.toString(view.board().heights()), \
         view.piece().box().toString().split(\"\\n\")[2], c.shape().height(), c.position().row(), \
         c.landing().row(), view.falling().position().column(), view.timeToGo(), {}}}) \
         System.out.print(part + \" \");",
            features.collect::<Vec<_>>().join(", ")
        )),
    );
    let seen = ["bot.py", "Bot.java"].map(|file| {
        play(
            &dir,
            &format!("path: {file}"),
            "--rules homework --pieces '#./##' --width 4 --games 1",
        );
        output(&dir).trim_end().to_owned()
    });
    assert_has(&seen[0], &["homework 4 1 [4, 3, 0, 0] ..#.... 2 0 18 1 2147483647 0.5 2.0"]);
    assert_eq!(seen[0], seen[1]);
}

#[test]
#[ignore = "needs a JDK and python3"]
fn a_print_goes_to_the_output_by_path_and_by_command() {
    let dir = TestDir::new();
    dir.write("bots/bot.py", python("print('thinking é'); os.write(1, b'raw')"));
    dir.write("Bot.java", java("System.out.print(\"thinking é\\nraw\");"));
    for contestant in [
        "path: bots/bot.py",
        "command: [python3, bots/bot.py]",
        "command: [bots/bot.py]",
        "path: Bot.java",
    ] {
        let game = play(&dir, contestant, &format!("{BARS} --fresh"));
        assert_eq!(
            (&game["end"], &game["detail"]),
            (&"topped_out".into(), &Value::Null),
            "{contestant}"
        );
        assert_has(&output(&dir), &["loading", "thinking é\nraw"]);
    }
    dir.write(
        "Bot.java",
        java("System.out.println(\"thinking\");").replace("static {", "void unused() {"),
    );
    assert_eq!(play(&dir, "command: [java, Bot.java]", BARS)["end"], "topped_out");
    assert_has(&output(&dir), &["thinking"]);
}

#[test]
#[ignore = "needs python3"]
fn a_python_fault_gives_its_line() {
    let dir = TestDir::new();
    let cases: [(&str, &[&str]); 6] = [
        ("1 / 0", &["ZeroDivisionError: division by zero (bot.py, line 8)"]),
        ("import json; json.loads('x')", &["JSONDecodeError", "(bot.py, line 8)"]),
        ("return None", &["`place` must return a Placement", "None"]),
        ("return (0, 1.5)", &["`place` must return a Placement", "1.5"]),
        ("bytearray(1 << 31)", &["memory limit", "line 8"]),
        ("sys.exit(0)", &["exited with status 0"]),
    ];
    for (fault, words) in cases {
        dir.write("bot.py", python(fault));
        assert_crashed(&play(&dir, "path: bot.py", BARS), 2, words);
    }
    dir.write("bot.py", python("raise ValueError('no')"));
    assert_crashed(&play(&dir, "command: [python3, bot.py]", BARS), 2, &["(bot.py, line 8)"]);
    assert_has(&output(&dir), &["Traceback"]);
}

#[test]
#[ignore = "needs a JDK"]
fn a_java_fault_gives_its_line() {
    let dir = TestDir::new();
    let cases: [(&str, &[&str]); 3] = [
        ("Integer.parseInt(\"x\");", &["NumberFormatException", "\"x\"", "(Bot.java, line 5)"]),
        ("return null;", &["`place` returned null"]),
        (
            "for (Object[] all = {};;) all = new Object[] {all, new byte[1 << 20]};",
            &["memory limit"],
        ),
    ];
    for (fault, words) in cases {
        dir.write("Bot.java", java(fault));
        assert_crashed(&play(&dir, "path: Bot.java", &format!("{BARS} --memory 256MiB")), 2, words);
    }
}

#[test]
#[ignore = "needs a JDK and python3"]
fn params_arrive_as_typed_and_may_be_refused() {
    let dir = TestDir::new();
    for plugin in ["plugins/python", "plugins/java"] {
        write_manifest(&dir, &format!("{}, params: {{holes: many}}", entry(plugin)));
        dir.arena("run match.yaml").refused(&["`holes` was refused", "many"]);
    }
    dir.write("bot.py", python("pass").replace("play()", "configure = print"));
    let configure =
        "int n; public void configure(String k, String v) { System.out.println(k + ' ' + v); }";
    dir.write("Bot.java", java("").replace("int n;", configure));
    for file in ["bot.py", "Bot.java"] {
        play(
            &dir,
            &format!(r#"path: {file}, params: {{rules: 007, type: "a\"\\,:}}\té😀"}}"#),
            BARS,
        );
        assert_has(&output(&dir), &["rules 007\ntype a\"\\,:}\té😀"]);
    }
    dir.write("bot.py", python("pass"));
    write_manifest(&dir, "path: bot.py, params: {depth: 2}");
    dir.arena("run match.yaml").refused(&["takes no params"]);
}

#[test]
#[ignore = "needs python3"]
fn a_python_file_brings_its_modules_and_no_others() {
    let dir = TestDir::new();
    dir.write("bot.py", b"# coding: latin-1\nimport os, brain.choice as c\nassert len('\xe9') == 1\nplace = c.place\n");
    dir.write(
        "brain/choice.py",
        "from . import sides\nfrom turns import TURNS\ndef place(view): return TURNS, sides.LEFT",
    );
    dir.write("brain/sides.py", "LEFT = 0");
    dir.write("turns.py", "TURNS = 0");
    dir.write("tetris_arena.py", "raise SystemExit('this copy is for an editor')");
    assert_eq!(play(&dir, "path: bot.py", BARS)["pieces"], 20);
    let version = newest(&dir)["version"].clone();
    dir.write("rival.py", "");
    play(&dir, "path: bot.py", BARS);
    assert_eq!(newest(&dir)["version"], version);
    dir.write("turns.py", "TURNS = 1");
    assert_eq!(play(&dir, "path: bot.py", BARS)["pieces"], 5);

    dir.write("bot.py", "x = 1");
    dir.arena("run match.yaml").refused(&["defines none of `tetris`, `place`"]);
}

#[test]
#[ignore = "needs a JDK"]
fn java_that_speaks_for_itself_keeps_its_standard_output() {
    let dir = TestDir::new();
    let source = r#"// Written for the arena.
        class Raw { public static void main(String[] words) {
            for (var lines = new java.util.Scanner(System.in); lines.hasNextLine(); lines.nextLine())
                System.out.println("{'protocol':1,'level':'place','turns':1,'column':0}".replace('\'', '"'));
        } }"#;
    dir.write("raw.java", source);
    assert_eq!(play(&dir, "path: raw.java", BARS)["pieces"], 5);
}

#[test]
#[ignore = "needs python3"]
fn the_manuals_contestant_plays_with_no_client() {
    let dir = TestDir::new();
    dir.write("raw.py", code_blocks("docs/protocol.md", "python").remove(0));
    dir.write("client.py", code_blocks("docs/languages.md", "python").remove(0));
    let contestants =
        ["path: client.py", "path: raw.py", "command: [python3, raw.py]"].map(String::from);
    play_alike(&dir, &contestants, "games: 2\nscenarios: [{rules: research, max_pieces: 200}]");
}
