//! The games in which something went wrong, gathered by contestant and end.

use std::collections::BTreeMap;

use tetris_sdk::End;

use crate::model::results::{Results, Slot, Summary};

/// Whether the game's author will want to know. A game may end well and still have a detail, such
/// as a crash in `TermTetris`.
pub fn is_fault(game: &Summary) -> bool {
    is_faulty_end(game.end) || game.detail.is_some()
}

pub fn is_faulty_end(end: End) -> bool {
    matches!(end, End::Crashed | End::Hung | End::IllegalPlacement)
}

/// One contestant's faults with one kind of end.
#[derive(Clone, Copy, Debug)]
pub struct Faults<'a> {
    pub count: u64,
    /// The earliest in the plan.
    pub first: &'a Summary,
    pub slot: Slot,
}

impl<'a> Faults<'a> {
    /// In the contestants' order, over every stored game, compared or not.
    pub fn find(results: &'a Results) -> Vec<Self> {
        let mut groups = BTreeMap::new();
        for (index, game) in results.games.iter().enumerate() {
            if let Some(first) = game.as_ref().filter(|game| is_fault(game)) {
                let slot = results.of.slot(index);
                groups
                    .entry((slot.contestant, first.end))
                    .or_insert(Self { count: 0, first, slot })
                    .count += 1;
            }
        }
        groups.into_values().collect()
    }
}
