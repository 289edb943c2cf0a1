//! Chooses one kind of machine for each timed round: one seed of one scenario.
//!
//! A faster machine earns more points, so scores are compared only within one kind.

use std::collections::HashMap;

use crate::model::spec::Match;

/// The games of one round that one kind of machine has played, or that any has.
#[derive(Clone, Copy, Default)]
struct Coverage {
    contestants: usize,
    last_contestant: Option<usize>,
    newest: i64,
}

impl Coverage {
    fn add(&mut self, contestant: usize, played: i64) {
        self.contestants += usize::from(self.last_contestant != Some(contestant));
        (self.last_contestant, self.newest) = (Some(contestant), self.newest.max(played));
    }
}

#[derive(Default)]
struct Round {
    overall: Coverage,
    by_machine: Vec<(String, Coverage)>,
}

/// Until games are added, every game is admitted.
pub(super) struct Rounds<'a> {
    of: &'a Match,
    rounds: HashMap<usize, Round>,
}

impl<'a> Rounds<'a> {
    pub fn new(of: &'a Match) -> Self {
        Self { of, rounds: HashMap::new() }
    }

    /// Takes note of a game for the slot with this index. Games come contestant by contestant.
    pub fn add(&mut self, index: usize, machine: &str, played: i64) {
        let slot = self.of.slot(index);
        if !self.of.scenarios[slot.scenario].is_timed() {
            return;
        }
        let Round { overall, by_machine } =
            self.rounds.entry(index / self.of.contestants.len()).or_default();
        let known = by_machine.iter().position(|(name, _)| name == machine).unwrap_or_else(|| {
            by_machine.push((machine.into(), Coverage::default()));
            by_machine.len() - 1
        });
        overall.add(slot.contestant, played);
        by_machine[known].1.add(slot.contestant, played);
    }

    /// Whether a game from this machine may count. A round that lacks games is not compared, so
    /// all its games may. A whole round that no one kind has played counts as missing.
    pub fn admits(&self, index: usize, machine: &str) -> bool {
        let round = self.rounds.get(&(index / self.of.contestants.len()));
        round
            .filter(|round| self.is_whole(round.overall))
            .is_none_or(|round| self.machine_of(round) == Some(machine))
    }

    pub fn unlike_games(&self) -> u64 {
        let is_mixed =
            |round: &&Round| self.is_whole(round.overall) && self.machine_of(round).is_none();
        (self.rounds.values().filter(is_mixed).count() * self.of.contestants.len()) as u64
    }

    /// The latest kind of machine on which every contestant has played the round.
    fn machine_of<'r>(&self, round: &'r Round) -> Option<&'r str> {
        let whole = round.by_machine.iter().filter(|(_, coverage)| self.is_whole(*coverage));
        whole.max_by_key(|(name, coverage)| (coverage.newest, name)).map(|(name, _)| name.as_str())
    }

    fn is_whole(&self, coverage: Coverage) -> bool {
        coverage.contestants == self.of.contestants.len()
    }
}
