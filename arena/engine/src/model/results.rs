//! The games of one match, small enough to hold a million of.

use std::time::Duration;

use tetris_sdk::{End, Score};

use super::outcome::Conditions;

use crate::model::spec::{Match, Scenario};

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

/// One game of a match's plan, by its indices in the [`Match`]. A versus game has a slot for each side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// From 0.
    pub game: u64,
    pub scenario: usize,
    pub contestant: usize,
    pub opponent: Option<usize>,
}

impl Slot {
    /// The contestant's seat in a versus game. The two games of a seed swap the seats.
    pub fn seat(self) -> usize {
        (usize::from(Some(self.contestant) > self.opponent) + self.game as usize) % 2
    }

    /// The opponent's slot of the same versus game.
    pub fn mirrored(self) -> Option<Self> {
        Some(Self { contestant: self.opponent?, opponent: Some(self.contestant), ..self })
    }
}

/// Each of `count` contestants with each other one, or only with the one at `gauntlet`.
pub fn pairings(count: usize, gauntlet: Option<usize>) -> Vec<[usize; 2]> {
    let all = (0..count).flat_map(|first| (first + 1..count).map(move |second| [first, second]));
    all.filter(|pair| gauntlet.is_none_or(|index| pair.contains(&index))).collect()
}

impl Match {
    /// Whether its seed and its pieces are still secret.
    pub fn is_sealed(&self) -> bool {
        self.seal.is_some() && !self.is_closed
    }

    /// The seed of the game with this number, from 0, if people may see it.
    pub fn seed_of(&self, game: u64) -> Option<u64> {
        (!self.is_sealed()).then(|| self.seed + self.seed_number(game))
    }

    pub fn is_versus(&self) -> bool {
        self.scenarios.first().is_some_and(|first| first.is_versus)
    }

    pub fn games_per_seed(&self) -> u64 {
        1 + u64::from(self.is_versus())
    }

    /// How far the seed of the game with this number is from the match's.
    pub fn seed_number(&self, game: u64) -> u64 {
        game / self.games_per_seed()
    }

    /// How many games these slots are. A versus game has two.
    pub fn games_in(&self, slots: u64) -> u64 {
        slots.div_ceil(1 + u64::from(self.is_versus()))
    }

    /// The slots that one game number has in one scenario.
    pub fn round_size(&self) -> usize {
        if self.is_versus() { 2 * self.pairings.len() } else { self.contestants.len() }
    }

    pub fn slot_count(&self) -> usize {
        self.games as usize * self.scenarios.len() * self.round_size()
    }

    /// The plan goes seed by seed, so that drift in the machine's speed affects every contestant equally.
    pub fn slot(&self, index: usize) -> Slot {
        let (round, place) = (index / self.round_size(), index % self.round_size());
        let pair = self.pairings.get(place / 2);
        Slot {
            game: (round / self.scenarios.len()) as u64,
            scenario: round % self.scenarios.len(),
            contestant: pair.map_or(place, |pair| pair[place % 2]),
            opponent: pair.map(|pair| pair[1 - place % 2]),
        }
    }

    pub fn index_of(&self, Slot { game, scenario, contestant, opponent }: Slot) -> usize {
        let place = opponent.map_or(contestant, |opponent| {
            let pair = [contestant.min(opponent), contestant.max(opponent)];
            2 * self.pairings.partition_point(|&other| other < pair)
                + usize::from(contestant > opponent)
        });
        (game as usize * self.scenarios.len() + scenario) * self.round_size() + place
    }

    /// The scenario as it is in the key of this slot's game.
    pub fn keyed_scenario(&self, slot: Slot) -> Scenario {
        let scenario = &self.scenarios[slot.scenario];
        match slot.opponent {
            Some(opponent) => scenario.against(&self.contestants[opponent].version, slot.seat()),
            None => scenario.clone(),
        }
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
