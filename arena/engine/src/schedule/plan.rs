//! A match that is ready to play, and the playing of its missing games into a store.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::hash::Hash;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tetris_common::{bad_input, text};

use crate::model::results::{MatchedEntry, Slot, Summary};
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
            seal: None,
            refused: Vec::new(),
            rerun: None,
            is_closed: false,
        };
        Ok(Self { of, versions, matched: Vec::new() })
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
        let duplicates = Duplicates::new(of);
        let slots = (0..wanted.len())
            .map(|turn| slot_at_turn(of, turn))
            .filter(|&slot| wanted[of.index_of(slot)]);
        let jobs = slots.filter(|&slot| duplicates.slots(slot).next() == Some(slot)).map(|slot| {
            let job = Job {
                version: self.versions[slot.contestant].clone(),
                scenario: scenarios[slot.scenario].clone(),
                seed: of.seed + slot.game,
                limits: of.limits,
                record: of.record,
                is_sealed: of.is_sealed(),
            };
            (slot, job)
        });
        let (machine, mut series) = (crate::model::machine_kind(), HashMap::new());
        scheduler.play(jobs, |slot, outcome| {
            let series = match series.entry((slot.contestant, slot.scenario)) {
                Occupied(known) => known.into_mut(),
                Vacant(new) => new.insert(store.series(
                    &of.contestants[slot.contestant],
                    &of.scenarios[slot.scenario],
                    of.limits,
                    &machine,
                )?),
            };
            let game = store.transaction(|| {
                store.ensure_still_open(&of.name)?;
                store.add_game(series, of.seed + slot.game, outcome)
            })?;
            for duplicate in duplicates.slots(slot) {
                if played(duplicate, &game)?.is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })
    }
}

/// In a timed scenario the contestants of each seed start one further on, so that none is always
/// first, or always on the same core.
fn slot_at_turn(of: &Match, turn: usize) -> Slot {
    let slot = of.slot(turn);
    let shift = if of.scenarios[slot.scenario].is_timed() { slot.game as usize } else { 0 };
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
        Source::Command { words, .. } => {
            format!("command: {}", text::shell_line(words))
        }
        Source::Stored { name, selector } => format!("path: {name}@{selector}"),
    }
}

/// For each contestant and each scenario, all that differ from it only in name, itself included.
struct Duplicates {
    contestants: Vec<Arc<Vec<usize>>>,
    scenarios: Vec<Arc<Vec<usize>>>,
}

impl Duplicates {
    fn new(of: &Match) -> Self {
        Self {
            contestants: equals(of.contestants.iter().map(|one| &one.version).collect()),
            scenarios: equals(of.scenarios.iter().map(nameless).collect()),
        }
    }

    /// The slots with this one's key, in the plan's order.
    fn slots(&self, slot: Slot) -> impl Iterator<Item = Slot> {
        self.scenarios[slot.scenario].iter().flat_map(move |&scenario| {
            let duplicates = self.contestants[slot.contestant].iter();
            duplicates.map(move |&contestant| Slot { game: slot.game, scenario, contestant })
        })
    }
}

/// For each key, the indices of all that equal it.
fn equals<T: Eq + Hash>(keys: Vec<T>) -> Vec<Arc<Vec<usize>>> {
    let mut groups: HashMap<&T, Arc<Vec<usize>>> = HashMap::new();
    for (index, key) in keys.iter().enumerate() {
        Arc::make_mut(groups.entry(key).or_default()).push(index);
    }
    keys.iter().map(|key| groups[key].clone()).collect()
}
