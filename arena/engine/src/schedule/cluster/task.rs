//! One task of a job array, on its node.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Shard;
use super::folder::Folder;
use crate::common::machine;
use crate::runner::{Finish, Workers};
use crate::schedule::count;
use crate::store::Store;

/// A node that loses power takes with it what it has not flushed.
const BETWEEN_FLUSHES: Duration = Duration::from_secs(1);

/// Plays what earlier attempts at this shard have left to play, into a file of its own.
pub fn play_task(folder: &Path, shard: Shard, workers: Workers) -> Result<Finish> {
    let folder = Folder(folder.into());
    let ticket = folder.ticket()?;
    let (plan, mut wanted) = (&ticket.plan, ticket.wanted());
    shard.narrow(&plan.of, &mut wanted);
    let total = count(&wanted);
    for file in folder.result_files(Some(shard.number))? {
        match Store::with_abandoned(&file, |earlier| earlier.missing(&plan.of, None)) {
            Ok(missing) => wanted
                .iter_mut()
                .zip(missing.into_iter().flatten())
                .for_each(|(wanted, is_missing)| *wanted &= is_missing),
            Err(error) => workers.host.warn(&format!("{error:#}")),
        }
    }
    let left = count(&wanted);
    workers.host.announce(&format!("shard {shard} on {}", machine::kind()), left, total);
    let mut progress = workers.host.progress(left);
    let store = Store::open_alone(&folder.claim_result_file(shard.number)?, workers.host)?;
    store.add_seal(&plan.of)?;
    let report = |done| {
        store.flush()?;
        anyhow::Ok(folder.report_done(shard.number, done)?)
    };
    let (mut done, mut reported) = ((total - left) as usize, None::<Instant>);
    let finish = plan.play(&store, workers, &wanted, |_, _| {
        done += 1;
        progress(done as u64 - (total - left));
        if reported.is_none_or(|reported| reported.elapsed() >= BETWEEN_FLUSHES) {
            report(done)?;
            reported = Some(Instant::now());
        }
        Ok(ControlFlow::Continue(()))
    })?;
    report(done)?;
    Ok(finish)
}
