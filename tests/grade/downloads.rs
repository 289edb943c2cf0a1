//! Course downloads and folders: one row for each student, and no file lost.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::submissions::{as_sent, edited, java, short_script, zipped};
use super::{grade, notes, total};
use crate::support::{TestDir, assert_has, checkout};

/// Grades these files as a folder and as a zip file, which must give the same rows.
fn graded(files: &[(&str, &[u8])], flags: &str) -> BTreeMap<String, Value> {
    let dir = TestDir::new();
    files.iter().for_each(|(name, bytes)| drop(dir.write(&format!("class/{name}"), bytes)));
    // Blackboard's name for a download looks like the name of a file in Canvas's.
    dir.write("gradebook_131_2026_HW9.zip", zipped(files.iter().copied()));
    let rows = grade(&dir, &format!("class --games 0 {flags}"));
    assert_eq!(grade(&dir, &format!("gradebook_131_2026_HW9.zip --games 0 {flags}")), rows);
    rows
}

fn totals(rows: &BTreeMap<String, Value>) -> Vec<(&str, u64)> {
    rows.iter().map(|(student, row)| (student.as_str(), total(row))).collect()
}

fn files(row: &Value) -> &str {
    row["files"].as_str().unwrap()
}

#[test]
#[ignore = "needs a JDK"]
fn a_canvas_download_of_ten_students_gives_ten_rows() {
    let rows = grade(&TestDir::new(), &format!("{} --games 0", as_sent("canvas")));
    let found: Vec<_> = rows.values().map(total).collect();
    assert_eq!(found, [75, 65, 72, 75, 75, 75, 75, 75, 75, 0], "{rows:#?}");
    for (index, row) in rows.values().enumerate() {
        assert_eq!(
            (&row["id"], &row["late"]),
            (&json!((12345 + index).to_string()), &json!(index == 2))
        );
    }
    assert_has(notes(&rows["studenta"]), &["Graded Tetris-1.java, the latest of 2"]);
    assert_has(notes(&rows["studentb"]), &["integer division"]);
    assert_has(notes(&rows["studentj"]), &["Found: Tetris.pdf"]);
    for entry in std::fs::read_dir(checkout("tests/fixtures/homework/as-sent/canvas")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap().replace("_LATE", "");
        let parts: Vec<_> = name.splitn(4, '_').collect();
        assert_has(files(&rows[parts[0]]), &[parts[3]]);
    }
}

#[test]
fn canvas_namesakes_stay_apart_and_the_latest_upload_counts() {
    let (script, broken) = (short_script().into_bytes(), b"fn is_legal_position(a, b, c) { true }");
    let inner = zipped([("hw/a.rhai", &script[..])]);
    let rows = graded(
        &[
            ("leeann_7_99_a.rhai", broken),
            ("leeann_7_100_a-1.rhai", &script),
            ("leeann_LATE_8_101_my_hw 2.zip", &inner),
            ("libo_9_text.html", b"<p>Sorry</p>"),
            ("wucy_10_102_hw.zip", b"PK"),
            ("yudi_11_103_a.rhai~", b""),
        ],
        "",
    );
    assert_eq!(
        totals(&rows),
        [("leeann (7)", 20), ("leeann (8)", 20), ("libo", 0), ("wucy", 0), ("yudi", 0)]
    );
    assert_eq!(files(&rows["leeann (7)"]), "a-1.rhai (graded), a.rhai (an earlier attempt)");
    assert_has(notes(&rows["leeann (8)"]), &["Handed in late."]);
    assert_has(notes(&rows["wucy"]), &["hw.zip cannot be unpacked"]);
}

#[test]
fn a_moodle_download_is_read_with_or_without_folders() {
    let script = short_script().into_bytes();
    let inner = zipped([("a.rhai", &script[..])]);
    let rows = graded(
        &[
            ("Ann Lee_11_assignsubmission_file/a.rhai", &script),
            ("Ann Lee_11_assignsubmission_onlinetext/onlinetext.html", b""),
            ("Zoë K_12_assignsubmission_file_/hw.zip", &inner),
            ("Bo Li_13_assignsubmission_file_my_hw.rhai", &script),
            ("Cy Wu_14_assignsubmission_file_/essay.pdf", b""),
        ],
        "",
    );
    assert_eq!(totals(&rows), [("Ann Lee", 20), ("Bo Li", 20), ("Cy Wu", 0), ("Zoë K", 20)]);
    assert_eq!(rows["Zoë K"]["id"], "12");
    let alone = graded(&[("Ann Lee_11_assignsubmission_file/a.rhai", &script)], "");
    assert_eq!(totals(&alone), [("Ann Lee", 20)]);
}

#[test]
fn a_blackboard_download_is_graded_by_the_latest_attempt() {
    let script = short_script().into_bytes();
    let rows = graded(
        &[
            ("HW_9_a_lee_attempt_2026-02-27-10-00-00.txt", b"Name: Ann Lee (a_lee)\r\n"),
            (
                "HW_9_a_lee_attempt_2026-02-27-10-00-00_z.rhai",
                b"fn is_legal_position(a, b, c) { true }",
            ),
            ("HW_9_a_lee_attempt_2026-03-02-00-00-01_my_hw.rhai", &script),
            ("HW_9_bo_attempt_2026-03-01-23-59-59_a.rhai", &script),
            ("HW_9_bo_attempt_2026-03-05-09-00-00_log.txt", b"3 hours"),
            ("HW_9_cy_attempt_2026-03-01-08-00-00.txt", b"Name: Cy Wu (cy)\r\n"),
        ],
        "--due 2026-03-01",
    );
    assert_eq!(totals(&rows), [("a_lee", 20), ("bo", 20), ("cy", 0)]);
    assert_eq!(
        rows.values().map(|row| row["late"].as_bool().unwrap()).collect::<Vec<_>>(),
        [true, false, false]
    );
    assert_has(notes(&rows["bo"]), &["an earlier attempt was graded"]);
    TestDir::new().arena("grade . --due 01/03/2026").refused(&["--due", "2026-03-01"]);
}

#[test]
fn folders_and_archives_are_divided_by_student() {
    let script = short_script().into_bytes();
    let inner = zipped([("hw/a.rhai", &script[..]), ("hw/old/a.rhai", b"")]);
    let rows = graded(&[("ann.zip", &inner), ("bo.zip", &inner), ("cy.pdf", b"")], "");
    assert_eq!(totals(&rows), [("ann", 20), ("bo", 20), ("cy.pdf", 0)]);
    let rows = graded(&[("ann/a.rhai", &script), ("bo/essay.pdf", b"")], "");
    assert_eq!(totals(&rows), [("ann", 20), ("bo", 0)]);
    let rows = graded(
        &[
            ("ann/a.rhai", b""),
            ("ann/a (1).rhai", &script),
            ("ann/IMG_2026_11_12.png", b""),
            ("tue/bo.rhai", b""),
            ("tue/cy.rhai", b""),
        ],
        "",
    );
    assert_eq!(totals(&rows), [("ann", 20), ("tue/bo", 0), ("tue/cy", 0)]);
}

#[test]
fn a_file_that_belongs_to_nobody_is_reported() {
    let dir = TestDir::new();
    dir.write("class/leeann_7_99_a.rhai", "");
    dir.write("class/roster.csv", "");
    assert_has(
        &dir.arena("grade class --games 0").ok().stderr,
        &["roster.csv belongs to no student"],
    );
}

#[test]
#[ignore = "needs a JDK"]
fn helpers_come_from_the_students_own_latest_files_in_any_package() {
    let dir = TestDir::new();
    let solution = format!(
        "package hw; import hw.util.Rate;\n{}",
        edited(&java(), "1.0 / (1 + h)", "Rate.of(h)")
    );
    let helper = |value| {
        format!(
            "package hw.util; public class Rate {{ public static double of(int h) {{ return {value}; }} }}"
        )
    };
    dir.write("class/ann_1_10_Solution.java", &solution);
    dir.write("class/ann_1_11_Rate.java", helper("0"));
    dir.write("class/ann_1_12_Rate-1.java", helper("-h"));
    dir.write("class/bo_2_13_Solution.java", &solution);
    dir.write("class/cy_3_14_All.txt", format!("{}\nclass Cell {{ broken }}", java()));
    let rows = grade(&dir, "class --games 0");
    assert_eq!(totals(&rows), [("ann", 75), ("bo", 0), ("cy", 75)], "{rows:#?}");
    assert_has(notes(&rows["bo"]), &["does not compile", "Solution.java:1"]);
}
