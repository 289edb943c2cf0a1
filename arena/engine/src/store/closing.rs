//! Closed matches: the games that count are fixed, and a sealed seed is revealed.

use std::path::Path;

use anyhow::Result;
use rusqlite::params;
use tetris_common::bad_input;
use tetris_common::hash::Hasher;
use tetris_common::text::{grouped, printable};
use tetris_sdk::Score;

use super::matches::StoredMatch;
use super::rows::now_after;
use super::{Store, damaged};
use crate::model::results::{GameId, Results};

/// What `closed_matches` holds for one match.
pub(super) struct Closure {
    /// The id of the row of `matches`.
    pub frozen: String,
    pub digest: String,
    games: Vec<u8>,
}

impl Closure {
    /// Whether this is the game that counts for the slot with this index.
    pub fn counts(&self, index: usize, id: GameId) -> bool {
        self.games.get(8 * index..8 * index + 8) == Some(&id.0.to_be_bytes())
    }
}

impl Store {
    /// Freezes the match as it was last run, and gives its results. Closing it again changes
    /// nothing. A match that lacks games is refused, unless `allow_missing` is set.
    pub fn close(&self, name: &str, allow_missing: bool) -> Result<Results> {
        self.transaction(|| {
            let stored = self.find_match(Some(name))?;
            if stored.closure.is_some() {
                return self.results(Some(name));
            }
            let (name, shown) = (&stored.of.name, printable(&stored.of.name));
            if stored.of.seal.is_none() && self.stored_secret(name)?.is_some() {
                return Err(bad_input!(
                    "`{shown}` has a sealed seed, but its last run used another seed; run it with \
                     `seed: sealed`, and then close it"
                ));
            }
            if self.lacks_log() && !allow_missing {
                return Err(bad_input!(
                    "{}, or close it as it is with --incomplete",
                    self.describe_lost_log()
                ));
            }
            let results = self.gather(&stored)?;
            let missing = results.games.iter().filter(|game| game.is_none()).count() as u64;
            if missing > 0 && !allow_missing {
                return Err(bad_input!(
                    "`{shown}` lacks {} of its {} games, and closing it cannot be undone; run it \
                     again or merge its shards, or close it as it is with --incomplete",
                    grouped(stored.of.games_in(missing)),
                    grouped(stored.of.games_in(results.games.len() as u64))
                ));
            }
            let ids = results.games.iter().map(|game| game.as_ref().map_or(0, |game| game.id.0));
            let games: Vec<u8> = ids.flat_map(i64::to_be_bytes).collect();
            self.execute(
                "INSERT INTO closed_matches VALUES (?, ?, ?, ?, ?)",
                params![name, stored.id, now_after(None), digest(&stored, &results), games],
            )?;
            self.accept_lost_log();
            self.results(Some(name))
        })
    }

    /// Fails if the file has closed a match of this name. A run asks before it builds anything.
    pub fn refuse_if_closed(path: &Path, name: &str) -> Result<()> {
        Self::peek(path)?.map_or(Ok(()), |store| store.read(|| store.ensure_open(name)))
    }

    /// Fails if another command has closed the match since this run began.
    pub fn ensure_still_open(&self, name: &str) -> Result<()> {
        anyhow::ensure!(
            !self.read(|| self.is_closed(name))?,
            "the match `{}` was closed while it was being played, so the run has stopped; \
             `arena leaderboard` shows the final standings",
            printable(name)
        );
        Ok(())
    }

    pub fn is_closed(&self, name: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT * FROM closed_matches WHERE name = ?)";
        self.one(sql, [name], |row| row.get(0))
    }

    pub(super) fn ensure_open(&self, name: &str) -> Result<()> {
        if self.is_closed(name)? {
            return Err(bad_input!(
                "the match `{}` is closed in {}, so its standings are final; `arena leaderboard` \
                 shows them. To play a new round, give it another name with --name",
                printable(name),
                self.path.display()
            ));
        }
        Ok(())
    }

    pub(super) fn closure(&self, name: &str) -> Result<Option<Closure>> {
        let sql = "SELECT frozen, digest, games FROM closed_matches WHERE name = ?";
        self.first(sql, [name], |row| {
            Ok(Closure { frozen: row.get(0)?, digest: row.get(1)?, games: row.get(2)? })
        })
    }

    /// Fails if these are the results of a closed match, and not those that were frozen.
    pub(super) fn ensure_frozen(&self, stored: &StoredMatch, results: &Results) -> Result<()> {
        match &stored.closure {
            Some(closure) if closure.digest != digest(stored, results) => {
                let name = printable(&stored.of.name);
                Err(damaged(&self.path, format!("`{name}` has been altered since it was closed")))
            }
            _ => Ok(()),
        }
    }
}

/// A hash of all that the standings go by. What goes into it is part of the schema.
fn digest(stored: &StoredMatch, results: &Results) -> String {
    let mut hasher = Hasher::default();
    hasher.part(&stored.id);
    for game in &results.games {
        let Some(game) = game else {
            hasher.part([]);
            continue;
        };
        let Score { points, pieces, rows, ticks } = game.score;
        let numbers = [game.id.0 as u64, points, pieces, rows, ticks, game.think.as_nanos() as u64];
        hasher.part(numbers.map(u64::to_le_bytes).as_flattened()).part(game.end.name());
    }
    hasher.hex()
}
