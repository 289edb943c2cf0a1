//! The people of a served contest: their links, their sessions, and what the organiser does.

use std::time::SystemTime;

use anyhow::Result;
use rusqlite::{Row, params};
use tetris_common::bad_input;
use tetris_common::problem::quoted;

use super::Store;
use super::rows::{self, micros, now_after};
use crate::model::spec::author_key;

/// Older ones are ended, so that opening a link again and again cannot fill the file.
const MAX_SESSIONS: i64 = 20;
const SELECT: &str =
    "SELECT entrants.id, name, token IS NOT NULL, active, version, disqualified, plays_again
                      FROM entrants LEFT JOIN submissions ON submissions.id = active";

/// A person or a team.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entrant {
    pub id: i64,
    /// Empty for the organiser.
    pub name: String,
    pub has_link: bool,
    /// The submission that plays, and the id of its version.
    pub active: Option<(i64, String)>,
    /// The reason.
    pub disqualified: Option<String>,
    /// The organiser has asked for its games to be played again.
    pub plays_again: bool,
}

impl Entrant {
    pub fn is_organiser(&self) -> bool {
        self.name.is_empty()
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let (id, name, has_link, active, version, disqualified, plays_again): (
            _,
            _,
            _,
            Option<i64>,
            _,
            _,
            _,
        ) = row.try_into()?;
        Ok(Self { id, name, has_link, active: active.zip(version), disqualified, plays_again })
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// The hash of a new token, or `None` to revoke the link. Either ends the entrant's sessions.
    Link(Option<&'a str>),
    Name(&'a str),
    Active(i64),
    Disqualified(Option<&'a str>),
    PlaysAgain(bool),
}

impl Store {
    /// In the order of their invitations, and without the organiser.
    pub fn entrants(&self, contest: &str) -> Result<Vec<Entrant>> {
        self.read(|| {
            self.all(
                &format!("{SELECT} WHERE contest = ? AND name != '' ORDER BY 1"),
                [contest],
                Entrant::read,
            )
        })
    }

    pub fn entrant(&self, contest: &str, id: i64) -> Result<Option<Entrant>> {
        self.read(|| {
            self.first(
                &format!("{SELECT} WHERE contest = ? AND entrants.id = ?"),
                params![contest, id],
                Entrant::read,
            )
        })
    }

    /// Whoever has the link whose token has this hash.
    pub fn entrant_by_link(&self, contest: &str, hash: &str) -> Result<Option<Entrant>> {
        self.read(|| {
            self.first(
                &format!("{SELECT} WHERE contest = ? AND token = ?"),
                [contest, hash],
                Entrant::read,
            )
        })
    }

    pub fn entrant_by_session(&self, contest: &str, hash: &str) -> Result<Option<Entrant>> {
        let sql = format!(
            "{SELECT} WHERE contest = ? AND entrants.id = (SELECT entrant FROM sessions WHERE sessions.token = ?)"
        );
        self.read(|| self.first(&sql, [contest, hash], Entrant::read))
    }

    pub fn add_session(&self, entrant: i64, hash: &str) -> Result<()> {
        self.transaction(|| {
            self.execute("INSERT INTO sessions VALUES (?, ?, ?)", params![hash, entrant, now_after(None)])?;
            let sql = "DELETE FROM sessions WHERE token IN (SELECT token FROM sessions WHERE entrant = ? ORDER BY started DESC LIMIT -1 OFFSET ?)";
            self.execute(sql, [entrant, MAX_SESSIONS]).map(drop)
        })
    }

    /// Gives the new entrant's id. A name that differs from another only in case and spacing is refused.
    pub fn add_entrant(&self, contest: &str, name: &str, hash: &str) -> Result<i64> {
        self.transaction(|| {
            self.require_free_name(contest, name, None)?;
            self.execute(
                "INSERT INTO entrants (contest, name, token) VALUES (?, ?, ?)",
                [contest, name, hash],
            )?;
            Ok(self.db.last_insert_rowid())
        })
    }

    /// Replaces the organiser's link. Browsers that have used an earlier one stay signed in.
    pub fn set_organiser(&self, contest: &str, hash: &str) -> Result<()> {
        let sql = "INSERT INTO entrants (contest, name, token) VALUES (?1, '', ?2) ON CONFLICT DO UPDATE SET token = ?2";
        self.transaction(|| self.execute(sql, [contest, hash]).map(drop))
    }

    pub fn change_entrant(&self, contest: &str, id: i64, change: Change) -> Result<()> {
        let set = |column: &str, value: &dyn rusqlite::ToSql| {
            self.execute(
                &format!("UPDATE entrants SET {column} = ? WHERE contest = ? AND id = ?"),
                params![value, contest, id],
            )
            .map(drop)
        };
        self.transaction(|| match change {
            Change::Link(hash) => {
                self.execute("DELETE FROM sessions WHERE entrant = ?", [id])?;
                set("token", &hash)
            }
            Change::Name(name) => {
                self.require_free_name(contest, name, Some(id)).and_then(|()| set("name", &name))
            }
            Change::Active(submission) => set("active", &submission),
            Change::Disqualified(reason) => set("disqualified", &reason),
            Change::PlaysAgain(flag) => set("plays_again", &flag),
        })
    }

    fn require_free_name(&self, contest: &str, name: &str, own: Option<i64>) -> Result<()> {
        let is_other =
            |other: &Entrant| Some(other.id) != own && author_key(&other.name) == author_key(name);
        match self.entrants(contest)?.into_iter().find(is_other) {
            Some(other) => Err(bad_input!(
                "there is an entrant named {} already; choose another name",
                quoted(&other.name)
            )),
            None => Ok(()),
        }
    }

    /// The deadline, given the manifest's. Changing the manifest's overrules one that was moved.
    pub fn deadline(
        &self,
        contest: &str,
        written: Option<SystemTime>,
    ) -> Result<Option<SystemTime>> {
        let sql = "SELECT deadline FROM contests WHERE name = ? AND deadline IS NOT NULL AND replaces IS ?";
        Ok(self
            .read(|| {
                self.first(sql, params![contest, written.map(micros)], |row| rows::time(row, 0))
            })?
            .or(written))
    }

    pub fn move_deadline(
        &self,
        contest: &str,
        written: Option<SystemTime>,
        to: SystemTime,
    ) -> Result<()> {
        let sql = "INSERT INTO contests VALUES (?1, NULL, ?2, ?3) ON CONFLICT DO UPDATE SET deadline = ?2, replaces = ?3";
        self.transaction(|| {
            self.execute(sql, params![contest, micros(to), written.map(micros)]).map(drop)
        })
    }

    /// Where the contest was last served.
    pub fn contest_address(&self, contest: &str) -> Result<Option<String>> {
        Ok(self
            .read(|| {
                self.first("SELECT address FROM contests WHERE name = ?", [contest], |row| {
                    row.get(0)
                })
            })?
            .flatten())
    }

    pub fn set_contest_address(&self, contest: &str, address: &str) -> Result<()> {
        let sql = "INSERT INTO contests (name, address) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET address = ?2";
        self.transaction(|| self.execute(sql, [contest, address]).map(drop))
    }

    pub fn log_action(&self, contest: &str, text: &str) -> Result<()> {
        self.transaction(|| {
            self.execute(
                "INSERT INTO actions VALUES (?, ?, ?)",
                params![contest, now_after(None), text],
            )
            .map(drop)
        })
    }

    /// The newest first.
    pub fn actions(&self, contest: &str) -> Result<Vec<(SystemTime, String)>> {
        let sql = "SELECT done, text FROM actions WHERE contest = ? ORDER BY rowid DESC";
        self.read(|| self.all(sql, [contest], |row| Ok((rows::time(row, 0)?, row.get(1)?))))
    }
}
