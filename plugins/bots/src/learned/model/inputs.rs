//! Turns boards into the network's inputs: the numbers of the table rows that each board selects.
//!
//! Sixteen boards are described at once, one in each lane, so that the compiler vectorises the
//! loops. The right half of a board is read in a mirror and uses the left half's tables.

use super::stack::{SIDE, Stack};

/// The number of boards that are described at once.
pub const LANES: usize = 16;
type Lanes = [u16; LANES];

const PATTERNS: u16 = 1 << SIDE;
const WALL: u16 = PATTERNS - 1;

/// The number of inputs from each half of the board.
pub const HALF: usize = 5 + 4 + 4 + 5 + 1;
/// The number of inputs: the left half, then the whole board, then the right half.
pub const INPUTS: usize = HALF + 1 + COUNTS + HALF;
const COUNTS: usize = 6;

// The first row of each kind of table.
const COLUMNS: u16 = 0;
const HEIGHT_TRIPLES: u16 = COLUMNS + 5 * PATTERNS;
const STEP_TRIPLES: u16 = HEIGHT_TRIPLES + 4 * 11 * 11 * 11;
const TOP_PAIRS: u16 = STEP_TRIPLES + 4 * 9 * 9 * 9;
const STEP_SETS: u16 = TOP_PAIRS + 5 * PATTERNS;
const HOLED_ROWS: u16 = STEP_SETS + 32;
const COUNT_TABLES: u16 = HOLED_ROWS + PATTERNS;
/// The number of rows in all tables.
pub const ROWS: usize = COUNT_TABLES as usize + COUNTS * 64;

/// Up to sixteen boards with their inputs.
#[derive(Clone)]
#[repr(align(32))]
pub struct Group {
    columns: [Lanes; SIDE],
    /// The table row of each input of each board.
    pub inputs: [Lanes; INPUTS],
    /// A crude rating of each board, lower being better, which rules out hopeless candidates.
    pub roughness: Lanes,
}

impl Group {
    pub const EMPTY: Self =
        Self { columns: [[0; LANES]; SIDE], inputs: [[0; LANES]; INPUTS], roughness: [0; LANES] };

    #[inline(always)]
    pub fn set(&mut self, lane: usize, stack: &Stack) {
        for (column, cells) in self.columns.iter_mut().zip(stack.0) {
            column[lane] = cells;
        }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Stack {
        Stack(std::array::from_fn(|column| self.columns[column][lane]))
    }

    /// Computes `inputs` and `roughness` for the boards that have been set.
    #[inline(always)]
    pub fn describe(&mut self) {
        for lane in 0..LANES {
            self.describe_lane(lane);
        }
    }

    /// Each loop in here is small enough to be unrolled, so that the loop over lanes is innermost.
    #[inline(always)]
    fn describe_lane(&mut self, lane: usize) {
        let cells = each(|column| self.columns[column][lane]);
        let left = each(|column| if column == 0 { WALL } else { cells[column - 1] });
        let right = each(|column| if column == SIDE - 1 { WALL } else { cells[column + 1] });
        let solid = each(|c| cells[c] | cells[c] >> 1);
        let solid = each(|c| solid[c] | solid[c] >> 2);
        let solid = each(|c| solid[c] | solid[c] >> 4);
        let solid = each(|c| solid[c] | solid[c] >> 8);
        let heights = each(|c| solid[c].count_ones() as u16);
        // Transitions come in pairs, so only one of each pair is counted.
        let across = count(|c| left[c] & !cells[c]);
        let upward = count(|c| cells[c] >> 1 & !cells[c]);
        let wells = count(|c| left[c] & right[c] & !cells[c]);
        let buried = count(|c| cells[c] & (cells[c] + 1));
        let filled = count(|c| cells[c]);
        let holes = count(|c| solid[c]) - filled;
        let mut holed = 0;
        for c in 0..SIDE {
            holed |= solid[c] & !cells[c];
        }
        let holed_rows = holed.count_ones() as u16;
        self.roughness[lane] = 2 * across + 3 * upward + 3 * holed_rows + wells + holes;

        self.inputs[HALF][lane] = HOLED_ROWS + holed;
        let counts: [u16; COUNTS] = [across, upward, wells, buried, holes, filled / 2];
        for (table, count) in counts.into_iter().enumerate() {
            self.inputs[HALF + 1 + table][lane] = COUNT_TABLES + 64 * table as u16 + count.min(63);
        }
        self.describe_half(0, lane, cells, heights);
        let mirrored = |values: [u16; SIDE]| each(|c| values[SIDE - 1 - c]);
        self.describe_half(INPUTS - HALF, lane, mirrored(cells), mirrored(heights));
    }

    #[inline(always)]
    fn describe_half(&mut self, first: usize, lane: usize, cells: [u16; SIDE], tops: [u16; SIDE]) {
        let mut set = |input: usize, row: u16| self.inputs[first + input][lane] = row;
        // A step is a difference in height from -4 to 4, stored as 0 to 8.
        let steps = each(|c| (tops[(c + 1) % SIDE] + 4).saturating_sub(tops[c]).min(8));
        for c in 0..5 {
            let table = c as u16 * PATTERNS;
            set(c, COLUMNS + table + cells[c]);
            set(5 + c, TOP_PAIRS + table + (cells[c] & !31 | cells[c + 1] >> 5));
        }
        for c in 0..4 {
            let triple = |values: &[u16; SIDE], base: u16| {
                ((c as u16 * base + values[c]) * base + values[c + 1]) * base + values[c + 2]
            };
            set(10 + c, HEIGHT_TRIPLES + triple(&tops, 11));
            set(14 + c, STEP_TRIPLES + triple(&steps, 9));
        }
        let mut step_set = 0_u16;
        for step in &steps[..SIDE - 1] {
            step_set |= 1 << step;
        }
        set(18, STEP_SETS + (step_set >> 2 & 31));
    }
}

/// A value for each column.
#[inline(always)]
fn each(value: impl Fn(usize) -> u16) -> [u16; SIDE] {
    let mut values = [0; SIDE];
    for (column, slot) in values.iter_mut().enumerate() {
        *slot = value(column);
    }
    values
}

/// The number of these cells in all columns.
#[inline(always)]
fn count(cells: impl Fn(usize) -> u16) -> u16 {
    let mut count = 0;
    for column in 0..SIDE {
        count += cells(column).count_ones() as u16;
    }
    count
}
