//! A sealed seed stays with the organiser, and a round is closed only as it stands.

use std::os::unix::fs::PermissionsExt;

use rustix::process::Signal;

use crate::contest::{sealed, secret};
use crate::store::tools::{SHORT, column, finish, outcomes, send, wait_until};
use crate::support::{Ran, TestDir, assert_has};

#[test]
#[cfg(target_os = "linux")]
fn neither_the_seed_nor_a_later_piece_is_in_the_runner() {
    let dir = TestDir::new();
    dir.copy("tests/fixtures/safety/seeker.c");
    dir.arena("seal cup").ok();
    let seed = secret(&dir).0;
    let seeker = format!(
        "seeker.c --name cup --games 1 --time none --max-pieces 4 --order 0,1,2,3,4,6,6,5,5,6,6 \
         --params high={},low={}",
        seed / 100_000_000,
        seed % 100_000_000
    );
    let output = |db: &str| dir.listed(&format!("games --db {db}"))[0]["output"].to_string();
    dir.games(&format!("{seeker} --seed {seed} --db open.db"));
    assert_has(&output("open.db"), &["FOUND the seed", "FOUND the list"]);

    dir.games(&format!("{seeker} --seed sealed --shard 1/1"));
    dir.arena("merge shard-1-of-1.db").ok();
    let games = dir.arena("close cup --json").ok().json();
    assert_eq!((&games["standings"][0]["pieces"], output("arena.db")), (&4.into(), "\"\"".into()));
}

#[test]
fn a_sealed_game_is_the_game_that_its_seed_gives() {
    let dir = TestDir::new();
    dir.copy("scripts/lookahead.rhai");
    dir.write(
        "cup.yaml",
        "seed: sealed
games: 3
contestants: [{builtin: dellacherie}, {builtin: random}, {builtin: champion}]
scenarios:
  - {rules: challenge, time: none, max_pieces: 150, order: bag}
  - {rules: challenge, time: 1h, max_pieces: 40, order: [3, 4, 0]}
  - {rules: homework, max_pieces: 150, pieces: pentominoes}
  - {rules: homework, height: 2, pieces: '#/#/#,##', max_pieces: 9}
  - {rules: research, height: 8, max_pieces: 150}",
    );
    dir.arena("run cup.yaml").ok();
    dir.arena("close cup").ok();
    let closed = dir.arena("leaderboard cup --json --with-games").ok().json();
    let open = dir.games(&format!("cup.yaml --seed {} --db open.db", closed["seed"]));
    assert_eq!(outcomes(closed["games"].as_array().unwrap()), outcomes(&open));
    assert!(!column(&dir.listed("games"), "flagged").contains(&true.into()));
    dir.arena("verify").ok();
}

#[test]
fn whatever_holds_a_sealed_seed_is_readable_by_its_owner_alone() {
    let dir = sealed();
    let shared_bits = |name: &str| dir.path(name).metadata().unwrap().permissions().mode() & 0o077;
    for db in ["arena.db", "copy.db"] {
        dir.games(&format!("lowest {SHORT} --games 1 --db {db}"));
        std::fs::set_permissions(dir.path(db), PermissionsExt::from_mode(0o644)).unwrap();
    }
    dir.arena("seal cup").ok();
    dir.arena("merge arena.db --db copy.db").ok();
    dir.arena("run cup.yaml --shard 1/2").ok();
    Ran::of(dir.command("run cup.yaml --slurm 2 --print-script").env("PATH", "")).ok();
    let run = dir.start("run cup.yaml --games 100000 -j 1");
    wait_until("games are stored", || dir.stored("arena.db") > 3);
    let files = [
        "arena.db",
        "arena.db-wal",
        "arena.db-shm",
        "copy.db",
        "shard-1-of-2.db",
        "arena.db.slurm",
    ];
    let bits = files.map(shared_bits);
    send(&run, Signal::KILL);
    finish(run);
    assert_eq!(bits, [0; 6]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_seal_or_a_close_that_is_not_on_the_disk_is_not_printed() {
    let dir = sealed();
    let source = crate::support::checkout("tests/fixtures/misbehaving/failing_call.c");
    Ran::of(dir.program("cc").arg(source).args(["-o", "failing_call"])).ok();
    let without_sync = |arguments: &str| {
        let mut command = dir.program("./failing_call");
        command
            .args([libc::SYS_fsync.to_string(), libc::EIO.to_string()])
            .arg(crate::support::ARENA);
        Ran::of(command.args(arguments.split(' '))).exits(1).stdout
    };
    assert_eq!(without_sync("seal cup"), "");
    dir.arena("run cup.yaml").ok();
    assert_eq!(without_sync("close cup"), "");
}

#[test]
fn a_commitment_that_no_game_used_fails() {
    let dir = sealed();
    let mistyped = dir.arena("seal cpu").ok().stdout;
    dir.arena("run cup.yaml").ok();
    dir.arena("close cup").ok();
    let ran = dir.arena(&format!("verify --commitment {mistyped}")).exits(1);
    assert_has(&ran.stderr, &["no game", "`cpu`"]);
}

#[test]
fn closing_a_match_stops_the_run_that_plays_it() {
    let dir = sealed();
    let run = dir.start("run cup.yaml --games 100000 -j 1");
    wait_until("games are stored", || dir.stored("arena.db") > 3);
    dir.arena("close cup --incomplete").ok();
    let stored = dir.stored("arena.db");
    assert_has(&finish(run).exits(1).stderr, &["`cup` was closed while it was being played"]);
    assert_eq!(dir.stored("arena.db"), stored);
}

#[test]
fn a_round_is_not_closed_over_an_entry_that_arrived_or_changed() {
    let dir = TestDir::new();
    let entry = |name: &str, holes: i32| {
        dir.write(&format!("entries/{name}"), format!("fn weights() {{ #{{holes: {holes}}} }}"))
    };
    dir.write("cup.yaml", "contestants: [{path: entries/*}]");
    entry("ann.rhai", -1);
    for (name, holes) in
        [("bo.rhai", -2), ("ann.rhai", -30), ("cy/bot.rhai", -4), ("cy/bot.rhai", -50)]
    {
        dir.games(&format!("cup.yaml {SHORT} --games 1"));
        entry(name, holes);
        dir.arena("close cup").refused(&[name.split('/').next().unwrap(), "--incomplete"]);
    }
    dir.write("early.db", dir.bytes("arena.db"));
    dir.arena("close cup --incomplete --db early.db").ok();
    dir.games(&format!("cup.yaml {SHORT} --games 1"));
    dir.write("entries/.DS_Store", "");
    assert_eq!(dir.arena("close cup --json").ok().json()["standings"].as_array().unwrap().len(), 3);
}
