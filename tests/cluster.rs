//! Shards, `arena merge`, and Slurm.

mod slurm;

use rusqlite::Connection;
use rusqlite::types::Value;

use crate::store::run_examples;
use crate::store::tools::{SHORT, column, games_of, outcomes};
use crate::support::{Ran, TestDir, assert_has, code_blocks};

const CUP: &str = "games: 7
contestants: [{builtin: random}, {path: column.c}]
scenarios:
  - {name: ticks, time: none, max_pieces: 40}
  - {name: rows, rules: research, max_pieces: 60}
";

fn cup() -> TestDir {
    let dir = TestDir::new();
    dir.write("cup.yaml", CUP);
    dir.copy("tests/fixtures/store/column.c");
    dir
}

const SHARDS: [&str; 3] = ["shard-1-of-3.db", "shard-2-of-3.db", "shard-3-of-3.db"];

fn sharded() -> TestDir {
    let dir = cup();
    for number in 1..=3 {
        dir.arena(&format!("run cup.yaml --shard {number}/3")).ok();
    }
    dir
}

/// All that a file holds, but for the numbers that it gave its series.
fn content(dir: &TestDir, db: &str) -> Vec<String> {
    let db = Connection::open(dir.path(db)).unwrap();
    let rows = |sql: &str, skipped: usize| -> Vec<String> {
        let mut statement = db.prepare(sql).unwrap();
        let columns = skipped..statement.column_count();
        let row = |row: &rusqlite::Row| {
            Ok(columns.clone().map(|at| format!("{:?}", row.get_unwrap::<_, Value>(at))).collect())
        };
        statement.query_map([], row).unwrap().map(Result::unwrap).collect()
    };
    let mut tables = db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'").unwrap();
    let mut content =
        rows("SELECT id, version, contestant FROM games JOIN series ON number = series", 0);
    for table in tables.query_map([], |row| row.get::<_, String>(0)).unwrap().map(Result::unwrap) {
        let skipped =
            ["series", "games"].iter().position(|name| *name == table).map_or(0, |at| at + 1);
        content.extend(rows(&format!("SELECT * FROM {table}"), skipped));
    }
    content.sort();
    content
}

#[test]
fn a_shard_has_every_game_of_its_seeds_and_its_own_file() {
    let dir = cup();
    let games = dir.games("cup.yaml --shard 2/3");
    assert_eq!(column(&games, "seed"), [2, 2, 2, 2, 5, 5, 5, 5]);
    assert_eq!(dir.names(""), ["column.c", "cup.yaml", SHARDS[1]]);
    assert_eq!(dir.games("cup.yaml --shard 2/3"), games);
    assert!(dir.games("cup.yaml --shard 9/9 --db empty.db").is_empty());
}

#[test]
fn merged_shards_equal_a_single_run_game_for_game() {
    let dir = sharded();
    let ran = dir.arena(&format!("merge {}", SHARDS.join(" "))).ok();
    assert_has(&ran.stdout, &["28 new games", "cup: complete"]);
    let single = dir.arena("run cup.yaml --db single.db --json").ok();
    // As one shard of one, the match has the shards' portable builds, and so nothing to play.
    let merged = dir.games("cup.yaml --shard 1/1 --db arena.db");
    assert_eq!(outcomes(&merged), outcomes(&games_of(&single)));
    assert_eq!(dir.stored("arena.db"), 28);
    let totals = |json: serde_json::Value| column(json["standings"].as_array().unwrap(), "total");
    assert_eq!(totals(dir.arena("leaderboard --json").ok().json()), totals(single.json()));
    assert_has(&dir.arena("verify").ok().stdout, &["28 verified"]);
}

#[test]
fn a_merge_is_a_union_that_leaves_its_inputs_alone() {
    let dir = sharded();
    dir.games("cup.yaml --shard 1/2 --db overlap.db");
    let [a, b, c] = SHARDS;
    let inputs = || [a, b, c, "overlap.db"].map(|name| dir.bytes(name));
    let (before, names) = (inputs(), dir.names(""));
    dir.arena(&format!("merge {a} {b} {c} overlap.db --db out/one.db")).ok();
    dir.arena(&format!("merge overlap.db {c} {a} {a} --db out/two.db")).ok();
    dir.arena(&format!("merge {b} out/two.db --db out/two.db")).ok();
    let merged = content(&dir, "out/one.db");
    assert!(merged == content(&dir, "out/two.db"));
    let again = dir.arena(&format!("merge out/two.db {a} --db out/one.db")).ok();
    assert_has(&again.stdout, &["0 new games"]);
    assert!(merged == content(&dir, "out/one.db"));
    assert!(inputs() == before);
    assert_eq!(dir.names("").len(), names.len() + 1);
}

#[test]
fn missing_games_are_reported() {
    let dir = sharded();
    let ran = dir.arena(&format!("merge {}", SHARDS[0])).ok();
    assert_has(&ran.stdout, &["cup: 16 of 28 games are missing, on seeds 2-3, 5-6"]);
    dir.write("column.c", format!("#define COLUMN 1\n{}", dir.read("column.c")));
    dir.games("cup.yaml --shard 3/3");
    let ran = dir.arena(&format!("merge {}", SHARDS.join(" "))).ok();
    assert_has(&ran.stdout, &["10 of 28 games are missing"]);
    assert_has(&ran.stderr, &["different versions of `column`"]);
}

#[test]
fn timed_games_of_unlike_machines_all_count_after_a_merge() {
    let dir = sharded();
    dir.sql(
        SHARDS[0],
        "UPDATE series SET machine = 'an abacus'; UPDATE games SET end = 'out_of_time'",
    );
    assert_has(&dir.arena(&format!("merge {}", SHARDS.join(" "))).ok().stdout, &["complete"]);
}

#[test]
fn timed_scores_are_compared_only_within_one_kind_of_machine() {
    let dir = TestDir::new();
    let run =
        "lowest random --name cup --games 2 --max-pieces 9 --time 1m --shard 1/1 --db arena.db";
    dir.games(run);
    dir.sql("arena.db", "UPDATE series SET machine = 'an abacus' WHERE number = 1");
    let board = || dir.arena("leaderboard --json").ok().json();
    assert_eq!(board()["missing_games"], 4);
    assert_has(&board()["notes"].to_string(), &["unlike_machines"]);
    dir.games(run);
    assert_eq!((&board()["missing_games"], dir.stored("arena.db")), (&0.into(), 8));
}

#[test]
fn a_game_that_differs_between_two_files_stops_a_merge() {
    let dir = TestDir::new();
    dir.games(&format!("random {SHORT} --games 1"));
    dir.write("copy.db", dir.bytes("arena.db"));
    dir.sql("copy.db", "UPDATE games SET points = 999");
    dir.arena("merge copy.db").refused(&["altered", "arena verify"]);
    dir.arena("verify").ok();
}

#[test]
fn shards_of_a_random_seed_are_refused_with_a_seed_to_share() {
    let dir = cup();
    dir.write("cup.yaml", format!("{CUP}seed: random\n"));
    let ran = dir.arena("run cup.yaml --shard 1/2").refused(&["same", "--seed"]);
    let seed: u64 = ran.stderr.split_whitespace().last().unwrap().parse().unwrap();
    assert_eq!(dir.games(&format!("cup.yaml --shard 2/2 --seed {seed}"))[0]["seed"], seed + 1);
}

#[test]
fn wrong_flags_are_refused() {
    let dir = cup();
    for shard in ["0/3", "4/3", "1/0", "3", "a/b"] {
        dir.arena(&format!("run cup.yaml --shard {shard}")).refused(&["I from 1 to N"]);
    }
    for flags in ["--slurm 0", "--slurm 2 --shard 1/2", "--print-script", "--sbatch=-p"] {
        dir.arena(&format!("run cup.yaml {flags}")).refused(&["--slurm"]);
    }
    dir.arena(r#"run cup.yaml --slurm 2 --print-script --sbatch '"open'"#).refused(&["quote"]);
    Ran::of(dir.command("run cup.yaml --slurm 2").env("PATH", "")).refused(&["sbatch", "--shard"]);
    dir.arena("merge gone.db").refused(&["gone.db"]);
    assert_eq!(dir.names(""), ["column.c", "cup.yaml"]);
}

#[test]
fn a_printed_script_needs_no_source_no_cache_and_no_compiler() {
    let dir = cup();
    let whole = dir.games("cup.yaml --db whole.db");
    // With no Slurm on the PATH, a later run need not ask it about the array.
    let without_slurm = |arguments: &str| {
        let mut run = dir.command(arguments);
        Ran::of(run.env("ARENA_CACHE", dir.path("cache")).env("PATH", "")).ok()
    };
    dir.column_bot("column.so", 0);
    dir.write("cup.yaml", CUP.replace("column.c", "column.so"));
    let arguments = "run cup.yaml --slurm 2 --db \"it's $HOME/a.db\"";
    let script = without_slurm(&format!("{arguments} --print-script --sbatch '-p \"a b\"'")).stdout;
    assert_has(&script, &["#SBATCH --array=1-2\n", "#SBATCH -p \"a b\"\n"]);
    std::fs::remove_dir_all(dir.path("cache")).unwrap();
    std::fs::rename(dir.path("column.so"), dir.path("hidden")).unwrap();
    // The second attempt at shard 1 is as after a requeue.
    for (task, said) in [("1", "16 games to play"), ("2", "12 games to play"), ("1", "is stored")] {
        let mut node = dir.program("/bin/sh");
        node.args(["-c", &script]).env_clear().env("SLURM_ARRAY_TASK_ID", task);
        assert_has(&Ran::of(&mut node).ok().stderr, &[said]);
    }
    std::fs::rename(dir.path("hidden"), dir.path("column.so")).unwrap();
    let ran = without_slurm(&format!("{arguments} --print-script"));
    assert_has(&ran.stderr, &["every game is stored"]);
    assert_eq!(dir.names("it's $HOME/a.db.slurm"), ["lock"]);
    let merged = dir.games("cup.yaml --db \"it's $HOME/a.db\"");
    assert_eq!(outcomes(&merged), outcomes(&whole));
    assert_eq!(dir.stored("it's $HOME/a.db"), 28);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn a_shard_is_built_for_any_machine() {
    let dir = cup();
    let guard = "#ifdef __SSE4_2__\n#error built for this machine\n#endif\n";
    dir.write("column.c", format!("{guard}{}", dir.read("column.c")));
    dir.arena("run cup.yaml").refused(&["built for this machine"]);
    dir.arena("run cup.yaml --shard 1/7").ok();
    dir.arena("run cup.yaml --slurm 2 --print-script").ok();
}

fn manuals_desk() -> TestDir {
    let dir = TestDir::new();
    dir.write("cup.yaml", &code_blocks("docs/cluster.md", "yaml")[0]);
    dir
}

#[test]
fn the_manuals_examples_of_shards_run() {
    run_examples(&manuals_desk(), "docs/cluster.md", |block| !block.contains("--slurm"), &[]);
}
