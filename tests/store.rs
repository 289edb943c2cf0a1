//! The result file, and the commands that list what it holds.

mod analysis;
mod disks;
mod foreign;
mod release;
mod second_release;
mod third_release;
pub mod tools;
mod upgrade;

use serde_json::json;

use self::tools::{SHORT, column};
use crate::support::{Ran, TestDir, assert_has, code_blocks};

/// `mine` in two versions, of which the second crashes, against `dellacherie`.
fn two_versions() -> TestDir {
    let dir = TestDir::new();
    dir.column_bot("mine.so", 0);
    let arguments = format!("mine.so dellacherie {SHORT} --games 3 --name cup -j 1");
    dir.games(&arguments);
    dir.games(&format!("{arguments} --params crash_at=2 --params say=goodbye"));
    dir
}

#[test]
fn games_are_filtered() {
    let dir = two_versions();
    let count = |filter: &str| dir.listed(&format!("games {filter}")).len();
    let hash = dir.listed("history mine")[1]["version"].as_str().unwrap()[..6].to_owned();
    let cases = [
        ("", 9),
        ("mine", 6),
        ("MINE", 6),
        ("./mine.so", 6),
        ("mine@prev --end illegal_placement", 3),
        (&format!("mine@{hash} --end crashed"), 3),
        ("--end crashed --seed 2", 1),
        ("--match cup", 6),
        ("mine --match cup --scenario classic", 3),
        ("--scenario classic", 9),
        ("--flagged", 0),
        ("--limit 4", 4),
    ];
    for (filter, expected) in cases {
        assert_eq!(count(filter), expected, "{filter}");
    }
}

#[test]
fn games_are_sorted_and_a_cut_list_says_so() {
    let dir = two_versions();
    assert_eq!(dir.listed("games -n 1 --sort best")[0]["points"], 30);
    assert_eq!(dir.listed("games -n 1 --sort worst")[0]["points"], 2);
    let newest = &dir.listed("games -n 1")[0];
    assert_eq!([&newest["end"], &newest["seed"]], [&json!("crashed"), &json!(3)]);
    assert_has(&dir.arena("games -n 2").ok().stderr, &["2 of 9 games"]);
    for (format, lines) in [("table", 11), ("csv", 10), ("markdown", 11)] {
        let listing = dir.arena(&format!("games --format {format}")).ok().stdout;
        assert_eq!(listing.lines().count(), lines, "{listing}");
    }
}

#[test]
fn a_game_is_found_by_the_start_of_its_id() {
    let dir = two_versions();
    for game in dir.listed("games") {
        let id = game["id"].as_str().unwrap();
        for typed in [id, &id[..9].to_uppercase()] {
            assert_eq!(dir.listed(&format!("games {typed}")), std::slice::from_ref(&game));
        }
    }
    let id = dir.listed("games")[0]["id"].as_str().unwrap().to_owned();
    let shown = dir.arena(&format!("games {id}")).ok().stdout;
    assert_has(&shown, &["goodbye", "SIGABRT", "homework, 10x20", std::env::consts::ARCH]);
    assert_has(&shown, &[env!("CARGO_PKG_VERSION")]);
    dir.sql("arena.db", "UPDATE games SET id = rowid");
    dir.arena("games 000").refused(&["several"]);
    dir.arena("games f").refused(&["no game `f`"]);
    for typed in ["''", "00000000000000001"] {
        dir.arena(&format!("games {typed}")).refused(&["not a game's id"]);
    }
}

#[test]
fn history_has_each_version_with_its_scores() {
    let dir = two_versions();
    let first = dir.listed("games mine@prev");
    let total: f64 = first.iter().map(|game| game["points"].as_f64().unwrap()).sum();
    // A game that was played again counts once.
    dir.games(&format!("mine.so {SHORT} --games 3 --fresh"));
    let history = dir.listed("history mine");
    assert_eq!(column(&history, "games"), [3, 3]);
    assert_eq!(column(&history, "mean"), [total / 3.0, 2.0]);
    assert_eq!(column(&history, "params"), ["", "crash_at=2 say=goodbye"]);
    assert_eq!(history[0]["version"], first[0]["version"]);
    assert_eq!(dir.listed("history mine --limit 1"), history[1..]);
    assert_eq!(dir.listed("history mine --scenario classic"), history);
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    let dir = two_versions();
    dir.arena("history mien").refused(&["no contestant `mien`", "`mine`"]);
    dir.arena("history mine --scenario wide").refused(&["`wide`"]);
    dir.arena("games zzz").refused(&["dellacherie, mine"]);
    dir.arena("games --match cop").refused(&["`cup`"]);
    dir.arena("games --scenario clasic").refused(&["`classic`"]);
}

#[test]
fn reading_makes_no_file_and_changes_none() {
    let commands = ["games", "history mine", "leaderboard", "verify"];
    let dir = TestDir::new();
    for command in commands {
        dir.arena(command).refused(&["no results in arena.db", "arena run"]);
    }
    assert!(dir.names("").is_empty());
    let dir = two_versions();
    let before = dir.bytes("arena.db");
    for command in commands {
        dir.arena(command).ok();
    }
    assert!(dir.bytes("arena.db") == before);
    assert_eq!(dir.names(""), ["arena.db", "mine.so"]);
}

#[test]
fn a_files_name_means_nothing_to_sqlite() {
    let dir = TestDir::new();
    for name in [":memory:", "file:a.db?mode=ro", "é #1 100%.db", "new/folder/a.db"] {
        dir.games(&format!("random {SHORT} --games 1 --db '{name}'"));
        assert_eq!(dir.listed(&format!("games --db '{name}'")).len(), 1);
        assert!(dir.path(name).is_file());
    }
}

#[test]
fn names_and_output_stay_text() {
    let dir = TestDir::new();
    dir.column_bot("bot.so", 0);
    let names = ["x'); DROP TABLE games; --", "=cmd()", "a|b", "%", "red\u{1b}[31m"];
    let entry = |(tag, name)| {
        let params = json!({"tag": tag, "say": "\u{1b}]0;title\u{7}", "crash_at": 1});
        json!({"name": name, "path": "bot.so", "params": params})
    };
    let manifest = json!({
        "name": names[0],
        "games": 1,
        "contestants": names.iter().enumerate().map(entry).collect::<Vec<_>>(),
        "scenarios": [{"name": names[0], "rules": "homework"}],
    });
    dir.write("cup.yaml", manifest.to_string());
    let mut printed = vec![dir.arena("run cup.yaml").ok(), dir.arena("games").ok()];
    for name in names {
        let quoted = shlex::try_quote(name).unwrap();
        let games = dir.listed(&format!("games {quoted}"));
        assert_eq!(column(&games, "contestant"), [name]);
        printed.push(dir.arena(&format!("history {quoted}")).ok());
        printed.push(dir.arena(&format!("history {quoted}s")).exits(2));
        printed.push(dir.arena(&format!("games {}", games[0]["id"])).ok());
    }
    let csv = dir.arena("games --format csv").ok();
    assert!(!csv.stdout.contains(",=cmd()"), "{}", csv.stdout);
    printed.extend([csv, dir.arena("merge arena.db --db merged.db").ok()]);
    dir.sql("arena.db", "UPDATE games SET points = 9");
    printed.push(dir.arena("verify").exits(1));
    for Ran { stdout, stderr, .. } in printed {
        assert!(!format!("{stdout}{stderr}").contains(['\x1b', '\x07']), "{stdout}{stderr}");
    }
}

/// Runs each `sh` block of a page in one folder, with the arena on the `PATH`.
pub fn run_examples(
    dir: &TestDir,
    page: &str,
    is_wanted: impl Fn(&str) -> bool,
    set: &[(&str, &std::path::Path)],
) {
    let folder = std::path::Path::new(crate::support::ARENA).parent().unwrap();
    let path = format!("{}:{}", folder.display(), std::env::var("PATH").unwrap());
    let blocks: Vec<_> =
        code_blocks(page, "sh").into_iter().filter(|block| is_wanted(block)).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let mut shell = dir.program("sh");
        Ran::of(shell.args(["-exc", &block]).env("PATH", &path).envs(set.iter().copied())).ok();
    }
}

#[test]
fn the_manuals_examples_run() {
    let dir = TestDir::new();
    run_examples(&dir, "docs/results.md", |_| true, &[]);
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    let query = &code_blocks("docs/results.md", "sql")[0];
    assert!(db.prepare(query).unwrap().exists([]).unwrap());
}
