//! A game's record: its answers, packed. This format is stored in result files.
//!
//! A record is the byte 1, then blocks. Numbers are little-endian.
//!
//! | Block | Its bytes |
//! |---|---|
//! | answers | `A`, a 16-bit count, then moves three to a byte in base 6 with the first lowest, or placements as a byte of turns and a byte of column |
//! | snapshot | `S`, 64-bit points, pieces, rows and ticks, the stack's 16-bit height, then its cells as bits, row by row from its top, lowest bit first |
//!
//! A snapshot skips to the moment when a piece appears. A record without one is the whole game.

mod moves;
mod recorder;
mod replay;
#[cfg(test)]
mod tests;

use std::io::{self, Read, Seek, Write};

use tempfile::SpooledTempFile;
use tetris_sdk::{Board, Game, Lock, Move, Placement, Score};

pub use moves::{Moves, PlayedMove};
pub use recorder::Recorder;
pub use replay::{Replay, Step};

const FORMAT: u8 = 1;
const ANSWERS: u8 = b'A';
const SNAPSHOT: u8 = b'S';

/// Games under `challenge` are answered by moves, the pilot's included; the others by placements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Move(Move),
    Placement(Placement),
}

impl Answer {
    #[inline]
    pub fn apply(self, game: &mut Game) -> Option<Lock> {
        match self {
            Self::Move(answer) => game.tick(answer),
            Self::Placement(placement) => game.place(placement),
        }
    }
}

/// A game at the moment when a piece appears.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    pub board: Board,
    pub score: Score,
}

impl Snapshot {
    pub fn from_game(game: &Game) -> Self {
        Self { board: game.board().clone(), score: game.score() }
    }

    /// `game`, taken up from here.
    pub fn resume(&self, game: Game) -> Game {
        game.resumed(self.board.clone(), self.score)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (Score { points, pieces, rows, ticks }, board) = (self.score, &self.board);
        let mut bytes = [points, pieces, rows, ticks].map(u64::to_le_bytes).concat();
        bytes.extend((board.max_height() as u16).to_le_bytes());
        let cells = Self::stack(board, board.max_height())
            .map(|(row, column)| board.is_filled(row, column));
        let pack = |cells: &[bool]| {
            cells.iter().rev().fold(0, |byte, &filled| byte << 1 | u8::from(filled))
        };
        bytes.extend(cells.collect::<Vec<_>>().chunks(8).map(pack));
        bytes
    }

    /// `board` is empty, and gives the size.
    pub fn read(from: &mut impl Read, mut board: Board) -> io::Result<Self> {
        let mut count = || take(from).map(u64::from_le_bytes);
        let score = Score { points: count()?, pieces: count()?, rows: count()?, ticks: count()? };
        let height = usize::from(u16::from_le_bytes(take(from)?));
        if height > board.height()
            || (score.points | score.pieces | score.rows | score.ticks) >> 63 != 0
        {
            return Err(damaged("a snapshot is out of range"));
        }
        let mut bits = vec![0; (height * board.width()).div_ceil(8)];
        from.read_exact(&mut bits)?;
        for (at, (row, column)) in Self::stack(&board, height).enumerate() {
            board.set(row, column, bits[at / 8] >> (at % 8) & 1 == 1);
        }
        Ok(Self { board, score })
    }

    fn stack(board: &Board, height: usize) -> impl Iterator<Item = (usize, usize)> + use<> {
        let width = board.width();
        (board.height() - height..board.height())
            .flat_map(move |row| (0..width).map(move |column| (row, column)))
    }
}

/// A finished record. A long one waits in a temporary file, so memory stays flat.
#[derive(Debug)]
pub struct Record {
    bytes: SpooledTempFile,
    is_whole: bool,
}

impl Record {
    /// A record that has every answer.
    pub fn whole(bytes: &[u8]) -> io::Result<Self> {
        let mut record = Self { bytes: SpooledTempFile::new(bytes.len() + 1), is_whole: true };
        record.bytes.write_all(bytes).map(|()| record)
    }

    /// Whether it has every answer of its game.
    pub fn is_whole(&self) -> bool {
        self.is_whole
    }

    /// Reads it from its start.
    pub fn reader(&mut self) -> io::Result<impl Read + '_> {
        self.bytes.rewind()?;
        Ok(&mut self.bytes)
    }
}

pub(super) fn take<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes)?;
    Ok(bytes)
}

pub(super) fn damaged(why: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, why)
}
