//! Takes uploads from the queue, builds and checks each, and accepts or refuses it.

use std::collections::HashMap;
use std::fs::File;
use std::sync::{Arc, PoisonError};
use std::time::Instant;

use anyhow::Result;
use tetris_engine::check::Check;
use tetris_engine::model::spec::{Entry, Source};
use tetris_engine::model::version::Version;
use tetris_engine::store::{Review, Submission};
use tetris_entry::Trust;
use tetris_entry::cache::Workshop;

use crate::contest::{Contest, RETRY_AFTER, contestant, lock};

/// An entrant has one submission reviewed at a time. Dropping this lets the next be taken.
struct Turn<'a>(&'a Contest, Submission);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.0.reviewing).remove(&self.1.entrant);
    }
}

pub fn work(contest: &Contest) {
    // When the machine last failed at an entrant's upload, as it does while a registry is down.
    let mut failed = HashMap::<i64, Instant>::new();
    contest.keep_working(|| {
        let _machine = contest.machine.read().unwrap_or_else(PoisonError::into_inner);
        failed.retain(|_, since| since.elapsed() < RETRY_AFTER);
        let Some(Turn(_, submission)) = &take(contest, &failed)? else { return Ok(false) };
        failed.insert(submission.entrant, Instant::now());
        let (version, review) = examine(contest, submission)?;
        contest.write(|store| {
            if let Some((version, entrant)) =
                version.clone().zip(store.entrant(contest.name(), submission.entrant)?)
            {
                store.add_contestants(
                    &[contestant(&entrant.name, submission.id, &version.id)],
                    &[version],
                )?;
            }
            store.decide(submission, version.as_ref().map(|version| version.id.as_str()), &review)
        })?;
        tracing::info!(submission = submission.id, is_accepted = version.is_some(), "reviewed");
        failed.remove(&submission.entrant);
        Ok(true)
    });
}

fn take<'a>(contest: &'a Contest, failed: &HashMap<i64, Instant>) -> Result<Option<Turn<'a>>> {
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _choosing = lock(&ONE_AT_A_TIME);
    // Who is busy is read first, so that a submission which is decided meanwhile is not taken again.
    let busy = lock(&contest.reviewing).clone();
    let queue = contest.read(|store| {
        if store.is_closed(contest.name())? { Ok(Vec::new()) } else { store.queue(contest.name()) }
    })?;
    let next = queue
        .into_iter()
        .find(|one| !busy.contains_key(&one.entrant) && !failed.contains_key(&one.entrant));
    Ok(next.map(|submission| {
        lock(&contest.reviewing).insert(submission.entrant, submission.id);
        Turn(contest, submission)
    }))
}

/// The version, if the submission builds and passes the check.
fn examine(contest: &Contest, submission: &Submission) -> Result<(Option<Arc<Version>>, Review)> {
    let workshop = Workshop::new()?;
    let path = workshop.path().join(&submission.file);
    contest.read(|store| store.copy_upload(submission.id, &mut File::create(&path)?))?;
    let note =
        tetris_entry::inspect(&path).note.map(|note| format!("\n{note}")).unwrap_or_default();
    let entry = Entry {
        trust: Trust::Received,
        packages: contest.manifest().packages.clone(),
        ..Entry::new(submission.file.clone(), Source::Path(path), Vec::new())
    };
    let admitted = contest.admit(|admission| admission.try_admit(&entry))?;
    workshop.ensure_intact()?;
    // The signal that stops the server may have reached the compiler too.
    anyhow::ensure!(!contest.host().is_cancelled(), "interrupted");
    let admitted = match admitted {
        Ok(admitted) => admitted,
        Err(refusal) => {
            let build = refusal.to_string().replace(&format!("{}/", workshop.path().display()), "");
            return Ok((None, Review { build, check: String::new() }));
        }
    };
    let (version, manifest) = (admitted.version.clone(), contest.manifest());
    let (has_passed, check) = Check::for_match(
        admitted,
        &manifest.scenarios,
        manifest.limits,
        &contest.options.scheduler,
    )
    .to_text()?;
    Ok((
        has_passed.then_some(version),
        Review { build: format!("It was built and loaded without errors.{note}"), check },
    ))
}
