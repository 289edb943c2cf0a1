//! Searches for a contestant's best numeric params.

mod journal;
mod matrix;
pub mod paste;
mod search;
mod space;
mod strategy;
mod subject;

use std::path::PathBuf;

use anyhow::Result;
use tetris_common::text::{counted, printable};

use self::journal::Journal;
use self::search::Search;
use self::subject::Subject;
use crate::model::spec::{Limits, Scenario};
use crate::runner::Scheduler;
use crate::schedule::Admitted;
use crate::words;

pub use journal::State;
pub use search::{Effort, Found, Validation};
pub use space::{Range, SpaceOptions, number};

pub struct Options {
    pub name: String,
    pub contestant: Admitted,
    /// Whom the candidates meet in versus. By default it is the contestant as it starts.
    pub opponent: Option<Admitted>,
    pub space: SpaceOptions,
    /// Several weigh the same, by relative score.
    pub scenarios: Vec<Scenario>,
    pub limits: Limits,
    pub effort: Effort,
    pub seed: u64,
    /// By default the log is named after the contestant and the search's key.
    pub log: Option<PathBuf>,
    /// Whether to start again, though there is a search to resume.
    pub fresh: bool,
}

/// How far a search has come.
pub enum Stage<'a> {
    Starting,
    Trained(&'a State),
    Validating,
}

pub struct Tuned {
    pub log: PathBuf,
    pub state: State,
    pub found: Found,
}

/// Starts or resumes a search, and plays until a limit or Ctrl-C.
pub fn tune(
    options: &Options,
    scheduler: &Scheduler,
    mut progress: impl FnMut(Stage<'_>),
) -> Result<Tuned> {
    let (mut subject, key, journal) = options.prepare(&options.contestant, scheduler)?;
    if !options.fresh && journal.find(&key).is_none() {
        options.migrate(&journal, &key, scheduler)?;
    }
    let (mut state, host) =
        (journal.open(&key, &mut subject.space, options.fresh)?, &scheduler.host);
    host.note(&format!(
        "tuning {} of {} ({}); the log is {}",
        counted(subject.space.axes.len() as u64, "param"),
        printable(&options.name),
        match &options.scenarios[..] {
            [only] => words::settings(only),
            several => counted(several.len() as u64, "scenario"),
        },
        journal.log.display()
    ));
    if !state.generations.is_empty() {
        host.note(&format!(
            "resuming after generation {}; --fresh starts again",
            state.generations.len()
        ));
    }

    host.catch_interrupts()?;
    let search = Search { subject: &subject, seed: options.seed, effort: options.effort };
    progress(Stage::Starting);
    search.train(&mut state, &journal, |state| progress(Stage::Trained(state)))?;
    progress(Stage::Validating);
    Ok(Tuned { found: search.finish(&state)?, log: journal.log, state })
}

impl Options {
    /// What is tuned, the search's key, and its files.
    fn prepare(
        &self,
        contestant: &Admitted,
        scheduler: &Scheduler,
    ) -> Result<(Subject, String, Journal)> {
        let opponent = self.opponent.as_ref().map(|it| it.version.clone());
        let subject = Subject::new(
            contestant,
            &self.space,
            &self.scenarios,
            self.limits,
            opponent,
            scheduler.clone(),
        )?;
        let key = Search { subject: &subject, seed: self.seed, effort: self.effort }.key()?;
        let journal =
            self.log.clone().map_or_else(|| Journal::named_after(&self.name, &key), Journal::new);
        Ok((subject, key, journal))
    }

    /// Converts a state of release 0.1.0, whose space and key left out a script's own params.
    fn migrate(&self, journal: &Journal, key: &str, scheduler: &Scheduler) -> Result<()> {
        let mut contestant = self.contestant.clone();
        if contestant.abilities.params.take().is_some_and(|params| !params.is_empty())
            && let Ok((subject, old_key, old)) = self.prepare(&contestant, scheduler)
            && let Some(state) = old.find(&old_key)
        {
            journal.adopt(&old, state, key, &subject.space)?;
        }
        Ok(())
    }
}
