//! Seeded boards and pieces, chosen to show the usual mistakes.

use tetris_sdk::{Piece, Position, Rng, Shape, Turn};

use super::property::is_playable;
use crate::case::{Case, board_of, covers};

pub struct Generator {
    rng: Rng,
    tetrominoes: Vec<Piece>,
    others: Vec<Piece>,
}

fn pick<T: Copy>(rng: &mut Rng, from: &[T]) -> T {
    from[rng.below(from.len())]
}

impl Generator {
    pub fn new() -> Self {
        let small =
            ["#", "##", "#./##"].iter().cycle().take(18).flat_map(|drawing| drawing.parse());
        let others = Piece::pentominoes().into_iter().chain(small).collect();
        Self { rng: Rng::new(1), tetrominoes: Piece::tetrominoes(), others }
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.rng.below(last + 1));
        }
    }

    fn shape(&mut self) -> Shape {
        let pieces = if self.rng.below(3) == 0 { &self.others } else { &self.tetrominoes };
        *pick(&mut self.rng, pieces).shape(pick(&mut self.rng, &Turn::ALL))
    }

    /// At an edge, just or far past it, or inside; on a board that leaves no room, or just enough.
    pub fn position(&mut self, width: usize, height: usize) -> Case {
        let (shape, rng) = (self.shape(), &mut self.rng);
        let mut along = |size: usize, side: usize| {
            let last = side as i32 - size as i32;
            let inside = rng.below(last.max(0) as usize + 1) as i32;
            let edge = pick(rng, &[-8, -1, -1, 0, 0, last, last, last + 1, last + 1, last + 8]);
            pick(rng, &[inside, edge])
        };
        let piece =
            (shape, Position::new(along(shape.height(), height), along(shape.width(), width)));
        let own_cells: Vec<_> = shape.cells().collect();
        let (row, column) = pick(rng, &own_cells);
        let clash = (piece.1.row + row as i32, piece.1.column + column as i32);
        let (percent, clashes) = (pick(rng, &[0, 0, 30, 100]), rng.below(3) == 0);
        let board = board_of(width, height, |row, column| match (row as i32, column as i32) {
            cell if cell == clash => clashes,
            (row, column) => !covers(piece, row, column) && rng.below(100) < percent,
        });
        Case { board, piece: Some(piece), next: None }
    }

    /// Full rows among empty, nearly full and ragged ones.
    pub fn rows(&mut self, width: usize, height: usize) -> Case {
        let rng = &mut self.rng;
        let top = rng.below(height).min(rng.below(height)) * rng.below(4).min(1);
        let first = top + rng.below(height - top);
        let run = first..first + pick(rng, &[0, 1, 1, 2, 3, 4, 6]);
        let percent_full = pick(rng, &[0, 0, 30]);
        let mut board = board_of(width, height, |_, _| false);
        for row in top..height {
            let is_full = run.contains(&row) || rng.below(100) < percent_full;
            let gaps = [0, width - 1, rng.below(width)];
            let (gap, percent) = (pick(rng, &gaps), pick(rng, &[0, 50, 50, 100, 100]));
            for column in 0..width {
                board.set(row, column, is_full || column != gap && rng.below(100) < percent);
            }
        }
        Case { board, piece: None, next: None }
    }

    /// A few moves on one stack. The first often fills rows, and sometimes empties the board.
    pub fn moves(&mut self, width: usize, height: usize, next: Piece) -> Vec<Case> {
        let pieces = [(); 3].map(|()| {
            let shape = self.shape();
            (
                shape,
                Position::new(0, self.rng.below(width.saturating_sub(shape.width()) + 1) as i32),
            )
        });
        let rng = &mut self.rng;
        let (stack, percent) =
            (rng.below(height + 1) * rng.below(6).min(1), pick(rng, &[15, 50, 80]));
        let tops: Vec<_> = (0..width).map(|_| height - stack + rng.below(3)).collect();
        let gaps: Vec<_> = (0..height).map(|_| rng.below(width)).collect();
        let mut board = board_of(width, height, |row, column| {
            row >= tops[column] && column != gaps[row] && rng.below(100) < percent
        });
        let (shape, at) = pieces[0];
        let (landed, percent_full) = ((shape, board.landing(&shape, at)), pick(rng, &[0, 60, 100]));
        for row in (landed.1.row..height as i32)
            .take(shape.height())
            .filter(|_| rng.below(100) < percent_full)
        {
            for column in (0..width).filter(|&column| !covers(landed, row, column as i32)) {
                board.set(row as usize, column, true);
            }
        }
        let case = |piece| Case { board: board.clone(), piece: Some(piece), next: Some(next) };
        pieces.into_iter().map(case).filter(is_playable).collect()
    }
}
