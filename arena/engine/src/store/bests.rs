//! The best scores of games played by hand.

use anyhow::Result;
use rusqlite::params;
use tetris_sdk::Score;

use super::Store;
use super::rows::{self, nameless, now_after};
use crate::model::spec::Scenario;

impl Store {
    /// The best score in a scenario with these settings, whatever its name.
    pub fn personal_best(&self, scenario: &Scenario) -> Result<Option<Score>> {
        let sql = "SELECT points, pieces, rows, ticks FROM personal_bests WHERE scenario = ?
                   ORDER BY points DESC, played";
        self.read(|| self.first(sql, [nameless(scenario)], |row| rows::score(row, 0)))
    }

    /// Keeps the score if it has more points than the best so far, and says whether it has.
    pub fn offer_personal_best(&self, scenario: &Scenario, score: Score) -> Result<bool> {
        self.transaction(|| {
            if score.points <= self.personal_best(scenario)?.unwrap_or_default().points {
                return Ok(false);
            }
            let [points, pieces, rows, ticks] =
                [score.points, score.pieces, score.rows, score.ticks].map(u64::cast_signed);
            self.execute(
                "INSERT INTO personal_bests VALUES (?, ?, ?, ?, ?, ?)",
                params![nameless(scenario), now_after(None), points, pieces, rows, ticks],
            )?;
            Ok(true)
        })
    }
}
