//! Splits source into words and signs: enough to see what a file declares and what it uses.

/// How a language writes comments and strings.
pub struct Syntax {
    /// What opens and what closes each, the longer opening first.
    pub skipped: &'static [(&'static str, &'static str)],
    /// Whether a backslash in quotes takes the next character with it.
    pub has_escapes: bool,
}

/// The words and signs outside comments and strings.
pub fn split<'a>(text: &'a str, syntax: &Syntax) -> Vec<&'a str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$".contains(character);
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        if let Some((opening, closing)) =
            syntax.skipped.iter().find(|pair| rest.starts_with(pair.0))
        {
            rest = after(&rest[opening.len()..], closing, syntax.has_escapes && opening == closing);
        } else {
            let word = rest.find(|character| !is_in_word(character)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push(token);
            rest = after;
        }
        rest = rest.trim_start();
    }
    tokens
}

/// Whether these tokens follow each other somewhere.
pub fn contains(tokens: &[&str], run: &[&str]) -> bool {
    tokens.windows(run.len()).any(|window| window == run)
}

/// Whether a word is in a list that is separated by spaces.
pub fn is_listed(list: &str, word: &str) -> bool {
    // The first test is the quick one, and most words fail it.
    list.contains(word) && list.split(' ').any(|listed| listed == word)
}

/// Where a slice of `text` lies in it.
pub fn range_in(text: &str, part: &str) -> std::ops::Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn after<'a>(text: &'a str, closing: &str, has_escapes: bool) -> &'a str {
    let mut characters = text.chars();
    loop {
        if let Some(rest) = characters.as_str().strip_prefix(closing) {
            return rest;
        }
        match characters.next() {
            None => return "",
            // An apostrophe may stand alone, as in `#error don't` and `1'000`.
            Some('\n') if closing == "'" => return characters.as_str(),
            Some('\\') if has_escapes => drop(characters.next()),
            Some(_) => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const C_LIKE: Syntax = Syntax { skipped: &[("/*", "*/"), ("\"", "\"")], has_escapes: true };

    proptest! {
        #![proptest_config(crate::seeded::cases(256))]

        #[test]
        fn comments_and_strings_only_separate_tokens(
            parts in prop::collection::vec(("[a-zé_]{1,5}|[;{€]", r#" |/\*[a-z€"\\ ]{0,6}\*/|"([a-z€*/]|\\["\\]){0,6}""#), 0..20)
        ) {
            let text: String = parts.iter().map(|(token, gap)| format!("{token}{gap}")).collect();
            let expected: Vec<_> = parts.iter().map(|(token, _)| token).collect();
            prop_assert_eq!(split(&text, &C_LIKE), expected);
        }
    }
}
