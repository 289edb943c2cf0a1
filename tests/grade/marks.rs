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

#[test]
#[ignore = "needs a JDK"]
fn a_beginners_mistake_is_named_and_costs_only_its_own_method() {
    let (dir, class) =
        (TestDir::new(), crate::support::checkout("tests/fixtures/homework/beginners"));
    let rows = grade(&dir, &format!("{class:?} --games 1"));
    for (student, expected, words) in [
        ("missing-return", [20, 25, 0], "For the teacher"),
        ("missing-import", [20, 25, 0], "class ArrayList"),
        ("missing-brace", [20, 0, 30], "braces do not match"),
        ("misspelt-method", [20, 0, 30], "Check its spelling"),
        ("null-cells", [0, 0, 0], "empty cells are objects, not null"),
        ("equals-new-cell", [20, 0, 30], "a new cell is not equal"),
        ("stray-semicolon", [20, 0, 30], "a semicolon directly after"),
        ("assignment-in-if", [20, 0, 30], "Compare with `==`"),
        ("loop-past-end", [0, 25, 30], "one past the end"),
        ("or-for-and", [0, 25, 30], "`||` in place of `&&`"),
        ("early-return", [16, 25, 30], "first cell is checked"),
        ("shallow-clone", [20, 25, 26], "[board before: .] [board after: #]"),
    ] {
        assert_eq!(marks(&rows[student]), expected, "{}", rows[student]);
        assert_has(notes(&rows[student]), &[words]);
    }
    assert_has(notes(&rows["flag-outside-loop"]), &["Set the flag again"]);
    for student in ["shallow-clone", "flag-outside-loop", "stray-semicolon"] {
        assert!(!notes(&rows[student]).contains("isLegalPosition"), "{}", rows[student]);
    }
    dir.write("rubric.yaml", "separate_methods: no");
    let strict =
        grade(&dir, &format!("{:?} --rubric rubric.yaml", class.join("missing-return.java")));
    assert_eq!(total(&strict["missing-return"]), 0);
}

#[test]
fn a_scripts_function_with_a_syntax_error_costs_only_itself() {
    let dir = TestDir::new();
    dir.write("ann.rhai", edited(&super::submissions::rhai(), "1.0 / (1.0 + h)", "1.0 / * h"));
    assert_eq!(marks(&grade(&dir, "ann.rhai")["ann"]), [20, 25, 0]);
}

#[test]
#[ignore = "needs a JDK"]
fn the_caret_of_an_error_on_line_1_points_at_it() {
    let dir = TestDir::new();
    dir.write("ann.java", "abstract class Ann implements TetrisLogic { int a = oops; }");
    let shown = dir.arena("grade ann.java").ok().stdout;
    let column = |start: &str| shown.lines().find_map(|line| line.find(start)).unwrap();
    assert_eq!(column("^"), column("oops; }"), "{shown}");
}
