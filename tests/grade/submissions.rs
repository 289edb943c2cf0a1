//! Submissions to grade: the reference solutions, mutations of them, and other correct ones.

use std::fs;
use std::io::Write;

use crate::support::checkout;

/// How much of a method a mistake spoils.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// It shows on few boards, or not in the answers.
    Rare,
    /// One kind of board is handled wrongly.
    Common,
    /// It spoils most of the answers.
    Basic,
    Constant,
}

use Size::*;

/// A name, a size, the text to replace, what replaces it, and words that the notes must have.
pub type Mutation = (&'static str, Size, &'static str, &'static str, &'static str);

const BOUNDS: &str = "if (top < 0 || top + piece.length > board.length) {
            return false;
        }
        if (left < 0 || left + piece[0].length > board[0].length) {";

#[rustfmt::skip]
pub const JAVA_MUTATIONS: &[Mutation] = &[
    ("above", Rare, "top < 0 ||", "top < -1 ||", "off-by-one at the top"),
    ("floor", Rare, "piece.length > board.length", "piece.length >= board.length", "off-by-one at the floor"),
    ("left", Rare, "left < 0", "left <= 0", "off-by-one at the left edge"),
    ("right", Rare, "left + piece[0].length >", "left + piece.length >", "swapped rows and columns"),
    ("ten_wide", Rare, "piece[0].length > board[0].length", "piece[0].length > 10", "assumes a board of 10 by 20"),
    ("no_sides", Common, "left < 0 || left + piece[0].length > board[0].length", "false", "the right edge is not checked"),
    ("no_bounds", Basic, BOUNDS, "if (false) {", "top and the floor are not checked"),
    ("swapped_position", Common, "top = position.getRow();\n        int left = position.getColumn();", "top = position.getColumn(), left = position.getRow();", "swapped rows and columns"),
    ("swapped_index", Common, "board[top + row][left + column]", "board[left + column][top + row]", "swapped rows and columns"),
    ("whole_box", Rare, "piece[row][column].isFilled() && ", "", " empty cells of the piece"),
    ("last_row", Rare, "row = 0; row < piece.length;", "row = 0; row < Math.min(3, piece.length);", " overlaps"),
    ("marks_board", Rare, "board[top + row][left + column].isFilled()) {", "board[top + row][left + column].isFilled()) { board[top][left] = new Cell();", " arguments left unchanged"),
    ("never_legal", Constant, "return true;", "return false;", "earns no marks"),
    ("always_legal", Constant, "int top = position.getRow();", "if (true) { return true; } int top = 0;", "earns no marks"),
    ("top_row", Rare, "row >= 0; row--", "row > 0; row--", "off-by-one at the top"),
    ("one_row", Common, "if (countFilled(board[row]) <", "if (into > row + 1 || countFilled(board[row]) <", "only the lowest full row"),
    ("four_rows", Rare, "if (countFilled(board[row]) <", "if (into > row + 4 || countFilled(board[row]) <", " non-adjacent full rows"),
    ("one_run", Common, "if (countFilled(board[row]) <", "if (into > row + 1 && countFilled(board[row + 1]) < board[0].length || countFilled(board[row]) <", " non-adjacent full rows"),
    ("nearly_full", Common, "< board[row].length) {", "< board[row].length - (board[row][0].isFilled() ? 0 : 1)) {", "off-by-one at the left edge"),
    ("stays_up", Common, "board[row].clone();", "board[row].clone(); } else { result[--into] = emptyRow(board[0].length);", "do not move down"),
    ("null_cells", Common, "emptyRow(board[0].length);", "new Cell[board[0].length];", "the new rows hold null"),
    ("twenty_rows", Rare, "Cell[][] result = new Cell[board.length][];", "Cell[][] result = new Cell[20][];", "assumes a board of 10 by 20"),
    ("square_rows", Common, "emptyRow(board[0].length);", "emptyRow(board.length);", "swapped rows and columns"),
    ("shares_rows", Rare, "board[row].clone()", "board[row]", "shared rows"),
    ("same_board", Rare, "while (into > 0) {", "if (into == 0) { return board; } while (into > 0) {", " a new board returned"),
    ("one_empty_row", Rare, "while (into > 0) {", "java.util.Arrays.fill(result, 0, into, emptyRow(board[0].length)); while (into < 0) {", "shared rows"),
    ("in_place", Rare, "return result;", "System.arraycopy(result, 0, board, 0, board.length); return board;", " arguments left unchanged"),
    ("never_collapses", Constant, "return result;", "return TetrisFrame.cloneBoard(board);", "earns no marks"),
    ("skips_top_row", Rare, "int top = 0;", "int top = 1;", "off-by-one at the top"),
    ("no_fall", Basic, "while (isLegalPosition(", "if (isLegalPosition(", "falls only one row"),
    ("tunnels", Basic, "Cell[][] after =", "for (int r = row; r < board.length; r++) { if (isLegalPosition(board, piece, new Position(r, position.getColumn()))) { row = r; } } Cell[][] after =", " equal heights rated equally"),
    ("no_collapse", Common, "height(collapseRows(after))", "height(after)", " height after collapsing"),
    ("no_copy", Common, "TetrisFrame.cloneBoard(board);", "board;", " arguments left unchanged"),
    ("shallow_copy", Common, "TetrisFrame.cloneBoard(board);", "board.clone();", "shared rows"),
    ("upside_down", Basic, "1.0 / (1 + h)", "h", "the order is reversed"),
    ("hundredths", Common, "1.0 / (1 + h)", "100 / (1 + h)", "integer division"),
    ("integer_division", Basic, "1.0 / (1 + h)", "1 / (1 + h)", "integer division"),
    ("empty_is_worst", Rare, "1.0 / (1 + h)", "h == 0 ? 0 : 1.0 / h", "an empty board"),
    ("empty_is_nan", Rare, "1.0 / (1 + h)", "h / (double) (h * h)", "an empty board"),
    ("breaks_ties", Common, "1.0 / (1 + h)", "1.0 / (1 + h) + 1e-9 * row", " equal heights rated equally"),
    ("next_piece", Rare, "1.0 / (1 + h)", "1.0 / (1 + h) + 1e-9 * nextPiece.length", " equal heights rated equally"),
    ("flat", Constant, "1.0 / (1 + h)", "0.5", "earns no marks"),
];

#[rustfmt::skip]
pub const RHAI_MUTATIONS: &[Mutation] = &[
    ("above", Rare, "top < 0 ||", "", " top and floor"),
    ("floor", Rare, "piece.height > board.height", "piece.height >= board.height", " top and floor"),
    ("left", Rare, "left < 0", "left < -1", " left and right edges"),
    ("right", Rare, "left + piece.width", "left + piece.height", " left and right edges"),
    ("corner", Rare, "if left < 0", "if top + left == 0 || left < 0", " corners of the board"),
    ("mirrored", Common, "left + cell.column", "left + piece.width - 1 - cell.column", " empty cells of the piece"),
    ("last_row", Rare, "if board.is_filled(top", "if cell.row < 3 && board.is_filled(top", " overlaps"),
    ("top_row", Rare, "in 0..board.max_height", "in 0..min(board.max_height, board.height - 1)", "off-by-one at the top"),
    ("one_row", Common, "if is_full(board, row)", "if into == row + 1 && is_full(board, row)", " adjacent full rows"),
    ("one_run", Common, "if is_full(board, row)", "if (into == row + 1 || is_full(board, row + 1)) && is_full(board, row)", " non-adjacent full rows"),
    ("stays_up", Common, "{ continue; }", "{ into -= 1; continue; }", " one full row or none"),
    ("first_column", Common, "if !board.is_filled(row", "if column > 0 && !board.is_filled(row", " one full row or none"),
    ("no_fall", Basic, "while is_legal", "if is_legal", " a lower stack rated higher"),
    ("no_collapse", Common, "collapse_rows(board).max", "board.max", " height after collapsing"),
    ("whole_numbers", Common, "1.0 / (1.0 + h)", "100 / (1 + h)", "integer division"),
    ("empty_throws", Rare, "1.0 / (1.0 + h)", "10000 / h", " height after collapsing"),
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

/// A file or folder as a student or a course system sent it.
pub fn as_sent(path: &str) -> String {
    let path = checkout("tests/fixtures/homework/as-sent").join(path);
    shlex::try_quote(path.to_str().unwrap()).unwrap().into_owned()
}

/// The bytes of a zip file.
pub fn zipped<'a>(files: impl IntoIterator<Item = (&'a str, &'a [u8])>) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A script that is quick to mark, for tests that are about files. It gets 20 marks.
pub fn short_script() -> String {
    let solution = rhai();
    solution[..solution.find("fn collapse_rows").unwrap()].to_owned()
}
