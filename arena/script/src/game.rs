//! The `game` that `tetris` and `place` are given, its candidates, and their answers.

use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, Module};
use tetris_player::Answer;
use tetris_sdk::{
    Board, Candidate, Falling, Move, Piece, PieceIndex, Placement, Rules, Setup, View,
};

use super::board::{ScriptBoard, register_equality, register_type, turn};
use crate::values::RhaiResult;

pub const A_MOVE: &str = "a move, such as Move::Left";
pub const A_PLACEMENT: &str =
    "one of game.candidates, or a placement such as #{ turns: 1, column: 0 }";

/// What a script is told of the game, beside its setup and its board.
#[derive(Clone, Default)]
pub struct Moment {
    pub piece: PieceIndex,
    pub next_piece: Option<PieceIndex>,
    pub falling: Falling,
    pub is_new_piece: bool,
    pub points: u64,
    pub time_to_go_ms: u64,
    /// The argument of `versus`.
    pub versus: Option<Rc<Dynamic>>,
}

impl Moment {
    #[inline]
    pub fn new(view: &View, time_to_go_ms: u64) -> Self {
        Self {
            piece: view.piece_index(),
            next_piece: view.next_piece_index(),
            falling: view.falling(),
            is_new_piece: view.is_new_piece(),
            points: view.points(),
            time_to_go_ms,
            versus: None,
        }
    }
}

#[derive(Debug, PartialEq)]
pub enum Reply {
    Move(Move),
    Placement(Answer),
    /// With the board that the student's functions leave.
    Homework(Placement, Box<Board>),
    /// The index of a versus candidate.
    Candidate(i64),
}

/// The SDK's `View`, without its borrows.
#[derive(Clone)]
pub struct ScriptGame {
    setup: Setup,
    board: ScriptBoard,
    now: Moment,
}

impl ScriptGame {
    pub fn value(setup: &Setup, board: ScriptBoard, now: Moment) -> Dynamic {
        Dynamic::from(Self { setup: setup.clone(), board, now })
    }
}

#[derive(Clone)]
pub struct ScriptCandidate(Rc<(Candidate, ScriptBoard)>);

impl ScriptCandidate {
    pub fn get(&self) -> &Candidate {
        &self.0.0
    }

    pub fn before(&self) -> &Board {
        self.after().before()
    }

    pub fn after(&self) -> &ScriptBoard {
        &self.0.1
    }
}

/// A candidate on this board, as a script sees it.
pub fn candidate(board: &ScriptBoard, candidate: Candidate) -> ScriptCandidate {
    ScriptCandidate(Rc::new((candidate, board.after(candidate.shape, candidate.landing))))
}

fn candidates(board: &ScriptBoard, rules: Rules, piece: &Piece) -> Array {
    board.cells().candidates(rules, piece).map(|one| Dynamic::from(candidate(board, one))).collect()
}

fn reachable(board: &ScriptBoard, rules: Rules, piece: &Piece) -> Array {
    board
        .cells()
        .reachable(rules, piece)
        .into_iter()
        .map(|one| Dynamic::from(candidate(board, one)))
        .collect()
}

/// The number of a move such as `Move::Left`.
pub fn move_named(path: &str) -> Option<i64> {
    let name = path.strip_prefix("Move::")?;
    Move::ALL.into_iter().find(|answer| format!("{answer:?}") == name).map(|answer| answer as i64)
}

/// `()` stands for `None`.
pub fn optional<T: rhai::Variant + Clone>(value: Option<T>) -> Dynamic {
    value.map_or(Dynamic::UNIT, Dynamic::from)
}

/// By the rules, a number that names no move counts as none.
#[inline]
pub fn move_numbered(number: i64) -> Move {
    i32::try_from(number).ok().and_then(Move::from_number).unwrap_or_default()
}

pub fn read_move(answer: Dynamic) -> Result<Move, Dynamic> {
    answer.as_int().map(move_numbered).map_err(|_| answer)
}

/// Its numbers may be out of range.
pub fn read_placement(answer: Dynamic) -> Result<Answer, Dynamic> {
    let of_candidate = || Some(Answer::from(*answer.read_lock::<ScriptCandidate>()?.get()));
    let of_map = || {
        let map = answer.as_map_ref().ok()?;
        let landing_row = map
            .get("landing_row")
            .filter(|row| !row.is_unit())
            .map(Dynamic::as_int)
            .transpose()
            .ok()?;
        Some(Answer {
            turns: map.get("turns")?.as_int().ok()?,
            column: map.get("column")?.as_int().ok()?,
            landing_row,
        })
    };
    let of_pair = || match answer.as_array_ref().ok()?.as_slice() {
        [turns, column] => Some(Answer::new(turns.as_int().ok()?, column.as_int().ok()?)),
        _ => None,
    };
    of_candidate().or_else(of_map).or_else(of_pair).ok_or(answer)
}

fn steer(falling: &mut Falling, goal: Dynamic) -> RhaiResult<i64> {
    let Answer { turns, column, .. } =
        read_placement(goal).map_err(|_| format!("`steer` takes {A_PLACEMENT}"))?;
    Ok(falling.steer(Placement::new(turn(turns)?, column.max(0) as usize)) as i64)
}

pub fn register(engine: &mut Engine, rules: Rules) {
    let mut moves = Module::new();
    for answer in Move::ALL {
        moves.set_var(format!("{answer:?}"), answer as i64);
    }
    engine.register_static_module("Move", moves.into());

    register_type(engine, "Setup", |setup: &Setup| {
        format!("{} on {}x{}", setup.rules(), setup.width(), setup.height())
    });
    engine
        .register_get("rules", |setup: &mut Setup| setup.rules().name())
        .register_get("width", |setup: &mut Setup| setup.width() as i64)
        .register_get("height", |setup: &mut Setup| setup.height() as i64)
        .register_get("pieces", |setup: &mut Setup| -> Array {
            setup.pieces().iter().copied().map(Dynamic::from).collect()
        });

    register_type(engine, "Game", |game: &ScriptGame| {
        format!("{} to place on\n{}", game.setup.piece(game.now.piece), game.board.cells())
    });
    engine
        .register_get("setup", |game: &mut ScriptGame| game.setup.clone())
        .register_get("board", |game: &mut ScriptGame| game.board.clone())
        .register_get("piece", |game: &mut ScriptGame| *game.setup.piece(game.now.piece))
        .register_get("piece_index", |game: &mut ScriptGame| game.now.piece.get() as i64)
        .register_get("next_piece", |game: &mut ScriptGame| {
            optional(game.now.next_piece.map(|index| *game.setup.piece(index)))
        })
        .register_get("next_piece_index", |game: &mut ScriptGame| {
            optional(game.now.next_piece.map(|index| index.get() as i64))
        })
        .register_get("falling", |game: &mut ScriptGame| game.now.falling)
        .register_get("is_new_piece", |game: &mut ScriptGame| game.now.is_new_piece)
        .register_get("points", |game: &mut ScriptGame| game.now.points as i64)
        .register_get("time_to_go", |game: &mut ScriptGame| game.now.time_to_go_ms as i64)
        .register_get("candidates", move |game: &mut ScriptGame| {
            candidates(&game.board, rules, game.setup.piece(game.now.piece))
        })
        .register_get("reachable", move |game: &mut ScriptGame| {
            reachable(&game.board, rules, game.setup.piece(game.now.piece))
        })
        .register_fn("reachable", move |board: &mut ScriptBoard, piece: Piece| {
            reachable(board, rules, &piece)
        })
        .register_fn("candidates", move |board: &mut ScriptBoard, piece: Piece| {
            candidates(board, rules, &piece)
        });

    register_type(engine, "Falling", |Falling { turns, position }: &Falling| {
        format!("turns {}, row {}, column {}", turns.get(), position.row, position.column)
    });
    register_equality(engine, Falling::eq);
    engine
        .register_get("turns", |falling: &mut Falling| falling.turns.get() as i64)
        .register_get("position", |falling: &mut Falling| falling.position)
        .register_fn("steer", steer);

    register_type(engine, "Candidate", |it: &ScriptCandidate| {
        format!("turns {}, column {}", it.get().placement.turns.get(), it.get().placement.column)
    });
    register_equality(engine, |a: &ScriptCandidate, b| {
        a.get() == b.get() && a.0.1.cells() == b.0.1.cells()
    });
    engine
        .register_get("turns", |it: &mut ScriptCandidate| it.get().placement.turns.get() as i64)
        .register_get("column", |it: &mut ScriptCandidate| it.get().placement.column as i64)
        .register_get("shape", |it: &mut ScriptCandidate| it.get().shape)
        .register_get("position", |it: &mut ScriptCandidate| it.get().position)
        .register_get("landing", |it: &mut ScriptCandidate| it.get().landing)
        .register_get("tops_out", |it: &mut ScriptCandidate| it.get().tops_out())
        .register_get("slides", |it: &mut ScriptCandidate| it.get().slides)
        .register_get("after", |it: &mut ScriptCandidate| it.0.1.clone());
}
