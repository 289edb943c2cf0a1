//! Whole games of arbitrary answers, in step with the plain referee.

use std::cell::Cell;

use tetris_sdk::{
    Board, Cells, End, Game, Move, Order, PieceIndex, Placement, Rng, Rules, Score, Setup, Turn,
};

use crate::arbitrary::{self, for_seeds, pick};
use crate::plain::{self, Referee};

/// Mostly the deepest, so that rows get cleared; now and then any, legal or not.
fn placement(rng: &mut Rng, game: &Game) -> Placement {
    if rng.below(8) == 0 {
        return Placement::new(pick(rng, &Turn::ALL), rng.below(game.board().width() + 1));
    }
    game.view()
        .choose(|candidate| f64::from(candidate.landing.row) + candidate.shape.height() as f64)
}

fn assert_same_board(game: &Game, cells: &Cells, plain: &Referee) {
    let board = game.board();
    assert_eq!(*board, plain.grid.to_board());
    for row in 0..(board.height() + 1).min(256) {
        for column in 0..(board.width() + 17).min(256) {
            let expected = plain.grid.0.get(row).and_then(|cells| *cells.get(column)?);
            assert_eq!(cells.get(row, column).map(PieceIndex::get), expected, "{row}, {column}");
        }
    }
    let mut read = Board::new(board.width(), board.height()).unwrap();
    read.set(0, 0, true);
    cells.read_into(&mut read);
    assert_eq!(read, *board);
}

/// Plays both referees, and makes sure that the games were worth comparing.
fn agree(rules: Rules, by_ticks: bool) {
    let (rows, ends) = (Cell::new(0), Cell::new(0u8));
    for_seeds(400, |rng| {
        let setup = arbitrary::setup(rng, rules);
        let (order, seed) = (arbitrary::order(rng, setup.pieces().len()), rng.next_u64() >> 11);
        let board = match rng.below(3) {
            0 => setup.empty_board(),
            _ => arbitrary::board(rng, (setup.width(), setup.height())),
        };
        let max_pieces = 1 + rng.below(20_000 / (setup.width() * setup.height() + 500) + 2) as u64;
        let mut plain = Referee::new(&setup, &order, seed, &board, max_pieces);
        let mut cells = Cells::empty();
        cells.fill(&board, PieceIndex::default());
        let game = Game::new(&setup, &order, seed).with_max_pieces(max_pieces);
        let mut game = game.resumed(board, Score::default());

        let (mut goal, mut is_new_piece) = (Placement::default(), true);
        while plain.end.is_none() {
            let view = game.view();
            assert_eq!(game.end(), None);
            assert_eq!(view.piece_index().get(), plain.piece());
            assert_eq!(view.next_piece_index().map(PieceIndex::get), plain.next_piece());
            assert_eq!(view.falling(), plain.active.to_falling());
            assert_eq!((view.points(), view.is_new_piece()), (plain.score.points, is_new_piece));
            if is_new_piece {
                goal = placement(rng, &game);
            }
            let lock = if by_ticks {
                let steered = view.falling().steer(goal);
                let answer = if rng.below(4) == 0 { pick(rng, &Move::ALL) } else { steered };
                plain.tick(answer);
                game.tick(answer)
            } else {
                plain.place(goal.turns.get(), goal.column as i32);
                game.place(goal)
            };
            assert_eq!(game.score(), plain.score);
            is_new_piece = lock.is_some();
            if let Some(lock) = lock {
                assert_eq!(lock.cleared_rows().collect::<Vec<_>>(), plain.cleared);
                cells.settle(&lock, game.board());
                assert_same_board(&game, &cells, &plain);
            }
        }
        assert_eq!(game.end(), plain.end);
        assert_same_board(&game, &cells, &plain);
        rows.set(rows.get() + plain.score.rows);
        ends.set(ends.get() | 1 << plain.end.unwrap() as u8);
    });
    assert!(rows.get() > 300, "only {} rows were cleared", rows.get());
    assert_eq!(ends.get().count_ones(), if by_ticks { 2 } else { 3 }, "kinds of end");
}

#[test]
fn the_challenge_agrees_tick_by_tick() {
    agree(Rules::Challenge, true);
}

#[test]
fn the_challenge_agrees_under_the_pilot() {
    agree(Rules::Challenge, false);
}

#[test]
fn the_homework_agrees() {
    agree(Rules::Homework, false);
}

#[test]
fn research_agrees() {
    agree(Rules::Research, false);
}

#[test]
fn a_game_resumed_at_any_piece_goes_on_as_the_unbroken_one() {
    for_seeds(300, |rng| {
        let rules = pick(rng, Rules::ALL);
        let setup = arbitrary::setup(rng, rules);
        let order = arbitrary::order(rng, setup.pieces().len());
        let start = Game::new(&setup, &order, rng.next_u64()).with_max_pieces(20);
        let mut game = start.clone();
        while game.end().is_none() {
            let mut resumed = start.clone().resumed(game.board().clone(), game.score());
            let goal = placement(rng, &game);
            assert_eq!(resumed.place(goal), game.place(goal));
            assert_eq!((resumed.score(), resumed.end()), (game.score(), game.end()));
            assert_eq!(resumed.view().next_piece_index(), game.view().next_piece_index());
        }
    });
}

#[test]
fn resuming_far_into_a_game_finds_the_right_piece() {
    for_seeds(200, |rng| {
        let types = 1 + rng.below(128);
        let setup = Setup::new(Rules::Homework, 2, 2, vec!["#".parse().unwrap(); types]).unwrap();
        let (order, seed, at) = (arbitrary::order(rng, types), rng.next_u64(), rng.below(3000));
        let score = Score { pieces: at as u64, ..Score::default() };
        let game = Game::new(&setup, &order, seed).resumed(setup.empty_board(), score);
        let shown = [game.view().piece_index(), game.view().next_piece_index().unwrap()];
        assert_eq!(shown.map(PieceIndex::get), plain::deal(&order, types, seed, at + 2)[at..]);
    });
}

#[test]
fn answers_change_nothing_once_a_game_has_ended() {
    let mut game = Game::new(&Setup::standard(Rules::Challenge), &Order::Bag, 1).with_max_pieces(1);
    game.place(Placement::default());
    let (score, board) = (game.score(), game.board().clone());
    assert_eq!((game.tick(Move::Drop), game.place(Placement::default())), (None, None));
    assert_eq!((game.score(), game.board(), game.end()), (score, &board, Some(End::PieceLimit)));
}

#[test]
fn counts_pass_32_bits() {
    let setup = Setup::new(Rules::Research, 1, 1, vec!["#".parse().unwrap()]).unwrap();
    let all = |count| Score { points: count, pieces: count, rows: count, ticks: count };
    let game = Game::new(&setup, &Order::Bag, 1);
    let mut game = game.resumed(setup.empty_board(), all(u32::MAX.into()));
    game.place(Placement::default());
    assert_eq!(game.score(), all(1 << 32));
}

#[test]
fn a_column_far_outside_is_an_illegal_placement() {
    for (&rules, column) in
        Rules::ALL.iter().flat_map(|rules| [(rules, 1 << 32), (rules, usize::MAX)])
    {
        let (mut game, far) = (
            Game::new(&Setup::standard(rules), &Order::Bag, 1),
            Placement::new(Turn::NONE, column),
        );
        assert_eq!(game.board().candidate(rules, game.view().piece(), far), None);
        game.place(far);
        assert_eq!(game.end(), Some(End::IllegalPlacement));
    }
}
