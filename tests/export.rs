//! `arena export`: one match, and nothing else.

use serde_json::Value;

use crate::store::tools::column;
use crate::support::{TestDir, assert_has};

const ANN: &str =
    "// ANNS-SOURCE\nfn place(game) { print(\"ANNS-\" + \"OUTPUT\"); game.candidates[0] }";
const BO: &str = "fn place(game) { print(\"BOS-\" + \"OUTPUT\"); game.candidates[1 << 20] }";

/// `spring` is closed. `summer` is still sealed, and has another entrant.
fn two_rounds() -> TestDir {
    let dir = TestDir::new();
    dir.write("entries/ann.rhai", ANN);
    dir.write("entries/bo.rhai", BO);
    dir.write("entries/cy.rhai", "print(\"CYS-\" + \"OUTPUT\");\nthrow 1;\nfn place(game) { 0 }");
    dir.write("zed-of-summer.rhai", "fn weights() { #{holes: -1} } // ZEDS-SOURCE");
    let flags = "--seed sealed --games 2 --record full --time 1h --max-pieces 20";
    dir.arena(&format!("run 'entries/*' lowest --name spring --keep-going {flags}")).ok();
    dir.arena(&format!("run zed-of-summer.rhai entries/ann.rhai --name summer {flags}")).ok();
    dir.arena("export spring --out public/spring.db")
        .refused(&["still sealed", "arena close spring"]);
    assert!(!dir.path("public").exists());
    dir.arena("close spring").ok();
    dir
}

fn standings(dir: &TestDir, db: &str) -> Value {
    dir.arena(&format!("leaderboard spring --json --with-games --db {db}")).ok().json()
}

fn holds(file: &[u8], bytes: impl AsRef<[u8]>) -> bool {
    file.windows(bytes.as_ref().len()).any(|window| window == bytes.as_ref())
}

#[test]
fn an_export_holds_one_round_and_nothing_of_the_others() {
    let dir = two_rounds();
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    let sql = "SELECT secret, salt FROM seals WHERE name = 'summer'";
    let (seed, salt): (i64, String) = db.query_row(sql, [], |row| row.try_into()).unwrap();
    for (name, flags) in [("bare.db", ""), ("whole.db", "--with-entries")] {
        dir.arena(&format!("export spring --out public/{name} {flags}")).ok();
        let (file, path) = (dir.bytes(&format!("public/{name}")), format!("public/{name}"));
        let here = dir.path("").display().to_string();
        for secret in ["summer", "ZEDS-SOURCE", "CYS-OUTPUT", &seed.to_string(), &salt, &here] {
            assert!(!holds(&file, secret), "{name} holds {secret}");
        }
        assert!(!holds(&file, &seed.to_be_bytes()[2..7]), "{name} holds the other seed");
        for own in ["ANNS-SOURCE", "ANNS-OUTPUT", "BOS-OUTPUT"] {
            assert_eq!(holds(&file, own), name == "whole.db", "{own} in {name}");
        }
        let published = standings(&dir, &path);
        assert_eq!(published, standings(&dir, "arena.db"));
        let verify = format!("verify --db {path} --commitment {}", published["commitment"]);
        assert_has(&dir.arena(&verify).ok().stdout, &["6 games: 6 verified"]);
        let report = dir.arena(&format!("report --out - --db {path}")).ok().stdout;
        assert_eq!(report.contains("Its output is withheld"), name == "bare.db");
    }
    assert_eq!(dir.names("public"), ["bare.db", "whole.db"]);
    dir.arena("export spring --out arena.db").refused(&["exists already"]);
    let version = standings(&dir, "arena.db")["standings"].to_string();
    let ann = &dir.listed("history ann")[0]["version"];
    assert_has(&version, &[&ann.as_str().unwrap()[..8]]);
    let again = format!("run ann@{} --games 1 --time 1ms --db public", ann.as_str().unwrap());
    dir.arena(&format!("{again}/whole.db")).ok();
    dir.arena(&format!("{again}/bare.db")).refused(&["--with-entries"]);
}

#[test]
fn an_export_is_checked_and_merged_like_any_file() {
    let dir = two_rounds();
    dir.arena("export spring --out bare.db").ok();
    dir.write("bad.db", dir.bytes("bare.db"));
    dir.sql(
        "bad.db",
        "UPDATE games SET think_ns = 1 WHERE id IN (SELECT game FROM withheld_outputs)",
    );
    assert_has(&dir.arena("verify --db bad.db").exits(1).stdout, &["4 altered"]);

    let outputs = |db: &str| column(&dir.listed(&format!("games bo --db {db}")), "output");
    assert_eq!(outputs("bare.db"), [Value::Null, Value::Null]);
    for (files, db) in [("bare.db arena.db", "a.db"), ("arena.db bare.db", "b.db")] {
        dir.arena(&format!("merge {files} --db {db}")).ok();
        dir.arena(&format!("verify --db {db}")).ok();
        assert_eq!(outputs(db), ["BOS-OUTPUT\n"; 2]);
    }
    dir.arena("merge bare.db --db copy.db").ok();
    dir.arena("export spring --db copy.db --out again.db").ok();
    dir.arena("verify --db again.db").ok();
}
