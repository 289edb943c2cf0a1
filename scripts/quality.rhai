// Rates one candidate at a time; the arena plays the best. The formula is Pierre Dellacherie's.

// The param `holes`, if it is given.
const HOLES = params.holes ?? -4;

fn compute_move_quality(board, piece, position, next_piece) {
    let after = board.after(piece, position);
    after.eroded_cells - after.landing_height - after.row_transitions - after.column_transitions
        + HOLES * after.holes - after.wells
}
