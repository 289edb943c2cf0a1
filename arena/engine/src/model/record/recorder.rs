//! Writes a record as a game goes, in a fixed amount of memory.

use std::io::{self, Write};

use tempfile::SpooledTempFile;
use tetris_sdk::Game;

use super::{ANSWERS, Answer, FORMAT, Record, SNAPSHOT, Snapshot};
use crate::model::spec::RecordMode;

/// `record: ends` keeps this many pieces of the opening, and one to two times as many of the end.
const SEGMENT_PIECES: u64 = 100;
const IN_MEMORY_BYTES: usize = 1 << 20;

/// A run of pieces, with its answers not yet packed.
struct Segment {
    start: Snapshot,
    answers: Vec<u8>,
}

pub struct Recorder {
    mode: RecordMode,
    by_moves: bool,
    bytes: SpooledTempFile,
    /// The pieces that `bytes` reaches to.
    written: u64,
    opening_ends: u64,
    previous: Option<Segment>,
    current: Segment,
}

impl Recorder {
    /// For a game whose first piece has just appeared.
    pub fn new(mode: RecordMode, game: &Game) -> io::Result<Self> {
        let mut bytes = SpooledTempFile::new(IN_MEMORY_BYTES);
        bytes.write_all(&[FORMAT])?;
        Ok(Self {
            mode,
            by_moves: game.view().setup().rules().is_played_by_ticks(),
            bytes,
            written: 0,
            opening_ends: game.score().pieces + SEGMENT_PIECES,
            previous: None,
            current: Segment { start: Snapshot::from_game(game), answers: Vec::new() },
        })
    }

    /// `game` has just applied `answer`.
    #[inline]
    pub fn push(&mut self, answer: Answer, game: &Game) -> io::Result<()> {
        match answer {
            Answer::Move(answer) => self.current.answers.push(answer as u8),
            Answer::Placement(at) => {
                self.current.answers.extend([at.turns.get() as u8, at.column as u8])
            }
        }
        if game.score().pieces - self.current.start.score.pieces < SEGMENT_PIECES {
            Ok(())
        } else {
            self.start_segment(game)
        }
    }

    #[cold]
    fn start_segment(&mut self, game: &Game) -> io::Result<()> {
        let answers = Vec::with_capacity(self.current.answers.capacity());
        let done = std::mem::replace(
            &mut self.current,
            Segment { start: Snapshot::from_game(game), answers },
        );
        if self.mode == RecordMode::Full || game.score().pieces == self.opening_ends {
            self.write(&done)?;
        } else {
            self.previous = Some(done);
        }
        Ok(())
    }

    pub fn finish(mut self) -> io::Result<Record> {
        let last = Segment {
            start: self.current.start.clone(),
            answers: std::mem::take(&mut self.current.answers),
        };
        let mut is_whole = self.opening_ends == SEGMENT_PIECES;
        for segment in self.previous.take().into_iter().chain([last]) {
            is_whole &= segment.start.score.pieces == self.written;
            self.write(&segment)?;
        }
        Ok(Record { bytes: self.bytes, is_whole })
    }

    fn write(&mut self, segment: &Segment) -> io::Result<()> {
        let mut blocks = Vec::new();
        if segment.start.score.pieces != self.written {
            blocks.push(SNAPSHOT);
            blocks.extend(segment.start.to_bytes());
        }
        for answers in segment.answers.chunks(60_000) {
            blocks.push(ANSWERS);
            if self.by_moves {
                blocks.extend((answers.len() as u16).to_le_bytes());
                blocks.extend(
                    answers
                        .chunks(3)
                        .map(|moves| moves.iter().rev().fold(0, |byte, one| byte * 6 + one)),
                );
            } else {
                blocks.extend((answers.len() as u16 / 2).to_le_bytes());
                blocks.extend(answers);
            }
        }
        self.written = segment.start.score.pieces + SEGMENT_PIECES;
        self.bytes.write_all(&blocks)
    }
}
