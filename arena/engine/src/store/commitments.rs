//! Checks each sealed match against its commitment, and each closed match against what was frozen.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use tetris_common::bad_input;
use tetris_common::text::printable;

use super::seals::Secret;
use super::{Store, rows};

/// What the check of one sealed or closed match found.
#[derive(Debug, Serialize)]
pub struct MatchCheck {
    #[serde(rename = "match")]
    pub name: String,
    pub closed: bool,
    /// The stored games that count for it on its sealed seed.
    pub sealed_games: u64,
    /// `None` if the match was not sealed.
    pub commitment: Option<String>,
    /// These two are known once a sealed match is closed.
    pub seed: Option<u64>,
    pub salt: Option<String>,
    pub problem: Option<String>,
}

impl Store {
    pub(super) fn check_matches(&self) -> Result<Vec<MatchCheck>> {
        let sql = "SELECT name FROM seals UNION SELECT name FROM closed_matches ORDER BY name";
        let names: Vec<String> = self.all(sql, [], |row| row.get(0))?;
        names.into_iter().map(|name| self.check_match(name)).collect()
    }

    fn check_match(&self, name: String) -> Result<MatchCheck> {
        let sql = "SELECT secret, salt, commitment FROM seals WHERE name = ?";
        let sealed: Option<(Secret, String)> = self.first(sql, [&name], |row| {
            Ok((Secret { seed: rows::count(row, 0)?, salt: row.get(1)? }, row.get(2)?))
        })?;
        let closed = self.closure(&name)?.is_some();
        let mut problem = match &sealed {
            Some((secret, commitment)) if secret.commitment() != *commitment => {
                Some("its seed and salt do not give its commitment")
            }
            _ => None,
        };
        let has_run = self.match_names()?.iter().any(|run| run.eq_ignore_ascii_case(&name));
        if problem.is_none() && (has_run || closed) {
            problem = self.problem_of_run(&name, sealed.as_ref().map(|sealed| &sealed.1))?;
        }
        let mut sealed_games = 0;
        if problem.is_none() && has_run {
            let stored = self.find_match(Some(&name))?;
            let counting = stored.of.seal.as_ref().map(|_| self.counting_ids(&stored));
            sealed_games = counting.transpose()?.into_iter().flatten().flatten().count() as u64;
        }
        let (secret, commitment) = sealed.unzip();
        let (seed, salt) =
            secret.filter(|_| closed).map(|secret| (secret.seed, secret.salt)).unzip();
        let problem = problem.map(Into::into);
        Ok(MatchCheck { name, closed, sealed_games, commitment, seed, salt, problem })
    }

    fn problem_of_run(&self, name: &str, commitment: Option<&String>) -> Result<Option<&str>> {
        let stored = self.find_match(Some(name))?;
        // What the standings show, and what the seed that was played gives.
        let shown = stored.of.seal.as_ref().map(|seal| &seal.commitment);
        let played = Secret::from_match(&stored.of).map(|secret| secret.commitment());
        // Until it is closed, a match may also be tried out on a seed that is not sealed.
        let is_binding = shown.is_some() || stored.closure.is_some();
        if is_binding && (shown != commitment || played.as_ref() != commitment) {
            return Ok(Some("it was not played on the seed that it is committed to"));
        }
        let is_frozen = stored.closure.is_none()
            || self
                .gather(&stored)
                .is_ok_and(|results| self.ensure_frozen(&stored, &results).is_ok());
        Ok((!is_frozen).then_some("it has been altered since it was closed"))
    }
}

/// The sealed and closed matches of files that are to be merged, each with its hash and a file
/// that has it.
#[derive(Default)]
pub struct Commitments(HashMap<(&'static str, String), (String, PathBuf)>);

impl Commitments {
    /// Fails if this file has sealed or closed a match differently from an earlier file.
    pub fn add(&mut self, store: &Store) -> Result<()> {
        let conflicts = [
            ("SELECT name, commitment FROM seals", "sealed with different seeds"),
            ("SELECT name, digest FROM closed_matches", "closed with different results"),
        ];
        for (sql, conflict) in conflicts {
            let rows: Vec<(String, String)> =
                store.read(|| store.all(sql, [], |row| row.try_into()))?;
            for (name, hash) in rows {
                let entry = self.0.entry((conflict, name.to_ascii_lowercase()));
                let (known, file) = entry.or_insert((hash.clone(), store.path.clone()));
                if *known != hash {
                    return Err(bad_input!(
                        "the match `{}` was {conflict} in {} and in {}, so these files cannot be \
                         merged; leave one of them out",
                        printable(&name),
                        file.display(),
                        store.path.display()
                    ));
                }
            }
        }
        Ok(())
    }
}
