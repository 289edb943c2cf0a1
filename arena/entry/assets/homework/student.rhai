// Your homework. In this folder, `arena grade .` marks it, and `arena watch . --rules homework`
// shows it playing.
//
// Row 0 is the top, and a board can have any size. A piece is the smallest box around its filled
// cells, and its position is that box's top-left cell.

// Whether the piece is wholly on the board, and on no filled cell.
fn is_legal_position(board, piece, position) {
    // TODO: refuse a piece that is partly off the board, or on a filled cell.
    true
}

// A board of the same size without the full rows. The rows above them move down as they are.
fn collapse_rows(board) {
    // TODO: take out the full rows.
    board
}

// Rates letting the piece fall straight down from this legal position. Let h be the height of the
// highest filled cell once it has landed and full rows have collapsed, or 0 for an empty board.
// A lower h must be rated higher, and an equal h equally.
fn compute_move_quality(board, piece, position, next_piece) {
    // TODO: let the piece fall, and rate a lower stack higher.
    0.0
}
