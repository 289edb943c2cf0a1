//! `arena grade`, and students' solutions in automatic play.

mod course;
mod downloads;
mod gradebooks;
mod java;
mod machine;
mod marks;
mod mutations;
mod output;
mod submissions;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use self::submissions::{RHAI_MUTATIONS, edited, rhai};
use crate::support::{TestDir, assert_has, code_blocks, exact};

/// The rows of `arena grade ARGUMENTS --json`, by student.
#[track_caller]
fn grade(dir: &TestDir, arguments: &str) -> BTreeMap<String, Value> {
    let rows = dir.arena(&format!("grade {arguments} --json")).ok().json();
    let named = |row: &Value| (row["student"].as_str().unwrap().to_owned(), row.clone());
    rows.as_array().unwrap().iter().map(named).collect()
}

fn marks(row: &Value) -> [u64; 3] {
    ["is_legal_position", "collapse_rows", "compute_move_quality"]
        .map(|key| row[key].as_u64().unwrap())
}

fn notes(row: &Value) -> &str {
    row["notes"].as_str().unwrap_or_default()
}

fn total(row: &Value) -> u64 {
    row["total"].as_u64().unwrap()
}

#[test]
fn any_quality_that_orders_by_height_gets_full_marks() {
    let dir = TestDir::new();
    let qualities = ["1.0 / (1.0 + h)", "100.0 / h", "-h", "board.height - h", "exp(-10.0 * h)"];
    for (index, quality) in qualities.iter().enumerate() {
        dir.write(&format!("class/{index}.rhai"), edited(&rhai(), qualities[0], quality));
    }
    let rows = grade(&dir, "class --games 0");
    assert_eq!(
        rows.values().map(|row| (marks(row), notes(row))).collect::<Vec<_>>(),
        [([20, 25, 30], ""); 5]
    );
}

#[test]
fn the_starter_gets_no_marks_but_plays() {
    let dir = TestDir::new();
    dir.copy("arena/entry/assets/homework/student.rhai");
    let row = &grade(&dir, "student.rhai --games 1")["student"];
    assert_eq!(marks(row), [0, 0, 0]);
    assert!(row["mean"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_right_script_plays_the_games_of_the_reference() {
    let dir = TestDir::new();
    dir.write("ann.rhai", rhai());
    let games = dir.games("ann.rhai lowest --rules homework --games 1 --seed 7");
    assert_eq!(exact(&games[0]), exact(&games[1]));
    let row = &grade(&dir, "ann.rhai --games 1 --seed 7 --time 1h")["ann"];
    assert_eq!(
        [&row["mean"], &row["reference"]].map(Value::as_f64),
        [games[0]["points"].as_f64(); 2]
    );
}

#[test]
fn a_scripts_own_three_functions_drive_its_game() {
    let dir = TestDir::new();
    dir.write(
        "never.rhai",
        edited(&rhai(), "    true\n}\n\nfn collapse", "    false\n}\n\nfn collapse"),
    );
    dir.write(
        "throws.rhai",
        edited(&rhai(), "let h = collapse_rows(board).max_height;", "let h = 1;")
            .replace("let into =", "throw \"mine\"; let into ="),
    );
    let games = dir.games("never.rhai throws.rhai --rules homework --games 1");
    assert_has(games[0]["detail"].as_str().unwrap(), &["is_legal_position allows no move"]);
    assert_has(games[1]["detail"].as_str().unwrap(), &["mine"]);
}

#[test]
fn a_broken_script_loses_only_its_own_marks() {
    let dir = TestDir::new();
    let quality = |body| edited(&rhai(), "1.0 / (1.0 + h)", body);
    dir.write("class/fine.rhai", rhai());
    dir.write("class/hangs.rhai", quality("while h == 0 {} -h"));
    dir.write("class/lacks.rhai", edited(&rhai(), "fn compute_move_quality", "fn quality"));
    dir.write("class/syntax.rhai", "fn is_legal_position(board {");
    dir.write("class/throws.rhai", quality("throw \"oh\\nno\""));
    dir.write("class/zipped.zip", "PK");
    let rows = grade(&dir, "class --games 1 --max-pieces 3 --time 1h");
    for (student, expected, note) in [
        ("fine", [20, 25, 30], ""),
        ("lacks", [20, 25, 0], "compute_move_quality"),
        ("syntax", [0, 0, 0], "syntax.rhai"),
        ("throws", [20, 25, 0], "ended crashed"),
        ("zipped.zip", [0, 0, 0], "unpack"),
    ] {
        assert_eq!(marks(&rows[student]), expected, "{}", rows[student]);
        assert_has(notes(&rows[student]), &[note]);
    }
    assert!((65..75).contains(&total(&rows["hangs"])), "{}", rows["hangs"]);
    assert_has(notes(&rows["hangs"]), &["did not return"]);
    assert_eq!((&rows["fine"]["mean"], &rows["hangs"]["mean"]), (&json!(3.0), &Value::Null));
}

#[test]
fn the_manual_shows_what_the_grader_prints() {
    let dir = TestDir::new();
    dir.write("submissions/ann.rhai", rhai());
    for (student, mutation) in [("bo", "one_row"), ("cy", "floor")] {
        let (_, _, old, new, _) = RHAI_MUTATIONS.iter().find(|one| one.0 == mutation).unwrap();
        dir.write(&format!("submissions/{student}/student.rhai"), edited(&rhai(), old, new));
    }
    let shown = &code_blocks("docs/homework.md", "text")[0];
    let (command, output) = shown.strip_prefix("$ arena ").unwrap().split_once('\n').unwrap();
    assert_eq!(dir.arena(&format!("{command} --time 1h")).ok().stdout, output);
}

#[test]
fn the_csv_has_a_row_a_student_and_columns_for_the_teacher() {
    let dir = TestDir::new();
    dir.write("class/=cmd().rhai", rhai());
    let saved_by_windows = format!("\u{feff}{}", rhai().replace('\n', "\r\n"));
    dir.write(
        "class/Zoë K.RHAI",
        saved_by_windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
    );
    dir.write("class/README.txt", "not a submission");
    assert_eq!(
        dir.arena("grade class --games 0 --format csv").ok().stdout,
        "student,is_legal_position,collapse_rows,compute_move_quality,total,mean,reference,style,time_log,notes\n\
         '=cmd(),20,25,30,75,,,,,\n\
         Zoë K,20,25,30,75,,,,,\n"
    );
}

#[test]
fn paths_without_homework_are_refused() {
    let dir = TestDir::new();
    dir.write("empty/notes.txt", "");
    dir.arena("grade missing").refused(&["cannot read missing"]);
    dir.arena("grade empty").refused(&["no homework in empty", "TetrisLogic"]);
}
