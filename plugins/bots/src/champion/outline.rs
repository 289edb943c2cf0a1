//! The pieces as a surface sees them, and the tables that rate a flush placement.

use std::array::from_fn;

use tetris_sdk::{Piece, Shape, Turn};

use super::params::SurfaceWeights;

/// The most cells of a piece that is played on a surface.
pub(super) const PIECE: usize = 4;
/// A step is the rise from one column to the next, from -7 to 7 as 0 to 14; or it is `WALL`.
pub(super) const MAX_RISE: i32 = 7;
pub(super) const WALL: u8 = 15;
/// A tally counts the rises from -2 to 2, in a byte each. A change is a value above the change to a
/// tally, so that one sum serves both.
pub(super) const TALLY: u64 = (1 << 40) - 1;

#[inline]
pub(super) fn step(rise: i32) -> u8 {
    (rise.clamp(-MAX_RISE, MAX_RISE) + MAX_RISE) as u8
}

fn rise(step: u8) -> Option<i32> {
    (step != WALL).then(|| i32::from(step) - MAX_RISE)
}

#[inline]
pub(super) fn tally(step: u8) -> u64 {
    let at = step.wrapping_sub(self::step(-2));
    u64::from(at < 5) << (8 * (at % 8))
}

/// Rounds, because a tally that goes down borrows from the value.
#[inline]
pub(super) fn value_of(change: u64) -> i32 {
    (change.wrapping_add(TALLY / 2) as i64 >> 40) as i32
}

#[derive(Clone, Debug)]
pub(super) struct PieceType {
    pub(super) outlines: [Outline; 4],
    /// A bit for each turn that does not look like an earlier one.
    pub(super) distinct_turns: u64,
    /// What a surface is worth when this piece comes next, by which of the rises -2 to 2 it has.
    pub(super) variety_values: [i32; 32],
}

#[derive(Clone, Debug)]
pub(super) struct Outline {
    pub(super) width: u8,
    pub(super) height: u8,
    /// How far the first column's underside is above the lowest cell.
    pub(super) foot: u8,
    /// Its cells in each column from the left, and in each row from the lowest, a byte each.
    pub(super) column_cells: [u8; PIECE],
    pub(super) row_cells: u32,
    /// Each step along its underside in every half byte; and all ones if it has that step.
    pub(super) underside: [u64; PIECE - 1],
    pub(super) covers: [u64; PIECE - 1],
    /// What it adds to the steps around it.
    pub(super) left_change: u64,
    pub(super) inner_change: u64,
    pub(super) right_change: u64,
    /// The change that it brings, by the two steps on its left and by the two on its right.
    pub(super) left: [u64; 256],
    pub(super) right: [u64; 256],
    /// For a shape one column wide: the change in that column's value, by the steps on its sides.
    pub(super) between: [i32; 256],
}

/// What a column is worth, by the steps on its left and on its right.
type ColumnValues = [[i32; 16]; 16];

impl PieceType {
    /// `None` unless every piece is small and in one part.
    pub(super) fn all(pieces: &[Piece], weights: &SurfaceWeights) -> Option<Vec<Self>> {
        let values =
            from_fn(|left| from_fn(|right| weights.of_column(rise(left as u8), rise(right as u8))));
        pieces
            .iter()
            .all(is_simple)
            .then(|| pieces.iter().map(|piece| Self::new(piece, weights, &values)).collect())
    }

    fn new(piece: &Piece, weights: &SurfaceWeights, values: &ColumnValues) -> Self {
        let shapes = Turn::ALL.map(|turns| piece.shape(turns));
        // The rises on which it can stand, whatever lies beside them.
        let stands = shapes.iter().fold(0, |stands, shape| match *shape.columns() {
            [_] => !0,
            [first, second] => stands | 1 << (2 + second.trailing_zeros() - first.trailing_zeros()),
            _ => stands,
        });
        let is_distinct = |&turns: &usize| !shapes[..turns].contains(&shapes[turns]);
        Self {
            outlines: shapes.map(|shape| Outline::new(shape, values)),
            distinct_turns: (0..4).filter(is_distinct).map(|turns| 1 << turns).sum(),
            variety_values: from_fn(|present| weights.of_variety(present, present & stands != 0)),
        }
    }
}

/// Whether the piece is small, and each of its rows and columns is one run of cells.
fn is_simple(piece: &Piece) -> bool {
    let is_run = |cells: &u8| {
        *cells != 0 && cells.count_ones() == cells.ilog2() + 1 - cells.trailing_zeros()
    };
    Turn::ALL.into_iter().map(|turns| piece.shape(turns)).all(|shape| {
        let cells = shape.cells().count();
        cells <= PIECE
            && shape.width() + shape.height() <= cells + 1
            && shape.columns().iter().all(is_run)
    })
}

impl Outline {
    fn new(shape: &Shape, values: &ColumnValues) -> Self {
        let (columns, width) = (shape.columns(), shape.width());
        let steps = |edge: fn(u8) -> u32| -> Vec<u8> {
            columns
                .windows(2)
                .map(|pair| step(edge(pair[1]) as i32 - edge(pair[0]) as i32))
                .collect()
        };
        let (under, over) = (steps(u8::trailing_zeros), steps(u8::ilog2));
        let column_cells: [u8; PIECE] =
            from_fn(|at| columns.get(at).map_or(0, |cells| cells.count_ones() as u8));
        let (first, last) = (i32::from(column_cells[0]), i32::from(column_cells[width - 1]));
        let raised = |by: i32| -> [u8; 16] {
            from_fn(|old| rise(old as u8).map_or(WALL, |old| step(old + by)))
        };
        let (new_left, new_right) = (raised(first), raised(-last));

        let value = |left: u8, right: u8| values[usize::from(left)][usize::from(right)];
        let change = |value: i32, old: u8, new: u8| {
            ((value as u64) << 40).wrapping_add(tally(new)).wrapping_sub(tally(old))
        };
        let inside = |steps: &[u8]| {
            let value: i32 = steps.windows(2).map(|pair| value(pair[0], pair[1])).sum();
            ((value as u64) << 40).wrapping_add(steps.iter().map(|&step| tally(step)).sum())
        };
        let inner = inside(&over).wrapping_sub(inside(&under));
        let firsts = under.first().zip(over.first());
        let lasts = under.last().zip(over.last());
        let halves = |at: usize| (at as u8 % 16, at as u8 / 16);
        let shifted = |rise: i32, at: usize| (rise as u64) << (4 * at);
        Self {
            width: width as u8,
            height: shape.height() as u8,
            foot: columns[0].trailing_zeros() as u8,
            column_cells,
            row_cells: shape.cells().map(|(row, _)| 1 << (8 * (shape.height() - 1 - row))).sum(),
            underside: from_fn(|at| {
                under.get(at).map_or(0, |&step| u64::from(step) * (u64::MAX / 15))
            }),
            covers: from_fn(|at| if at < under.len() { !0 } else { 0 }),
            left_change: shifted(first, 1),
            inner_change: (2..).zip(under.iter().zip(&over)).fold(
                0,
                |all: u64, (at, (&under, &over))| {
                    all.wrapping_add(shifted(i32::from(over) - i32::from(under), at))
                },
            ),
            right_change: shifted(-last, width + 1),
            left: from_fn(|at| {
                let (outer, old) = halves(at);
                let new = new_left[usize::from(old)];
                let own = firsts.map_or(0, |(&under, &over)| value(new, over) - value(old, under));
                change(value(outer, new) - value(outer, old) + own, old, new).wrapping_add(inner)
            }),
            right: from_fn(|at| {
                let (old, outer) = halves(at);
                let new = new_right[usize::from(old)];
                let own = lasts.map_or(0, |(&under, &over)| value(over, new) - value(under, old));
                change(value(new, outer) - value(old, outer) + own, old, new)
            }),
            between: from_fn(|at| {
                let (left, right) = halves(at);
                let new = value(new_left[usize::from(left)], new_right[usize::from(right)]);
                if width == 1 { new - value(left, right) } else { 0 }
            }),
        }
    }
}
