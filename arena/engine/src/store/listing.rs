//! Lists the stored games that pass a filter, in a few dozen bytes of memory for each.

use anyhow::Result;
use rusqlite::named_params;
use tetris_common::{bad_input, text};
use tetris_sdk::End;

use super::Store;
use super::lookup::{GameReader, ListedGame, StoredGame};
use super::rows::json;
use crate::model::results::GameId;
use crate::model::spec::Match;

/// Which games to list. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// `name` for all its versions, or `name@prev` or `name@HASH` for one.
    pub contestant: Option<String>,
    /// Only the games that count for the match of this name, under that match's names.
    pub of_match: Option<String>,
    pub scenario: Option<String>,
    /// It never finds a game of a sealed match, so it cannot confirm a guess.
    pub seed: Option<u64>,
    pub end: Option<End>,
    pub flagged: bool,
    pub sort: Sort,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Sort {
    #[default]
    Newest,
    Oldest,
    /// Most points first.
    Best,
    /// Fewest points first.
    Worst,
}

impl Store {
    /// The first game, by `sort`, of the latest version of `contestant` that has any. That may be
    /// `name`, `name@prev` or `name@HASH`. A game of a sealed match is refused.
    pub fn top_game(&self, contestant: &str, sort: Sort) -> Result<StoredGame> {
        self.read(|| {
            for version in self.versions_meant(contestant)? {
                let filter = Filter { sort, ..Filter::default() };
                if let Some(&id) = self.select(&filter, Some(&[version]), None)?.first() {
                    return Ok(StoredGame {
                        contestant: contestant.into(),
                        ..self.game_by_id(id)?
                    });
                }
            }
            let (file, name) = (self.path.display(), text::printable(contestant));
            Err(bad_input!("{file} has no game of `{name}`; play some with `arena run`"))
        })
    }

    pub fn has_versus_games(&self) -> Result<bool> {
        let sql = "SELECT EXISTS (SELECT * FROM settings WHERE json_valid(scenario) AND scenario ->> 'rules' = 'versus')";
        self.read(|| self.one(sql, [], |row| row.get(0)))
    }

    /// Visits the first `limit` games that pass, in order, and says how many pass in all.
    pub fn each_game(
        &self,
        filter: &Filter,
        limit: u64,
        mut visit: impl FnMut(ListedGame) -> Result<()>,
    ) -> Result<u64> {
        let limit = usize::try_from(limit).unwrap_or(usize::MAX);
        self.read(|| {
            let mut reader = GameReader::new(self)?;
            let Some(name) = &filter.of_match else {
                let ids = self.select_anywhere(filter)?;
                ids.iter().take(limit).try_for_each(|&id| visit(reader.listed(id)?))?;
                return Ok(ids.len() as u64);
            };
            let (of, games) = self.select_in_match(filter, name)?;
            for &(id, index) in games.iter().take(limit) {
                let (mut game, slot) = (reader.listed(id)?, of.slot(index));
                game.contestant.clone_from(&of.contestants[slot.contestant].name);
                game.scenario.name.clone_from(&of.scenarios[slot.scenario].name);
                game.opponent = slot.opponent.map(|index| of.contestants[index].name.clone());
                visit(game)?;
            }
            Ok(games.len() as u64)
        })
    }

    fn select_anywhere(&self, filter: &Filter) -> Result<Vec<GameId>> {
        let versions = filter.contestant.as_deref().map(|name| self.versions_meant(name));
        if let Some(name) = &filter.scenario {
            let known = self.all("SELECT DISTINCT scenario FROM series", [], |row| row.get(0))?;
            if !known.iter().any(|known: &String| known.eq_ignore_ascii_case(name)) {
                return Err(self.unknown("scenario", name, &known));
            }
        }
        self.select(filter, versions.transpose()?.as_deref(), filter.scenario.as_deref())
    }

    /// Each game with the index of its slot. Two entries of one version both list their shared game.
    fn select_in_match(
        &self,
        filter: &Filter,
        name: &str,
    ) -> Result<(Match, Vec<(GameId, usize)>)> {
        let stored = self.find_match(Some(name))?;
        let of = &stored.of;
        let (contestants, scenarios) =
            (self.wanted_contestants(of, filter)?, self.wanted_scenarios(of, filter)?);
        let ids = self.select(filter, None, None)?;
        let is_wanted = |index| {
            let slot = of.slot(index);
            contestants[slot.contestant] && scenarios[slot.scenario]
        };
        let mut counting: Vec<(GameId, usize)> = (self.counting_ids(&stored)?.enumerate())
            .filter_map(|(index, id)| Some((id.filter(|_| is_wanted(index))?, index)))
            .collect();
        counting.sort_unstable();
        let slots_of = |id: GameId| {
            let first = counting.partition_point(|game| game.0 < id);
            counting[first..].iter().copied().take_while(move |game| game.0 == id)
        };
        let games = ids.into_iter().flat_map(slots_of).collect();
        Ok((stored.of, games))
    }

    /// For each of the match's contestants, whether the filter lets it pass.
    fn wanted_contestants(&self, of: &Match, filter: &Filter) -> Result<Vec<bool>> {
        let Some(wanted) = &filter.contestant else { return Ok(vec![true; of.contestants.len()]) };
        let named: Vec<_> =
            of.contestants.iter().map(|one| one.name.eq_ignore_ascii_case(wanted)).collect();
        if named.contains(&true) {
            return Ok(named);
        }
        let versions = self.versions_meant(wanted)?;
        Ok(of.contestants.iter().map(|one| versions.contains(&one.version)).collect())
    }

    fn wanted_scenarios(&self, of: &Match, filter: &Filter) -> Result<Vec<bool>> {
        let Some(wanted) = &filter.scenario else { return Ok(vec![true; of.scenarios.len()]) };
        let names: Vec<_> = of.scenarios.iter().map(|one| one.name.clone()).collect();
        let named: Vec<_> = names.iter().map(|name| name.eq_ignore_ascii_case(wanted)).collect();
        if named.contains(&true) {
            Ok(named)
        } else {
            Err(self.unknown("scenario", wanted, &names))
        }
    }

    fn select(
        &self,
        filter: &Filter,
        versions: Option<&[String]>,
        scenario: Option<&str>,
    ) -> Result<Vec<GameId>> {
        let sealed = self.sealed_seeds()?;
        if filter.seed.is_some_and(|seed| sealed.public(seed).is_none()) {
            return Ok(Vec::new());
        }
        let mut games: Vec<(i64, i64, i64)> = self.all(
            "SELECT points, played, id FROM series CROSS JOIN games ON series = number
             WHERE (:versions IS NULL OR version IN (SELECT value FROM json_each(:versions)))
               AND (:scenario IS NULL OR settings IN
                    (SELECT settings FROM series WHERE scenario = :scenario COLLATE NOCASE))
               AND (:seed IS NULL OR seed = :seed) AND (:end IS NULL OR end = :end)
               AND flagged >= :flagged",
            named_params! {
                ":versions": versions.map(|versions| json(&versions)),
                ":scenario": scenario,
                ":seed": filter.seed.map(u64::cast_signed),
                ":end": filter.end.map(End::name),
                ":flagged": filter.flagged,
            },
            |row| row.try_into(),
        )?;
        // `!` reverses an order.
        games.sort_unstable_by_key(|&(points, played, id)| match filter.sort {
            Sort::Newest => (0, !played, id),
            Sort::Oldest => (0, played, id),
            Sort::Best => (!points, !played, id),
            Sort::Worst => (points, !played, id),
        });
        // Collecting in place would keep all the memory of `games`.
        Ok(games.iter().map(|&(_, _, id)| GameId(id)).collect())
    }

    /// The ids of the versions that a name stands for, the last run first.
    fn versions_meant(&self, contestant: &str) -> Result<Vec<String>> {
        let all = self.versions_of(contestant).map(|(_, versions)| versions);
        match contestant.rsplit_once('@') {
            // A match may have had an entry called `name@prev`, but that was another version then.
            Some((name, selector)) if all.is_err() || selector == "prev" => {
                Ok(vec![self.select_version(name, selector)?])
            }
            _ => all,
        }
    }
}
