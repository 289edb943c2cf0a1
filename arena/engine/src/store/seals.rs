//! Sealed matches: drawing the secret seed, and keeping it from every reader until the match is
//! closed.
//!
//! A game's id may be shown. It hashes the seed together with the microsecond at which the game was
//! stored, which no output has, so it is no shortcut to guessing the seed's 52 bits.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, anyhow};
use rusqlite::params;
use sha2::{Digest, Sha256};
use tetris_common::bad_input;
use tetris_common::text::{printable, shell_word};

use super::{Store, rows};
use crate::manifest::bounds::PLANNED_GAMES;
use crate::model::results::{GameId, Results};
use crate::model::spec::{Match, SEED_LIMIT, Seal};

/// Takes the place of a game's `detail`, in which a contestant can write the pieces that it saw.
pub(super) const WITHHELD: &str = "the details are withheld until the match is closed";

/// A sealed match's seed, and the salt that keeps its commitment from being searched.
#[derive(Clone)]
pub struct Secret {
    pub(super) seed: u64,
    pub(super) salt: String,
}

impl Secret {
    fn draw() -> Result<Self> {
        let draw = || getrandom::u64().map_err(|error| anyhow!("cannot draw a seed: {error}"));
        // Half the range leaves room for any number of games after the seed.
        Ok(Self {
            seed: draw()? % (SEED_LIMIT / 2),
            salt: format!("{:016x}{:016x}", draw()?, draw()?),
        })
    }

    /// The SHA-256 of `SEED:SALT`, which anybody can compute without the arena.
    pub fn commitment(&self) -> String {
        let hash = Sha256::digest(format!("{}:{}", self.seed, self.salt));
        hash.iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// Makes `of` a sealed match with this seed.
    pub fn apply(&self, of: &mut Match) {
        let salt = Some(self.salt.clone());
        of.seal = Some(Seal { commitment: self.commitment(), salt });
        (of.seed, of.seed_is_drawn) = (self.seed, false);
    }

    pub(super) fn from_match(of: &Match) -> Option<Self> {
        Some(Self { seed: of.seed, salt: of.seal.as_ref()?.salt.clone()? })
    }
}

/// The seeds that no output may show. A game is sealed by its seed, so it stays sealed when its
/// contestant is withdrawn, or the match is run again with fewer games.
pub(super) struct SealedSeeds(Vec<(Range<u64>, String)>);

impl SealedSeeds {
    /// The name of the sealed match that this seed belongs to.
    fn owner(&self, seed: u64) -> Option<&str> {
        self.0.iter().find(|(seeds, _)| seeds.contains(&seed)).map(|(_, name)| name.as_str())
    }

    /// The seed, unless it is secret.
    pub fn public(&self, seed: u64) -> Option<u64> {
        self.owner(seed).is_none().then_some(seed)
    }

    /// Fails for a game of a sealed match: its seed and its record both give its pieces away.
    pub fn require_public(&self, id: GameId, seed: u64) -> Result<u64> {
        let Some(name) = self.owner(seed).map(printable) else { return Ok(seed) };
        Err(bad_input!(
            "the game {id} belongs to the sealed match `{name}`, so its pieces are secret; \
             `arena close {}` ends the match and reveals them",
            shell_word(&name)
        ))
    }
}

impl Store {
    /// The secret of the match of this name. The first call draws and stores it.
    pub fn secret(&self, name: &str) -> Result<Secret> {
        self.transaction(|| {
            self.ensure_open(name)?;
            let secret = self.stored_secret(name)?.map_or_else(Secret::draw, Ok)?;
            self.add_secret(name, &secret)?;
            Ok(secret)
        })
    }

    /// Like [`secret`](Self::secret), and also once the match is closed.
    pub fn secret_of_contest(&self, name: &str) -> Result<Secret> {
        self.read(|| self.stored_secret(name))?.map_or_else(|| self.secret(name), Ok)
    }

    /// The secret for a shard, from its own result file or else from `shared`. A shard never draws
    /// one, as each shard would then play other seeds.
    pub fn seal_for_shard(own: &Path, shared: &Path, name: &str) -> Result<Secret> {
        for path in [own, shared] {
            let Some(store) = Self::open_if_any(path)? else { continue };
            store.read(|| store.ensure_open(name))?;
            if let Some(secret) = store.read(|| store.stored_secret(name))? {
                return Ok(secret);
            }
        }
        let name = printable(name);
        Err(bad_input!(
            "the shards of a sealed match must share one seed, and none has been drawn for `{name}`; \
             run `arena seal {}` once, and give every shard's folder a copy of {}",
            shell_word(&name),
            shared.display()
        ))
    }

    /// Keeps the secret of `of`, if it is sealed, so that this file withholds its games' seeds.
    pub fn add_seal(&self, of: &Match) -> Result<()> {
        Secret::from_match(of)
            .map_or(Ok(()), |secret| self.transaction(|| self.add_secret(&of.name, &secret)))
    }

    fn add_secret(&self, name: &str, secret: &Secret) -> Result<()> {
        self.make_private()?;
        let row = params![name, secret.commitment(), secret.seed as i64, secret.salt];
        self.execute("INSERT OR IGNORE INTO seals VALUES (?, ?, ?, ?)", row)?;
        if self.stored_secret(name)?.is_some_and(|kept| kept.commitment() != secret.commitment()) {
            return Err(bad_input!(
                "{} has another sealed seed for `{}`; name another file with --db",
                self.path.display(),
                printable(name)
            ));
        }
        Ok(())
    }

    pub(super) fn stored_secret(&self, name: &str) -> Result<Option<Secret>> {
        let sql = "SELECT secret, salt, commitment FROM seals WHERE name = ?";
        let found = self.first(sql, [name], |row| {
            Ok((Secret { seed: rows::count(row, 0)?, salt: row.get(1)? }, row.get::<_, String>(2)?))
        })?;
        match found {
            Some((secret, commitment)) if secret.commitment() != commitment => {
                let why = format!("the sealed seed of `{}` has been altered", printable(name));
                Err(super::damaged(&self.path, why))
            }
            found => Ok(found.map(|(secret, _)| secret)),
        }
    }

    pub(super) fn has_sealed_seed(&self) -> Result<bool> {
        Ok(!self.sealed_seeds()?.0.is_empty())
    }

    pub(super) fn sealed_seeds(&self) -> Result<SealedSeeds> {
        let sql =
            "SELECT secret, name FROM seals WHERE name NOT IN (SELECT name FROM closed_matches)";
        let read = |row: &rusqlite::Row| {
            let first = rows::count(row, 0)?;
            Ok((first..first + PLANNED_GAMES, row.get(1)?))
        };
        self.all(sql, [], read).map(SealedSeeds)
    }
}

/// Removes the secret from a match that is still sealed, before the match leaves the store.
pub(super) fn redact_match(mut of: Match) -> Match {
    if let Some(seal) = of.seal.as_mut().filter(|_| !of.is_closed) {
        (seal.salt, of.seed) = (None, 0);
    }
    of
}

/// Likewise for a match with its games.
pub(super) fn redact(mut results: Results) -> Results {
    results.of = redact_match(results.of);
    if results.of.is_sealed() {
        let details = results.games.iter_mut().flatten().filter_map(|game| game.detail.as_mut());
        details.for_each(|detail| *detail = WITHHELD.into());
    }
    results
}
