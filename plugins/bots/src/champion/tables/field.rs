//! A low stack, with the summaries that rating a placement needs.

pub const WIDTH: usize = 10;
/// A piece on a stack of this height still leaves every height below 16.
pub const MAX_HEIGHT: u8 = 11;
/// From this height on, a stack counts as high.
const HIGH: u8 = 6;

/// The arrays are padded with zeros to the width of a register.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, align(32))]
pub struct Field {
    /// Bit 0 is the cell on the floor.
    pub columns: [u16; 16],
    pub heights: [u8; 16],
    /// The height of the top of each column's highest hole, or 0.
    pub ceilings: [u8; 16],
    /// A bit for each row that has a hole.
    pub holed_rows: u16,
    pub min_height: u8,
    pub max_height: u8,
}

impl Field {
    /// The stack with these columns, of at most 15 cells each.
    pub fn new(columns: [u16; WIDTH]) -> Self {
        let bit_length = |cells: u16| (u16::BITS - cells.leading_zeros()) as u8;
        let mut field = Self { min_height: u8::MAX, ..Self::default() };
        for (column, cells) in columns.into_iter().enumerate() {
            let height = bit_length(cells);
            let holes = !cells & ((1 << height) - 1);
            field.columns[column] = cells;
            field.heights[column] = height;
            field.ceilings[column] = bit_length(holes);
            field.holed_rows |= holes;
            field.min_height = field.min_height.min(height);
            field.max_height = field.max_height.max(height);
        }
        field
    }

    /// Which set of cost tables applies.
    #[inline(always)]
    pub fn mode(&self) -> usize {
        usize::from(self.holed_rows != 0).max(2 * usize::from(self.max_height >= HIGH))
    }
}
