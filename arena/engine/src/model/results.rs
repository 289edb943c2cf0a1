//! The games of one match, small enough to hold a million of.

use std::time::Duration;

use tetris_sdk::{End, Score};

use super::outcome::Conditions;

use crate::model::spec::Match;

/// A game's name in every result file that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct GameId(pub i64);

impl std::fmt::Display for GameId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// What the standings need of a game.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    pub id: GameId,
    pub score: Score,
    pub think: Duration,
    /// The part of `think` that a compiled script spent in the interpreter.
    pub interpreted: Duration,
    pub end: End,
    pub detail: Option<Box<str>>,
    /// Its wall time was more than its clock and ticks explain.
    pub flagged: bool,
    /// `None` for an untimed game, and for one that release 0.1.0 played.
    pub conditions: Option<Conditions>,
    /// An index into [`Results::machines`].
    pub machine: u16,
}

/// A file, folder or archive that a pattern such as `entries/*` has matched.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MatchedEntry {
    /// Both paths are absolute.
    pub pattern: String,
    pub path: String,
    /// Changes when the entry's files do.
    pub stamp: String,
}

/// One game of a match's plan, by its indices in the [`Match`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot {
    /// From 0; the game's seed is the match's plus this.
    pub game: u64,
    pub scenario: usize,
    pub contestant: usize,
}

impl Match {
    /// Whether its seed and its pieces are still secret.
    pub fn is_sealed(&self) -> bool {
        self.seal.is_some() && !self.is_closed
    }

    /// The seed of the game with this number, from 0, if people may see it.
    pub fn seed_of(&self, game: u64) -> Option<u64> {
        (!self.is_sealed()).then(|| self.seed + game)
    }

    /// How many games are planned.
    pub fn slot_count(&self) -> usize {
        self.games as usize * self.scenarios.len() * self.contestants.len()
    }

    /// The plan goes seed by seed, so that drift in the machine's speed affects every contestant equally.
    pub fn slot(&self, index: usize) -> Slot {
        let (round, contestant) = (index / self.contestants.len(), index % self.contestants.len());
        Slot {
            game: (round / self.scenarios.len()) as u64,
            scenario: round % self.scenarios.len(),
            contestant,
        }
    }

    pub fn index_of(&self, slot: Slot) -> usize {
        (slot.game as usize * self.scenarios.len() + slot.scenario) * self.contestants.len()
            + slot.contestant
    }
}

/// For each slot of a match, the game that counts.
#[derive(Clone, Debug)]
pub struct Results {
    pub of: Match,
    /// In the plan's order; `None` where no game is stored.
    pub games: Vec<Option<Summary>>,
    /// The kinds of machine that played them.
    pub machines: Vec<String>,
    /// How many of the missing games are stored, but not from one kind of machine for their seed.
    pub unlike_games: u64,
    /// The file was copied without its log, so it may lack newer games, or a later run.
    pub lacks_log: bool,
}

impl Results {
    /// Sorts the machines, and drops those that played no game that counts.
    pub fn tidy_machines(&mut self) {
        if self.machines.len() < 2 {
            return;
        }
        let mut is_used = vec![false; self.machines.len()];
        for game in self.games.iter().flatten() {
            is_used[usize::from(game.machine)] = true;
        }
        let mut used: Vec<usize> = (0..is_used.len()).filter(|&index| is_used[index]).collect();
        used.sort_by_key(|&index| &self.machines[index]);
        let mut places = vec![0; is_used.len()];
        for (place, &index) in used.iter().enumerate() {
            places[index] = place as u16;
        }
        for game in self.games.iter_mut().flatten() {
            game.machine = places[usize::from(game.machine)];
        }
        self.machines = used.into_iter().map(|index| self.machines[index].clone()).collect();
    }
}
