//! The versus champion's params.

// The weights are the output of `arena tune`, as `docs/versus.md` describes.
crate::params! {
    /// The positions that are searched on from at each depth, if there is no clock.
    width = 24.0,
    /// The share of a piece's time that is used. The rest absorbs the machine's delays.
    time_share = 0.6,

    height = -0.3,
    above_10 = -1.2,
    above_15 = -5.0,
    /// For each row by which the columns where pieces appear are above 12.
    middle = -1.0,
    holes = -1.2,
    rows_with_holes = -1.5,
    cover = -0.22,
    row_transitions = -0.25,
    bumpiness = -0.1,
    bumpiness_squared = -0.03,
    well_depth = 0.4,
    well_at_wall = -0.2,
    slot_0 = 0.3,
    slot_1 = 1.5,
    slot_2 = 3.2,
    back_to_back = 1.5,
    holds_t = 0.4,
    holds_i = 0.2,

    attack = 1.3,
    /// More for each row of attack, for each row by which the opponent's stack is above 10.
    pressure = 0.08,
    clear_1 = -2.2,
    clear_2 = -2.8,
    clear_3 = -3.0,
    clear_4 = -0.8,
    spin_mini = -1.2,
    spin_1 = -1.2,
    spin_2 = -0.2,
    spin_3 = -0.5,
    combo = 0.3,
    wasted_t = -1.4,
    /// A reward counts for this much less with each piece that it is away.
    haste = 0.02,
}
