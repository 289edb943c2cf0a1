//! Makes a failed trial smaller for as long as it still fails.

use anyhow::Result;
use tetris_sdk::Position;

use super::Property;
use crate::case::{Case, board_of, cells, shape};
use crate::solution::{Answer, Solution};

/// The number of trials to spend on one counterexample.
const MAX_TRIALS: usize = 600;
const SMALL_PIECES: [&str; 7] = ["#", "##", "#/#", "##/#.", "##/.#", "#./##", ".#/##"];

/// A trial that a solution may have got wrong.
#[derive(Clone, Debug)]
pub struct Failure {
    pub property: Property,
    pub trial: Vec<Case>,
    pub answers: Vec<Answer>,
}

impl Failure {
    /// A call that gives no value is a counterexample by itself, so the rest of its trial is dropped.
    pub fn new(property: Property, mut trial: Vec<Case>, mut answers: Vec<Answer>) -> Self {
        if let Some(at) = answers.iter().position(|answer| answer.value.is_err()) {
            (trial, answers) = (vec![trial.swap_remove(at)], vec![answers.swap_remove(at)]);
        }
        Self { property, trial, answers }
    }

    pub fn is_real(&self) -> bool {
        !self.property.holds(&self.trial, &self.answers)
    }

    fn was_fatal(&self) -> bool {
        self.answers.iter().any(|answer| answer.was_fatal)
    }

    /// A call that stops the solution costs a new start, so the search ends at the first.
    pub fn shrunk(mut self, may_resize: bool, solution: &mut Solution) -> Result<Self> {
        let (property, mut budget) = (self.property, 0..MAX_TRIALS);
        'smaller: while !self.was_fatal() {
            let larger = self.trial.clone();
            let trials = smaller(&larger, may_resize).filter(|trial| property.is_tried_by(trial));
            for (trial, _) in trials.zip(&mut budget) {
                let answers = trial.iter().map(|case| solution.ask(case)).collect::<Result<_>>()?;
                let found = Self::new(property, trial, answers);
                if found.is_real() {
                    self = found;
                    continue 'smaller;
                }
                if found.was_fatal() {
                    break;
                }
            }
            break;
        }
        Ok(self)
    }
}

/// The board's area first, and then all else that a reader has to take in.
pub fn size(trial: &[Case]) -> (usize, usize) {
    let clutter = |case: &Case| {
        let board = &case.board;
        let filled = cells(board.width(), board.height())
            .filter(|&(row, column)| board.is_filled(row, column));
        let piece = case.piece.map_or(0, |(shape, at)| {
            20 * shape.cells().count() + (at.row.abs() + at.column.abs()) as usize
        });
        piece + 2 * filled.count() + usize::from(case.next != trial[0].next)
    };
    (trial[0].board.width() * trial[0].board.height(), trial.iter().map(clutter).sum())
}

/// Trials that differ from this one by one step and are smaller, the longest steps first.
fn smaller(trial: &[Case], may_resize: bool) -> impl Iterator<Item = Vec<Case>> {
    let (width, height) = (trial[0].board.width(), trial[0].board.height());
    let for_all =
        move |change: &dyn Fn(&Case) -> Case| trial.iter().map(change).collect::<Vec<_>>();
    let rows = (0..height)
        .filter(move |_| may_resize && height > 1)
        .map(move |row| for_all(&|case| without(case, row, width)));
    // Two moves may need different columns, so each gives up its own.
    let columns = cells(width, if trial.len() > 1 { width } else { 1 })
        .filter(move |_| may_resize && width > 1);
    let columns = columns.map(move |(second, first)| {
        trial
            .iter()
            .zip([first, second])
            .map(|(case, column)| without(case, height, column))
            .collect()
    });
    let one_by_one = trial.iter().enumerate().flat_map(move |(index, case)| {
        let same_next = Case { next: trial[0].next, ..case.clone() };
        other_pieces(case).chain(emptier(case)).chain([same_next]).map(move |case| {
            let mut changed = trial.to_vec();
            changed[index] = case;
            changed
        })
    });
    let before = size(trial);
    rows.chain(columns).chain(one_by_one).filter(move |changed| size(changed) < before)
}

/// Without this row and this column, where the board has them.
fn without(case: &Case, gone_row: usize, gone_column: usize) -> Case {
    let (old, skip) = (&case.board, |at: usize, gone: usize| at + usize::from(at >= gone));
    let side = |side: usize, gone: usize| side - usize::from(gone < side);
    let board =
        board_of(side(old.width(), gone_column), side(old.height(), gone_row), |row, column| {
            old.is_filled(skip(row, gone_row), skip(column, gone_column))
        });
    let moved = |at: i32, gone: usize, side: usize| at - i32::from(gone < side && at > gone as i32);
    let piece = case.piece.map(|(shape, at)| {
        let row = moved(at.row, gone_row, old.height());
        (shape, Position::new(row, moved(at.column, gone_column, old.width())))
    });
    Case { board, piece, next: case.next }
}

/// With a small piece anywhere in the old one's box, or the old one a step nearer the corner.
fn other_pieces(case: &Case) -> impl Iterator<Item = Case> {
    let pieces = case.piece.into_iter().flat_map(|(old, at)| {
        let moved =
            move |rows: i32, columns: i32| Position::new(at.row + rows, at.column + columns);
        let small = SMALL_PIECES.into_iter().filter_map(shape).flat_map(move |small| {
            cells(old.width(), old.height())
                .map(move |(row, column)| (small, moved(row as i32, column as i32)))
        });
        small.chain([(old, moved(-at.row.signum(), 0)), (old, moved(0, -at.column.signum()))])
    });
    pieces.map(|piece| Case { piece: Some(piece), ..case.clone() })
}

/// With the whole board, one row or one cell emptied.
fn emptier(case: &Case) -> impl Iterator<Item = Case> {
    let (width, height) = (case.board.width(), case.board.height());
    let filled = cells(width, height).filter(|&(row, column)| case.board.is_filled(row, column));
    let areas = [(0..height, 0..width)]
        .into_iter()
        .chain((0..height).map(move |row| (row..row + 1, 0..width)));
    areas.chain(filled.map(|(row, column)| (row..row + 1, column..column + 1))).map(
        move |(rows, columns)| {
            let stays = |row, column| !(rows.contains(&row) && columns.contains(&column));
            let board = board_of(width, height, |row, column| {
                stays(row, column) && case.board.is_filled(row, column)
            });
            Case { board, ..case.clone() }
        },
    )
}
