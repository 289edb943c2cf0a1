//! A contestant's candidates in the order of its ratings.

use tetris_sdk::{Features, Game, Placement};

use super::{Landing, Pose};

pub type Ratings = Vec<(Placement, f64)>;

#[derive(Clone, Debug)]
pub struct Rated {
    /// From 1; equal ratings share a rank.
    pub rank: usize,
    pub landing: Landing,
    pub rating: f64,
    pub features: Features,
    pub is_played: bool,
}

/// One position's candidates, the best first.
#[derive(Clone, Debug, Default)]
pub struct Ranking(Vec<Rated>);

impl Ranking {
    /// Of candidates that land alike and are rated alike, only one is kept: the one that was
    /// played, or else the first.
    pub fn new(game: &Game, mut ratings: Ratings, played: Option<Landing>) -> Self {
        ratings.retain(|(_, rating)| !rating.is_nan());
        ratings.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("neither is NaN"));
        let (view, mut candidates) = (game.view(), Vec::<Rated>::new());
        for (placement, rating) in ratings {
            let found = view.board().candidate(view.setup().rules(), view.piece(), placement);
            let Some(found) = found else { continue };
            let pose = Pose { shape: found.shape, position: found.landing };
            let better = candidates.partition_point(|other| other.rating > rating);
            if candidates[better..].iter().all(|equal| equal.landing.pose != pose) {
                let played = played.filter(|played| {
                    played.pose == pose && candidates.iter().all(|other| !other.is_played)
                });
                let landing = played.unwrap_or(Landing { turns: placement.turns, pose });
                let (rank, features) = (better + 1, landing.features(game));
                let is_played = played.is_some();
                candidates.push(Rated { rank, landing, rating, features, is_played });
            }
        }
        Self(candidates)
    }

    /// The best few. The one that was played is among them, whatever its rank.
    pub fn best(&self, count: usize) -> Vec<&Rated> {
        let mut best: Vec<_> = self.0.iter().take(count).collect();
        let played = self.0.iter().skip(count).find(|rated| rated.is_played);
        if let Some((last, played)) = best.last_mut().zip(played) {
            *last = played;
        }
        best
    }
}

/// A rating or a feature, with as many digits as fit in `width` characters.
pub fn number(value: f64, width: usize) -> String {
    let fixed = (0..=4).rev().map(|decimals| match format!("{value:.decimals$}") {
        text if text.contains('.') => text.trim_end_matches('0').trim_end_matches('.').to_owned(),
        text => text,
    });
    let is_tiny = value != 0.0 && value.abs() < 1e-2;
    let scientific = (0..=3).rev().map(|decimals| format!("{value:.decimals$e}"));
    let mut forms = fixed.filter(|_| !is_tiny).chain(scientific);
    forms.find(|text| text.len() <= width).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use crate::model::record::Answer;
    use tetris_sdk::{Order, Rules, Setup};

    use super::*;

    #[test]
    fn duplicates_are_dropped_ties_share_a_rank_and_the_played_candidate_is_always_shown() {
        let setup = Setup::new(Rules::Homework, 5, 4, vec!["#".parse().unwrap()]).unwrap();
        let game = Game::new(&setup, &Order::Uniform, 1);
        let by_column = [1.0, 7.0, f64::NAN, 7.0, 2.0];
        let rate = |placement: Placement| (placement, by_column[placement.column]);
        let ratings = game.view().candidates().map(|found| rate(found.placement)).collect();
        let played = Landing::after(&game, &[Answer::Placement(Placement::default())]);
        let ranking = Ranking::new(&game, ratings, played);
        let best = |count| -> Vec<_> {
            let best = ranking.best(count).into_iter();
            best.map(|one| (one.rank, one.landing.pose.position.column, one.is_played)).collect()
        };
        assert_eq!(best(9), [(1, 1, false), (1, 3, false), (3, 4, false), (4, 0, true)]);
        assert_eq!(best(2), [(1, 1, false), (4, 0, true)]);
        assert_eq!(ranking.0[0].features.bumpiness, 2);
    }

    #[test]
    fn a_number_of_any_size_fits_its_column() {
        let values = [0.0, 120.0, 1.5, 1.0 / 3.0, -1234.5678, -1e300, 1.25e-9, f64::NEG_INFINITY];
        let expected = ["0", "120", "1.5", "0.3333", "-1234.57", "-1.0e300", "1.250e-9", "-inf"];
        assert_eq!(values.map(|value| number(value, 8)), expected);
    }
}
