//! The two-player game: the move generator against a plain search, and cases worked by hand.

use std::cell::Cell;
use std::collections::BTreeSet;

use tetris_sdk::versus::{Board, Field, Game, Location, Move, Orientation, Piece, Spin, View};
use tetris_sdk::{End, Rng};

use crate::arbitrary::for_seeds;

type Placement = (Vec<(i8, i8)>, Spin);

fn placement(Move { location, spin }: Move) -> Placement {
    (BTreeSet::from(location.cells()).into_iter().collect(), spin)
}

/// Tries every step from every place.
fn plain_search(board: &Board, piece: Piece) -> BTreeSet<Placement> {
    let plain = |location| Move { location, spin: Spin::None };
    let mut waiting = Vec::from_iter(board.spawn(piece).map(plain));
    let mut seen = BTreeSet::from_iter(waiting.clone());
    while let Some(Move { location, .. }) = waiting.pop() {
        let shifts = [(-1, 0), (1, 0), (0, -1)].map(|(x, y)| location.moved(x, y));
        let shifts = shifts.into_iter().filter(|&to| board.fits(to)).map(plain);
        let turns = [true, false].into_iter().filter_map(|way| board.turn(location, way));
        waiting.extend(shifts.chain(turns).filter(|&next| seen.insert(next)));
    }
    seen.into_iter().filter(|one| !board.fits(one.location.moved(0, -1))).map(placement).collect()
}

fn random_board(rng: &mut Rng) -> Board {
    let (height, density) = ([6, 12, 15, 16, 21, 40][rng.below(6)], 10 + rng.below(60));
    let column = |_| {
        let rows = 0..height - rng.below(6);
        rows.map(|y| u64::from(rng.below(100) < density) << y).sum()
    };
    Board { columns: std::array::from_fn(column) }
}

/// The rows are given from the top.
fn drawn(rows: &[&str]) -> Board {
    let column = |x: usize| {
        rows.iter().fold(0, |column, row| column << 1 | u64::from(row.as_bytes()[x] == b'#'))
    };
    Board { columns: std::array::from_fn(column) }
}

fn at(piece: Piece, orientation: Orientation, x: i8, y: i8, spin: Spin) -> Move {
    Move { location: Location { piece, orientation, x, y }, spin }
}

fn view_of(board: Board, piece: Piece) -> View {
    let mut view = View::default();
    (view.field.board, view.piece) = (board, piece);
    view
}

#[test]
fn the_generator_finds_what_a_plain_search_finds() {
    let spins = Cell::new(0);
    for_seeds(600, |rng| {
        let board = random_board(rng);
        for &piece in Piece::ALL {
            let mut found: Vec<_> = board.moves(piece).into_iter().map(placement).collect();
            found.sort();
            spins.set(spins.get() + found.iter().filter(|it| it.1 != Spin::None).count());
            assert_eq!(found, Vec::from_iter(plain_search(&board, piece)), "{piece} on {board:?}");
        }
    });
    assert!(spins.get() > 1000, "only {} spins were tried", spins.get());
}

#[test]
fn a_spin_is_full_mini_or_the_best_that_is_possible() {
    let double = view_of(drawn(&["##........", "#...######", "##.#######"]), Piece::T);
    let turned_in = at(Piece::T, Orientation::South, 2, 1, Spin::Full);
    for &spin in Spin::ALL {
        assert_eq!(double.legal(Move { spin, ..turned_in }), Some(turned_in));
    }
    assert_eq!({ double.field }.play(turned_in).attack, 4);

    let wall = view_of(drawn(&[".#########"]), Piece::T);
    let mini = at(Piece::T, Orientation::East, 0, 1, Spin::Mini);
    assert_eq!(wall.legal(Move { spin: Spin::Full, ..mini }), Some(mini));
    let dropped = Move { spin: Spin::None, ..mini };
    assert_eq!(wall.legal(dropped), Some(dropped));

    let rows = ["##........", "#.........", "#.########", "#..#######", "#.########"];
    let triple = view_of(drawn(&rows), Piece::T);
    let fifth_kick = at(Piece::T, Orientation::East, 1, 1, Spin::Full);
    assert_eq!(triple.legal(fifth_kick), Some(fifth_kick));
    assert_eq!({ triple.field }.play(fifth_kick).attack, 6);
    assert_eq!(triple.legal(at(Piece::O, Orientation::North, 4, 3, Spin::None)), None);
}

#[test]
fn combos_back_to_back_and_an_empty_board_add_to_an_attack() {
    let bar = at(Piece::I, Orientation::East, 0, 2, Spin::None);
    let mut field = Field { board: drawn(&[".#########"; 40]), ..Field::default() };
    let attacks: Vec<_> = (0..10).map(|_| field.play(bar).attack).collect();
    assert_eq!(attacks, [4, 5, 6, 6, 7, 7, 8, 8, 9, 10]);

    let mut field =
        Field { board: drawn(&["#.........", "....######"]), combo: 30, back_to_back: true };
    assert_eq!(field.play(at(Piece::I, Orientation::North, 1, 0, Spin::None)).attack, 5);
    assert_eq!((field.combo, field.back_to_back), (31, false));
    field.play(at(Piece::O, Orientation::North, 4, 0, Spin::None));
    assert_eq!(field.combo, 0);
}

#[test]
fn the_first_hold_uses_two_pieces_and_the_bag_follows_the_queue() {
    let mut game = Game::new(1);
    let view = game.view(0);
    assert_eq!(
        (view.piece, &view.queue[..2], &view.bag[..]),
        (Piece::I, &[Piece::T, Piece::L][..], &[Piece::S][..])
    );
    let moves = view.moves();
    game.turn([moves.last().copied(), moves.first().copied()]);
    let [held, plain] = [0, 1].map(|seat| game.view(seat));
    assert_eq!((held.hold, held.piece, held.bag.len()), (Some(Piece::I), Piece::L, 6));
    assert_eq!((plain.hold, plain.piece, plain.bag.len()), (None, Piece::T, 7));
}

#[test]
fn attacks_cancel_wait_and_rise_and_games_end_as_the_rules_say() {
    let (risen, moved, cancelled) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_seeds(30, |rng| {
        let mut game = Game::new(rng.next_u64()).with_max_turns(300);
        while !game.is_over() {
            let views = [0, 1].map(|seat| game.view(seat));
            let locks = game.turn(views.each_ref().map(|view| {
                Some(view.choose(|it| {
                    let after = it.features;
                    let flaws = 8 * after.holes + after.row_transitions + after.column_transitions;
                    f64::from(6 * it.attack)
                        - f64::from(flaws)
                        - after.landing_height * rng.below(3) as f64
                }))
            }));
            let locks = locks.map(Option::unwrap);
            for (seat, (lock, before)) in locks.iter().zip(&views).enumerate() {
                let left = before.pending.saturating_sub(lock.clear.attack);
                let rising = if lock.clear.rows == 0 { left } else { 0 };
                assert_eq!(lock.sent, lock.clear.attack.saturating_sub(before.pending));
                assert_eq!(lock.garbage.len() as u32, rising);
                assert_eq!(game.view(seat).pending, left - rising + locks[1 - seat].sent);
                cancelled.set(cancelled.get() + before.pending - left);
                risen.set(risen.get() + rising.saturating_sub(1));
                moved
                    .set(moved.get() + lock.garbage.windows(2).filter(|it| it[0] != it[1]).count());
            }
        }
        let ends = [0, 1].map(|seat| game.end(seat).unwrap());
        assert_eq!(game.winner().is_some(), ends.contains(&End::Won));
        assert!(ends.contains(&End::ToppedOut) || game.turns() == 300);
    });
    let share = moved.get() as f64 / f64::from(risen.get());
    assert!(cancelled.get() > 0 && (0.2..0.45).contains(&share), "{share} of {}", risen.get());
}

#[test]
fn two_who_lose_in_one_turn_draw() {
    let mut game = Game::new(7);
    while !game.is_over() {
        let highest = game.view(0).choose(|it| it.features.landing_height);
        game.turn([Some(highest); 2]);
    }
    assert_eq!(
        (game.winner(), game.end(0), game.end(1)),
        (None, Some(End::ToppedOut), Some(End::ToppedOut))
    );
    assert!(game.turns() < 15);
}
