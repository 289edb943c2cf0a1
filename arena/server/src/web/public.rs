//! What anybody may see.

use std::collections::HashMap;
use std::io::{Cursor, Write};
use std::sync::Mutex;

use axum::body::Bytes;
use axum::extract::{Path, Query, State};
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse};
use serde::Deserialize;
use serde_json::{Value, json};
use tetris_common::table::Cell;
use tetris_engine::model::machine_kind;
use tetris_engine::model::spec::Match;
use tetris_engine::model::versus::WIN;
use tetris_engine::standings::{Estimate, Standings};
use tetris_engine::store::{Store, Submission};
use tetris_engine::words;
use tetris_entry::cache::Workshop;
use tetris_report::parts;

use super::{Answer, Problem, Site, page, upload};
use crate::contest::{self, Contest, Phase, lock};
use crate::tokens;

const MAX_KEPT_BYTES: usize = 24 << 20;
/// The latest are shown.
const MAX_HISTORY: usize = 20;

/// Pages that were made for the present standings.
#[derive(Default)]
pub struct Kept {
    /// With the number of the publication that they belong to.
    pages: Mutex<(u64, HashMap<String, Bytes>)>,
    /// The folder that holds the export. Whoever makes a slow page holds the lock too, so that
    /// readers cannot occupy more than one core.
    slow: tokio::sync::Mutex<Option<Workshop>>,
}

impl Site {
    /// The page of this key, which is made only once for each publication.
    async fn kept(
        &self,
        key: String,
        is_slow: bool,
        make: impl FnOnce(&Site, &Store) -> Answer<Vec<u8>> + Send + 'static,
    ) -> Answer<Bytes> {
        let find = || {
            let (number, kept) = (self.contest.published().number, lock(&self.kept.pages));
            (number, kept.1.get(&key).filter(|_| kept.0 == number).cloned())
        };
        let _turn =
            if is_slow && find().1.is_none() { Some(self.kept.slow.lock().await) } else { None };
        let number = match find() {
            (_, Some(page)) => return Ok(page),
            (number, None) => number,
        };
        let made =
            Bytes::from(self.read(|site, store| store.in_public(|| make(site, store))).await?);
        let mut kept = lock(&self.kept.pages);
        if kept.0 != number || kept.1.values().map(Bytes::len).sum::<usize>() > MAX_KEPT_BYTES {
            *kept = (number, HashMap::new());
        }
        kept.1.insert(key, made.clone());
        Ok(made)
    }
}

pub async fn ladder(State(site): State<Site>, headers: HeaderMap) -> Answer {
    let deadline = site.read(|site, store| Ok(site.contest.deadline(store)?)).await?;
    let html = site.kept(format!("{deadline:?}"), false, move |site, _| {
        let published = site.contest.published();
        let content = json!({"deadline": deadline.map(page::moment), "plan": published.results.as_ref().map(|it| words::plan(&it.of))});
        Ok(site.html("ladder.html", content, &[&published.section])?.into())
    });
    let html = html.await?;
    let tag = format!("\"{}\"", tetris_common::hash::Hasher::default().part(&html).hex());
    if headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
        return Ok(StatusCode::NOT_MODIFIED.into_response());
    }
    Ok(([(header::ETAG, tag), (header::CACHE_CONTROL, "no-cache".into())], Html(html))
        .into_response())
}

pub async fn standings(State(site): State<Site>) -> Answer {
    let json = site
        .kept("json".into(), false, |site, _| Ok(site.contest.published().json.clone()))
        .await?;
    Ok(([(header::CONTENT_TYPE, "application/json")], json).into_response())
}

pub async fn rules(State(site): State<Site>) -> Answer {
    site.read(|site, store| {
        let (contest, manifest) = (&site.contest, site.contest.manifest());
        let scenario = |one: &tetris_engine::model::spec::Scenario| {
            let drawings = words::piece_set(one).is_none().then(|| Vec::from_iter(one.setup.pieces().iter().map(ToString::to_string)));
            json!({"name": one.name, "settings": words::settings(one), "pieces": drawings})
        };
        let content = json!({
            "deadline": contest.deadline(store)?.map(page::moment),
            "scenarios": Value::from_iter(manifest.scenarios.iter().map(scenario)),
            "rule_sets": Value::from_iter(manifest.scenarios.iter().map(|one| one.rules().name())),
            "games": contest.house.of.games,
            "seed": contest.house.of.seed,
            "ranking": manifest.ranking,
            "memory": manifest.limits.memory >> 20,
            "commitment": contest.secret.commitment(),
            "packages": manifest.packages.to_string().replace(',', ", "),
            "starters": Value::from_iter(contest.options.starters.iter().map(|(language, _)| language.as_str())),
            "limits": upload::limits(contest),
        });
        site.page("rules.html", content, &[])
    })
    .await
}

pub async fn starter(State(site): State<Site>, Path(name): Path<String>) -> Answer {
    let bytes = site.kept(format!("starter {name}"), true, {
        let name = name.clone();
        move |site, _| {
            let found = site
                .contest
                .options
                .starters
                .iter()
                .find(|(language, _)| format!("{language}.zip") == name);
            let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
            for file in &found
                .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "There is no such starter."))?
                .1
            {
                archive.start_file(
                    format!("starter/{}", file.name),
                    zip::write::SimpleFileOptions::default(),
                )?;
                archive.write_all(&file.bytes)?;
            }
            Ok(archive.finish()?.into_inner())
        }
    });
    Ok(page::attachment(&format!("starter-{name}"), bytes.await?))
}

#[derive(Deserialize)]
pub struct Named {
    name: String,
}

pub fn contestant_link(name: &str) -> String {
    let escaped = |byte: u8| {
        if byte.is_ascii_alphanumeric() {
            char::from(byte).into()
        } else {
            format!("%{}", tokens::hex(&[byte]))
        }
    };
    format!("/contestant?name={}", name.bytes().map(escaped).collect::<String>())
}

/// A contestant's replays, and the scores of its versions.
pub async fn contestant(State(site): State<Site>, Query(Named { name }): Query<Named>) -> Answer {
    let html = site.kept(format!("contestant {name}"), true, move |site, store| {
        let (contest, published) = (&site.contest, site.contest.published());
        let listed = published.results.iter().flat_map(|results| &results.of.contestants).find(|one| one.name == name);
        let listed = listed.ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "Nobody of this name is in the standings."))?;
        // Only a closed final's games may be shown.
        let of = published.results.as_ref().map(|results| &results.of).filter(|of| of.is_closed).unwrap_or(&contest.house.of);
        let machine = (!of.is_closed).then(machine_kind);
        let Match { contestants, pairings, .. } = contest.part_of(listed.clone());
        let results = store.results_of(&Match { contestants, pairings, ..of.clone() }, machine.as_deref())?;
        let player = parts::player(store, &Standings::new(&results), 0, contest.host())?;
        let entrant = store.entrants(contest.name())?.into_iter().find(|one| one.name == name);
        let mut accepted = entrant.map(|one| store.submissions(one.id)).transpose()?.unwrap_or_default();
        accepted.retain(|one| one.version.is_some());
        let history = accepted.iter().take(MAX_HISTORY).map(|one| score(contest, store, one)).collect::<Answer<Vec<_>>>()?;
        let highest = history.iter().filter_map(|one| one["bounds"][2].as_f64()).fold(1.0, f64::max);
        let content = json!({"name": name, "author": listed.author, "version": listed.version, "history": history, "highest": highest, "is_versus": of.is_versus()});
        Ok(site.html("contestant.html", content, &[&player])?.into())
    });
    Ok(Html(html.await?).into_response())
}

/// A submission with its mean on the ladder's games. In versus that is its percentage of the points.
pub fn score(contest: &Contest, store: &Store, submission: &Submission) -> Answer<Value> {
    let mean = |version: &String| {
        let of = contest.part_of(contest::contestant("", submission.id, version));
        let results = store.results_of(&of, Some(&machine_kind()))?;
        if !of.is_versus() {
            return Ok(Standings::new(&results).overall.rows[0].points);
        }
        let percent = results
            .games
            .iter()
            .step_by(2)
            .flatten()
            .map(|it| 100.0 * it.score.points as f64 / WIN as f64);
        anyhow::Ok(Estimate::from_values(&Vec::from_iter(percent)))
    };
    let points = submission.version.as_ref().map(mean).transpose()?;
    let shown = |value: Option<f64>| value.map(|value| Cell::Number(value, 0).shown());
    Ok(json!({
        "id": submission.id,
        "received": page::moment(submission.received),
        "version": submission.version,
        "mean": shown(points.and_then(|it| it.mean)),
        "ci95": shown(points.and_then(|it| it.ci95)),
        "bounds": points.map(|it| it.bounds()),
    }))
}

pub async fn report(State(site): State<Site>) -> Answer {
    let html = site.kept("report".into(), true, |site, store| {
        let published = site.contest.published();
        let results = published
            .results
            .as_ref()
            .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "Nobody has played yet."))?;
        Ok(tetris_report::html(store, results, &[], site.contest.host())?.into())
    });
    // The report carries its own policy, which names its scripts by their hashes.
    Ok(([(header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'")], Html(html.await?))
        .into_response())
}

pub async fn export(State(site): State<Site>) -> Answer {
    const FILE: &str = "export.db";
    if site.contest.published().phase != Phase::Closed {
        return Err(Problem::new(
            StatusCode::NOT_FOUND,
            "The games can be downloaded once the organiser has closed the round.",
        ));
    }
    let mut folder = site.kept.slow.lock().await;
    if folder.as_ref().is_none_or(|folder| !folder.path().join(FILE).exists()) {
        let made = site.read(|site, store| {
            let (contest, folder) = (&site.contest, Workshop::new()?);
            store.in_public(|| {
                store.export(
                    contest.name(),
                    &folder.path().join(FILE),
                    false,
                    contest.options.scheduler.host.clone(),
                )
            })?;
            Ok(folder)
        });
        *folder = Some(made.await?);
    }
    let file = std::fs::File::open(
        folder.as_ref().map(|folder| folder.path().join(FILE)).unwrap_or_default(),
    )?;
    Ok(page::attachment(&format!("{}.db", site.contest.name()), page::streamed(file, ())))
}
