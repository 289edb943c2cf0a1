//! Placements as action numbers, and the mask of those that are worth playing.

use tetris_sdk::{Board, Candidate, Move, Piece, Placement, Setup, Turn, View};

const MAX_SHAPE_SIDE: usize = 7;

/// The tick-level actions, in the order of the client's `Move`.
pub const MOVES: [Move; 6] =
    [Move::None, Move::Left, Move::Right, Move::Drop, Move::Clockwise, Move::CounterClockwise];

pub fn to_action(placement: Placement, width: usize) -> usize {
    placement.turns.get() * width + placement.column
}

/// For an action below `4 * width`.
pub fn to_placement(action: usize, width: usize) -> Placement {
    Placement::new(Turn::ALL[action / width], action % width)
}

/// Marks the distinct candidates that do not top out, or every distinct one if all do. `mask`
/// starts as zeros.
pub fn mark(candidates: impl Iterator<Item = Candidate>, piece: &Piece, mask: &mut [i8]) {
    const SAFE: i8 = 2;
    const TOPS_OUT: i8 = 1;
    let (width, mut best) = (mask.len() / 4, 0);
    let first_alike = Turn::ALL.map(|turns| first_alike(piece, turns));
    for candidate in candidates {
        let Placement { turns, column } = candidate.placement;
        // The homework rules list turns that look alike.
        let first = to_action(Placement::new(first_alike[turns.get()], column), width);
        if mask[first] == 0 {
            let grade = if candidate.tops_out() { TOPS_OUT } else { SAFE };
            (mask[to_action(candidate.placement, width)], best) = (grade, best.max(grade));
        }
    }
    if best == 0 {
        // Only a finished game has no candidate. An empty mask would give a policy NaNs.
        mask[0] = 1;
    } else {
        mask.iter_mut().for_each(|grade| *grade = i8::from(*grade == best));
    }
}

fn first_alike(piece: &Piece, turns: Turn) -> Turn {
    let is_alike = |other: &Turn| piece.shape(*other) == piece.shape(turns);
    Turn::ALL.into_iter().find(is_alike).unwrap_or(turns)
}

/// Makes the action masks of one setup.
#[derive(Clone)]
pub struct Masks {
    /// By piece and turn. Empty unless pieces fall from above a board of at most 32 columns.
    profiles: Vec<[Profile; 4]>,
}

/// What decides whether a shape that falls from above the board tops out.
#[derive(Clone)]
struct Profile {
    /// The columns in which it may fall, one in each bit. None if an earlier turn looks alike.
    legal: u32,
    /// For each of its columns, the rows from its top to that column's lowest cell.
    depths: [u8; MAX_SHAPE_SIDE],
}

impl Masks {
    pub fn new(setup: &Setup) -> Self {
        let profile = |piece: &Piece, turns: Turn| {
            let (shape, mut depths) = (piece.shape(turns), [0; MAX_SHAPE_SIDE]);
            for (depth, cells) in depths.iter_mut().zip(shape.columns()) {
                *depth = (shape.height() as u8).saturating_sub(cells.trailing_zeros() as u8);
            }
            let columns = (setup.width() + 1).saturating_sub(shape.width());
            let is_distinct = first_alike(piece, turns) == turns;
            Profile { legal: if is_distinct { ((1u64 << columns) - 1) as u32 } else { 0 }, depths }
        };
        let rules = setup.rules();
        let falls_from_above = !rules.is_played_by_ticks() && !rules.starts_on_board();
        let pieces = if falls_from_above && setup.width() <= 32 { setup.pieces() } else { &[] };
        let profiles = pieces.iter().map(|piece| Turn::ALL.map(|turns| profile(piece, turns)));
        Self { profiles: profiles.collect() }
    }

    /// Writes what [`mark`] gives for the view's candidates. `mask` starts as zeros.
    pub fn write(&self, view: &View, mask: &mut [i8]) {
        match self.profiles.get(view.piece_index().get()) {
            Some(profiles) => mark_from_above(view.board(), profiles, mask),
            None => mark(view.candidates(), view.piece(), mask),
        }
    }
}

/// Tests all of a turn's columns at once, with no branch that depends on the piece.
fn mark_from_above(board: &Board, profiles: &[Profile; 4], mask: &mut [i8]) {
    // Entry n has the columns with fewer than n empty rows at the top.
    let mut shallower_than = [0u32; MAX_SHAPE_SIDE + 2];
    for (column, height) in board.heights().enumerate() {
        shallower_than[(board.height() - height).min(MAX_SHAPE_SIDE) + 1] |= 1 << column;
    }
    for rows in 1..=MAX_SHAPE_SIDE {
        shallower_than[rows] |= shallower_than[rows - 1];
    }
    let (mut legal, mut safe) = (0u128, 0u128);
    for profile in profiles.iter().rev() {
        let blocked = profile.depths.iter().zip(0..).fold(0, |blocked, (&depth, offset)| {
            blocked | shallower_than[usize::from(depth & 7)] >> offset
        });
        legal = legal << board.width() | u128::from(profile.legal);
        safe = safe << board.width() | u128::from(profile.legal & !blocked);
    }
    let mut marked = if safe == 0 { legal } else { safe };
    for flags in mask.as_chunks_mut::<4>().0 {
        // The product moves each of the four bits into a byte of its own.
        let spread = ((marked as u32 & 0xf) * 0x0020_4081) & 0x0101_0101;
        (*flags, marked) = (spread.to_le_bytes().map(u8::cast_signed), marked >> 4);
    }
}
