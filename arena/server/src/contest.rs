//! What the pages and the workers share.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use serde::Serialize;
use tetris_common::hash::Hasher;
use tetris_common::{Host, bad_input, cache};
use tetris_engine::manifest::Loaded;
use tetris_engine::model::results::pairings;
use tetris_engine::model::spec::{Contestant, Manifest, Match, Scenario, Seed};
use tetris_engine::runner::Scheduler;
use tetris_engine::schedule::cluster::SlurmOptions;
use tetris_engine::schedule::{Admission, Plan, admit_manifest};
use tetris_engine::standings::Standings;
use tetris_engine::store::{Entrant, Secret, Store};
use tetris_entry::BuildOptions;
use tetris_entry::program::File as SourceFile;

use crate::entrants::HOUSE;
use crate::ladder::Published;

/// How often a worker without work looks for some.
const POLL: Duration = Duration::from_millis(100);
/// How long work waits after the machine has failed at it.
pub const RETRY_AFTER: Duration = Duration::from_secs(15);

pub struct Options {
    pub loaded: Loaded,
    pub db: PathBuf,
    /// The site's address as entrants see it, without a slash at the end.
    pub address: String,
    pub scheduler: Scheduler,
    /// For the final.
    pub slurm: Option<SlurmOptions>,
    /// For each language, the files of a working contestant. The first file is the one to edit.
    pub starters: Vec<(String, Vec<SourceFile>)>,
    /// Writes standings as `arena leaderboard --json` does.
    pub standings_json: fn(&Standings<'_>) -> Result<Vec<u8>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    #[default]
    Open,
    /// The deadline has passed, and uploads are still in the queue or the final is being played.
    Final,
    /// The organiser has only to close the round.
    Played,
    Closed,
}

pub struct Contest {
    pub options: Options,
    /// The ladder with the house's contestants alone.
    pub house: Plan,
    pub secret: Secret,
    pub published: Mutex<Arc<Published>>,
    /// By entrant: the submission that a reviewer has taken.
    pub reviewing: Mutex<HashMap<i64, i64>>,
    /// The last failure of the machine, for the organiser.
    pub trouble: Mutex<Option<(SystemTime, String)>>,
    /// Reviewers share this. The final, and the pruning of the cache, have it alone.
    pub machine: RwLock<()>,
    /// Held while the ladder's worker may have a game running.
    pub playing: Mutex<()>,
    writer: Mutex<Store>,
    readers: Mutex<Vec<Store>>,
    _only_server: File,
}

/// A panic in one request must not take the others with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Contest {
    pub fn open(options: Options) -> Result<Self> {
        let Options { loaded, db, scheduler, .. } = &options;
        let (name, store) = (&loaded.manifest.name, Store::open(db, scheduler.host.clone())?);
        let mut hasher = Hasher::default();
        hasher.part(db.canonicalize()?.as_os_str().as_bytes()).part(name.to_ascii_lowercase());
        let only_server = File::create(cache::folder("servers")?.join(hasher.hex()))?;
        if let Err(TryLockError::WouldBlock) = only_server.try_lock() {
            return Err(bad_input!(
                "another `arena serve` is serving this contest from {}; stop it first",
                db.display()
            ));
        }
        let secret = store.secret_of_contest(name)?;
        store.flush()?;
        let build = BuildOptions { portable: options.slurm.is_some(), ..BuildOptions::default() };
        let mut house = admit_manifest(loaded, build, db, false, &*scheduler.host)?;
        house
            .of
            .contestants
            .iter_mut()
            .for_each(|one| (one.author, one.is_house) = (HOUSE.into(), true));
        house.of.seed = if let Seed::Fixed(seed) = loaded.manifest.seed { seed } else { 1 };
        // In versus, each seed is then played from both seats.
        house.of.games = house.of.games.next_multiple_of(house.of.games_per_seed());
        (house.of.name, house.of.seed_is_drawn) = (format!("{name}-ladder"), false);
        store.add_contestants(&house.of.contestants, &house.versions)?;
        for entrant in store.entrants(name)? {
            crate::entrants::checked_name(&entrant.name, &loaded.manifest).map_err(|_| {
                bad_input!("an entrant and a contestant in the manifest are both named {}; give the contestant another `name`", entrant.name)
            })?;
        }
        Ok(Self {
            options,
            house,
            secret,
            published: Mutex::default(),
            reviewing: Mutex::default(),
            trouble: Mutex::default(),
            machine: RwLock::default(),
            playing: Mutex::default(),
            writer: Mutex::new(store),
            readers: Mutex::default(),
            _only_server: only_server,
        })
    }

    pub fn manifest(&self) -> &Manifest {
        &self.options.loaded.manifest
    }

    pub fn name(&self) -> &str {
        &self.manifest().name
    }

    pub fn host(&self) -> &dyn Host {
        &*self.options.scheduler.host
    }

    pub fn published(&self) -> Arc<Published> {
        lock(&self.published).clone()
    }

    pub fn read<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let idle = lock(&self.readers).pop();
        let store = idle.map_or_else(|| Store::open_existing(&self.options.db), Ok)?;
        let value = work(&store);
        lock(&self.readers).push(store);
        value
    }

    /// Stores all that `work` adds or none of it, and waits until it is on the disk.
    pub fn write<T>(&self, work: impl FnOnce(&Store) -> Result<T>) -> Result<T> {
        let store = lock(&self.writer);
        let value = store.transaction(|| work(&store))?;
        store.flush()?;
        Ok(value)
    }

    pub fn deadline(&self, store: &Store) -> Result<Option<SystemTime>> {
        store.deadline(self.name(), self.options.loaded.deadline)
    }

    pub fn is_open(&self, store: &Store) -> Result<bool> {
        Ok(!store.is_closed(self.name())?
            && self.deadline(store)?.is_none_or(|deadline| SystemTime::now() < deadline))
    }

    pub fn admit<T>(&self, work: impl FnOnce(Admission) -> T) -> T {
        let (rules, limits) =
            (Scenario::rule_sets(&self.manifest().scenarios), self.manifest().limits);
        let build =
            BuildOptions { portable: self.options.slurm.is_some(), ..BuildOptions::default() };
        work(Admission { rules: &rules, limits, build, db: &self.options.db, host: self.host() })
    }

    /// The house's contestants, and then each entrant's active version.
    pub fn contestants(&self, entrants: &[Entrant]) -> Vec<Contestant> {
        let playing = entrants.iter().filter(|one| one.disqualified.is_none());
        let active = playing.filter_map(|one| {
            one.active.as_ref().map(|(id, version)| contestant(&one.name, *id, version))
        });
        self.house.of.contestants.iter().cloned().chain(active).collect()
    }

    /// In versus it is a round robin.
    pub fn ladder_of(&self, contestants: Vec<Contestant>) -> Match {
        let pairings =
            if self.house.of.is_versus() { pairings(contestants.len(), None) } else { Vec::new() };
        Match { contestants, pairings, ..self.house.of.clone() }
    }

    /// One contestant's part of the ladder. In versus its opponents follow it: the others in the standings.
    pub fn part_of(&self, own: Contestant) -> Match {
        let mut of = self.ladder_of(vec![own]);
        if let Some(results) = self.published().results.as_ref().filter(|_| of.is_versus()) {
            let name = of.contestants[0].name.clone();
            of.contestants
                .extend(results.of.contestants.iter().filter(|it| it.name != name).cloned());
            of.pairings = pairings(of.contestants.len(), Some(0));
        }
        of
    }

    /// Calls `step` until the server stops, and pauses whenever it says that it found nothing to do.
    pub fn keep_working(&self, mut step: impl FnMut() -> Result<bool>) {
        while !self.host().is_cancelled() {
            let stepped = std::panic::catch_unwind(std::panic::AssertUnwindSafe(&mut step));
            let pause = match stepped.unwrap_or_else(|_| Err(anyhow::anyhow!("a worker panicked")))
            {
                Ok(true) => Duration::ZERO,
                Ok(false) => POLL,
                Err(error) => {
                    self.report(&error);
                    20 * POLL
                }
            };
            std::thread::sleep(pause);
        }
    }

    /// Tells the organiser of a failure that is no entrant's fault.
    pub fn report(&self, error: &anyhow::Error) {
        let text = format!("{error:#}");
        let last = lock(&self.trouble).replace((SystemTime::now(), text.clone()));
        if !self.host().is_cancelled() && last.is_none_or(|(_, last)| last != text) {
            self.host().warn(&text);
        }
    }

    /// Builds are not waited for. Their uploads stay in the queue.
    pub fn wait_for_games_to_stop(&self) {
        let since = Instant::now();
        while self.playing.try_lock().is_err() && since.elapsed() < RETRY_AFTER {
            std::thread::sleep(POLL);
        }
        lock(&self.readers).clear();
        lock(&self.writer).finish_writing();
    }
}

/// An entrant, playing with the version of one submission.
pub fn contestant(name: &str, submission: i64, version: &str) -> Contestant {
    Contestant {
        name: name.into(),
        author: name.into(),
        recent_winner: false,
        source: format!("submission {submission}"),
        files: Vec::new(),
        version: version.into(),
        params: Vec::new(),
        note: None,
        refused_update: None,
        is_house: false,
    }
}
