//! Plays the cases in `cases/`, which were worked by hand, under both referees.
//!
//! A case is a paragraph of `key: value` lines. It starts on `board`, deals `pieces` in turn, and
//! gives the answers of `play`: moves, or placements as `TURNS@COLUMN`. Then the board must be
//! `after` (by default, unchanged), and the game must have this `score` and this `end` (by default,
//! none). `active` is the active piece's turns, row and column.

use std::collections::HashMap;

use tetris_sdk::{Board, Game, Move, Order, PieceIndex, Placement, Rules, Score, Setup, Turn};

use crate::plain::Referee;

const KEYS: [&str; 9] =
    ["case", "board", "pieces", "max_pieces", "play", "after", "active", "score", "end"];

fn play(rules: Rules, paragraph: &str) {
    let case: HashMap<_, _> =
        paragraph.lines().map(|line| line.split_once(": ").unwrap()).collect();
    let name = case["case"];
    assert!(case.keys().all(|key| KEYS.contains(key)), "{name}: an unknown key");
    let board: Board = case["board"].parse().unwrap();
    let pieces: Vec<_> = case["pieces"].split(' ').map(|piece| piece.parse().unwrap()).collect();
    let order = Order::List((0..pieces.len()).filter_map(PieceIndex::new).collect());
    let setup = Setup::new(rules, board.width(), board.height(), pieces).unwrap();
    let max_pieces = case.get("max_pieces").map_or(99, |count| count.parse().unwrap());
    let mut plain = Referee::new(&setup, &order, 1, &board, max_pieces);
    let game = Game::new(&setup, &order, 1).with_max_pieces(max_pieces);
    let mut game = game.resumed(board, Score::default());

    for answer in case.get("play").unwrap_or(&"").split_whitespace() {
        assert_eq!(game.end(), None, "{name}: it ended before {answer}");
        if let Some((turns, column)) = answer.split_once('@') {
            let [turns, column] = [turns, column].map(|number| number.parse::<usize>().unwrap());
            game.place(Placement::new(Turn::ALL[turns], column));
            plain.place(turns, column as i32);
        } else {
            let answer = Move::ALL.into_iter().find(|one| format!("{one:?}") == answer).unwrap();
            game.tick(answer);
            plain.tick(answer);
        }
    }

    for (board, active, score, end) in [
        (game.board(), game.view().falling(), game.score(), game.end()),
        (&plain.grid.to_board(), plain.active.to_falling(), plain.score, plain.end),
    ] {
        assert_eq!(*board, case.get("after").unwrap_or(&case["board"]).parse().unwrap(), "{name}");
        assert_eq!(end, case.get("end").map(|end| end.parse().unwrap()), "{name}");
        if let Some(expected) = case.get("score") {
            let Score { points, pieces, rows, ticks } = score;
            let found = format!("points {points}, pieces {pieces}, rows {rows}, ticks {ticks}");
            assert_eq!(found, *expected, "{name}");
        }
        if let Some(expected) = case.get("active") {
            let (turns, at) = (active.turns.get(), active.position);
            let found = format!("turns {turns}, row {}, column {}", at.row, at.column);
            assert_eq!(found, *expected, "{name}");
        }
    }
}

fn play_all(rules: Rules, cases: &str) {
    cases.split("\n\n").for_each(|paragraph| play(rules, paragraph));
}

#[test]
fn challenge() {
    play_all(Rules::Challenge, include_str!("cases/challenge.txt"));
}

#[test]
fn pilot() {
    play_all(Rules::Challenge, include_str!("cases/pilot.txt"));
}

#[test]
fn homework() {
    play_all(Rules::Homework, include_str!("cases/homework.txt"));
}

#[test]
fn research() {
    play_all(Rules::Research, include_str!("cases/research.txt"));
}
