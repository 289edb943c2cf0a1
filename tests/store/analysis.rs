//! Data for analysis: a game's moves, the columns of listings, conditions and lifetimes.

use serde_json::{Value, json};

use super::tools::{SHORT, column};
use crate::support::{TestDir, assert_has};

fn sum(rows: &[Value], key: &str) -> u64 {
    rows.iter().map(|row| row[key].as_u64().unwrap()).sum()
}

#[test]
fn the_moves_of_a_game_add_up_under_every_rule_set() {
    let dir = TestDir::new();
    for rules in ["challenge", "homework", "research"] {
        let flags = format!("--rules {rules} --time none --max-pieces 400 --record full --games 1");
        let game = &dir.games(&format!("dellacherie {flags}"))[0];
        let moves = dir.listed(&format!("games {} --moves", game["id"]));
        assert_eq!(column(&moves, "number"), (1..=400).collect::<Vec<_>>(), "{rules}");
        assert_eq!(
            [sum(&moves, "points"), sum(&moves, "rows_cleared"), sum(&moves, "skipped")],
            [game["points"].as_u64().unwrap(), game["rows"].as_u64().unwrap(), 0]
        );
        assert_eq!(moves[399]["total_points"], game["points"]);
        for played in &moves {
            let piece =
                &tetris_sdk::Piece::tetrominoes()[played["piece"].as_u64().unwrap() as usize];
            let turns = tetris_sdk::Turn::ALL[played["turns"].as_u64().unwrap() as usize];
            assert_eq!(played["shape"], piece.shape(turns).to_string());
        }
        let csv = dir.arena(&format!("games {} --moves --format csv", game["id"])).ok();
        assert!(csv.stdout.starts_with("number,piece,shape,turns,column,"), "{}", csv.stdout);
        assert_eq!((csv.stdout.lines().count(), &*csv.stderr), (401, ""));
    }
}

#[test]
fn a_moves_features_are_those_of_the_board_that_it_leaves() {
    let dir = TestDir::new();
    let scenario = json!({"rules": "research", "width": 4, "pieces": ["##/##"], "max_pieces": 2});
    dir.write(
        "cup.yaml",
        json!({"games": 1, "contestants": [{"builtin": "lowest"}], "scenarios": [scenario]})
            .to_string(),
    );
    let moves = dir.listed(&format!("games {} --moves", dir.games("cup.yaml")[0]["id"]));
    let expected =
        [("column", [0, 2]), ("row", [18, 18]), ("max_height", [2, 0]), ("eroded_cells", [0, 8])];
    for (key, values) in expected {
        assert_eq!(column(&moves, key), values, "{key}");
    }
    assert_eq!(column(&moves, "landing_height"), [0.5, 0.5]);
}

#[test]
fn a_gap_in_the_record_is_stated() {
    let dir = TestDir::new();
    let game = &dir.games("dellacherie --time none --max-pieces 650 --games 1")[0];
    let ran = dir.arena(&format!("games {} --moves --json", game["id"])).ok();
    assert_has(&ran.stderr, &["pieces 101 to 500 are missing", "record: full"]);
    let moves = ran.json().as_array().unwrap().clone();
    assert_eq!([&moves[100]["number"], &moves[100]["skipped"]], [501, 400]);
    assert_eq!((moves.len(), sum(&moves, "skipped")), (250, 400));

    let whole = &dir.games("dellacherie --time none --max-pieces 650 --games 1 --record full")[0];
    let mut all = dir.listed(&format!("games {} --moves", whole["id"]));
    all[500]["skipped"] = 400.into();
    assert_eq!(moves[100..], all[500..]);
    dir.arena("games --moves").exits(2);
    dir.arena("games dellacherie --moves").refused(&["not a game's id"]);
}

#[test]
fn a_match_lists_its_games_under_its_own_names() {
    let dir = TestDir::new();
    dir.games("lowest --rules research --height 8 --games 2");
    let manifest = "games: 2
contestants: [{builtin: lowest, name: ada}, {builtin: lowest, name: bob}]
scenarios: [{name: short, rules: research, height: 8}]";
    dir.write("cup.yaml", manifest);
    assert_has(&dir.arena("run cup.yaml").ok().stdout, &["same version", "ada; bob"]);
    assert_eq!(column(&dir.listed("games"), "contestant"), ["lowest"; 2]);
    let listed = dir.listed("games --match cup");
    assert_eq!(column(&listed, "contestant"), ["ada", "bob", "ada", "bob"]);
    for game in &listed {
        let found = json!([game["scenario"], game["rules"], game["width"], game["height"]]);
        assert_eq!(found, json!(["short", "research", 10, 8]));
    }
    let own = dir.listed("games BOB --match cup --scenario short");
    assert_eq!(column(&own, "contestant"), ["bob"; 2]);
}

#[test]
fn a_long_listing_is_one_document_in_every_format() {
    let dir = TestDir::new();
    dir.games(&format!("random {SHORT} --games 1"));
    dir.sql(
        "arena.db",
        "WITH RECURSIVE copies(by) AS (SELECT 1 UNION ALL SELECT by + 1 FROM copies WHERE by < 599)
         INSERT INTO games SELECT by, series, seed + by, played + by, points, pieces, rows, ticks,
             think_ns, end, flagged, whole, detail, output, record FROM copies, games",
    );
    for count in [256, 257, 512, 600] {
        let seeds = column(&dir.listed(&format!("games --sort oldest -n {count}")), "seed");
        assert_eq!(seeds, (1..=count).collect::<Vec<_>>());
        for (format, header) in [("csv", 1), ("markdown", 2), ("table", 2)] {
            let listing = dir.arena(&format!("games -n {count} --format {format}")).ok().stdout;
            assert_eq!(listing.lines().count(), count + header, "{format}");
        }
    }
    assert_eq!(dir.listed("games --end hung"), [json!(null); 0]);
}

#[test]
fn a_timed_games_conditions_are_stored_merged_and_verified() {
    let dir = TestDir::new();
    let played = dir.games("lowest --time 10s --games 2");
    dir.games(&format!("lowest {SHORT} --games 1 --db other.db"));
    dir.arena("merge arena.db --db other.db").ok();
    let listed = dir.listed("games --db other.db --sort oldest");
    for key in ["waited_ms", "refunded_ms", "speed", "sitting"] {
        for game in &played {
            let stored = listed.iter().find(|stored| stored["id"] == game["id"]).unwrap();
            assert!(!game[key].is_null() && stored[key] == game[key], "{key}: {stored}");
        }
        assert!(listed[2].get(key).is_some_and(Value::is_null));
    }
    dir.arena("verify --db other.db").ok();
    dir.sql("other.db", "UPDATE conditions SET speed = speed * 2");
    assert_has(&dir.arena("verify --db other.db").exits(1).stdout, &["2 altered"]);
}

#[test]
fn unequal_conditions_are_noted_in_every_format() {
    let dir = TestDir::new();
    dir.games("lowest random --time 10s --games 2");
    dir.sql(
        "arena.db",
        "UPDATE games SET end = 'out_of_time', points = 1000 + 50 * (series = 1);
         UPDATE conditions SET speed = 1, waited_ns = 0, refunded_ns = 0",
    );
    assert_eq!(dir.arena("leaderboard --json").ok().json()["notes"], json!([]));
    dir.sql("arena.db", "UPDATE conditions SET speed = 1.25 WHERE series = 1");
    for format in ["table", "json", "csv", "markdown"] {
        let ran = dir.arena(&format!("leaderboard --format {format}")).ok();
        let text = ran.stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        assert_has(
            &text,
            &["change a rank", "25% more", "arena run lowest random --time 10s", "--fresh"],
        );
    }
}

#[test]
fn lifetime_from_short_games_agrees_with_full_games() {
    let dir = TestDir::new();
    let run = |flags: &str| {
        let arguments = format!("run dt10 --rules research --height 8 --games 100 {flags} --json");
        dir.arena(&arguments).ok().json()["standings"][0].clone()
    };
    let figure = |value: &Value| value.as_f64().unwrap();
    let (full, short) = (run(""), run("--max-pieces 1000"));
    let (mean, lifetime) = (figure(&full["mean"]), &short["lifetime"]);
    assert_eq!(full["lifetime"]["mean"], mean);
    assert!(figure(&short["mean"]) < 0.7 * mean, "the games were not cut short: {short}");
    assert!(
        (figure(&lifetime["low"])..figure(&lifetime["high"])).contains(&mean),
        "{mean} {lifetime}"
    );
    for format in ["table", "markdown"] {
        let text = dir.arena(&format!("leaderboard --format {format}")).ok().stdout;
        assert_has(
            &text,
            &["Mean lifetime", "95% interval", &format!("lost {} of 100", lifetime["lost"])],
        );
    }
}

#[test]
fn a_controller_that_never_lost_gets_a_lower_bound() {
    let dir = TestDir::new();
    let table = dir.arena("run dt10 --rules research --max-pieces 500 --games 3").ok().stdout;
    let row = &dir.arena("leaderboard --json").ok().json()["standings"][0];
    let bound = row["rows"].as_f64().unwrap() / 20_f64.ln();
    assert!((row["lifetime"]["low"].as_f64().unwrap() - bound).abs() < 0.01, "{row}");
    assert_has(&table, &[&format!("at least {bound:.0} (95% bound); lost 0 of 3 games")]);
    dir.games("dt10 --time none --max-pieces 9 --games 1");
    let row = &dir.arena("leaderboard --json").ok().json()["standings"][0];
    assert_eq!(row.get("lifetime"), Some(&Value::Null));
}
