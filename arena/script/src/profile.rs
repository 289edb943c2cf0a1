//! Where a compiled script spends time in the interpreter.

use std::time::Duration;

use rhai::Position;
use tetris_player::Hotspot;

use crate::source::ScriptSource;

#[derive(Default)]
pub struct Profile(Vec<(Position, String, Duration)>);

impl Profile {
    /// The first cause on a line stands for all of them.
    pub fn add(&mut self, position: Position, cause: &str, time: Duration) {
        match self.0.iter_mut().find(|known| known.0.line() == position.line()) {
            Some(known) => known.2 += time,
            None => self.0.push((position, cause.into(), time)),
        }
    }

    /// The costliest first.
    pub fn hotspots(&self, source: &ScriptSource) -> Vec<Hotspot> {
        let hotspot = |(position, cause, time): &(_, String, _)| Hotspot {
            place: source.at(*position, cause),
            time: *time,
        };
        let mut all: Vec<_> = self.0.iter().map(hotspot).collect();
        all.sort_by_key(|hotspot| std::cmp::Reverse(hotspot.time));
        all
    }
}
