//! Running a contest: refused entries, sealed rounds, closing, and seasons.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::store::tools::{SHORT, column};
use crate::support::{Ran, TestDir, assert_has, checkout, code_blocks};

const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

/// It tells its author which pieces it saw, in its output and in its error.
const SPY: &str = "fn place(game) { print(`SAW ${game.piece}`); throw `SAW ${game.piece}` }";

const SEALED: &str = "seed: sealed
games: 4
contestants: [{builtin: lowest}, {builtin: random}, {path: spy.rhai}]
scenarios: [{rules: homework, max_pieces: 30}]
";

pub fn sealed() -> TestDir {
    let dir = TestDir::new();
    dir.write("spy.rhai", SPY);
    dir.write("cup.yaml", SEALED);
    dir
}

fn standings(dir: &TestDir, flags: &str) -> Value {
    dir.arena(&format!("leaderboard cup --json --with-games {flags}")).ok().json()
}

/// Reads the secret as only the file's owner can.
pub fn secret(dir: &TestDir) -> (u64, String) {
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    let read = |row: &rusqlite::Row| Ok((row.get::<_, i64>(0)? as u64, row.get(1)?));
    db.query_row("SELECT secret, salt FROM seals", [], read).unwrap()
}

#[test]
fn no_output_gives_a_sealed_seed_or_its_pieces_away() {
    let dir = sealed();
    let mut printed = vec![dir.arena("run cup.yaml").ok(), dir.arena("run cup.yaml --json").ok()];
    let (seed, salt) = secret(&dir);
    let id = dir.listed("games spy")[0]["id"].as_str().unwrap().to_owned();
    // A game stays sealed when the match no longer has it.
    printed.push(dir.arena("run cup.yaml --games 2").ok());
    for format in FORMATS {
        for command in ["leaderboard", "games", "games --match cup", "history spy", "season cup"] {
            printed.push(dir.arena(&format!("{command} --format {format}")).ok());
        }
        printed.push(dir.arena(&format!("games {id} --format {format}")).ok());
    }
    for command in [
        "verify",
        "verify --json",
        "report --out -",
        "seal cup",
        "merge arena.db --db copy.db",
        "games --db copy.db --json",
    ] {
        printed.push(dir.arena(command).ok());
    }
    for command in
        [&format!("games {id} --moves"), &format!("watch --game {id}"), "watch spy --worst"]
    {
        printed.push(dir.arena(command).refused(&["sealed", "arena close cup"]));
    }
    dir.sql("copy.db", "DELETE FROM games WHERE seed % 2 = 0; UPDATE games SET points = 99");
    for command in ["verify --db copy.db", "verify --db copy.db --json"] {
        printed.push(dir.arena(command).exits(1));
    }
    printed.push(dir.arena("merge copy.db --db partial.db").ok());
    for ran in printed {
        let text = (ran.stdout + &ran.stderr).replace(',', "");
        for secret in
            (seed..seed + 4).map(|seed| seed.to_string()).chain([salt.clone(), "SAW".into()])
        {
            assert!(!text.contains(&secret), "`{secret}` is in:\n{text}");
        }
    }
    assert_eq!(dir.listed(&format!("games --seed {seed}")), [json!(null); 0]);
    let json = standings(&dir, "");
    let nulls = [json.get("seed"), json.get("salt"), json["games"][0].get("seed")];
    assert_eq!(nulls, [Some(&Value::Null); 3]);
}

#[test]
fn closing_reveals_the_seed_that_was_committed_to() {
    let dir = sealed();
    let commitment = dir.arena("seal cup.yaml").ok().stdout.trim().to_owned();
    dir.arena("verify").ok();
    for flags in ["--games 2", "--fresh"] {
        assert_eq!(
            dir.arena(&format!("run cup.yaml {flags} --json")).ok().json()["commitment"],
            *commitment
        );
    }
    for format in FORMATS {
        assert_has(
            &dir.arena(&format!("leaderboard --format {format}")).ok().stdout,
            &[&commitment],
        );
    }
    let before = standings(&dir, "");
    let closed = dir.arena("close CUP --json").ok().json();
    assert_eq!((&closed["standings"], &closed["closed"]), (&before["standings"], &json!(true)));
    let (seed, salt) = (closed["seed"].as_u64().unwrap(), closed["salt"].as_str().unwrap());
    let hash = Sha256::digest(format!("{seed}:{salt}"));
    assert_eq!(hash.iter().map(|byte| format!("{byte:02x}")).collect::<String>(), commitment);
    assert_eq!(dir.arena("close cup --json").ok().json(), closed);

    let spied = &dir.listed(&format!("games spy --seed {seed}"))[0];
    assert_has(&format!("{} {}", spied["output"], spied["detail"]), &["\"SAW", "spy.rhai"]);
    dir.arena(&format!("games {} --moves", spied["id"])).ok();
    let again = dir.games(&format!("cup.yaml --seed {seed} --db again.db"));
    assert_eq!(column(&again, "points"), column(before["games"].as_array().unwrap(), "points"));
    assert_has(&dir.arena(&format!("verify --commitment {commitment}")).ok().stdout, &[salt]);
    assert_has(&dir.arena("verify --commitment 3fa9").exits(1).stderr, &["no match", "3fa9"]);
}

#[test]
fn closed_standings_never_change() {
    let dir = sealed();
    dir.arena("run cup.yaml").ok();
    dir.write("open.db", dir.bytes("arena.db"));
    dir.arena("close cup").ok();
    let closed = standings(&dir, "");

    dir.write("spy.rhai", "fn weights() { #{holes: -1} }");
    for command in ["run cup.yaml", "run cup.yaml --fresh", "run lowest --name Cup", "seal cup"] {
        dir.arena(command).refused(&["is closed", "--name"]);
    }
    // Newer games with the same keys, and then a later run of the match itself.
    dir.games(&format!("cup.yaml --name rematch --seed {} --fresh", closed["seed"]));
    dir.games("cup.yaml --games 5 --fresh --db open.db");
    dir.arena("merge open.db").ok();
    dir.write("later.db", dir.bytes("open.db"));
    dir.arena("merge arena.db --db later.db").ok();
    for flags in ["", "--db later.db"] {
        assert_eq!(standings(&dir, flags), closed);
        dir.arena(&format!("verify {flags}")).ok();
    }

    dir.arena("close cup --db open.db").ok();
    let before = dir.bytes("arena.db");
    dir.arena("merge open.db").refused(&["closed with different results", "open.db"]);
    assert!(dir.bytes("arena.db") == before);
}

#[test]
fn verify_finds_a_closed_match_that_was_altered() {
    let dir = sealed();
    dir.arena("run cup.yaml").ok();
    dir.arena("close cup").ok();
    let cases = [
        ("UPDATE seals SET secret = secret + 1", "do not give its commitment"),
        ("UPDATE seals SET salt = 'x'", "do not give its commitment"),
        ("DELETE FROM seals", "not played on the seed"),
        ("UPDATE matches SET resolved = json_set(resolved, '$.seed', 1)", "not played on the seed"),
        (
            "UPDATE matches SET resolved = json_set(resolved, '$.contestants[0].author', 'me')",
            "altered since",
        ),
        ("DELETE FROM games WHERE rowid = 1", "altered since"),
        ("UPDATE games SET points = points + 1", "altered since"),
    ];
    for (sql, problem) in cases {
        dir.write("bad.db", dir.bytes("arena.db"));
        dir.sql("bad.db", sql);
        assert_has(&dir.arena("verify --db bad.db").exits(1).stdout, &["match cup: ", problem]);
    }
    dir.arena("leaderboard --db bad.db").refused(&["altered since it was closed"]);
}

#[test]
fn a_match_is_not_closed_by_accident() {
    let dir = sealed();
    dir.arena("close cup").refused(&["no results"]);
    assert!(!dir.path("arena.db").exists());
    dir.arena("run cup.yaml").ok();
    assert_eq!(dir.games("cup.yaml --seed 7")[0]["seed"], 7);
    dir.arena("close cup").refused(&["its last run used another seed"]);
    dir.arena("run cup.yaml").ok();
    dir.sql("arena.db", "DELETE FROM games WHERE rowid = 1");
    dir.arena("close cup").refused(&["lacks 1 of its 12 games", "--incomplete"]);
    let closed = dir.arena("close cup --incomplete --json").ok().json();
    dir.games(&format!("cup.yaml --name rest --seed {}", closed["seed"]));
    assert_eq!(standings(&dir, "")["missing_games"], 1);
}

#[test]
fn shards_share_one_sealed_seed() {
    let dir = sealed();
    dir.arena("run cup.yaml --shard 1/2").refused(&["arena seal cup"]);
    let commitment = dir.arena("seal cup").ok().stdout;
    dir.arena("run cup.yaml --shard 1/2").ok();
    let elsewhere = sealed();
    elsewhere.write("second.db", dir.bytes("arena.db"));
    elsewhere.arena("run cup.yaml --shard 2/2 --db second.db").ok();
    dir.write("second.db", elsewhere.bytes("second.db"));
    assert_eq!(
        column(&dir.listed("games --db shard-1-of-2.db"), "seed"),
        [const { Value::Null }; 6]
    );
    assert_has(
        &dir.arena("merge shard-1-of-2.db second.db").ok().stdout,
        &["complete, with 12 games"],
    );
    assert_eq!(dir.arena("close cup --json").ok().json()["commitment"], commitment.trim());
    dir.arena("verify").ok();

    dir.arena("run cup.yaml --db own.db").ok();
    dir.arena("merge second.db own.db --db new.db").refused(&["sealed with different seeds"]);
    assert!(!dir.path("new.db").exists());
}

#[test]
fn the_tasks_of_a_job_array_keep_the_seed_secret() {
    let dir = sealed();
    // With no Slurm on the PATH, the test starts each task itself.
    let prepare =
        || Ran::of(dir.command("run cup.yaml --slurm 2 --print-script").env("PATH", "")).ok();
    let script = prepare().stdout;
    let mut printed = script.clone();
    for task in ["1", "2"] {
        let mut node = dir.program("/bin/sh");
        printed +=
            &Ran::of(node.args(["-c", &script]).env("SLURM_ARRAY_TASK_ID", task)).ok().stderr;
    }
    let array = &dir.names("arena.db.slurm")[0];
    let own = dir.listed(&format!("games --db arena.db.slurm/{array}/shard-1.1.db"));
    assert_eq!(column(&own, "seed"), [const { Value::Null }; 6]);
    assert_has(&prepare().stderr, &["every game is stored"]);
    let seed = dir.arena("close cup --json").ok().json()["seed"].as_u64().unwrap();
    assert!(!printed.contains(&(seed / 100).to_string()), "{printed}");
    assert_has(&dir.arena("verify").ok().stdout, &["12 verified"]);
}

#[test]
fn only_a_match_in_separate_processes_can_be_sealed() {
    let dir = sealed();
    dir.arena("run cup.yaml --in-process").refused(&["--in-process", "sealed"]);
    dir.arena("compare lowest random --seed sealed").refused(&["only `arena run`"]);
    dir.write("open.yaml", SEALED.replace("sealed", "7"));
    dir.arena("seal open.yaml").refused(&["open.yaml is not sealed"]);
}

#[test]
fn refused_entries_are_listed_in_every_format() {
    let dir = TestDir::new();
    dir.write("broken.rhai", "fn quality(board) { <b>\u{1b}[2J }");
    dir.write(
        "cup.yaml",
        "contestants: [{builtin: lowest}, {path: broken.rhai, name: '=oops', author: Ada}]",
    );
    let run = dir.arena(&format!("run cup.yaml {SHORT} --games 2 --keep-going --json")).ok().json();
    let refused = &run["refused"][0];
    assert_eq!([&refused["contestant"], &refused["author"]], ["=oops", "Ada"]);
    assert_has(refused["reason"].as_str().unwrap(), &["broken.rhai"]);
    dir.arena("merge arena.db --db copy.db").ok();
    assert_eq!(standings(&dir, "--db copy.db"), run);
    for format in FORMATS {
        let text = dir.arena(&format!("leaderboard --format {format}")).ok().stdout;
        assert_has(&text, &["=oops", "Ada", "broken.rhai"]);
        assert!(!text.contains('\x1b') && !text.contains(",=oops"), "{text}");
    }
    dir.write("broken.rhai", "fn weights() { #{holes: -1} }");
    dir.games(&format!("cup.yaml {SHORT} --games 2 --keep-going"));
    assert_eq!(standings(&dir, "")["refused"], json!([]));
}

#[test]
fn a_prize_says_whom_it_skips_and_when_it_is_in_doubt() {
    let dir = TestDir::new();
    let entries =
        "[{builtin: dellacherie, author: a}, {builtin: bcts, author: a}, {builtin: lowest}]";
    dir.write("cup.yaml", format!("contestants: {entries}"));
    let json = dir.arena("run cup.yaml --games 1 --rules research --height 8 --json").ok().json();
    let notes = json["prize_notes"].as_array().unwrap();
    assert_eq!(column(notes, "kind"), ["not_significant", "same_author"]);
    let runner_up = json["standings"][1]["contestant"].as_str().unwrap();
    let sentences = [
        format!("The lead over {runner_up} is not significant."),
        format!("Skips {runner_up}: same author"),
    ];
    for format in FORMATS {
        let text = dir.arena(&format!("leaderboard --format {format}")).ok().stdout;
        assert_has(&text, &[&sentences[0], &sentences[1]]);
    }
}

#[test]
fn a_season_adds_up_authors_points() {
    let dir = TestDir::new();
    let rounds = [("spring", ["ada", "bob", "cy"]), ("author", ["bob", "bob", "=di"])];
    for (name, authors) in rounds {
        let entry = |(bot, author)| json!({"builtin": bot, "author": author});
        let contestants: Vec<_> =
            ["dellacherie", "lowest", "random"].into_iter().zip(authors).map(entry).collect();
        dir.write("cup.yaml", json!({"name": name, "contestants": contestants}).to_string());
        dir.games("cup.yaml --rules homework --max-pieces 300 --games 2");
    }
    let csv = dir.arena("season spring author --format csv").ok().stdout;
    assert_eq!(
        csv,
        "rank,author,points,spring,author\n1,bob,30,10,20\n2,ada,20,20,\n3,'=di,10,,10\n4,cy,7,7,\n"
    );
    let json = dir.arena("season spring AUTHOR --points '3, 3' --json").ok().json();
    let rows = json["standings"].as_array().unwrap();
    assert_eq!([column(rows, "rank"), column(rows, "points")], [[1, 2, 2, 4], [6, 3, 3, 0]]);
    assert_eq!(
        rows[0]["matches"][1],
        json!({"match": "author", "contestant": "dellacherie", "rank": 1, "points": 3})
    );
    dir.arena("season spring Spring").refused(&["named twice"]);
    dir.arena("season sprung").refused(&["`spring`"]);
    dir.arena("season spring --points 5,x").refused(&["--points"]);
}

#[test]
fn the_organisers_manual_works() {
    const PAGE: &str = "docs/contest.md";
    let dir = TestDir::new();
    let read = |path: &str| std::fs::read(checkout(path)).unwrap();
    dir.write("entries/ada.rhai", read("scripts/weights.rhai"));
    dir.write("entries/bob/src/bot.c", read("plugins/c/classic.c"));
    dir.write("entries/cy.rhai", "fn place(game) { #{turns: 0, column: 0 }");
    dir.write("spring.yaml", &code_blocks(PAGE, "yaml")[0]);
    crate::store::run_examples(&dir, PAGE, |block| !block.contains("--slurm"), &[]);
    assert_has(&dir.read("standings.md"), &["sealed seeds", "ada", "bob", "Refused", "cy"]);
    assert_has(&dir.read("public/standings.md"), &["These standings are final"]);
    assert_has(&dir.read("public/spring.html"), &["ada", "bob"]);
}
