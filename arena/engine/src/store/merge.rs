//! Joins one result file into another, as a union.

use std::collections::HashMap;

use anyhow::Result;
use rusqlite::types::ValueRef;
use rusqlite::{Params, Row, params_from_iter};
use tetris_common::bad_input;

use super::{Commitments, Store, damaged, explain};
use crate::model::results::GameId;

/// Between transactions, other arenas get their turn and the log is folded into the file.
const GAMES_AT_ONCE: usize = 100_000;

const GAME_COLUMNS: usize = 15;

/// Each table but those of games, with what becomes of a row that both files have. Every rule gives
/// the same row whichever file comes first.
const TABLES: &[(&str, &str)] = &[
    ("programs", "NOTHING"),
    ("program_files", "NOTHING"),
    ("contents", "NOTHING"),
    ("versions", "UPDATE SET params = min(params, excluded.params)"),
    (
        "contestants",
        "UPDATE SET first_run = min(first_run, excluded.first_run),
                    last_run = max(last_run, excluded.last_run),
                    source = iif((last_run, source) < (excluded.last_run, excluded.source),
                                 excluded.source, source)",
    ),
    ("matches", "UPDATE SET last_run = max(last_run, excluded.last_run)"),
    ("settings", "NOTHING"),
    ("personal_bests", "NOTHING"),
    ("record_parts", "NOTHING"),
    ("seals", "NOTHING"),
    ("matched_entries", "NOTHING"),
];

/// How many of a file's games were new to the one that took them in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    pub new: u64,
    pub known: u64,
}

impl Store {
    /// Adds all that `from` has and this file lacks. If it is cut short, doing it again finishes it.
    pub fn merge(&self, from: &Store) -> Result<Merged> {
        // Ids are in no order, so their index is written all over.
        self.db.execute_batch("PRAGMA cache_size = -65536")?;
        from.read(|| {
            let series = self.transaction(|| {
                self.ensure_compatible(from)?;
                if from.has_sealed_seed()? {
                    self.make_private()?;
                }
                for (table, on_conflict) in TABLES {
                    self.merge_table(from, table, on_conflict)?;
                }
                let series = self.merge_series(from)?;
                for table in ["conditions", "interpreted", "carried_series"] {
                    self.merge_rows_of_series(from, table, &series)?;
                }
                Ok(series)
            })?;
            let mut statement = from.db.prepare(
                "SELECT games.*, checksum FROM games LEFT JOIN withheld_outputs ON game = id",
            )?;
            let (mut rows, mut merged) = (statement.query([])?, Merged::default());
            let mut merge_some = || {
                for _ in 0..GAMES_AT_ONCE {
                    let Some(row) = from.own(rows.next())? else { return Ok(true) };
                    match self.merge_game(from, row, &series)? {
                        true => merged.new += 1,
                        false => merged.known += 1,
                    }
                }
                Ok(false)
            };
            while !self.transaction(&mut merge_some)? {}
            // Last, so that a match is never closed here before its games have arrived.
            self.transaction(|| {
                self.ensure_compatible(from)?;
                self.merge_table(
                    from,
                    "closed_matches",
                    "UPDATE SET closed = min(closed, excluded.closed)",
                )
            })?;
            Ok(merged)
        })
    }

    fn ensure_compatible(&self, other: &Store) -> Result<()> {
        let mut commitments = Commitments::default();
        [self, other].into_iter().try_for_each(|store| commitments.add(store))
    }

    /// Keeps an error of this file's from being blamed on the other.
    fn own<T>(&self, result: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        result.map_err(|error| explain(&self.path, error.into()))
    }

    fn merge_table(&self, from: &Store, table: &str, on_conflict: &str) -> Result<()> {
        self.copy_rows(from, (table, "true", []), on_conflict)
    }

    /// Copies those rows of a table that meet a condition.
    pub(super) fn copy_rows(
        &self,
        from: &Store,
        (table, condition, params): (&str, &str, impl Params),
        on_conflict: &str,
    ) -> Result<()> {
        let select = format!("SELECT * FROM {table} WHERE {condition}");
        self.copy_rows_as(from, (&select, params), table, on_conflict)
    }

    /// Adds the rows that a query of the other file gives to a table of this one.
    pub(super) fn copy_rows_as(
        &self,
        from: &Store,
        (select, params): (&str, impl Params),
        table: &str,
        on_conflict: &str,
    ) -> Result<()> {
        let mut statement = from.own(from.db.prepare_cached(select))?;
        let marks = vec!["?"; statement.column_count()].join(", ");
        let insert = format!("INSERT INTO {table} VALUES ({marks}) ON CONFLICT DO {on_conflict}");
        let mut rows = from.own(statement.query(params))?;
        while let Some(row) = from.own(rows.next())? {
            self.execute(&insert, params_from_iter(values(row)))?;
        }
        Ok(())
    }

    /// Gives this file's number for each of the other's.
    fn merge_series(&self, from: &Store) -> Result<HashMap<i64, i64>> {
        let renumber = |(number, texts): (i64, [String; 6])| {
            Ok((number, self.series_number(texts.each_ref().map(String::as_str))?))
        };
        from.own(from.all_series())?.into_iter().map(renumber).collect()
    }

    /// For a table whose first column is a series.
    fn merge_rows_of_series(
        &self,
        from: &Store,
        table: &str,
        series: &HashMap<i64, i64>,
    ) -> Result<()> {
        let mut statement = from.own(from.db.prepare(&format!("SELECT * FROM {table}")))?;
        let marks = vec!["?"; statement.column_count()].join(", ");
        let insert = format!("INSERT OR IGNORE INTO {table} VALUES ({marks})");
        let mut rows = from.own(statement.query([]))?;
        while let Some(row) = from.own(rows.next())? {
            let Some(&number) = series.get(&from.own(row.get(0))?) else { continue };
            let columns = [ValueRef::Integer(number)].into_iter().chain(values(row).skip(1));
            self.execute(&insert, params_from_iter(columns))?;
        }
        Ok(())
    }

    /// Whether the game is new here.
    fn merge_game(&self, from: &Store, row: &Row, series: &HashMap<i64, i64>) -> Result<bool> {
        let id = GameId(from.own(row.get(0))?);
        let Some(&number) = series.get(&from.own(row.get(1))?) else {
            return Err(damaged(&from.path, format!("the game {id} belongs to no contestant")));
        };
        let columns = || {
            let renumber =
                move |(at, value)| if at == 1 { ValueRef::Integer(number) } else { value };
            params_from_iter(values(row).take(GAME_COLUMNS).enumerate().map(renumber))
        };
        let insert = "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
                      ON CONFLICT DO NOTHING";
        let checksum: Option<i64> = from.own(row.get(GAME_COLUMNS))?;
        if self.execute(insert, columns())? == 1 {
            if let Some(checksum) = checksum {
                self.execute("INSERT INTO withheld_outputs VALUES (?, ?)", [id.0, checksum])?;
            }
            return Ok(true);
        }
        let compare = "SELECT (series, seed, played, points, pieces, rows, ticks, think_ns, end,
                               flagged, whole, detail, record)
                           IS (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?15),
                           output IS ?14, ?1 IN (SELECT game FROM withheld_outputs)
                       FROM games WHERE id = ?1";
        let (is_same, has_same_output, is_withheld): (bool, bool, bool) =
            self.one(compare, columns(), |row| row.try_into())?;
        if is_same && is_withheld && checksum.is_none() {
            let output: String = from.own(row.get("output"))?;
            self.execute("UPDATE games SET output = ? WHERE id = ?", (output, id.0))?;
            self.execute("DELETE FROM withheld_outputs WHERE game = ?", [id.0])?;
        }
        if is_same && (has_same_output || is_withheld || checksum.is_some()) {
            return Ok(false);
        }
        Err(bad_input!(
            "the game {id} in {} is not as it is in {}, so one of them has been altered; \
             `arena verify` tells which",
            from.path.display(),
            self.path.display()
        ))
    }
}

fn values<'a>(row: &'a Row) -> impl Iterator<Item = ValueRef<'a>> {
    (0..row.as_ref().column_count()).map(|at| row.get_ref_unwrap(at))
}
