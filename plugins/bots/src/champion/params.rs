//! The champion's params.

// The costs and the weights are the output of the example `train-search`, as `docs/champion.md` describes.
crate::params! {
    /// The highest stack that the tables of the standard game play.
    table_height = 8.0,
    /// Above the tables, a standard game looks two pieces ahead up to this height.
    recovery_height = 11.0,
    /// If positive, the nanoseconds of work for every piece.
    work = 0.0,
    /// The danger at which the work is greatest, as a share of the room.
    full_height = 0.8,
    /// The danger at which the work starts to grow, as a share of that.
    calm_height = 0.2,
    /// Up to this many rows are added to that, the fewer holes the cheapest drops make.
    ease = 10.0,
    /// The part of the danger that is rows with holes. The rest is the stack's height.
    hole_danger = 0.4,
    /// The work also grows over this many rows below the height where pieces stop reaching the walls.
    headroom = 8.0,
    /// For each row of danger, the work grows by at least this many rankings.
    upkeep = 5.0,
    steepness = 1.6,
    /// The greatest work is the time that is left, divided by this.
    reserve = 250.0,
    /// This is added to `reserve` for each piece that has been played.
    reserve_per_piece = 0.002,
    gain = 0.7,
    outliving = 25.0,
    /// A column at the wall is kept open for the bar while the stack is within this share of the room.
    well_height = 0.4,
    /// On a calm stack, a drop that costs more than this is searched.
    calm_cost = 360.0,

    /// These are multiplied by the root of the number of stacks that the work can judge.
    first_drops = 1.5,
    kept_drops = 0.7,
    next_drops = 0.4,
    margin = 10.0,
    /// Drops that cost this much more than the cheapest, for each that is wanted, are not judged.
    drop_margin = 20.0,
    lines = 1.0,
    depth = 0.9,
    trial_drops = 2.0,
    lost = -300.0,

    drop_step_1 = 0.97,
    drop_step_2 = 1.99,
    drop_step_3 = 8.70,
    drop_step_more = 5.63,
    drop_step_unsuited = 9.67,
    drop_well_1 = 7.27,
    drop_well_2 = 29.45,
    drop_well_3 = 73.32,
    drop_well_more = 52.82,
    drop_gap = 3.63,
    drop_gap_cell = 6.16,
    drop_first_gap_row = 4.42,
    drop_gap_row = 4.69,
    drop_cover = 0.01,
    drop_cover_depth = 1.60,
    drop_cover_top = 4.34,
    drop_cover_rank = 4.40,
    drop_level = 7.84,
    drop_level_squared = 4.30,
    drop_shape_height = 3.74,

    landing_height = -4.51,
    eroded_cells = 0.79,
    rows = 2.88,
    several_rows = 0.46,
    earlier_landing_height = -3.62,
    earlier_rows = 5.52,
    step_1 = 1.20,
    step_2 = 0.05,
    step_3 = -0.21,
    step_more = -2.91,
    well_1 = -0.03,
    well_2 = -1.06,
    well_3 = -17.30,
    well_more = -31.20,
    row_gaps = -9.85,
    roofs = -10.70,
    holes = -3.01,
    hole_depth = -0.22,
    shut_in_holes = -0.85,
    open_holes = 0.28,
    rows_with_holes = -34.15,
    top_hole_cover = -4.56,
    top_holes = 0.54,
    unfit = -46.31,
    fit_twice = 3.35,
    max_height = -0.04,
    crowding = -1.22,
}
