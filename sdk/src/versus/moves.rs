//! The move generator. It keeps a word for each orientation and column, with a bit for each row
//! in which the piece's centre can be, and so takes a step from all rows at once.

use super::board::{ROWS, bits};
use super::{Board, Location, Move, Orientation, Piece, Spin, WIDTH};

/// No kick or cell is further than this from a centre, so no index needs a test.
const MARGIN: usize = 3;
/// Above a stack that is no higher, a new piece can get to every orientation and column.
const OPEN_HEIGHT: u32 = 15;

type Words = [u64; WIDTH + 2 * MARGIN];

impl Board {
    /// Visits each move of a piece that has just appeared.
    ///
    /// Locations with the same cells are visited once, facing north or east. A T is visited once
    /// for each spin with which it can get to a location.
    ///
    /// ```
    /// use tetris_sdk::versus::{Board, Piece};
    ///
    /// let mut count = 0;
    /// Board::default().each_move(Piece::S, |_| count += 1);
    /// assert_eq!(count, 17);
    /// ```
    #[inline(always)]
    pub fn each_move(&self, piece: Piece, mut visit: impl FnMut(Move)) {
        let found = match piece {
            Piece::I => Search::<0>::run(self),
            Piece::O => Search::<1>::run(self),
            Piece::T => Search::<2>::run(self),
            Piece::S => Search::<3>::run(self),
            Piece::Z => Search::<4>::run(self),
            Piece::J => Search::<5>::run(self),
            Piece::L => Search::<6>::run(self),
        };
        for &one in &found.moves[..found.count] {
            visit(one);
        }
        found.more.into_iter().for_each(visit);
    }

    /// The moves that [`each_move`](Self::each_move) visits.
    pub fn moves(&self, piece: Piece) -> Vec<Move> {
        let mut moves = Vec::new();
        self.each_move(piece, |one| moves.push(one));
        moves
    }
}

/// A list that needs no allocation on any but a contrived board.
struct Found {
    moves: [Move; 64],
    count: usize,
    more: Vec<Move>,
}

impl Found {
    #[inline(always)]
    fn push(&mut self, one: Move) {
        match self.moves.get_mut(self.count) {
            Some(slot) => (*slot, self.count) = (one, self.count + 1),
            None => self.more.push(one),
        }
    }
}

/// The piece is a constant, so that its cells and kicks are folded into the code.
struct Search<const PIECE: usize> {
    free: [Words; 4],
    reached: [Words; 4],
}

/// Repeats a block for each orientation, as a constant.
macro_rules! for_each_orientation {
    ($name:ident $block:block) => {
        for_each_orientation!($name $block North East South West)
    };
    ($name:ident $block:block $($each:ident)+) => {$({
        let $name = Orientation::$each;
        if Self::PIECE != Piece::O || $name == Orientation::North $block
    })+};
}

#[inline(always)]
fn up(word: u64, rows: i8) -> u64 {
    if rows >= 0 { word << rows } else { word >> -rows }
}

#[inline(always)]
fn right(column: usize, by: i8) -> usize {
    column.wrapping_add_signed(by.into())
}

#[inline(always)]
fn resting(free: u64) -> u64 {
    free & !(free << 1)
}

/// The rows that soft drops lead to.
#[inline(always)]
fn fall(mut from: u64, mut free: u64) -> u64 {
    for step in [1, 2, 4, 8, 16, 32] {
        from |= from >> step & free;
        free &= free >> step;
    }
    from
}

impl<const PIECE: usize> Search<PIECE> {
    const PIECE: Piece = Piece::ALL[PIECE];
    const COLUMNS: std::ops::Range<usize> = MARGIN..MARGIN + WIDTH;

    fn run(board: &Board) -> Found {
        let mut empty = Words::default();
        empty[Self::COLUMNS].copy_from_slice(&board.columns.map(|column| !column & ROWS));
        let mut search = Self { free: Default::default(), reached: Default::default() };
        let (is_open, mut hidden) = (board.height() <= OPEN_HEIGHT, 0);
        for_each_orientation!(to {
            let cells = Self::PIECE.cells(to);
            for at in Self::COLUMNS {
                let fits = |free, (x, y): (i8, i8)| free & up(empty[right(at, x)], -y);
                let free = cells.into_iter().fold(ROWS, fits);
                search.free[to as usize][at] = free;
                if is_open {
                    // The highest resting place, and all above it.
                    let sky = free & u64::MAX << (resting(free) | 1).ilog2();
                    search.reached[to as usize][at] = sky;
                    hidden |= free ^ sky;
                }
            }
        });
        let spawn = (!is_open).then(|| board.spawn(Self::PIECE)).flatten();
        if let Some(Location { x, y, .. }) = spawn {
            let at = right(MARGIN, x);
            search.reached[0][at] = fall(1 << y, search.free[0][at]);
        }
        while (hidden != 0 || spawn.is_some()) && search.spread() {}
        search.list(board, &empty, spawn)
    }

    /// Takes one more step to each place that has not been reached. Returns whether any was.
    #[inline(always)]
    fn spread(&mut self) -> bool {
        let mut has_grown = false;
        for_each_orientation!(to {
            for at in Self::COLUMNS {
                let (free, reached) = (self.free[to as usize][at], &self.reached[to as usize]);
                let wanted = free & !reached[at];
                if wanted == 0 {
                    continue;
                }
                let mut new = (reached[at - 1] | reached[at + 1]) & wanted;
                if Self::PIECE != Piece::O {
                    let [early, fifth] = self.turned_into(to, at, wanted);
                    new |= early | fifth;
                }
                if new != 0 {
                    self.reached[to as usize][at] |= fall(new, free);
                    has_grown = true;
                }
            }
        });
        has_grown
    }

    /// Those of the `wanted` rows that a turn leads to by one of the first four kicks, and by the fifth.
    #[inline(always)]
    fn turned_into(&self, to: Orientation, at: usize, wanted: u64) -> [u64; 2] {
        let ([a, b], [c, d]) = (
            self.kicked(to.turned(true), to, at, wanted),
            self.kicked(to.turned(false), to, at, wanted),
        );
        [a | c, b | d]
    }

    #[inline(always)]
    fn kicked(&self, from: Orientation, to: Orientation, at: usize, wanted: u64) -> [u64; 2] {
        let (kicks, mut found) = (Self::PIECE.kicks(from, to), [0; 2]);
        for (number, &(x, y)) in kicks.iter().enumerate() {
            let start = right(at, -x);
            let mut rows = self.reached[from as usize][start] & up(wanted, -y);
            if rows != 0 {
                for &(x, y) in &kicks[..number] {
                    rows &= !up(self.free[to as usize][right(start, x)], -y);
                }
                found[number / 4] |= up(rows, y);
            }
        }
        found
    }

    #[inline(always)]
    fn list(&self, board: &Board, empty: &Words, spawn: Option<Location>) -> Found {
        let mut found = Found { moves: [Move::default(); 64], count: 0, more: Vec::new() };
        let is_symmetric = matches!(Self::PIECE, Piece::I | Piece::S | Piece::Z);
        for_each_orientation!(to {
            let (free, reached) = (&self.free[to as usize], &self.reached[to as usize]);
            // From a centre to the centre that gives the same cells after a half turn.
            let cells = Self::PIECE.cells(to).into_iter();
            let (x, y) = cells.fold((0, 0), |sum, cell| (sum.0 + cell.0, sum.1 + cell.1));
            let (twin, x, y) = (&self.reached[(to as usize + 2) % 4], x / 2, y / 2);
            for at in Self::COLUMNS.filter(|_| !is_symmetric || to < Orientation::South) {
                let twins = if is_symmetric { up(twin[right(at, x)], -y) } else { 0 };
                let mut plain = (reached[at] | twins) & resting(free[at]);
                let location =
                    |y| Location { piece: Self::PIECE, orientation: to, x: (at - MARGIN) as i8, y };
                if Self::PIECE == Piece::T {
                    let [left, right] = [empty[at - 1], empty[at + 1]];
                    let [a, b, c, d] = [!(left << 1), !(left >> 1), !(right << 1), !(right >> 1)];
                    for y in bits(plain & (a & b & (c | d) | c & d & (a | b))) {
                        let location = location(y);
                        let turned = self.turned_into(to, at, 1 << y);
                        let [early, fifth] = [false, true].map(|is_fifth| {
                            (turned[usize::from(is_fifth)] != 0).then(|| board.spin(location, is_fifth))
                        });
                        for spin in early.into_iter().chain(fifth.filter(|_| fifth != early)) {
                            found.push(Move { location, spin });
                        }
                        let shifted = reached[at - 1] | reached[at] >> 1 | reached[at + 1];
                        if shifted >> y & 1 == 0 && spawn != Some(location) {
                            plain ^= 1 << y;
                        }
                    }
                }
                bits(plain).for_each(|y| found.push(Move { location: location(y), spin: Spin::None }));
            }
        });
        found
    }
}
