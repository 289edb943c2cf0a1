//! Feedback files and Gradescope.

use std::fs;

use serde_json::{Value, json};

use super::submissions::{as_sent, edited, short_script};
use crate::support::{Ran, TestDir, assert_has};

#[test]
fn a_feedback_file_has_one_students_counterexamples_and_nothing_else() {
    let dir = TestDir::new();
    dir.write("class/leeann_7_99_first.rhai", edited(&short_script(), "left < 0", "left <= 0"));
    dir.write("class/x..\u{1b}bo_8_100_second.rhai", short_script());
    dir.arena("grade class --games 0 --feedback out/new").ok();
    let mut names: Vec<_> = fs::read_dir(dir.path("out/new"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name())
        .collect();
    names.sort();
    assert_eq!(names, ["leeann_7_99_feedback.txt", "xbo_8_100_feedback.txt"]);
    let (ann, bo) =
        (dir.read("out/new/leeann_7_99_feedback.txt"), dir.read("out/new/xbo_8_100_feedback.txt"));
    assert_has(&ann, &["off-by-one at the left edge", "should return true", "first.rhai: graded"]);
    assert_has(&bo, &["x..\\u{1b}bo", "Total: 20 of 75"]);
    assert!(!ann.contains("second") && !bo.contains("leeann") && !bo.contains("off-by-one"));
}

fn assert_adds_up(results: &Value, score: u64, worth: u64) {
    let tests = results["tests"].as_array().unwrap();
    let sum = |key: &str| tests.iter().map(|test| test[key].as_u64().unwrap()).sum::<u64>();
    assert_eq!((tests.len(), sum("score"), sum("max_score")), (20, score, worth), "{results}");
    assert_eq!(results["score"], score);
    for test in tests {
        assert_eq!(
            test["status"],
            if test["score"] == test["max_score"] { "passed" } else { "failed" }
        );
        assert!(test["name"].is_string() && test["output"].is_string());
    }
}

#[test]
fn gradescope_gets_a_result_even_for_a_submission_without_code() {
    let dir = TestDir::new();
    dir.write("submission/essay.pdf", "");
    let results = dir.arena("grade submission --format gradescope").ok().json();
    assert_adds_up(&results, 0, 75);
    assert_has(results["output"].as_str().unwrap(), &["Found: essay.pdf"]);
    dir.arena(&format!("grade {} --format gradescope", as_sent("canvas")))
        .refused(&["one submission"]);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a JDK"]
fn the_autograder_runs_as_gradescope_runs_it() {
    let dir = TestDir::new();
    dir.write("r.yaml", "collapse_rows: {colours: 8}");
    let framework = as_sent("marks/own-position/Position.java");
    dir.arena(&format!(
        "grade --autograder a.zip --rubric r.yaml --framework {framework} --max-pieces 7"
    ))
    .ok();
    let mut zip = zip::ZipArchive::new(fs::File::open(dir.path("a.zip")).unwrap()).unwrap();
    zip.extract(dir.path("autograder/source")).unwrap();
    fs::copy(dir.path("autograder/source/run_autograder"), dir.path("autograder/run_autograder"))
        .unwrap();
    let solution =
        super::submissions::read("tests/fixtures/homework/as-sent/marks/own-position/Tetris.java");
    dir.write(
        "autograder/submission/Tetris.java",
        edited(&solution, "1.0 /", "1 /") + "\nrecord Cell(int x, int y) {}\n",
    );

    for script in ["source/setup.sh", "run_autograder"] {
        let mut command = dir.program("bash");
        Ran::of(command.args(["-c", &format!("./{script}")]).current_dir(dir.path("autograder")))
            .ok();
    }
    let results: Value =
        serde_json::from_str(&dir.read("autograder/results/results.json")).unwrap();
    assert_adds_up(&results, 70, 80);
    assert_eq!(results["leaderboard"], json!([{ "name": "Mean score", "value": 7.0 }]));
    assert_has(&results["tests"].to_string(), &["integer division"]);
}
