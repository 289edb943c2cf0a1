//! Finds a drawing that has lost a row, or all of itself, because YAML took a `#` for a comment.

use tetris_common::problem::Place;

/// Far more than the drawings of a scenario take.
const MAX_LINES: usize = 2000;

/// Such a comment in the value of the key `pieces` at this place.
pub fn lost_in_comment(lines: &[&str], key: Place) -> Option<Place> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| line.trim_start().starts_with('-');
    let is_own = |line: &&&str| {
        line.trim().is_empty() || indent(line) + usize::from(is_item(line)) > key.column
    };
    let (first, below) = lines.get(key.line - 1..)?.split_first()?;
    let below: Vec<&str> = below.iter().take(MAX_LINES).take_while(is_own).copied().collect();
    let is_list = below.iter().any(|line| is_item(line));
    let (mut is_open, mut block_below) = (false, None);
    for (line, number) in [*first].into_iter().chain(below).zip(key.line..) {
        if block_below.is_some_and(|least| indent(line) > least || line.trim().is_empty()) {
            continue;
        }
        let (code, comment) = line.split_at(line.find(" #").map_or(line.len(), |at| at + 1));
        let starts_block = code.trim_end().trim_end_matches(['-', '+']).ends_with(['|', '>']);
        block_below = starts_block.then(|| indent(line).max(key.column));
        if let Some(last) = code.trim_end().trim_end_matches(',').chars().last() {
            // Any text in quotes is whole, and so is the name of a set.
            let is_quoted = code.matches(['"', '\'']).count() % 2 == 1;
            is_open = !is_quoted && ("#./-[".contains(last) || last == ':' && !is_list);
        }
        let (comment, is_row) = (comment.trim_end(), |row: &str| {
            row.len() <= 7 && row.chars().all(|one| "#.".contains(one))
        });
        if is_open && !comment.is_empty() && comment.split(['/', ',', ' ']).all(is_row) {
            return Some(Place {
                line: number,
                column: code.chars().count(),
                length: comment.len(),
            });
        }
    }
    None
}
