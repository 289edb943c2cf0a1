//! Keeps a second copy of a contestant at the piece that a lane shows.

use tetris_engine::model::record::Snapshot;
use tetris_engine::position::Landing;
use tetris_engine::position::ranking::Ranking;
use tetris_engine::runner::Job;

use super::lane::Lane;
use super::printed::Output;
use super::scene::Scene;
use super::twin::{Reply, Topic, Twin};

/// A contestant that has rated none of this many positions is not asked for ratings again.
const MAX_TRIES: u32 = 3;

/// What the copy has said about one position.
#[derive(Clone, Debug)]
pub struct Analysis {
    pub scene: Scene,
    pub ranking: Ranking,
    pub output: Option<Output>,
}

impl Analysis {
    pub fn is_of(&self, scene: &Scene) -> bool {
        self.scene.game.score() == scene.game.score() && self.scene.stack == scene.stack
    }
}

/// It follows as fast as the contestant replies, and skips the pieces in between.
pub struct Follower {
    twin: Twin,
    /// The position that the copy is busy with, and where its piece landed.
    asked: Option<(Scene, Option<Landing>)>,
    latest: Option<Analysis>,
    /// False until the contestant has shown that it rates, if that is the topic.
    is_useful: bool,
    replies: u32,
}

impl Follower {
    pub fn new(job: Job, topic: Topic) -> Self {
        let (twin, is_useful) = (Twin::start(job, topic), topic == Topic::Output);
        Self { twin, asked: None, latest: None, is_useful, replies: 0 }
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some()
    }

    /// It may be of an earlier piece.
    pub fn latest(&self) -> Option<&Analysis> {
        self.latest.as_ref().filter(|_| self.is_useful)
    }

    pub fn follow(&mut self, lane: &Lane) {
        if let Some(Reply { ratings, output }) = self.twin.reply()
            && let Some((scene, played)) = self.asked.take()
        {
            self.is_useful |= !ratings.is_empty();
            self.replies = self.replies.saturating_add(1);
            let ranking = Ranking::new(&scene.game, ratings, played);
            self.latest = Some(Analysis { scene, ranking, output });
        }
        let scene = lane.scene();
        let is_known = self.latest.as_ref().is_some_and(|latest| latest.is_of(scene));
        let can_ask = (self.is_useful || self.replies < MAX_TRIES) && scene.game.end().is_none();
        if self.asked.is_none() && !is_known && can_ask && lane.frames(scene.piece()) > 0 {
            self.twin.ask(Snapshot::from_game(&scene.game));
            self.asked = Some((scene.clone(), lane.landing()));
        }
    }
}
