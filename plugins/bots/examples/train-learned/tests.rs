use tetris_sdk::Rng;

use crate::learner::Learner;
use crate::lifetime::estimate;
use crate::model::inputs::Group;
use crate::model::network::{BIT, FILE_BYTES, Network};
use crate::model::search::Effort;
use crate::model::stack::{Stack, TYPES};
use crate::search;
use crate::train::{Settings, train};

#[test]
fn the_seed_decides_the_weights() {
    let weights = |seed| {
        let settings = Settings {
            seed,
            steps: 20,
            rate: 0.01,
            discount: 0.9,
            replays: 4,
            balance: 4.0,
            memory: 8,
        };
        train(&settings, search(Effort::DEFAULT), |_, _, _| {})
    };
    let first = weights(1);
    assert!(first == weights(1));
    assert!(first != weights(2));
}

#[test]
fn the_exported_network_gives_what_was_learned() {
    let mut learner = Learner::new(&mut Rng::new(1));
    let mut group = Group::EMPTY;
    let lessons = [([0; 10], -20.0), ([511, 3, 5, 0, 1, 1, 7, 127, 6, 1], -4.0)];
    for (lane, &(columns, _)) in lessons.iter().enumerate() {
        group.set(lane, &Stack(columns));
    }
    group.describe();
    for (lane, (_, target)) in lessons.iter().enumerate().cycle().take(400) {
        learner.learn(&group, lane, *target, 0.003);
    }
    let mut file: Box<[u8; FILE_BYTES]> = vec![0; FILE_BYTES].try_into().unwrap();
    learner.export(&mut file);
    for (lane, (_, target)) in lessons.into_iter().enumerate() {
        let log_risk = Network::new(&file).log_risk(&group, lane) as f32 / BIT as f32;
        assert!((log_risk - target).abs() < 0.5, "{log_risk} for {target}");
    }
}

/// A player that may only choose among the smoothest boards loses often enough to count its games.
#[test]
fn splitting_agrees_with_whole_games() {
    let network = Network::new(include_bytes!("../../src/learned/weights.bin"));
    let mut search = search(Effort { max_roughness: 0, dangers: [i32::MAX; 2], ..Effort::DEFAULT });
    let (mut rng, mut stack, mut lost) = (Rng::new(1), Stack::default(), 0);
    const PIECES: u64 = 30_000;
    for _ in 0..PIECES {
        let choice = search.choose(&network, &stack, rng.below(TYPES));
        lost += u32::from(choice.is_none());
        stack = choice.map(|choice| choice.after).unwrap_or_default();
    }
    let ratio =
        estimate(&mut search, &network, PIECES, 2).rows / (0.4 * PIECES as f64 / f64::from(lost));
    assert!(lost > 20 && (0.7..1.4).contains(&ratio), "{ratio} after {lost} games");
}
