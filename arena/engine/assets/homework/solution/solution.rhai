// The homework's reference solution.

fn is_legal_position(board, piece, position) {
    let top = position.row;
    let left = position.column;
    if top < 0 || top + piece.height > board.height { return false; }
    if left < 0 || left + piece.width > board.width { return false; }
    for cell in piece.cells {
        if board.is_filled(top + cell.row, left + cell.column) { return false; }
    }
    true
}

fn collapse_rows(board) {
    let result = new_board(board.width, board.height);
    let into = board.height;
    for level in 0..board.max_height {
        let row = board.height - 1 - level;
        if is_full(board, row) { continue; }
        into -= 1;
        for column in 0..board.width {
            result.set(into, column, board.is_filled(row, column));
        }
    }
    result
}

fn compute_move_quality(board, piece, position, next_piece) {
    while is_legal_position(board, piece, new_position(position.row + 1, position.column)) {
        position.row += 1;
    }
    board.add_piece(piece, position);
    let h = collapse_rows(board).max_height;
    1.0 / (1.0 + h)
}

fn is_full(board, row) {
    for column in 0..board.width {
        if !board.is_filled(row, column) { return false; }
    }
    true
}
