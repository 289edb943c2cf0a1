//! A 10x10 board in 20 bytes, and the pieces that drop onto it under the `research` rules.

use tetris_sdk::{Piece, Placement, Turn};

/// The width and the height of the board.
pub const SIDE: usize = 10;
/// The number of piece types.
pub const TYPES: usize = 7;

/// The columns of a board. Bit 0 of each is the cell on the floor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stack(pub [u16; SIDE]);

/// One distinct placement of a piece.
#[derive(Clone, Copy, Debug)]
pub struct Drop {
    pub placement: Placement,
    /// The piece's cells in each column of the board, when the piece lies on the floor.
    cells: [u16; 16],
    /// The height of the piece's lowest cell in four columns, starting with its leftmost.
    bottoms: [i16; 4],
    height: i16,
}

/// The distinct placements of a tetromino, by turn and then by column.
pub fn drops(piece: &Piece) -> Vec<Drop> {
    let mut drops = Vec::new();
    for (index, &turns) in Turn::ALL.iter().enumerate() {
        let shape = piece.shape(turns);
        if Turn::ALL[..index].iter().any(|&earlier| piece.shape(earlier) == shape) {
            continue;
        }
        let mut columns = [0_u16; 4];
        for (row, column) in shape.cells() {
            columns[column] |= 1 << (shape.height() - 1 - row);
        }
        // An empty column has 16 trailing zeros, so it never holds the piece up.
        let bottoms = columns.map(|cells| cells.trailing_zeros() as i16);
        drops.extend((0..=SIDE - shape.width()).map(|column| {
            let mut cells = [0; 16];
            cells[column..column + 4].copy_from_slice(&columns);
            let placement = Placement::new(turns, column);
            Drop { placement, cells, bottoms, height: shape.height() as i16 }
        }));
    }
    drops
}

/// A stack that is ready for many drops. Both arrays are padded to the width of a register.
pub struct Surface {
    cells: [u16; 16],
    heights: [i16; 16],
}

impl Surface {
    #[inline(always)]
    pub fn new(stack: &Stack) -> Self {
        let mut cells = [0; 16];
        cells[..SIDE].copy_from_slice(&stack.0);
        let mut heights = [0; 16];
        for column in 0..16 {
            heights[column] = 16 - cells[column].leading_zeros() as i16;
        }
        Self { cells, heights }
    }

    /// The stack after this drop and the collapse of full rows, or `None` if the piece tops out.
    #[inline(always)]
    pub fn after(&self, drop: &Drop) -> Option<Stack> {
        let under = &self.heights[drop.placement.column..][..4];
        let mut rest = 0;
        for (height, bottom) in under.iter().zip(drop.bottoms) {
            rest = rest.max(height - bottom);
        }
        if rest + drop.height > SIDE as i16 {
            return None;
        }
        let mut cells = self.cells;
        for (column, piece) in cells.iter_mut().zip(drop.cells) {
            *column |= piece << rest;
        }
        let mut full = cells[..SIDE].iter().fold(u16::MAX, |full, column| full & column);
        while full != 0 {
            let below = (1 << full.ilog2()) - 1;
            for column in &mut cells {
                *column = *column & below | *column >> 1 & !below;
            }
            full &= below;
        }
        Some(Stack(std::array::from_fn(|column| cells[column])))
    }
}
