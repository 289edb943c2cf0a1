//! What a position and a move are worth.

use tetris_sdk::versus::{Board, Clear, Field, Location, Move, Orientation, Piece, Spin, WIDTH};

use super::weights::Params;

/// A stack deeper than this over a hole costs no more.
const MAX_COVER: u32 = 6;
const MAX_WELL: u32 = 8;

/// The reward for a move. `combo` is the one before it.
#[inline(always)]
pub fn reward(params: &Params, played: Move, clear: Clear, combo: u32, for_attack: f32) -> f32 {
    let is_t = played.location.piece == Piece::T;
    if clear.rows == 0 {
        return if is_t { params.wasted_t } else { 0.0 };
    }
    let rows = clear.rows as usize - 1;
    let kind = match played.spin {
        Spin::None => {
            [params.clear_1, params.clear_2, params.clear_3, params.clear_4][rows]
                + if is_t { params.wasted_t } else { 0.0 }
        }
        Spin::Mini => params.spin_mini,
        Spin::Full => [params.spin_1, params.spin_2, params.spin_3][rows],
    };
    kind + for_attack * clear.attack as f32 + params.combo * combo.min(4) as f32
}

/// `garbage` rows, whose holes are not known, lie under the field's board or are about to.
#[inline(always)]
pub fn position(params: &Params, field: &Field, hold: Option<Piece>, garbage: u32) -> f32 {
    let mut board = field.board;
    let mut heights = heights(&board);
    let above = |height: u32, limit: u32| (height + garbage).saturating_sub(limit) as f32;
    let highest = board.height();
    let mut value = params.height * above(highest, 0)
        + params.above_10 * above(highest, 10)
        + params.above_15 * above(highest, 15)
        + params.middle * above(heights[3].max(heights[4]).max(heights[5].max(heights[6])), 12)
        + if field.back_to_back { params.back_to_back } else { 0.0 }
        + match hold {
            Some(Piece::T) => params.holds_t,
            Some(Piece::I) => params.holds_i,
            _ => 0.0,
        };
    // A slot is judged by the board that its T leaves, so that its roof does not count as a fault.
    for _ in 0..2 {
        let Some(slot) = slot(&board, &heights) else { break };
        let mut after = board;
        let rows = after.place(slot).count_ones() as usize;
        value += [params.slot_0, params.slot_1, params.slot_2][rows];
        if rows < 2 {
            break;
        }
        (board, heights) = (after, self::heights(&after));
    }
    value + shape(params, &board, &heights)
}

#[inline(always)]
fn heights(board: &Board) -> [u32; WIDTH] {
    let mut heights = [0; WIDTH];
    for (height, column) in heights.iter_mut().zip(board.columns) {
        *height = u64::BITS - column.leading_zeros();
    }
    heights
}

/// A place where a T can be turned in under a roof, pointing down.
#[inline(always)]
fn slot(board: &Board, heights: &[u32; WIDTH]) -> Option<Location> {
    for x in 1..WIDTH - 1 {
        for (open, roofed) in [(x - 1, x + 1), (x + 1, x - 1)] {
            let y = heights[open];
            if heights[x] < y && board.columns[roofed] >> (y - 1) & 0b111 == 0b101 {
                let (x, y) = (x as i8, y as i8);
                return Some(Location { piece: Piece::T, orientation: Orientation::South, x, y });
            }
        }
    }
    None
}

#[inline(always)]
fn shape(params: &Params, board: &Board, heights: &[u32; WIDTH]) -> f32 {
    let (columns, mut well) = (&board.columns, 0);
    let (mut holes, mut holed, mut cover, mut lowest) = (0, 0, 0, heights[0]);
    for (x, (&column, &height)) in columns.iter().zip(heights).enumerate() {
        let empty = !column & ((1 << height) - 1);
        holes += empty.count_ones();
        holed |= empty;
        cover += (column >> (empty.trailing_zeros() & 63)).count_ones().min(MAX_COVER)
            * u32::from(empty != 0);
        if height < lowest {
            (well, lowest) = (x, height);
        }
    }
    let rows = (1 << board.height()) - 1;
    let mut transitions =
        (!columns[0] & rows).count_ones() + (!columns[WIDTH - 1] & rows).count_ones();
    let (mut others, mut bumps, mut squares) = (u64::MAX, 0, 0);
    let mut last = heights[usize::from(well == 0)];
    for x in 0..WIDTH {
        if x > 0 {
            transitions += (columns[x - 1] ^ columns[x]).count_ones();
        }
        let height = if x == well { last } else { heights[x] };
        others &= if x == well { u64::MAX } else { columns[x] };
        let step = height.abs_diff(std::mem::replace(&mut last, height));
        (bumps, squares) = (bumps + step, squares + step * step);
    }
    params.holes * holes as f32
        + params.rows_with_holes * holed.count_ones() as f32
        + params.cover * cover as f32
        // Each row has two at least, and the height has a weight of its own.
        + params.row_transitions * (transitions as f32 - 2.0 * board.height() as f32)
        + params.bumpiness * bumps as f32
        + params.bumpiness_squared * squares as f32
        + params.well_depth * (others >> lowest).trailing_ones().min(MAX_WELL) as f32
        + if well == 0 || well == WIDTH - 1 { params.well_at_wall } else { 0.0 }
}
