//! Who plays a watched game, and the copies that are asked about it.

use std::sync::Arc;

use tetris_engine::model::spec::Entry;
use tetris_engine::runner::Job;
use tetris_engine::store::{Store, StoredGame};
use tetris_entry::program::Kind;

use crate::console::Console;
use crate::tui::feed::GameSource;
use crate::tui::follower::Follower;
use crate::tui::twin::Topic;
use crate::tui::{Contender, reload};
use crate::warn;

/// A game to watch.
pub struct Watched {
    pub(super) source: GameSource,
    pub(super) contestant: Contestant,
}

pub struct Contestant {
    pub name: String,
    /// What a reload builds, or why that is not known.
    pub entry: Result<Entry, String>,
    /// The game of its present version, if that may be run.
    pub job: Option<Job>,
    /// The piece from which its present version has played.
    pub reloaded_at: u64,
    pub rater: Option<Follower>,
    /// A record does not say what was printed for each piece, so this copy prints it again.
    pub printer: Option<Follower>,
}

impl Watched {
    pub fn live(Contender { entry, job }: Contender) -> Self {
        let contestant = Contestant::new(entry.name.clone(), Ok(entry), Some(job.clone()));
        Self { source: GameSource::Live(job), contestant }
    }

    /// With `may_run`, the version that played the game is run again, confined as usual.
    pub fn stored(store: &Store, game: StoredGame, may_run: bool) -> Self {
        let job = may_run.then(|| store.version(&game.version)).and_then(|version| {
            let version =
                version.inspect_err(|why| warn!("no candidates are shown: {why:#}")).ok()?;
            tetris_sandbox::warn_of_missing_guards(&Console);
            let (version, scenario) = (Arc::new(version), Arc::new(game.scenario.clone()));
            let (seed, limits) = (game.seed, game.limits);
            Some(Job::new(version, scenario, seed, limits))
        });
        let entry = reload::entry_of(store, &game).map_err(|why| format!("{why:#}"));
        let contestant = Contestant::new(game.contestant.clone(), entry, job);
        Self {
            source: GameSource::Stored { db: store.path().into(), game: game.into() },
            contestant,
        }
    }
}

impl Contestant {
    fn new(name: String, entry: Result<Entry, String>, job: Option<Job>) -> Self {
        Self { name, entry, job, reloaded_at: 0, rater: None, printer: None }
    }

    /// Starts the copies that a game from this source needs, in place of any earlier ones.
    pub fn start_followers(&mut self, source: &GameSource, wants_ratings: bool) {
        let Some(job) = &self.job else { return };
        let can_print = !matches!(job.version.program.kind, Kind::Builtin { .. });
        let wants_output = can_print && matches!(source, GameSource::Stored { .. });
        self.rater = wants_ratings.then(|| Follower::new(job.clone(), Topic::Ratings));
        self.printer = wants_output.then(|| Follower::new(job.clone(), Topic::Output));
    }
}
