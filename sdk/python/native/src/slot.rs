//! One environment of a batch: a game, and the seeds of the games that follow it.

use tetris_sdk::{End, Game, Lock, Rng};

use crate::cells;
use crate::scenario::Scenario;

/// The numbers that describe a game, in the order of [`Slot::numbers`].
pub const NUMBERS: [&str; 10] =
    ["piece", "next_piece", "turns", "row", "column", "points", "pieces", "rows", "seed", "end"];

#[derive(Clone)]
pub struct Slot {
    pub game: Game,
    /// The game's board, kept up to date so that an observation is one copy.
    pub cells: Vec<u8>,
    seed: u64,
    later_seeds: Rng,
}

impl Slot {
    pub fn new(scenario: &Scenario, seed: u64) -> Self {
        let (game, cells) = (scenario.game(seed), vec![0; scenario.area()]);
        // Inverted, so that the seeds are not the draws that deal this game's pieces.
        Self { game, cells, seed, later_seeds: Rng::new(!seed) }
    }

    /// Starts the next game. Its seed is below 2^53, so that the arena can play it too.
    pub fn restart(&mut self, scenario: &Scenario) {
        self.seed = self.later_seeds.next_u64() >> 11;
        self.game = scenario.game(self.seed);
        self.cells.fill(0);
    }

    /// Applies one answer, and returns the points that it earned.
    pub fn play(&mut self, answer: impl FnOnce(&mut Game) -> Option<Lock>) -> u64 {
        let before = self.game.score().points;
        if let Some(lock) = answer(&mut self.game) {
            let width = self.game.board().width();
            cells::draw(&mut self.cells, width, &lock.shape, lock.position);
            lock.cleared_rows().for_each(|row| cells::remove_row(&mut self.cells, width, row));
        }
        self.game.score().points - before
    }

    /// `end` is 0 while the game runs, and then one more than its index in [`End::ALL`].
    pub fn numbers(&self) -> [i64; NUMBERS.len()] {
        let (view, score) = (self.game.view(), self.game.score());
        let end = self.game.end().and_then(|end| End::ALL.iter().position(|&known| known == end));
        [
            view.piece_index().get() as i64,
            view.next_piece_index().map_or(-1, |index| index.get() as i64),
            view.falling().turns.get() as i64,
            view.falling().position.row.into(),
            view.falling().position.column.into(),
            score.points as i64,
            score.pieces as i64,
            score.rows as i64,
            self.seed as i64,
            end.map_or(0, |index| index as i64 + 1),
        ]
    }
}
