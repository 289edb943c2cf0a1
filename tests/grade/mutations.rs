//! Small mutations of the correct solutions, and the order of their marks.

use std::collections::BTreeMap;

use serde_json::Value;

use super::submissions::{JAVA_MUTATIONS, Mutation, RHAI_MUTATIONS, Size, edited, java, rhai};
use super::{grade, marks, notes, total};
use crate::support::{TestDir, assert_has};

/// Each mutation costs marks in one method only, as many as its size calls for, with the right words.
fn graded(solution: &str, extension: &str, mutations: &[Mutation]) -> BTreeMap<String, Value> {
    let dir = TestDir::new();
    for (name, _, old, new, _) in mutations {
        dir.write(&format!("class/{name}.{extension}"), edited(solution, old, new));
    }
    let rows = grade(&dir, "class --games 0");
    assert_eq!(rows.len(), mutations.len());
    for (name, size, _, _, words) in mutations {
        let row = &rows[*name];
        let full = marks(row).into_iter().zip([20, 25, 30]).filter(|(marks, worth)| marks == worth);
        assert_eq!(full.count(), 2, "{row}");
        let totals = match size {
            Size::Rare => 72..=74,
            Size::Common => 69..=73,
            Size::Basic => 60..=69,
            Size::Constant => 45..=55,
        };
        assert!(totals.contains(&total(row)), "{size:?}: {row}");
        assert_has(notes(row), &[words, " ["]);
    }
    rows
}

#[test]
#[ignore = "needs a JDK"]
fn the_marks_of_mutated_classes_follow_the_size_of_the_mistake() {
    assert!(JAVA_MUTATIONS.len() >= 30);
    let rows = graded(&java(), "java", JAVA_MUTATIONS);
    for worsening in [
        &["above", "no_sides", "no_bounds", "never_legal"][..],
        &["floor", "swapped_position", "always_legal"],
        &["four_rows", "one_row", "never_collapses"],
        &["top_row", "stays_up", "never_collapses"],
        &["skips_top_row", "no_collapse", "upside_down", "flat"],
        &["hundredths", "integer_division", "flat"],
    ] {
        let totals: Vec<_> = worsening.iter().map(|name| total(&rows[*name])).collect();
        assert!(totals.is_sorted_by(|a, b| a > b), "{worsening:?}: {totals:?}");
    }
}

#[test]
fn the_marks_of_mutated_scripts_follow_the_size_of_the_mistake() {
    graded(&rhai(), "rhai", RHAI_MUTATIONS);
}
