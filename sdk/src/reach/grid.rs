//! The search itself, which plays a tick for all rows of a column at once.
//!
//! It follows the piece's 7x7 box, which a turn leaves in place and which never rises. Row 0 is the
//! box's row at the start. A *lane* is one column of the box; the first and the last lane lie in the
//! walls, so that every other has two neighbours.

use std::array::from_fn;

use super::rows::Rows;
use crate::{Board, Falling, Move, Piece, Position, Turn};

/// A set of rows for each turn.
type Lane<const WORDS: usize> = [Rows<WORDS>; 4];

#[derive(Clone, Debug)]
pub(super) struct Grid<'a, const WORDS: usize> {
    board: &'a Board,
    piece: &'a Piece,
    from: Falling,
    /// Where the box's top-left cell is in row 0 of lane 0.
    origin: Position,
    fits: Vec<Lane<WORDS>>,
}

/// The rows from the box's top to the floor.
pub(super) fn rows_needed(board: &Board, piece: &Piece, from: Falling) -> i64 {
    board.height() as i64 - i64::from(from.position.row) + i64::from(piece.shape(from.turns).top)
}

impl<'a, const WORDS: usize> Grid<'a, WORDS> {
    const EMPTY: Lane<WORDS> = [Rows::NONE; 4];

    pub fn new(board: &'a Board, piece: &'a Piece, from: Falling) -> Self {
        let shapes = Turn::ALL.map(|turns| piece.shape(turns));
        let margin = shapes.iter().fold(0, |most, shape| most.max(usize::from(shape.left))) + 1;
        let reach = shapes.iter().fold(7, |least, shape| least.min(shape.left + shape.width));
        let lanes = (margin + board.width() + 2).saturating_sub(usize::from(reach));
        let mut fits = vec![Self::EMPTY; lanes.max(2)];

        let rows = rows_needed(board, piece, from);
        let on_board = Rows::before(rows);
        let open_rows = |column| on_board & !Rows::from_column(board.column_bits(column), rows - 1);
        let open: Vec<Rows<WORDS>> = (0..board.width()).map(open_rows).collect();
        for (turn, shape) in shapes.iter().enumerate() {
            let columns = (board.width() + 1).saturating_sub(shape.width());
            let lanes = fits.iter_mut().skip(margin - usize::from(shape.left)).take(columns);
            for (column, lane) in lanes.enumerate() {
                lane[turn] = shape.cells().fold(on_board, |fits, (row, across)| {
                    fits & open[column + across].up(usize::from(shape.top) + row)
                });
            }
        }
        let origin = Position::new((board.height() as i64 - rows) as i32, -(margin as i32));
        Self { board, piece, from, origin, fits }
    }

    pub fn landings(&self) -> Vec<Falling> {
        let (mut reached, lanes) = (self.start(), 1..self.fits.len() - 1);
        // A sweep carries the piece any distance in its own direction, so few are needed.
        loop {
            let mut grew = false;
            lanes.clone().for_each(|lane| grew |= self.grow(&mut reached, lane));
            lanes.clone().rev().for_each(|lane| grew |= self.grow(&mut reached, lane));
            if !grew {
                break;
            }
        }
        let mut landings = Vec::with_capacity(4 * self.board.width());
        for turns in Turn::ALL {
            let twins = self
                .twins(turns)
                .filter(|&twin| twin < turns)
                .fold(0, |all, twin| all | 1 << twin.get());
            for lane in lanes.clone() {
                for row in self.locks(&reached, lane, turns.get()).iter() {
                    let landing = self.falling(lane, turns, row);
                    let is_listed = |&turns: &Turn| {
                        twins >> turns.get() & 1 == 1
                            && self.locks_at(&reached, Falling { turns, ..landing })
                    };
                    if twins == 0 || !Turn::ALL.iter().any(is_listed) {
                        landings.push(landing);
                    }
                }
            }
        }
        landings
    }

    pub fn moves(&self, landing: Falling) -> Option<Vec<Move>> {
        let lanes = self.fits.len();
        // One layer per tick: the places that the piece can first be in after so many.
        let mut seen = self.start();
        let mut layers = Vec::with_capacity(8 * lanes);
        layers.extend_from_slice(&seen);
        let goal = loop {
            let last = layers.len() - lanes;
            let mut goals = self.twins(landing.turns).map(|turns| Falling { turns, ..landing });
            if let Some(goal) = goals.find(|&goal| self.locks_at(&layers[last..], goal)) {
                break goal;
            }
            layers.resize(last + 2 * lanes, Self::EMPTY);
            let (now, next) = layers[last..].split_at_mut(lanes);
            let mut any = Rows::NONE;
            for lane in 1..lanes - 1 {
                let (falls, stepped) = (self.falls(lane), self.stepped(now, lane));
                for turn in 0..4 {
                    let dropped = now[lane][turn].fallen(falls[turn]) & !falls[turn];
                    next[lane][turn] = (stepped[turn] | dropped) & !seen[lane][turn];
                    seen[lane][turn] = seen[lane][turn] | next[lane][turn];
                    any = any | next[lane][turn];
                }
            }
            if any.is_empty() {
                return None;
            }
        };
        let mut moves = vec![Move::None; layers.len() / lanes];
        let mut outcome = Err(goal);
        for (layer, answer) in layers.chunks(lanes).zip(&mut moves).rev() {
            let before;
            (before, *answer) = self.tick_before(layer, outcome)?;
            outcome = Ok(before);
        }
        Some(moves)
    }

    /// A place in `layer`, and a move from it, of which [`Falling::step`] gives `outcome`.
    fn tick_before(
        &self,
        layer: &[Lane<WORDS>],
        outcome: Result<Falling, Falling>,
    ) -> Option<(Falling, Move)> {
        let (Ok(after) | Err(after)) = outcome;
        let ((lane, _), turns) = (self.locate(after)?, after.turns);
        let sources = [
            (Move::None, lane, turns),
            (Move::Drop, lane, turns),
            (Move::Left, lane + 1, turns),
            (Move::Right, lane - 1, turns),
            (Move::Clockwise, lane, turns.counter_clockwise()),
            (Move::CounterClockwise, lane, turns.clockwise()),
        ];
        // A drop of one row is as quick as a fall, and earns a point.
        let first = usize::from(outcome.is_ok());
        sources.iter().cycle().skip(first).take(6).find_map(|&(answer, lane, turns)| {
            let mut places =
                layer[lane][turns.get()].iter().map(|row| self.falling(lane, turns, row));
            let before = places.find(|place| place.step(self.board, self.piece, answer) == outcome);
            Some((before?, answer))
        })
    }

    fn start(&self) -> Vec<Lane<WORDS>> {
        let (mut start, turn) = (vec![Self::EMPTY; self.fits.len()], self.from.turns.get());
        if let Some((lane, row)) = self.locate(self.from) {
            start[lane][turn] = row & self.fits[lane][turn];
        }
        start
    }

    /// Adds to a lane what one move, and any fall after it, brings there. Says whether that is news.
    #[inline]
    fn grow(&self, reached: &mut [Lane<WORDS>], lane: usize) -> bool {
        let (falls, stepped, old) = (self.falls(lane), self.stepped(reached, lane), reached[lane]);
        reached[lane] = from_fn(|turn| (old[turn] | stepped[turn]).fallen(falls[turn]));
        !(0..4).fold(Rows::NONE, |news, turn| news | (old[turn] ^ reached[lane][turn])).is_empty()
    }

    /// Where in this lane the piece can be one tick after being in `now`, drops apart.
    #[inline]
    fn stepped(&self, now: &[Lane<WORDS>], lane: usize) -> Lane<WORDS> {
        let [left, here, right] = [lane - 1, lane, lane + 1].map(|lane| self.falls(lane));
        let free: Lane<WORDS> = from_fn(|turn| now[lane][turn] & here[turn]);
        from_fn(|turn| {
            let (from_left, from_right) = (now[lane - 1][turn], now[lane + 1][turn]);
            let turned = free[turn] | free[(turn + 1) % 4] | free[(turn + 3) % 4];
            let falling = (turned | from_left | from_right) & here[turn];
            let not_resting = turned | from_left & left[turn] | from_right & right[turn];
            falling.down() | not_resting & self.fits[lane][turn] & !here[turn]
        })
    }

    /// Where in this lane the piece can lock one tick after being in `now`.
    #[inline]
    fn locks(&self, now: &[Lane<WORDS>], lane: usize, turn: usize) -> Rows<WORDS> {
        let rests = |lane: usize| self.fits[lane][turn] & !self.fits[lane][turn].up(1);
        let resting = |lane: usize| now[lane][turn] & rests(lane);
        (resting(lane - 1) | resting(lane) | resting(lane + 1)) & rests(lane)
    }

    #[inline]
    fn locks_at(&self, now: &[Lane<WORDS>], place: Falling) -> bool {
        self.locate(place)
            .is_some_and(|(lane, row)| !(self.locks(now, lane, place.turns.get()) & row).is_empty())
    }

    /// Where the piece fits, and fits one row lower too.
    #[inline]
    fn falls(&self, lane: usize) -> Lane<WORDS> {
        from_fn(|turn| self.fits[lane][turn] & self.fits[lane][turn].up(1))
    }

    /// The turns that look like this one, itself included.
    fn twins(&self, turns: Turn) -> impl Iterator<Item = Turn> {
        Turn::ALL.into_iter().filter(move |&twin| self.piece.shape(twin) == self.piece.shape(turns))
    }

    #[inline]
    fn falling(&self, lane: usize, turns: Turn, row: i32) -> Falling {
        let shape = self.piece.shape(turns);
        let row = self.origin.row + row + i32::from(shape.top);
        let column = self.origin.column + lane as i32 + i32::from(shape.left);
        Falling { turns, position: Position::new(row, column) }
    }

    /// The lane and the row of a place; `None` if it is in the walls.
    #[inline]
    fn locate(&self, place: Falling) -> Option<(usize, Rows<WORDS>)> {
        let shape = self.piece.shape(place.turns);
        let offset =
            |at: i32, origin: i32, inset: u8| i64::from(at) - i64::from(origin) - i64::from(inset);
        let lane = offset(place.position.column, self.origin.column, shape.left) as usize;
        let row = Rows::only(offset(place.position.row, self.origin.row, shape.top));
        (1..self.fits.len() - 1).contains(&lane).then_some((lane, row))
    }
}
