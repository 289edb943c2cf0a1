use tetris_sdk::{Game, Order, Rng, Rules};

use super::model::inputs::{HALF, INPUTS, ROWS};
use super::model::network::{CERTAIN, risk};
use super::model::stack::drops;
use super::*;

fn setup() -> Setup {
    Setup::new(Rules::Research, SIDE, SIDE, Piece::tetrominoes()).unwrap()
}

/// Boards of every height and density, without full rows.
fn boards() -> impl Iterator<Item = Board> {
    let mut rng = Rng::new(1);
    (0..1000).map(move |_| {
        let (mut board, gaps) = (setup().empty_board(), 2 + rng.below(30));
        for column in 0..SIDE {
            let tallest = if rng.below(8) == 0 { 0 } else { gaps % (SIDE + 1) };
            for row in (SIDE - tallest + rng.below(3))..SIDE {
                board.set(row, column, rng.below(gaps) > 0);
            }
        }
        board.collapse_rows();
        board
    })
}

fn described(stack: &Stack, lane: usize) -> Group {
    let mut group = Group::EMPTY;
    group.set(lane, stack);
    group.describe();
    group
}

#[test]
fn drops_agree_with_the_referee() {
    for (board, piece) in boards().zip(Piece::tetrominoes().iter().cycle()) {
        let surface = Surface::new(&stack_of(&board));
        let ours = drops(piece).into_iter().map(|drop| (drop.placement, surface.after(&drop)));
        let referees = board.candidates(Rules::Research, piece).map(|candidate| {
            let after = (!candidate.tops_out()).then(|| {
                let mut after = board.clone();
                after.drop_piece(&candidate.shape, candidate.landing);
                stack_of(&after)
            });
            (candidate.placement, after)
        });
        assert_eq!(ours.collect::<Vec<_>>(), referees.collect::<Vec<_>>(), "{board}");
    }
}

#[test]
fn a_mirrored_board_swaps_the_inputs_of_its_halves() {
    for mut stack in boards().map(|board| stack_of(&board)) {
        let inputs = described(&stack, 0).inputs.map(|rows| usize::from(rows[0]));
        stack.0.reverse();
        let mirrored = described(&stack, 9).inputs.map(|rows| usize::from(rows[9]));
        assert!(inputs.iter().all(|&row| row < ROWS));
        assert_eq!(inputs[..HALF], mirrored[INPUTS - HALF..]);
        assert_eq!(inputs[HALF..INPUTS - HALF], mirrored[HALF..INPUTS - HALF]);
    }
}

#[test]
fn every_instruction_set_gives_the_same_log_risk() {
    let network = Network::new(&WEIGHTS.0);
    for (index, board) in boards().enumerate() {
        let (lane, stack) = (index % 16, stack_of(&board));
        let [portable, widest] = [Simd::Portable, Simd::available()]
            .map(|simd| Kernel::new(simd).log_risk(&network, &described(&stack, lane), lane));
        assert_eq!(portable, widest, "{board}");
    }
}

#[test]
fn risk_is_two_to_the_power_of_the_log_risk() {
    for log_risk in (-30 * BIT..=0).step_by(4099) {
        let exact = (f64::from(log_risk) / f64::from(BIT)).exp2();
        let ratio = risk(log_risk) as f64 / CERTAIN as f64 / exact;
        assert!((ratio - 1.0).abs() < 0.003, "{ratio} at {log_risk}");
    }
    assert_eq!(risk(i32::MAX), CERTAIN);
    assert!(risk(i32::MIN) > 0);
}

#[test]
fn a_placement_is_rated_unless_it_tops_out() {
    let mut learned = Learned::default();
    learned.init(&setup());
    for (seed, board) in (0..200).zip(boards()) {
        let game = Game::new(&setup(), &Order::Uniform, seed).resumed(board, Default::default());
        let view = game.view();
        for candidate in view.candidates() {
            assert_eq!(learned.rate(&view, candidate.placement).is_none(), candidate.tops_out());
        }
        let chosen = learned.place(&view);
        assert!(game.allows(chosen));
        let can_survive = view.candidates().any(|candidate| !candidate.tops_out());
        assert_eq!(learned.rate(&view, chosen).is_some(), can_survive);
    }
}

#[test]
fn the_weights_take_at_most_two_megabytes() {
    assert!(std::hint::black_box(&WEIGHTS).0.len() <= 2_000_000);
}
