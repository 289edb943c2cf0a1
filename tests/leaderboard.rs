//! `arena leaderboard`, and the standings that `arena run` prints.

use std::process::Stdio;

use serde_json::{Value, json};
use unicode_width::UnicodeWidthStr;

use crate::support::{Ran, TestDir, assert_has, checkout, code_blocks};

const QUICK: &str = "--time none --max-pieces 30";
const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

/// A dir on which these contestants have played three short games.
fn played(contestants: Value) -> TestDir {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/report/crasher.c");
    dir.write("cup.yaml", json!({"games": 3, "contestants": contestants}).to_string());
    dir.arena(&format!("run cup.yaml {QUICK}")).ok();
    dir
}

fn named(names: &[&str]) -> TestDir {
    played(names.iter().map(|name| json!({"name": name, "builtin": "random"})).collect())
}

fn leaderboard(dir: &TestDir, format: &str) -> String {
    dir.arena(&format!("leaderboard --format {format}")).ok().stdout
}

/// One column of the CSV.
fn column(csv: &str, key: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let at = reader.headers().unwrap().iter().position(|heading| heading == key).unwrap();
    reader.records().map(|row| row.unwrap()[at].to_owned()).collect()
}

#[test]
fn stored_standings_are_those_of_the_run_and_add_up() {
    let dir = TestDir::new();
    let run =
        dir.arena(&format!("run random lowest --games 3 --seed 7 {QUICK} --json")).ok().json();
    assert_eq!(dir.arena("leaderboard --json --with-games").ok().json(), run);
    assert_eq!(dir.arena("leaderboard --json").ok().json().get("games"), None);

    let games = run["games"].as_array().unwrap();
    let plan: Vec<_> = games
        .iter()
        .map(|game| format!("{} {}", game["seed"], game["contestant"].as_str().unwrap()))
        .collect();
    assert_eq!(plan, ["7 random", "7 lowest", "8 random", "8 lowest", "9 random", "9 lowest"]);
    let points = [1, 3, 5].map(|index| games[index]["points"].as_f64().unwrap());
    let mean = points.iter().sum::<f64>() / 3.0;
    let variance = points.iter().map(|one| (one - mean).powi(2)).sum::<f64>() / 2.0;
    let first = &run["standings"][0];
    assert_eq!((&first["contestant"], first["mean"].as_f64()), (&json!("lowest"), Some(mean)));
    assert!(
        (first["ci95"].as_f64().unwrap() - 4.302_652_73 * (variance / 3.0).sqrt()).abs() < 1e-4
    );
    assert_eq!(run["prizes"], json!({"first": ["lowest"], "second": ["random"]}));
    assert_eq!(run["scenarios"][0]["standings"], run["standings"]);
    assert_eq!(column(&leaderboard(&dir, "csv"), "total")[0], first["total"].to_string());
}

#[test]
fn one_game_and_equal_scores_give_no_nan() {
    let dir = named(&["a", "b"]);
    dir.arena("run cup.yaml --games 1 --rules research --max-pieces 1 --ranking relative").ok();
    for row in dir.arena("leaderboard --json").json()["standings"].as_array().unwrap() {
        let found = json!([row["rank"], row["prize"], row["mean"], row["ci95"], row["share"]]);
        assert_eq!(found, json!([1, "first", 0.0, null, 1.0]));
    }
    for format in FORMATS {
        let text = leaderboard(&dir, format);
        assert!(!text.contains("NaN") && !text.contains("inf"), "{text}");
        assert_eq!(text.contains("A limit cut short 2 of 2"), format != "csv", "{text}");
    }
    assert_has(&dir.arena("leaderboard --format csv").stderr, &["A limit cut short"]);
}

#[test]
fn a_match_is_chosen_by_name_and_the_last_is_the_default() {
    let dir = TestDir::new();
    dir.arena("leaderboard").refused(&["arena.db", "arena run"]);
    assert!(!dir.path("arena.db").exists());
    for name in ["spring", "autumn"] {
        dir.arena(&format!("run random --name {name} --games 1 {QUICK}")).ok();
    }
    assert_eq!(dir.arena("leaderboard --format JSON").ok().json()["match"], "autumn");
    assert_eq!(dir.arena("leaderboard spring --json").ok().json()["match"], "spring");
    dir.arena("leaderboard sprint").refused(&["sprint", "spring"]);
    dir.arena("leaderboard --format xml").refused(&["markdown"]);
    dir.arena("leaderboard --with-games").refused(&["--json"]);
}

#[test]
fn crashes_are_counted_and_listed_with_their_detail() {
    let dir = played(json!([{"builtin": "lowest"}, {"path": "crasher.c"}]));
    let json = dir.arena("leaderboard --json --with-games").json();
    assert_eq!(json["standings"][1]["ends"]["crashed"], 3);
    for format in ["table", "markdown"] {
        let id = json["games"][1]["id"].as_str().unwrap();
        assert_has(&leaderboard(&dir, format), &["crasher: 3 crashed", "SIGABRT", id]);
    }
}

#[test]
fn the_table_fits_100_columns_whatever_the_names() {
    let (long, wide) = (format!("start{}end", "x".repeat(190)), "界".repeat(120));
    let dir = played(json!([
        {"name": long, "path": "crasher.c"},
        {"name": wide, "builtin": "lowest", "author": "a b ".repeat(40)},
    ]));
    for ranking in ["total", "relative"] {
        let table = dir
            .arena(&format!("run cup.yaml --ranking {ranking} --name {long} {QUICK}"))
            .ok()
            .stdout;
        assert!(table.lines().all(|line| line.width() <= 100), "{table}");
        let row = table.lines().find(|line| line.starts_with("   2")).unwrap();
        assert_has(row, &["startx", "…", "xend", "3 crashed"]);
    }
}

#[test]
fn a_formula_stays_text_in_csv() {
    let dir = named(&["=cmd()", "+1", "-1", "@SUM(A1)", "a;=1", "a,\"b\"", "a-b"]);
    let expected = ["'=cmd()", "'+1", "'-1", "'@SUM(A1)", "a;'=1", "a,\"b\"", "a-b"];
    for key in ["contestant", "author"] {
        assert_eq!(column(&leaderboard(&dir, "csv"), key), expected);
    }
}

#[test]
fn mark_up_stays_text_in_markdown() {
    let dir = named(&["a|b", "a\\|b", "<img src=x>", "[x](http://y)", "*a* `b` _c_ d_e", "a\n# b"]);
    let markdown = leaderboard(&dir, "markdown");
    let expected = [
        r"a\|b",
        r"a\\\|b",
        "&lt;img src=x&gt;",
        r"\[x\](http\://y)",
        r"\*a\* \`b\` \_c\_ d_e",
        r"a\\n\# b",
    ];
    for name in expected {
        assert_has(&markdown, &[&format!("| 1 | {name} |")]);
    }
    assert!(!markdown.contains('<') && !markdown.contains("\n# b"), "{markdown}");
}

#[test]
fn escape_codes_and_sql_stay_text_in_every_format() {
    let names =
        ["\u{1b}[2J\u{1b}]0;title\u{7}", "\u{9b}31m\u{202e}", "a\rb", "x'); DROP TABLE games;--"];
    let dir = TestDir::new();
    // JSON's own escapes, since YAML takes no raw control characters.
    let quoted = |name| json!(name).to_string().replace('\u{9b}', "\\u009b");
    let contestants =
        names.map(|name| format!("{{name: {}, builtin: random}}", quoted(name))).join(", ");
    let manifest = format!(
        "name: {0}\nscenarios: [{{name: {0}}}]\ncontestants: [{contestants}]",
        quoted(names[0])
    );
    dir.write("cup.yaml", manifest);
    dir.arena("run cup.yaml --games 2 --rules research --max-pieces 5").ok();
    for format in FORMATS {
        let ran = dir.arena(&format!("leaderboard --format {format}")).ok();
        let steers = |character: char| {
            character.is_control() && character != '\n' || character == '\u{202e}'
        };
        assert!(!ran.stdout.contains(steers) && !ran.stderr.contains(steers), "{ran:?}");
    }
    assert_eq!(dir.arena("leaderboard --json").json()["prizes"]["first"], json!(names));
}

#[test]
fn a_closed_standard_output_is_no_error() {
    let dir = named(&["a", "b"]);
    let commands = FORMATS.map(|format| format!("leaderboard --format {format}"));
    for command in commands.iter().map(String::as_str).chain(["report --out -"]) {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let ran = Ran::of(dir.command(command).stdout(Stdio::from(writer))).ok();
        assert_eq!(ran.stderr, "", "{command}");
    }
}

#[test]
fn the_manual_shows_real_output_and_lists_every_key() {
    const PAGE: &str = "docs/standings.md";
    let dir = TestDir::new();
    dir.write("cup.yaml", &code_blocks(PAGE, "yaml")[0]);
    let commands = &code_blocks(PAGE, "sh")[0];
    let printed: Vec<_> = commands
        .lines()
        .map(|line| dir.arena(line.strip_prefix("arena ").unwrap()).ok().stdout)
        .collect();
    let without_times = |text: &str| {
        let words: Vec<_> = text.split_whitespace().collect();
        Vec::from_iter(words.windows(2).filter(|it| it[1] != "µs").map(|it| it[0].to_owned()))
    };
    assert_eq!(without_times(&printed[0]), without_times(&code_blocks(PAGE, "text")[0]));

    fn keys(value: &Value) -> Vec<String> {
        match value {
            Value::Object(entries) => entries
                .iter()
                .flat_map(|(key, value)| keys(value).into_iter().chain([format!("`{key}`")]))
                .collect(),
            Value::Array(items) => items.iter().flat_map(keys).collect(),
            _ => Vec::new(),
        }
    }
    let keys = keys(&dir.arena("leaderboard --json --with-games").json());
    assert!(keys.contains(&"`kind`".into()), "the example has no note");
    let page = std::fs::read_to_string(checkout(PAGE)).unwrap();
    keys.iter().for_each(|key| assert_has(&page, &[key]));
}
