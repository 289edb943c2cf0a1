//! Candidates against brute force, and the chooser's rulings.

use tetris_sdk::{
    Board, Chooser, Game, Order, Piece, PlacePlayer, Placement, Position, QualityPlayer, Rules,
    Score, Setup, Shape, Turn, is_legal_position,
};

use crate::arbitrary::{self, for_seeds, pick};
use crate::plain::{Active, Grid};

/// Where a placement locks, if it is legal and the piece gets there.
fn plain_landing(grid: &Grid, rules: Rules, piece: &Piece, goal: Placement) -> Option<Active> {
    let (turns, column) = (goal.turns.get(), goal.column as i32);
    let start =
        Active::of(piece).turned(turns).at(if rules == Rules::Homework { 0 } else { -7 }, column);
    if !grid.fits(&start) {
        return None;
    }
    if rules != Rules::Challenge {
        return Some(grid.fall(start));
    }
    grid.piloted(piece, turns, column)
        .pop()
        .filter(|end| (end.turns, end.left()) == (turns, column))
}

#[test]
fn the_candidates_are_the_placements_that_get_there() {
    for_seeds(900, |rng| {
        let (rules, (width, height)) = (pick(rng, Rules::ALL), arbitrary::size(rng));
        let board = arbitrary::board(rng, (width.min(66), height));
        let (grid, piece) = (Grid::of(&board), arbitrary::piece(rng, board.width()));
        let mut expected: Vec<(Placement, Position)> = Vec::new();
        for turns in Turn::ALL {
            for column in 0..=board.width() {
                let goal = Placement::new(turns, column);
                let landing = plain_landing(&grid, rules, &piece, goal);
                let landing = landing.map(|landing| landing.to_falling().position);
                assert_eq!(
                    board.candidate(rules, &piece, goal).map(|found| found.landing),
                    landing
                );
                let repeats = expected.iter().any(|(earlier, _)| {
                    earlier.column == column && piece.shape(earlier.turns) == piece.shape(turns)
                });
                if rules == Rules::Homework || !repeats {
                    expected.extend(landing.map(|landing| (goal, landing)));
                }
            }
        }
        let found: Vec<_> = board.candidates(rules, &piece).collect();
        assert_eq!(
            found.iter().map(|one| (one.placement, one.landing)).collect::<Vec<_>>(),
            expected
        );
        assert!(rules == Rules::Homework || !found.is_empty());
        for candidate in found {
            let (shape, position) = (&candidate.shape, candidate.position);
            assert_eq!(shape, piece.shape(candidate.placement.turns));
            assert_eq!(board.landing(shape, position), candidate.landing);
            assert_eq!(is_legal_position(&board, shape, position), !candidate.tops_out());
        }
    });
}

/// Gives these ratings in turn, and notes what it was asked.
struct Scripted(Vec<f64>, Vec<(String, Position)>);

impl QualityPlayer for Scripted {
    fn compute_move_quality(
        &mut self,
        _: &Board,
        piece: &Shape,
        at: Position,
        _: Option<&Piece>,
    ) -> f64 {
        self.1.push((piece.to_string(), at));
        self.0.get(self.1.len() - 1).copied().unwrap_or(f64::NAN)
    }
}

/// The turns and column that the chooser plays, and what it asked.
fn choose(
    rules: Rules,
    board: &str,
    piece: &str,
    ratings: &[f64],
) -> ([usize; 2], Vec<(String, Position)>) {
    let board: Board = board.parse().unwrap();
    let setup =
        Setup::new(rules, board.width(), board.height(), vec![piece.parse().unwrap()]).unwrap();
    let game = Game::new(&setup, &Order::Uniform, 1).resumed(board, Score::default());
    let mut chooser = Chooser(Scripted(ratings.to_vec(), Vec::new()));
    let placement = chooser.place(&game.view());
    ([placement.turns.get(), placement.column], chooser.0.1)
}

#[test]
fn the_homework_rates_every_legal_turn_and_column_in_row_0() {
    let (_, asked) = choose(Rules::Homework, ".../..#/..#", "##", &[]);
    let half = [("##", 0), ("##", 1), ("#/#", 0), ("#/#", 1)];
    let half = half.map(|(shape, column)| (shape.to_owned(), Position::new(0, column)));
    assert_eq!(asked, [half.clone(), half].concat());
}

#[test]
fn the_first_best_is_played_by_turn_and_then_by_column() {
    let played = |ratings| choose(Rules::Homework, ".../...", "##", ratings).0;
    assert_eq!(played(&[1.0, 2.0, 2.0, 2.0]), [0, 1]);
    assert_eq!(played(&[1.0, 1.0, 1.0, 3.0, 3.0, 3.0]), [1, 1]);
    assert_eq!(played(&[-0.0, 0.0]), [0, 0]);
}

#[test]
fn nan_ranks_below_every_number() {
    let played = |ratings| choose(Rules::Homework, ".../...", "##", ratings).0;
    assert_eq!(played(&[f64::NAN, f64::NEG_INFINITY, f64::NAN]), [0, 1]);
    assert_eq!(played(&[f64::NAN; 10]), [0, 0]);
}

#[test]
fn a_placement_that_tops_out_is_played_only_if_all_do() {
    assert_eq!(choose(Rules::Research, "##.", "#", &[f64::NAN]).0, [0, 2]);
    assert_eq!(choose(Rules::Research, "#.#", "##", &[]), ([0, 0], Vec::new()));
}

#[test]
fn under_the_challenge_only_what_the_pilot_reaches_is_rated() {
    // The piece is in row 0 after one shift, so the tower stops the second.
    let (_, asked) = choose(Rules::Challenge, ".#...../.#...../.#.....", "#", &[]);
    assert_eq!(asked.iter().map(|(_, at)| at.column).collect::<Vec<_>>(), [2, 3, 4, 5, 6]);
}
