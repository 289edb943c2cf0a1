//! The `game` that `versus` is given, and its answer. Both are plain maps, so compiled code reads
//! them as it reads a script's own.

use rhai::{Array, Dynamic, Map};
use tetris_sdk::versus::{Candidate, Orientation, Piece, Spin, View};

use crate::board::ScriptBoard;
use crate::game::optional;

pub const A_CANDIDATE: &str = "one of game.candidates";

/// The kind of a value in those maps.
#[derive(Clone, Copy)]
pub enum Kind {
    Int,
    Bool,
    Board,
    Piece,
    OptionalPiece,
    Pieces,
    /// One of these strings.
    Name(fn() -> Vec<&'static str>),
    Candidates,
}

/// A key, the kind of its value, and how that is made.
pub type Key<Of> = (&'static str, Kind, fn(&Of) -> Dynamic);

pub const GAME: &[Key<View>] = &[
    ("back_to_back", Kind::Bool, |it| it.field.back_to_back.into()),
    ("bag", Kind::Pieces, |it| pieces(&it.bag)),
    ("board", Kind::Board, |it| Dynamic::from(ScriptBoard::new(it.field.board.to_solo()))),
    ("candidates", Kind::Candidates, candidates),
    ("combo", Kind::Int, |it| i64::from(it.field.combo).into()),
    ("hold", Kind::OptionalPiece, |it| optional(it.hold.map(|piece| *piece.to_solo()))),
    ("opponent_board", Kind::Board, |it| {
        Dynamic::from(ScriptBoard::new(it.opponent.board.to_solo()))
    }),
    ("opponent_pending", Kind::Int, |it| i64::from(it.opponent_pending).into()),
    ("pending", Kind::Int, |it| i64::from(it.pending).into()),
    ("piece", Kind::Piece, |it| Dynamic::from(*it.piece.to_solo())),
    ("queue", Kind::Pieces, |it| pieces(&it.queue)),
    ("time_to_go", Kind::Int, |it| (it.time_to_go.as_millis() as i64).into()),
];

/// A candidate, with its index and the board that it leaves.
pub struct Listed(Candidate, usize, ScriptBoard);

pub const CANDIDATE: &[Key<Listed>] = &[
    ("after", Kind::Board, |it| Dynamic::from(it.2.clone())),
    ("attack", Kind::Int, |it| i64::from(it.0.attack).into()),
    ("holds", Kind::Bool, |it| it.0.holds.into()),
    ("index", Kind::Int, |it| (it.1 as i64).into()),
    ("letter", Kind::Name(|| Piece::ALL.iter().map(|it| it.name()).collect()), |it| {
        it.0.location.piece.name().into()
    }),
    ("orientation", Kind::Name(|| Orientation::ALL.iter().map(|it| it.name()).collect()), |it| {
        it.0.location.orientation.name().into()
    }),
    ("piece", Kind::Piece, |it| Dynamic::from(*it.0.location.piece.to_solo())),
    ("spin", Kind::Name(|| Spin::ALL.iter().map(|it| it.name()).collect()), |it| {
        it.0.spin.name().into()
    }),
    ("tops_out", Kind::Bool, |it| it.0.tops_out.into()),
    ("x", Kind::Int, |it| i64::from(it.0.location.x).into()),
    ("y", Kind::Int, |it| i64::from(it.0.location.y).into()),
];

fn map<T>(keys: &[Key<T>], of: &T) -> Dynamic {
    keys.iter().map(|&(key, _, make)| (key.into(), make(of))).collect::<Map>().into()
}

fn pieces(list: &[Piece]) -> Dynamic {
    list.iter().map(|piece| Dynamic::from(*piece.to_solo())).collect::<Array>().into()
}

fn candidates(view: &View) -> Dynamic {
    let listed = |(index, candidate): (usize, Candidate)| {
        let mut board = view.field.board;
        board.place(candidate.location);
        let after = ScriptBoard::with_features(board.to_solo(), Some(candidate.features));
        map(CANDIDATE, &Listed(candidate, index, after))
    };
    view.candidates().into_iter().enumerate().map(listed).collect::<Array>().into()
}

pub fn game(view: &View) -> Dynamic {
    map(GAME, view)
}

/// The index may be out of range.
pub fn read_candidate(answer: Dynamic) -> Result<i64, Dynamic> {
    let index = answer.as_map_ref().ok().and_then(|map| map.get("index")?.as_int().ok());
    index.ok_or(answer)
}
