//! A contest of 100 mixed entries, admitted from an empty cache and then from a full one.

use std::fs;

use crate::measure::{figure, timed};
use crate::support::{Ran, TestDir, checkout};

const ENTRIES: usize = 100;
const SAMPLES: &str = "tests/fixtures/entries/as-sent";

/// Each kind's folder in the checkout, one of its source files, and how a comment starts there.
const KINDS: [(&str, &str, &str); 10] = [
    ("c-two-files", "eval.c", "//"),
    ("c-src-include", "src/eval.c", "//"),
    ("c-with-driver", "Tetris.c", "//"),
    ("cpp20", "bot.cpp", "//"),
    ("mac-cpp", "Tetris.cp", "//"),
    ("mac-pascal", "Solution.p", "//"),
    ("java-packages", "src/com/example/tetris/Player.java", "//"),
    ("java-prototype", "Tetris.java", "//"),
    ("python-data", "bot.py", "#"),
    ("../../../../plugins/c", "classic.c", "//"),
];

pub fn run() {
    let dir = TestDir::new();
    fs::create_dir(dir.path("entries")).unwrap();
    for (number, (kind, source, comment)) in KINDS.iter().cycle().take(ENTRIES).enumerate() {
        let folder = format!("entries/{number:03}");
        Ran::of(dir.program("cp").arg("-R").arg(checkout(SAMPLES).join(kind)).arg(&folder)).ok();
        // No two are alike, so that the cache spares no compiling.
        let source = format!("{folder}/{source}");
        let mut text = fs::read(dir.path(&source)).unwrap();
        text.extend(format!("\n{comment} {number}\n").bytes());
        dir.write(&source, text);
        if number % 3 == 0 {
            Ran::of(dir.program("tar").args(["-czf", &format!("{folder}.tar.gz"), &folder])).ok();
            fs::remove_dir_all(dir.path(&folder)).unwrap();
        }
    }
    dir.write(
        "match.yaml",
        "contestants: [{path: 'entries/*'}]\ngames: 1\nscenarios: [{time: none, max_pieces: 1}]\n\
         limits: {startup: 60s, grace: 60s}\n",
    );
    let admit = || {
        let mut arena = dir.command("run match.yaml --json");
        let (seconds, ran) = timed(|| Ran::of(arena.env("ARENA_CACHE", dir.path("cache"))).ok());
        assert_eq!(ran.json()["standings"].as_array().unwrap().len(), ENTRIES);
        seconds
    };
    let (cold, warm) = (admit(), admit());
    figure("admitting 100 entries, empty cache", format!("{cold:.1} s"), "none");
    let measured = format!("{warm:.1} s, {:.1} times as fast", cold / warm);
    figure("admitting 100 entries, full cache", measured, "none");
}
