//! What the arena itself costs: a tick, a game, a second job, and memory.

use crate::measure::{Reference, figure, median, seconds_and_megabytes, timed};
use crate::support::{ARENA, Ran, TestDir, checkout};

/// A round can be a tenth off on a shared machine, which is more than some of the differences.
const ROUNDS: usize = 21;

/// Drops each piece. With bars on a board four wide, that never ends.
const EMPTY: &str =
    "void InitTetris(void) {} int Tetris(void) { return 3; } void TermTetris(void) {}";

pub fn run() {
    let dir = TestDir::new();
    beside_the_reference(&dir, &Reference::build(&dir));

    let seconds = |arguments: &str| {
        timed(|| TestDir::new().arena(&format!("run {arguments} --time none")).ok()).0
    };
    let short = "dellacherie --max-pieces 1 --games 1000 --jobs 1";
    let one_piece = median((0..3).map(|_| seconds(short)));
    figure("a one-piece game, from plan to store", format!("{one_piece:.2} ms"), "at most 3 ms");

    confinement(&dir);

    let long = "dellacherie --max-pieces 100000 --games 20";
    let gain = median(
        (0..5).map(|_| seconds(&format!("{long} --jobs 1")) / seconds(&format!("{long} --jobs 2"))),
    );
    figure("games of two jobs over games of one", format!("{gain:.2}x"), "at least 1.8x");

    for record in ["ends", "full"] {
        let game = format!(
            "run dt20 --height 40 --games 1 --max-pieces 10000000 --time none --record {record}"
        );
        let (_, megabytes) = seconds_and_megabytes(&mut dir.command(&game));
        assert_eq!(dir.arena(&format!("{game} --json")).json()["games"][0]["pieces"], 10_000_000);
        figure(
            &format!("the host through 10 million pieces, record: {record}"),
            format!("{megabytes:.1} MB"),
            "under 50 MB",
        );
    }
}

fn beside_the_reference(dir: &TestDir, reference: &Reference) {
    let both = |library: &std::path::Path, referee: &str, arena: &str| {
        let theirs = timed(|| {
            Ran::of(dir.program(&reference.referee).arg(library).args(referee.split(' ')))
                .ok()
                .json()
        });
        let ours = timed(|| {
            TestDir::new().games(&format!("{library:?} {arena} --games 1 --time 1h")).remove(0)
        });
        assert_eq!(
            (&theirs.1["points"], &theirs.1["ticks"]),
            (&ours.1["points"], &ours.1["ticks"])
        );
        [ours, theirs]
    };
    let report = |name, unit, target, rounds: Vec<[f64; 2]>| {
        let [ours, theirs] = [0, 1].map(|side| median(rounds.iter().map(|round| round[side])));
        let ratio = median(rounds.iter().map(|[ours, theirs]| ours / theirs));
        figure(name, format!("{ratio:.2}x ({ours:.1} against {theirs:.1} {unit})"), target);
    };

    let rounds = (0..ROUNDS).map(|_| {
        let referee = "challenge 10 20 tetrominoes uniform 1 3600000 400000 danger=12";
        both(&reference.baseline, referee, "--max-pieces 400000 --params danger=12")
            .map(|(seconds, _)| seconds * 1e3)
    });
    report("wall time of baseline.c, over referee.c's", "ms", "at most 1x", rounds.collect());

    dir.write("empty.c", EMPTY);
    Ran::of(dir.program("cc").args("-O2 -shared -fPIC empty.c -o empty.so".split(' '))).ok();
    let rounds = (0..ROUNDS).map(|_| {
        let games = both(
            &dir.path("empty.so"),
            "challenge 4 20 #### uniform 1 3600000 500000",
            "--width 4 --pieces '####' --max-pieces 500000",
        );
        games.map(|(_, game)| {
            game["think_ms"].as_f64().unwrap() * 1e6 / game["ticks"].as_f64().unwrap()
        })
    });
    report(
        "the charge for an empty call, over referee.c's",
        "ns",
        "at most 0.5x",
        rounds.collect(),
    );
}

/// Sets the arena beside itself on a kernel that seems to have no guards.
fn confinement(dir: &TestDir) {
    let source = checkout("tests/fixtures/misbehaving/old_kernel.c");
    Ran::of(dir.program("cc").arg(source).args(["-o", "unguarded"])).ok();
    let extra_seconds = |games: &str| {
        let arguments = format!("run dellacherie --time none --jobs 1 {games}");
        let seconds = |wrapper: &std::path::Path| {
            timed(|| {
                Ran::of(TestDir::new().program(wrapper).arg(ARENA).args(arguments.split(' '))).ok()
            })
            .0
        };
        median((0..ROUNDS).map(|_| seconds("env".as_ref()) - seconds(&dir.path("unguarded"))))
    };
    let a_game = extra_seconds("--games 250 --max-pieces 1") * 4.0;
    figure("confinement, a game", format!("{a_game:.2} ms"), "at most 1 ms");
    let long = "--games 1 --max-pieces 400000 --height 40";
    let ticks = dir.games(&format!("dellacherie --time none {long}"))[0]["ticks"].as_f64().unwrap();
    figure(
        "confinement, a tick",
        format!("{:.2} ns", extra_seconds(long) * 1e9 / ticks),
        "nothing",
    );
}
