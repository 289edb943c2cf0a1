//! The messages of the Tetris Bot Protocol, with its randomizer extension.

use serde::{Deserialize, Serialize};
use tetris_sdk::versus::{self, Board, HEIGHT, Location, Orientation, Spin, View, WIDTH};

use crate::model::spec::by_name;

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FrontendMessage {
    Rules {
        #[serde(default)]
        randomizer: serde_json::Value,
    },
    Start(Start),
    Stop,
    Suggest,
    Play {
        r#move: Move,
    },
    NewPiece {
        piece: Piece,
    },
    Quit,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BotMessage {
    Info,
    Ready,
    Error {
        #[serde(default)]
        reason: String,
    },
    /// Each is read by itself, so that one which is malformed does not spoil the others.
    Suggestion {
        moves: Vec<serde_json::Value>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Piece(#[serde(with = "by_name")] pub versus::Piece);

#[derive(Serialize, Deserialize)]
pub struct Start {
    pub hold: Option<Piece>,
    /// From the current piece on.
    pub queue: Vec<Piece>,
    pub combo: u32,
    pub back_to_back: bool,
    /// From the bottom.
    board: Vec<[Option<String>; WIDTH]>,
    #[serde(default)]
    pub randomizer: Randomizer,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Randomizer {
    SevenBag {
        bag_state: Vec<Piece>,
    },
    #[default]
    #[serde(other)]
    Unknown,
}

impl Start {
    pub fn new(view: &View) -> Self {
        let cell = |x, y| view.field.board.is_filled(x as i8, y as i8).then(|| "G".into());
        Self {
            hold: view.hold.map(Piece),
            queue: [view.piece].iter().chain(&view.queue).copied().map(Piece).collect(),
            combo: view.field.combo,
            back_to_back: view.field.back_to_back,
            board: (0..HEIGHT).map(|y| std::array::from_fn(|x| cell(x, y))).collect(),
            randomizer: Randomizer::SevenBag {
                bag_state: view.bag.iter().copied().map(Piece).collect(),
            },
        }
    }

    pub fn board(&self) -> Board {
        let rows = || self.board.iter().take(HEIGHT).rev();
        let column = |x: usize| rows().fold(0, |bits, row| bits << 1 | u64::from(row[x].is_some()));
        Board { columns: std::array::from_fn(column) }
    }
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Move {
    location: PieceLocation,
    #[serde(default, with = "by_name")]
    spin: Spin,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct PieceLocation {
    r#type: Piece,
    #[serde(with = "by_name")]
    orientation: Orientation,
    x: i8,
    y: i8,
}

impl From<Move> for versus::Move {
    fn from(Move { location, spin }: Move) -> Self {
        let PieceLocation { r#type: Piece(piece), orientation, x, y } = location;
        Self { location: Location { piece, orientation, x, y }, spin }
    }
}

impl From<versus::Move> for Move {
    fn from(versus::Move { location, spin }: versus::Move) -> Self {
        let Location { piece, orientation, x, y } = location;
        Self { location: PieceLocation { r#type: Piece(piece), orientation, x, y }, spin }
    }
}
