//! The C prototype's board: a byte a cell, which remembers each cell's piece type.

use crate::{Board, Lock, PieceIndex, Position, Shape};

const SIDE: usize = Board::MAX_SIDE;
/// So many cells of a row fill a vector on any processor.
const LANES: usize = 16;
const EMPTY: i8 = -1;

/// `Board` of `tetris.h`: 256 rows of 256 bytes, -1 where empty and else a piece index.
///
/// A host keeps one in step with its [`Game`](crate::Game) by passing each [`Lock`] to
/// [`settle`](Self::settle).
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
            for row in (top..full).rev() {
                let (above, below) = self.0.split_at_mut(row + 1);
                // A fixed length is one vector move; a variable one is a call.
                if board.width() <= 16 {
                    below[0][..16].copy_from_slice(&above[row][..16]);
                } else {
                    below[0][..board.width()].copy_from_slice(&above[row][..board.width()]);
                }
            }
            self.0[top][..board.width()].fill(EMPTY);
        }
    }

    /// Overwrites `board` with the top-left cells, as many as it has.
    #[inline]
    pub fn read_into(&self, board: &mut Board) {
        let (width, words) = (board.width(), board.words);
        let rows = &self.0[..board.height()];
        board.overwrite(|bits| {
            if width <= LANES && words == 1 {
                return bits
                    .iter_mut()
                    .zip(read_columns(rows, 0))
                    .for_each(|(bits, read)| *bits = read);
            }
            bits.fill(0);
            for (word, rows) in rows.rchunks(64).enumerate() {
                for (strip, columns) in bits.chunks_mut(LANES * words).enumerate() {
                    let read = read_columns(rows, strip * LANES);
                    columns.chunks_mut(words).zip(read).for_each(|(bits, read)| bits[word] = read);
                }
            }
        });
    }
}

/// Up to 64 rows of the columns from `left` on, as bits. The last row is bit 0.
#[inline]
fn read_columns(rows: &[[i8; SIDE]], left: usize) -> [u64; LANES] {
    let mut columns = [0; LANES];
    // Sixteen rows at a time, in a form that compilers vectorise.
    for (band, rows) in rows.rchunks(16).enumerate() {
        let mut lanes = [0u16; LANES];
        for row in rows {
            for (lane, &cell) in lanes.iter_mut().zip(&row[left..left + LANES]) {
                *lane = *lane << 1 | u16::from(cell >= 0);
            }
        }
        for (bits, lane) in columns.iter_mut().zip(lanes) {
            *bits |= u64::from(lane) << (band * 16);
        }
    }
    columns
}
