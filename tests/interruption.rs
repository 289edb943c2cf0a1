//! Ctrl-C, Ctrl-Z, kills, a full disk, and arenas that share a file.

use std::collections::HashSet;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpid};

use crate::store::tools::{SHORT, column, finish, games_of, outcomes, send, wait_until};
use crate::support::{ARENA, Ran, TestDir, assert_has};

#[test]
fn ctrl_c_stops_a_long_game_and_does_not_store_it() {
    for signal in [Signal::INT, Signal::TERM] {
        let dir = TestDir::new();
        dir.column_bot("slow.so", 0);
        let arguments = "slow.so lowest --params nap_ms=5000 --rules homework --max-pieces 9";
        let mut run = dir.command(&format!("run {arguments} --games 2 --jobs 2 --json"));
        let run = run.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped());
        let run = run.spawn().unwrap();
        wait_until("a game is stored", || dir.stored("arena.db") > 0);
        // A terminal signals the whole group.
        kill_process_group(Pid::from_child(&run), signal).unwrap();
        let ran = finish(run).exits(1);
        assert_has(&ran.stderr, &["interrupted", "again"]);
        let games = games_of(&ran);
        assert!(!games.is_empty() && games.iter().all(|game| game["contestant"] == "lowest"));
        assert_eq!(dir.stored("arena.db"), games.len());
    }
}

#[test]
fn an_interrupted_run_ranks_what_it_has_and_resumes() {
    let dir = TestDir::new();
    dir.column_bot("slow.so", 0);
    let arguments = format!("slow.so lowest --params nap_ms=10 {SHORT} --games 16 --jobs 2");
    let run = dir.start(&format!("run {arguments}"));
    wait_until("some games are stored", || dir.stored("arena.db") >= 5);
    send(&run, Signal::INT);
    assert_has(&finish(run).exits(1).stdout, &["First prize", "lowest"]);
    let whole = dir.games(&format!("{arguments} --db whole.db"));
    assert_eq!(outcomes(&dir.games(&arguments)), outcomes(&whole));
    assert_eq!(dir.stored("arena.db"), 32);
}

#[test]
fn after_200_kills_at_seeded_moments_no_game_is_lost_or_doubled() {
    let arguments = format!("random lowest {SHORT} --games 6 --jobs 2");
    let start = Instant::now();
    let whole = outcomes(&TestDir::new().games(&arguments));
    let mut life = start.elapsed();
    let (mut kills, mut in_mid_run, mut state) = (0, 0, 1_u64);
    while kills < 200 {
        // Each file is killed until its match is whole, so kills fall on its creation too.
        let (dir, mut stored) = (TestDir::new(), 0);
        while stored < whole.len() {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let mut run = dir.start(&format!("run {arguments}"));
            sleep(life.mul_f64((state >> 40) as f64 / f64::from(1 << 24)));
            run.kill().unwrap();
            let status = run.wait().unwrap();
            assert!(status.success() || status.signal().is_some(), "{:?}", finish(run));
            kills += usize::from(!status.success());
            let now = dir.stored("arena.db");
            assert!(now >= stored, "games were lost");
            in_mid_run += usize::from(now > stored && now < whole.len());
            // The moments follow the machine's speed, however its load changes.
            life = life.mul_f64(if status.success() { 0.85 } else { 1.03 });
            stored = now;
        }
        assert_eq!(outcomes(&dir.games(&arguments)), whole);
        assert_has(&dir.arena("verify").ok().stdout, &["12 games: 12 verified"]);
    }
    assert!(in_mid_run >= 20, "only {in_mid_run} kills fell between two games");
}

#[test]
fn a_full_disk_loses_nothing_that_was_stored() {
    let arguments = format!("random lowest {SHORT} --games 60");
    let whole = outcomes(&TestDir::new().games(&arguments));
    // A limit on a file's size, in blocks of 512 bytes, fails a write as a full disk does.
    for blocks in [600, 1001, 2000] {
        let dir = TestDir::new();
        let line = format!("ulimit -f {blocks}; exec \"$0\" run {arguments}");
        let ran = Ran::of(dir.program("sh").args(["-c", &line, ARENA])).exits(1);
        assert_has(&ran.stderr, &["cannot write arena.db", "make room"]);
        let kept = column(&dir.listed("games"), "id");
        assert!((1..whole.len()).contains(&kept.len()));
        let games = dir.games(&arguments);
        assert_eq!(outcomes(&games), whole);
        assert!(kept.iter().all(|id| column(&games, "id").contains(id)));
        assert_eq!(dir.stored("arena.db"), whole.len());
    }
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs the right to mount a tmpfs in a namespace of its own"]
fn a_disk_that_is_really_full_loses_nothing_that_was_stored() {
    let arguments = format!("random lowest {SHORT} --games 60");
    let whole = outcomes(&TestDir::new().games(&arguments));
    for kilobytes in [4, 40, 100, 400] {
        let dir = TestDir::new();
        let script = format!(
            "mkdir disk && mount -t tmpfs -o size={kilobytes}k tmpfs disk || exit
             \"$0\" run {arguments} --db disk/arena.db; [ $? = 1 ] || exit 9
             mount -o remount,size=9m disk && \"$0\" run {arguments} --db disk/arena.db --json"
        );
        let mut unshare = dir.program("unshare");
        let ran =
            Ran::of(unshare.args(["--mount", "--map-root-user", "sh", "-c", &script, ARENA])).ok();
        assert_has(&ran.stderr, &["make room"]);
        assert_eq!(ran.stderr.contains(" stored\n"), kilobytes == 400, "{}", ran.stderr);
        assert_eq!(outcomes(&games_of(&ran)), whole);
    }
}

#[test]
fn several_arenas_create_and_share_one_file() {
    let flags = format!("{SHORT} --games 15 --jobs 1 --json");
    for _ in 0..4 {
        let dir = TestDir::new();
        let runs =
            ["random", "lowest", "dellacherie"].map(|bot| dir.start(&format!("run {bot} {flags}")));
        for run in runs {
            assert_eq!(games_of(&finish(run).ok()).len(), 15);
        }
        assert_has(&dir.arena("verify").ok().stdout, &["45 games: 45 verified"]);
    }
}

#[test]
fn two_arenas_on_one_match_settle_on_one_random_seed() {
    let dir = TestDir::new();
    let runs = [(); 2].map(|()| dir.start(&format!("run random {SHORT} --seed random --json")));
    let [first, second] = runs.map(|run| games_of(&finish(run).ok()));
    assert_eq!(outcomes(&first), outcomes(&second));
    assert_eq!(column(&dir.listed("games"), "seed").into_iter().collect::<HashSet<_>>().len(), 10);
}

#[test]
fn an_arena_waits_for_a_file_that_is_locked() {
    let dir = TestDir::new();
    dir.games(&format!("random {SHORT} --games 1"));
    let db = rusqlite::Connection::open(dir.path("arena.db")).unwrap();
    db.execute_batch("BEGIN IMMEDIATE").unwrap();
    let mut run = dir.start(&format!("run random {SHORT} --json"));
    assert_eq!(dir.listed("games").len(), 1, "reading does not wait");
    sleep(Duration::from_millis(700));
    assert!(run.try_wait().unwrap().is_none());
    db.execute_batch("COMMIT").unwrap();
    assert_eq!(games_of(&finish(run).ok()).len(), 10);
}

/// Each game thinks for half a second at least, of the two seconds that it may.
fn suspend_in_mid_game(signal: Signal, mode: &str) {
    let dir = TestDir::new();
    dir.column_bot("slow.so", 0);
    let flags = "--rules homework --max-pieces 5 --time 2s --grace 200ms --games 3 --jobs 1 --json";
    let mut run = dir.command(&format!("run slow.so --params nap_ms=100 {flags} {mode}"));
    let run = run.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let group = Pid::from_child(&run);
    wait_until("a game is stored", || dir.stored("arena.db") > 0);
    sleep(Duration::from_millis(150));
    kill_process_group(group, signal).unwrap();
    assert!(waitpid(Some(group), WaitOptions::UNTRACED).unwrap().unwrap().1.stopped());
    sleep(Duration::from_millis(2500));
    kill_process_group(group, Signal::CONT).unwrap();
    let games = games_of(&finish(run).ok());
    assert_eq!(column(&games, "end"), ["piece_limit"; 3]);
    assert_eq!(column(&games, "flagged"), [false; 3]);
    assert_eq!(dir.stored("arena.db"), 3);
}

#[test]
fn ctrl_z_gives_nobody_a_false_hung_or_a_short_game() {
    suspend_in_mid_game(Signal::TSTP, "");
}

#[test]
fn nor_does_ctrl_z_in_process() {
    suspend_in_mid_game(Signal::TSTP, "--in-process");
}

#[test]
fn nor_does_a_stop_that_cannot_be_caught() {
    suspend_in_mid_game(Signal::STOP, "");
}
