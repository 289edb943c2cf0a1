//! The arena's values on their way into and out of SQLite's rows.

use std::time::{Duration, SystemTime};

use anyhow::Result;
use rusqlite::types::Type;
use rusqlite::{OptionalExtension, Params, Row};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tetris_sdk::{End, Score};

use super::Store;
use crate::model::outcome::Conditions;
use crate::model::results::{GameId, Summary};
use crate::model::spec::Scenario;

type Read<T> = rusqlite::Result<T>;

/// [`summary`] reads these columns of `games`, and then [`CONDITIONS`] or [`NO_CONDITIONS`].
pub const SUMMARY: &str = "games.id, points, pieces, rows, ticks, think_ns, end, flagged, detail,
    coalesce((SELECT ns FROM interpreted AS own
              WHERE (own.series, own.seed, own.game) = (games.series, games.seed, games.id)), 0)";
pub const CONDITIONS: &str = "waited_ns, refunded_ns, speed, sitting";
pub const NO_CONDITIONS: &str = "NULL, NULL, NULL, NULL";
pub const SUMMARY_COLUMNS: usize = 14;

/// Follows `FROM games` in a query for [`CONDITIONS`].
pub const WITH_CONDITIONS: &str = "LEFT JOIN conditions
    ON (conditions.series, conditions.seed, game) = (games.series, games.seed, games.id)";

/// A query for all that is stored of each game. [`summary`] reads the start of its rows.
pub fn whole_games() -> String {
    format!(
        "SELECT {SUMMARY}, {CONDITIONS}, games.series, games.seed, played, whole, output, record
         FROM games {WITH_CONDITIONS}"
    )
}

impl Store {
    pub(super) fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.db.prepare_cached(sql)?.execute(params)?)
    }

    /// The first row, which an undamaged file has.
    pub(super) fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> Read<T>,
    ) -> Result<T> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read)?)
    }

    pub(super) fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> Read<T>,
    ) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> Read<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Read<_>>()?)
    }

    pub(super) fn each(
        &self,
        sql: &str,
        params: impl Params,
        mut visit: impl FnMut(&Row) -> Result<()>,
    ) -> Result<()> {
        let mut statement = self.db.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            visit(row)?;
        }
        Ok(())
    }
}

/// Reads a game from the start of a row.
pub fn summary(row: &Row, machine: u16) -> Read<Summary> {
    Ok(Summary {
        id: GameId(row.get(0)?),
        score: score(row, 1)?,
        think: Duration::from_nanos(count(row, 5)?),
        end: end(row, 6)?,
        flagged: row.get(7)?,
        detail: row.get(8)?,
        interpreted: Duration::from_nanos(count(row, 9)?),
        conditions: conditions(row, 10)?,
        machine,
    })
}

fn conditions(row: &Row, at: usize) -> Read<Option<Conditions>> {
    let Some(sitting) = row.get::<_, Option<i64>>(at + 3)? else { return Ok(None) };
    Ok(Some(Conditions {
        waited: Duration::from_nanos(count(row, at)?),
        refunded: Duration::from_nanos(count(row, at + 1)?),
        speed: row.get(at + 2)?,
        sitting: sitting.cast_unsigned(),
    }))
}

/// Reads points, pieces, rows and ticks.
pub fn score(row: &Row, at: usize) -> Read<Score> {
    Ok(Score {
        points: count(row, at)?,
        pieces: count(row, at + 1)?,
        rows: count(row, at + 2)?,
        ticks: count(row, at + 3)?,
    })
}

pub fn count(row: &Row, at: usize) -> Read<u64> {
    let value: i64 = row.get(at)?;
    value.try_into().map_err(|_| rusqlite::Error::IntegralValueOutOfRange(at, value))
}

pub fn end(row: &Row, at: usize) -> Read<End> {
    let name = row.get_ref(at)?.as_bytes().map_err(|error| unreadable(at, error))?;
    let end = End::ALL.iter().find(|end| end.name().as_bytes() == name);
    end.copied().ok_or_else(|| unreadable(at, "a game has an unknown end"))
}

pub fn blob<'a>(row: &'a Row, at: usize) -> Read<&'a [u8]> {
    row.get_ref(at)?.as_blob().map_err(|error| unreadable(at, error))
}

pub fn time(row: &Row, at: usize) -> Read<SystemTime> {
    // Later than this, a date no longer has four digits for its year.
    const LAST: u64 = 253_402_300_799_000_000;
    Ok(SystemTime::UNIX_EPOCH + Duration::from_micros(count(row, at)?.min(LAST)))
}

pub fn from_json<T: DeserializeOwned>(row: &Row, at: usize) -> Read<T> {
    let text = row.get_ref(at)?.as_bytes().map_err(|error| unreadable(at, error))?;
    serde_json::from_slice(text).map_err(|error| unreadable(at, error))
}

fn unreadable(
    at: usize,
    why: impl Into<Box<dyn std::error::Error + Send + Sync>>,
) -> rusqlite::Error {
    rusqlite::Error::FromSqlConversionFailure(at, Type::Text, why.into())
}

pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("what is stored is plain data")
}

/// A scenario as it is in a key: JSON, without its name.
pub fn nameless(scenario: &Scenario) -> String {
    json(&Scenario { name: String::new(), ..scenario.clone() })
}

/// The time now; or just after `latest`, if the clock that gave that was ahead of this one.
pub fn now_after(latest: Option<i64>) -> i64 {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as i64;
    latest.map_or(now, |latest| now.max(latest.saturating_add(1)))
}

/// A time as the file has it.
pub fn micros(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_micros() as i64
}
