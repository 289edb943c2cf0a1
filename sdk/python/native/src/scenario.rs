//! A scenario's keys, checked and turned into the SDK's types.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use tetris_sdk::{Game, Order, Piece, PieceIndex, Rules, Setup};

/// A word, such as `bag`, or a list that spells the value out.
#[derive(FromPyObject)]
pub enum NameOr<T> {
    Name(String),
    List(Vec<T>),
}

#[derive(Clone)]
pub struct Scenario {
    pub setup: Setup,
    order: Order,
    max_pieces: u64,
}

impl Scenario {
    pub fn new(
        rules: &str,
        (width, height): (usize, usize),
        pieces: NameOr<String>,
        order: NameOr<usize>,
        max_pieces: Option<u64>,
    ) -> PyResult<Self> {
        let rules: Rules = rules.parse().map_err(|error| bad_value("rules", error))?;
        let setup = Setup::new(rules, width, height, parse_pieces(pieces)?)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        let order = parse_order(order, setup.pieces().len())?;
        Ok(Self { setup, order, max_pieces: max_pieces.unwrap_or(u64::MAX) })
    }

    pub fn game(&self, seed: u64) -> Game {
        Game::new(&self.setup, &self.order, seed).with_max_pieces(self.max_pieces)
    }

    /// The number of cells on the board.
    pub fn area(&self) -> usize {
        self.setup.width() * self.setup.height()
    }
}

fn parse_pieces(pieces: NameOr<String>) -> PyResult<Vec<Piece>> {
    match pieces {
        NameOr::Name(name) => match name.to_lowercase().as_str() {
            "tetrominoes" => Ok(Piece::tetrominoes()),
            "pentominoes" => Ok(Piece::pentominoes()),
            _ => Err(bad_value(
                "pieces",
                format!("use \"tetrominoes\", \"pentominoes\" or a list of drawings, not {name:?}"),
            )),
        },
        NameOr::List(drawings) => {
            let parse = |(index, drawing): (usize, &String)| {
                drawing.parse().map_err(|error| bad_value(&format!("pieces[{index}]"), error))
            };
            drawings.iter().enumerate().map(parse).collect()
        }
    }
}

fn parse_order(order: NameOr<usize>, types: usize) -> PyResult<Order> {
    match order {
        NameOr::Name(name) => match name.to_lowercase().as_str() {
            "uniform" => Ok(Order::Uniform),
            "bag" => Ok(Order::Bag),
            _ => Err(bad_value(
                "order",
                format!("use \"uniform\", \"bag\" or a list of piece indices, not {name:?}"),
            )),
        },
        NameOr::List(list) if list.is_empty() => Err(bad_value("order", "the list is empty")),
        NameOr::List(list) => {
            let indices = list.into_iter().map(|index| piece_index("order", index as i64, types));
            indices.collect::<PyResult<_>>().map(Order::List)
        }
    }
}

/// `key` names the argument in the error.
pub fn piece_index(key: &str, index: i64, types: usize) -> PyResult<PieceIndex> {
    let known = usize::try_from(index).ok().filter(|&index| index < types);
    known.and_then(PieceIndex::new).ok_or_else(|| {
        bad_value(key, format!("a piece index is from 0 to {}, not {index}", types - 1))
    })
}

pub fn bad_value(key: &str, reason: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("{key}: {reason}"))
}
