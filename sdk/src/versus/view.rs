//! What a player sees in its turn, and the trait that answers.

use std::time::Duration;

use super::{Field, Location, Move, Piece, Spin};
use crate::Features;

/// A contestant for the two-player game. [`export!`](crate::export) takes it as `versus: Type`.
///
/// For each game it is made with `Default`, is given its params, and is then asked once a turn.
pub trait VersusPlayer {
    /// Takes one of the manifest's `params`, as the text that was typed. Called off the clock.
    ///
    /// # Errors
    /// The reason for refusing it, which the arena shows before any game.
    fn configure(&mut self, key: &str, value: &str) -> Result<(), String> {
        let _ = (key, value);
        Err("this contestant takes no params".into())
    }

    /// The move for this turn. One that is not [legal](View::legal) forfeits the game.
    fn versus(&mut self, view: &View) -> Move;
}

/// The game as one player may see it. [`Game::view`](super::Game::view) makes one for a test.
///
/// ```
/// use tetris_sdk::versus::{Game, Piece};
///
/// let view = Game::new(1).view(0);
/// assert_eq!((view.piece, view.queue.len(), view.hold), (Piece::I, 5, None));
/// assert_eq!(view.candidates().len(), 17 + 34, "holding gives the T that comes next");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct View {
    /// The player's own board, combo and back-to-back state.
    pub field: Field,
    /// The current piece.
    pub piece: Piece,
    /// The pieces that follow. The arena shows five, and another front end may show fewer.
    pub queue: Vec<Piece>,
    /// The held piece.
    pub hold: Option<Piece>,
    /// The pieces from which the one after the queue is drawn. There is at least one.
    pub bag: Vec<Piece>,
    /// The rows of garbage that rise unless this move clears a row.
    pub pending: u32,
    /// The opponent's field, before its move of this turn.
    pub opponent: Field,
    /// The opponent's pending garbage.
    pub opponent_pending: u32,
    /// The time for this move, rounded up to a millisecond; 2,147,483,647 ms if there is no limit.
    pub time_to_go: Duration,
}

/// A legal move, with what it does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Where the piece locks.
    pub location: Location,
    /// How it gets there.
    pub spin: Spin,
    /// Whether the piece comes from holding.
    pub holds: bool,
    /// Rows of garbage, before any cancel the player's own.
    pub attack: u32,
    /// Whether the piece locks so high that it loses the game.
    pub tops_out: bool,
    /// Of the board that the move leaves, before any garbage rises.
    pub features: Features,
}

impl From<Candidate> for Move {
    fn from(Candidate { location, spin, .. }: Candidate) -> Self {
        Self { location, spin }
    }
}

impl View {
    /// The piece that holding gives, unless that is the current piece's type.
    pub fn other_piece(&self) -> Option<Piece> {
        self.hold.or(self.queue.first().copied()).filter(|&other| other != self.piece)
    }

    /// Every legal move: those of the current piece, and then those of the other.
    pub fn moves(&self) -> Vec<Move> {
        let mut moves = self.field.board.moves(self.piece);
        moves.extend(self.other_piece().into_iter().flat_map(|it| self.field.board.moves(it)));
        moves
    }

    /// The [moves](Self::moves), each with its attack and features.
    pub fn candidates(&self) -> Vec<Candidate> {
        let board = self.field.board.to_solo();
        let candidate = |one @ Move { location, spin }| {
            let (clear, (shape, position)) = ({ self.field }.play(one), location.to_solo());
            Candidate {
                location,
                spin,
                holds: location.piece != self.piece,
                attack: clear.attack,
                tops_out: clear.tops_out,
                features: Features::after(&board, &shape, position),
            }
        };
        self.moves().into_iter().map(candidate).collect()
    }

    /// The first candidate with the highest rating. NaN ranks below every number, and a candidate
    /// that tops out is chosen only if all do.
    pub fn choose(&self, mut rating: impl FnMut(&Candidate) -> f64) -> Move {
        let rate = |it: Candidate| ((!it.tops_out, rating(&it).max(f64::NEG_INFINITY)), it.into());
        let rated = self.candidates().into_iter().map(rate);
        let best = rated.reduce(|best, next| if next.0 > best.0 { next } else { best });
        best.map(|(_, one)| one).unwrap_or_default()
    }

    /// The one of the [moves](Self::moves) that this answer is played as. `None` if it is illegal.
    pub fn legal(&self, answer: Move) -> Option<Move> {
        let piece = answer.location.piece;
        let is_at_hand = piece == self.piece || Some(piece) == self.other_piece();
        let moves = is_at_hand.then(|| self.field.board.moves(piece))?.into_iter();
        let there = moves.filter(|one| one.location.has_same_cells(answer.location));
        there.max_by_key(|one| (one.spin == answer.spin, one.spin))
    }
}
