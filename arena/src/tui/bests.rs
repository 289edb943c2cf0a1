//! The personal best in one scenario. The result file is not made until there is one to keep.

use std::path::PathBuf;

use anyhow::Result;
use tetris_engine::model::spec::Scenario;
use tetris_engine::store::Store;
use tetris_sdk::Score;

pub struct Bests {
    db: PathBuf,
    scenario: Scenario,
    pub points: u64,
    /// Whether this game has set it.
    pub is_new: bool,
    /// A file that cannot be written is no reason to stop a game.
    pub failure: Option<anyhow::Error>,
}

impl Bests {
    pub fn read(db: PathBuf, scenario: &Scenario) -> Result<Self> {
        // No clock runs for a person.
        let scenario = scenario.untimed();
        let best = Store::open_if_any(&db)?.map(|store| store.personal_best(&scenario));
        let points = best.transpose()?.flatten().unwrap_or_default().points;
        Ok(Self { db, scenario, points, is_new: false, failure: None })
    }

    pub fn offer(&mut self, score: Score) {
        if score.points > self.points {
            (self.points, self.is_new) = (score.points, true);
            let keep = |store: Store| {
                store.offer_personal_best(&self.scenario, score)?;
                store.flush()
            };
            self.failure = Store::open(&self.db, crate::console::host()).and_then(keep).err();
        }
    }
}
