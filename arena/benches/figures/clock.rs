//! Whether a score stays the same on a busy machine.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::measure::{figure, median, timed};
use crate::support::{ARENA, BusyLoop, Ran, TestDir, checkout};

const ROUNDS: usize = 7;

/// Drops each piece after `STEPS` dependent divisions, and on `ConfigureTetris` prints their cost.
const DIVISIONS: &str = r#"
#include <stdio.h>
#include <time.h>
static volatile double seed = 1.7;
static double divide(double x) { for (int i = 0; i < STEPS; i++) x = 3.0 / x + 1.0; return x; }
void InitTetris(void) {}
int Tetris(void) { return divide(seed) > 100 ? 1 : 3; }
void TermTetris(void) {}
int main(void) {
  double x = seed;
  clock_t start = clock();
  for (int call = 0; call < 4000000; call++) x = divide(x);
  printf("%f", (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / 4000000);
  return x > 100;
}"#;

pub fn run() {
    let dir = TestDir::new();
    dependent_arithmetic(&dir);
    hidden_work(&dir);
    sealed_games(&dir);
    for (kind, bot, target) in [
        ("a builtin", "bcts".into(), "at least 90%"),
        ("a library", format!("{:?}", checkout("plugins/c/classic.c")), "at least 90%"),
        ("a script", format!("{:?}", checkout("scripts/quality.rhai")), "at least 90%"),
        ("Python", format!("{:?}", checkout("plugins/python/bot.py")), "at least 90%"),
        ("Java", format!("{:?}", checkout("plugins/java/Bot.java")), "at least 90%"),
    ] {
        let kept = median((0..ROUNDS).map(|_| share_kept(&dir, &bot)));
        figure(
            &format!("points that {kind} keeps beside a busy loop"),
            format!("{:.0}%", 100.0 * kept),
            target,
        );
    }
    let weights = "fn weights() { #{ holes: -4, landing_height: -1, row_transitions: -1, \
                   column_transitions: -1, wells: -1, eroded_cells: 1 } }";
    dir.write("a.rhai", weights);
    dir.write("b.rhai", format!("// A comment.\n{weights}"));
    under_changing_load(|| {
        let gaps = [(); 5].map(|()| format!("{:.2}%", 100.0 * gap_between_copies(&dir)));
        figure(
            "two copies in 20 games under changing load, apart by",
            gaps.join(", "),
            "within 2%",
        );
        let decided = (0..40).filter(|&trial| is_called_different(&dir, trial)).count();
        figure(
            "comparisons of equals that say better or worse",
            format!("{decided} of 40"),
            "at most 2",
        );
    });
}

fn dependent_arithmetic(dir: &TestDir) {
    dir.write("divide.c", DIVISIONS);
    let build = |flags: &str| {
        Ran::of(dir.program("cc").args(["-O2", "divide.c"]).args(flags.split(' '))).ok()
    };
    build("-DSTEPS=0 -shared -fPIC -o empty.so");
    build("-DSTEPS=10 -shared -fPIC -o divide.so");
    build("-DSTEPS=10 -o divide");
    let charged = |bot: &str| {
        let flags = "--width 4 --pieces '####' --max-pieces 1000000 --games 1 --time 1h --fresh";
        let game = dir.games(&format!("{bot} {flags}")).remove(0);
        game["think_ms"].as_f64().unwrap() * 1e6 / game["ticks"].as_f64().unwrap()
    };
    let rounds = [(); ROUNDS].map(|()| {
        let cost: f64 = Ran::of(&mut dir.program("./divide")).ok().stdout.parse().unwrap();
        [charged("empty.so"), charged("divide.so"), cost]
    });
    let [empty, _, cost] = [0, 1, 2].map(|at| median(rounds.map(|round| round[at])));
    let share = median(rounds.map(|[empty, full, cost]| (full - empty) / cost));
    figure("the charge for an empty call", format!("{empty:.1} ns"), "about 11 ns");
    let name = format!("the share of {cost:.0} ns of dependent divisions that is charged on top");
    figure(&name, format!("{:.0}%", 100.0 * share), "at least 80%");
}

/// A command has its work done by children whose time the kernel reports to nobody.
fn hidden_work(dir: &TestDir) {
    let source = checkout("tests/fixtures/clock/hider.c");
    Ran::of(dir.program("cc").arg(source).args(["-o", "hider"])).ok();
    let flags = "--rules research --width 4 --pieces '####' --max-pieces 100 --games 1 --time 1h";
    let game = dir.games(&format!("--command ./hider {flags}")).remove(0);
    let share = game["think_ms"].as_f64().unwrap() / 300.0;
    figure(
        "the share of hidden children's work that is charged",
        format!("{:.0}%", 100.0 * share),
        "100%",
    );
}

/// The same number of pieces on a sealed seed and on a public one.
fn sealed_games(dir: &TestDir) {
    for (bot, pieces) in [
        ("dellacherie".into(), 100_000),
        (format!("{:?}", checkout("plugins/c/classic.c")), 20_000),
        (format!("{:?}", checkout("plugins/python/bot.py")), 2000),
    ] {
        let per_piece = |seed: &str| {
            let flags = format!(
                "--seed {seed} --max-pieces {pieces} --height 40 --time 1h --games 1 --fresh"
            );
            let (seconds, games) = timed(|| dir.games(&format!("{bot} {flags}")));
            [seconds * 1e6, games[0]["think_ms"].as_f64().unwrap() * 1e3]
                .map(|us| us / games[0]["pieces"].as_f64().unwrap())
        };
        let rounds = [(); ROUNDS].map(|()| [per_piece("sealed"), per_piece("1")]);
        let extra = median(rounds.map(|[sealed, open]| sealed[0] - open[0]));
        let [sealed, open] = [0, 1].map(|side| median(rounds.map(|round| round[side][1])));
        figure(
            &format!("sealing {bot}: more wall time per piece"),
            format!("{extra:.1} µs"),
            "about 4 µs",
        );
        figure(
            "  its thinking time per piece",
            format!("{sealed:.3} against {open:.3} µs"),
            "the same",
        );
    }
}

fn share_kept(dir: &TestDir, bot: &str) -> f64 {
    let points = |core: &str| {
        let arguments = format!("run {bot} --time 100ms --height 40 --games 3 --fresh --json");
        let mut run = dir.program("taskset");
        let result = Ran::of(run.args(["-c", core, ARENA]).args(shlex::split(&arguments).unwrap()))
            .ok()
            .json();
        let games = result["games"].as_array().unwrap();
        assert!(games.iter().all(|game| game["end"] == "out_of_time"), "{bot}: {games:?}");
        games.iter().map(|game| game["points"].as_f64().unwrap()).sum::<f64>()
    };
    let busy = BusyLoop::start();
    let (loaded, core) = (points(&busy.core), busy.core.clone());
    drop(busy);
    loaded / points(&core)
}

/// Runs `work` while a busy loop on every core starts and stops each second.
fn under_changing_load(work: impl FnOnce() + Send) {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !is_done.load(Relaxed) {
                let cores = 0..std::thread::available_parallelism().unwrap().get();
                let loops: Vec<_> = cores.map(|core| BusyLoop::on(core.to_string())).collect();
                std::thread::sleep(Duration::from_secs(1));
                drop(loops);
                std::thread::sleep(Duration::from_secs(1));
            }
        });
        let worked = scope.spawn(work).join();
        is_done.store(true, Relaxed);
        worked.unwrap();
    });
}

fn gap_between_copies(dir: &TestDir) -> f64 {
    let games = dir.games("a.rhai b.rhai --games 20 --time 100ms --height 40 --fresh");
    let [a, b] = ["a", "b"].map(|name| {
        let own = games.iter().filter(|game| game["contestant"] == name);
        own.map(|game| game["points"].as_f64().unwrap()).sum::<f64>()
    });
    (a - b).abs() / a.min(b)
}

/// The first contestant's games are stored beforehand, as they are after an `arena run`.
fn is_called_different(dir: &TestDir, trial: usize) -> bool {
    let flags = format!("--time 5ms --height 40 --db trial-{trial}.db");
    dir.games(&format!("a.rhai {flags} --games 30"));
    let result =
        dir.arena(&format!("compare a.rhai b.rhai {flags} --max-games 100 --json")).ok().json();
    matches!(result["verdict"].as_str().unwrap(), "better" | "worse")
}
