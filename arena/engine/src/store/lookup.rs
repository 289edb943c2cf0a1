//! Reads one stored game. A game of a sealed match is either refused or stripped of its secrets.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use tetris_common::{bad_input, text};
use tetris_sdk::{End, Score};

use super::Store;
use super::keys::{RULES_REVISION, Settings};
use super::rows::{self, CONDITIONS, SUMMARY, SUMMARY_COLUMNS, WITH_CONDITIONS, from_json};
use super::seals::{SealedSeeds, WITHHELD};
use crate::model::outcome::Conditions;
use crate::model::results::{GameId, Summary};
use crate::model::spec::{Limits, Scenario};

/// All that is stored of a game but its record, which [`Store::record`] reads.
#[derive(Clone, Debug)]
pub struct StoredGame<Seed = u64> {
    pub id: GameId,
    pub contestant: String,
    /// The id of its `Version`.
    pub version: String,
    pub scenario: Scenario,
    /// In versus: the name under which the other side is stored.
    pub opponent: Option<String>,
    pub limits: Limits,
    pub seed: Seed,
    pub score: Score,
    pub think: Duration,
    pub end: End,
    pub detail: Option<String>,
    /// The last of what the contestant printed, unescaped.
    pub output: String,
    /// Whether `output` is left out, because the match is sealed or was exported without it.
    pub is_output_withheld: bool,
    pub flagged: bool,
    pub conditions: Option<Conditions>,
    /// Whether its record has every answer.
    pub is_whole: bool,
    pub machine: String,
    /// The version of the arena that played it.
    pub arena: String,
    pub played: SystemTime,
}

/// A game that may be shown to anybody. While its match is sealed it has no seed, and nothing
/// that its contestant wrote.
pub type ListedGame = StoredGame<Option<u64>>;

/// What the games of one series have in common.
#[derive(Clone)]
struct Shared {
    contestant: String,
    version: String,
    scenario: Scenario,
    opponent: Option<String>,
    limits: Limits,
    machine: String,
    arena: String,
}

/// Reads games by id within one transaction, and each series only once.
pub(super) struct GameReader<'a> {
    store: &'a Store,
    sql: String,
    sealed: SealedSeeds,
    series: HashMap<i64, Shared>,
}

impl<'a> GameReader<'a> {
    pub fn new(store: &'a Store) -> Result<Self> {
        let sql = format!(
            "SELECT {SUMMARY}, {CONDITIONS}, games.series, games.seed, output, whole, played,
                    id IN (SELECT game FROM withheld_outputs)
             FROM games {WITH_CONDITIONS} WHERE id = ?"
        );
        Ok(Self { store, sql, sealed: store.sealed_seeds()?, series: HashMap::new() })
    }

    pub fn listed(&mut self, id: GameId) -> Result<ListedGame> {
        let mut game = self.read(id, |sealed, seed| Ok(sealed.public(seed)))?;
        if game.seed.is_none() {
            (game.output, game.detail) = (String::new(), game.detail.map(|_| WITHHELD.into()));
            game.is_output_withheld = true;
        }
        Ok(game)
    }

    fn read<Seed>(
        &mut self,
        id: GameId,
        guard: impl FnOnce(&SealedSeeds, u64) -> Result<Seed>,
    ) -> Result<StoredGame<Seed>> {
        let at = SUMMARY_COLUMNS;
        let (summary, series, seed, (output, is_output_withheld), is_whole, played) =
            self.store.one(&self.sql, [id.0], |row| {
                let (summary, seed) = (rows::summary(row, 0)?, rows::count(row, at + 1)?);
                let played = rows::time(row, at + 4)?;
                let output = (row.get(at + 2)?, row.get(at + 5)?);
                Ok((summary, row.get(at)?, seed, output, row.get(at + 3)?, played))
            })?;
        let Summary { score, think, end, detail, flagged, conditions, .. } = summary;
        let Shared { contestant, version, scenario, opponent, limits, machine, arena } =
            self.shared(series)?;
        let is_public = self.store.is_public.get();
        Ok(StoredGame {
            id,
            contestant,
            version,
            scenario,
            opponent,
            limits,
            seed: guard(&self.sealed, seed)?,
            score,
            think,
            end,
            detail: detail.filter(|_| !is_public).map(Into::into),
            output: if is_public { String::new() } else { output },
            is_output_withheld: is_output_withheld || is_public,
            flagged,
            conditions,
            is_whole,
            machine,
            arena,
            played,
        })
    }

    fn shared(&mut self, series: i64) -> Result<Shared> {
        let sql = "SELECT contestant, version, series.scenario, settings.scenario, limits, machine,
                          arena
                   FROM series JOIN settings ON id = settings WHERE number = ?";
        let read = |row: &rusqlite::Row| {
            Ok(Shared {
                contestant: row.get(0)?,
                version: row.get(1)?,
                scenario: Scenario { name: row.get(2)?, ..from_json(row, 3)? },
                opponent: None,
                limits: from_json(row, 4)?,
                machine: row.get(5)?,
                arena: row.get(6)?,
            })
        };
        Ok(match self.series.entry(series) {
            Occupied(known) => known.get().clone(),
            Vacant(new) => {
                let own = self.store.one(sql, [series], read)?;
                let sql = "SELECT contestant FROM series WHERE version = ? AND settings = ? ORDER BY number DESC";
                let key = other_side(&own.version, &own.scenario, own.limits);
                let opponent =
                    key.map(|key| self.store.first(sql, key, |row| row.get(0))).transpose()?;
                new.insert(Shared { opponent: opponent.flatten(), ..own }).clone()
            }
        })
    }
}

/// The version and the settings of the other side of a versus game.
fn other_side(version: &str, scenario: &Scenario, limits: Limits) -> Option<[String; 2]> {
    let seat = scenario.seat.as_ref()?;
    let settings =
        Settings::new(&scenario.against(version, 1 - seat.number), limits, RULES_REVISION);
    Some([seat.opponent.clone(), settings.id()])
}

impl Store {
    /// The id that is, or starts with, these hex digits.
    pub fn game_id(&self, start: &str) -> Result<GameId> {
        let (digits, shown) = (start.trim(), text::printable(start));
        let is_hex = digits.len() <= 16 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let Some(start) = u64::from_str_radix(digits, 16).ok().filter(|_| is_hex) else {
            return Err(bad_input!(
                "`{shown}` is not a game's id, which is up to 16 hex digits; `arena games` lists them"
            ));
        };
        let open_bits = 4 * (16 - digits.len());
        let range = [start << open_bits, start << open_bits | ((1 << open_bits) - 1)];
        let sql = "SELECT id FROM games WHERE id BETWEEN ? AND ? LIMIT 2";
        match self.read(|| self.all(sql, range.map(u64::cast_signed), |row| row.get(0)))?[..] {
            [id] => Ok(GameId(id)),
            [] => Err(bad_input!(
                "{} has no game `{shown}`; `arena games` lists those that it has",
                self.path.display()
            )),
            _ => Err(bad_input!("several games' ids start with `{shown}`; give more digits")),
        }
    }

    /// The game whose id starts with these hex digits. A game of a sealed match is refused.
    pub fn game(&self, id: &str) -> Result<StoredGame> {
        self.game_by_id(self.game_id(id)?)
    }

    /// A game of a sealed match is refused.
    pub fn game_by_id(&self, id: GameId) -> Result<StoredGame> {
        self.read(|| {
            GameReader::new(self)?.read(id, |sealed, seed| sealed.require_public(id, seed))
        })
    }

    /// The other side of a versus game, which was stored in the same moment.
    pub fn other_side(&self, game: &StoredGame) -> Result<Option<StoredGame>> {
        let Some([version, settings]) = other_side(&game.version, &game.scenario, game.limits)
        else {
            return Ok(None);
        };
        let sql = "SELECT id FROM series CROSS JOIN games ON series = number
            WHERE version = ? AND settings = ? AND seed = ? ORDER BY abs(played - ?)";
        let key = (version, settings, game.seed as i64, rows::micros(game.played));
        let id = self.read(|| self.first(sql, key, |row| row.get(0)))?;
        id.map(|id| self.game_by_id(GameId(id))).transpose()
    }

    /// Any game, without its secrets.
    pub fn listed_game(&self, id: GameId) -> Result<ListedGame> {
        self.read(|| GameReader::new(self)?.listed(id))
    }
}
