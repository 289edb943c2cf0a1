//! Names the usual causes of text that is not the YAML that its writer meant.

use crate::problem::{Place, Problem};

pub const SPACE_AFTER_COLON: &str = "a key's colon needs a space after it";
pub const QUOTE_DRAWINGS: &str =
    "YAML takes a `#` after a space for a comment; put each drawing in quotes, as in \"##/##\"";

/// A parser's complaint at `place`, or the mistake that most likely led to it.
pub fn explain(text: &str, place: Place, complaint: &str) -> Problem {
    let read: Vec<&str> = text.lines().take(place.line).collect();
    let lines = || read.iter().enumerate().map(|(index, line)| (index + 1, *line));
    let at = |line, column| Place { line, column, length: 1 };

    let nearby = text.lines().zip(1..).skip(place.line.saturating_sub(2)).take(3);
    let tab = nearby.map(|(line, number)| (number, line)).find_map(|(number, line)| {
        let lead = line.split(|character| !matches!(character, ' ' | '\t')).next()?;
        lead.find('\t').filter(|_| lead.len() < line.len()).map(|column| at(number, column))
    });
    if let Some(place) = tab {
        return Problem::new(place, "YAML cannot be indented with a tab; use spaces");
    }
    let drawing = lines().rev().take(200).find_map(|(number, line)| {
        let (before, after) = line.split_once('#')?;
        let in_list = before.contains('[') && before.trim_end().ends_with(['[', ',']);
        let column = before.chars().count();
        (in_list && after.starts_with(['#', '.', '/', ',', ']'])).then(|| at(number, column))
    });
    if let Some(place) = drawing {
        return Problem::new(place, QUOTE_DRAWINGS);
    }
    let cramped = lines().rev().take(2).find_map(|(number, line)| {
        let (key, value) = line.split_once(':')?;
        let is_key = key.chars().all(|one| one.is_ascii_alphabetic() || " _-".contains(one));
        (is_key && value.starts_with(|one: char| !one.is_whitespace()))
            .then(|| at(number, key.len()))
    });
    if let Some(place) = cramped {
        return Problem::new(place, SPACE_AFTER_COLON);
    }

    let fix = if complaint.contains("escape") || complaint.contains("decimal number") {
        "a backslash in double quotes starts an escape, so use single quotes"
    } else if complaint.contains("expected ','") || complaint.contains("end of stream") {
        "close the bracket or quote above, or put a comma between the items"
    } else if read.last().is_some_and(|line| line.starts_with("```")) {
        "remove Markdown's fences, the lines of backquotes"
    } else if complaint.contains("unknown anchor") {
        "define the anchor above its alias, and put text that starts with `*` or `&` in quotes"
    } else if complaint.contains("alphabetic or numeric") {
        "put text that starts with `*` or `&` in quotes"
    } else {
        "check the indentation, brackets and quotes, and put text that has `: ` in quotes"
    };
    // A parser that ran off the end points past the last line.
    let place = if place.line > read.len() { at(read.len().max(1), 0) } else { place };
    Problem::new(place, format!("this is not valid YAML ({complaint}); {fix}"))
}
