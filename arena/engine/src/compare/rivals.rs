//! Settles which two contestants a command line means, and admits them.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use tetris_common::error::is_bad_input;
use tetris_common::{Host, bad_input, text};
use tetris_entry::BuildOptions;

use crate::manifest;
use crate::model::spec::{Entry, Manifest, Ranking, Scenario, Source};
use crate::model::version::Version;
use crate::schedule::{self, Admission, Plan};
use crate::store::{PastVersion, Store};

/// The plan of two contestants. A lone one meets its previous version.
pub fn plan(options: &super::Options, host: &Arc<dyn Host>) -> Result<Plan> {
    let db = &options.db;
    let mut manifest = manifest(&options.contestants, &options.overrides, db, &**host)?;
    if let Some(file) = &options.scenarios {
        manifest.scenarios = manifest::scenarios(file, &options.overrides.scenario)?;
        if manifest.scenarios[0].is_versus {
            manifest.ranking = Ranking::Rating;
        }
        let most = manifest::bounds::PLANNED_GAMES / 2 / manifest.scenarios.len() as u64;
        if manifest.games > most {
            return Err(bad_input!(
                "these scenarios allow {} games of each at most",
                text::grouped(most)
            ));
        }
    }
    let is_alone = manifest.contestants.len() == 1;
    if is_alone {
        let first = &manifest.contestants[0];
        let source = Source::Stored { name: first.name.clone(), selector: "prev".into() };
        let name = format!("{}@prev", first.name);
        manifest.contestants.push(Entry { name, source, params: Vec::new(), ..first.clone() });
    }
    let (rules, limits) = (Scenario::rule_sets(&manifest.scenarios), manifest.limits);
    let admission =
        Admission { rules: &rules, limits, build: BuildOptions::default(), db, host: &**host };
    let verdicts = schedule::admit_all(admission, &manifest.contestants)?;
    let mut versions = Vec::new();
    for (entry, verdict) in manifest.contestants.iter().zip(verdicts) {
        match verdict {
            Ok(admitted) => versions.push(admitted.version),
            Err(refusal) => {
                if is_alone && let [current] = &versions[..] {
                    keep_first_version(&manifest, Arc::clone(current), db, host)?;
                }
                return Err(bad_input!("{}: {refusal}", text::printable(&entry.name)));
            }
        }
    }
    Plan::new(&manifest, versions)
}

/// Fails if the contestant has no other version, having kept this one for the next time.
fn keep_first_version(
    manifest: &Manifest,
    version: Arc<Version>,
    db: &Path,
    host: &Arc<dyn Host>,
) -> Result<()> {
    let (plan, store) = (Plan::new(manifest, vec![version])?, Store::open(db, host.clone())?);
    store.add_contestants(&plan.of.contestants, &plan.versions)?;
    let name = &manifest.contestants[0].name;
    store.previous_version(name, None).map(drop).map_err(|error| match is_bad_input(&error) {
        true => bad_input!(
            "`{}` has no earlier version in {}. This one is kept now: edit it and compare again, \
             or name a second contestant",
            text::printable(name),
            db.display()
        ),
        false => error,
    })
}

/// With one contestant or two.
fn manifest(
    arguments: &[String],
    flags: &manifest::MatchOverrides,
    db: &Path,
    host: &dyn Host,
) -> Result<Manifest> {
    let remembered: Vec<_> =
        arguments.iter().map(|argument| remembered(argument, db)).collect::<Result<_>>()?;
    let stand_in = |(argument, past): (&String, &Option<PastVersion>)| match past {
        Some(past) => format!("{}@{}", past.contestant, past.version),
        None => argument.clone(),
    };
    let stand_ins: Vec<_> = arguments.iter().zip(&remembered).map(stand_in).collect();
    let mut manifest = manifest::load(&stand_ins, flags)?.manifest;
    for (entry, past) in manifest.contestants.iter_mut().zip(remembered) {
        if let Some(past) = past {
            take_up(entry, past, host);
        }
    }
    match &manifest.contestants[..] {
        _ if manifest.ranking == Ranking::Relative => {
            Err(bad_input!("`arena compare` goes by mean points; leave out --ranking"))
        }
        [only] if only.name.contains('@') && matches!(only.source, Source::Stored { .. }) => {
            Err(bad_input!(
                "name a second contestant to compare `{}` with",
                text::printable(&only.name)
            ))
        }
        [_] | [_, _] => Ok(manifest),
        more => Err(bad_input!("give two contestants, not {}; `arena run` ranks more", more.len())),
    }
}

/// For a name that only the result file knows, as one from a manifest is: its last version.
fn remembered(argument: &str, db: &Path) -> Result<Option<PastVersion>> {
    if manifest::is_manifest(Path::new(argument)) {
        return Err(bad_input!(
            "`{}` is a manifest; give `arena compare` contestants, and the manifest as --scenarios",
            text::printable(argument)
        ));
    }
    let Err(unknown) = manifest::entry(argument, &Default::default()) else {
        return Ok(None);
    };
    let Some(store) = Store::open_if_any(db)? else { return Err(unknown) };
    match store.history(argument) {
        Ok(versions) => Ok(versions.into_iter().max_by_key(|past| past.last_run)),
        Err(error) => Err(if is_bad_input(&error) { unknown } else { error }),
    }
}

/// The file may have been edited since it was run, and then the edit is what the user means.
fn take_up(entry: &mut Entry, past: PastVersion, host: &dyn Host) {
    if let Some(path) = past.source.strip_prefix("path: ").filter(|path| Path::new(path).exists()) {
        host.note(&format!("`{}` is {}", text::printable(&past.contestant), text::printable(path)));
        entry.source = Source::Path(path.into());
        let mut params = past.params;
        params.retain(|(key, _)| entry.params.iter().all(|given| given.0 != *key));
        entry.params.splice(..0, params);
    } else {
        host.note(&format!(
            "`{}` is the version that was last run",
            text::printable(&past.contestant)
        ));
    }
    (entry.name, entry.author) = (past.contestant.clone(), past.contestant);
}
