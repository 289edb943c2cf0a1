//! Everywhere that a piece can lock under `challenge`, and the fewest moves that take it there.
//!
//! The pilot only turns, shifts and drops. This search also finds slides and turns under
//! overhangs, and the shift in the tick that locks a piece.

mod grid;
mod rows;

use crate::{Board, Falling, Move, Piece};
use grid::Grid;

/// The result of one search.
///
/// ```
/// use tetris_sdk::reach::Reach;
/// use tetris_sdk::{Board, Falling, Move, Piece, Position};
///
/// let (board, dot): (Board, Piece) = (".../##./#..".parse()?, "#".parse()?);
/// let reach = Reach::new(&board, &dot, Falling::spawn(&board, &dot));
/// let tucked = reach.landings().iter().find(|at| at.position == Position::new(2, 1));
/// let moves = tucked.and_then(|&at| reach.moves(at));
/// assert_eq!(moves, Some(vec![Move::Right, Move::Drop, Move::Left]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Reach<'a> {
    grid: AnyGrid<'a>,
    landings: Vec<Falling>,
}

/// One word per column serves boards up to 56 rows high, and five serve all.
#[derive(Clone, Debug)]
enum AnyGrid<'a> {
    Short(Grid<'a, 1>),
    Tall(Grid<'a, 5>),
}

impl<'a> Reach<'a> {
    /// Searches from `from`, which is [`View::falling`](crate::View::falling) or
    /// [`Falling::spawn`]. A piece that does not fit there reaches nothing.
    ///
    /// # Panics
    /// If `from` is more than 50 rows above the board, where no game puts a piece.
    pub fn new(board: &'a Board, piece: &'a Piece, from: Falling) -> Self {
        assert!(from.position.row >= -50, "the piece is more than 50 rows above the board");
        let grid = if grid::rows_needed(board, piece, from) <= 64 {
            AnyGrid::Short(Grid::new(board, piece, from))
        } else {
            AnyGrid::Tall(Grid::new(board, piece, from))
        };
        let landings = match &grid {
            AnyGrid::Short(grid) => grid.landings(),
            AnyGrid::Tall(grid) => grid.landings(),
        };
        Self { grid, landings }
    }

    /// Where the piece can lock, by turn, then column, then row. Of those that cover the same cells
    /// only the first is listed. One whose row is negative tops out.
    #[inline]
    pub fn landings(&self) -> &[Falling] {
        &self.landings
    }

    /// A shortest list of moves that locks the piece on the cells of `landing`; its last move is
    /// the tick that locks. `None` if there is no way. This is a second search, so ask only for the
    /// landing that you choose.
    pub fn moves(&self, landing: Falling) -> Option<Vec<Move>> {
        match &self.grid {
            AnyGrid::Short(grid) => grid.moves(landing),
            AnyGrid::Tall(grid) => grid.moves(landing),
        }
    }
}
