//! The properties that marks are given for.
//!
//! A *trial* is one call, or two moves whose qualities are compared. Each trial belongs to one
//! property.

use std::cmp::Ordering;

use tetris_sdk::{Board, Position, Shape, collapse_rows, is_legal_position};

use crate::case::{Case, Method, cells, full_rows};
use crate::solution::{Answer, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    Sides,
    TopAndFloor,
    Corners,
    Overlaps,
    Gaps,
    OneRow,
    AdjacentRows,
    SeparateRows,
    TopRow,
    Lower,
    Collapsed,
    Equal,
    Unchanged,
    NewBoard,
    Colours,
    AnySize,
}

use Property::*;

impl Property {
    pub fn of_method(method: Method) -> &'static [Self] {
        match method {
            Method::IsLegalPosition => {
                &[Sides, TopAndFloor, Corners, Overlaps, Gaps, Unchanged, AnySize]
            }
            Method::CollapseRows => {
                &[OneRow, AdjacentRows, SeparateRows, TopRow, Unchanged, NewBoard, Colours, AnySize]
            }
            Method::ComputeMoveQuality => &[Lower, Collapsed, Equal, Unchanged, AnySize],
        }
    }

    /// Its key in a rubric file.
    pub fn key(self) -> &'static str {
        self.names().0
    }

    pub fn name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Sides => ("sides", "left and right edges"),
            TopAndFloor => ("top_and_floor", "top and floor"),
            Corners => ("corners", "corners of the board"),
            Overlaps => ("overlaps", "overlaps"),
            Gaps => ("gaps", "empty cells of the piece"),
            OneRow => ("one_row", "one full row or none"),
            AdjacentRows => ("adjacent_rows", "adjacent full rows"),
            SeparateRows => ("separate_rows", "non-adjacent full rows"),
            TopRow => ("top_row", "the top row"),
            Lower => ("lower_is_better", "a lower stack rated higher"),
            Collapsed => ("after_collapsing", "height after collapsing"),
            Equal => ("equal_heights", "equal heights rated equally"),
            Unchanged => ("unchanged", "arguments left unchanged"),
            NewBoard => ("new_board", "a new board returned"),
            Colours => ("colours", "colours kept"),
            AnySize => ("any_size", "boards of other sizes"),
        }
    }

    /// Whether it is about how a method behaves, whatever it answers. Such a property has no
    /// trials of its own.
    pub fn is_conduct(self) -> bool {
        matches!(self, Unchanged | NewBoard | Colours)
    }

    /// The property that a trial's answers decide, whatever its size; `None` if no game could ask it.
    pub fn of(trial: &[Case]) -> Option<Self> {
        match trial {
            [Case { board, piece: None, .. }] => Some(Self::of_collapse(board)),
            [Case { board, piece: Some((shape, at)), next: None }] => {
                Some(Self::of_position(board, shape, *at))
            }
            [first, second] if is_playable(first) && is_playable(second) => {
                let (first, second) = (first.outcome(), second.outcome());
                Some(match (first.0 == second.0, first.1 + second.1) {
                    (true, _) => Equal,
                    (false, 0) => Lower,
                    (false, _) => Collapsed,
                })
            }
            _ => None,
        }
    }

    /// Whether a trial says anything about this property.
    pub fn is_tried_by(self, trial: &[Case]) -> bool {
        match trial {
            [case] if case.next.is_some() => is_playable(case),
            [_] if self.is_conduct() => true,
            _ => Self::of(trial).is_some_and(|own| own == self || self == AnySize),
        }
    }

    fn of_position(board: &Board, shape: &Shape, at: Position) -> Self {
        let [left, right, top, floor] = room(board, shape, at);
        let (across, down) = (left.min(right), top.min(floor));
        let edge = if across.min(down) < 0 { -1 } else { 0 };
        let lies_over = |is_own: bool| {
            cells(shape.width(), shape.height()).any(|(row, column)| {
                shape.is_filled(row, column) == is_own
                    && board.is_filled(at.row as usize + row, at.column as usize + column)
            })
        };
        match (across <= edge, down <= edge) {
            _ if edge == 0 && lies_over(false) => Gaps,
            _ if edge == 0 && lies_over(true) => Overlaps,
            (false, false) => Overlaps,
            (true, false) => Sides,
            (false, true) => TopAndFloor,
            (true, true) => Corners,
        }
    }

    fn of_collapse(board: &Board) -> Self {
        match full_rows(board)[..] {
            [_, ..] if board.max_height() == board.height() => TopRow,
            [] | [_] => OneRow,
            ref rows if rows.windows(2).all(|pair| pair[1] == pair[0] + 1) => AdjacentRows,
            _ => SeparateRows,
        }
    }

    /// Whether these answers to a trial are correct, as far as this property goes.
    pub fn holds(self, trial: &[Case], answers: &[Answer]) -> bool {
        match (self, trial, answers) {
            (Unchanged, _, [answer]) => !answer.changed_arguments,
            (NewBoard, _, [answer]) => !answer.shares_rows,
            (Colours, [case], [answer]) => keeps_colours(case, answer),
            (_, [case], [answer]) if case.next.is_some() => answer.value.is_ok(),
            _ => Outcome::observed(answers).is_some_and(|found| found == Outcome::correct(trial)),
        }
    }
}

/// What the answers to a trial come to.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Value(Value),
    /// How the first move's quality compares with the second's.
    Order(Ordering),
}

impl Outcome {
    pub fn correct(trial: &[Case]) -> Self {
        let values: Vec<_> = trial.iter().map(correct_value).collect();
        Self::of(&values.iter().collect::<Vec<_>>()).expect("a trial has one case or two moves")
    }

    /// `None` if a call failed or gave something that is not a value, such as NaN.
    pub fn observed(answers: &[impl std::borrow::Borrow<Answer>]) -> Option<Self> {
        let values = answers.iter().map(|answer| {
            let answer = answer.borrow();
            answer.value.as_ref().ok().filter(|_| !answer.has_nulls())
        });
        Self::of(&values.collect::<Option<Vec<_>>>()?)
    }

    pub fn of(values: &[&Value]) -> Option<Self> {
        match *values {
            [Value::Quality(first), Value::Quality(second)] => {
                first.partial_cmp(second).map(Self::Order)
            }
            [value] => Some(Self::Value(value.clone())),
            _ => None,
        }
    }
}

pub fn correct_value(case: &Case) -> Value {
    match (&case.piece, case.next) {
        (Some(_), Some(_)) => Value::Quality(-(case.outcome().0 as f64)),
        (Some((shape, at)), None) => Value::Legal(is_legal_position(&case.board, shape, *at)),
        (None, _) => Value::Board(collapse_rows(&case.board)),
    }
}

/// The cells between the piece and the left edge, the right edge, the top and the floor. A number
/// is negative where the piece sticks out.
pub fn room(board: &Board, shape: &Shape, at: Position) -> [i32; 4] {
    let right = board.width() as i32 - shape.width() as i32 - at.column;
    [at.column, right, at.row, board.height() as i32 - shape.height() as i32 - at.row]
}

/// Whether automatic play could ask for this move's quality.
pub fn is_playable(case: &Case) -> bool {
    let is_legal =
        |(shape, at): (Shape, Position)| at.row == 0 && is_legal_position(&case.board, &shape, at);
    case.piece.is_some_and(is_legal) && full_rows(&case.board).is_empty()
}

/// A board's rows, with a letter for the colour that the Java adaptor gives each cell.
pub fn coloured_rows(board: &Board) -> Vec<String> {
    let sign = |row: usize, column: usize| {
        if board.is_filled(row, column) {
            char::from(b'a' + ((row + 2 * column) % 7) as u8)
        } else {
            '.'
        }
    };
    (0..board.height())
        .map(|row| (0..board.width()).map(|column| sign(row, column)).collect())
        .collect()
}

/// The same, after the full rows have collapsed.
pub fn collapsed_coloured_rows(board: &Board) -> Vec<String> {
    let mut rows = coloured_rows(board);
    rows.retain(|row| row.contains('.'));
    [vec![".".repeat(board.width()); board.height() - rows.len()], rows].concat()
}

/// A board with the wrong cells filled fails another property, and a script's cells have no colour.
fn keeps_colours(case: &Case, answer: &Answer) -> bool {
    answer.value != Ok(correct_value(case))
        || answer.cells.contains('#')
        || answer.cells.replace('_', ".") == collapsed_coloured_rows(&case.board).join("/")
}
