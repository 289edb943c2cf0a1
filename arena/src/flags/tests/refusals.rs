//! Each mistake is refused at its line, with its fix.

use super::*;

#[track_caller]
fn refused(text: &str, line: usize, words: &str) {
    let message = saved(text, "").expect_err(text);
    assert_has(&message, &[&format!("cup.yaml:{line}:"), words]);
    assert_eq!(message.matches("-->").count(), 1, "one mistake is one problem:\n{message}");
}

#[test]
fn a_problem_is_shown_with_its_line() {
    let message = saved(with_entry("params: {é: 1}\n    auther: me"), "").unwrap_err();
    let (title, place) = message.split_once("\n --> ").unwrap();
    assert_eq!(title, "contestants[0]: unknown key `auther`; did you mean `author`?");
    assert!(place.ends_with("/cup.yaml:4:5\n  |\n4 |     auther: me\n  |     ^^^^^^"), "{place}");
}

#[test]
fn mistakes_at_the_top() {
    for (keys, words) in [
        ("gmes: 3", "did you mean `games`?"),
        ("colour: red", "unknown key `colour`"),
        ("width: 6", "it belongs in a scenario"),
        ("memory: 1GiB", "it belongs under `limits`"),
        ("games: 0", "from 1 to"),
        ("games: -1", "from 1 to"),
        ("games: 2.5", "whole number"),
        ("games: 1,00,0", "whole number"),
        ("games: 1e99999", "whole number"),
        ("games: 1.000", "ambiguous"),
        ("games: [1]", "not a list"),
        ("games:5", "needs a space"),
        ("seed: 9007199254740992", "below 2^53"),
        ("seed: 9007199254740983", "at most 9007199254740982"),
        ("ranking: relativ", "did you mean `relative`?"),
        ("record: all", "ends, full"),
        ("scenarios: {width: 6}", "expected a list"),
        ("limits: 5", "expected a map"),
        ("limits: {memory: 512}", "with its unit"),
        ("limits: {memory: 1 gallon}", "such as 512MiB"),
        ("limits: {startup: 0}", "more than zero"),
        ("limits: {grace: -1s}", "give a duration"),
        ("limits: {memory: '1,024MiB'}", "such as 512MiB"),
        ("name: *nothing", "define the anchor"),
        ("name: &a [*a]", "32 levels"),
        ("name: \"C:\\users\"", "single quotes"),
        ("name: a\u{1b}[2J", "U+001B"),
        ("<<: 3", "maps to merge"),
        ("[a]: 3", "not a list"),
    ] {
        refused(&format!("{ONE}{keys}\n"), 2, words);
    }
    for empty in ["", "# nothing yet\n", "---\n"] {
        refused(empty, 1, "the manifest is empty");
    }
    refused(&format!("```yaml\n{ONE}```"), 1, "Markdown's fences");
    refused("- builtin: lowest", 1, "a map of keys");
    refused("games: 3\ncontestants: []", 2, "no contestants");
    refused(&format!("{ONE}---\n{ONE}"), 2, "one YAML document");
    refused("contestants: [{builtin: lowest}\ngames: 3\nseed: 4\n", 2, "bracket");
}

#[test]
fn mistakes_in_a_contestant() {
    for (keys, words) in [
        ("path: a.c", "only one of"),
        ("files: [a]", "what a `command` reads"),
        ("command: []", "starts with its program"),
        ("recent_winner: maybe", "true or false"),
        ("name: \"a\\0\"", "NUL"),
        ("params: [1]", "expected a map"),
        ("params: {a: [1]}", "not a list"),
        ("params: {a: }", "has no value"),
        ("params: {a: 1,5}", "quote a number"),
        ("params: {a=1}", "a colon"),
        ("params: {a: \"\\0\"}", "NUL"),
        ("params: {\"\\0\": a}", "NUL"),
        ("params: {'': a}", "needs a key"),
        ("params: {Arena.rules: a}", "reserved"),
    ] {
        refused(&with_entry(keys), 3, words);
    }
    refused(&with_entry(&format!("name: {}", "x".repeat(201))), 3, "1 to 200 characters");
    refused("contestants:\n- lowest", 2, "such as `builtin: dellacherie`");
    refused("contestants:\n- builtin:lowest", 2, "needs a space");
    refused("contestants:\n- name: a", 2, "needs one of");
    refused(
        "contestants:\n- path: a/x.c\n- path: b/x.rhai",
        3,
        "named `x` (the other is at line 2)",
    );
    refused("contestants:\n\t- builtin: lowest", 2, "a tab");
    refused("contestants:\n  - builtin: lowest\n\tname: a", 3, "a tab");
}

#[test]
fn mistakes_in_a_scenario() {
    for (keys, words) in [
        ("rules: homwork", "did you mean `homework`?"),
        ("width: 257", "from 1 to 256"),
        ("height: 0", "from 1 to 256"),
        ("width: 3", "raise `width` to 4"),
        ("{width: x, pieces: ['#'], order: [3]}", "whole number"),
        ("pieces: tetrominos", "did you mean `tetrominoes`?"),
        ("pieces: []", "1 to 128"),
        ("pieces: ['##/#']", "equally long"),
        ("pieces: ['########']", "at most 7"),
        ("pieces: ['..']", "at least one"),
        ("pieces: ['## ##']", "`/` between"),
        ("order: []", "1 to 4,096"),
        ("order: [7]", "count from 0 to 6"),
        ("time: 0", "more than zero"),
        ("time: 0.0000001", "give a duration"),
        ("time: 1,500s", "give a duration"),
        ("time: 1.500", "ambiguous"),
        ("time: 1 5s", "give a duration"),
        ("time: 25 days", "at most 24 days"),
        ("max_pieces: 0", "write `none`"),
        ("{max_pieces: 1,000}", "quote a number"),
    ] {
        refused(&with_scenario(keys), 3, words);
    }
    refused(&with_scenario(&format!("pieces: [{}]", "'#',".repeat(129))), 3, "1 to 128");
    refused(&with_scenario(&format!("order: [{}]", "0,".repeat(4097))), 3, "1 to 4,096");
    refused(&with_scenario("name: a\n  - name: a"), 4, "two scenarios are named `a`");
}

#[test]
fn a_drawing_that_yaml_takes_for_a_comment_is_never_dropped_in_silence() {
    for (pieces, line) in [
        ("####", 3),
        ("[##/##, ###]", 3),
        ("[.#./###, ###]", 3),
        (".#./### ##/##", 3),
        ("\n      ##\n      ##", 4),
        ("\n    - '##'\n    - ##/##", 5),
        ("\n    - ##/##\n    - '##'", 4),
        ("\n    - .#.\n      ###", 5),
        ("[\n      .#./###,\n      ##/##,\n    ]", 5),
    ] {
        refused(&with_scenario(&format!("pieces: {pieces}")), line, "in quotes");
    }
}

#[test]
fn a_key_given_twice_is_an_error_at_its_line() {
    refused(&format!("games: 1\n{ONE}games: 2"), 3, "given twice");
    refused(&format!("games: 1\n{ONE}Games: 2"), 3, "given twice");
    refused(&with_entry("params:\n      a: 1\n      'a': 2"), 5, "given twice");
}

#[test]
fn a_manifest_past_a_limit_is_refused_by_name() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = format!("a0: &a0 x\n{}", String::from_iter((1..30).map(level)));
    refused(&bomb, 1, "aliases written out");
    let long = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100));
    refused(&long, 1, "aliases written out");
    let chain = (1..40).map(|n| format!("a{n}: &a{n} [*a{}]\n", n - 1));
    refused(&format!("a0: &a0 x\n{}", String::from_iter(chain)), 1, "32 levels");
    refused(&"[".repeat(10_000), 1, "32 levels");
    refused(&"- ".repeat(10_000), 1, "32 levels");
    refused(&format!("[{}", ",".repeat(400_000)), 1, "words and marks");
    refused(&format!("contestants: [{}]", "{},".repeat(10_001)), 1, "limit of 10,000");
    refused(&format!("{ONE}scenarios: [{}]", "{},".repeat(1001)), 2, "limit of 1,000");
    refused(&format!("{ONE}games: 1e8\nscenarios: [{{}}, {{}}]"), 2, "200,000,000 games");
    assert_has(
        &saved("#".repeat(3 << 20), "").unwrap_err(),
        &["cup.yaml", "larger than the limit"],
    );
}

#[test]
fn a_flood_of_problems_and_a_long_line_make_a_short_message() {
    let keys = String::from_iter((0..5000).map(|index| format!("key{index}: 1, ")));
    let message = saved(format!("{{{keys}}}"), "").unwrap_err();
    assert_has(&message, &["unknown key `key0`"]);
    assert!(message.len() < 1000, "{}", message.len());
}

#[test]
fn what_admission_refuses_is_shown_at_the_source_or_the_param() {
    let text = "contestants:\n- name: \"a\\e\"\n  builtin: nobody\n  params: {x: 1, y: 2}";
    let loaded = saved(text, "--params y=3").unwrap();
    let shown = loaded.at_contestant(0, None, "it does not build\nbot.c:1: oops");
    assert!(shown.starts_with("a\\u{1b}: it does not build\n"), "{shown}");
    assert_has(&shown, &["cup.yaml:3:12", "^^^^^^\nbot.c:1: oops"]);
    assert_has(&loaded.at_contestant(0, Some("x"), "no"), &["cup.yaml:4:12"]);
    assert_has(&loaded.at_contestant(0, Some("y"), "no"), &["cup.yaml:3:12"]);
    assert_eq!(command_line("lowest").unwrap().at_contestant(0, None, "no"), "lowest: no");
}
