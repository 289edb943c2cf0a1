//! Chooses who meets whom on a versus ladder.

use tetris_engine::model::results::Results;
use tetris_engine::model::spec::{Match, Ranking};
use tetris_engine::standings::{MEAN_RATING, Standings};

/// How many of the other active versions each one meets at least.
const OPPONENTS: usize = 6;

/// The part of a round robin whose pairings have all their games.
pub fn played_part(round_robin: &Match, missing: &[bool]) -> Match {
    let mut is_whole = vec![true; round_robin.pairings.len()];
    for index in (0..missing.len()).filter(|&index| missing[index]) {
        is_whole[index % round_robin.round_size() / 2] = false;
    }
    let pairings = round_robin.pairings.iter().zip(is_whole).filter(|pair| pair.1);
    Match { pairings: pairings.map(|(pairing, _)| *pairing).collect(), ..round_robin.clone() }
}

/// The next two to meet: the contestant with the fewest opponents, and the nearest in rating that it
/// has not met. Its rating moves with each pairing, and so its opponents come closer to its strength.
pub fn next_pairing(played: &Results, can_play: impl Fn(usize) -> bool) -> Option<[usize; 2]> {
    let of = &played.of;
    let (mut met, mut ratings) =
        (vec![Vec::new(); of.contestants.len()], vec![0.0; of.contestants.len()]);
    for &[a, b] in &of.pairings {
        met[a].push(b);
        met[b].push(a);
    }
    for row in Standings::new(played).overall.rows {
        ratings[row.index] = row.score(Ranking::Rating).mean.unwrap_or(MEAN_RATING);
    }
    let mut waiting: Vec<_> = (0..met.len()).filter(|&index| can_play(index)).collect();
    waiting.sort_by_key(|&index| met[index].len());
    waiting.iter().take_while(|&&own| met[own].len() < OPPONENTS).find_map(|&own| {
        let distance = |other: &&usize| (ratings[**other] - ratings[own]).abs();
        let others = waiting.iter().filter(|&&other| other != own && !met[own].contains(&other));
        others.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|&other| [own, other])
    })
}
