//! Recognises a file's schema, creates the tables, and upgrades a file of an earlier release.

use anyhow::Result;
use tetris_common::bad_input;
use tetris_entry::program::Kind;

use super::keys::Settings;
use super::rows::from_json;
use super::{Store, damaged, foreign};
use crate::model::spec::{Limits, Scenario};

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"TtAr");

/// The SQL that leads from each version of the schema to the next. A blank file has version 0.
const MIGRATIONS: [&str; 3] =
    [include_str!("schema.sql"), include_str!("schema-2.sql"), include_str!("schema-3.sql")];

impl Store {
    /// The file's schema version, which is 0 if it is blank. Any other database is an error.
    pub(super) fn schema_version(&self) -> Result<usize> {
        let number = |name| self.db.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
        let (application, version) = (number("application_id")?, number("user_version")?);
        let names =
            self.all("SELECT name FROM sqlite_schema", [], |row| row.get::<_, String>(0))?;
        match (application, usize::try_from(version)) {
            (0, Ok(0)) if names.is_empty() => Ok(0),
            (APPLICATION_ID, Ok(version @ 1..)) => {
                let Some(applied) = MIGRATIONS.get(..version) else {
                    return Err(bad_input!(
                        "{} was written by a newer arena (its schema is {version}, and this arena \
                         knows {}), and was left untouched; upgrade the arena, or name another file",
                        self.path.display(),
                        MIGRATIONS.len()
                    ));
                };
                let mut tables = (applied.iter().flat_map(|sql| sql.lines()))
                    .filter_map(|line| line.strip_prefix("CREATE TABLE ")?.strip_suffix(" ("));
                match tables.find(|table| names.iter().all(|name| name != table)) {
                    Some(table) => Err(damaged(&self.path, format!("it has no table `{table}`"))),
                    None => Ok(version),
                }
            }
            _ => Err(foreign(&self.path)),
        }
    }

    /// Brings the file to the current schema. One transaction does it, so a kill leaves either
    /// the old schema or the new one.
    pub(super) fn migrate(&self) -> Result<()> {
        if self.read(|| self.schema_version())? == MIGRATIONS.len() {
            return Ok(());
        }
        self.transaction(|| {
            // Another arena may have been quicker.
            for sql in &MIGRATIONS[self.schema_version()?..] {
                self.db.execute_batch(sql)?;
            }
            self.carry_series_over("main")?;
            self.db.pragma_update(None, "application_id", APPLICATION_ID)?;
            Ok(self.db.pragma_update(None, "user_version", MIGRATIONS.len() as i32)?)
        })
    }

    /// Lets a reader query a file of an earlier schema without changing it: the tables that the
    /// file lacks exist, empty, in this connection's memory.
    ///
    /// They are in an attached database, which SQLite searches after the file. So if another
    /// arena upgrades the file meanwhile, the real tables take their place.
    pub(super) fn stand_in_for_newer_tables(&self, version: usize) -> Result<()> {
        if version < MIGRATIONS.len() {
            let tables = MIGRATIONS[version..].concat();
            self.db.execute_batch("ATTACH 'file:newer?mode=memory' AS newer")?;
            self.db.execute_batch(&tables.replace("CREATE TABLE ", "CREATE TABLE newer."))?;
            self.carry_series_over("newer")?;
        }
        Ok(())
    }

    /// Revision 2 changed the clock, and how scripts compare floats. All other games of revision 1
    /// still count. A version that the file does not describe is taken to have changed.
    fn carry_series_over(&self, database: &str) -> Result<()> {
        let old: Vec<(i64, Scenario, Limits, Kind)> = self.all(
            "SELECT number, settings.scenario, limits, kind FROM settings
             JOIN series ON series.settings = settings.id JOIN versions ON versions.id = version
             JOIN programs ON programs.id = program WHERE rules_revision = 1",
            [],
            |row| Ok((row.get(0)?, from_json(row, 1)?, from_json(row, 2)?, from_json(row, 3)?)),
        )?;
        let insert = format!("INSERT OR IGNORE INTO {database}.carried_series VALUES (?, ?)");
        for (number, scenario, limits, kind) in old {
            if scenario.time.is_none() && !matches!(kind, Kind::Script | Kind::InterpretedScript) {
                self.execute(&insert, (number, Settings::new(&scenario, limits, 2).id()))?;
            }
        }
        Ok(())
    }
}
