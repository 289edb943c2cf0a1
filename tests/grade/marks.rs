//! The marks of solutions that students have handed in.

use super::submissions::{as_sent, edited, java};
use super::{grade, marks, notes, total};
use crate::support::{TestDir, assert_has};

#[test]
#[ignore = "needs a JDK"]
fn real_mistakes_and_real_improvements_get_fair_marks() {
    let rows = grade(&TestDir::new(), &format!("{} --games 0", as_sent("marks")));
    let total = |student: &str| total(&rows[student]);
    for student in ["two-ply", "no-implements", "has-main", "awt-color"] {
        assert_eq!(total(student), 75, "{}", rows[student]);
    }
    assert_eq!(marks(&rows["holes"]), marks(&rows["holes-and-dummy"]));
    assert!((20..30).contains(&marks(&rows["holes"])[2]), "{}", rows["holes"]);
    assert!(total("skips-top-row") >= 65 && total("skips-top-row") > total("no-bounds"));
    assert!(total("no-bounds") > total("never-legal") && total("never-legal") == 55);
    assert!((70..75).contains(&total("loses-colours")));
    for (student, words) in [
        ("two-ply", "solves the challenge problem"),
        ("holes", "For the teacher"),
        ("holes-and-dummy", "For the teacher"),
        ("no-implements", "marked by its methods"),
        ("loses-colours", "[returned: "),
        ("own-position", "name it with --framework"),
    ] {
        assert_has(notes(&rows[student]), &[words]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn no_flag_of_the_games_changes_a_mark() {
    let (dir, paths) =
        (TestDir::new(), [as_sent("marks/holes"), as_sent("marks/no-bounds")].join(" "));
    let all =
        |flags| grade(&dir, &format!("{paths} {flags}")).values().map(marks).collect::<Vec<_>>();
    assert_eq!(
        all("--games 0 --jobs 1"),
        all("--games 2 --seed 9 --max-pieces 3 --time 1ms --jobs 4")
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_class_that_assumes_the_standard_size_keeps_most_of_each_method() {
    let dir = TestDir::new();
    dir.write("ann.java", java().replace("board.length", "20").replace("board[0].length", "10"));
    let row = &grade(&dir, "ann.java --games 1")["ann"];
    for (marks, worth) in marks(row).into_iter().zip([20, 25, 30]) {
        assert!(3 * marks >= 2 * worth && marks < worth, "{row}");
    }
    assert_eq!(row["mean"], row["reference"]);
}

#[test]
#[ignore = "needs a JDK"]
fn noise_is_not_the_challenge_problem_and_earns_nothing_for_order() {
    let dir = TestDir::new();
    let with_noise = |quality: &str| {
        let source = edited(
            &java(),
            "TetrisLogic {",
            "TetrisLogic { java.util.Random noise = new java.util.Random(1);",
        );
        edited(&source, "1.0 / (1 + h)", quality)
    };
    dir.write("class/noise.java", with_noise("noise.nextDouble()"));
    dir.write("class/deep.java", with_noise("2 * row + piece.length - 9 * h + noise.nextDouble()"));
    let rows = grade(&dir, "class --games 0");
    assert!(marks(&rows["noise"])[2] <= 6, "{}", rows["noise"]);
    assert!(!notes(&rows["deep"]).contains("It solves"), "{}", rows["deep"]);
}
