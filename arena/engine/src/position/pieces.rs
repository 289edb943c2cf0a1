//! How people name a piece: by a tetromino's letter, by its index, or by its drawing.

use tetris_common::problem::quoted;
use tetris_sdk::{Piece, PieceIndex, Setup, Turn};

/// In the order of [`Piece::tetrominoes`].
const LETTERS: [&str; 7] = ["I", "O", "T", "S", "Z", "J", "L"];

/// The error says how to correct the name.
pub fn find(typed: &str, setup: &Setup) -> Result<PieceIndex, String> {
    let pieces = setup.pieces();
    let drawn = match LETTERS.iter().position(|letter| letter.eq_ignore_ascii_case(typed.trim())) {
        Some(index) => Some(Piece::tetrominoes()[index]),
        None => typed.parse::<Piece>().ok(),
    };
    let index = match drawn {
        Some(drawn) => pieces.iter().position(|piece| *piece == drawn).or_else(|| {
            pieces.iter().position(|piece| piece.shape(Turn::NONE) == drawn.shape(Turn::NONE))
        }),
        None => typed.trim().parse().ok().filter(|&index| index < pieces.len()),
    };
    index.and_then(PieceIndex::new).ok_or_else(|| {
        let choices = match pieces == Piece::tetrominoes() {
            true => format!("one of {}", LETTERS.join(", ")),
            false => format!("a piece's drawing, such as {}", pieces[0]),
        };
        let (typed, last) = (quoted(typed), pieces.len() - 1);
        format!("{typed} is not a piece of this game; give {choices}, or an index from 0 to {last}")
    })
}

/// A name that [`find`] reads: the letter in a game of tetrominoes, and otherwise the index.
pub fn name(piece: PieceIndex, setup: &Setup) -> String {
    match setup.pieces() == Piece::tetrominoes() {
        true => LETTERS[piece.get()].into(),
        false => piece.get().to_string(),
    }
}
