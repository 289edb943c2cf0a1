//! A match that is ready to play, and the playing of its missing games into a store.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tetris_common::{bad_input, text};
use tetris_entry::program::Protocol;

use crate::model::results::{MatchedEntry, Slot, Summary, pairings};
use crate::model::spec::{Contestant, Entry, Manifest, Match, SEED_LIMIT, Seed, Source};
use crate::model::version::Version;
use crate::runner::{Finish, Job, Scheduler};
use crate::store::{Store, nameless};

/// A match with the version of each of its contestants.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub of: Match,
    pub versions: Vec<Arc<Version>>,
    /// What the manifest's patterns matched. The tasks of a job array do not need it.
    #[serde(skip)]
    pub matched: Vec<MatchedEntry>,
}

impl Plan {
    /// `versions` has one for each of the manifest's contestants. A random seed is drawn again.
    pub fn new(manifest: &Manifest, versions: Vec<Arc<Version>>) -> Result<Self> {
        let contestant = |(entry, version): (&Entry, &Arc<Version>)| Contestant {
            name: entry.name.clone(),
            author: entry.author.clone(),
            recent_winner: entry.recent_winner,
            source: describe(&entry.source),
            files: match &entry.source {
                Source::Command { files, .. } => {
                    files.iter().map(|file| file.display().to_string()).collect()
                }
                _ => Vec::new(),
            },
            version: version.id.clone(),
            params: version.params.clone(),
            note: entry.note.clone(),
            refused_update: None,
            is_house: false,
        };
        let find = |name: &String| {
            let index = manifest.contestants.iter().position(|one| one.name == *name);
            index.ok_or_else(|| {
                bad_input!("the gauntlet is for {}, which was refused", text::printable(name))
            })
        };
        let gauntlet = manifest.gauntlet.as_ref().map(find).transpose()?;
        let is_versus = manifest.scenarios.iter().any(|scenario| scenario.is_versus);
        let of = Match {
            name: manifest.name.clone(),
            games: manifest.games,
            seed: match manifest.seed {
                Seed::Fixed(seed) => seed,
                Seed::Random => draw_seed()?,
                Seed::Sealed => return Err(sealed_is_for_matches()),
            },
            seed_is_drawn: manifest.seed == Seed::Random,
            ranking: manifest.ranking,
            record: manifest.record,
            contestants: manifest.contestants.iter().zip(&versions).map(contestant).collect(),
            scenarios: manifest.scenarios.clone(),
            limits: manifest.limits,
            pairings: if is_versus { pairings(versions.len(), gauntlet) } else { Vec::new() },
            seal: None,
            refused: Vec::new(),
            rerun: None,
            is_closed: false,
        };
        Ok(Self { of, versions, matched: Vec::new() })
    }

    pub fn require_opponents(&self) -> Result<()> {
        if self.of.slot_count() == 0 {
            return Err(bad_input!(
                "a versus match needs two contestants; add another, such as `champion`"
            ));
        }
        Ok(())
    }

    /// Stores the match, and gives for each slot whether it is still to be played. Unless the run
    /// is `fresh`, a seed that was drawn for this match before takes the place of the new one.
    /// `machine` is as for [`Store::add_match`].
    pub fn begin(
        &mut self,
        store: &Store,
        fresh: bool,
        machine: Option<&str>,
    ) -> Result<Vec<bool>> {
        // One transaction, so that two arenas that start together settle on one seed.
        store.transaction(|| {
            if self.of.seed_is_drawn && !fresh {
                self.of.seed = store.drawn_seed(&self.of.name)?.unwrap_or(self.of.seed);
            }
            let wanted = match fresh {
                true => vec![true; self.of.slot_count()],
                false => store.missing(&self.of, machine)?,
            };
            store.add_match(&self.of, &self.versions, machine, &self.matched)?;
            Ok(wanted)
        })
    }

    /// Plays the `wanted` slots seed by seed. Each game is committed as it ends, and then
    /// given to `played`. Slots with one key, as two entries of one version have, share one game,
    /// and `played` hears of each.
    pub fn play(
        &self,
        store: &Store,
        scheduler: &Scheduler,
        wanted: &[bool],
        mut played: impl FnMut(Slot, &Summary) -> Result<ControlFlow<()>>,
    ) -> Result<Finish> {
        let of = &self.of;
        let scenarios: Vec<_> = of.scenarios.iter().cloned().map(Arc::new).collect();
        let job = |slots: Vec<Slot>| {
            let slot = slots[0];
            let job = Job {
                version: self.versions[slot.contestant].clone(),
                scenario: scenarios[slot.scenario].clone(),
                seed: of.seed + of.seed_number(slot.game),
                limits: of.limits,
                record: of.record,
                is_sealed: of.is_sealed(),
                opponent: slot.opponent.map(|opponent| self.versions[opponent].clone()),
                seat: 0,
            };
            (slots, job)
        };
        let (machine, mut series) = (crate::model::machine_kind(), HashMap::new());
        scheduler.play(games(of, wanted).map(job), |slots, mut outcome| {
            let outcomes = outcome.opponent.take().map(|it| *it);
            let sides = [Some((slots[0], outcome)), slots[0].mirrored().zip(outcomes)];
            let add = |(slot, outcome): (Slot, _)| {
                let key = Slot { game: slot.game % of.games_per_seed(), ..slot };
                let series = match series.entry(key) {
                    Occupied(known) => known.into_mut(),
                    Vacant(new) => {
                        let contestant = &of.contestants[slot.contestant];
                        new.insert(store.series(
                            contestant,
                            &of.keyed_scenario(slot),
                            of.limits,
                            &machine,
                        )?)
                    }
                };
                store.add_game(series, of.seed + of.seed_number(slot.game), outcome)
            };
            let stored: Vec<_> = store.transaction(|| {
                store.ensure_still_open(&of.name)?;
                sides.into_iter().flatten().map(add).collect()
            })?;
            for slot in slots {
                for (slot, game) in [slot].into_iter().chain(slot.mirrored()).zip(&stored) {
                    if played(slot, game)?.is_break() {
                        return Ok(ControlFlow::Break(()));
                    }
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }
}

/// For each game that is to be played, the slots that it fills. In versus they are those of seat 0.
fn games<'a>(of: &'a Match, wanted: &'a [bool]) -> impl Iterator<Item = Vec<Slot>> + 'a {
    let versions = firsts(of.contestants.iter().map(|one| one.version.clone()));
    let scenarios = firsts(of.scenarios.iter().map(nameless));
    let each_seed = (of.round_size() * of.scenarios.len() * of.games_per_seed() as usize).max(1);
    (0..wanted.len()).step_by(each_seed).flat_map(move |first| {
        let slots = (first..wanted.len().min(first + each_seed)).map(|turn| slot_at_turn(of, turn));
        let is_wanted = |slot: Slot| wanted[of.index_of(slot)];
        let (mut places, mut games) = (HashMap::new(), Vec::<Vec<Slot>>::new());
        for slot in slots.filter(|&slot| match slot.mirrored() {
            Some(other) => slot.seat() == 0 && (is_wanted(slot) || is_wanted(other)),
            None => is_wanted(slot),
        }) {
            let key = (
                scenarios[slot.scenario],
                versions[slot.contestant],
                slot.opponent.map(|it| versions[it]),
            );
            let place = *places.entry(key).or_insert(games.len());
            games.resize(games.len().max(place + 1), Vec::new());
            games[place].push(slot);
        }
        // A shared game is stored under the first of its names.
        games.iter_mut().for_each(|slots| slots.sort_by_key(|&slot| of.index_of(slot)));
        games
    })
}

/// For each key, the index of the first that equals it.
fn firsts(keys: impl Iterator<Item = String>) -> Vec<usize> {
    let mut seen = HashMap::new();
    keys.enumerate().map(|(index, key)| *seen.entry(key).or_insert(index)).collect()
}

/// In a timed scenario the contestants of each seed start one further on, so that none is always
/// first, or always on the same core.
fn slot_at_turn(of: &Match, turn: usize) -> Slot {
    let slot = of.slot(turn);
    let is_shifted = of.scenarios[slot.scenario].is_timed() && !of.is_versus();
    let shift = if is_shifted { slot.game as usize } else { 0 };
    Slot { contestant: (slot.contestant + shift) % of.contestants.len(), ..slot }
}

/// How many slots are wanted.
pub fn count(wanted: &[bool]) -> u64 {
    wanted.iter().filter(|&&is_wanted| is_wanted).count() as u64
}

/// A seed that nobody can guess, and that leaves room for any number of games after it.
pub fn draw_seed() -> Result<u64> {
    let bits = getrandom::u64().map_err(|error| anyhow::anyhow!("cannot draw a seed: {error}"))?;
    Ok(bits % (SEED_LIMIT / 2))
}

/// The error for `seed: sealed` anywhere but in `arena run`.
pub fn sealed_is_for_matches() -> anyhow::Error {
    bad_input!("only `arena run` can seal a seed; give --seed a number, or `random`")
}

/// The source as a line of a manifest.
pub(super) fn describe(source: &Source) -> String {
    match source {
        Source::Builtin(name) => format!("builtin: {name}"),
        Source::Path(path) => format!("path: {}", path.display()),
        Source::Command { words, protocol: Protocol::Tbp, .. } => {
            format!("tbp: {}", text::shell_line(words))
        }
        Source::Command { words, .. } => {
            format!("command: {}", text::shell_line(words))
        }
        Source::Stored { name, selector } => format!("path: {name}@{selector}"),
    }
}
