//! A piece's placements, laid out so that the kernel reads one into each lane.

use crate::{Board, Placement, Position, Shape};

/// Placements are stored this many together: as many as the widest vector has lanes.
pub(super) const GROUP: usize = 32;
/// Up to this width, a lane holds the whole board. Wider boards are measured in strips.
pub(super) const NARROW: usize = 24;
/// Higher than a lane has bits, and still far from overflowing the narrowest.
const SKY: u16 = 100;

#[derive(Clone, Debug, Default)]
pub(super) struct Table {
    pub(super) entries: Vec<Entry>,
    pub(super) groups: Vec<Group>,
    /// The columns of each group in turn.
    pub(super) columns: Vec<Column>,
    /// How many cells the piece has.
    pub(super) cells: u32,
}

/// Up to [`GROUP`] placements. In each mask, bit 0 is the shape's lowest row.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Group {
    /// The shape rests no lower than this.
    pub(super) floor: [u16; GROUP],
    /// The shape's height. A spare lane is so high that it tops out.
    pub(super) height: [u16; GROUP],
    /// The rows that the shape spans.
    pub(super) rows: [u16; GROUP],
    /// The number of cells in each of those rows, as three binary digits.
    pub(super) row_cells: [[u16; GROUP]; 3],
    /// Written by the kernel: how far above the floor the shape came to rest.
    pub(super) level: [u16; GROUP],
    /// Written by the kernel. Minus infinity if the placement tops out.
    pub(super) rating: [f32; GROUP],
}

/// What each placement of a group puts into one column of the board.
#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Column {
    pub(super) cells: [u16; GROUP],
    /// The lowest of those cells, which the column's top holds up; `SKY` if none does.
    pub(super) lowest: [u16; GROUP],
}

/// One placement, and the shape that it gives.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) placement: Placement,
    pub(super) shape: Shape,
    /// Its level if that is known; otherwise it falls onto the stack from above.
    pub(super) level: Option<u16>,
    /// The row in which its straight fall begins.
    pub(super) start_row: u16,
}

impl Entry {
    /// Its doubled landing height, if it rests at this level.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    pub(super) fn twice_landing_height(&self, level: usize) -> u32 {
        (2 * level + self.shape.height() - 1) as u32
    }

    /// The height of its top, if it has this doubled landing height.
    #[inline]
    pub(super) fn top(&self, twice_landing_height: u32) -> usize {
        (twice_landing_height as usize + self.shape.height()).div_ceil(2)
    }

    /// `None` if it tops out at this level.
    #[inline]
    pub(super) fn landing(&self, level: usize, board_height: usize) -> Option<Position> {
        let row = board_height.checked_sub(level + self.shape.height())?;
        Some(Position::new(row as i32, self.placement.column as i32))
    }

    #[inline]
    pub(super) fn level_on(&self, board: &Board) -> usize {
        self.level
            .map_or_else(|| board.level_on_top(&self.shape, self.placement.column), usize::from)
    }
}

impl Table {
    /// Lays out the entries, which are placements of one piece on a board of this width.
    pub(super) fn lay_out(&mut self, width: usize) {
        let entries = std::mem::take(&mut self.entries);
        self.groups.clear();
        self.columns.clear();
        self.cells = entries.first().map_or(0, |entry| entry.shape.cells().count() as u32);
        entries.chunks(GROUP).for_each(|entries| self.push_group(entries, width));
        self.entries = entries;
    }

    /// Makes room for the results of the entries, which are not laid out.
    pub(super) fn prepare_results(&mut self) {
        let entries = std::mem::take(&mut self.entries);
        self.groups.clear();
        entries.chunks(GROUP).for_each(|_| self.push_group(&[], 0));
        self.entries = entries;
    }

    /// Notes what was found for one entry without the kernel.
    #[inline]
    pub(super) fn record(&mut self, index: usize, level: usize, rating: f32) {
        let (group, lane) = (&mut self.groups[index / GROUP], index % GROUP);
        (group.level[lane], group.rating[lane]) = (level as u16, rating);
    }

    /// The level and the rating that were last found for one entry.
    #[inline]
    pub(super) fn found(&self, index: usize) -> (usize, f32) {
        let (group, lane) = (&self.groups[index / GROUP], index % GROUP);
        (group.level[lane].into(), group.rating[lane])
    }

    fn push_group(&mut self, entries: &[Entry], width: usize) {
        let mut group = Group {
            floor: [0; GROUP],
            height: [SKY; GROUP],
            rows: [0; GROUP],
            row_cells: [[0; GROUP]; 3],
            level: [0; GROUP],
            rating: [0.0; GROUP],
        };
        let untouched = Column { cells: [0; GROUP], lowest: [SKY; GROUP] };
        let start = self.columns.len();
        self.columns.resize(start + width, untouched);
        for (lane, Entry { placement, shape, level, .. }) in entries.iter().enumerate() {
            group.floor[lane] = level.unwrap_or(0);
            group.height[lane] = shape.height() as u16;
            group.rows[lane] = (1 << shape.height()) - 1;
            let columns = &mut self.columns[start + placement.column..];
            for (column, &cells) in columns.iter_mut().zip(shape.columns()) {
                column.cells[lane] = cells.into();
                if level.is_none() && cells != 0 {
                    column.lowest[lane] = cells.trailing_zeros() as u16;
                }
                let mut carry = u16::from(cells);
                for digit in &mut group.row_cells {
                    (digit[lane], carry) = (digit[lane] ^ carry, digit[lane] & carry);
                }
            }
        }
        self.groups.push(group);
    }
}
