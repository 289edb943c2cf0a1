//! The placements of a tetromino, laid out with one placement in each byte of a register.

use tetris_sdk::{Falling, Piece, Placement, Setup, Shape, Turn};

use super::costs::{LEVEL, Table};
use super::field::WIDTH;

pub const LANES: usize = 32;
pub type Lanes = [u8; LANES];
/// Marks a column that a placement does not have. As an index it selects 0, and as a signed number
/// it is below every height.
pub const ABSENT: u8 = 0x80;

/// A piece with fewer than 32 placements repeats them.
#[derive(Clone, Debug, Default)]
#[repr(C, align(32))]
pub struct Moves {
    /// The piece's cells in each column of the board, when the piece lies on the floor.
    pub cells: [[u16; 16]; LANES],
    /// The height of the piece's top in each column of the board, above its lowest cell.
    pub tops: [Lanes; WIDTH],
    /// The board's column under each of the piece's columns.
    pub columns: [Lanes; 4],
    /// The height of the underside in each of the piece's columns, above its lowest cell.
    pub bottoms: [Lanes; 4],
    pub heights: Lanes,
    pub turns: Lanes,
    /// The ticks from the piece's appearance until it locks.
    pub ticks: Lanes,
    /// For the first and for the second step under the piece, a bit for each turn that lies flush
    /// on that step. The bar is treated as upright, so it fits anywhere.
    pub fits: [Table; 2],
    /// The turns that need no second step.
    pub narrow_turns: u8,
    pub is_bar: bool,
}

impl Moves {
    pub fn new(setup: &Setup, piece: &Piece) -> Self {
        let shapes = Turn::ALL.map(|turns| piece.shape(turns));
        let mut placements = Vec::new();
        for (index, shape) in shapes.iter().enumerate() {
            if !shapes[..index].contains(shape) {
                let columns = 0..=WIDTH - shape.width();
                placements.extend(columns.map(|column| Placement::new(Turn::ALL[index], column)));
            }
        }
        // Three pieces have 34 placements. They give up two of those that take the most ticks.
        if placements.len() > LANES {
            placements.retain(|at| !matches!((at.turns.get(), at.column), (2, 1 | 2)));
        }
        let mut moves = Self {
            tops: [[ABSENT; LANES]; WIDTH],
            columns: [[ABSENT; LANES]; 4],
            ..Self::default()
        };
        let empty = setup.empty_board();
        let ticks = |goal: Placement| {
            let step = |at: &Falling| at.step(&empty, piece, at.steer(goal)).ok();
            std::iter::successors(Some(Falling::spawn(&empty, piece)), step).count() as u8
        };
        for (lane, &at) in placements.iter().cycle().take(LANES).enumerate() {
            let shape = piece.shape(at.turns);
            moves.set(lane, shape, at);
            let twins = Turn::ALL.into_iter().filter(|&twin| piece.shape(twin) == shape);
            moves.ticks[lane] =
                twins.map(|twin| ticks(Placement::new(twin, at.column))).fold(u8::MAX, u8::min);
        }
        for (turn, shape) in shapes.iter().enumerate() {
            moves.note_underside(1 << turn, shape);
        }
        moves
    }

    fn set(&mut self, lane: usize, shape: &Shape, at: Placement) {
        (self.heights[lane], self.turns[lane]) = (shape.height() as u8, at.turns.get() as u8);
        for (offset, &cells) in shape.columns().iter().enumerate() {
            let column = at.column + offset;
            self.cells[lane][column] = cells.into();
            self.tops[column][lane] = cells.ilog2() as u8 + 1;
            self.columns[offset][lane] = column as u8;
            self.bottoms[offset][lane] = cells.trailing_zeros() as u8;
        }
    }

    fn note_underside(&mut self, turn: u8, shape: &Shape) {
        let bottom = |offset: usize| Some(shape.columns().get(offset)?.trailing_zeros() as u8);
        for (offset, fits) in self.fits.iter_mut().enumerate() {
            match bottom(offset).zip(bottom(offset + 1)) {
                Some((left, right)) => fits[usize::from(LEVEL + right - left)] |= turn,
                None => fits.iter_mut().for_each(|turns| *turns |= turn),
            }
        }
        self.narrow_turns |= if shape.width() <= 2 { turn } else { 0 };
        self.is_bar |= shape.width() == 1;
    }

    #[inline(always)]
    pub fn placement(&self, lane: usize) -> Placement {
        let turns = Turn::ALL[usize::from(self.turns[lane % LANES]) % 4];
        Placement::new(turns, self.columns[0][lane % LANES].into())
    }
}
