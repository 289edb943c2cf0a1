//! What it costs to refuse a manifest that is past a limit.

use crate::measure::{figure, seconds_and_megabytes_of_exit};
use crate::support::TestDir;

const FILE: usize = 2 << 20;
const ONE: &str = "contestants: [{builtin: lowest}]\n";

pub fn run() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let lines = |count, line: fn(usize) -> String| String::from_iter((0..count).map(line));
    let cases = [
        ("a file of 200 MB", "# ...\n".repeat(200_000_000 / 6)),
        ("brackets a million deep", "[".repeat(1 << 20)),
        ("lists a million deep", "- ".repeat(FILE / 2)),
        ("9^29 values by aliases", format!("a0: &a0 x\n{}", String::from_iter((1..30).map(level)))),
        (
            "10 GB by aliases",
            format!("a: &a {}\nb: [{}]", "x".repeat(1 << 20), "*a,".repeat(10_000)),
        ),
        ("a million values", format!("[{}]", "a,".repeat(FILE / 2 - 1))),
        ("170,000 values in brackets", format!("[{}]", "a,".repeat(170_000))),
        ("74,000 unknown keys", lines(74_000, |index| format!("key{index}: 1\n"))),
        (
            "40,000 contestants",
            format!("contestants:\n{}", lines(40_000, |n| format!("- path: {n}.c\n"))),
        ),
        ("200 million games", format!("{ONE}games: 1e8\nscenarios: [{{}}, {{}}]")),
    ];
    let dir = TestDir::new();
    for (name, text) in cases {
        dir.write("cup.yaml", text);
        let (seconds, megabytes) =
            seconds_and_megabytes_of_exit(&mut dir.command("run cup.yaml"), 2);
        let measured = format!("{seconds:.3} s, {megabytes:.0} MB");
        figure(&format!("refusing {name}"), measured, "under 1 s and 100 MB");
    }
}
