//! What a contestant sees when it is asked for an answer.

use std::time::Duration;

use crate::{Board, Falling, Piece, PieceIndex, Position, Rules, Setup, Turn};

/// The game as a contestant may see it. [`Game::view`](crate::Game::view) makes one for a test.
///
/// ```
/// use tetris_sdk::{Game, Order, Rules, Setup};
///
/// let game = Game::new(&Setup::standard(Rules::Challenge), &Order::Bag, 1);
/// let view = game.view();
/// assert_eq!(view.piece().to_string(), "####");
/// assert_eq!(view.next_piece().unwrap().to_string(), ".#./###");
/// assert!(view.is_new_piece() && view.board().max_height() == 0);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) board: &'a Board,
    pub(crate) piece: PieceIndex,
    pub(crate) next: Option<PieceIndex>,
    pub(crate) falling: Falling,
    pub(crate) is_new_piece: bool,
    pub(crate) points: u64,
    pub(crate) time_to_go_ms: u64,
}

impl<'a> View<'a> {
    /// The rules, the size and the piece types.
    #[inline]
    pub fn setup(&self) -> &'a Setup {
        self.setup
    }

    /// The settled cells, without the active piece.
    #[inline]
    pub fn board(&self) -> &'a Board {
        self.board
    }

    /// The active piece's type.
    #[inline]
    pub fn piece(&self) -> &'a Piece {
        self.setup.piece(self.piece)
    }

    /// The index of the active piece's type.
    #[inline]
    pub fn piece_index(&self) -> PieceIndex {
        self.piece
    }

    /// The next piece's type; hidden under `research`.
    #[inline]
    pub fn next_piece(&self) -> Option<&'a Piece> {
        self.next.map(|index| self.setup.piece(index))
    }

    /// The index of the next piece's type; hidden under `research`.
    #[inline]
    pub fn next_piece_index(&self) -> Option<PieceIndex> {
        self.next
    }

    /// Where the active piece is now.
    #[inline]
    pub fn falling(&self) -> Falling {
        self.falling
    }

    /// Whether this is the first answer for the active piece.
    #[inline]
    pub fn is_new_piece(&self) -> bool {
        self.is_new_piece
    }

    /// The points earned so far.
    #[inline]
    pub fn points(&self) -> u64 {
        self.points
    }

    /// What is left of the budget, rounded up to a millisecond; 2,147,483,647 ms if there is none.
    #[inline]
    pub fn time_to_go(&self) -> Duration {
        Duration::from_millis(self.time_to_go_ms)
    }

    /// The same view with another clock reading.
    #[inline]
    pub fn with_time_to_go(self, time_to_go: Duration) -> Self {
        Self { time_to_go_ms: time_to_go.as_millis() as u64, ..self }
    }
}

/// Where a new piece appears under these rules.
#[inline]
pub(crate) fn spawn(rules: Rules, board: &Board, piece: &Piece) -> Falling {
    if !rules.starts_on_board() {
        return Falling::spawn(board, piece);
    }
    let column = (board.width() - piece.shape(Turn::NONE).width()) / 2;
    Falling { turns: Turn::NONE, position: Position::new(0, column as i32) }
}
