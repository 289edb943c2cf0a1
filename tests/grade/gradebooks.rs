//! Each mark reaches its own student in the course system, or the student is named in an error.

use super::submissions::short_script;
use super::{grade, total};
use crate::support::{Ran, TestDir, assert_has};

const CANVAS: &str =
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Tetris (12),Current Score
    Points Possible,,,,,10,75,(read only)
\"Lee, Ann\",7,s7,alee,A,9,,90
\"Li, Bo\",8,s8,bli,A,=1+1,33,80
\"Wu, Cy\",2,s2,cwu,A,7,,70
";
const MOODLE: &str = "\u{feff}Identifier,Full name,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments\r
Participant 11,\"Ann O’Lee (née K, jr)\",Red,,75.00,-,Well done\r
Participant 12,Bo Li,Blue,5.00,75.00,\"Monday, 2 March 2026, 9:00 AM\",\"two\nlines\"\r
Participant 13,Cy Wu,Blue,,75.00,-,\r
";

/// Each of these files holds a solution that earns 20 marks.
fn class(files: &[&str]) -> TestDir {
    let dir = TestDir::new();
    files.iter().for_each(|file| drop(dir.write(&format!("class/{file}"), short_script())));
    dir
}

fn fill(dir: &TestDir, download: impl AsRef<[u8]>, flags: &str) -> Ran {
    dir.write("marks.csv", download);
    dir.arena(&format!("grade class --games 0 --gradebook marks.csv {flags}"))
}

#[test]
fn a_canvas_gradebook_changes_in_one_column_alone() {
    let dir = class(&["leeann_7_99_a.rhai", "team_2_8_100_a.rhai"]);
    fill(&dir, CANVAS.replace(",2,s2", ",9,s9"), "").ok();
    let filled = CANVAS.replace(",9,,", ",9,20,").replace(",33,", ",20,");
    assert_eq!(dir.read("marks.csv"), filled.replace(",2,s2", ",9,s9"));

    let dir = class(&["leeann_7_99_a.rhai"]);
    fill(&dir, CANVAS, "--assignment essay").ok();
    assert_eq!(dir.read("marks.csv"), CANVAS.replace(",9,,", ",20,,"));
    fill(&dir, CANVAS, "--assignment quiz").refused(&["`Essay (11)`, `Tetris (12)`"]);
}

#[test]
fn a_new_canvas_gradebook_has_the_ids_of_the_files() {
    let dir = class(&["=cmd()_7_99_a.rhai"]);
    let flags = "--games 0 --assignment 'HW 9' --gradebook marks.csv --format canvas";
    let printed = dir.arena(&format!("grade class {flags}")).ok().stdout;
    assert_eq!(
        printed,
        "Student,ID,SIS User ID,SIS Login ID,Section,HW 9\nPoints Possible,,,,,75\n'=cmd(),7,,,,20\n"
    );
    assert_eq!(dir.read("marks.csv"), printed);
}

#[test]
fn an_anonymous_student_is_one_row_with_all_their_files() {
    let dir = class(&["anon_Qx7pK_9001_a.rhai", "LATE_anon_12345_9003_a.rhai"]);
    dir.write("class/anon_Qx7pK_9002_notes.txt", "");
    let rows = grade(&dir, "class --games 0");
    let found: Vec<_> = rows.iter().map(|(name, row)| (&**name, total(row))).collect();
    assert_eq!(found, [("anon_12345", 20), ("anon_Qx7pK", 20)]);
    fill(&dir, CANVAS, "").refused(&["anon_Qx7pK", "anonymously"]);
}

#[test]
fn a_moodle_worksheet_keeps_its_other_cells_and_a_group_is_not_taken_for_a_student() {
    let ann = "Ann O’Lee (née K, jr)_11_assignsubmission_file";
    let dir = class(&[&format!("{ann}/a.rhai")]);
    fill(&dir, MOODLE, "--feedback out").ok();
    assert_eq!(dir.read("marks.csv"), MOODLE.replace("Red,,", "Red,20,"));
    assert_has(&dir.names("out")[0], &[ann]);

    // The group's id is also Ann's.
    let dir = class(&["Blue_11_assignsubmission_file/a.rhai"]);
    fill(&dir, MOODLE, "").ok();
    assert_eq!(
        dir.read("marks.csv"),
        MOODLE.replace("5.00,75", "20,75").replace("Blue,,", "Blue,20,")
    );
    dir.arena("grade class --games 0 --format moodle").refused(&["grading worksheet"]);
}

#[test]
fn a_blackboard_download_is_filled_in_its_own_encoding() {
    let utf16 = |mark: &str| -> Vec<u8> {
        let text = format!(
            "\u{feff}Last Name\tFirst Name\tUsername\tTetris [Total Pts: 75 Score] |901\n\
             Lée\tAnn\talee\t{mark}\nLi\tBo\tbli\t\n"
        );
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let dir = class(&["HW_ALee_attempt_2026-03-01-08-00-00_a.rhai"]);
    fill(&dir, utf16("Needs Grading"), "").ok();
    assert_eq!(dir.bytes("marks.csv"), utf16("20"));
    dir.arena("grade class --games 0 --format blackboard").refused(&["worth 0 points"]);
}

#[test]
fn a_student_who_cannot_be_matched_with_certainty_is_named_and_the_file_is_kept() {
    for (file, download, words) in [
        ("nobody_77_99_a.rhai", CANVAS, ["nobody", "the id 77"]),
        ("team_2_8_100_a.rhai", CANVAS, ["team", "several rows"]),
        ("Di Yu_12_assignsubmission_file/a.rhai", MOODLE, ["Di Yu", "no row"]),
        ("leeann_11_99_a.rhai", MOODLE, ["Canvas", "Moodle"]),
        (
            "Bo Li_12_assignsubmission_file/a.rhai",
            &MOODLE.replace("75.00", "10.00"),
            ["Bo Li", "maximum"],
        ),
        ("leeann_7_99_a.rhai", "my,own\nnotes,here\n", ["marks.csv", "untouched"]),
    ] {
        let dir = class(&[file]);
        fill(&dir, download, "").refused(&words);
        assert_eq!(dir.read("marks.csv"), download);
    }
}
