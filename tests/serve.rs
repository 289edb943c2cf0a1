//! `arena serve` and `arena invite`, over loopback.

mod in_browser;
pub mod site;

use std::io::Write;
use std::net::TcpStream;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use self::site::{Site, script};
use crate::support::{TestDir, assert_has};

const CUP: &str =
    "games: 3\ncontestants: [{builtin: lowest}]\nscenarios: [{time: none, max_pieces: 40}]\n";

fn cup(more: &str, names: &str) -> (TestDir, Vec<String>) {
    let dir = TestDir::new();
    dir.write("cup.yaml", format!("{CUP}{more}"));
    let tokens = site::invite(&dir, names);
    (dir, tokens)
}

fn version_of(standings: &Value, name: &str) -> Value {
    let rows = standings["standings"].as_array().unwrap();
    rows.iter()
        .find(|row| row["contestant"] == name)
        .map_or(Value::Null, |row| row["version"].clone())
}

#[test]
fn an_upload_gets_a_receipt_and_plays_and_a_refused_one_changes_nothing() {
    let (dir, tokens) = cup("", "ann bo");
    let site = Site::start(&dir, "cup.yaml");
    let receipt = site.upload(&tokens[0], "bot.rhai", &script(4)).expect(202).json();
    assert_eq!(
        receipt["sha256"],
        String::from_iter(Sha256::digest(script(4)).iter().map(|byte| format!("{byte:02x}")))
    );
    let first = site.decided(&tokens[0], &receipt);
    assert_eq!((&first["status"], &first["active"]), (&json!("accepted"), &json!(true)), "{first}");
    site.wait_for_standings(|now| version_of(now, "ann") == first["version"]);

    for (source, words) in
        [("fn place(", "bot.rhai:1"), ("fn place(game) { throw \"my secret\" }", "my secret")]
    {
        let refused = site
            .decided(&tokens[0], &site.upload(&tokens[0], "bot.rhai", source).expect(202).json());
        assert_eq!(refused["status"], "refused");
        assert_has(&refused.to_string(), &[words]);
    }
    assert_eq!(version_of(&dir.arena("leaderboard --json").ok().json(), "ann"), first["version"]);
    let path = format!("/api/submissions/{}", receipt["id"]);
    site.get(&path, &tokens[1]).expect(404);
    site.get(&path, "guess").expect(401);
    site.get(&format!("/submissions/{}/file", receipt["id"]), &tokens[1]).expect(404);
    site.get("/organiser", &tokens[0]).expect(403);
    let stored = ["arena.db", "arena.db-wal"]
        .map(|name| String::from_utf8_lossy(&std::fs::read(dir.path(name)).unwrap()).into_owned());
    assert!(!stored.concat().contains(&tokens[0]));
    assert!(!site.stop().contains(&tokens[0]));
}

#[test]
fn the_final_is_sealed_until_it_is_closed_and_its_export_verifies() {
    let (dir, tokens) = cup("", "ann");
    // It passes the check, and fails in every game here.
    let late = "fn init(setup) { if setup.height == 21 { print(\"private output\"); throw \"private error\"; } } fn place(game) { game.candidates[0] }";
    dir.write("cup.yaml", CUP.replace("time: none", "time: none, height: 21"));
    let site = Site::start(&dir, "cup.yaml");
    let receipt = site.upload(&tokens[0], "bot.rhai", late).expect(202).json();
    site.organise("/organiser", "action=close").expect(409);
    site.organise("/organiser", "action=end_now").expect(303);
    site.upload(&tokens[0], "bot.rhai", &script(4)).expect(403);
    let sealed = site.wait_for_standings(|now| now["match"] == "cup");
    assert_eq!((&sealed["seed"], sealed["standings"].as_array().unwrap().len()), (&Value::Null, 2));
    assert_has(
        &site.get("/rules", "").expect(200).text(),
        &[sealed["commitment"].as_str().unwrap()],
    );
    assert_eq!(
        (&sealed["standings"][0]["author"], &sealed["prizes"]),
        (&json!("the house"), &json!({"first": ["ann"], "second": []}))
    );
    site.get("/export.db", "").expect(404);
    assert_has(
        &site.get(&format!("/submissions/{}", receipt["id"]), &tokens[0]).expect(200).text(),
        &["private error", "private output"],
    );

    site.organise("/organiser", "action=close").expect(303);
    assert!(site.wait_for_standings(|now| now["closed"] == true)["seed"].is_u64());
    for path in ["/", "/report", "/contestant?name=ann", "/api/standings", "/export.db"] {
        let text = site.get(path, "").expect(200).text();
        assert!(!text.contains("private error") && !text.contains("private output"), "{path}");
    }
    dir.write("public.db", site.get("/export.db", "").body);
    dir.arena(&format!("verify --db public.db --commitment {}", sealed["commitment"])).ok();
    drop(site);
    Site::start(&dir, "cup.yaml").wait_for_standings(|now| now["closed"] == true);
}

#[test]
fn a_kill_loses_no_upload_and_plays_no_game_twice() {
    let (dir, tokens) = cup("", "ann bo");
    let mut receipts = Vec::new();
    for (round, millis) in [0, 30, 400, 1200, 1500].into_iter().enumerate() {
        let (site, token) = (Site::start(&dir, "cup.yaml"), &tokens[round % 2]);
        receipts.push((token, site.upload(token, "bot.rhai", &script(round)).expect(202).json()));
        std::thread::sleep(std::time::Duration::from_millis(millis));
    }
    let site = Site::start(&dir, "cup.yaml");
    let decided: Vec<_> =
        receipts.iter().map(|(token, receipt)| site.decided(token, receipt)).collect();
    assert!(decided.iter().all(|one| one["status"] == "accepted"), "{decided:?}");
    site.wait_for_standings(|now| {
        [version_of(now, "ann"), version_of(now, "bo")]
            == [4, 3].map(|at| decided[at]["version"].clone())
    });
    let sql = "SELECT count(*), count(DISTINCT version || seed) FROM games JOIN series ON series = number";
    let (games, distinct): (i64, i64) = rusqlite::Connection::open(dir.path("arena.db"))
        .unwrap()
        .query_row(sql, [], |row| row.try_into())
        .unwrap();
    assert!(games == distinct && games >= 9, "{games} {distinct}");
}

#[test]
fn one_entrant_cannot_starve_the_others() {
    let (dir, tokens) = cup("submissions_per_hour: 4", "ann bo");
    let site = Site::start(&dir, "cup.yaml");
    let stall = |_| {
        let mut stream = TcpStream::connect(&site.address).unwrap();
        stream.write_all(b"GET / HT").unwrap();
        stream
    };
    let _stalled: Vec<_> = (0..450).map(stall).collect();
    let many: Vec<_> = (0..4)
        .map(|number| site.upload(&tokens[0], "bot.rhai", &script(number)).expect(202).json())
        .collect();
    assert_has(
        &site.upload(&tokens[0], "bot.rhai", &script(5)).expect(429).head,
        &["retry-after: "],
    );
    let huge = format!(
        "POST /api/submissions HTTP/1.0\r\nAuthorization: Bearer {}\r\nContent-Length: 99999999\r\n\r\n",
        tokens[1]
    );
    assert_has(&site.exchange(huge.as_bytes()).expect(413).text(), &["32 MiB"]);
    site.upload(&tokens[1], "bot.rhai", "").expect(400);
    site.decided(&tokens[1], &site.upload(&tokens[1], "bot.rhai", &script(9)).expect(202).json());
    assert_eq!(
        site.get(&format!("/api/submissions/{}", many[3]["id"]), &tokens[0]).json()["status"],
        "queued"
    );
}

#[test]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let (dir, tokens) = cup("", "ann");
    let mut limited = dir.program("prlimit");
    let site = Site::of(
        limited.args([
            "--fsize=3000000",
            env!("CARGO_BIN_EXE_arena"),
            "serve",
            "cup.yaml",
            "--listen=0",
        ]),
        &dir,
    );
    let filler = |size| format!("{}//{}", script(1), "x".repeat(size));
    let kept = site.upload(&tokens[0], "bot.rhai", &script(1)).expect(202).json();
    for size in [4_000_000, 2_990_000] {
        assert_has(
            &site.upload(&tokens[0], "bot.rhai", &filler(size)).expect(507).text(),
            &["disk is full"],
        );
    }
    drop(site);
    assert_eq!(Site::start(&dir, "cup.yaml").decided(&tokens[0], &kept)["status"], "accepted");
}

#[test]
fn a_cookie_changes_nothing_from_another_site_and_ends_with_its_link() {
    let (dir, tokens) = cup("", "ann");
    let site = Site::start(&dir, "cup.yaml");
    let cookie = |token: &str| {
        let answer = site.get(&format!("/enter/{token}"), "").expect(303);
        assert_has(&answer.head, &["HttpOnly", "referrer-policy: no-referrer"]);
        let cookie =
            answer.head.split("set-cookie: ").nth(1).unwrap().split(';').next().unwrap().to_owned();
        assert!(!cookie.contains(token));
        format!("Cookie: {cookie}\r\n")
    };
    let (ann, organiser) = (cookie(&tokens[0]), cookie(&site.organiser));
    let revoke = |from: &str| {
        site.send(
            "POST /organiser/entrants/1",
            &format!("{organiser}{from}{}", site::FORM),
            b"action=revoke",
        )
    };
    for from in ["", "Origin: http://other.example\r\n", "Sec-Fetch-Site: same-site\r\n"] {
        revoke(from).expect(403);
    }
    assert_has(&site.send("GET /me", &ann, b"").expect(200).head, &["default-src 'none'"]);
    revoke(&format!("Origin: http://{}\r\n", site.address)).expect(303);
    site.send("GET /me", &ann, b"").expect(401);
    site.upload(&tokens[0], "bot.rhai", &script(1)).expect(401);
    assert!(!site.stop().contains(&tokens[0]));
}

#[test]
fn a_roster_is_read_as_it_was_saved_and_nobody_is_invited_twice() {
    let (dir, _) = cup("", "'Ann Lee'");
    dir.write("class.csv", "\u{feff}ID;First name;Last Name\r\n1;ann;lee\r\n2;Zoë;O'Neil\r\n");
    let rows = dir
        .arena("invite cup.yaml --roster class.csv --url https://cup.example.org/ --json")
        .ok()
        .json();
    assert_eq!(rows[0], json!({"entrant": "Ann Lee", "token": null, "link": null}));
    assert_eq!(
        (&rows[1]["entrant"], &rows[1]["link"]),
        (
            &json!("Zoë O'Neil"),
            &json!(format!("https://cup.example.org/enter/{}", rows[1]["token"].as_str().unwrap()))
        )
    );
    dir.arena("invite cup.yaml cy Lowest").refused(&["`Lowest`", "the house"]);
    dir.write("class.csv", "# Exported today\n\nName;Email\nDi;di@example.org\n");
    let rows = dir.arena("invite cup.yaml --roster class.csv --json").ok().json();
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]["entrant"]), (1, &json!("Di")));
    dir.write("class.csv", "1,2\n3,4");
    dir.arena("invite cup.yaml --roster class.csv").refused(&["class.csv, line 1", "`name`"]);
}

#[test]
fn a_deadline_has_a_zone_and_the_server_refuses_what_it_cannot_do() {
    let (dir, _) = cup("Deadline: 2099-01-31 18:00 +01:30", "ann");
    let site = Site::start(&dir, "cup.yaml");
    assert_has(&site.get("/rules", "").text(), &["2099-01-31T16:30:00Z"]);
    dir.arena("serve cup.yaml --listen 0").refused(&["another `arena serve`"]);
    dir.arena(&format!("serve --listen {}", site.address)).refused(&["cannot listen", "--listen"]);
    dir.write("bad.yaml", "deadline: 2099-01-31");
    dir.arena("serve bad.yaml").refused(&["bad.yaml:1", "a date with a time"]);
    crate::support::Ran::of(dir.command("serve --listen 0").env("ARENA_LANDLOCK", "0"))
        .refused(&["Landlock"]);
    Site::start(&dir, "").wait_for_standings(|now| now["standings"].as_array().unwrap().len() == 4);
}
