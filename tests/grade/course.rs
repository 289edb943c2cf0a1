//! The teacher's own rubric and framework.

use serde_json::json;

use super::submissions::{as_sent, edited, java, short_script};
use super::{grade, marks};
use crate::support::TestDir;

#[test]
fn the_printed_rubric_can_be_edited_and_used() {
    let dir = TestDir::new();
    dir.write("ann.rhai", edited(&short_script(), "left < 0", "left < -1"));
    let printed = dir.arena("grade --print-rubric").ok().stdout;
    dir.write("same.yaml", &printed);
    assert_eq!(
        grade(&dir, "ann.rhai --games 0 --rubric same.yaml"),
        grade(&dir, "ann.rhai --games 0")
    );
    let changed = edited(&edited(&printed, "sides: 4", "sides: 0"), "gaps: 2", "gaps: 12.5");
    dir.write("changed.yaml", format!("\u{feff}{}", changed.replace('\n', "\r\n")));
    assert_eq!(
        grade(&dir, "ann.rhai --games 0 --rubric changed.yaml")["ann"]["total"],
        json!(26.5)
    );
}

#[test]
fn a_mistake_in_a_rubric_is_an_error_at_its_line() {
    let dir = TestDir::new();
    for (text, words) in [
        ("step: 1\ncolapse_rows:\n  top_row: 1", ["r.yaml:2:1", "did you mean `collapse_rows`"]),
        ("collapse_rows:\n  top_row: 1\n  sides: 2", ["r.yaml:3:3", "unknown key `sides`"]),
        ("collapse_rows:\n  top_row: -1", ["r.yaml:2:12", "from 0 to"]),
        ("collapse_rows: 25", ["r.yaml:1:16", "`key: value`"]),
        ("step: 0", ["r.yaml:1:7", "from 0.01"]),
    ] {
        dir.write("r.yaml", text);
        dir.arena("grade --print-rubric --rubric r.yaml").refused(&words);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn one_class_of_the_teachers_replaces_ours() {
    let student = as_sent("marks/own-position");
    for framework in [as_sent("marks/own-position/Position.java"), student.clone()] {
        let rows = grade(&TestDir::new(), &format!("{student} --framework {framework} --games 1"));
        assert_eq!(marks(&rows["own-position"]), [20, 25, 30]);
        assert_eq!(rows["own-position"]["mean"], rows["own-position"]["reference"]);
    }
}

#[test]
#[ignore = "needs a JDK"]
fn a_framework_may_have_its_own_package_constructors_and_cells_that_change() {
    let dir = TestDir::new();
    dir.write(
        "course/cs1/Cell.java",
        "package cs1; import java.awt.Color; public class Cell { private boolean full; private Color color;
         public Cell(boolean full, Color color) { this.full = full; this.color = color; }
         public boolean isFilled() { return full; } public Color getColor() { return color; }
         public void clear() { full = false; } }",
    );
    dir.write(
        "course/cs1/Position.java",
        "package cs1; public class Position { private final int x, y;
         public Position(int x, int y) { this.x = x; this.y = y; }
         public int getRow() { return y; } public int getColumn() { return x; } }",
    );
    let solution = java()
        .replace("new Cell()", "new Cell(false, null)")
        .replace("(row + 1, position.getColumn())", "(position.getColumn(), row + 1)")
        .replace("(row, position.getColumn())", "(position.getColumn(), row)");
    dir.write("class/ann.java", format!("import cs1.*;\n{solution}"));
    dir.write("class/bo.java", edited(&solution, "return true;", "return false;"));
    dir.write(
        "class/cy.java",
        edited(&solution, "return 1.0 /", "after[after.length - 1][0].clear(); return 1.0 /"),
    );
    let rows = grade(&dir, "class --framework course --games 0");
    assert_eq!([marks(&rows["ann"]), marks(&rows["bo"])], [[20, 25, 30], [0, 25, 30]], "{rows:#?}");
    assert!(rows["cy"]["notes"].as_str().unwrap().contains("changed an argument"));
}

#[test]
#[ignore = "needs a JDK"]
fn a_framework_that_cannot_be_used_is_refused_before_anybody_is_marked() {
    let dir = TestDir::new();
    dir.write("ann.java", java());
    dir.write("broken/Cell.java", "public class Cell { int }");
    dir.write("empty/notes.txt", "");
    dir.arena("grade ann.java --framework broken")
        .refused(&["the framework cannot be used", "Cell.java:1"]);
    dir.arena("grade ann.java --framework empty").refused(&["empty has no .java file"]);
}
