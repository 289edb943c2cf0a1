//! A player's board, and the steps that a piece can take on it.

use super::{HEIGHT, Location, Move, Orientation, Piece, Spin, VISIBLE_HEIGHT, WIDTH};

/// The bits of a column that are on the board.
pub(super) const ROWS: u64 = (1 << HEIGHT) - 1;

/// Ten columns of 40 cells.
///
/// ```
/// use tetris_sdk::versus::{Board, Piece};
///
/// let mut board = Board::default();
/// let bar = board.landing(board.spawn(Piece::I).unwrap());
/// assert_eq!(board.place(bar), 0);
/// assert!(board.is_filled(3, 0) && !board.is_filled(2, 0));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Board {
    /// From the left. Bit `y` is set if the cell in row `y` is filled.
    pub columns: [u64; WIDTH],
}

impl Board {
    /// Whether a piece cannot be in this cell, because it is filled or off the board.
    #[inline]
    pub fn is_filled(&self, x: i8, y: i8) -> bool {
        let column = self.columns.get(x as usize).filter(|_| (0..HEIGHT as i8).contains(&y));
        column.is_none_or(|column| column >> y & 1 == 1)
    }

    /// The number of rows up to the highest filled cell.
    #[inline(always)]
    pub fn height(&self) -> u32 {
        u64::BITS - self.columns.iter().fold(0, |any, column| any | column).leading_zeros()
    }

    /// Whether the piece is wholly on empty cells.
    pub fn fits(&self, location: Location) -> bool {
        location.cells().into_iter().all(|(x, y)| !self.is_filled(x, y))
    }

    /// Where this piece appears. `None` if it cannot.
    pub fn spawn(&self, piece: Piece) -> Option<Location> {
        let y = VISIBLE_HEIGHT as i8 - 1;
        let usual = Location { piece, orientation: Orientation::North, x: 4, y };
        [usual, usual.moved(0, 1)].into_iter().find(|&location| self.fits(location))
    }

    /// Where the piece comes to rest if it falls from here.
    pub fn landing(&self, mut location: Location) -> Location {
        while self.fits(location.moved(0, -1)) {
            location.y -= 1;
        }
        location
    }

    /// The piece after a quarter turn, with the spin that it has if it locks there.
    pub fn turn(&self, from: Location, is_clockwise: bool) -> Option<Move> {
        let orientation = from.orientation.turned(is_clockwise);
        let kicks = from.piece.kicks(from.orientation, orientation).into_iter();
        let mut tries =
            kicks.map(|(x, y)| Location { orientation, ..from.moved(x, y) }).enumerate();
        let (kick, location) = tries.find(|&(_, location)| self.fits(location))?;
        Some(Move { location, spin: self.spin(location, kick == 4) })
    }

    /// The spin of a piece that has just been turned to here.
    pub(super) fn spin(&self, at: Location, is_fifth_kick: bool) -> Spin {
        // Clockwise from the top left, so that the two beside the point follow each other.
        let corners =
            [(-1, 1), (1, 1), (1, -1), (-1, -1)].map(|(x, y)| self.is_filled(at.x + x, at.y + y));
        let front = at.orientation as usize;
        if at.piece != Piece::T || corners.iter().filter(|&&is_blocked| is_blocked).count() < 3 {
            Spin::None
        } else if is_fifth_kick || corners[front] && corners[(front + 1) % 4] {
            Spin::Full
        } else {
            Spin::Mini
        }
    }

    /// Fills the piece's cells and removes the full rows. Returns those rows, as the bits of a column.
    ///
    /// # Panics
    /// If the piece is not on the board.
    #[inline(always)]
    pub fn place(&mut self, location: Location) -> u64 {
        for (x, y) in location.cells() {
            self.columns[x as usize] |= 1 << y;
        }
        let full = self.columns.iter().fold(ROWS, |full, column| full & column);
        let mut left = full;
        while let Some(row) = left.checked_ilog2() {
            let below = (1 << row) - 1;
            self.columns = self.columns.map(|column| column & below | column >> 1 & !below);
            left &= below;
        }
        full
    }

    /// Adds a row of garbage at the bottom. Returns whether that pushed a cell off the top.
    pub fn raise(&mut self, hole: usize) -> bool {
        let overflows = self.height() as usize == HEIGHT;
        for (x, column) in self.columns.iter_mut().enumerate() {
            *column = (*column << 1 | u64::from(x != hole)) & ROWS;
        }
        overflows
    }

    /// The same cells on a solo board, whose row 0 is the top.
    pub fn to_solo(&self) -> crate::Board {
        let mut board = crate::Board::new(WIDTH, HEIGHT).expect("the size is in range");
        for (x, &column) in self.columns.iter().enumerate() {
            bits(column & ROWS).for_each(|y| board.set(HEIGHT - 1 - y as usize, x, true));
        }
        board
    }
}

/// The numbers of the bits that are set, from the lowest.
#[inline(always)]
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = i8> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as i8)?;
        set &= set - 1;
        Some(lowest)
    })
}
