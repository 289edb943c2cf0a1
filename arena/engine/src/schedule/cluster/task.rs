//! One task of a job array, on its node.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Shard;
use super::folder::Folder;
use crate::runner::{Finish, Scheduler};
use crate::schedule::count;
use crate::store::Store;

/// A node that loses power takes with it what it has not flushed.
const BETWEEN_FLUSHES: Duration = Duration::from_secs(1);

/// Plays what earlier attempts at this shard have left to play, into a file of its own.
pub fn play_task(folder: &Path, shard: Shard, scheduler: &Scheduler) -> Result<Finish> {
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
            Err(error) => scheduler.host.warn(&format!("{error:#}")),
        }
    }
    let left = count(&wanted);
    scheduler.host.announce(
        &format!("shard {shard} on {}", crate::model::machine_kind()),
        plan.of.games_in(left),
        plan.of.games_in(total),
    );
    let mut progress = scheduler.host.progress(plan.of.games_in(left), "games");
    let store =
        Store::open_alone(&folder.claim_result_file(shard.number)?, scheduler.host.clone())?;
    store.add_seal(&plan.of)?;
    let report = |done| {
        store.flush()?;
        anyhow::Ok(folder.report_done(shard.number, done)?)
    };
    let (mut done, mut reported) = ((total - left) as usize, None::<Instant>);
    let finish = plan.play(&store, scheduler, &wanted, |_, _| {
        done += 1;
        progress(plan.of.games_in(done as u64 - (total - left)));
        if reported.is_none_or(|reported| reported.elapsed() >= BETWEEN_FLUSHES) {
            report(done)?;
            reported = Some(Instant::now());
        }
        Ok(ControlFlow::Continue(()))
    })?;
    report(done)?;
    Ok(finish)
}
