//! `arena report`.

pub mod browser;
pub mod chromium;
mod firefox;
pub mod in_browser;
mod reading;
mod sharing;

use serde_json::{Value, json};

use crate::support::{TestDir, assert_has, code_blocks};

const HOSTILE: &str = "</script><!--<img src=x onerror=alert(1)>\"'&amp;{{7}}";
const QUICK: &str = "--time none --max-pieces 30";

fn report(dir: &TestDir, arguments: &str) -> String {
    dir.arena(&format!("report {arguments} --out report.html")).ok();
    dir.read("report.html")
}

/// A match in which every name is mark-up, a contestant has two versions, and one crashes.
fn hostile_match() -> TestDir {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/report/crasher.c");
    for builtin in ["lowest", "dellacherie"] {
        let manifest = json!({
            "name": HOSTILE,
            "games": 3,
            "contestants": [
                {"name": HOSTILE, "builtin": builtin, "author": format!("by {HOSTILE}")},
                {"name": "w".repeat(200), "path": "crasher.c"},
                {"name": "\u{202e}right-to-left", "builtin": "random"},
            ],
            "scenarios": [
                {"name": HOSTILE, "time": "none", "max_pieces": 30},
                {"name": "s".repeat(200), "time": "none", "max_pieces": 30, "width": 60},
            ],
        });
        dir.write("cup.yaml", manifest.to_string());
        dir.arena("run cup.yaml").ok();
    }
    dir
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

fn replayed_ids(html: &str) -> Vec<Value> {
    let data: Value =
        serde_json::from_str(between(html, "id=\"replay-data\">", "</script>")).unwrap();
    let games = data["contestants"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|one| one["games"].as_array().unwrap());
    games.map(|game| game["id"].clone()).collect()
}

#[test]
fn it_has_the_standings_the_hashes_the_machine_and_each_best_and_worst_game() {
    let dir = TestDir::new();
    let run = dir.arena(&format!("run lowest random --games 6 {QUICK} --json")).ok().json();
    let html = report(&dir, "");
    assert_has(&html, &["First prize", "Second prize", std::env::consts::ARCH]);
    let replayed = replayed_ids(&html);
    for row in run["standings"].as_array().unwrap() {
        assert_has(&html, &[row["version"].as_str().unwrap()]);
        let figures = between(&html, "class=\"sortable standings", "</table>").replace(',', "");
        assert_has(
            &figures,
            &[
                &format!("<td>{}</td>", row["total"]),
                &format!("<td>{:.1}</td>", row["ci95"].as_f64().unwrap()),
            ],
        );

        let games = run["games"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|game| game["contestant"] == row["contestant"]);
        let points = |game: &Value| game["points"].as_u64().unwrap();
        let mut shown: Vec<_> =
            games.clone().filter(|game| replayed.contains(&game["id"])).map(points).collect();
        shown.sort_unstable();
        assert_eq!(
            shown,
            [games.clone().map(points).min().unwrap(), games.map(points).max().unwrap()]
        );
    }
}

#[test]
fn the_matrix_counts_wins_and_half_of_the_draws() {
    let dir = TestDir::new();
    let contestants =
        "[{builtin: dellacherie}, {builtin: dellacherie, name: twin}, {builtin: random}]";
    dir.write("cup.yaml", format!("contestants: {contestants}"));
    dir.arena(&format!("run cup.yaml --games 4 {QUICK}")).ok();
    let html = report(&dir, "");
    let cells = between(&html, "<table class=\"matrix", "</table>").split("</td>");
    let cells: Vec<_> = cells.filter_map(|cell| cell.rsplit('>').next()).collect();
    assert_eq!(cells.join(" ").trim(), "· 50 100 50 · 100 0 0 ·");
}

#[test]
fn names_and_output_are_escaped_and_every_crash_is_listed() {
    let dir = hostile_match();
    let html = report(&dir, "");
    for raw in ["<img", "<!--", "\u{1b}", "\u{202e}"] {
        assert!(!html.contains(raw), "{raw:?} is in the page");
    }
    assert_eq!(html.matches("</script>").count(), 3);
    let faults = between(&html, "Faults of", "</section>");
    assert_has(faults, &["SIGABRT", "last words: &lt;", "6 games"]);
    for game in dir.games("cup.yaml").iter().filter(|game| game["end"] == "crashed") {
        assert_has(faults, &[game["id"].as_str().unwrap()]);
    }
    assert_eq!(
        between(&html, "id=\"versions\"", "</section>").matches("class=\"marker").count(),
        4
    );
}

#[test]
fn the_resolved_manifest_plays_the_same_match() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/report/crasher.c");
    dir.write("quitter.sh", "read -r line; cat hello.json");
    dir.write("hello.json", "{\"protocol\":1,\"level\":\"place\"}\n");
    dir.write(
        "cup.yaml",
        "{name: 'cup: #1', games: 2, seed: random, ranking: relative, record: full,
          limits: {memory: 1500MiB, startup: 90s, grace: 2500ms},
          contestants: [{name: 'null', builtin: dellacherie, params: {holes: -7.50}}, {path: crasher.c},
                        {command: sh quitter.sh, files: [hello.json]}],
          scenarios: [{name: '007', pieces: ['##/#.', '.../###'], order: [1, 0], time: 61500ms, max_pieces: 9}]}",
    );
    let before = dir.games("cup.yaml");
    let html = report(&dir, "");
    let manifest = between(&html, "id=\"manifest\" tabindex=\"0\">", "</pre>");
    dir.write("again.yaml", manifest.replace("&quot;", "\"").replace("&#x2f;", "/"));
    assert_eq!(dir.games("again.yaml"), before);
}

#[test]
fn one_game_of_no_points_gives_a_whole_page() {
    let dir = TestDir::new();
    dir.arena("run random --games 1 --rules research --width 4 --height 1 --pieces '##/##'").ok();
    let html = report(&dir, "");
    let body = between(&html, "<body>", "<script");
    assert_has(body, &["No contestant has locked a piece", "This takes two contestants"]);
    assert!(!body.contains("NaN") && !body.contains("None") && !body.contains("inf"), "{body}");
}

#[test]
fn long_games_and_huge_boards_do_not_bloat_it() {
    let dir = TestDir::new();
    dir.arena(
        "run dellacherie --games 1 --rules homework --height 40 --max-pieces 50000 --record full",
    )
    .ok();
    assert!(report(&dir, "").len() < 80_000);
    dir.arena("run random --games 1 --time none --width 256 --height 256 --record full").ok();
    let html = report(&dir, "");
    assert!(html.len() < 150_000 && replayed_ids(&html).len() == 1, "{} bytes", html.len());
}

#[test]
fn a_flood_of_output_hides_no_detail() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/report/crasher.c");
    dir.arena(&format!("run crasher.c --games 8 {QUICK}")).ok();
    let flood =
        "UPDATE games SET output = seed || hex(zeroblob(100000)), detail = 'cause ' || seed";
    rusqlite::Connection::open(dir.path("arena.db")).unwrap().execute(flood, []).unwrap();
    let html = report(&dir, "");
    assert_has(&html, &["cause 1", "<pre>1000", "cause 8", "their output is left out"]);
    assert!(html.len() < 1_000_000, "{} bytes", html.len());
}

#[test]
fn a_damaged_record_costs_only_its_replay() {
    let dir = TestDir::new();
    dir.arena(&format!("run lowest random --games 1 {QUICK}")).ok();
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    db.execute("UPDATE games SET record = x'01' WHERE id = (SELECT min(id) FROM games)", [])
        .unwrap();
    drop(db);
    let ran = dir.arena("report --out -").ok();
    assert_has(&ran.stderr, &["warning", "cannot be replayed", "arena verify"]);
    assert_has(&ran.stdout, &["cannot be replayed"]);
    assert_eq!(replayed_ids(&ran.stdout).len(), 1);
}

#[test]
fn bad_input_is_refused_and_nothing_is_lost() {
    let dir = TestDir::new();
    dir.arena("report --out report.html").refused(&["arena.db", "arena run"]);
    dir.arena(&format!("run random --name cup --games 1 {QUICK}")).ok();
    dir.arena("report cap --out report.html").refused(&["cap", "cup"]);
    assert!(!dir.path("report.html").exists());
    dir.arena("report --out .").refused(&["cannot write", "--out"]);
    dir.arena("report --out ./arena.db").refused(&["holds results"]);
    dir.arena("report cup --out new/folder/cup.html").ok();
    assert_has(&dir.read("new/folder/cup.html"), &["<h1>cup</h1>"]);
}

#[test]
fn the_manuals_commands_work() {
    let dir = TestDir::new();
    for line in code_blocks("docs/report.md", "sh")[0].lines() {
        dir.arena(line.strip_prefix("arena ").unwrap()).ok();
    }
    assert_has(&dir.read("cup.html"), &["<h1>cup</h1>"]);
}
