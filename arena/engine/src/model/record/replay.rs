//! Plays a record back through the referee.

use std::io::{self, BufRead, BufReader, Read};

use tetris_sdk::{Game, Lock, Move, Placement, Turn};

use super::{ANSWERS, Answer, FORMAT, SNAPSHOT, Snapshot, damaged, take};
use crate::model::spec::Scenario;

/// What [`Replay::step`] has just done to the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Answer(Answer, Option<Lock>),
    /// It jumped over pieces that the record lacks.
    Skip,
}

/// A damaged record is an error of the kind `InvalidData` or `UnexpectedEof`.
pub struct Replay<R> {
    record: BufReader<R>,
    game: Game,
    /// Answers left in the block; and the moves left in the last byte read, with their number.
    left: u16,
    packed: u8,
    packed_moves: u8,
}

impl<R: Read> Replay<R> {
    pub fn new(scenario: &Scenario, seed: u64, record: R) -> io::Result<Self> {
        let mut record = BufReader::with_capacity(1024, record);
        if take(&mut record)? != [FORMAT] {
            return Err(damaged("the record is of an unknown format"));
        }
        Ok(Self { record, game: scenario.game(seed), left: 0, packed: 0, packed_moves: 0 })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    /// `None` at the record's end.
    pub fn step(&mut self) -> io::Result<Option<Step>> {
        while self.left == 0 {
            if self.packed != 0 {
                return Err(damaged("a block has stray moves"));
            }
            if self.record.fill_buf()?.is_empty() {
                return Ok(None);
            }
            match take(&mut self.record)? {
                [ANSWERS] => {
                    (self.left, self.packed_moves) =
                        (u16::from_le_bytes(take(&mut self.record)?), 0)
                }
                [SNAPSHOT] => {
                    let snapshot =
                        Snapshot::read(&mut self.record, self.game.view().setup().empty_board())?;
                    self.game = snapshot.resume(self.game.clone());
                    return Ok(Some(Step::Skip));
                }
                _ => return Err(damaged("a block is of an unknown kind")),
            }
        }
        self.left -= 1;
        if self.game.end().is_some() {
            return Err(damaged("the record goes on after the game's end"));
        }
        let answer = if self.game.view().setup().rules().is_played_by_ticks() {
            Answer::Move(self.read_move()?)
        } else {
            Answer::Placement(self.read_placement()?)
        };
        Ok(Some(Step::Answer(answer, answer.apply(&mut self.game))))
    }

    fn read_move(&mut self) -> io::Result<Move> {
        if self.packed_moves == 0 {
            ([self.packed], self.packed_moves) = (take(&mut self.record)?, 3);
            if self.packed >= 6 * 6 * 6 {
                return Err(damaged("a byte is not three moves"));
            }
        }
        let answer = Move::ALL[usize::from(self.packed % 6)];
        (self.packed, self.packed_moves) = (self.packed / 6, self.packed_moves - 1);
        Ok(answer)
    }

    fn read_placement(&mut self) -> io::Result<Placement> {
        let [turns, column] = take(&mut self.record)?;
        let placement = Turn::new(turns.into()).map(|turns| Placement::new(turns, column.into()));
        placement
            .filter(|&placement| self.game.allows(placement))
            .ok_or_else(|| damaged("a placement is illegal"))
    }
}
