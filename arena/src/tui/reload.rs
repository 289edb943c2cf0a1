//! Builds watched contestants again from their files, while the screen stays alive.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use crossbeam_channel::{Receiver, bounded};
use tetris_common::Host;
use tetris_engine::manifest::values;
use tetris_engine::model::spec::{Entry, Limits, Source};
use tetris_engine::model::version::Version;
use tetris_engine::schedule::Admission;
use tetris_engine::store::{Store, StoredGame};
use tetris_entry::BuildOptions;
use tetris_player::RuleSet;

use super::feed::{StopSignal, Worker};

/// Each contestant's index, with its present version.
pub type Versions = Vec<(usize, Arc<Version>)>;

pub struct Reload {
    result: Receiver<Result<Versions>>,
    _worker: Worker,
}

impl Reload {
    pub fn start(
        entries: Vec<(usize, Entry)>,
        rules: RuleSet,
        limits: Limits,
        db: PathBuf,
    ) -> Self {
        let (done, result) = bounded(1);
        let worker = Worker::spawn(move |stop| {
            let (build, host) = (BuildOptions::default(), &SilentHost(stop));
            let admission = Admission { rules: &[rules], limits, build, db: &db, host };
            let admit =
                |(index, entry): &(usize, Entry)| Ok((*index, admission.admit(entry)?.version));
            let _ = done.send(entries.iter().map(admit).collect());
        });
        Self { result, _worker: worker }
    }

    /// `None` while it is building. One contestant that is refused fails the whole reload.
    pub fn result(&self) -> Option<Result<Versions>> {
        self.result.try_recv().ok()
    }
}

/// The contestant of a stored game, by the path or command that it had then.
pub fn entry_of(store: &Store, game: &StoredGame) -> Result<Entry> {
    let past = store.history(&game.contestant)?.into_iter().find(|it| it.version == game.version);
    let past = past.context("the result file does not say where it came from")?;
    let source = match past.source.split_once(": ") {
        Some(("builtin", name)) => Source::Builtin(name.into()),
        Some(("path", path)) if Path::new(path).exists() => Source::Path(path.into()),
        Some(("command", line)) => {
            let words = values::command(line).map_err(anyhow::Error::msg)?;
            // The version holds every file that the command may read, by its relative path.
            let files = store.version(&game.version)?.program.files;
            let files = files.into_iter().map(PathBuf::from).filter(|file| file.exists()).collect();
            Source::Command { protocol: Default::default(), words, files, folder: ".".into() }
        }
        _ => anyhow::bail!("its `{}` is not found from this folder", past.source),
    };
    Ok(Entry::new(past.contestant, source, past.params))
}

/// A message would be written over the screen, and the first build has already shown its own.
#[derive(Debug)]
struct SilentHost(StopSignal);

impl Host for SilentHost {
    fn is_cancelled(&self) -> bool {
        self.0.is_raised()
    }
}
