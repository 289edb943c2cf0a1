//! A Canvas download of zipped Java submissions, graded from an empty cache.

#[allow(dead_code)]
#[path = "../../../tests/grade/submissions.rs"]
mod submissions;

use self::submissions::{
    JAVA_MUTATIONS, RIGHT_JAVA, edited, java, java_challenge, read, right_java, zipped,
};
use crate::measure::{figure, timed};
use crate::support::{Ran, TestDir};

/// `ARENA_BENCH_STUDENTS` sets another number.
const STUDENTS: usize = 300;

/// Of every 20 students, 8 are correct, 8 have a mistake, 2 solve the challenge problem, 1 does not
/// compile and 1 hangs. Returns the source, and whether it should get full marks.
fn submission(index: usize) -> (String, bool) {
    match index % 20 {
        0..4 => (java(), true),
        at @ 4..8 => (right_java(RIGHT_JAVA[at - 4]), true),
        8 => (java_challenge(), true),
        9 => (read("tests/fixtures/homework/as-sent/marks/two-ply/Tetris.java"), true),
        10 => (edited(&java(), "int top = 0;", "int top"), false),
        11 => (edited(&java(), "return 1.0 /", "while (h == 0) {} return 1.0 /"), false),
        _ => {
            let (_, _, old, new, _) = JAVA_MUTATIONS[5 * index % JAVA_MUTATIONS.len()];
            (edited(&java(), old, new), false)
        }
    }
}

pub fn run() {
    let dir = TestDir::new();
    let students =
        std::env::var("ARENA_BENCH_STUDENTS").map_or(STUDENTS, |count| count.parse().unwrap());
    let framework = ["Cell", "Position", "TetrisFrame", "TetrisLogic"].map(|class| {
        (format!("hw/src/{class}.java"), read(&format!("arena/entry/assets/homework/{class}.java")))
    });
    let upload = |index: usize| {
        // No two are alike, so that the cache spares no compiling.
        let own = ("hw/src/Tetris.java".to_owned(), format!("{}// {index}\n", submission(index).0));
        let files =
            framework.iter().chain([&own]).map(|(name, text)| (name.as_str(), text.as_bytes()));
        (format!("student{index}_{}_{}_hw.zip", 1000 + index, 5000 + index), zipped(files))
    };
    let uploads: Vec<_> = (0..students).map(upload).collect();
    dir.write(
        "submissions.zip",
        zipped(uploads.iter().map(|(name, bytes)| (name.as_str(), &bytes[..]))),
    );

    let mut command = dir
        .command("grade submissions.zip --jobs 2 --feedback feedback --gradebook marks.csv --json");
    let (seconds, ran) = timed(|| Ran::of(command.env("ARENA_CACHE", dir.path("cache"))).ok());
    let rows = ran.json().as_array().unwrap().clone();
    let full_marks = rows.iter().filter(|row| row["total"] == 75).count();
    assert_eq!(
        (rows.len(), full_marks),
        (students, (0..students).filter(|&index| submission(index).1).count())
    );
    figure(
        &format!("grading {students} zipped Java submissions with two jobs"),
        format!("{seconds:.0} s"),
        "at most 300 s for 300",
    );
}
