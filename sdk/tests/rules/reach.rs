//! The search of all reachable placements, against trying every move in every place.

use std::cell::Cell;
use std::collections::{BTreeMap, HashSet, VecDeque};

use tetris_sdk::reach::Reach;
use tetris_sdk::{Board, Falling, Move, Piece, Position, Rules, Turn};

use crate::arbitrary::{self, for_seeds, pick};
use crate::plain::{Active, Grid};

fn covered(active: Active) -> Vec<(i32, i32)> {
    active.cells().collect()
}

/// For each set of cells that the piece can lock on: the fewest ticks, and the first turn.
fn brute_force(grid: &Grid, from: Active) -> BTreeMap<Vec<(i32, i32)>, (usize, Active)> {
    let (mut queue, mut seen) = (VecDeque::from([(from, 1)]), HashSet::from([from]));
    let mut found = BTreeMap::new();
    while let Some((active, ticks)) = queue.pop_front() {
        for (after, locks, _) in Move::ALL.map(|answer| grid.tick(active, answer)) {
            if locks {
                let (_, first) = found.entry(covered(after)).or_insert((ticks, after));
                *first = std::cmp::min_by_key(*first, after, |one: &Active| one.turns);
            } else if seen.insert(after) {
                queue.push_back((after, ticks + 1));
            }
        }
    }
    found
}

#[test]
fn it_finds_every_landing_and_a_shortest_way_to_it() {
    let beyond_the_pilot = Cell::new(0);
    for_seeds(1000, |rng| {
        let (width, height) = arbitrary::size(rng);
        let mut board = arbitrary::board(rng, (width.min(1200 / height), height));
        if rng.below(4) > 0 {
            // A few scattered cells make the most overhangs.
            board = Board::new(board.width(), height).unwrap();
            for _ in 0..rng.below(board.width() * height / 6 + 2) {
                board.set(rng.below(height), rng.below(board.width()), true);
            }
        }
        let (grid, piece) = (Grid::of(&board), arbitrary::piece(rng, board.width()));
        let mut from = grid.spawn(&piece);
        for _ in 0..pick(rng, &[0, 0, 1, 5]) {
            from = grid.tick(from, pick(rng, &Move::ALL)).0;
        }
        let (reach, expected) =
            (Reach::new(&board, &piece, from.to_falling()), brute_force(&grid, from));

        let mut landings: Vec<_> = expected.values().map(|(_, first)| first.to_falling()).collect();
        landings.sort_by_key(|at| (at.turns, at.position.column, at.position.row));
        assert_eq!(reach.landings(), landings);
        for (cells, (ticks, first)) in expected.iter().step_by(expected.len() / 25 + 1) {
            let (moves, mut active) = (reach.moves(first.to_falling()).unwrap(), from);
            assert_eq!(moves.len(), *ticks, "{moves:?}");
            for (tick, &answer) in (1..).zip(&moves) {
                let locks;
                (active, locks, _) = grid.tick(active, answer);
                assert_eq!(locks, tick == *ticks);
            }
            assert_eq!(covered(active), *cells);
        }
        for _ in 0..5 {
            let (row, column) = (rng.below(height + 4) as i32 - 2, rng.below(width + 4) as i32 - 2);
            let any = Active::of(&piece).turned(rng.below(4)).at(row, column);
            assert_eq!(
                reach.moves(any.to_falling()).is_some(),
                expected.contains_key(&covered(any))
            );
        }
        let piloted = board.candidates(Rules::Challenge, &piece).count();
        beyond_the_pilot.set(beyond_the_pilot.get() + landings.len().saturating_sub(piloted));
    });
    assert!(beyond_the_pilot.get() > 1000, "the boards were too tame");
}

fn moves_of_a_dot(board: &str, row: i32, column: i32) -> Option<Vec<Move>> {
    let (board, dot): (Board, Piece) = (board.parse().unwrap(), "#".parse().unwrap());
    let landing = Falling { turns: Turn::NONE, position: Position::new(row, column) };
    Reach::new(&board, &dot, Falling::spawn(&board, &dot)).moves(landing)
}

#[test]
fn the_last_tick_shifts_a_piece_one_column_under_an_overhang_and_no_further() {
    let board = "...../##.../.....";
    assert_eq!(moves_of_a_dot(board, 2, 1), Some(vec![Move::Drop, Move::Left]));
    assert_eq!(moves_of_a_dot("...../###../.....", 2, 0), None);
}

#[test]
fn it_reaches_the_far_corners_of_the_largest_board() {
    let board = vec![".".repeat(256); 256].join("/");
    assert_eq!(moves_of_a_dot(&board, 255, 0).unwrap().len(), 129);
    assert_eq!(moves_of_a_dot(&board, 255, 255).unwrap().len(), 128);
}

#[test]
fn a_piece_that_does_not_fit_reaches_nothing() {
    let (board, bar): (Board, Piece) = ("../#.".parse().unwrap(), "##".parse().unwrap());
    for (row, column) in [(1, 0), (0, 1), (0, -9), (400, 0), (i32::MAX, i32::MAX), (0, i32::MIN)] {
        let from = Falling { turns: Turn::NONE, position: Position::new(row, column) };
        let reach = Reach::new(&board, &bar, from);
        assert_eq!((reach.landings(), reach.moves(from)), (&[][..], None));
    }
}
