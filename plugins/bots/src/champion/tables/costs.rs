//! The cost tables, and their order in the tables file.

/// A cost for each value of a measure.
pub type Table = [u8; 16];
/// The tables of one mode, indexed by [`Measure`].
pub type Costs = [Table; MEASURES];

/// There is one set of tables for a low stack without holes, one for a low stack with holes, and
/// one for a high stack. The tables file holds them in that order.
pub const MODES: usize = 3;
pub const MEASURES: usize = Measure::HoleRank as usize + 1;
/// The index of a step of 0. A step is the rise from one column to the next, from -7 to 7.
pub const LEVEL: u8 = 7;

/// What a table is indexed by. Heights are taken before full rows collapse.
#[derive(Clone, Copy, Debug)]
pub enum Measure {
    /// Each step but those at the walls.
    Step,
    /// The step from column 0 to column 1.
    LeftStep,
    /// The step from column 8 to column 9.
    RightStep,
    /// How far each inner column is below both neighbours.
    Well,
    /// These three replace the three above when the next piece is the bar.
    LeftStepBeforeBar,
    RightStepBeforeBar,
    WellBeforeBar,
    /// The steps that occur anywhere, as in [`VARIETY`].
    Variety,
    /// How far above the lowest column the next piece can lie flush; 15 if it cannot.
    NextFit,
    /// How far above the lowest column this piece rests.
    Rest,
    ShapeHeight,
    Ticks,
    /// The height of the stack once full rows have collapsed.
    Top,
    Cleared,
    /// The empty cells that the piece leaves beneath it.
    GapCells,
    /// The rows of those cells that had no hole before.
    GapRows,
    /// For each column under the piece that has a hole, the cells above its highest hole.
    HoleDepth,
    /// For each such column, how far that hole is below the highest hole of the stack.
    HoleRank,
}

/// A bit for a step of 0, of 1, of -1, and of 2 either way.
pub const VARIETY: Table = [0, 0, 0, 0, 0, 8, 4, 1, 2, 8, 0, 0, 0, 0, 0, 0];
