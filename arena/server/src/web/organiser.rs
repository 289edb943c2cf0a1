//! The organiser's pages. Each action is logged together with its change.

use std::collections::HashMap;
use std::time::SystemTime;

use axum::Form;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use serde::Deserialize;
use serde_json::{Value, json};
use tetris_common::bad_input;
use tetris_engine::manifest::values;
use tetris_engine::store::{Change, Entrant, Store};

use super::access::Visitor;
use super::{Answer, Problem, Site, entrant, page};
use crate::contest::{Contest, Phase, lock};
use crate::entrants::{Invitation, checked_name, invite};
use crate::tokens;

const MAX_QUEUE_SHOWN: usize = 50;

#[derive(Deserialize)]
pub struct Request<A> {
    action: A,
    #[serde(default)]
    text: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnContest {
    Invite,
    MoveDeadline,
    EndNow,
    Close,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnEntrant {
    NewLink,
    Revoke,
    Rename,
    PlayAgain,
    Disqualify,
    Reinstate,
}

pub async fn home(State(site): State<Site>, visitor: Visitor) -> Answer {
    visitor.require_organiser()?;
    site.read(|site, store| {
        let (contest, name) = (&site.contest, site.contest.name());
        let (entrants, queue, reviewing) = (store.entrants(name)?, store.queue(name)?, lock(&contest.reviewing).clone());
        let names: HashMap<_, _> = entrants.iter().map(|one| (one.id, &one.name)).collect();
        let waiting = queue.iter().take(MAX_QUEUE_SHOWN).map(|one| {
            json!({"id": one.id, "entrant": names.get(&one.entrant), "file": one.file, "building": reviewing.get(&one.entrant) == Some(&one.id)})
        });
        let row = |one: &Entrant| json!({"id": one.id, "name": one.name, "has_link": one.has_link, "active": one.active.as_ref().map(|it| it.0), "disqualified": one.disqualified});
        let dated = |(time, text): (SystemTime, String)| json!({"time": page::moment(time), "text": text});
        let content = json!({
            "deadline": contest.deadline(store)?.map(page::moment),
            "queue": Value::from_iter(waiting),
            "queued": queue.len(),
 "is_closed": store.is_closed(name)?,
            "entrants": Value::from_iter(entrants.iter().map(row)),
            "log": Value::from_iter(store.actions(name)?.into_iter().map(dated)),
            "trouble": lock(&contest.trouble).clone().map(dated),
        });
        site.page("organiser.html", content, &[])
    })
    .await
}

fn links(site: &Site, invitations: &[Invitation]) -> Answer {
    let row = |one: &Invitation| json!({"name": one.entrant, "link": one.token.as_ref().map(|token| tokens::link(&site.contest.options.address, token))});
    site.page("links.html", json!({"links": Value::from_iter(invitations.iter().map(row))}), &[])
}

fn require_unclosed(contest: &Contest, store: &Store) -> Answer<()> {
    if store.is_closed(contest.name())? {
        Err(Problem::new(StatusCode::CONFLICT, "The round is closed, so its standings are final."))
    } else {
        Ok(())
    }
}

pub async fn act(
    State(site): State<Site>,
    visitor: Visitor,
    Form(Request { action, text }): Form<Request<OnContest>>,
) -> Answer {
    visitor.require_organiser()?;
    let invitations = site.write(move |contest, store| {
        require_unclosed(contest, store)?;
        let move_deadline = |to| {
            store.move_deadline(contest.name(), contest.options.loaded.deadline, to)?;
            anyhow::Ok(format!("Moved the deadline to {}.", tetris_report::date(to)))
        };
        let done = match action {
            OnContest::Invite => {
                let names: Vec<_> =
                    text.lines().filter(|line| !line.trim().is_empty()).map(String::from).collect();
                return invite(store, contest.manifest(), &names, false)
                    .map_err(Problem::from_input);
            }
            OnContest::MoveDeadline => move_deadline(
                values::deadline(&text).map_err(|why| Problem::from_input(bad_input!("{why}")))?,
            )?,
            OnContest::EndNow => move_deadline(SystemTime::now())?,
            OnContest::Close => close(contest, store)?,
        };
        store.log_action(contest.name(), &done)?;
        Ok(Vec::new())
    });
    match invitations.await?.as_slice() {
        [] => Ok(Redirect::to("/organiser").into_response()),
        invitations => links(&site, invitations),
    }
}

/// The stored final must be that of the entrants as they are now, since closing cannot be undone.
fn close(contest: &Contest, store: &Store) -> Answer<String> {
    let (name, entrants) = (contest.name(), store.entrants(contest.name())?);
    let is_current = store
        .match_if_any(name)?
        .is_some_and(|of| of.contestants == contest.contestants(&entrants));
    let is_idle = !contest.is_open(store)?
        && store.queue(name)?.is_empty()
        && entrants.iter().all(|one| !one.plays_again);
    if contest.published().phase != Phase::Played || !is_current || !is_idle {
        return Err(Problem::new(
            StatusCode::CONFLICT,
            "The round can be closed once the deadline has passed and the final has been played.",
        ));
    }
    store.close(name, false).map_err(Problem::from_input)?;
    Ok("Closed the round.".into())
}

fn find(contest: &Contest, store: &Store, id: i64) -> Answer<Entrant> {
    store
        .entrant(contest.name(), id)?
        .filter(|one| !one.is_organiser())
        .ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "There is no such entrant."))
}

pub async fn entrant(State(site): State<Site>, visitor: Visitor, Path(id): Path<i64>) -> Answer {
    visitor.require_organiser()?;
    site.read(move |site, store| {
        let entrant = entrant::view(&site.contest, store, &find(&site.contest, store, id)?)?;
        site.page("managed.html", json!({"entrant": entrant}), &[])
    })
    .await
}

pub async fn act_on_entrant(
    State(site): State<Site>,
    visitor: Visitor,
    Path(id): Path<i64>,
    Form(Request { action, text }): Form<Request<OnEntrant>>,
) -> Answer {
    visitor.require_organiser()?;
    let invitations = site.write(move |contest, store| {
        let (Entrant { name, .. }, text) = (find(contest, store, id)?, text.trim());
        if !matches!(action, OnEntrant::NewLink | OnEntrant::Revoke) {
            require_unclosed(contest, store)?;
        }
        let (change, done) = match action {
            OnEntrant::NewLink => {
                return invite(store, contest.manifest(), &[name], true)
                    .map_err(Problem::from_input);
            }
            OnEntrant::Revoke => (Change::Link(None), format!("Revoked the link of {name}.")),
            OnEntrant::Rename => {
                checked_name(text, contest.manifest()).map_err(Problem::from_input)?;
                (Change::Name(text), format!("Renamed {name} to {text}."))
            }
            OnEntrant::PlayAgain => {
                (Change::PlaysAgain(true), format!("Had the games of {name} played again."))
            }
            OnEntrant::Disqualify if text.is_empty() => {
                return Err(Problem::from_input(bad_input!(
                    "give a reason, which the entrant will see"
                )));
            }
            OnEntrant::Disqualify => {
                (Change::Disqualified(Some(text)), format!("Disqualified {name}: {text}"))
            }
            OnEntrant::Reinstate => (Change::Disqualified(None), format!("Reinstated {name}.")),
        };
        store.change_entrant(contest.name(), id, change).map_err(Problem::from_input)?;
        store.log_action(contest.name(), &done)?;
        Ok(Vec::new())
    });
    match invitations.await?.as_slice() {
        [] => Ok(Redirect::to(&format!("/organiser/entrants/{id}")).into_response()),
        invitations => links(&site, invitations),
    }
}
