//! Short forms of names, for places where a whole name does not fit.

use std::collections::HashMap;

use tetris_engine::standings::Standing;

/// A label for each name. Those that would look alike start with their place in the list.
pub fn distinct<'a>(names: impl IntoIterator<Item = &'a str>, columns: usize) -> Vec<String> {
    let short: Vec<_> =
        names.into_iter().map(|name| tetris_common::width::shortened(name, columns)).collect();
    let mut counts = HashMap::new();
    for label in &short {
        *counts.entry(label).or_insert(0) += 1;
    }
    let label = |(index, label): (usize, &String)| match counts[label] {
        1 => label.clone(),
        _ => format!("{}. {label}", index + 1),
    };
    short.iter().enumerate().map(label).collect()
}

pub fn of_rows(rows: &[Standing<'_>], columns: usize) -> Vec<String> {
    distinct(rows.iter().map(|row| row.contestant.name.as_str()), columns)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_differ_anywhere_get_different_labels() {
        let names = ["aaaa-1-zzzz", "aaaa-2-zzzz", "aaaa-1-zzzy", "b"];
        assert_eq!(distinct(names, 7), ["1. aaa…zzz", "2. aaa…zzz", "aaa…zzy", "b"]);
    }
}
