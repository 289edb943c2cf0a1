//! Builds and loads every contestant, side by side, before the first game.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use crossbeam_channel::RecvTimeoutError;
use tetris_common::error::is_bad_input;
use tetris_common::{Host, Severity, bad_input, host_failure, machine, text};
use tetris_entry::BuildOptions;
use tetris_player::Refusal;

use super::last_good::LastRun;
use super::plan::describe;
use super::{Admission, Admitted, Plan, arrivals};
use crate::manifest::Loaded;
use crate::model::spec::{Entry, RefusedEntry, Scenario, Seed, Source};
use crate::store::Store;

type Decision = Result<Admitted, Refusal>;

/// Admits a manifest's contestants. Each refusal is shown at its line: as bad input, or with
/// `keep_going` as a warning, and the plan is then of the others. The plan of a sealed manifest
/// has a random seed, until the caller applies the store's `Secret` to it.
pub fn admit_manifest(
    loaded: &Loaded,
    build: BuildOptions,
    db: &Path,
    keep_going: bool,
    host: &dyn Host,
) -> Result<Plan> {
    // Before the builds, so that an entry which is replaced meanwhile counts as changed.
    let matched = loaded.matched.iter().map(|(pattern, path)| arrivals::matched(pattern, path));
    let matched = matched.collect::<Result<_>>()?;
    let mut manifest = loaded.manifest.clone();
    let rules = Scenario::rule_sets(&manifest.scenarios);
    let entries = std::mem::take(&mut manifest.contestants);
    let admission = Admission { rules: &rules, limits: manifest.limits, build, db, host };
    let decisions = admit_all(admission, &entries)?;
    let (mut versions, mut problems, mut refused) = (Vec::new(), Vec::new(), Vec::new());
    let admitted: Vec<_> =
        entries.iter().zip(&decisions).filter(|pair| pair.1.is_ok()).map(|pair| pair.0).collect();
    let (mut last_run, mut refused_updates) =
        (LastRun::find(db, &manifest.name, &admitted)?, Vec::new());
    for (index, (entry, decision)) in entries.into_iter().zip(decisions).enumerate() {
        match decision {
            Ok(admitted) => {
                versions.push(admitted.version);
                manifest.contestants.push(entry);
            }
            Err(refusal) => {
                let param = refusal.param.as_deref();
                let problem = loaded.at_contestant(index, param, &refusal.to_string());
                if loaded.is_matched(index)
                    && let Some((entry, version)) = last_run.take(&entry, admission)?
                {
                    host.warn(&format!(
                        "{}\nIts last good version plays instead.",
                        problem.trim_end()
                    ));
                    refused_updates.push((versions.len(), refusal.message));
                    versions.push(version);
                    manifest.contestants.push(entry);
                    continue;
                }
                problems.push(problem);
                let (name, author, source) = (entry.name, entry.author, describe(&entry.source));
                refused.push(RefusedEntry { name, author, source, reason: refusal.message });
            }
        }
    }
    if let Some(last) = problems.last() {
        if keep_going && !versions.is_empty() {
            problems.iter().for_each(|problem| host.warn(problem));
            let names: Vec<_> = refused.iter().map(|entry| text::printable(&entry.name)).collect();
            host.warn(&format!("refused, and left out of the match: {}", names.join(", ")));
        } else {
            problems[..problems.len() - 1].iter().for_each(|one| host.report(Severity::Error, one));
            let remedy = match versions.len() {
                0 => "",
                _ => "\nNo game was played. With --keep-going, the other contestants play.",
            };
            return Err(bad_input!("{}{remedy}", last.trim_end()));
        }
    }
    if manifest.seed == Seed::Sealed {
        manifest.seed = Seed::Random;
    }
    let mut plan = Plan::new(&manifest, versions)?;
    (plan.of.refused, plan.matched) = (refused, matched);
    for (index, reason) in refused_updates {
        plan.of.contestants[index].refused_update = Some(reason);
    }
    Ok(plan)
}

/// A decision for each entry. Beside an entry `name`, `name@prev` is the last version run that is
/// not that one, whether or not that one has been stored yet.
pub fn admit_all(admission: Admission, entries: &[Entry]) -> Result<Vec<Decision>> {
    let current_of = |entry: &Entry| match &entry.source {
        Source::Stored { name, selector } if selector.eq_ignore_ascii_case("prev") => {
            let is_stored = |entry: &Entry| matches!(entry.source, Source::Stored { .. });
            entries.iter().position(|other| other.name == *name && !is_stored(other))
        }
        _ => None,
    };
    let first: Vec<_> =
        entries.iter().map(|entry| current_of(entry).is_none().then_some(entry)).collect();
    let mut decisions = side_by_side(admission, &first)?;
    for (index, entry) in entries.iter().enumerate() {
        let (Some(current), Source::Stored { name, .. }) = (current_of(entry), &entry.source)
        else {
            continue;
        };
        let current = decisions[current].iter().flatten().next().map(|one| one.version.id.as_str());
        let previous = Store::open_existing(admission.db)
            .and_then(|store| store.previous_version(name, current));
        decisions[index] = Some(match previous {
            Ok(selector) => {
                let source = Source::Stored { name: name.clone(), selector };
                admission.try_admit(&Entry { source, ..entry.clone() })?
            }
            Err(error) if is_bad_input(&error) => Err(Refusal::new(error.to_string())),
            Err(error) => return Err(error),
        });
    }
    Ok(decisions.into_iter().flatten().collect())
}

/// Admits the entries that are there, one on each core.
fn side_by_side(admission: Admission, entries: &[Option<&Entry>]) -> Result<Vec<Option<Decision>>> {
    const PATIENCE: Duration = Duration::from_secs(3);
    let (to_do, waiting) = crossbeam_channel::unbounded();
    for (index, entry) in entries.iter().enumerate() {
        if let Some(entry) = *entry {
            to_do.send((index, entry)).expect("the receiver is here");
        }
    }
    drop(to_do);
    let mut decisions = vec![None; entries.len()];
    std::thread::scope(|scope| {
        let (done, finished) = crossbeam_channel::unbounded();
        for _ in 0..machine::cores().min(waiting.len()) {
            let (waiting, done) = (waiting.clone(), done.clone());
            let work = move || {
                waiting
                    .into_iter()
                    .map_while(|(index, entry)| done.send((index, admission.try_admit(entry))).ok())
                    .count()
            };
            let started = std::thread::Builder::new().spawn_scoped(scope, work);
            started.map_err(|error| host_failure!("cannot start a thread: {error}"))?;
        }
        drop(done);
        let mut deadline = Some(std::time::Instant::now() + PATIENCE);
        loop {
            let next = match deadline {
                Some(deadline) => finished.recv_deadline(deadline),
                None => finished.recv().map_err(Into::into),
            };
            match next {
                Ok((index, decision)) => decisions[index] = Some(decision?),
                Err(RecvTimeoutError::Disconnected) => return Ok(decisions),
                Err(RecvTimeoutError::Timeout) => {
                    admission.host.note("building and loading the contestants");
                    deadline = None;
                }
            }
        }
    })
}
