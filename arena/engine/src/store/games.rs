//! Adds games, each under an id that is the hash of all that is stored of it.

use std::io::{self, Read};

use anyhow::Result;
use rusqlite::params;
use tetris_common::hash::Hasher;
use tetris_sdk::Score;

use super::keys::{KEYED_SERIES, RULES_REVISION, Settings};
use super::rows::{self, now_after};
use super::{PART_BYTES, Store};
use crate::model::outcome::Outcome;
use crate::model::record::Record;
use crate::model::results::{GameId, Summary};
use crate::model::spec::{Contestant, Limits, Scenario};

/// One contestant's games in one scenario on one kind of machine, in one file.
pub struct Series {
    number: i64,
    version: String,
    settings: String,
    hasher: IdHasher,
}

impl Store {
    /// Where this contestant's games go. `machine` is the kind that plays them.
    pub fn series(
        &self,
        contestant: &Contestant,
        scenario: &Scenario,
        limits: Limits,
        machine: &str,
    ) -> Result<Series> {
        let settings = Settings::new(scenario, limits, RULES_REVISION);
        let (id, version, arena) = (settings.id(), &contestant.version, env!("CARGO_PKG_VERSION"));
        let texts = [version, &id, &contestant.name, &scenario.name, machine, arena];
        let number = self.transaction(|| {
            self.execute(
                "INSERT OR IGNORE INTO settings VALUES (?, ?, ?, ?)",
                params![id, settings.scenario, settings.limits, settings.rules_revision],
            )?;
            self.series_number(texts)
        })?;
        let hasher = IdHasher::of_series(texts);
        Ok(Series { number, version: version.clone(), settings: id, hasher })
    }

    /// The number of the row of `series` with these texts, which is added if need be.
    pub(super) fn series_number(&self, texts: [&str; 6]) -> Result<i64> {
        self.execute("INSERT OR IGNORE INTO series VALUES (NULL, ?, ?, ?, ?, ?, ?)", texts)?;
        self.one(
            "SELECT number FROM series
             WHERE (version, settings, contestant, scenario, machine, arena) = (?, ?, ?, ?, ?, ?)",
            texts,
            |row| row.get(0),
        )
    }

    /// Each row of `series`: its number and its texts.
    pub(super) fn all_series(&self) -> Result<Vec<(i64, [String; 6])>> {
        self.all("SELECT * FROM series", [], |row| {
            let text = |at| row.get(at);
            Ok((row.get(0)?, [text(1)?, text(2)?, text(3)?, text(4)?, text(5)?, text(6)?]))
        })
    }

    /// Commits a game. It becomes the newest of its key, whatever the clocks say.
    pub fn add_game(&self, series: &Series, seed: u64, outcome: Outcome) -> Result<Summary> {
        let interpreted = outcome.interpreted();
        let Outcome { score, think, end, detail, output, flagged, conditions, mut record, .. } =
            outcome;
        let (detail, whole) = (detail.map(Into::into), record.is_whole());
        let mut game = Summary {
            id: GameId(0),
            score,
            think,
            interpreted,
            end,
            detail,
            flagged,
            conditions,
            machine: 0,
        };
        let mut hasher = series.hasher.clone();
        each_part(&mut record, |_, bytes| {
            hasher.add_part(bytes);
            Ok(())
        })?;
        self.transaction(|| {
            let played = now_after(self.one(
                &format!(
                    "SELECT max(played) FROM {KEYED_SERIES} CROSS JOIN games ON series = number
                     WHERE version = ? AND counts_for = ? AND seed = ?"
                ),
                params![series.version, series.settings, seed as i64],
                |row| row.get(0),
            )?);
            game.id = hasher.finish(seed, played, &game, whole, &output);
            if let Some(conditions) = conditions {
                let [waited, refunded] =
                    [conditions.waited, conditions.refunded].map(|time| time.as_nanos() as i64);
                let (speed, sitting) = (conditions.speed, conditions.sitting.cast_signed());
                self.execute(
                    "INSERT INTO conditions VALUES (?, ?, ?, ?, ?, ?, ?)",
                    params![
                        series.number,
                        seed as i64,
                        game.id.0,
                        waited,
                        refunded,
                        speed,
                        sitting
                    ],
                )?;
            }
            if !interpreted.is_zero() {
                let row = [series.number, seed as i64, game.id.0, interpreted.as_nanos() as i64];
                self.execute("INSERT INTO interpreted VALUES (?, ?, ?, ?)", row)?;
            }
            let counts = [score.points, score.pieces, score.rows, score.ticks];
            let [points, pieces, rows, ticks] = counts.map(u64::cast_signed);
            each_part(&mut record, |part, bytes| {
                if part > 0 {
                    let row = params![game.id.0, part, bytes];
                    self.execute("INSERT INTO record_parts VALUES (?, ?, ?)", row)?;
                    return Ok(());
                }
                self.execute(
                    "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    params![
                        game.id.0,
                        series.number,
                        seed as i64,
                        played,
                        points,
                        pieces,
                        rows,
                        ticks,
                        think.as_nanos() as i64,
                        end.name(),
                        flagged,
                        whole,
                        game.detail,
                        output,
                        bytes
                    ],
                )?;
                Ok(())
            })
        })?;
        Ok(game)
    }

    /// A game's record, for `record::Replay`. It is read a part at a time. A game of a sealed
    /// match is refused.
    pub fn record(&self, id: GameId) -> Result<impl Read + '_> {
        let first = self.read(|| {
            let sql = "SELECT seed, record FROM games WHERE id = ?";
            let (seed, first) =
                self.one(sql, [id.0], |row| Ok((rows::count(row, 0)?, row.get(1)?)))?;
            self.sealed_seeds()?.require_public(id, seed).map(|_| first)
        })?;
        Ok(self.record_from(id, first))
    }

    /// Adds a stored record, whose first part is given, to the hash of its series.
    pub(super) fn hash_record(
        &self,
        mut hasher: IdHasher,
        id: GameId,
        first: &[u8],
    ) -> Result<IdHasher> {
        hasher.add_part(first);
        self.each("SELECT bytes FROM record_parts WHERE game = ? ORDER BY part", [id.0], |row| {
            hasher.add_part(rows::blob(row, 0)?);
            Ok(())
        })?;
        Ok(hasher)
    }

    pub(super) fn record_from(&self, id: GameId, first: Vec<u8>) -> impl Read + '_ {
        Parts { store: self, id, part: 0, bytes: io::Cursor::new(first) }
    }
}

fn each_part(record: &mut Record, mut visit: impl FnMut(i64, &[u8]) -> Result<()>) -> Result<()> {
    let (mut reader, mut bytes) = (record.reader()?, Vec::new());
    for part in 0.. {
        bytes.clear();
        if reader.by_ref().take(PART_BYTES as u64).read_to_end(&mut bytes)? == 0 {
            break;
        }
        visit(part, &bytes)?;
    }
    Ok(())
}

struct Parts<'a> {
    store: &'a Store,
    id: GameId,
    part: i64,
    bytes: io::Cursor<Vec<u8>>,
}

impl Read for Parts<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.bytes.position() == PART_BYTES as u64 {
            self.part += 1;
            let sql = "SELECT bytes FROM record_parts WHERE game = ? AND part = ?";
            let next = self.store.first(sql, [self.id.0, self.part], |row| row.get(0));
            self.bytes = io::Cursor::new(next.map_err(io::Error::other)?.unwrap_or_default());
        }
        self.bytes.read(into)
    }
}

/// Makes a game's id. What goes into it, and in which order, is part of the schema.
#[derive(Clone)]
pub(super) struct IdHasher(Hasher);

impl IdHasher {
    /// `texts` are the columns of `series`, in their order.
    pub fn of_series(texts: [&str; 6]) -> Self {
        let mut hasher = Hasher::default();
        for text in texts {
            hasher.part(text);
        }
        Self(hasher)
    }

    /// Takes in the next part of the record.
    pub fn add_part(&mut self, bytes: &[u8]) {
        self.0.part(bytes);
    }

    pub fn finish(
        mut self,
        seed: u64,
        played: i64,
        game: &Summary,
        whole: bool,
        output: &str,
    ) -> GameId {
        let Score { points, pieces, rows, ticks } = game.score;
        let numbers =
            [seed, played as u64, points, pieces, rows, ticks, game.think.as_nanos() as u64];
        self.0
            .part(numbers.map(u64::to_le_bytes).as_flattened())
            .part([game.flagged, whole, game.detail.is_some()].map(u8::from))
            .part(game.end.name())
            .part(game.detail.as_deref().unwrap_or_default())
            .part(output);
        if let Some(conditions) = game.conditions {
            let [waited, refunded] =
                [conditions.waited, conditions.refunded].map(|time| time.as_nanos() as u64);
            let numbers = [waited, refunded, conditions.speed.to_bits(), conditions.sitting];
            self.0.part(numbers.map(u64::to_le_bytes).as_flattened());
        }
        if !game.interpreted.is_zero() {
            self.0.part((game.interpreted.as_nanos() as u64).to_le_bytes());
        }
        let [a, b, c, d, e, f, g, h, ..] = self.0.bytes();
        GameId(i64::from_be_bytes([a, b, c, d, e, f, g, h]))
    }
}
