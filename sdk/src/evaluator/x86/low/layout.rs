//! A piece's placements, laid out for the byte kernel.

use super::bytes::Bytes;
use super::overflow::{self, Overflow};
use crate::evaluator::table::Entry;

/// The widest board that the kernel takes.
pub(super) const MAX_WIDTH: usize = 10;
/// The longest side of a shape that the kernel takes.
pub(super) const MAX_SIDE: usize = 4;
/// How many placements have a lane each. Up to two more are measured as a pair.
pub(super) const LANES: usize = 32;
/// This many placements are rated in one vector of floats.
pub(super) const PART: usize = 8;
/// Higher than any column, and negative as an index.
const NONE: u8 = 0x80;

/// The lane of a placement. In this order, [`Bytes::widen`] gives consecutive placements.
const fn lane(index: usize) -> usize {
    index % PART * 4 + index / PART
}

#[derive(Clone, Debug)]
pub(in crate::evaluator) struct Layout {
    pub(super) count: usize,
    /// On a higher stack than this, a piece may stick out above the eight rows of a byte.
    pub(super) low_stack: usize,
    /// The highest stack that the kernel can take, if the board has room.
    pub(in crate::evaluator) max_stack: usize,
    /// How many cells the piece has.
    pub(super) cells: Bytes,
    /// For each column of the shape: the board's column there, and the shape's lowest cell in it.
    pub(super) supports: [[Bytes; 2]; MAX_SIDE],
    /// What goes into each column of the board: in the even lanes, and in the odd lanes.
    pub(super) columns: [[Bytes; 2]; MAX_WIDTH],
    /// The height of the shape's highest cell in each column of the board.
    pub(super) tops: [Bytes; MAX_WIDTH],
    pub(super) shapes: Shapes,
    /// The last two placements: one in each half, with a column of the board in each lane.
    pub(super) pair_cells: Bytes,
    pub(super) pair_lowest: Bytes,
    pub(super) pair_tops: Bytes,
    pub(super) pair_shapes: Shapes,
    /// Infinity for each placement, and minus infinity beyond them.
    pub(super) limits: [[f32; PART]; LANES / PART + 1],
}

/// The shape in each lane.
#[derive(Clone, Debug)]
pub(super) struct Shapes {
    pub(super) height: Bytes,
    /// The rows whose number of cells has the binary digit 1, 2 and 4. Bit 0 is the lowest row.
    pub(super) row_cells: [Bytes; 3],
    pub(super) overflow: Overflow,
}

impl Shapes {
    fn new<'a>(lanes: impl Iterator<Item = (usize, &'a Entry)> + Clone, width: usize) -> Self {
        let (mut height, mut row_cells) = ([0; LANES], [[0; LANES]; 3]);
        for (lane, Entry { shape, .. }) in lanes.clone() {
            height[lane] = shape.height;
            for &(mut carry) in shape.columns() {
                for digit in &mut row_cells {
                    (digit[lane], carry) = (digit[lane] ^ carry, digit[lane] & carry);
                }
            }
        }
        Self {
            height: Bytes::new(height),
            row_cells: row_cells.map(Bytes::new),
            overflow: Overflow::new(lanes, width),
        }
    }
}

impl Layout {
    /// For placements that fall onto the stack from above. `None` if the kernel cannot take them.
    pub(in crate::evaluator) fn new(entries: &[Entry], width: usize) -> Option<Box<Self>> {
        let shape = entries.first()?.shape;
        let is_small = shape.width().max(shape.height()) <= MAX_SIDE;
        if !is_small || !matches!(width, 9 | 10) || entries.len() > LANES + 2 {
            return None;
        }
        let (main, pair) = entries.split_at(entries.len().min(LANES));
        let mut supports = [[[NONE; LANES]; 2]; MAX_SIDE];
        let mut columns = [[[0; LANES]; 2]; MAX_WIDTH];
        let mut tops = [[NONE; LANES]; MAX_WIDTH];
        for (index, entry) in main.iter().enumerate() {
            for (offset, &cells) in entry.shape.columns().iter().enumerate() {
                let (lane, column) = (lane(index), entry.placement.column + offset);
                columns[column][lane % 2][lane] = cells;
                if cells != 0 {
                    tops[column][lane] = 8 - cells.leading_zeros() as u8;
                    supports[offset][0][lane] = column as u8;
                    supports[offset][1][lane] = cells.trailing_zeros() as u8;
                }
            }
        }
        let (mut pair_cells, [mut pair_lowest, mut pair_tops]) = ([0; LANES], [[NONE; LANES]; 2]);
        for (half, entry) in pair.iter().enumerate() {
            let first = half * LANES / 2 + entry.placement.column;
            for (&cells, lane) in entry.shape.columns().iter().zip(first..) {
                pair_cells[lane] = cells;
                pair_tops[lane] = 8 - cells.leading_zeros() as u8;
                pair_lowest[lane] = cells.trailing_zeros() as u8;
            }
        }
        let mut limits = [[f32::NEG_INFINITY; PART]; LANES / PART + 1];
        limits.as_flattened_mut()[..entries.len()].fill(f32::INFINITY);
        let in_pair = |lane: usize| Some((lane, pair.get(lane / (LANES / 2))?));
        let low_stack = 8 - shape.width().max(shape.height());
        Some(Box::new(Self {
            count: entries.len(),
            low_stack,
            max_stack: if overflow::is_solid(&shape) { overflow::MAX_STACK } else { low_stack },
            cells: Bytes::new([shape.packed().count_ones() as u8; LANES]),
            supports: supports.map(|both| both.map(Bytes::new)),
            columns: columns.map(|both| both.map(Bytes::new)),
            shapes: Shapes::new(main.iter().enumerate().map(|(at, it)| (lane(at), it)), width),
            tops: tops.map(Bytes::new),
            pair_cells: Bytes::new(pair_cells),
            pair_lowest: Bytes::new(pair_lowest),
            pair_tops: Bytes::new(pair_tops),
            pair_shapes: Shapes::new((0..LANES).filter_map(in_pair), width),
            limits,
        }))
    }
}
