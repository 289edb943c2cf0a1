//! Copies one match into a new result file, to be published.

use std::collections::{BTreeSet, HashMap};
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use tetris_common::text::{printable, shell_word};
use tetris_common::{Host, bad_input};

use super::Store;
use super::games::IdHasher;
use super::matches::StoredMatch;
use super::rows::{self, SUMMARY_COLUMNS};
use crate::model::results::GameId;

impl Store {
    /// Writes a file that holds this match and the games that count for it, and gives their
    /// number. Only `with_entries` adds the contestants' files and what they printed.
    ///
    /// Rows are only ever added to the new file, so its free pages hold nothing else.
    pub fn export(
        &self,
        name: &str,
        path: &Path,
        with_entries: bool,
        host: std::sync::Arc<dyn Host>,
    ) -> Result<u64> {
        if path.symlink_metadata().is_ok() {
            return Err(bad_input!("{} exists already; name a new file", path.display()));
        }
        if self.lacks_log() {
            return Err(bad_input!("{}", self.describe_lost_log()));
        }
        self.read(|| {
            let stored = self.find_match(Some(name))?;
            if stored.of.is_sealed() {
                let name = printable(&stored.of.name);
                return Err(bad_input!(
                    "`{name}` is still sealed, and its file would give the seed away; end the \
                     round first with `arena close {}`",
                    shell_word(&name)
                ));
            }
            let results = self.gather(&stored)?;
            self.ensure_frozen(&stored, &results)?;
            let games: BTreeSet<_> = results.games.iter().flatten().map(|game| game.id).collect();
            write_new(path, |draft| {
                let copy = Self::open_alone(draft, host)?;
                copy.transaction(|| {
                    copy.add_games_of(self, &games, with_entries)?;
                    copy.add_match_of(self, &stored, with_entries)
                })?;
                copy.flush()
            })?;
            Ok(games.len() as u64)
        })
    }

    fn add_match_of(&self, from: &Store, stored: &StoredMatch, with_entries: bool) -> Result<()> {
        let copy = |table, condition, key: &str| {
            self.copy_rows(from, (table, condition, [key]), "NOTHING")
        };
        copy("matches", "id = ?", &stored.id)?;
        copy("closed_matches", "frozen = ?", &stored.id)?;
        if let Some(seal) = &stored.of.seal {
            copy("seals", "commitment = ?", &seal.commitment)?;
        }
        for contestant in &stored.of.contestants {
            let key = [&contestant.name, &contestant.version];
            self.copy_rows(from, ("contestants", "name = ? AND version = ?", key), "NOTHING")?;
            copy("versions", "id = ?", &contestant.version)?;
            let sql = "SELECT programs.id, kind ->> 'builtin' IS NOT NULL
                       FROM versions JOIN programs ON programs.id = program WHERE versions.id = ?";
            let found = from.first(sql, [&contestant.version], |row| row.try_into())?;
            let Some::<(String, bool)>((program, is_builtin)) = found else { continue };
            if with_entries || is_builtin {
                copy("programs", "id = ?", &program)?;
            }
            if with_entries {
                copy("program_files", "program = ?", &program)?;
                let own = "id IN (SELECT content FROM program_files WHERE program = ?)";
                copy("contents", own, &program)?;
            }
        }
        Ok(())
    }

    fn add_games_of(
        &self,
        from: &Store,
        games: &BTreeSet<GameId>,
        with_output: bool,
    ) -> Result<()> {
        let (sealed, all_series) = (from.sealed_seeds()?, from.all_series()?);
        let series: HashMap<_, _> = all_series.into_iter().collect();
        let sql = format!("{} WHERE id = ?", rows::whole_games());
        for &id in games {
            from.each(&sql, [id.0], |row| {
                let at = SUMMARY_COLUMNS;
                let (number, seed): (i64, _) = (row.get(at)?, rows::count(row, at + 1)?);
                sealed.require_public(id, seed)?;
                let texts = series[&number].each_ref().map(String::as_str);
                self.copy_rows(from, ("series", "number = ?", [number]), "NOTHING")?;
                self.copy_rows(from, ("carried_series", "series = ?", [number]), "NOTHING")?;
                self.copy_rows(from, ("settings", "id = ?", [texts[1]]), "NOTHING")?;
                let key = [number, seed as i64, id.0];
                let own = "series = ? AND seed = ? AND game = ?";
                self.copy_rows(from, ("conditions", own, key), "NOTHING")?;
                self.copy_rows(from, ("interpreted", own, key), "NOTHING")?;
                self.copy_rows(from, ("record_parts", "game = ?", [id.0]), "NOTHING")?;
                self.copy_rows(from, ("withheld_outputs", "game = ?", [id.0]), "NOTHING")?;
                let output: String = row.get(at + 4)?;
                let hides_detail = from.is_public.get() && rows::summary(row, 0)?.detail.is_some();
                if with_output || output.is_empty() && !hides_detail {
                    return self.copy_rows(from, ("games", "id = ?", [id.0]), "NOTHING");
                }
                let (mut game, played, whole) =
                    (rows::summary(row, 0)?, row.get(at + 2)?, row.get(at + 3)?);
                let hasher =
                    from.hash_record(IdHasher::of_series(texts), id, rows::blob(row, at + 5)?)?;
                // A new checksum must not make an altered game pass.
                if hasher.clone().finish(seed, played, &game, whole, &output) != id {
                    return Err(super::damaged(&from.path, format!("the game {id} was altered")));
                }
                game.detail.take_if(|_| hides_detail);
                let checksum = hasher.finish(seed, played, &game, whole, "");
                self.execute(
                    "INSERT OR REPLACE INTO withheld_outputs VALUES (?, ?)",
                    [id.0, checksum.0],
                )?;
                self.copy_rows_as(
                    from,
                    (GAME_WITHOUT_OUTPUT, (hides_detail, id.0)),
                    "games",
                    "NOTHING",
                )
            })?;
        }
        Ok(())
    }
}

const GAME_WITHOUT_OUTPUT: &str = "
    SELECT id, series, seed, played, points, pieces, rows, ticks, think_ns, end, flagged, whole,
           iif(?, NULL, detail), '', record
    FROM games WHERE id = ?";

/// The file appears whole or not at all, and never replaces another.
fn write_new(path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let failed = || format!("cannot write {}", path.display());
    let absolute = std::path::absolute(path)?;
    let folder = absolute.parent().unwrap_or(&absolute);
    std::fs::create_dir_all(folder).with_context(failed)?;
    let mut builder = tempfile::Builder::new();
    let draft = builder.permissions(Permissions::from_mode(0o666)).tempfile_in(folder);
    let draft = draft.with_context(failed)?.into_temp_path();
    fill(&draft)?;
    draft.persist_noclobber(path).with_context(failed)
}
