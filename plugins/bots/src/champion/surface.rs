//! Play on a low stack that has no holes, where the steps between the columns are all that there is
//! to know.
//!
//! Only a handful of placements lie flush on such a stack. Each changes the steps at its two sides
//! and beneath it, so a placement is rated with three lookups, several times faster than by its features.

use std::hint::select_unpredictable;

use tetris_sdk::{Board, PieceIndex, Placement, Setup, Turn};

use super::outline::{self, MAX_RISE, PIECE, PieceType, WALL};
use super::params::SurfaceWeights;

/// No stack higher than this is played on.
pub(super) const MAX_HEIGHT: usize = MAX_RISE as usize;
/// The tally of steps has a byte for each, whose top bit is spare.
const MAX_WIDTH: usize = 127;
/// So many columns, and the steps that a piece covers from the last of them, fit a word.
const STRIDE: usize = 12;
const NIBBLES: u64 = 0x1111_1111_1111_1111;

#[derive(Clone, Debug)]
pub(super) struct Surface {
    width: usize,
    /// Half a byte each: `WALL` twice, the step from column 0 to column 1, and so on; then `WALL`s.
    steps: [u8; 128 + 8],
    tally: u64,
    /// Each column's height, and that of the floor, with all rows that have cleared. They wrap.
    heights: [u8; 256 + PIECE],
    floor: u8,
    /// How many cells each row has, a byte each from the floor up.
    rows: u128,
    /// What a move is worth, by the height of the piece's top and by the rows that it clears.
    top_values: [i32; 16],
    row_values: [i32; 8],
    types: Vec<PieceType>,
}

impl Surface {
    /// `None` if the board's width does not suit, or the pieces are too large or odd to lie flush.
    pub(super) fn new(setup: &Setup, weights: &SurfaceWeights) -> Option<Self> {
        (2 * PIECE..=MAX_WIDTH).contains(&setup.width()).then_some(())?;
        Some(Self {
            width: setup.width(),
            steps: [0; _],
            tally: 0,
            heights: [0; _],
            floor: 0,
            rows: 0,
            top_values: std::array::from_fn(|top| weights.of_top(top)),
            row_values: std::array::from_fn(|rows| weights.of_rows(rows)),
            types: PieceType::all(setup.pieces(), weights)?,
        })
    }

    /// Starts from a board that has no holes and is at most [`MAX_HEIGHT`] high.
    pub(super) fn begin(&mut self, board: &Board) {
        let (mut rows, mut left) = (0, None);
        (self.steps, self.tally, self.floor) = ([WALL << 4 | WALL; _], 0, 0);
        for (column, height) in board.heights().enumerate() {
            self.heights[column] = height as u8;
            rows += 0x0101_0101_0101_0101 & ((1u64 << (8 * height)) - 1);
            if let Some(left) = left.replace(height) {
                let step = outline::step(height as i32 - left as i32);
                self.steps[column.div_ceil(2)] ^= (WALL ^ step) << ((column + 1) % 2 * 4);
                self.tally += outline::tally(step);
            }
        }
        self.rows = rows.into();
    }

    #[inline]
    pub(super) fn max_height(&self) -> usize {
        16 - self.rows.leading_zeros() as usize / 8
    }

    /// Plays the best placement that lies flush, if any does. If that takes the stack above
    /// [`MAX_HEIGHT`], only `max_height` stays valid.
    #[inline]
    pub(super) fn play(&mut self, piece: PieceIndex, next: PieceIndex) -> Option<Placement> {
        let (piece, next) = (&self.types[piece.get()], &self.types[next.get()]);
        // The rating, and beneath it the column and the turns.
        let mut best = i64::MIN;
        let mut first = 0;
        while first < self.width {
            let mut flush = self.flush(piece, first);
            while flush != 0 {
                let choice = 4 * first + flush.trailing_zeros() as usize;
                let effect = self.effect(piece, choice);
                // Each byte that is not 0 gives a bit, and the product gathers them.
                let present = (effect.tally + 0x7f_7f7f_7f7f) & 0x80_8080_8080;
                let present = (present >> 7).wrapping_mul(0x01_0204_0810) >> 32;
                let rating = effect.value + next.variety_values[present as usize % 32];
                best = best.max(i64::from(rating) << 32 | choice as i64);
                flush &= flush - 1;
            }
            first += STRIDE;
        }
        if best == i64::MIN {
            return None;
        }
        let choice = best as u32 as usize;
        let (column, outline) = (choice / 4 % 256, &piece.outlines[choice % 4]);
        let (effect, steps) = (self.effect(piece, choice), self.steps_around(column));
        let unless_wall = |at: u8, change: u64| {
            select_unpredictable(steps >> (4 * at) & 15 == WALL.into(), 0, change)
        };
        let change = unless_wall(1, outline.left_change)
            .wrapping_add(outline.inner_change)
            .wrapping_add(unless_wall(outline.width + 1, outline.right_change));
        let word = self.word(column / 2).wrapping_add(change << (column % 2 * 4));
        self.steps[column / 2..][..8].copy_from_slice(&word.to_le_bytes());
        for (height, cells) in self.heights[column..].iter_mut().zip(outline.column_cells) {
            *height = height.wrapping_add(cells);
        }
        self.rows = (self.rows + (u128::from(outline.row_cells) << (8 * effect.level)))
            >> (8 * effect.cleared);
        (self.tally, self.floor) = (effect.tally, self.floor.wrapping_add(effect.cleared));
        Some(Placement::new(Turn::ALL[choice % 4], column))
    }

    /// Bit `4 * n + turns` for each placement in column `first + n` that lies flush.
    #[inline]
    fn flush(&self, piece: &PieceType, first: usize) -> u64 {
        let steps = self.word(first / 2 + 1);
        let flush = piece.outlines.iter().enumerate().fold(0, |flush, (turns, outline)| {
            let differs = |under: usize| {
                (steps >> (4 * under) ^ outline.underside[under]) & outline.covers[under]
            };
            let differs = differs(0) | differs(1) | differs(2);
            // This carries into the top bit of each half byte that is not 0.
            let differs = differs | ((differs & (7 * NIBBLES)) + 7 * NIBBLES);
            flush | (!differs >> 3 & NIBBLES) << turns
        });
        flush & (piece.distinct_turns * NIBBLES) & ((1 << (4 * STRIDE.min(self.width - first))) - 1)
    }

    #[inline(always)]
    fn effect(&self, piece: &PieceType, choice: usize) -> Effect {
        let (column, outline) = (choice / 4 % 256, &piece.outlines[choice % 4]);
        let steps = self.steps_around(column);
        let left = outline.left[usize::from(steps as u8)];
        let right = outline.right[usize::from((steps >> (4 * (outline.width + 1))) as u8)];
        let between = outline.between[usize::from((steps >> 4) as u8)];
        let level = self.heights[column].wrapping_sub(self.floor).wrapping_sub(outline.foot) % 8;
        let rows = (self.rows as u64).wrapping_add(u64::from(outline.row_cells) << (8 * level));
        let cleared = (rows ^ u64::from_ne_bytes([self.width as u8; 8])).trailing_zeros() / 8;
        let played = self.top_values[usize::from(level + outline.height) % 16]
            + self.row_values[cleared as usize % 8];
        let change = left.wrapping_add(right);
        Effect {
            value: outline::value_of(change) + between + played,
            tally: self.tally.wrapping_add(change) & outline::TALLY,
            level,
            cleared: cleared as u8,
        }
    }

    /// From the step that leads to the column before this one.
    #[inline]
    fn steps_around(&self, column: usize) -> u64 {
        self.word(column / 2) >> (column % 2 * 4)
    }

    #[inline]
    fn word(&self, at: usize) -> u64 {
        u64::from_le_bytes(*self.steps[at % 128..].first_chunk().expect("there is room after 128"))
    }
}

/// What one flush placement does.
struct Effect {
    value: i32,
    tally: u64,
    level: u8,
    cleared: u8,
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Piece, Rng, Rules};

    use super::super::params::Params;
    use super::*;

    /// What the weights make of a whole board without holes, a column at a time.
    fn value(board: &Board, weights: &SurfaceWeights) -> i32 {
        let heights: Vec<i32> = board.heights().map(|height| height as i32).collect();
        let rise = |to: usize| Some(heights.get(to)? - heights[to.checked_sub(1)?]);
        (0..heights.len()).map(|column| weights.of_column(rise(column), rise(column + 1))).sum()
    }

    /// The surface never looks at the board again, so it must make no mistake.
    #[test]
    fn the_surface_finds_rates_and_plays_the_flush_placements_of_the_real_board() {
        let (mut rng, weights) = (Rng::new(1), Params::default().surface);
        let mut pieces = Piece::tetrominoes();
        pieces.extend(["#", "##", "###", "##/#."].map(|drawing| drawing.parse::<Piece>().unwrap()));
        for width in [8, 9, 10, 11, 12, 13, 23, 24, 25, 40, MAX_WIDTH] {
            let setup = Setup::new(Rules::Research, width, 20, pieces.clone()).unwrap();
            let (mut board, mut surface) =
                (setup.empty_board(), Surface::new(&setup, &weights).unwrap());
            let mut fresh = surface.clone();
            surface.begin(&board);
            for _ in 0..20_000 / width {
                let index = PieceIndex::new(rng.below(pieces.len())).unwrap();
                let piece = &surface.types[index.get()];
                let mut flush = Vec::new();
                for candidate in board.candidates(Rules::Research, setup.piece(index)) {
                    let Placement { turns, column } = candidate.placement;
                    let mut after = board.clone();
                    after.add_piece(&candidate.shape, candidate.landing);
                    let found = surface.flush(piece, column - column % STRIDE);
                    assert_eq!(
                        found >> (column % STRIDE * 4 + turns.get()) & 1 == 0,
                        after.has_holes()
                    );
                    let cleared = after.collapse_rows();
                    if found >> (column % STRIDE * 4 + turns.get()) & 1 == 0 {
                        continue;
                    }
                    if after.max_height() <= MAX_HEIGHT {
                        let played = weights.of_top(20 - candidate.landing.row as usize)
                            + weights.of_rows(cleared);
                        let gain = value(&after, &weights) - value(&board, &weights) + played;
                        assert_eq!(surface.effect(piece, 4 * column + turns.get()).value, gain);
                    }
                    flush.push((candidate.placement, after));
                }
                let played = surface.play(index, index);
                assert_eq!(played.is_none(), flush.is_empty());
                if let Some(played) = played {
                    board =
                        flush.into_iter().find(|(placement, _)| *placement == played).unwrap().1;
                    assert_eq!(surface.max_height(), board.max_height());
                }
                if board.max_height() > MAX_HEIGHT {
                    board = setup.empty_board();
                    surface.begin(&board);
                }
                fresh.begin(&board);
                assert_eq!(
                    (surface.steps, surface.tally, surface.rows),
                    (fresh.steps, fresh.tally, fresh.rows)
                );
            }
        }
    }
}
