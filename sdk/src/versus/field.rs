//! What a move clears, and how hard it attacks.

use super::{Board, Move, Spin, VISIBLE_HEIGHT};

const COMBO: [u32; 12] = [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 5];
const EMPTY_BOARD_ATTACK: u32 = 10;

/// A board with all else that decides a move's attack. A search copies it and plays on.
///
/// ```
/// use tetris_sdk::versus::{Field, Location, Move, Orientation, Piece, Spin};
///
/// let mut field = Field::default();
/// (0..5).for_each(|_| _ = field.board.raise(0));
/// let location = Location { piece: Piece::I, orientation: Orientation::East, x: 0, y: 2 };
/// assert_eq!(field.play(Move { location, spin: Spin::None }).attack, 4);
/// assert!(field.back_to_back);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    /// The settled cells.
    pub board: Board,
    /// How many moves in a row have just cleared rows.
    pub combo: u32,
    /// Whether the last clear was a spin or had four rows.
    pub back_to_back: bool,
}

/// What one move has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clear {
    /// The number of rows that it cleared.
    pub rows: u32,
    /// Rows of garbage, before any cancel the player's own.
    pub attack: u32,
    /// It earned the bonus for a spin or four rows after another.
    pub is_back_to_back: bool,
    /// It left the board empty.
    pub empties_board: bool,
    /// The piece locked wholly above the visible rows and cleared nothing, which loses the game.
    pub tops_out: bool,
}

impl Field {
    /// Locks the piece, without asking whether it can get there.
    ///
    /// # Panics
    /// If the piece is not on the board.
    #[inline(always)]
    pub fn play(&mut self, Move { location, spin }: Move) -> Clear {
        let full = self.board.place(location);
        if full == 0 {
            self.combo = 0;
            let is_hidden = |y: i8| y >= VISIBLE_HEIGHT as i8;
            let tops_out =
                is_hidden(location.y) && location.cells().iter().all(|it| is_hidden(it.1));
            return Clear { tops_out, ..Clear::default() };
        }
        let rows = full.count_ones();
        let is_difficult = rows >= 4 || spin != Spin::None;
        let is_back_to_back = is_difficult && self.back_to_back;
        let base = match spin {
            Spin::Full => 2 * rows,
            _ if rows >= 4 => 4,
            _ => rows - 1,
        };
        let empties_board = self.board.height() == 0;
        let bonus = u32::from(is_back_to_back) + COMBO[(self.combo as usize).min(COMBO.len() - 1)];
        let attack = if empties_board { EMPTY_BOARD_ATTACK } else { base + bonus };
        (self.combo, self.back_to_back) = (self.combo.saturating_add(1), is_difficult);
        Clear { rows, attack, is_back_to_back, empties_board, tops_out: false }
    }
}
