//! A game together with the colours of its cells, which the referee does not keep.

use tetris_engine::model::record::Answer;
use tetris_engine::position::Pose;
use tetris_sdk::{Board, Game, PieceIndex};

/// What is in a cell of the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    Empty,
    Of(PieceIndex),
    /// Filled by an unknown piece, as in the part of a game that a record leaves out.
    Unknown,
}

/// The settled cells. Unlike the SDK's `Cells` it is no larger than the board, so many can be kept,
/// and it takes a piece that a person has slid to where no placement leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack(Vec<Vec<Cell>>);

impl Stack {
    pub fn new(board: &Board) -> Self {
        let cell = |row, column| match board.is_filled(row, column) {
            true => Cell::Unknown,
            false => Cell::Empty,
        };
        let row = |row| (0..board.width()).map(|column| cell(row, column)).collect();
        Self((0..board.height()).map(row).collect())
    }

    /// `None` off the board.
    pub fn get(&self, row: i32, column: i32) -> Option<Cell> {
        self.0.get(usize::try_from(row).ok()?)?.get(usize::try_from(column).ok()?).copied()
    }

    /// Adds a piece that is wholly on the board, and collapses the rows that it fills.
    pub fn settle(&mut self, piece: PieceIndex, Pose { shape, position }: Pose) {
        let (top, left) = (position.row as usize, position.column as usize);
        for (row, column) in shape.cells() {
            self.0[top + row][left + column] = Cell::Of(piece);
        }
        for row in top..top + shape.height() {
            if !self.0[row].contains(&Cell::Empty) {
                self.0[row].fill(Cell::Empty);
                self.0[..=row].rotate_right(1);
            }
        }
    }
}

#[derive(Clone, Debug)]
pub struct Scene {
    pub game: Game,
    pub stack: Stack,
}

impl Scene {
    pub fn new(game: Game) -> Self {
        Self { stack: Stack::new(game.board()), game }
    }

    /// The active piece's number, from 0.
    pub fn piece(&self) -> u64 {
        self.game.score().pieces
    }

    /// Says whether a piece locked.
    pub fn apply(&mut self, answer: Answer) -> bool {
        let lock = answer.apply(&mut self.game);
        lock.inspect(|&lock| self.stack.settle(lock.piece, lock.into())).is_some()
    }
}

/// One moment of a game, as it is drawn.
#[derive(Clone, Debug)]
pub struct Picture<'a> {
    pub stack: &'a Stack,
    pub game: Game,
    /// The active piece, and where it is going to lock.
    pub piece: Option<Pose>,
    pub landing: Option<Pose>,
}

impl Picture<'_> {
    /// Whether the piece has landed, and fills this row.
    pub fn is_clearing(&self, row: i32) -> bool {
        let Some(piece) = self.piece.filter(|_| self.piece == self.landing) else { return false };
        (0..self.game.board().width() as i32).all(|column| {
            self.stack
                .get(row, column)
                .is_some_and(|cell| cell != Cell::Empty || piece.covers(row, column))
        })
    }
}
