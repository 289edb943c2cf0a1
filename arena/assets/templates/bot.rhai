// Every way to place the piece is rated by the board that it leaves, and the best is played.
// These weights are Pierre Dellacherie's. `arena tune .` in this folder looks for better ones.
//
// There are also hole_depth, rows_with_holes, diversity, max_height, aggregate_height, bumpiness
// and rows_cleared.

fn weights() {
    #{
        landing_height: -1.0,
        eroded_cells: 1.0,
        row_transitions: -1.0,
        column_transitions: -1.0,
        holes: -4.0,
        wells: -1.0,
    }
}

// For more than a weighted sum, uncomment this. It then plays instead, compiled to native code.
//
// fn compute_move_quality(board, piece, position, next_piece) {
//     let after = board.after(piece, position);
//     let fear = if after.max_height > board.height / 2 { 2 } else { 1 };
//     -fear * after.landing_height - after.row_transitions - 8 * after.holes - after.wells
// }
