//! Boards, pieces and positions as a script sees them, under the SDK's names.

use std::cell::OnceCell;
use std::fmt::Display;
use std::rc::Rc;

use rhai::{Array, Dynamic, Engine, Variant};
use tetris_sdk::{Board, Feature, Features, Piece, Position, Shape, Turn};

use crate::values::{RhaiResult, changing};

/// A board with its features. Rhai copies values freely, so a copy is a pointer until it changes.
#[derive(Clone)]
pub struct ScriptBoard(Rc<Inner>);

#[derive(Clone)]
struct Inner {
    /// Before `last_move`, if there is one.
    start: Rc<Board>,
    last_move: Option<(Shape, Position)>,
    // A script often wants only one of these two.
    after_move: OnceCell<Rc<Board>>,
    features: OnceCell<Features>,
}

impl ScriptBoard {
    pub fn new(board: Board) -> Self {
        Self::lazy(Rc::new(board), None)
    }

    /// `features` are given if a move led to the board.
    pub fn with_features(board: Board, features: Option<Features>) -> Self {
        let board = Self::new(board);
        features.inspect(|&features| _ = board.0.features.set(features));
        board
    }

    /// The board that the last move was made on, or this one if there was none.
    pub fn before(&self) -> &Board {
        &self.0.start
    }

    pub fn size(&self) -> (usize, usize) {
        (self.0.start.width(), self.0.start.height())
    }

    pub fn heights(&mut self) -> Array {
        self.cells().heights().map(|height| (height as i64).into()).collect()
    }

    fn lazy(start: Rc<Board>, last_move: Option<(Shape, Position)>) -> Self {
        let (after_move, features) = (OnceCell::new(), OnceCell::new());
        Self(Rc::new(Inner { start, last_move, after_move, features }))
    }

    /// The board once the shape has fallen from here and full rows have collapsed.
    pub fn after(&self, shape: Shape, position: Position) -> Self {
        Self::lazy(self.cells().clone(), Some((shape, position)))
    }

    pub fn cells(&self) -> &Rc<Board> {
        let Some((shape, position)) = &self.0.last_move else { return &self.0.start };
        self.0.after_move.get_or_init(|| {
            let mut board = Board::clone(&self.0.start);
            board.drop_piece(shape, *position);
            Rc::new(board)
        })
    }

    pub fn features(&self) -> &Features {
        self.0.features.get_or_init(|| match &self.0.last_move {
            Some((shape, position)) => Features::after(&self.0.start, shape, *position),
            None => Features::of(&self.0.start),
        })
    }

    fn change(&mut self) -> &mut Board {
        let cells = self.cells().clone();
        let inner = Rc::make_mut(&mut self.0);
        (inner.start, inner.last_move) = (cells, None);
        (inner.after_move, inner.features) = (OnceCell::new(), OnceCell::new());
        Rc::make_mut(&mut inner.start)
    }
}

/// A negative index becomes one that is off any board.
fn index(number: i64) -> usize {
    usize::try_from(number).unwrap_or(usize::MAX)
}

/// Far enough off any board, and small enough to do sums with.
pub const MAX_COORDINATE: i64 = 1 << 24;

fn coordinate(number: i64) -> i32 {
    number.clamp(-MAX_COORDINATE, MAX_COORDINATE) as i32
}

pub fn turn(turns: i64) -> RhaiResult<Turn> {
    Turn::new(index(turns)).ok_or_else(|| format!("turns are 0 to 3, not {turns}").into())
}

/// Registers a type with its name, and with what `print` shows of it.
pub fn register_type<T: Variant + Clone, Text: Display + 'static>(
    engine: &mut Engine,
    name: &str,
    show: fn(&T) -> Text,
) {
    engine.register_type_with_name::<T>(name);
    for function in ["to_string", "to_debug"] {
        engine.register_fn(function, move |value: &mut T| show(value).to_string());
    }
}

pub fn register_equality<T: Variant + Clone>(engine: &mut Engine, same: fn(&T, &T) -> bool) {
    engine.register_fn("==", move |a: &mut T, b: T| same(a, &b));
    engine.register_fn("!=", move |a: &mut T, b: T| !same(a, &b));
}

/// What every script has, the homework included.
pub fn register(engine: &mut Engine) {
    register_position(engine);
    register_pieces(engine);
    register_type(engine, "Board", |board: &ScriptBoard| board.cells().clone());
    register_equality(engine, |a: &ScriptBoard, b| a.cells() == b.cells());
    engine
        .register_fn("new_board", |width: i64, height: i64| -> RhaiResult<ScriptBoard> {
            let board = Board::new(index(width.max(0)), index(height.max(0)));
            board.map(ScriptBoard::new).map_err(|error| error.to_string().into())
        })
        .register_get("width", |board: &mut ScriptBoard| board.0.start.width() as i64)
        .register_get("height", |board: &mut ScriptBoard| board.0.start.height() as i64)
        .register_get("heights", ScriptBoard::heights)
        .register_fn("column_height", |board: &mut ScriptBoard, column: i64| -> RhaiResult<i64> {
            if index(column) >= board.cells().width() {
                return Err(format!("column {column} is off the board").into());
            }
            Ok(board.cells().column_height(index(column)) as i64)
        })
        .register_fn("is_filled", |board: &mut ScriptBoard, row: i64, column: i64| {
            board.cells().is_filled(index(row), index(column))
        });
    changing("set").register_into_engine(engine, set);
    changing("add_piece")
        .register_into_engine(engine, |board: &mut ScriptBoard, shape: Shape, at: Position| {
            board.change().add_piece(&shape, at)
        });
    for &feature in Feature::ALL {
        engine.register_get(feature.name(), move |board: &mut ScriptBoard| {
            let value = board.features().get(feature);
            if feature == Feature::LandingHeight {
                value.into()
            } else {
                Dynamic::from(value as i64)
            }
        });
    }
}

fn set(board: &mut ScriptBoard, row: i64, column: i64, filled: bool) -> RhaiResult<()> {
    if index(row) >= board.cells().height() || index(column) >= board.cells().width() {
        return Err(format!("row {row}, column {column} is off the board").into());
    }
    board.change().set(index(row), index(column), filled);
    Ok(())
}

fn register_position(engine: &mut Engine) {
    register_type(engine, "Position", |at: &Position| {
        format!("row {}, column {}", at.row, at.column)
    });
    register_equality(engine, Position::eq);
    engine
        .register_fn("new_position", |row, column| {
            Position::new(coordinate(row), coordinate(column))
        })
        .register_get_set(
            "row",
            |at: &mut Position| i64::from(at.row),
            |at: &mut Position, row| at.row = coordinate(row),
        )
        .register_get_set(
            "column",
            |at: &mut Position| i64::from(at.column),
            |at: &mut Position, column| at.column = coordinate(column),
        );
}

pub fn cells(shape: &mut Shape) -> Array {
    let cell = |(row, column)| Dynamic::from(Position::new(row as i32, column as i32));
    shape.cells().map(cell).collect()
}

fn register_pieces(engine: &mut Engine) {
    register_type(engine, "Piece", Piece::clone);
    register_type(engine, "Shape", Shape::clone);
    register_equality(engine, Piece::eq);
    register_equality(engine, Shape::eq);
    engine
        .register_fn("shape", |piece: &mut Piece, turns| {
            turn(turns).map(|turns| *piece.shape(turns))
        })
        .register_get("width", |shape: &mut Shape| shape.width() as i64)
        .register_get("height", |shape: &mut Shape| shape.height() as i64)
        .register_get("cells", cells)
        .register_fn("is_filled", |shape: &mut Shape, row: i64, column: i64| {
            shape.is_filled(index(row), index(column))
        });
}

/// Whether this call, as Rhai describes it, is of a function that the homework goes without.
pub fn is_move(call: &str) -> bool {
    let names = [
        "after",
        "fits",
        "landing",
        "is_legal_position",
        "collapse_rows",
        "candidates",
        "reachable",
    ];
    call.split(' ').next().is_some_and(|name| names.contains(&name))
}

/// What moves a piece or collapses a row: the answers to the homework.
pub fn register_moves(engine: &mut Engine) {
    engine
        .register_fn("after", |board: &mut ScriptBoard, shape, at| board.after(shape, at))
        .register_fn("fits", |board: &mut ScriptBoard, shape: Shape, at| {
            board.cells().fits(&shape, at)
        })
        .register_fn("landing", |board: &mut ScriptBoard, shape: Shape, at| {
            board.cells().landing(&shape, at)
        })
        .register_fn("is_legal_position", |board: &mut ScriptBoard, shape: Shape, at| {
            tetris_sdk::is_legal_position(board.cells(), &shape, at)
        })
        .register_fn("collapse_rows", |board: &mut ScriptBoard| {
            ScriptBoard::new(tetris_sdk::collapse_rows(board.cells()))
        });
}
