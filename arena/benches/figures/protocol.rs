//! What a command is charged for a round trip, beside a bare pipe; and what the build cache saves.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use crate::measure::{figure, median, timed};
use crate::support::{TestDir, checkout};

const PIECES: usize = 5000;
const ROUNDS: usize = 5;

const ECHO: &str = "
import os, sys
for line in sys.stdin.buffer:
    os.write(1, line)
";

/// Says what it is sent on an empty board. That is the shortest `place` that there is.
const EAVESDROPPER: &str = r#"
read -r line; echo '{"protocol":1,"level":"place"}'; read -r line; echo '{}'
read -r line; echo "$line" >&2
"#;

/// Squares side by side clear their rows for ever, so a bot that reads nothing goes on playing.
const TRIVIAL: &str = "
from itertools import cycle
from tetris_arena import Placement
columns = cycle([0, 2, 4, 6, 8])
def place(view):
    column = next(columns)
    return Placement(0, column)
";
const PICK: &str = "view.candidates[column]";
const SQUARES: &str = "--order 1";

pub fn run() {
    let dir = TestDir::new();
    let charged = |bot: &str, flags: &str| {
        let flags = format!("--rules homework --games 1 --max-pieces {PIECES} --fresh {flags}");
        let game = dir.games(&format!("{bot} {flags}")).remove(0);
        assert_eq!(game["pieces"], PIECES, "{game}");
        game["think_ms"].as_f64().unwrap() * 1000.0 / PIECES as f64
    };
    let message = message(&dir);
    let bots = [
        ("a trivial Python bot", TRIVIAL.into(), "at most 3x"),
        ("one that picks a candidate", TRIVIAL.replace("Placement(0, column)", PICK), "none"),
    ];
    for (name, source, target) in bots {
        dir.write("bot.py", source);
        let rounds = [(); ROUNDS].map(|()| (charged("bot.py", SQUARES), echo(&dir, &message)));
        let (bot, bare) = (median(rounds.map(|pair| pair.0)), median(rounds.map(|pair| pair.1)));
        figure(
            &format!("a round trip to {name}, over a bare pipe echo"),
            format!("{:.2}x ({bot:.1} us and {bare:.1} us, {} bytes)", bot / bare, message.len()),
            target,
        );
    }

    for plugin in ["plugins/python", "plugins/java"] {
        let micros = median([(); 3].map(|()| charged(&format!("{:?}", checkout(plugin)), "")));
        figure(&format!("a piece of {plugin}"), format!("{micros:.0} us"), "none");
    }
    for plugin in ["plugins/c", "plugins/rust-place"] {
        let run = format!("{:?} --games 1 --max-pieces 1 --fresh", checkout(plugin));
        let seconds = median([(); 5].map(|()| timed(|| dir.games(&run)).0));
        let name = format!("a one-piece match of {plugin}, built before");
        figure(&name, format!("{:.0} ms", seconds * 1000.0), "none");
    }
}

/// The line that the trivial bot is sent.
fn message(dir: &TestDir) -> String {
    dir.write("eavesdropper.sh", EAVESDROPPER);
    dir.write("match.yaml", "contestants: [{name: e, command: [sh, eavesdropper.sh]}]");
    dir.games(&format!("match.yaml --rules homework --games 1 {SQUARES}"));
    let listed = dir.arena("games -n 1 --json").ok().json();
    let line = listed[0]["output"].as_str().unwrap().trim_end();
    assert!(line.starts_with(r#"{"type":"place""#) && line.ends_with("]}}"), "{line}");
    format!("{line}\n")
}

/// The microseconds that Python takes to send a line back.
fn echo(dir: &TestDir, message: &str) -> f64 {
    let mut python = dir.program("python3");
    python.args(["-c", ECHO]).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut python = python.spawn().expect("this section needs python3");
    let mut input = python.stdin.take().unwrap();
    let (mut output, mut line) = (BufReader::new(python.stdout.take().unwrap()), Vec::new());
    let mut round_trip = || {
        line.clear();
        input.write_all(message.as_bytes()).unwrap();
        assert_eq!(output.read_until(b'\n', &mut line).unwrap(), message.len());
    };
    round_trip();
    let (seconds, ()) = timed(|| (0..PIECES).for_each(|_| round_trip()));
    drop(input);
    python.wait().unwrap();
    seconds * 1e6 / PIECES as f64
}
