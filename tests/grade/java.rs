//! The same for Java, with the real compiler.

use super::submissions::{
    JAVA_MUTATIONS, RIGHT_JAVA, edited, java, java_challenge, read, right_java,
};
use super::{grade, marks, notes, total};
use crate::support::{TestDir, assert_has, exact};

#[test]
#[ignore = "needs a JDK"]
fn differently_written_right_classes_get_full_marks_and_the_references_score() {
    let dir = TestDir::new();
    dir.write("class/renamed by the server (1).java", java());
    for name in RIGHT_JAVA {
        dir.write(&format!("class/{name}.java"), right_java(name));
    }
    let rows = grade(&dir, "class --games 2");
    assert_eq!(rows.len(), 5);
    for row in rows.values() {
        assert_eq!((marks(row), notes(row)), ([20, 25, 30], ""));
        assert!(row["mean"].is_f64() && row["mean"] == row["reference"], "{row}");
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_class_plays_as_it_is_with_or_without_a_package_under_any_rules() {
    let dir = TestDir::new();
    dir.write("plain.java", java());
    dir.write("project/src/cs1/homework4/Percent.java", right_java("Percent"));
    for rules in ["homework", "research", "challenge"] {
        let games = dir.games(&format!(
            "plain.java project lowest --rules {rules} --games 1 --time none --startup 60s"
        ));
        assert_eq!(
            [exact(&games[0]), exact(&games[1])],
            [exact(&games[2]), exact(&games[2])],
            "{rules}"
        );
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_classs_own_three_methods_drive_its_game() {
    let dir = TestDir::new();
    let flat = edited(&java(), "height(collapseRows(after))", "1");
    dir.write("never.java", edited(&java(), "return true;", "return false;"));
    dir.write("null.java", edited(&flat, "return result;", "return null;"));
    dir.write(
        "outside.java",
        edited(
            &edited(&flat, "if (left < 0", "if (left > 8) { return top == 0; } if (left < 0"),
            "int row = position.getRow();",
            "int row = 0; if (position.getColumn() > 8) { return 9; }",
        ),
    );
    let games =
        dir.games("never.java null.java outside.java --rules homework --games 1 --startup 60s");
    assert_has(games[0]["detail"].as_str().unwrap(), &["isLegalPosition allows no move"]);
    assert_has(games[1]["detail"].as_str().unwrap(), &["collapseRows returned null"]);
    assert_eq!(games[2]["end"], "illegal_placement");
}

#[test]
#[ignore = "needs a JDK"]
fn a_broken_class_loses_only_its_own_marks() {
    let dir = TestDir::new();
    let quality = |first: &str| edited(&java(), "return 1.0 /", &format!("{first} return 1.0 /"));
    dir.write(
        "class/constructor.java",
        edited(&java(), "TetrisLogic {", "TetrisLogic { int size = 1 / \"\".length();"),
    );
    dir.write("class/empty.java", "");
    dir.write("class/exits.java", quality("System.exit(3);"));
    dir.write("class/fine.java", java());
    dir.write(
        "class/hangs.java",
        quality("while (h == 0) { java.util.concurrent.locks.LockSupport.park(); }"),
    );
    dir.write(
        "class/recurses.java",
        quality("computeMoveQuality(board, piece, position, nextPiece);"),
    );
    dir.write("class/starter.java", read("arena/entry/assets/homework/Tetris.java"));
    dir.write("class/syntax.java", edited(&java(), "int top = 0;", "int top = 0"));
    dir.write("class/throws.java", quality("board[-1] = null;"));
    dir.write("class/unrelated.java", "class Hello {}");
    let rows = grade(&dir, "class --games 1");
    assert!((65..75).contains(&total(&rows["hangs"])), "{}", rows["hangs"]);
    assert_has(notes(&rows["hangs"]), &["did not return"]);
    for (student, expected, note) in [
        ("constructor", [0, 0, 0], "ArithmeticException: / by zero (constructor.java, line 2)"),
        ("empty", [0, 0, 0], "it has no class"),
        ("exits", [20, 25, 0], "exited with status 3"),
        ("fine", [20, 25, 30], ""),
        ("recurses", [20, 25, 0], "StackOverflowError"),
        ("starter", [0, 0, 0], "should return false"),
        ("syntax", [20, 25, 0], "syntax.java:52: error: ';' expected"),
        ("throws", [20, 25, 0], "(throws.java, line 48)"),
        ("unrelated", [0, 0, 0], "implements TetrisLogic"),
    ] {
        assert_eq!(marks(&rows[student]), expected, "{}", rows[student]);
        assert_has(notes(&rows[student]), &[note]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_folder_may_hold_helpers_tests_and_edited_copies_of_our_classes() {
    let dir = TestDir::new();
    dir.write("class/ann/src/Solution.java", edited(&java(), "1.0 / (1 + h)", "Helper.rate(h)"));
    dir.write(
        "class/ann/src/Helper.java",
        "class Helper { static double rate(int h) { return -h; } }",
    );
    dir.write("class/ann/src/Cell.java", "this is not Java");
    dir.write("class/ann/test/SolutionTest.java", "import org.junit.Test; class SolutionTest {}");
    dir.write(
        "class/bo/Solution.java",
        format!("\u{feff}package bo;\r\nimport tetris.*;\r\n// Zoë\r\n{}", java()),
    );
    let rows = grade(&dir, "class --games 0");
    assert_eq!(
        [&rows["ann"], &rows["bo"]].map(|row| (marks(row), notes(row))),
        [([20, 25, 30], ""); 2]
    );
}

#[test]
#[ignore = "needs a JDK"]
fn the_challenge_is_judged_by_its_play() {
    let dir = TestDir::new();
    let (_, _, old, new, _) =
        JAVA_MUTATIONS.iter().find(|mutation| mutation.0 == "next_piece").unwrap();
    dir.write("class/pretends.java", edited(&java(), old, new));
    dir.write("class/solves.java", java_challenge());
    let rows = grade(&dir, "class --games 2 --max-pieces 200");
    assert_eq!(marks(&rows["solves"]), [20, 25, 30], "{}", rows["solves"]);
    assert_has(notes(&rows["solves"]), &["judged by its play"]);
    assert!(marks(&rows["pretends"])[2] < 30);
}

#[test]
#[ignore = "needs a JDK"]
fn a_class_is_confined_while_it_is_marked() {
    let dir = TestDir::new();
    let target = dir.path("marks.csv");
    let write = format!(
        "try {{ new java.io.FileOutputStream({target:?}).close(); }} catch (java.io.IOException denied) {{ }} return result;"
    );
    dir.write("ann.java", edited(&java(), "return result;", &write));
    assert_eq!(marks(&grade(&dir, "ann.java --games 1 --max-pieces 2")["ann"]), [20, 25, 30]);
    assert_eq!(target.exists(), !cfg!(target_os = "linux"));
}
