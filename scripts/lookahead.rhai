// The homework's challenge: a quality function that uses the next piece.
// It plays the same games as the builtin `lookahead`.

fn of_move(after) {
    after.eroded_cells - after.landing_height
}

fn of_board(board) {
    -(board.row_transitions + board.column_transitions + 4 * board.holes + board.wells)
}

fn compute_move_quality(board, piece, position, next_piece) {
    let after = board.after(piece, position);
    // Looking ahead costs some thirty times as much, so it waits until the board is half full.
    if next_piece == () || 2 * board.max_height < board.height {
        return of_move(after) + of_board(after);
    }
    let best = -1e9;
    for next in after.candidates(next_piece) {
        if !next.tops_out {
            best = max(best, of_move(next.after) + of_board(next.after));
        }
    }
    of_move(after) + best
}
