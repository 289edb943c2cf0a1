//! An entrant's own page.

use axum::extract::State;
use serde_json::{Value, json};
use tetris_engine::store::{Entrant, Store};

use super::access::Visitor;
use super::{Answer, Site, page, public, upload};
use crate::contest::Contest;

/// A longer script is not put into the editor.
const MAX_EDITED_BYTES: u64 = 256 << 10;
/// Older submissions are listed without a score.
const MAX_SCORED: usize = 20;

pub async fn home(State(site): State<Site>, visitor: Visitor) -> Answer {
    let entrant = visitor.entrant()?;
    let _turn = site.turn_of(entrant.id).await;
    site.read(move |site, store| {
        let (contest, mut script) = (&site.contest, Vec::new());
        match store
            .submissions(entrant.id)?
            .iter()
            .find(|one| one.file.ends_with(".rhai") && one.size <= MAX_EDITED_BYTES)
        {
            Some(last) => store.copy_upload(last.id, &mut script)?,
            None => script.extend(
                contest
                    .options
                    .starters
                    .iter()
                    .filter(|one| one.0 == "rhai")
                    .flat_map(|one| &one.1[0].bytes),
            ),
        }
        let content = json!({
            "entrant": view(contest, store, &entrant)?,
            "is_open": contest.is_open(store)?,
            "deadline": contest.deadline(store)?.map(page::moment),
            "address": contest.options.address,
            "limits": upload::limits(contest),
        });
        // The script must come back as it was, so only HTML's own characters are escaped.
        let script = minijinja::HtmlEscape(&tetris_common::text::decode(&script)).to_string();
        site.page("entrant.html", content, &[&script])
    })
    .await
}

/// An entrant with their submissions, for themselves and for the organiser.
pub fn view(contest: &Contest, store: &Store, entrant: &Entrant) -> Answer<Value> {
    let mut submissions = Vec::new();
    for one in store.submissions(entrant.id)? {
        let score = (submissions.len() < MAX_SCORED)
            .then(|| public::score(contest, store, &one))
            .transpose()?;
        submissions.push(json!({
            "id": one.id,
            "file": one.file,
            "received": page::moment(one.received),
            "status": one.status,
            "is_active": entrant.active.as_ref().is_some_and(|(id, _)| *id == one.id),
            "mean": score.map(|mut score| score["mean"].take()),
        }));
    }
    Ok(
        json!({"id": entrant.id, "name": entrant.name, "has_link": entrant.has_link, "disqualified": entrant.disqualified, "submissions": submissions}),
    )
}
