//! The little that must be known of Java source before it is compiled.

use crate::build::java::tokens;

/// Whether a class in it implements `TetrisLogic`.
pub fn implements_logic(text: &str) -> bool {
    let mut is_in_list = false;
    tokens(text).into_iter().any(|token| {
        is_in_list = token == "implements" || is_in_list && token != "{";
        is_in_list && token == "TetrisLogic"
    })
}

/// The package in which it expects the homework's classes: the one that it imports them from, or
/// else its own. Empty if it has none.
pub fn homework_package(text: &str) -> String {
    let tokens = tokens(text);
    let statements = || tokens.split(|token| *token == ";");
    let imported = statements().find_map(|statement| match statement {
        ["import", "static", ..] => None,
        ["import", name @ .., ".", "TetrisLogic"] => Some(name.concat()),
        ["import", name @ .., ".", "*"] => {
            Some(name.concat()).filter(|name| name.ends_with("tetris"))
        }
        _ => None,
    });
    let own =
        || statements().find_map(|statement| Some(statement.strip_prefix(&["package"])?.concat()));
    imported.or_else(own).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_counts_as_implementing_the_interface() {
        for (text, expected) in [
            ("class A implements TetrisLogic{", true),
            ("class A implements\n Runnable, /* { */ hw.TetrisLogic {", true),
            ("// class A implements TetrisLogic {", false),
            ("class A implements Runnable { TetrisLogic logic; }", false),
            ("class A implements MyTetrisLogic {}", false),
        ] {
            assert_eq!(implements_logic(text), expected, "{text}");
        }
    }

    #[test]
    fn the_classes_go_where_the_student_looks_for_them() {
        for (text, expected) in [
            ("class A {}", ""),
            ("// package old;\nclass A {}", ""),
            ("/** Mine. */ package cs1.hw4 ; import java.util.*;", "cs1.hw4"),
            ("package alice; import course.TetrisLogic;", "course"),
            ("package alice; import java.util.*; import cs1.tetris.*;", "cs1.tetris"),
            ("package hw; import static hw.TetrisFrame.*;", "hw"),
        ] {
            assert_eq!(homework_package(text), expected, "{text}");
        }
    }
}
