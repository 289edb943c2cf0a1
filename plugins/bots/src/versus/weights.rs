//! The versus champion's params.

// The weights are the output of `arena tune`, as `docs/versus.md` describes.
crate::params! {
    /// The positions that are searched on from at each depth, if there is no clock.
    width = 24.0,
    /// The share of a piece's time that is used. The rest absorbs the machine's delays.
    time_share = 0.6,

    height = -0.28356,
    above_10 = -1.1231,
    above_15 = -5.296,
    /// For each row by which the columns where pieces appear are above 12.
    middle = -0.9783,
    holes = -0.9453,
    rows_with_holes = -1.7652,
    cover = -0.2442,
    row_transitions = -0.4892,
    bumpiness = -0.13836,
    bumpiness_squared = -0.03275,
    well_depth = 0.3771,
    well_at_wall = -0.2113,
    slot_0 = 0.4451,
    slot_1 = 1.5521,
    slot_2 = 3.1236,
    back_to_back = 1.6606,
    holds_t = 0.5615,
    holds_i = 0.0422,

    attack = 1.4509,
    /// More for each row of attack, for each row by which the opponent's stack is above 10.
    pressure = 0.08008,
    clear_1 = -1.5369,
    clear_2 = -2.6942,
    clear_3 = -3.4107,
    clear_4 = -0.5841,
    spin_mini = -1.1718,
    spin_1 = -0.9844,
    spin_2 = -0.1644,
    spin_3 = -0.423,
    combo = 0.4863,
    wasted_t = -1.3015,
    /// A reward counts for this much less with each piece that it is away.
    haste = 0.0207,
}
