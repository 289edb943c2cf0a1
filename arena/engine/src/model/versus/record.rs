//! A versus game's record. This format is stored in result files.
//!
//! It is the byte 2, and then three bytes for each seat in each turn: the piece plus 8 times the
//! orientation plus 32 times the spin, then x, then y. A forfeit is three bytes of 255.

use std::io::{self, BufRead, BufReader, Read};

use tetris_sdk::versus::{Game, Location, Lock, Move, Orientation, Piece, Spin};

use crate::model::record::{Record, damaged, take};
use crate::model::spec::Scenario;

const FORMAT: u8 = 2;
const FORFEIT: [u8; 3] = [u8::MAX; 3];

pub fn encode(Move { location, spin }: Move) -> [u8; 3] {
    let Location { piece, orientation, x, y } = location;
    [piece as u8 + 8 * orientation as u8 + 32 * spin as u8, x as u8, y as u8]
}

pub fn decode([kind, x, y]: [u8; 3]) -> Option<Move> {
    let kind = usize::from(kind);
    let (piece, orientation) = (*Piece::ALL.get(kind % 8)?, Orientation::ALL[kind / 8 % 4]);
    let location = Location { piece, orientation, x: x as i8, y: y as i8 };
    Some(Move { location, spin: *Spin::ALL.get(kind / 32)? })
}

pub struct Recorder(Vec<u8>);

impl Default for Recorder {
    fn default() -> Self {
        Self(vec![FORMAT])
    }
}

impl Recorder {
    pub fn push(&mut self, locks: &[Option<Lock>; 2]) {
        let bytes = |lock: &Option<Lock>| lock.as_ref().map_or(FORFEIT, |it| encode(it.played));
        self.0.extend(locks.iter().flat_map(bytes));
    }

    pub fn record(&self) -> io::Result<Record> {
        Record::whole(&self.0)
    }
}

/// A damaged record is an error of the kind `InvalidData` or `UnexpectedEof`.
pub struct Replay<R> {
    record: BufReader<R>,
    game: Game,
}

impl<R: Read> Replay<R> {
    pub fn new(scenario: &Scenario, seed: u64, record: R) -> io::Result<Self> {
        let mut record = BufReader::new(record);
        if take(&mut record)? != [FORMAT] {
            return Err(damaged("the record is of an unknown format"));
        }
        Ok(Self { record, game: scenario.versus_game(seed) })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// Plays the next turn. `None` at the record's end.
    pub fn step(&mut self) -> io::Result<Option<[Option<Lock>; 2]>> {
        match (self.record.fill_buf()?.is_empty(), self.game.is_over()) {
            (true, true) => return Ok(None),
            (false, true) => return Err(damaged("the record goes on after the game's end")),
            _ => {}
        }
        let stored = [take(&mut self.record)?, take(&mut self.record)?];
        let locks = self.game.turn(stored.map(decode));
        let played = locks.each_ref().map(|it| it.as_ref().map_or(FORFEIT, |it| encode(it.played)));
        if played == stored { Ok(Some(locks)) } else { Err(damaged("a move is illegal")) }
    }

    /// The game as it ended.
    pub fn finish(mut self) -> io::Result<Game> {
        while self.step()?.is_some() {}
        Ok(self.game)
    }
}
