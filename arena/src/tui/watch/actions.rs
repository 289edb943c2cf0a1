//! The keys that act on the position that is shown. Each returns the notice for the screen.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::sync::Arc;

use tetris_common::text::grouped;
use tetris_engine::position::Position;
use tetris_engine::runner::Job;
use tetris_sdk::End;

use super::Watch;
use crate::tui::feed::GameSource;
use crate::tui::heights::start_of_trouble;
use crate::tui::reload::{Reload, Versions};

impl Watch {
    pub(super) fn save_position(&self) -> String {
        let (lane, name) = (self.focused_lane(), &self.contestants[self.focus()].name);
        let (game, seed, number) =
            (&lane.scene().game, lane.source().seed(), lane.scene().piece() + 1);
        let mut position = Position::from_game(lane.source().scenario(), game);
        if position.game().end().is_some() {
            return "The piece has no room to appear here; go back with ↑, and save that.".into();
        }
        let played = lane.landing().map(|landing| format!(": {name} played {landing}"));
        let note = format!("piece {number} of seed {seed}{}", played.unwrap_or_default());
        position.expectation.notes.push(note);

        let safe = |character: char| if character.is_alphanumeric() { character } else { '-' };
        let name: String = name.chars().take(40).map(safe).collect();
        let mut copy = 1;
        loop {
            let suffix = if copy > 1 { format!("-{copy}") } else { String::new() };
            let path = PathBuf::from(format!("position-{name}-{seed}-{number}{suffix}.txt"));
            match position.save(&path) {
                Ok(()) => {
                    return format!("Saved {}; `arena ask --board` reads it.", path.display());
                }
                Err(error) if error.kind() == ErrorKind::AlreadyExists => copy += 1,
                Err(error) => return format!("Cannot write {}: {error}", path.display()),
            }
        }
    }

    /// Searches the pieces that have come so far.
    pub(super) fn go_to_trouble(&mut self) -> Option<String> {
        let tape = &self.focused_lane().tape;
        let has_topped_out = tape.ending().is_some_and(|ending| ending.end == End::ToppedOut);
        let piece = start_of_trouble(&tape.heights(), has_topped_out)?;
        self.playback.go_to_piece(piece);
        let result = if has_topped_out { "the top" } else { "its highest" };
        Some(format!("The stack climbs to {result} from piece {}.", grouped(piece + 1)))
    }

    pub(super) fn start_reload(&mut self) -> String {
        let mut entries = Vec::new();
        for index in self.shown() {
            let contestant = &self.contestants[index];
            match &contestant.entry {
                Ok(entry) => entries.push((index, entry.clone())),
                Err(why) => return format!("Cannot reload {}: {why}", contestant.name),
            }
        }
        let source = self.focused_lane().source();
        let (rules, limits) = (source.scenario().rules(), source.limits());
        self.reload.get_or_insert_with(|| Reload::start(entries, rules, limits, self.db.clone()));
        "Building...".into()
    }

    /// Each contestant plays on from the piece that its lane shows, unless its present version
    /// has already played that piece.
    pub(super) fn finish_reload(&mut self, versions: Versions) -> String {
        let (mut changed, mut unchanged, mut piece) = (Vec::new(), Vec::new(), u64::MAX);
        for (index, version) in versions {
            let (contestant, lane) =
                (&mut self.contestants[index], &mut self.playback.lanes[index]);
            let source = lane.source();
            if version.id == source.version() && lane.scene().piece() >= contestant.reloaded_at {
                unchanged.push(contestant.name.clone());
                continue;
            }
            let (scenario, seed) = (Arc::new(source.scenario().clone()), source.seed());
            let job = Job::new(version, scenario, seed, source.limits());
            lane.continue_with(GameSource::Live(job.clone()));
            (contestant.job, contestant.reloaded_at) = (Some(job), lane.scene().piece());
            contestant.start_followers(lane.source(), self.candidates > 0);
            changed.push(contestant.name.clone());
            piece = piece.min(lane.scene().piece());
        }
        if changed.is_empty() {
            let verb = if unchanged.len() == 1 { "has" } else { "have" };
            return format!("{} {verb} not changed.", unchanged.join(" and "));
        }
        self.playback.go_to_piece(piece);
        format!("Reloaded {} at piece {}.", changed.join(" and "), grouped(piece + 1))
    }
}
