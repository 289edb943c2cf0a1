//! The best few candidates of the piece that is shown, with their ratings and features.

use tetris_engine::model::record::Snapshot;
use tetris_engine::runner::Job;
use tetris_sdk::{Features, Placement};

use super::lane::Lane;
use super::rater::{Rater, Ratings};
use super::scene::{Pose, Scene};

/// A contestant that has rated none of this many positions is asked no more.
const TRIES: u32 = 3;

#[derive(Clone, Debug)]
pub struct Rated {
    /// From 1; equal ratings share a rank.
    pub rank: usize,
    pub placement: Placement,
    pub landing: Pose,
    pub rating: f64,
    pub features: Features,
    pub is_played: bool,
}

/// One position's candidates, the best first.
#[derive(Clone, Debug)]
pub struct Ranking {
    pub scene: Scene,
    pub candidates: Vec<Rated>,
}

impl Ranking {
    /// Of candidates that land alike and are rated alike, only the first is kept.
    fn new(scene: Scene, mut ratings: Ratings, played: Option<Pose>) -> Self {
        ratings.retain(|(_, rating)| !rating.is_nan());
        ratings.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("neither is NaN"));
        let (view, mut candidates) = (scene.game.view(), Vec::<Rated>::new());
        for (placement, rating) in ratings {
            let found = view.board().candidate(view.setup().rules(), view.piece(), placement);
            let Some(found) = found else { continue };
            let landing = Pose { shape: found.shape, position: found.landing };
            let better = candidates.partition_point(|other| other.rating > rating);
            if candidates[better..].iter().all(|equal| equal.landing != landing) {
                let features = Features::after(view.board(), &found.shape, found.position);
                let is_played =
                    Some(landing) == played && candidates.iter().all(|other| !other.is_played);
                let rank = better + 1;
                candidates.push(Rated { rank, placement, landing, rating, features, is_played });
            }
        }
        Self { scene, candidates }
    }

    pub fn is_of(&self, scene: &Scene) -> bool {
        self.scene.game.score() == scene.game.score() && self.scene.stack == scene.stack
    }

    /// The best few. The one that was played is among them, whatever its rank.
    pub fn best(&self, count: usize) -> Vec<&Rated> {
        let mut best: Vec<_> = self.candidates.iter().take(count).collect();
        let played = self.candidates.iter().skip(count).find(|rated| rated.is_played);
        if let Some((last, played)) = best.last_mut().zip(played) {
            *last = played;
        }
        best
    }
}

/// Keeps a ranking up with a lane, as fast as the contestant replies.
pub struct Ranker {
    rater: Rater,
    /// The position that the rater is busy with, and where its piece landed.
    asked: Option<(Scene, Option<Pose>)>,
    latest: Option<Ranking>,
    has_rated: bool,
    replies: u32,
}

impl Ranker {
    pub fn new(job: Job) -> Self {
        Self { rater: Rater::start(job), asked: None, latest: None, has_rated: false, replies: 0 }
    }

    pub fn is_waiting(&self) -> bool {
        self.asked.is_some()
    }

    /// `None` until the contestant has rated something. It may be of an earlier piece.
    pub fn latest(&self) -> Option<&Ranking> {
        self.latest.as_ref().filter(|_| self.has_rated)
    }

    pub fn follow(&mut self, lane: &Lane) {
        if let Some(ratings) = self.rater.reply()
            && let Some((scene, played)) = self.asked.take()
        {
            self.has_rated |= !ratings.is_empty();
            self.replies = self.replies.saturating_add(1);
            self.latest = Some(Ranking::new(scene, ratings, played));
        }
        let scene = lane.scene();
        let is_known = self.latest.as_ref().is_some_and(|latest| latest.is_of(scene));
        let can_rate = (self.has_rated || self.replies < TRIES) && scene.game.end().is_none();
        if self.asked.is_none() && !is_known && can_rate && lane.frames(scene.piece()) > 0 {
            self.rater.ask(Snapshot::of(&scene.game));
            self.asked = Some((scene.clone(), lane.landing()));
        }
    }
}

#[cfg(test)]
mod tests {
    use tetris_sdk::{Game, Order, Position, Rules, Setup};

    use super::*;

    #[test]
    fn twins_are_dropped_ties_share_a_rank_and_the_played_candidate_is_always_shown() {
        let setup = Setup::new(Rules::Homework, 5, 4, vec!["#".parse().unwrap()]).unwrap();
        let scene = Scene::of(Game::new(&setup, &Order::Uniform, 1));
        let by_column = [1.0, 7.0, f64::NAN, 7.0, 2.0];
        let rate = |placement: Placement| (placement, by_column[placement.column]);
        let ratings = scene.game.view().candidates().map(|found| rate(found.placement)).collect();
        let dot = Pose::of(&scene.game, scene.game.view().falling());
        let played = Pose { position: Position::new(3, 0), ..dot };
        let ranking = Ranking::new(scene, ratings, Some(played));
        let best = |count| -> Vec<_> {
            let best = ranking.best(count).into_iter();
            best.map(|one| (one.rank, one.placement.column, one.is_played)).collect()
        };
        assert_eq!(best(9), [(1, 1, false), (1, 3, false), (3, 4, false), (4, 0, true)]);
        assert_eq!(best(2), [(1, 1, false), (4, 0, true)]);
        assert_eq!(ranking.candidates[0].features.bumpiness, 2);
    }
}
