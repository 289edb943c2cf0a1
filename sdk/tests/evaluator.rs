//! Every path of the vector evaluator against rating the candidates one at a time.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tetris_sdk::{
    Board, Candidate, Cells, Chooser, Evaluator, Feature, FeatureChooser, FeatureSet, Features,
    Game, Linear, Order, Piece, PieceIndex, PlacePlayer, Placement, Position, QualityPlayer, Rng,
    Rules, Score, Setup, Shape, Turn, Weights,
};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() }
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.below(choices.len())]
}

fn any_piece(rng: &mut Rng) -> Piece {
    let sparseness = 2 + rng.below(12);
    let mut cells = [(); 7].map(|()| [(); 7].map(|()| rng.below(sparseness) == 0));
    cells[rng.below(7)][rng.below(7)] = true;
    Piece::from_box(cells).unwrap()
}

/// The sizes lie on both sides of every limit at which the evaluator changes its ways.
fn any_setup(rng: &mut Rng) -> Setup {
    loop {
        let width = pick(rng, &[1, 2, 3, 4, 5, 7, 9, 9, 10, 10, 10, 11, 16, 17, 30, 31, 61, 256]);
        let height = pick(rng, &[1, 2, 4, 7, 10, 15, 16, 17, 20, 20, 31, 32, 33, 63, 64, 65, 256]);
        let pieces = match rng.below(4) {
            0 => Piece::pentominoes(),
            1 => (0..3).map(|_| any_piece(rng)).collect(),
            _ => Piece::tetrominoes(),
        };
        if let Ok(setup) = Setup::new(pick(rng, Rules::ALL), width, height, pieces) {
            return setup;
        }
    }
}

/// From nearly full rows with one shaft to scattered cells.
fn any_board(rng: &mut Rng, setup: &Setup) -> Board {
    let mut board = setup.empty_board();
    let most = pick(rng, &[4, 6, 14, 34, 70, 256]).min(setup.height());
    let stack = rng.below(most + 1);
    let (roughness, holes) = (pick(rng, &[1, 2, 5, 20]), pick(rng, &[2, 4, 20, 1000]));
    let shaft = rng.below(setup.width());
    let shaft = shaft..shaft + rng.below(4);
    for column in 0..setup.width() {
        let dip = rng.below(if shaft.contains(&column) { 20 } else { roughness });
        for level in 0..stack.saturating_sub(dip) {
            board.set(setup.height() - 1 - level, column, rng.below(holes) != 0);
        }
    }
    if rng.below(4) != 0 {
        board.collapse_rows();
    }
    board
}

/// Whole weights make ties, and huge ones make infinities and NaN.
fn any_weights(rng: &mut Rng) -> Weights {
    let scale = pick(rng, &[1.0, 1.0, 1.0, 0.37, 0.37, 1.3e-3, 7.7e20, 1e38, 1e-44]);
    let unused = 1 + rng.below(4);
    let mut weight =
        || if rng.below(unused) == 0 { (rng.below(7) as f32 - 3.0) * scale } else { 0.0 };
    Weights::new(Feature::ALL.iter().map(|&feature| (feature, weight())))
}

struct Plain(Weights);

impl QualityPlayer for Plain {
    fn compute_move_quality(
        &mut self,
        board: &Board,
        piece: &Shape,
        at: Position,
        _: Option<&Piece>,
    ) -> f64 {
        self.0.rate(&Features::after(board, piece, at)).into()
    }
}

/// Makes NaN equal to NaN.
fn comparable(rating: f32) -> Option<f32> {
    (!rating.is_nan()).then_some(rating)
}

/// The features as the manual words them, a cell at a time.
fn features_by_cell(board: &Board) -> [usize; 10] {
    let (width, height) = (board.width() as isize, board.height() as isize);
    let filled = |row: isize, column: isize| {
        !(0..width).contains(&column)
            || row == height
            || row >= 0 && board.is_filled(row as usize, column as usize)
    };
    let count = |test: &dyn Fn(isize, isize) -> bool, rows: isize, columns: isize| {
        (0..rows).map(|row| (0..columns).filter(|&column| test(row, column)).count()).sum()
    };
    let tops: Vec<isize> =
        (0..width).map(|c| (0..=height).find(|&r| filled(r, c)).unwrap()).collect();
    let is_hole = |r: isize, c: isize| !filled(r, c) && r > tops[c as usize];
    let lowest_holes: Vec<_> = (0..width).map(|c| (0..height).rfind(|&r| is_hole(r, c))).collect();
    let wells = (0..height).flat_map(|r| (0..width).map(move |c| (r, c)));
    let wells = wells.filter(|&(r, c)| filled(r, c - 1) && filled(r, c + 1));
    let steps: Vec<isize> = tops.windows(2).map(|pair| pair[0] - pair[1]).collect();
    [
        count(&|r, c| filled(r, c - 1) != filled(r, c), height, width + 1),
        count(&|r, c| filled(r - 1, c) != filled(r, c), height + 1, width),
        count(&is_hole, height, width),
        wells.map(|(r, c)| (r..height).take_while(|&r| !filled(r, c)).count()).sum(),
        count(&|r, c| filled(r, c) && lowest_holes[c as usize] > Some(r), height, width),
        (0..height).filter(|&r| (0..width).any(|c| is_hole(r, c))).count(),
        (-2..=2).filter(|step| steps.contains(step)).count(),
        tops.iter().map(|top| (height - top) as usize).max().unwrap(),
        tops.iter().map(|top| (height - top) as usize).sum(),
        steps.iter().map(|step| step.unsigned_abs()).sum(),
    ]
}

/// The case that has a kernel of its own: 9 or 10 columns, small pieces, and a stack around the
/// height at which a column no longer fits in a byte.
fn any_low_position(rng: &mut Rng) -> (Setup, Board) {
    let small_piece = |rng: &mut Rng| {
        let ([rows, columns], gaps) = ([(); 2].map(|()| 1 + rng.below(4)), 2 + rng.below(5));
        let mut cells = [[false; 7]; 7];
        for row in &mut cells[..rows] {
            row[..columns].fill_with(|| rng.below(gaps) != 0);
        }
        cells[0][0] = true;
        Piece::from_box(cells).unwrap()
    };
    let pieces = if rng.below(3) == 0 { vec![small_piece(rng)] } else { Piece::tetrominoes() };
    let (width, height) = (pick(rng, &[9, 10, 10]), pick(rng, &[5, 7, 8, 9, 10, 20, 20, 63, 64]));
    let setup = Setup::new(pick(rng, Rules::ALL), width, height, pieces).unwrap();
    let mut board = setup.empty_board();
    let (stack, holes) = (rng.below(height.min(9) + 1), pick(rng, &[2, 5, 20, 1000]));
    let (roughness, shaft) = (pick(rng, &[1, 1, 2, 6]), rng.below(width));
    let shaft = shaft..shaft + 1 + rng.below(3);
    for column in 0..width {
        let dip = rng.below(if shaft.contains(&column) { 8 } else { roughness });
        for level in 0..stack.saturating_sub(dip) {
            board.set(height - 1 - level, column, rng.below(holes) != 0);
        }
    }
    board.collapse_rows();
    (setup, board)
}

/// Compares the batches and the ratings of every path with measuring one candidate at a time.
fn check_batches(rng: &mut Rng, setup: &Setup, board: &Board) -> Result<(), TestCaseError> {
    let game = Game::new(setup, &Order::Uniform, rng.next_u64());
    let game = game.resumed(board.clone(), Score::default());
    let (view, mut expected) = (game.view(), Vec::new());
    for it in view.candidates().filter(|candidate| !candidate.tops_out()) {
        let look = |it: &Candidate| (it.placement.column, it.shape);
        if !expected.iter().any(|(earlier, _, _)| look(earlier) == look(&it)) {
            let mut after = board.clone();
            after.drop_piece(&it.shape, it.landing);
            let heights: Vec<_> = after.heights().map(|height| height as u32).collect();
            expected.push((it, Features::after(board, &it.shape, it.landing), heights));
        }
    }
    let (weights, some) = (any_weights(rng), pick(rng, Feature::ALL));
    let doubling = if some == Feature::LandingHeight { 2.0 } else { 1.0 };
    for (name, mut evaluator) in Evaluator::each_path(setup) {
        let batch = evaluator.batch(board, view.piece_index(), FeatureSet::NONE.with(some));
        let counts = expected.iter().map(|(_, features, _)| (doubling * features.get(some)) as u32);
        prop_assert_eq!(batch.counts(some), counts.collect::<Vec<_>>(), "{} of {}", some, name);

        let batch = evaluator.batch(board, view.piece_index(), FeatureSet::ALL.with_heights());
        prop_assert_eq!(batch.len(), expected.len());
        for (index, expected) in expected.iter().enumerate() {
            let heights = (0..board.width()).map(|column| batch.heights(column)[index]).collect();
            let found = (batch.candidate(index), batch.features(index), heights);
            prop_assert_eq!(&found, expected, "{} on {:?}", name, board);
        }

        let rated = evaluator.rate_all(board, view.piece_index(), &weights);
        let rated: Vec<_> = rated.map(|it| (it.landing, comparable(it.rating))).collect();
        let plain = expected.iter().map(|it| (it.0.landing, comparable(weights.rate(&it.1))));
        prop_assert_eq!(rated, plain.collect::<Vec<_>>(), "{} on {:?}", name, board);
    }
    let choice = Chooser(Plain(weights)).place(&view);
    prop_assert_eq!(Linear::new(weights).place(&view), choice);
    let rate = |features: &Features| weights.rate(features).into();
    prop_assert_eq!(FeatureChooser::default().choose(&view, rate), choice);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(5000))]

    #[test]
    fn every_path_measures_a_low_stack_as_the_plain_code_does(seed: u64) {
        let rng = &mut Rng::new(seed);
        let (setup, board) = any_low_position(rng);
        check_batches(rng, &setup, &board)?;
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn every_path_gives_a_batch_of_the_plain_features(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let mut board = any_board(rng, &setup);
        board.collapse_rows();
        check_batches(rng, &setup, &board)?;
    }

    #[test]
    fn every_path_rates_and_chooses_as_the_chooser_does(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let mut paths = Evaluator::each_path(&setup);
        for _ in 0..if setup.width() > 31 { 1 } else { 6 } {
            let (board, weights) = (any_board(rng, &setup), any_weights(rng));
            let game = Game::new(&setup, &Order::Uniform, rng.next_u64());
            let game = game.resumed(board.clone(), Score::default());
            let (view, mut seen) = (game.view(), Vec::new());
            let mut expected = Vec::new();
            for candidate in view.candidates().filter(|candidate| !candidate.tops_out()) {
                if !seen.contains(&(candidate.placement.column, candidate.shape)) {
                    seen.push((candidate.placement.column, candidate.shape));
                    let features = Features::after(&board, &candidate.shape, candidate.position);
                    expected.push((candidate.placement, candidate.landing, comparable(weights.rate(&features))));
                }
            }
            let choice = Chooser(Plain(weights)).place(&view);
            prop_assert_eq!(Linear::new(weights).place(&view), choice);
            for (name, evaluator) in &mut paths {
                let all = evaluator.rate_all(&board, view.piece_index(), &weights);
                let all: Vec<_> = all.map(|it| (it.placement, it.landing, comparable(it.rating))).collect();
                prop_assert_eq!(&all, &expected, "{} with {:?} on {:?}", name, weights, board);
                let best = evaluator.best(&board, view.piece_index(), &weights);
                prop_assert_eq!(best.map(|best| best.placement), (!all.is_empty()).then_some(choice), "{}", name);
            }
        }
    }

    #[test]
    fn the_candidates_are_the_placements_that_lead_somewhere(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let (board, rules, piece) = (any_board(rng, &setup), setup.rules(), pick(rng, setup.pieces()));
        let mut expected = Vec::new();
        for turns in Turn::ALL {
            for column in 0..=setup.width() {
                let at = |turns| board.candidate(rules, &piece, Placement::new(turns, column));
                let is_twin = |&earlier: &Turn| piece.shape(earlier) == piece.shape(turns) && at(earlier).is_some();
                if rules == Rules::Homework || !Turn::ALL[..turns.get()].iter().any(is_twin) {
                    expected.extend(at(turns));
                }
            }
        }
        prop_assert_eq!(board.candidates(rules, &piece).collect::<Vec<_>>(), expected);
    }
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_features_are_as_defined(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let board = any_board(rng, &setup);
        let features = Features::of(&board);
        prop_assert_eq!(board.has_holes(), features.holes > 0);
        let found: Vec<_> = Feature::ALL[2..12].iter().map(|&feature| features.get(feature) as usize).collect();
        prop_assert_eq!(found, features_by_cell(&board), "{:?}", board);
    }

    #[test]
    fn the_features_after_a_move_are_those_of_the_board_that_it_leaves(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let (mut board, piece) = (any_board(rng, &setup), pick(rng, setup.pieces()));
        board.collapse_rows();
        for candidate in board.candidates(setup.rules(), &piece).filter(|it| !it.tops_out()).take(40) {
            let (shape, mut after) = (candidate.shape, board.clone());
            after.add_piece(&shape, candidate.landing);
            let is_full = |row| (0..board.width()).all(|column| after.is_filled(row, column));
            let top = candidate.landing.row as usize;
            let own_cells = shape.cells().filter(|&(row, _)| is_full(top + row)).count();
            let cleared = after.collapse_rows();
            let mut expected = Features::of(&after);
            expected.landing_height = (board.height() - top) as f64 - (shape.height() + 1) as f64 / 2.0;
            (expected.rows_cleared, expected.eroded_cells) = (cleared as u32, (cleared * own_cells) as u32);
            prop_assert_eq!(Features::after(&board, &shape, candidate.position), expected, "{:?}", board);
        }
    }

    #[test]
    fn a_board_survives_the_trip_through_cells(seed: u64) {
        let rng = &mut Rng::new(seed);
        let setup = any_setup(rng);
        let (board, mut read, mut cells) = (any_board(rng, &setup), any_board(rng, &setup), Cells::empty());
        cells.fill(&board, PieceIndex::new(rng.below(128)).unwrap());
        cells.read_into(&mut read);
        prop_assert_eq!(read, board);
    }
}

#[test]
fn a_move_has_its_height_and_its_eroded_cells() {
    let (board, ell): (Board, Piece) =
        ("..../..../#.##/##.#".parse().unwrap(), "##/#.".parse().unwrap());
    let features = Features::after(&board, ell.shape(Turn::NONE), Position::new(0, 1));
    assert_eq!(
        (features.landing_height, features.rows_cleared, features.eroded_cells),
        (1.5, 1, 1)
    );
    assert_eq!((features.holes, features.max_height), (1, 2));
}

#[test]
fn one_controller_serves_one_setup_after_another() {
    let weights = Weights::new([(Feature::LandingHeight, -1.0), (Feature::Holes, -4.0)]);
    let mut linear = Linear::new(weights);
    for (width, pieces) in
        [(10, Piece::tetrominoes()), (10, Piece::pentominoes()), (6, Piece::tetrominoes())]
    {
        let setup = Setup::new(Rules::Challenge, width, 20, pieces).unwrap();
        let game = Game::new(&setup, &Order::Uniform, 1).with_max_pieces(200);
        assert_eq!(game.clone().play(&mut linear), game.clone().play(&mut Chooser(Plain(weights))));
    }
}
