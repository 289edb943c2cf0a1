//! One environment of a batch: a game, and the seeds of the games that follow it.

use tetris_sdk::{End, Game, Rng, Score};

use crate::actions::{self, MOVES};
use crate::cells;
use crate::scenario::Scenario;

/// The numbers that describe a game, in the order of [`Slot::numbers`].
pub const NUMBERS: [&str; 10] =
    ["piece", "next_piece", "turns", "row", "column", "points", "pieces", "rows", "seed", "end"];

/// The actions that are kept, beyond those of one piece, before a new checkpoint is made.
const MAX_ACTIONS: usize = 256;

/// What restores a slot: the first seed of its series, the games since then, a checkpoint of this
/// game (its cells and its score), and the actions since that.
pub type Saved = (u64, u64, Option<(Vec<u8>, [u64; 4])>, Vec<u16>);

#[derive(Clone)]
pub struct Slot {
    pub saved: Saved,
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
        Self { saved: (seed, 0, None, Vec::new()), game, cells, seed, later_seeds: Rng::new(!seed) }
    }

    /// Starts the next game. Its seed is below 2^53, so that the arena can play it too.
    pub fn restart(&mut self, scenario: &Scenario) {
        self.seed = self.later_seeds.next_u64() >> 11;
        self.game = scenario.game(self.seed);
        self.cells.fill(0);
        (self.saved.1, self.saved.2) = (self.saved.1 + 1, None);
        self.saved.3.clear();
    }

    /// `None` if `saved` is not of this scenario.
    pub fn restore(scenario: &Scenario, by_ticks: bool, saved: Saved) -> Option<Self> {
        let (first, games, checkpoint, actions) = saved;
        let mut slot = Self::new(scenario, first);
        if games > 0 {
            (1..games).for_each(|_| _ = slot.later_seeds.next_u64());
            slot.restart(scenario);
        }
        if let Some((cells, [points, pieces, rows, ticks])) = checkpoint.clone() {
            slot.cells = Some(cells).filter(|cells| cells.len() == scenario.area())?;
            let board = cells::to_board(&slot.cells, &scenario.setup);
            slot.game = slot.game.resumed(board, Score { points, pieces, rows, ticks });
        }
        (slot.saved.1, slot.saved.2) = (games, checkpoint);
        let count = if by_ticks { MOVES.len() } else { 4 * scenario.setup.width() };
        for action in actions.into_iter().map(usize::from) {
            (action < count && slot.game.end().is_none()).then(|| slot.play(action, by_ticks))?;
        }
        Some(slot)
    }

    /// Applies one action, and returns the points that it earned.
    pub fn play(&mut self, action: usize, by_ticks: bool) -> u64 {
        let (Score { points: before, pieces, rows, ticks }, width) =
            (self.game.score(), self.game.board().width());
        if self.saved.3.len() >= MAX_ACTIONS && self.game.view().is_new_piece() {
            self.saved.2 = Some((self.cells.clone(), [before, pieces, rows, ticks]));
            self.saved.3.clear();
        }
        self.saved.3.push(action as u16);
        let lock = match by_ticks {
            true => self.game.tick(MOVES[action]),
            false => self.game.place(actions::to_placement(action, width)),
        };
        if let Some(lock) = lock {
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
