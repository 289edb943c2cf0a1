//! Boards as numpy has them: one byte per cell, row by row from the top.

use tetris_sdk::{Board, Position, Setup, Shape};

/// Fills those cells of the shape that are on the board.
pub fn draw(cells: &mut [u8], width: usize, shape: &Shape, position: Position) {
    for (row, column) in shape.cells() {
        if let Some(row) = row.checked_add_signed(position.row as isize) {
            cells[row * width + column + position.column as usize] = 1;
        }
    }
}

/// Removes one row. The rows above it move down.
pub fn remove_row(cells: &mut [u8], width: usize, row: usize) {
    cells.copy_within(..row * width, width);
    cells[..width].fill(0);
}

pub fn to_board(cells: &[u8], setup: &Setup) -> Board {
    let mut board = setup.empty_board();
    for (row, cells) in cells.chunks_exact(setup.width()).enumerate() {
        for (column, _) in cells.iter().enumerate().filter(|(_, cell)| **cell != 0) {
            board.set(row, column, true);
        }
    }
    board
}
