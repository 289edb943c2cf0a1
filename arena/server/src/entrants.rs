//! Invites entrants, and checks their names.

use anyhow::Result;
use tetris_common::problem::quoted;
use tetris_common::{bad_input, text};
use tetris_engine::manifest::{bounds, values};
use tetris_engine::model::spec::{Manifest, author_key};
use tetris_engine::store::{Change, Store};

use crate::tokens;

/// The author of the manifest's own contestants.
pub const HOUSE: &str = "the house";

pub struct Invitation {
    pub entrant: String,
    /// `None` for an entrant who has a link already. That link cannot be shown again.
    pub token: Option<String>,
}

/// Gives each of these people a link, or none of them. With `renew`, existing links are replaced.
pub fn invite(
    store: &Store,
    manifest: &Manifest,
    names: &[String],
    renew: bool,
) -> Result<Vec<Invitation>> {
    let contest = &manifest.name;
    store.transaction(|| {
        let (known, mut invitations) = (store.entrants(contest)?, Vec::new());
        if known.len() + names.len() > bounds::CONTESTANTS {
            return Err(bad_input!("the entrants pass the limit of {}", bounds::CONTESTANTS));
        }
        for name in names {
            let (name, token) = (checked_name(name, manifest)?, tokens::draw()?);
            match known.iter().find(|one| author_key(&one.name) == author_key(&name)) {
                Some(one) if one.has_link && !renew => {
                    invitations.push(Invitation { entrant: one.name.clone(), token: None });
                    continue;
                }
                Some(one) => store.change_entrant(
                    contest,
                    one.id,
                    Change::Link(Some(&tokens::hash(&token))),
                )?,
                None => drop(store.add_entrant(contest, &name, &tokens::hash(&token))?),
            }
            store.log_action(contest, &format!("Invited {name}."))?;
            invitations.push(Invitation { entrant: name, token: Some(token) });
        }
        Ok(invitations)
    })
}

pub fn checked_name(typed: &str, manifest: &Manifest) -> Result<String> {
    let name = values::name(typed).map_err(|why| bad_input!("{why}"))?;
    if text::printable(&name) != name {
        return Err(bad_input!("the name {} has a control character; remove it", quoted(&name)));
    }
    let mut taken = manifest.contestants.iter().map(|one| one.name.as_str()).chain([HOUSE]);
    if taken.any(|taken| author_key(taken) == author_key(&name)) {
        return Err(bad_input!("{} is a name of the house's; choose another", quoted(&name)));
    }
    Ok(name)
}
