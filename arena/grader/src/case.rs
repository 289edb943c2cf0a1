//! One call of one of the homework's methods.

use std::fmt;

use tetris_sdk::{Board, Piece, Position, Shape, Turn};

/// The width and the height of the assignment's board.
pub const STANDARD_SIZE: (usize, usize) = (10, 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Java,
    Rhai,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    IsLegalPosition,
    CollapseRows,
    ComputeMoveQuality,
}

impl Method {
    pub const ALL: [Self; 3] =
        [Self::IsLegalPosition, Self::CollapseRows, Self::ComputeMoveQuality];

    pub fn name(self) -> &'static str {
        ["is_legal_position", "collapse_rows", "compute_move_quality"][self as usize]
    }

    pub fn name_in(self, language: Language) -> &'static str {
        match language {
            Language::Java => {
                ["isLegalPosition", "collapseRows", "computeMoveQuality"][self as usize]
            }
            Language::Rhai => self.name(),
        }
    }
}

/// The arguments, which also say which method is called.
#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub board: Board,
    pub piece: Option<(Shape, Position)>,
    pub next: Option<Piece>,
}

impl Case {
    pub fn method(&self) -> Method {
        match (self.piece, self.next) {
            (None, _) => Method::CollapseRows,
            (Some(_), None) => Method::IsLegalPosition,
            (Some(_), Some(_)) => Method::ComputeMoveQuality,
        }
    }

    pub fn size(&self) -> (usize, usize) {
        (self.board.width(), self.board.height())
    }

    /// The h of the assignment once the piece has fallen, and the rows that it clears.
    pub fn outcome(&self) -> (usize, usize) {
        let mut after = self.board.clone();
        let cleared = self.piece.map_or(0, |(shape, at)| after.drop_piece(&shape, at));
        (after.max_height(), cleared)
    }

    /// Reads what `Display` writes.
    pub fn read(text: &str) -> Option<Self> {
        let mut words = text.split(' ');
        let board = words.next()?.parse().ok()?;
        let piece = words.next().and_then(|drawing| {
            let at = Position::new(words.next()?.parse().ok()?, words.next()?.parse().ok()?);
            Some((shape(drawing)?, at))
        });
        Some(Self { board, piece, next: words.next().and_then(|drawing| drawing.parse().ok()) })
    }
}

/// `BOARD [PIECE ROW COLUMN [NEXT]]`, with `/` between the rows of a drawing.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&drawing(&self.board))?;
        self.piece
            .iter()
            .try_for_each(|(shape, at)| write!(f, " {shape} {} {}", at.row, at.column))?;
        self.next.iter().try_for_each(|next| write!(f, " {}", next.shape(Turn::NONE)))
    }
}

/// A board on one line, with `/` between its rows.
pub fn drawing(board: &Board) -> String {
    board.to_string().replace('\n', "/")
}

pub fn shape(drawing: &str) -> Option<Shape> {
    Some(*drawing.parse::<Piece>().ok()?.shape(Turn::NONE))
}

/// A board whose size is known to be in range.
pub fn board_of(
    width: usize,
    height: usize,
    mut is_filled: impl FnMut(usize, usize) -> bool,
) -> Board {
    let mut board = Board::new(width, height).expect("the grader's boards are small");
    for (row, column) in cells(width, height).filter(|&(row, column)| is_filled(row, column)) {
        board.set(row, column, true);
    }
    board
}

/// Every row and column of a rectangle.
pub fn cells(width: usize, height: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
    (0..height).flat_map(move |row| (0..width).map(move |column| (row, column)))
}

pub fn full_rows(board: &Board) -> Vec<usize> {
    let is_full = |&row: &usize| (0..board.width()).all(|column| board.is_filled(row, column));
    (0..board.height()).filter(is_full).collect()
}

/// Whether the piece has a cell in this row and column of the board.
pub fn covers((shape, at): (Shape, Position), row: i32, column: i32) -> bool {
    shape.is_filled((row - at.row) as usize, (column - at.column) as usize)
}
