//! Keeps each version's files and params, and finds it again as `name@prev` or `name@HASH`.

use std::sync::Arc;

use anyhow::Result;
use rusqlite::params;
use tetris_common::hash::Hasher;
use tetris_common::{bad_input, text};
use tetris_entry::program::{File, Kind, Program};

use super::rows::{blob, from_json, json, now_after};
use super::{PART_BYTES, Store, damaged};
use crate::model::spec::Contestant;
use crate::model::version::Version;

impl Store {
    /// Keeps each of `versions`, and makes it the latest of its contestant.
    pub fn add_contestants(
        &self,
        contestants: &[Contestant],
        versions: &[Arc<Version>],
    ) -> Result<()> {
        self.transaction(|| {
            for (contestant, version) in contestants.iter().zip(versions) {
                self.add_program(&version.program)?;
                self.execute(
                    "INSERT OR IGNORE INTO versions VALUES (?, ?, ?)",
                    [&version.id, &version.program.hash, &json(&version.params)],
                )?;
                let latest = "SELECT max(last_run) FROM contestants WHERE name = ?";
                let now = now_after(self.one(latest, [&contestant.name], |row| row.get(0))?);
                self.execute(
                    "INSERT INTO contestants VALUES (?1, ?2, ?3, ?4, ?4)
                     ON CONFLICT DO UPDATE SET source = ?3, last_run = ?4",
                    params![contestant.name, version.id, contestant.source, now],
                )?;
            }
            Ok(())
        })
    }

    fn add_program(&self, program: &Program) -> Result<()> {
        let row = [&program.hash, &json(&program.kind)];
        self.execute("INSERT OR IGNORE INTO programs VALUES (?, ?)", row)?;
        // An export may have the program without its files.
        let sql = "SELECT EXISTS (SELECT * FROM program_files WHERE program = ?)";
        if self.one(sql, [&program.hash], |row| row.get(0))? {
            return Ok(());
        }
        for File { name, bytes } in program.read_files()? {
            let content = Hasher::default().part(&bytes).hex();
            let row = [&program.hash, &name, &content];
            self.execute("INSERT OR IGNORE INTO program_files VALUES (?, ?, ?)", row)?;
            for (part, bytes) in (0_i64..).zip(bytes.chunks(PART_BYTES)) {
                let row = params![content, part, bytes];
                self.execute("INSERT OR IGNORE INTO contents VALUES (?, ?, ?)", row)?;
            }
        }
        Ok(())
    }

    /// `selector` is `prev` or the start of a version's id. Its program is staged again.
    pub fn find_version(&self, name: &str, selector: &str) -> Result<Version> {
        self.read(|| self.version(&self.select_version(name, selector)?))
    }

    /// The id of the last version run as `name` that is not `current`. With no `current`, that is
    /// taken to be the last version run.
    pub fn previous_version(&self, name: &str, current: Option<&str>) -> Result<String> {
        let (name, versions) = self.read(|| self.versions_of(name))?;
        let current = current.unwrap_or(&versions[0]);
        versions.iter().find(|id| *id != current).cloned().ok_or_else(|| {
            bad_input!(
                "{} has only one version of `{}`, so there is no previous one; change the \
                 contestant and run it again",
                self.path.display(),
                text::printable(&name)
            )
        })
    }

    pub(super) fn select_version(&self, name: &str, selector: &str) -> Result<String> {
        let selector = selector.to_ascii_lowercase();
        if selector == "prev" {
            return self.previous_version(name, None);
        }
        let (name, mut versions) = self.versions_of(name)?;
        versions.retain(|id| id.starts_with(&selector));
        let (name, selector) = (text::printable(&name), text::printable(&selector));
        match versions.len() {
            1 => Ok(versions.remove(0)),
            0 => Err(bad_input!(
                "`{name}` has no version `{selector}` in {}; `arena history {name}` lists them",
                self.path.display()
            )),
            several => Err(bad_input!(
                "{several} versions of `{name}` start with `{selector}`; give more of the hash"
            )),
        }
    }

    pub fn has_contestant(&self, name: &str) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT * FROM contestants WHERE name = ? COLLATE NOCASE)";
        self.read(|| self.one(sql, [name], |row| row.get(0)))
    }

    /// The name as it is stored, and the ids of its versions: at least one, the last run first.
    pub(super) fn versions_of(&self, name: &str) -> Result<(String, Vec<String>)> {
        // People also type the path that they gave to `arena run`.
        let path = name.trim_start_matches("./").trim_end_matches('/');
        let stored = self.first(
            "SELECT name FROM contestants WHERE name = ?1 COLLATE NOCASE
                 OR rtrim(source, '/') IN ('path: ' || ?2, 'path: ./' || ?2)
             ORDER BY name = ?1 DESC, name = ?1 COLLATE NOCASE DESC, last_run DESC",
            [name, path],
            |row| row.get::<_, String>(0),
        )?;
        let Some(name) = stored else {
            let known = self.all("SELECT DISTINCT name FROM contestants", [], |row| row.get(0))?;
            return Err(self.unknown("contestant", name, &known));
        };
        let sql = "SELECT version FROM contestants WHERE name = ? ORDER BY last_run DESC, version";
        let versions = self.all(sql, [&name], |row| row.get(0))?;
        if versions.is_empty() {
            return Err(damaged(&self.path, "its contestants are out of order"));
        }
        Ok((name, versions))
    }

    /// The version with this whole id. Its program is staged again.
    pub fn version(&self, id: &str) -> Result<Version> {
        self.read(|| {
            let not_exported = || {
                bad_input!(
                    "{} was exported without the contestants' files; ask for an export \
                     --with-entries",
                    self.path.display()
                )
            };
            let found = self.first(
                "SELECT program, kind, params FROM versions JOIN programs ON programs.id = program
                 WHERE versions.id = ?",
                [id],
                |row| Ok((row.get(0)?, from_json(row, 1)?, from_json(row, 2)?)),
            )?;
            let (hash, kind, params): (String, Kind, _) = found.ok_or_else(not_exported)?;
            let program = match kind {
                Kind::Builtin { name, revision } => builtin(&name, revision)?,
                kind => Program::stage(kind, self.files(&hash)?)?,
            };
            if program.files.is_empty() && program.hash != hash {
                return Err(not_exported());
            }
            let version = Version::new(program, params);
            if version.id != id {
                return Err(damaged(&self.path, format!("the version {id} has been altered")));
            }
            Ok(version)
        })
    }

    fn files(&self, program: &str) -> Result<Vec<File>> {
        let sql = "SELECT name, content FROM program_files WHERE program = ?";
        let files: Vec<(String, String)> = self.all(sql, [program], |row| row.try_into())?;
        let read = |(name, content)| {
            let mut bytes = Vec::new();
            self.each("SELECT bytes FROM contents WHERE id = ? ORDER BY part", [content], |row| {
                bytes.extend(blob(row, 0)?);
                Ok(())
            })?;
            Ok(File { name, bytes })
        };
        files.into_iter().map(read).collect()
    }
}

/// A builtin's code is not stored, so only this arena's revision of it can play.
fn builtin(name: &str, revision: u32) -> Result<Program> {
    let found = tetris_bots::find(name).filter(|builtin| builtin.revision == revision);
    found.map(|builtin| Program::builtin(builtin.name, builtin.revision)).ok_or_else(|| {
        bad_input!(
            "that version is revision {revision} of the builtin `{}`, which this arena does not \
             have; use the arena that played it",
            text::printable(name)
        )
    })
}
