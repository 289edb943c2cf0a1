//! The text form of pieces and boards: rows of `#` and `.`.

use std::fmt::{self, Write};

pub(crate) enum DrawingFault {
    Character(char),
    Ragged,
}

/// Gives at least one row, and rows of one length.
pub(crate) fn read_drawing(text: &str) -> Result<Vec<Vec<bool>>, DrawingFault> {
    let cell = |character| match character {
        '#' => Ok(true),
        '.' => Ok(false),
        other => Err(DrawingFault::Character(other)),
    };
    let rows = text.trim().split(['/', '\n']).map(|row| row.trim().chars().map(cell).collect());
    let rows: Vec<Vec<bool>> = rows.collect::<Result<_, _>>()?;
    if rows.iter().all(|row| row.len() == rows[0].len()) {
        Ok(rows)
    } else {
        Err(DrawingFault::Ragged)
    }
}

pub(crate) fn write_drawing(
    f: &mut fmt::Formatter<'_>,
    height: usize,
    width: usize,
    between_rows: &str,
    is_filled: impl Fn(usize, usize) -> bool,
) -> fmt::Result {
    for row in 0..height {
        if row > 0 {
            f.write_str(between_rows)?;
        }
        for column in 0..width {
            f.write_char(if is_filled(row, column) { '#' } else { '.' })?;
        }
    }
    Ok(())
}
