use std::io::Read;

use proptest::prelude::*;
use tetris_sdk::{PlacePlayer, Rules};

use super::*;
use crate::model::spec::{RecordMode, Scenario};

/// A game of `dellacherie`: its scenario, its last state, its record, and whether that is whole.
fn recorded(rules: Rules, pieces: u64, mode: RecordMode) -> (Scenario, Game, Vec<u8>, bool) {
    let scenario = Scenario { max_pieces: Some(pieces), ..Scenario::standard(rules) };
    let (mut game, mut player) = (scenario.game(1), tetris_bots::Dellacherie::default());
    let (mut recorder, mut goal) = (Recorder::new(mode, &game).unwrap(), Placement::default());
    player.init(&scenario.setup);
    while game.end().is_none() {
        if game.view().is_new_piece() {
            goal = player.place(&game.view());
        }
        let answer = match rules {
            Rules::Challenge => Answer::Move(game.view().falling().steer(goal)),
            _ => Answer::Placement(goal),
        };
        answer.apply(&mut game);
        recorder.push(answer, &game).unwrap();
    }
    let (mut record, mut bytes) = (recorder.finish().unwrap(), Vec::new());
    record.reader().unwrap().read_to_end(&mut bytes).unwrap();
    (scenario, game, bytes, record.is_whole())
}

/// The last state, and how often the record skipped.
fn replayed(scenario: &Scenario, bytes: &[u8]) -> io::Result<(Snapshot, usize)> {
    let (mut replay, mut skips) = (Replay::new(scenario, 1, bytes)?, 0);
    while let Some(step) = replay.step()? {
        skips += usize::from(step == Step::Skip);
    }
    Ok((Snapshot::from_game(replay.game()), skips))
}

#[test]
fn a_record_replays_to_its_games_last_state() {
    for &rules in Rules::ALL {
        for pieces in [1, 99, 100, 101, 200, 299, 300, 301, 1234] {
            for mode in [RecordMode::Ends, RecordMode::Full] {
                let (scenario, game, bytes, is_whole) = recorded(rules, pieces, mode);
                assert_eq!(
                    is_whole,
                    mode == RecordMode::Full || pieces < 300,
                    "{rules}, {pieces}, {mode:?}"
                );
                assert_eq!(
                    replayed(&scenario, &bytes).unwrap(),
                    (Snapshot::from_game(&game), usize::from(!is_whole))
                );
            }
        }
    }
}

#[test]
fn a_full_record_takes_at_most_three_bytes_a_piece_and_the_ends_stay_small() {
    for &rules in Rules::ALL {
        assert!(recorded(rules, 3000, RecordMode::Full).2.len() <= 9000, "{rules}");
        assert!(recorded(rules, 3099, RecordMode::Ends).2.len() <= 700, "{rules}");
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(64))]

    #[test]
    fn a_damaged_record_is_an_error_or_a_legal_game(rules in 0..3usize, changes in prop::collection::vec(any::<(usize, u8)>(), 40)) {
        let (scenario, _, bytes, _) = recorded(Rules::ALL[rules], 310, RecordMode::Ends);
        for (at, byte) in changes {
            let mut damaged = bytes.clone();
            damaged[at % bytes.len()] = byte;
            if let Err(error) = replayed(&scenario, &damaged) {
                prop_assert!(matches!(error.kind(), io::ErrorKind::InvalidData | io::ErrorKind::UnexpectedEof));
            }
        }
    }
}
