// The fastest form: a weight for each feature, which native code then plays.
// These are Thiery and Scherrer's, of 2009. `arena tune scripts/weights.rhai` looks for better ones.

fn weights() {
    #{
        landing_height: -12.63,
        eroded_cells: 6.60,
        row_transitions: -9.22,
        column_transitions: -19.77,
        holes: -13.08,
        wells: -10.49,
        hole_depth: -1.61,
        rows_with_holes: -24.04,
    }
}
