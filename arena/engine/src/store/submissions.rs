//! What entrants have uploaded to a served contest, and the queue in which it waits.

use std::io::{Read, Write};
use std::time::SystemTime;

use anyhow::Result;
use rusqlite::{Row, params};
use serde::Serialize;

use super::rows::{self, blob, now_after};
use super::{PART_BYTES, Store};

const COLUMNS: &str = "submissions.id, entrant, file, size, sha256, received, status, version";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Queued,
    Accepted,
    Refused,
}

#[derive(Clone, Debug)]
pub struct Submission {
    pub id: i64,
    pub entrant: i64,
    /// The name of the file.
    pub file: String,
    pub size: u64,
    pub sha256: String,
    pub received: SystemTime,
    pub status: Status,
    /// The id of its `Version`, if it was accepted.
    pub version: Option<String>,
}

/// What became of a submission, in words for its entrant.
#[derive(Clone, Debug, Default)]
pub struct Review {
    pub build: String,
    pub check: String,
}

impl Submission {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        let status = match row.get_ref(6)?.as_str()? {
            "queued" => Status::Queued,
            "accepted" => Status::Accepted,
            _ => Status::Refused,
        };
        let (size, received) = (rows::count(row, 3)?, rows::time(row, 5)?);
        Ok(Self {
            id: row.get(0)?,
            entrant: row.get(1)?,
            file: row.get(2)?,
            size,
            sha256: row.get(4)?,
            received,
            status,
            version: row.get(7)?,
        })
    }
}

impl Store {
    /// Puts an upload in the queue, and gives its id.
    pub fn add_submission(
        &self,
        entrant: i64,
        file: &str,
        sha256: &str,
        mut content: impl Read,
    ) -> Result<i64> {
        self.transaction(|| {
            let sql =
                "INSERT INTO submissions VALUES (NULL, ?, ?, 0, ?, ?, 'queued', NULL, '', '')";
            self.execute(sql, params![entrant, file, sha256, now_after(None)])?;
            let (id, mut size, mut bytes) = (self.db.last_insert_rowid(), 0, Vec::new());
            while content.by_ref().take(PART_BYTES as u64).read_to_end(&mut bytes)? > 0 {
                self.execute(
                    "INSERT INTO uploads VALUES (?, ?, ?)",
                    params![id, (size / PART_BYTES) as i64, bytes],
                )?;
                size += bytes.len();
                bytes.clear();
            }
            self.execute("UPDATE submissions SET size = ? WHERE id = ?", [size as i64, id])?;
            Ok(id)
        })
    }

    pub fn copy_upload(&self, id: i64, to: &mut impl Write) -> Result<()> {
        let sql = "SELECT bytes FROM uploads WHERE submission = ? ORDER BY part";
        self.read(|| self.each(sql, [id], |row| Ok(to.write_all(blob(row, 0)?)?)))
    }

    /// An entrant's, the newest first.
    pub fn submissions(&self, entrant: i64) -> Result<Vec<Submission>> {
        self.read(|| {
            self.all(
                &format!("SELECT {COLUMNS} FROM submissions WHERE entrant = ? ORDER BY id DESC"),
                [entrant],
                Submission::read,
            )
        })
    }

    pub fn submission(&self, id: i64) -> Result<Option<(Submission, Review)>> {
        let read = |row: &Row| {
            Ok((Submission::read(row)?, Review { build: row.get(8)?, check: row.get(9)? }))
        };
        self.read(|| {
            self.first(
                &format!("SELECT {COLUMNS}, build, checked FROM submissions WHERE id = ?"),
                [id],
                read,
            )
        })
    }

    /// What waits, in the order in which it will be taken: each entrant's oldest in turn, then each
    /// one's second, and so on. The uploads of a disqualified entrant are passed over.
    pub fn queue(&self, contest: &str) -> Result<Vec<Submission>> {
        let sql = format!(
            "SELECT {COLUMNS} FROM submissions JOIN entrants ON entrants.id = entrant
             WHERE contest = ? AND status = 'queued' AND disqualified IS NULL
             ORDER BY row_number() OVER (PARTITION BY entrant ORDER BY submissions.id), turn, submissions.id"
        );
        self.read(|| self.all(&sql, [contest], Submission::read))
    }

    /// Takes a submission out of the queue, and sends its entrant to the back. With a version it is
    /// accepted, and becomes the active one unless a later one is.
    pub fn decide(
        &self,
        submission: &Submission,
        version: Option<&str>,
        review: &Review,
    ) -> Result<()> {
        let Submission { id, entrant, .. } = *submission;
        self.transaction(|| {
            let sql = "UPDATE submissions SET status = iif(?1 IS NULL, 'refused', 'accepted'), version = ?1, build = ?2, checked = ?3 WHERE id = ?4";
            self.execute(sql, params![version, review.build, review.check, id])?;
            let sql = "UPDATE entrants SET turn = (SELECT max(turn) + 1 FROM entrants),
                       active = iif(?1 IS NULL, active, max(?2, coalesce(active, 0))) WHERE id = ?3";
            self.execute(sql, params![version, id, entrant]).map(drop)
        })
    }

    /// Puts a refused submission back in the queue.
    pub fn queue_again(&self, id: i64) -> Result<()> {
        let sql = "UPDATE submissions SET status = 'queued' WHERE id = ? AND status = 'refused'";
        self.transaction(|| self.execute(sql, [id]).map(drop))
    }
}
