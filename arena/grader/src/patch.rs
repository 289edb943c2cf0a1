//! Puts correct methods in place of a student's wrong ones.
//!
//! A quality function usually calls the other two methods. It is marked on a patched copy as well,
//! so that a mistake is penalised only once.

use tetris_entry::homework::definitions;
use tetris_entry::java::tokens;

use super::case::{Language, Method};

const RHAI_REFERENCE: &str = r"
fn arena_is_legal_position(board, piece, position) {
    if position.row < 0 || position.row + piece.height > board.height { return false; }
    if position.column < 0 || position.column + piece.width > board.width { return false; }
    for cell in piece.cells {
        if board.is_filled(position.row + cell.row, position.column + cell.column) { return false; }
    }
    true
}

fn arena_collapse_rows(board) {
    let result = new_board(board.width, board.height);
    let into = board.height;
    for level in 0..board.max_height {
        let row = board.height - 1 - level;
        let column = 0;
        while column < board.width && board.is_filled(row, column) { column += 1; }
        if column == board.width { continue; }
        into -= 1;
        for column in 0..board.width { result.set(into, column, board.is_filled(row, column)); }
    }
    result
}
";

/// The source, in which each of these methods begins by returning the correct answer. Its lines
/// keep their numbers.
pub fn patched(source: &str, methods: &[Method], language: Language) -> String {
    let (words, mut insertions) = (tokens(source), Vec::new());
    for &method in methods {
        let (name, count) =
            (method.name_in(language), if method == Method::CollapseRows { 1 } else { 3 });
        for definition in definitions(source, &words, name) {
            let (owner, is_overload) = match language {
                Language::Java => {
                    let has = |at: usize, class| {
                        definition.parameters.get(at).is_none_or(|one| one.contains(&class))
                    };
                    ("tetrisarena.Reference.", !has(0, "Cell") || !has(2, "Position"))
                }
                Language::Rhai => ("arena_", false),
            };
            let names = definition
                .parameters
                .iter()
                .filter_map(|one| one.iter().rfind(|word| !matches!(**word, "[" | "]")));
            let names: Vec<_> = names.copied().collect();
            if names.len() == count && !is_overload {
                insertions.push((
                    definition.body,
                    format!(" if (true) {{ return {owner}{name}({}); }}", names.join(", ")),
                ));
            }
        }
    }
    insertions.sort();
    let mut patched = source.to_owned();
    insertions.iter().rev().for_each(|(at, text)| patched.insert_str(*at, text));
    if language == Language::Rhai && !methods.is_empty() {
        patched += RHAI_REFERENCE;
    }
    patched
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_assignments_method_is_patched() {
        let overload = "int[][] collapseRows(int[][] a) { }";
        let source = format!("{overload} Cell[][] collapseRows(final Cell b[][]) {{ }}");
        assert_eq!(
            patched(&source, &[Method::CollapseRows], Language::Java),
            format!(
                "{overload} Cell[][] collapseRows(final Cell b[][]) {{ if (true) {{ return \
                 tetrisarena.Reference.collapseRows(b); }} }}"
            )
        );
    }
}
