//! The little that must be known of Java source before it is compiled.

/// Its words and signs, without comments, strings and characters. A dotted name is one word.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$.".contains(character);
    std::iter::from_fn(move || {
        loop {
            text = text.trim_start();
            let first = text.chars().next()?;
            let skipped =
                [("//", "\n"), ("/*", "*/"), ("\"\"\"", "\"\"\""), ("\"", "\""), ("'", "'")];
            if let Some((open, close)) = skipped.iter().find(|(open, _)| text.starts_with(open)) {
                text = after(&text[open.len()..], close, first != '/');
                continue;
            }
            let length = text.find(|character| !is_in_word(character)).unwrap_or(text.len());
            let token;
            (token, text) = text.split_at(length.max(first.len_utf8()));
            return Some(token);
        }
    })
}

/// What follows the first `close`.
fn after<'a>(text: &'a str, close: &str, has_escapes: bool) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(close) {
            return rest;
        }
        match characters.next() {
            None => return "",
            Some('\\') if has_escapes => _ = characters.next(),
            Some(_) => {}
        }
    }
}

/// The word after each use of `keyword`.
fn named_by<'a>(text: &'a str, keyword: &'a str) -> impl Iterator<Item = &'a str> {
    tokens(text).zip(tokens(text).skip(1)).filter(move |pair| pair.0 == keyword).map(|pair| pair.1)
}

/// Whether a class in it implements `TetrisLogic`.
pub fn implements_logic(text: &str) -> bool {
    let mut is_in_list = false;
    tokens(text).any(|token| {
        is_in_list = token == "implements" || is_in_list && token != "{";
        is_in_list && token.rsplit('.').next() == Some("TetrisLogic")
    })
}

/// Whether it is a JUnit test, which the arena has no library for.
pub fn is_unit_test(text: &str) -> bool {
    tokens(text).any(|token| token.starts_with("org.junit.") || token.starts_with("junit."))
}

/// The package in which it expects the homework's classes: the one that it imports them from, or
/// else its own. Empty if it has none.
pub fn homework_package(text: &str) -> &str {
    let by_name = tokens(text).find_map(|token| token.strip_suffix(".TetrisLogic"));
    // A wildcard import is a word that ends in its dot.
    let by_wildcard = || {
        let mut packages = named_by(text, "import").filter_map(|name| name.strip_suffix('.'));
        packages.find(|name| name.to_lowercase().contains("tetris"))
    };
    by_name.or_else(by_wildcard).or_else(|| named_by(text, "package").next()).unwrap_or("")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_counts_as_implementing_the_interface() {
        for (text, expected) in [
            ("class A implements TetrisLogic{", true),
            ("class A implements\n Runnable, /* { */ hw.TetrisLogic {", true),
            ("class A { char c = '\"'; class B implements TetrisLogic {} }", true),
            ("// class A implements TetrisLogic {", false),
            ("class A { String s = \"\\\" implements TetrisLogic\"; }", false),
            ("class A implements Runnable { TetrisLogic logic; }", false),
            ("/* never closed: implements TetrisLogic", false),
            ("class Ä implements MyTetrisLogic { € }", false),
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
