//! The two-player game: tournaments, their storage, and the commands that work on them.

mod contestants;
mod shown;
mod tbp;

use serde_json::{Value, json};

use crate::serve::site::{Site, invite};
use crate::support::{TestDir, assert_has};

/// Games that are the same on every machine, and quick.
const UNTIMED: &str = "--rules versus --time-per-piece none";
const THREE: &str = "champion dellacherie random --params width=2 --games 4 --name cup";

fn run(dir: &TestDir, arguments: &str) -> Value {
    dir.arena(&format!("run {arguments} {UNTIMED} --json")).ok().json()
}

fn rows(standings: &Value, keys: &str) -> Value {
    let row = |row: &Value| Value::from_iter(keys.split(' ').map(|key| row[key].clone()));
    standings["standings"].as_array().unwrap().iter().map(row).collect()
}

/// What an untimed game always gives, for each side of each game.
fn sides(standings: &Value) -> Vec<Value> {
    let keys = ["contestant", "opponent", "seat", "seed", "result", "pieces", "attack"];
    let side = |game: &Value| Value::from_iter(keys.map(|key| game[key].clone()));
    standings["games"].as_array().unwrap().iter().map(side).collect()
}

#[test]
fn a_round_robin_is_rated_resumed_and_verified() {
    let dir = TestDir::new();
    let cup = run(&dir, THREE);
    assert_eq!(
        rows(&cup, "contestant games wins draws losses forfeits prize"),
        json!([
            ["champion", 8, 8, 0, 0, 0, "first"],
            ["dellacherie", 8, 4, 0, 4, 0, "second"],
            ["random", 8, 0, 0, 8, 0, null]
        ])
    );
    let first = &cup["standings"][0];
    assert!(
        (1600.0..2200.0).contains(&first["rating"].as_f64().unwrap())
            && first["rating_ci95"].is_number()
    );
    assert!(
        first["attack_per_piece"].as_f64().unwrap() > 0.3
            && first["against"]["random"]["wins"] == 4
    );
    let own = sides(&cup).into_iter().filter(|side| side[0] == "champion" && side[1] == "random");
    assert_eq!(
        Vec::from_iter(own.map(|side| json!([side[3], side[2]]))),
        [[1, 0], [1, 1], [2, 0], [2, 1]].map(|it| json!(it))
    );

    assert_has(&dir.arena("leaderboard").ok().stdout, &["4-0-0", "0-0-4", "attack/piece"]);
    assert_has(
        &dir.arena("leaderboard --format md").ok().stdout,
        &["| 1 | champion |  | 4-0-0 | 4-0-0 |"],
    );
    assert_has(&dir.arena("leaderboard --format csv").ok().stdout, &["rating,rating_ci95,wins"]);
    let more = dir.arena(&format!("run random dellacherie --games 5 {UNTIMED}")).ok();
    assert_has(&more.stderr, &["1 game to play, and 4 stored"]);
    assert_has(&dir.arena("verify").ok().stdout, &["26 verified"]);

    let listed = &dir.arena("games champion --match cup --json").ok().json()[0];
    assert!(
        listed["result"] == "win" && listed["opponent"].is_string() && listed["rules"] == "versus"
    );
    let moves = dir.arena(&format!("games {} --moves --json", listed["id"])).ok().json();
    let attack: u64 =
        moves.as_array().unwrap().iter().map(|it| it["attack"].as_u64().unwrap()).sum();
    assert_eq!(listed["attack"], attack);

    let file = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    file.execute(
        "UPDATE games SET points = 2 WHERE rowid = (SELECT min(rowid) FROM games WHERE points = 0)",
        [],
    )
    .unwrap();
    assert_has(&dir.arena("verify").exits(1).stdout, &["it has 2 points, but its record gives 0"]);
}

#[test]
fn a_gauntlet_shards_and_games_in_process_give_the_same_games() {
    let whole = sides(&run(&TestDir::new(), THREE));
    assert_eq!(sides(&run(&TestDir::new(), &format!("{THREE} --in-process"))), whole);
    let gauntlet = sides(&run(&TestDir::new(), &format!("{THREE} --gauntlet random")));
    assert_eq!(
        gauntlet,
        Vec::from_iter(whole.iter().filter(|it| it[0] == "random" || it[1] == "random").cloned())
    );

    let dir = TestDir::new();
    assert_eq!(run(&dir, &format!("{THREE} --shard 2/2"))["missing_games"], 6);
    run(&dir, &format!("{THREE} --shard 1/2"));
    dir.arena("merge shard-1-of-2.db shard-2-of-2.db").ok();
    assert_eq!(sides(&dir.arena("leaderboard --json --with-games").ok().json()), whole);
}

#[test]
fn with_no_contestants_there_is_a_demonstration() {
    assert_eq!(rows(&run(&TestDir::new(), "--max-pieces 2"), "games"), json!([[8], [8], [8]]));
}

#[test]
fn two_entries_of_one_version_share_their_games_and_draw_level() {
    let dir = TestDir::new();
    let cup = run(&dir, "dellacherie dellacherie --games 4 --max-pieces 30");
    assert_eq!(rows(&cup, "rank games draws"), json!([[1, 4, 4], [1, 4, 4]]));
    assert_has(&dir.arena("verify").ok().stdout, &["4 verified"]);
}

#[test]
fn a_sealed_round_is_secret_until_it_is_closed() {
    let dir = TestDir::new();
    let cup = run(&dir, &format!("{THREE} --seed sealed"));
    assert!(sides(&cup).iter().all(|side| side[3].is_null()));
    dir.arena(&format!("games {} --moves", cup["games"][0]["id"])).refused(&["sealed"]);
    dir.arena("report").ok();
    assert!(!dir.read("report.html").contains("\"frames\""));
    dir.arena("feedback cup --out mail").ok();
    dir.arena("close cup").ok();
    dir.arena("export cup --out public.db").ok();
    assert_has(
        &dir.arena("verify --db public.db").ok().stdout,
        &["24 verified", "closed, and unchanged"],
    );
}

#[test]
fn what_versus_does_not_have_is_refused_with_the_fix() {
    let dir = TestDir::new();
    for (arguments, words) in [
        ("champion --rules versus", "needs two contestants"),
        ("champion lowest --rules versus --width 12", "leave `width` out"),
        ("champion lowest --rules versus --time 1s", "timed by `time_per_piece`"),
        ("champion lowest --rules versus --ranking relative", "ranked by rating"),
        ("champion lowest --rules versus --gauntlet lowets", "did you mean `lowest`"),
        ("champion lowest --gauntlet lowest", "needs the rules `versus`"),
    ] {
        dir.arena(&format!("run {arguments}")).refused(&[words]);
    }
    dir.write(
        "cup.yaml",
        "contestants: [{builtin: lowest}]\nscenarios:\n- rules: versus\n- rules: research\n",
    );
    dir.arena("run cup.yaml").refused(&["cup.yaml:4", "give each a manifest"]);
    dir.write("cup.yaml", "contestants:\n- path: bot.py\n  protocol: tbp\n");
    dir.arena("run cup.yaml").refused(&["cup.yaml:3", "write `command`"]);
}

#[test]
fn compare_stops_at_a_verdict_and_tune_improves_the_score() {
    let dir = TestDir::new();
    let found = dir.arena(&format!("compare random dellacherie {UNTIMED} --json")).ok().json();
    assert!(
        found["verdict"] == "worse" && found["elo"]["difference"].as_f64().unwrap() < -300.0,
        "{found}"
    );
    assert!(found["games"].as_u64().unwrap() < 60 && found["unit"] == "score_percent");
    let same = dir.arena(&format!("compare lowest lowest {UNTIMED} --max-pieces 9")).ok();
    assert_has(&same.stdout, &["are the same, to within 35 Elo", "LLR"]);

    let search =
        "--params landing_height=1 --range landing_height=-2..1 --spread 1 --generations 2";
    let tune =
        format!("tune linear {search} {UNTIMED} --against random --validation-games 4 --json");
    let tuned = dir.arena(&tune).ok().json();
    assert!(tuned["params"]["landing_height"].to_string().contains('-'), "{tuned}");
}

#[test]
fn a_new_version_on_the_ladder_meets_some_opponents_and_the_final_is_a_round_robin() {
    let dir = TestDir::new();
    let house = (1..=9)
        .map(|n| format!("{{name: h{n}, builtin: linear, params: {{landing_height: -{n}}}}}"));
    let scenario = "{rules: versus, time_per_piece: none, max_pieces: 8}";
    let house = Vec::from_iter(house).join(", ");
    dir.write("cup.yaml", format!("games: 2\ncontestants: [{house}]\nscenarios: [{scenario}]\n"));
    let tokens = invite(&dir, "ann");
    let site = Site::start(&dir, "cup.yaml");
    let receipt = site
        .upload(&tokens[0], "bot.rhai", "fn versus(game) { game.candidates[0] }")
        .expect(202)
        .json();
    assert_eq!(site.decided(&tokens[0], &receipt)["status"], "accepted");
    let games = |now: &Value| {
        Vec::from_iter(
            rows(now, "games").as_array().unwrap().iter().map(|it| it[0].as_u64().unwrap()),
        )
    };
    let ladder = site
        .wait_for_standings(|now| games(now).len() == 10 && games(now).iter().all(|&it| it >= 12));
    assert!(games(&ladder).iter().sum::<u64>() < 180, "{ladder}");
    assert_has(
        &site.get("/contestant?name=ann", "").expect(200).text(),
        &["versus.js", "\"frames\""],
    );
    assert_has(&site.get("/", "").expect(200).text(), &["Wins, draws and losses"]);
    assert_has(&site.get("/rules", "").expect(200).text(), &["protocol: tbp"]);
    site.get("/me", &tokens[0]).expect(200);

    let own = site.get(&format!("/submissions/{}", receipt["id"]), &tokens[0]).expect(200);
    assert_has(&own.text(), &["versus.js", "against h"]);
    site.organise("/organiser", "action=end_now").expect(303);
    site.wait_for_standings(|now| now["match"] == "cup" && games(now) == [18; 10]);
}
