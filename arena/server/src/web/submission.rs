//! One submission, which only its entrant and the organiser may see.

use std::io::Seek;

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use serde_json::{Value, json};
use tetris_common::cache;
use tetris_common::text::grouped;
use tetris_engine::model::machine_kind;
use tetris_engine::standings::{Standings, is_fault};
use tetris_engine::store::{Change, Entrant, Review, Status, Store, Submission};
use tetris_report::parts;

use super::access::Visitor;
use super::{Answer, Problem, Site, page};
use crate::contest::{Contest, contestant, lock};

const MAX_GAMES_LISTED: usize = 100;

/// Somebody else's submission gets the same answer as one that does not exist.
fn find(
    contest: &Contest,
    store: &Store,
    visitor: &Visitor,
    id: i64,
) -> Answer<(Submission, Review, Entrant)> {
    visitor.id()?;
    let unknown = || Problem::new(StatusCode::NOT_FOUND, "You have no such submission.");
    let (submission, review) = store
        .submission(id)?
        .filter(|(one, _)| visitor.may_see(one.entrant))
        .ok_or_else(unknown)?;
    let entrant = store.entrant(contest.name(), submission.entrant)?.ok_or_else(unknown)?;
    Ok((submission, review, entrant))
}

fn facts(
    contest: &Contest,
    store: &Store,
    (one, review, entrant): &(Submission, Review, Entrant),
) -> Answer<Value> {
    let queue =
        if one.status == Status::Queued { store.queue(contest.name())? } else { Vec::new() };
    Ok(json!({
        "id": one.id,
        "status": one.status,
        "entrant": entrant.name,
        "file": one.file,
        "size": one.size,
        "sha256": one.sha256,
        "received": page::iso(one.received),
        "place": queue.iter().position(|queued| queued.id == one.id).map(|ahead| ahead + 1),
        "building": lock(&contest.reviewing).get(&entrant.id) == Some(&one.id),
        "version": one.version,
        "active": entrant.active.as_ref().is_some_and(|(id, _)| *id == one.id),
        "build": review.build,
        "check": review.check,
    }))
}

pub async fn status(State(site): State<Site>, visitor: Visitor, Path(id): Path<i64>) -> Answer {
    site.read(move |site, store| {
        Ok(page::json(&facts(&site.contest, store, &find(&site.contest, store, &visitor, id)?)?))
    })
    .await
}

pub async fn show(State(site): State<Site>, visitor: Visitor, Path(id): Path<i64>) -> Answer {
    let _turn = site.turn_of(visitor.id()?).await;
    site.read(move |site, store| {
        let contest = &site.contest;
        let found = find(contest, store, &visitor, id)?;
        let (mut content, (submission, _, entrant)) = (facts(contest, store, &found)?, &found);
        let alone = submission.version.as_ref().map(|version| contest.part_of(contestant(&entrant.name, id, version)));
        let results = alone.map(|of| store.results_of(&of, Some(&machine_kind()))).transpose()?;
        let (mut games, mut player) = (Vec::new(), String::new());
        if let Some(results) = results.as_ref().filter(|it| it.of.is_versus() || it.games.iter().all(Option::is_some)) {
            let stored = results.games.iter().enumerate().filter_map(|(index, game)| Some((results.of.slot(index), game.as_ref()?)));
            for (slot, game) in stored.filter(|(slot, _)| slot.contestant == 0).take(MAX_GAMES_LISTED) {
                let opponent = slot.opponent.map(|index| format!(", against {}", results.of.contestants[index].name));
                games.push(json!({
                    "scenario": format!("{}{}", results.of.scenarios[slot.scenario].name, opponent.unwrap_or_default()),
                    "seed": results.of.seed_of(slot.game),
                    "points": grouped(game.score.points),
                    "pieces": grouped(game.score.pieces),
                    "end": game.end.name(),
                    "detail": game.detail,
                    "output": is_fault(game).then(|| store.game_by_id(game.id)).transpose()?.map(|game| game.output),
                }));
            }
            player = parts::player(store, &Standings::new(results), 0, contest.host())?;
        }
        let may_change = visitor.is_organiser() && !store.is_closed(contest.name())?;
        content["may_act"] = match submission.status {
            Status::Accepted => content["active"] == false && (may_change || contest.is_open(store)?),
            Status::Refused => may_change,
            Status::Queued => false,
        }
        .into();
        content["is_versus"] = contest.house.of.is_versus().into();
        (content["games"], content["moment"]) = (games.into(), page::moment(submission.received));
        site.page("submission.html", content, &[&player])
    })
    .await
}

/// Makes an accepted submission the active one. The organiser can also queue a refused one again.
pub async fn act(State(site): State<Site>, visitor: Visitor, Path(id): Path<i64>) -> Answer {
    let _turn = site.turn_of(visitor.id()?).await;
    site.write(move |contest, store| {
        let (submission, _, entrant) = find(contest, store, &visitor, id)?;
        if store.is_closed(contest.name())? || !visitor.is_organiser() && !contest.is_open(store)? {
            return Err(Problem::new(
                StatusCode::FORBIDDEN,
                "The deadline has passed, so the active version stays as it is.",
            ));
        }
        let done = match submission.status {
            Status::Accepted => store
                .change_entrant(contest.name(), entrant.id, Change::Active(id))
                .map(|()| "Activated")?,
            Status::Refused if visitor.is_organiser() => {
                store.queue_again(id).map(|()| "Queued again")?
            }
            _ => {
                return Err(Problem::new(
                    StatusCode::CONFLICT,
                    "Only an accepted submission can be made active.",
                ));
            }
        };
        if visitor.is_organiser() {
            store.log_action(
                contest.name(),
                &format!("{done}: submission {id} of {}.", entrant.name),
            )?;
        }
        Ok(Redirect::to(&format!("/submissions/{id}")).into_response())
    })
    .await
}

pub async fn file(State(site): State<Site>, visitor: Visitor, Path(id): Path<i64>) -> Answer {
    let turn = site.turn_of(visitor.id()?).await;
    let copied = site.read(move |site, store| {
        let (submission, ..) = find(&site.contest, store, &visitor, id)?;
        let mut copy = tempfile::tempfile_in(cache::folder("servers")?)?;
        store.copy_upload(id, &mut copy)?;
        copy.rewind()?;
        Ok((submission.file, copy))
    });
    let (name, copy) = copied.await?;
    Ok(page::attachment(&name, page::streamed(copy, turn)))
}
