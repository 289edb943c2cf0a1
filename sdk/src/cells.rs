//! The C prototype's board: a byte per cell, which remembers each cell's piece type.

use crate::strip::{BAND, STRIP, read_strip};
use crate::{Board, Lock, PieceIndex, Position, Shape};

const SIDE: usize = Board::MAX_SIDE;
const EMPTY: i8 = -1;

/// `Board` of `tetris.h`: 256 rows of 256 bytes, -1 where empty and else a piece index.
///
/// A host keeps one in step with its [`Game`](crate::Game) by passing each [`Lock`] to
/// [`settle`](Self::settle).
///
/// ```
/// use tetris_sdk::{Cells, Game, Order, Placement, Rules, Setup};
///
/// let setup = Setup::standard(Rules::Research);
/// let (mut game, mut cells) = (Game::new(&setup, &Order::Bag, 1), Cells::empty());
/// let lock = game.place(Placement::default()).expect("there is room");
/// cells.settle(&lock, game.board());
/// assert_eq!(cells.get(19, 0), Some(lock.piece));
///
/// let mut board = setup.empty_board();
/// cells.read_into(&mut board);
/// assert_eq!(&board, game.board());
/// ```
#[derive(Clone, PartialEq, Eq)]
#[repr(transparent)]
pub struct Cells([[i8; SIDE]; SIDE]);

impl Cells {
    /// All cells empty.
    pub fn empty() -> Box<Self> {
        Box::new(Self([[EMPTY; SIDE]; SIDE]))
    }

    /// Makes this a copy of `board`, whose filled cells all count as the type `piece`.
    pub fn fill(&mut self, board: &Board, piece: PieceIndex) {
        self.0.as_flattened_mut().fill(EMPTY);
        for row in board.height() - board.max_height()..board.height() {
            for column in (0..board.width()).filter(|&column| board.is_filled(row, column)) {
                self.0[row][column] = piece.0 as i8;
            }
        }
    }

    /// The type of the piece that covers this cell.
    #[inline]
    pub fn get(&self, row: usize, column: usize) -> Option<PieceIndex> {
        u8::try_from(*self.0.get(row)?.get(column)?).ok().map(PieceIndex)
    }

    /// Sets those cells of the shape that are within the array; `None` empties them.
    #[inline]
    pub fn draw(&mut self, shape: &Shape, position: Position, piece: Option<PieceIndex>) {
        let value = piece.map_or(EMPTY, |piece| piece.0 as i8);
        for (row, column) in shape.cells() {
            let row = row.wrapping_add_signed(position.row as isize);
            let column = column.wrapping_add_signed(position.column as isize);
            if row < SIDE && column < SIDE {
                self.0[row][column] = value;
            }
        }
    }

    /// Draws a piece that has locked, and collapses the rows that it filled. `board` is the game's
    /// board afterwards.
    #[inline]
    pub fn settle(&mut self, lock: &Lock, board: &Board) {
        self.draw(&lock.shape, lock.position, Some(lock.piece));
        let stack_top = board.height().saturating_sub(board.max_height() + lock.rows_cleared());
        let top = stack_top.min(lock.position.row as usize);
        for full in lock.cleared_rows() {
            // A fixed length is one vector move; a variable one is a call.
            for strip in 0..board.width().div_ceil(STRIP) {
                let mut above = [EMPTY; STRIP];
                for row in &mut self.0[top..=full] {
                    std::mem::swap(&mut row.as_chunks_mut().0[strip], &mut above);
                }
            }
        }
    }

    /// Overwrites `board` with the top-left cells, as many as it has.
    #[inline]
    pub fn read_into(&self, board: &mut Board) {
        if board.height() <= BAND && board.width() <= STRIP {
            board.overwrite_strip(read_strip(&self.0[..board.height()], 0, board.width()));
        } else {
            self.read_into_large(board, usize::MAX);
        }
    }

    /// The same, for a `board` that holds an earlier state of this game. On a tall board it is
    /// quicker, because it stops at the empty rows above the stack.
    #[inline]
    pub fn update(&self, board: &mut Board) {
        if board.height() <= BAND {
            self.read_into(board);
        } else {
            self.read_into_large(board, board.max_height() + 7);
        }
    }

    /// Above the height `expected`, it stops at a gap that no piece could span.
    fn read_into_large(&self, board: &mut Board, expected: usize) {
        let (words, rows) = (board.words, &self.0[..board.height()]);
        let band = if expected <= 16 { 16 } else { BAND };
        board.overwrite(|bits| {
            bits.fill(0);
            for (index, rows) in rows.rchunks(band).enumerate() {
                let (level, mut used_rows) = (index * band, 0);
                for (strip, columns) in bits.chunks_mut(STRIP * words).enumerate() {
                    let read = read_strip(rows, strip, STRIP);
                    used_rows |= read.used_rows;
                    for (bits, read) in columns.chunks_mut(words).zip(read.columns) {
                        bits[level / 64] |= read << (level % 64);
                    }
                }
                if level + band >= expected && used_rows >> (band - 6) == 0 {
                    break;
                }
            }
        });
    }
}
