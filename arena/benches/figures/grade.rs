//! A class of 120 Java submissions, graded from an empty cache.

#[allow(dead_code)]
#[path = "../../../tests/grade/submissions.rs"]
mod submissions;

use self::submissions::{JAVA_SLIPS, RIGHT_JAVA, edited, java, java_challenge, right_java};
use crate::measure::{figure, timed};
use crate::support::{Ran, TestDir};

pub fn run() {
    let dir = TestDir::new();
    let mut kinds = vec![java(), java_challenge(), edited(&java(), "int top = 0;", "int top")];
    kinds.push(edited(&java(), "return 1.0 /", "while (h == 0) {} return 1.0 /"));
    kinds.extend(RIGHT_JAVA.map(right_java));
    kinds.extend(JAVA_SLIPS.iter().map(|(_, old, new, _)| edited(&java(), old, new)));
    for (index, source) in kinds.iter().cycle().take(120).enumerate() {
        // No two are alike, so that the cache spares no compiling.
        dir.write(&format!("class/{index}/Student.java"), format!("{source}// {index}\n"));
    }
    let mut command = dir.command("grade class --jobs 2 --json");
    let (seconds, ran) = timed(|| Ran::of(command.env("ARENA_CACHE", dir.path("cache"))).ok());
    let rows = ran.json().as_array().unwrap().clone();
    let full_marks = rows.iter().filter(|row| row["total"] == 75).count();
    assert_eq!((rows.len(), full_marks), (120, 24));
    figure(
        "grading 120 Java submissions with two jobs",
        format!("{seconds:.0} s"),
        "at most 120 s",
    );
}
