//! Submissions to grade: the reference solutions, each with one slip, and right ones.

use std::fs;

use crate::support::checkout;

/// A name, the text to replace, what replaces it, and the property that must then fail.
pub type Slip = (&'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
pub const JAVA_SLIPS: &[Slip] = &[
    ("above", "top < 0 ||", "top < -1 ||", "top and floor"),
    ("floor", "piece.length > board.length", "piece.length >= board.length", "top and floor"),
    ("left", "left < 0", "left <= 0", "left and right edges"),
    ("right", "left + piece[0].length >", "left + piece.length >", "left and right edges"),
    ("ten_wide", "piece[0].length > board[0].length", "piece[0].length > 10", "left and right edges"),
    ("whole_box", "piece[row][column].isFilled() && ", "", "empty cells of the piece"),
    ("last_row", "row = 0; row < piece.length;", "row = 0; row < Math.min(3, piece.length);", "overlaps"),
    ("marks_board", "board[top + row][left + column].isFilled()) {", "board[top + row][left + column].isFilled()) { board[top][left] = new Cell();", "arguments left unchanged"),
    ("top_row", "row >= 0; row--", "row > 0; row--", "the top row"),
    ("one_row", "if (countFilled(board[row]) <", "if (into > row + 1 || countFilled(board[row]) <", "adjacent full rows"),
    ("four_rows", "if (countFilled(board[row]) <", "if (into > row + 4 || countFilled(board[row]) <", "adjacent full rows"),
    ("one_run", "if (countFilled(board[row]) <", "if (into > row + 1 && countFilled(board[row + 1]) < board[0].length || countFilled(board[row]) <", "non-adjacent full rows"),
    ("nearly_full", "< board[row].length) {", "< board[row].length - (board[row][0].isFilled() ? 0 : 1)) {", "one full row or none"),
    ("drops_empty", "if (countFilled(board[row]) <", "if (countFilled(board[row]) > 0 && countFilled(board[row]) <", "one full row or none"),
    ("null_cells", "emptyRow(board[0].length);", "new Cell[board[0].length];", "one full row or none"),
    ("shares_rows", "board[row].clone()", "board[row]", "a new board returned"),
    ("same_board", "while (into > 0) {", "if (into == 0) { return board; } while (into > 0) {", "a new board returned"),
    ("one_empty_row", "while (into > 0) {", "java.util.Arrays.fill(result, 0, into, emptyRow(board[0].length)); while (into < 0) {", "a new board returned"),
    ("in_place", "return result;", "System.arraycopy(TetrisFrame.cloneBoard(result), 0, board, 0, board.length); return result;", "arguments left unchanged"),
    ("no_fall", "while (isLegalPosition(", "if (isLegalPosition(", "a lower stack rated higher"),
    ("tunnels", "Cell[][] after =", "for (int r = row; r < board.length; r++) { if (isLegalPosition(board, piece, new Position(r, position.getColumn()))) { row = r; } } Cell[][] after =", "equal heights rated equally"),
    ("no_collapse", "height(collapseRows(after))", "height(after)", "height after collapsing"),
    ("no_copy", "TetrisFrame.cloneBoard(board);", "board;", "arguments left unchanged"),
    ("upside_down", "1.0 / (1 + h)", "h", "a lower stack rated higher"),
    ("whole_numbers", "1.0 / (1 + h)", "100 / (1 + h)", "a lower stack rated higher"),
    ("empty_is_worst", "1.0 / (1 + h)", "h == 0 ? 0 : 1.0 / h", "height after collapsing"),
    ("empty_is_nan", "1.0 / (1 + h)", "h / (double) (h * h)", "height after collapsing"),
    ("breaks_ties", "1.0 / (1 + h)", "1.0 / (1 + h) + 1e-9 * row", "equal heights rated equally"),
    ("next_piece", "1.0 / (1 + h)", "1.0 / (1 + h) + 1e-9 * nextPiece.length", "equal heights rated equally"),
];

#[rustfmt::skip]
pub const RHAI_SLIPS: &[Slip] = &[
    ("above", "top < 0 ||", "", "top and floor"),
    ("floor", "piece.height > board.height", "piece.height >= board.height", "top and floor"),
    ("left", "left < 0", "left < -1", "left and right edges"),
    ("right", "left + piece.width", "left + piece.height", "left and right edges"),
    ("corner", "if left < 0", "if top + left == 0 || left < 0", "corners of the board"),
    ("mirrored", "left + cell.column", "left + piece.width - 1 - cell.column", "empty cells of the piece"),
    ("last_row", "if board.is_filled(top", "if cell.row < 3 && board.is_filled(top", "overlaps"),
    ("top_row", "in 0..board.max_height", "in 0..min(board.max_height, board.height - 1)", "the top row"),
    ("one_row", "if is_full(board, row)", "if into == row + 1 && is_full(board, row)", "adjacent full rows"),
    ("one_run", "if is_full(board, row)", "if (into == row + 1 || is_full(board, row + 1)) && is_full(board, row)", "non-adjacent full rows"),
    ("stays_up", "{ continue; }", "{ into -= 1; continue; }", "one full row or none"),
    ("first_column", "if !board.is_filled(row", "if column > 0 && !board.is_filled(row", "one full row or none"),
    ("no_fall", "while is_legal", "if is_legal", "a lower stack rated higher"),
    ("no_collapse", "collapse_rows(board).max", "board.max", "height after collapsing"),
    ("whole_numbers", "1.0 / (1.0 + h)", "100 / (1 + h)", "a lower stack rated higher"),
    ("empty_throws", "1.0 / (1.0 + h)", "10000 / h", "height after collapsing"),
    ("breaks_ties", "1.0 / (1.0 + h)", "-h + position.row / 1e6", "equal heights rated equally"),
];

/// Under `tests/fixtures/homework/right`, beside the reference.
pub const RIGHT_JAVA: [&str; 4] = ["Bits", "Headroom", "Negative", "Percent"];

pub fn read(path: &str) -> String {
    fs::read_to_string(checkout(path)).unwrap()
}

pub fn java() -> String {
    read("plugins/homework/Solution.java")
}

pub fn rhai() -> String {
    read("plugins/homework/solution.rhai")
}

pub fn right_java(name: &str) -> String {
    read(&format!("tests/fixtures/homework/right/{name}.java"))
}

#[track_caller]
pub fn edited(source: &str, old: &str, new: &str) -> String {
    assert_eq!(source.matches(old).count(), 1, "`{old}` must be in the solution once");
    source.replace(old, new)
}

/// A solution of the challenge problem: the lowest stack, and the fewest holes, after both pieces.
pub fn java_challenge() -> String {
    let search = "if (nextPiece != null) {
            double best = -1e9;
            for (int column = 0; column < board[0].length; column++) {
                if (isLegalPosition(after, nextPiece, new Position(0, column))) {
                    best = Math.max(best, computeMoveQuality(collapseRows(after), nextPiece, new Position(0, column), null));
                }
            }
            return best + 2 * row + piece.length;
        }
        int holes = 0;
        for (int r = 1; r < after.length; r++) {
            for (int c = 0; c < after[r].length; c++) {
                holes += after[r - 1][c].isFilled() && !after[r][c].isFilled() ? 1 : 0;
            }
        }
        return row - 8 * holes - h;";
    edited(&java(), "return 1.0 / (1 + h);", search)
}
