//! The builtins under the SDK's referee, where millions of pieces take seconds.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tetris_bots::{Bcts, Champion, Dellacherie, Dt10, Dt20, Learned};
use tetris_sdk::abi::RawPlayer;
use tetris_sdk::{Board, End, Game, Order, Piece, PlacePlayer, Rng, Rules, Score, Setup};

fn setup(rules: Rules, width: usize, height: usize) -> Setup {
    Setup::new(rules, width, height, Piece::tetrominoes()).unwrap()
}

/// The mean rows under `research` on 10x10 over the seeds 1 to 1000.
fn mean_rows<P: PlacePlayer + Default>() -> f64 {
    let setup = setup(Rules::Research, 10, 10);
    let rows = |seed| Game::new(&setup, &Order::Uniform, seed).play(&mut P::default()).rows;
    (1..=1000).map(rows).sum::<u64>() as f64 / 1000.0
}

/// Fractional weights are rounded, so a tie may break another way than in the program that gave
/// the figure.
#[track_caller]
fn assert_within_three_errors(mean: f64, figure: f64, error: f64) {
    assert!((mean - figure).abs() <= 3.0 * error, "{mean} rows, against {figure} ± {error}");
}

#[test]
fn dellacherie_averages_exactly_its_figure() {
    assert_eq!(mean_rows::<Dellacherie>().round(), 2215.0);
}

#[test]
fn bcts_reproduces_its_figure() {
    assert_within_three_errors(mean_rows::<Bcts>(), 3842.0, 117.0);
}

#[test]
fn dt10_reproduces_its_figure() {
    assert_within_three_errors(mean_rows::<Dt10>(), 4903.0, 155.0);
}

#[test]
fn dt20_reproduces_its_figure() {
    assert_within_three_errors(mean_rows::<Dt20>(), 4426.0, 144.0);
}

fn learned_game(setup: &Setup, seed: u64, max_pieces: u64) -> Game {
    let mut game = Game::new(setup, &Order::Uniform, seed).with_max_pieces(max_pieces);
    game.play(&mut Learned::default());
    game
}

/// `dt10` would lose about eight games in this many pieces. The board pins every choice, so it must
/// be the same on every processor, and changes only with the builtin's revision.
#[test]
fn learned_outlasts_dt10_and_plays_the_same_game_everywhere() {
    let game = learned_game(&setup(Rules::Research, 10, 10), 1, 100_000);
    assert_eq!(game.end(), Some(End::PieceLimit));
    let columns: Vec<u64> = (0..10).map(|column| game.board().column_bits(column)[0]).collect();
    assert_eq!(columns, [1, 1, 1, 1, 0, 0, 1, 3, 3, 1]);
}

#[test]
fn learned_knows_the_tetrominoes_in_any_order_and_turn() {
    let drawings = ["#./#./##", "#/#/#/#", "###/.#.", "#./##/.#", "##/##", ".#/.#/##", "##./.##"];
    let pieces = drawings.iter().map(|drawing| drawing.parse().unwrap()).collect();
    let setup = Setup::new(Rules::Research, 10, 10, pieces).unwrap();
    // `dt10` would survive one of these games in five.
    for seed in 1..=5 {
        assert_eq!(learned_game(&setup, seed, 20_000).end(), Some(End::PieceLimit));
    }
}

#[test]
fn learned_plays_as_dt10_where_it_was_not_trained() {
    let research = |pieces| Setup::new(Rules::Research, 10, 10, pieces).unwrap();
    let mut repeated = Piece::tetrominoes();
    repeated[0] = repeated[1];
    for setup in [
        setup(Rules::Research, 10, 11),
        setup(Rules::Research, 9, 10),
        setup(Rules::Homework, 10, 10),
        setup(Rules::Challenge, 10, 10),
        research(Piece::pentominoes()),
        research(Piece::tetrominoes()[..6].to_vec()),
        research(repeated),
    ] {
        let mut theirs = Game::new(&setup, &Order::Uniform, 1).with_max_pieces(300);
        theirs.play(&mut Dt10::default());
        let ours = learned_game(&setup, 1, 300);
        assert_eq!((ours.score(), ours.board()), (theirs.score(), theirs.board()), "{setup:?}");
    }
}

/// The champion's and Dellacherie's totals over the same games.
fn duel(setup: &Setup, games: u64, max_pieces: u64) -> [u64; 2] {
    (1..=games).fold([0, 0], |[champion, dellacherie], seed| {
        let mut game = Game::new(setup, &Order::Uniform, seed).with_max_pieces(max_pieces);
        let theirs = game.clone().play(&mut Dellacherie::default()).points;
        [champion + game.play_raw(&mut Champion::default()).points, dellacherie + theirs]
    })
}

#[test]
fn the_champion_survives_the_standard_game_and_scores_well() {
    let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 1);
    let Score { points, pieces, ticks, .. } =
        game.with_max_pieces(500_000).play_raw(&mut Champion::default());
    assert_eq!(pieces, 500_000);
    assert!(points > 67 * pieces, "{points} points");
    assert!(ticks < 2_600_000, "{ticks} ticks");
}

#[test]
fn the_champion_outlasts_dellacherie_where_games_are_short() {
    let pentominoes = Setup::new(Rules::Challenge, 10, 20, Piece::pentominoes()).unwrap();
    let short = Rules::ALL.iter().map(|&rules| setup(rules, 10, 6));
    for setup in short.chain([pentominoes, setup(Rules::Challenge, 5, 12)]) {
        let [champion, dellacherie] = duel(&setup, 10, 1000);
        assert!(champion > dellacherie, "{champion} against {dellacherie} on {setup:?}");
    }
}

#[test]
fn the_champion_outscores_dellacherie_piece_for_piece_on_a_large_board() {
    let [champion, dellacherie] = duel(&setup(Rules::Challenge, 40, 60), 1, 20_000);
    assert!(champion > dellacherie, "{champion} against {dellacherie}");
}

#[test]
fn the_champion_takes_over_a_game_in_progress() {
    let rows = "..........\n".repeat(10) + "##.####.##\n####.#####\n".repeat(5).as_str();
    let board: Board = rows.parse().unwrap();
    let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Uniform, 1);
    let mut game = game.resumed(board, Score::default()).with_max_pieces(1000);
    assert_eq!(game.play_raw(&mut Champion::default()).pieces, 1000);
}

/// The tables hand the game over at every height, and take it back.
#[test]
fn the_champion_survives_with_any_table_height() {
    for (seed, table_height) in (1..).zip(["0", "1", "4", "11", "99"]) {
        let mut champion = Champion::default();
        champion.configure("table_height", table_height).unwrap();
        let game = Game::new(&setup(Rules::Challenge, 10, 19 + seed), &Order::Uniform, seed as u64);
        assert_eq!(game.with_max_pieces(10_000).play_raw(&mut champion).pieces, 10_000);
    }
}

#[test]
fn the_champion_slides_under_an_overhang_to_save_itself() {
    let setup = Setup::new(Rules::Challenge, 4, 2, vec!["#".parse().unwrap()]).unwrap();
    let board: Board = "##../#..#".parse().unwrap();
    let game = Game::new(&setup, &Order::Uniform, 1).resumed(board, Score::default());
    let mut game = game.with_max_pieces(1);
    game.play_raw(&mut Champion::default());
    assert_eq!(game.board(), &"##../##.#".parse().unwrap());
}

fn any_piece(rng: &mut Rng) -> Piece {
    let (side, mut cells) = (1 + rng.below(7), [[false; 7]; 7]);
    let (top, left) = (rng.below(8 - side), rng.below(8 - side));
    (0..=rng.below(6)).for_each(|_| cells[top + rng.below(side)][left + rng.below(side)] = true);
    Piece::from_box(cells).unwrap()
}

proptest! {
    #![proptest_config(Config {
        cases: 400,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn the_champion_plays_legally_anywhere_with_any_params(seed: u64) {
        let rng = &mut Rng::new(seed);
        let mut side = || [1, 2, 3, 4, 6, 8, 10, 13, 20, 24, 70, 256][rng.below(12)];
        let (width, height) = (side(), side());
        let pieces = match rng.below(3) {
            0 => Piece::tetrominoes(),
            _ => (0..=rng.below(4)).map(|_| any_piece(rng)).collect(),
        };
        let Ok(setup) = Setup::new(Rules::ALL[rng.below(3)], width, height, pieces) else { return Ok(()) };
        let mut champion = Champion::default();
        for (key, _) in (tetris_bots::find("champion").unwrap().numeric_params)() {
            if rng.below(20) == 0 {
                champion.configure(key, ["0", "-1e38", "1e38", "7", "2.5"][rng.below(5)]).unwrap();
            }
        }
        let mut game = Game::new(&setup, &Order::Uniform, seed).with_max_pieces(400 / width.max(10) as u64);
        game.play_raw(&mut champion);
        prop_assert!(matches!(game.end(), Some(End::ToppedOut | End::PieceLimit)));
    }
}
