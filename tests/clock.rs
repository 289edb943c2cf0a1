//! What the clock charges. The contestants here use a known amount of processor time, so each
//! bound holds whatever else the machine is doing.

#![cfg(target_os = "linux")]

use serde_json::Value;

use crate::support::{ARENA, BusyLoop, Ran, TestDir, assert_has, checkout};

/// Bars on a board four wide clear a row each, so dropping them never ends.
const BARS: &str = "--width 4 --pieces '####' --games 1 --jobs 1";

/// Plays one game on the core of a busy loop.
fn beside_a_busy_loop(dir: &TestDir, arguments: &str) -> Value {
    let busy = BusyLoop::start();
    let mut run = dir.program("taskset");
    run.args(["-c", &busy.core, ARENA, "run", "--json"]).args(shlex::split(arguments).unwrap());
    Ran::of(&mut run).ok().json()["games"][0].clone()
}

fn worker(params: &str) -> String {
    format!("{:?} --params {params} {BARS}", checkout("tests/fixtures/clock/worker.c"))
}

fn number(game: &Value, key: &str) -> f64 {
    game[key].as_f64().unwrap_or_else(|| panic!("no {key} in {game}"))
}

#[test]
fn waiting_for_a_core_is_recorded_and_refunded_but_work_is_not() {
    let game = beside_a_busy_loop(
        &TestDir::new(),
        &format!("{} --time 1h --max-pieces 25", worker("work=2000")),
    );
    assert!(number(&game, "waited_ms") > 0.0 && number(&game, "speed") > 0.0, "{game}");
    assert_eq!(number(&game, "refunded_ms"), number(&game, "waited_ms"));
    assert!(number(&game, "think_ms") >= 0.98 * 2.0 * number(&game, "ticks"), "{game}");
}

#[test]
fn a_library_gains_nothing_by_sleeping_yielding_or_starting_threads() {
    for (trick, ms_per_tick) in [("sleep", 1.5), ("yield", 0.5), ("thread", 0.5)] {
        let bot = worker(&format!("work=500,trick={trick}"));
        let game = beside_a_busy_loop(&TestDir::new(), &format!("{bot} --time 20ms"));
        assert_eq!(game["end"], "out_of_time", "{game}");
        assert!(number(&game, "ticks") * ms_per_tick <= 20.0 * 1.05, "{trick}: {game}");
    }
}

#[test]
fn a_commands_threads_share_one_core_and_all_their_work_is_charged() {
    let dir = TestDir::new();
    let source = checkout("tests/fixtures/clock/threads.c");
    Ran::of(dir.program("cc").arg(source).args(["-pthread", "-o", "threads"])).ok();
    let arguments =
        format!("--command ./threads {BARS} --rules research --time 1h --max-pieces 10");
    let (quiet, loaded) =
        (&dir.games(&arguments)[0], &beside_a_busy_loop(&dir, &format!("{arguments} --fresh")));
    for game in [quiet, loaded] {
        assert_eq!(number(game, "pieces"), 10.0, "{game}");
        assert!(number(game, "think_ms") >= 10.0 * 4.0 * 2.0, "{game}");
    }
}

#[test]
fn a_command_is_refunded_its_wait_for_a_core() {
    let dir = TestDir::new();
    dir.write(
        "bot.sh",
        r#"read -r line; echo '{"protocol":1,"level":"place"}'; read -r line; echo '{}'
           while read -r line; do
             n=0; while [ $n -lt 2000 ]; do n=$((n + 1)); done
             echo '{"turns":0,"column":0}'
           done"#,
    );
    let game = beside_a_busy_loop(
        &dir,
        &format!("--command 'sh bot.sh' {BARS} --rules research --time 1h --max-pieces 40"),
    );
    assert!(number(&game, "refunded_ms") > 0.0, "{game}");
}

#[test]
fn a_command_that_cannot_be_timed_on_a_busy_core_is_not_counted() {
    let (dir, busy) = (TestDir::new(), BusyLoop::start());
    let source = checkout("tests/fixtures/clock/threads.c");
    Ran::of(dir.program("cc").arg(source).args(["-pthread", "-o", "threads"])).ok();
    let mut run = dir.program("taskset");
    run.args([
        "-c",
        &busy.core,
        ARENA,
        "run",
        "--command",
        "./threads",
        "--rules",
        "research",
        "--time",
        "100ms",
    ]);
    let ran = Ran::of(run.args(shlex::split(BARS).unwrap())).exits(1);
    assert_has(&ran.stderr, &["cannot be timed fairly"]);
    assert_eq!(dir.stored("arena.db"), 0);
}

#[test]
fn a_capped_instruction_set_is_another_kind_of_machine() {
    let dir = TestDir::new();
    let run = |cap: &str| {
        Ran::of(
            dir.command("run dt20 --height 40 --time 2ms --games 1 --json").env("ARENA_SIMD", cap),
        )
    };
    run("sse9").refused(&["ARENA_SIMD", "avx2"]);
    assert_has(&run("portable").ok().stderr, &["1 game to play"]);
    assert_has(&run("PORTABLE").ok().stderr, &["every game is stored"]);
    let is_cap = tetris_sdk::Simd::available() > tetris_sdk::Simd::Portable;
    assert_has(
        &run("").ok().stderr,
        &[if is_cap { "1 game to play" } else { "every game is stored" }],
    );
}

#[test]
fn each_piece_has_its_own_time_and_the_game_has_none() {
    let dir = TestDir::new();
    dir.write(
        "bot.rhai",
        "fn place(game) { if game.time_to_go != 1500 { throw game.time_to_go; } [0, 0] }",
    );
    dir.write("slow.py", "import tetris_arena, time\nn = 0\ndef place(view):\n    global n\n    n += 1\n    time.sleep(0.5 if n == 4 else 0.1)\n    return (0, 0)\ntetris_arena.play()\n");
    let game = dir.games("bot.rhai --games 1 --time-per-piece 1500ms --max-pieces 5").remove(0);
    assert_eq!(game["end"], "piece_limit", "{game}");
    let game = dir.games("slow.py --games 1 --time-per-piece 280ms").remove(0);
    assert_eq!((&game["end"], &game["pieces"]), (&"out_of_time".into(), &3.into()), "{game}");
    dir.write("endless.rhai", "fn place(game) { loop {} }");
    assert_eq!(
        dir.games("endless.rhai --games 1 --time-per-piece 5ms --grace 50ms")[0]["end"],
        "hung"
    );
}
